"""Linear regression and nearest neighbours, for the `absolute` objective."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from transit_assets.modeling.learners.classifiers import Standardiser
from transit_assets.modeling.learners.tabular import Problem, Sample, Tabular
from transit_assets.modeling.task import Margins, Params

if TYPE_CHECKING:
    import optuna

MOST_LINEAR_ROWS = 200_000
MOST_NEIGHBOURS = 10_000
REWEIGHTINGS = 10


def spaced(sample: Sample, most: int) -> Sample:
    """At most so many rows, from all through the sample."""
    step = -(-len(sample.y) // most)
    return Sample(sample.x[::step], sample.y[::step], sample.weight[::step])


def least_absolute(sample: Sample, penalty: float) -> tuple[np.ndarray, float]:
    """Slopes and an intercept with the least absolute error, by reweighted ridge regressions."""
    x = np.column_stack([sample.x, np.ones(len(sample.y), sample.x.dtype)])
    ridge = np.diag([*[penalty] * sample.x.shape[1], 0])
    # An error smaller than this gets no more weight, or a few rows would decide everything.
    floor = 0.1 * np.abs(sample.y - np.median(sample.y)).mean() + 1e-9
    errors = np.ones(len(x))
    for _ in range(REWEIGHTINGS):
        weight = sample.weight / np.maximum(errors, floor)
        weighted = x.T * (weight / weight.mean()).astype(x.dtype)
        solved = np.linalg.solve(weighted @ x + ridge, weighted @ sample.y.astype(x.dtype))
        errors = np.abs(sample.y - x @ solved.astype(x.dtype))
    return solved[:-1], float(solved[-1])


@dataclass(frozen=True)
class _Linear:
    standardise: Standardiser
    slopes: np.ndarray
    intercept: float

    def margins(self, x: np.ndarray) -> Margins:
        return self.standardise(x) @ self.slopes + self.intercept


def _fit_linear(problem: Problem, params: Params, deadline: float) -> tuple[_Linear, Params]:
    from threadpoolctl import threadpool_limits

    train = spaced(problem.train, MOST_LINEAR_ROWS)
    standardise = Standardiser.of(train.x)
    scaled = Sample(standardise(train.x), train.y, train.weight)
    # On a busy machine, threads that share these short products spend their time waiting.
    with threadpool_limits(1, "blas"):
        return _Linear(standardise, *least_absolute(scaled, params["penalty"])), {}


LINEAR = Tabular(
    "linear_regression",
    _fit_linear,
    lambda trial: trial.suggest_float("penalty", 1, 3_000, log=True),
    {"penalty": 100.0},
)


@dataclass(frozen=True)
class _Neighbours:
    standardise: Standardiser
    axes: np.ndarray
    points: np.ndarray
    labels: np.ndarray
    neighbours: int

    def margins(self, x: np.ndarray) -> Margins:
        from scipy.spatial import KDTree

        distances, nearest = KDTree(self.points).query(
            self.standardise(x) @ self.axes,
            np.arange(min(self.neighbours, len(self.labels))) + 1,
            workers=-1 if len(x) > 10_000 else 1,
        )
        closeness = 1 / (distances + 1e-6)
        return (closeness * self.labels[nearest]).sum(axis=1) / closeness.sum(axis=1)


def _fit_neighbours(
    problem: Problem, params: Params, deadline: float
) -> tuple[_Neighbours, Params]:
    """Nearness is measured along a few sums of columns, each column scaled by its linear effect.

    Among dozens of raw columns, most of them weak, every row is about as near as every other.
    """
    train = spaced(problem.train, MOST_NEIGHBOURS)
    linear, _ = _fit_linear(problem, {**LINEAR.defaults}, deadline)
    parts = np.array_split(np.argsort(-np.abs(linear.slopes)), params["dimensions"])
    axes = np.column_stack(
        [linear.slopes * np.isin(np.arange(len(linear.slopes)), part) for part in parts]
    )
    points = linear.standardise(train.x) @ axes
    return _Neighbours(linear.standardise, axes, points, train.y, params["neighbours"]), {}


def _neighbours_space(trial: optuna.Trial) -> None:
    trial.suggest_int("neighbours", 4, 100, log=True)
    trial.suggest_int("dimensions", 2, 5)


NEAREST_NEIGHBOURS = Tabular(
    "nearest_neighbours", _fit_neighbours, _neighbours_space, {"neighbours": 30, "dimensions": 3}
)
