"""LSTM and GRU networks for the `absolute` objective, and the tuned length of their sequence.

The cell reads a row's sequence, oldest step first. Its last output joins the row's other
features in one dense layer, and a linear path goes around that layer.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from transit_assets.modeling.learners.cells import CELLS, State, Weights, with_bias
from transit_assets.modeling.learners.classifiers import Standardiser
from transit_assets.modeling.learners.regressors import spaced
from transit_assets.modeling.learners.tabular import Problem, Sample, Tabular, Treatment
from transit_assets.modeling.task import Fold, Margins, Params

if TYPE_CHECKING:
    import optuna

BATCH = 256
ROUND = 20
"""Batches between looks at the validation rows and the clock."""
MOST_ROUNDS = 300
PATIENCE = 8
AVERAGING = 0.02
"""The network that is kept is a moving average of the weights, with this rate."""
MOST_WATCHED_ROWS = 4_000
ROWS_AT_ONCE = 1_024


@dataclass(frozen=True)
class Steps:
    """The first `max(lengths) × width` features are a sequence, with its newest step first."""

    lengths: Sequence[int]
    width: int

    @property
    def columns(self) -> int:
        return max(self.lengths) * self.width

    def suggest(self, trial: optuna.Trial) -> None:
        trial.suggest_categorical("time_step", list(self.lengths))

    @property
    def treatment(self) -> Treatment:
        """For a learner that is not recurrent: it is shown the newest `time_step` steps."""

        def shorten(problem: Problem, params: Params, fold: Fold) -> Problem:
            if params["time_step"] == max(self.lengths):
                return problem
            blank = _Blank(params["time_step"] * self.width, self.columns)
            train, later = problem.train, problem.validation
            return replace(
                problem,
                train=replace(train, x=blank(train.x)),
                validation=later and replace(later, x=blank(later.x)),
                transforms=(*problem.transforms, blank),
            )

        return Treatment(shorten, self.suggest, {"time_step": max(self.lengths)})


@dataclass(frozen=True)
class _Blank:
    start: int
    stop: int

    def __call__(self, x: np.ndarray) -> np.ndarray:
        x = x.copy()
        x[:, self.start : self.stop] = 0
        return x


@dataclass(frozen=True)
class Network:
    cell: str
    steps: Steps
    time_step: int
    weights: Weights

    @classmethod
    def untrained(
        cls, cell: str, steps: Steps, time_step: int, columns: int, units: int, seed: int
    ) -> Network:
        random, joined = np.random.default_rng(seed), units + columns - steps.columns + 1
        shapes = {n: (units + steps.width + 1, k * units) for n, k in CELLS[cell].layers.items()}
        shapes["dense"] = (joined, 2 * units)
        weights = {n: random.normal(0, shape[0] ** -0.5, shape) for n, shape in shapes.items()}
        weights["out"] = np.zeros(2 * units + joined)
        return cls(cell, steps, time_step, {n: w.astype(np.float32) for n, w in weights.items()})

    def forward(self, x: np.ndarray) -> tuple[np.ndarray, Callable[[np.ndarray], Weights]]:
        """The outputs, and a function from their gradient to that of the weights."""
        cell, weights, width = CELLS[self.cell], self.weights, self.steps.width
        units = weights["offer"].shape[1]
        blank = np.zeros((len(x), units), x.dtype)
        state: State = (blank,) * cell.states
        backs = []
        for step in reversed(range(self.time_step)):
            state, back = cell.step(weights, x[:, step * width : (step + 1) * width], state)
            backs.append(back)
        joined = with_bias(state[0], x[:, self.steps.columns :])
        dense = np.maximum(joined @ weights["dense"], 0)
        last = np.hstack([dense, joined])

        def gradient(slope: np.ndarray) -> Weights:
            d_dense, d_joined = np.hsplit(slope[:, None] * weights["out"], [dense.shape[1]])
            d_dense = d_dense * (dense > 0)
            gradients = {name: np.zeros_like(weights[name]) for name in cell.layers}
            d_hidden = d_joined[:, :units] + d_dense @ weights["dense"][:units].T
            slopes: State = (d_hidden, blank)[: cell.states]
            for back in reversed(backs):
                slopes = back(slopes, gradients)
            return gradients | {"dense": joined.T @ d_dense, "out": last.T @ slope}

        return last @ weights["out"], gradient


@dataclass(frozen=True)
class _Recurrent:
    standardise: Standardiser
    network: Network
    centre: float
    scale: float

    def margins(self, x: np.ndarray) -> Margins:
        batches = np.array_split(x, len(x) // ROWS_AT_ONCE + 1)
        outputs = [self.network.forward(self.standardise(batch))[0] for batch in batches]
        return self.centre + self.scale * np.concatenate(outputs).astype(float)


def _rounds(model: _Recurrent, train: Sample, params: Params, seed: int) -> Iterator[_Recurrent]:
    """The model after each round of AdamW on the absolute error."""
    random, weights, rate = np.random.default_rng(seed), model.network.weights, params["rate"]
    mean, square, kept = ({n: np.zeros_like(w) for n, w in weights.items()} for _ in range(3))
    for number in range(1, ROUND * MOST_ROUNDS + 1):
        batch = random.integers(len(train.y), size=BATCH)
        output, gradient = model.network.forward(model.standardise(train.x[batch]))
        error = output - (train.y[batch] - model.centre) / model.scale
        # Rounded off near zero, which steadies the last steps.
        slope = np.clip(4 * error, -1, 1) * train.weight[batch] / BATCH
        for name, change in gradient(slope.astype(np.float32)).items():
            mean[name] += 0.1 * (change - mean[name])
            square[name] += 0.01 * (change**2 - square[name])
            size = np.sqrt(square[name] / (1 - 0.99**number)) + 1e-8
            step = mean[name] / (1 - 0.9**number) / size
            weights[name] -= rate * (step + params["decay"] * weights[name])
            kept[name] += AVERAGING * (weights[name] - kept[name])
        if number % ROUND == 0:
            average = {n: w / (1 - (1 - AVERAGING) ** number) for n, w in kept.items()}
            yield replace(model, network=replace(model.network, weights=average))


def _fit(
    cell: str, steps: Steps, problem: Problem, params: Params, deadline: float
) -> tuple[_Recurrent, Params]:
    from threadpoolctl import threadpool_limits

    train, later = problem.train, problem.validation
    later = later and spaced(later, MOST_WATCHED_ROWS)
    network = Network.untrained(
        cell, steps, params["time_step"], train.x.shape[1], params["units"], problem.seed
    )
    centre = float(np.median(train.y))
    scale = float(np.abs(train.y - centre).mean()) or 1.0
    best = _Recurrent(Standardiser.of(spaced(train, 50_000).x), network, centre, scale)
    best_round, least = 0, np.inf
    # Matrices this small are slower when threads share them.
    with threadpool_limits(1, "blas"):
        for number, model in enumerate(_rounds(best, train, params, problem.seed), 1):
            loss = later.weight @ np.abs(model.margins(later.x) - later.y) if later else -number
            if loss < least:
                best, best_round, least = model, number, loss
            is_done = number == params.get("rounds") or number - best_round >= PATIENCE
            if is_done or time.monotonic() > deadline:
                break
    return best, {"rounds": best_round}


def recurrent(cell: str, steps: Steps) -> Tabular:
    """The learner for `lstm` or `gru`."""

    def space(trial: optuna.Trial) -> None:
        steps.suggest(trial)
        trial.suggest_int("units", 4, 24, log=True)
        trial.suggest_float("rate", 0.002, 0.02, log=True)
        trial.suggest_float("decay", 0.05, 3.0, log=True)

    defaults = {"time_step": max(steps.lengths), "units": 12, "rate": 0.008, "decay": 0.5}
    return Tabular(cell, partial(_fit, cell, steps), space, defaults)
