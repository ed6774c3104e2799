"""Poisson regression on bent lines, with a penalty that leaves few of them.

With some hundreds of events, it finds smooth effects that trees can only approach in steps.
"""

from __future__ import annotations

import time
import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from transit_assets.modeling.learners.classifiers import Standardiser
from transit_assets.modeling.learners.tabular import Problem, Tabular
from transit_assets.modeling.task import Margins, Params

if TYPE_CHECKING:
    import optuna

BENDS = ((0.05, -1), (0.15, -1), (0.3, -1), (0.5, -1), (0.5, 1), (0.7, 1), (0.85, 1), (0.95, 1))
"""The quantile of a column at which a line starts, and whether it runs down or up from there."""
BEND_PENALTY = 1.25
"""Against 1 for a straight line."""
MOST_STEPS = 7
ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class _Lines:
    """Each is how far its column lies beyond its knot or, with no direction, if it is unknown."""

    standardise: Standardiser
    columns: np.ndarray
    knots: np.ndarray
    directions: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        beyond = self.standardise(x)[:, self.columns]
        beyond -= self.knots
        beyond *= self.directions
        np.maximum(beyond, 0, out=beyond)
        flags = self.directions == 0
        beyond[:, flags] = np.isnan(x[:, self.columns[flags]])
        return beyond

    def only(self, kept: np.ndarray) -> _Lines:
        return _Lines(self.standardise, self.columns[kept], self.knots[kept], self.directions[kept])


@dataclass(frozen=True)
class _Regression:
    lines: _Lines
    centres: np.ndarray
    slopes: np.ndarray
    intercept: float

    def margins(self, x: np.ndarray) -> Margins:
        return (self.lines(x) - self.centres) @ self.slopes + self.intercept

    def contributions(self, x: np.ndarray) -> np.ndarray:
        owners = np.eye(x.shape[1])[self.lines.columns]
        return (((self.lines(x) - self.centres) * self.slopes) @ owners)[:, :, None]


def _candidate_lines(x: np.ndarray) -> tuple[_Lines, np.ndarray]:
    """The lines to choose among, and each one's relative penalty."""
    standardise, lines = Standardiser.of(x), []
    for column, values in enumerate(standardise(x).T):
        low, high = values.min(), values.max()
        knots = np.quantile(values, [share for share, _ in BENDS], method="nearest")
        bends = {(k, way) for k, (_, way) in zip(knots, BENDS, strict=True) if low < k < high}
        lines += [(column, low, 1, 1.0), (column, 0, 0, BEND_PENALTY)]
        lines += [(column, knot, way, BEND_PENALTY) for knot, way in sorted(bends)]
    columns, knots, directions, penalties = np.array(lines, np.float32).T
    return _Lines(standardise, columns.astype(int), knots, directions), penalties


def _fit_poisson(problem: Problem, params: Params, deadline: float) -> tuple[_Regression, Params]:
    train = problem.train
    lines, penalties = _candidate_lines(train.x)
    basis, share = lines(train.x), (train.weight / train.weight.sum()).astype(np.float32)
    centres = share @ basis
    basis -= centres
    variances = sum(share[rows] @ basis[rows] ** 2 for rows in _batches(basis))
    spreads = np.sqrt(variances).clip(1e-3)
    basis /= spreads
    counts = train.y * train.weight
    events = counts.sum() + 0.5

    def expected(slopes: np.ndarray) -> tuple[np.ndarray, float]:
        """Each row's events, and the intercept at which they add up to those observed."""
        relative = train.weight * np.exp((basis @ slopes.astype(np.float32)).clip(-30, 30))
        return relative * events / relative.sum(), float(np.log(events / relative.sum()))

    def loss(slopes: np.ndarray, costs: np.ndarray) -> float:
        return float(costs @ np.abs(slopes) - counts @ np.log(expected(slopes)[0]))

    slopes = np.zeros(basis.shape[1])
    for step in range(MOST_STEPS):
        # In standard errors. A column that has clearly earned its place is then hardly shrunk.
        earned = np.bincount(lines.columns, np.abs(slopes))[lines.columns] * np.sqrt(events)
        costs = params["penalty"] * np.sqrt(events) * penalties / (1 + earned / params["relief"])
        move = _newton_step(basis, counts, expected(slopes)[0], slopes, costs) - slopes
        size = min((1, 0.5, 0.2, 0.05, 0), key=lambda size: loss(slopes + size * move, costs))
        slopes = slopes + size * move
        if np.abs(size * move).max() < 2e-3 or (step > 1 and time.monotonic() > deadline):
            break
    kept = slopes != 0
    fitted = _Regression(
        lines.only(kept), centres[kept], (slopes / spreads)[kept], expected(slopes)[1]
    )
    return fitted, {}


def _newton_step(
    basis: np.ndarray, counts: np.ndarray, mean: np.ndarray, slopes: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    """The slopes that minimise the loss's quadratic model at `slopes`, plus `costs` of each."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import Lasso

    pull = (counts - mean).astype(np.float32) @ basis
    active = (slopes != 0) | (np.abs(pull) > costs)
    result = np.zeros_like(slopes)
    if not active.any():
        return result
    curvature = _curvature(basis, active, mean)
    root = np.linalg.cholesky(curvature + 0.002 * mean.sum() * np.eye(len(curvature)))
    aim = np.linalg.solve(root, curvature @ slopes[active] + pull[active])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        lasso = Lasso(1 / len(aim), fit_intercept=False, tol=1e-5).fit(root.T / costs[active], aim)
    result[active] = lasso.coef_ / costs[active]
    return result


def _curvature(basis: np.ndarray, active: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """The active columns' covariance, weighted by `mean`, without a copy of all their rows."""
    products, sums = np.zeros((active.sum(), active.sum())), np.zeros(active.sum())
    for rows in _batches(basis):
        root = np.sqrt(mean[rows])
        x = basis[rows, active] * root[:, None]
        products += x.T @ x
        sums += root @ x
    return products - np.outer(sums, sums) / mean.sum()


def _batches(basis: np.ndarray) -> list[slice]:
    return [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(basis), ROWS_AT_ONCE)]


def _space(trial: optuna.Trial) -> None:
    trial.suggest_float("penalty", 0.7, 3.0, log=True)
    trial.suggest_float("relief", 1.0, 30.0, log=True)


POISSON_REGRESSION = Tabular(
    "poisson_regression", _fit_poisson, _space, {"penalty": 1.8, "relief": 3.0}
)
