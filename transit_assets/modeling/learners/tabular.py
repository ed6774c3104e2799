"""A learner on a matrix of numbers, with the encoding and the treatments that come before it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, Protocol, cast

import numpy as np
import pandas as pd

from transit_assets.modeling.encoding import PARTS, Encoder, find_tallies, fit_encoder
from transit_assets.modeling.splits import group_numbers, group_times
from transit_assets.modeling.task import Fold, Learner, Margins, Params

if TYPE_CHECKING:
    import optuna

ROWS_AT_ONCE = 100_000
"""Are encoded and predicted together."""

Objective = Literal["classes", "poisson", "absolute"]
"""Margins are then a log odds for each class, a log rate, or the label itself."""


class Labelled(Protocol):
    """What these learners need of a target."""

    @property
    def objective(self) -> Objective: ...

    @property
    def classes(self) -> int:
        """1, unless the objective is `classes`."""

    def labels(self, rows: pd.DataFrame) -> np.ndarray: ...

    def weights(self, rows: pd.DataFrame) -> np.ndarray: ...


@dataclass(frozen=True)
class Sample:
    x: np.ndarray
    y: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True)
class Problem:
    objective: Objective
    classes: int
    train: Sample
    validation: Sample | None
    seed: int
    transforms: tuple[Callable[[np.ndarray], np.ndarray], ...] = ()
    """What treatments did to `x`, to be done to new rows. They keep its shape, and are pickled."""
    shift: np.ndarray | float = 0.0
    """What to add to the margins to undo a treatment."""


class Estimator(Protocol):
    def margins(self, x: np.ndarray) -> Margins: ...


class Explainable(Estimator, Protocol):
    """What a study that gives reasons needs of its learners' estimators."""

    def contributions(self, x: np.ndarray) -> np.ndarray:
        """SHAP values by row, column of `x` and class. With a constant, they sum to the margins."""


@dataclass(frozen=True)
class Treatment:
    """Something done to the training rows inside the fold, with tuned choices of its own."""

    apply: Callable[[Problem, Params, Fold], Problem]
    space: Callable[[optuna.Trial], object]
    defaults: Mapping[str, Any]


@dataclass(frozen=True)
class TabularPredictor:
    encoder: Encoder
    transforms: Sequence[Callable[[np.ndarray], np.ndarray]]
    estimator: Estimator
    shift: np.ndarray | float

    def margins(self, rows: pd.DataFrame) -> Margins:
        starts = range(0, max(len(rows), 1), ROWS_AT_ONCE)
        parts = (self._matrix(rows.iloc[start : start + ROWS_AT_ONCE]) for start in starts)
        return np.concatenate([self.estimator.margins(x) for x in parts]) + self.shift

    def contributions(self, rows: pd.DataFrame) -> np.ndarray:
        """SHAP values by row, feature and class."""
        by_column = cast(Explainable, self.estimator).contributions(self._matrix(rows))
        return self.encoder.by_feature(rows, by_column)

    def _matrix(self, rows: pd.DataFrame) -> np.ndarray:
        x = self.encoder.encode(rows)
        for transform in self.transforms:
            x = transform(x)
        return x


@dataclass(frozen=True)
class Tabular:
    name: str
    fit: Callable[[Problem, Params, float], tuple[Estimator, Params]]
    """Gets its own parameters only: none of a treatment's."""
    space: Callable[[optuna.Trial], object] | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    library: str = "sklearn"
    """The module that `fit` imports."""

    def learner(self, *treatments: Treatment) -> Learner:
        theirs = {name: value for step in treatments for name, value in step.defaults.items()}
        spaces = [space for space in (self.space, *(step.space for step in treatments)) if space]

        def fit(fold: Fold, params: Params, deadline: float) -> tuple[TabularPredictor, Params]:
            encoder, problem = _encoded(fold)
            for treatment in treatments:
                problem = treatment.apply(problem, params, fold)
            own = {name: value for name, value in params.items() if name not in theirs}
            estimator, settled = self.fit(problem, own, deadline)
            return TabularPredictor(encoder, problem.transforms, estimator, problem.shift), settled

        def space(trial: optuna.Trial) -> None:
            for suggest in spaces:
                suggest(trial)

        def prepare(fold: Fold) -> None:
            import_module(self.library)
            _encoded(fold)

        defaults = {**self.defaults, **theirs}
        return Learner(self.name, fit, space if spaces else None, defaults, prepare)


def _encoded(fold: Fold) -> tuple[Encoder, Problem]:
    return fold.once("encoded", lambda: _encode(fold))


def _encode(fold: Fold) -> tuple[Encoder, Problem]:
    target, rows = cast(Labelled, fold.task.target), fold.rows
    y, weight = target.labels(rows), target.weights(rows)
    outcomes = np.eye(target.classes)[y] if target.objective == "classes" else y[:, None]
    groups = group_numbers(fold.task, rows)
    parts = np.random.default_rng(fold.seed).integers(PARTS, size=groups.max() + 1)[groups]
    if group_times(fold.task, rows) is None:
        # Neighbouring rows of an undated file may be of one crash, with no id to say so.
        parts = groups * PARTS // (groups.max() + 1)
    encoder, x = fit_encoder(
        rows,
        fold.task.chosen.names,
        outcomes[:, 1:] if target.classes == 2 else outcomes,
        weight,
        parts,
        find_tallies(rows, fold.task.chosen.names) if target.objective == "classes" else (),
    )
    # Weights with a mean of 1 keep the learners' penalties on one scale.
    scale, later = weight.mean(), fold.validation
    validation = None
    if later is not None:
        validation = Sample(
            encoder.encode(later), target.labels(later), target.weights(later) / scale
        )
    train = Sample(x, y, weight / scale)
    if target.objective == "classes":
        train = _with_every_class(train, target.classes)
    return encoder, Problem(target.objective, target.classes, train, validation, fold.seed)


def _with_every_class(train: Sample, classes: int) -> Sample:
    """A token row for each class that is absent: the libraries would otherwise drop its column."""
    absent = np.setdiff1d(np.arange(classes), train.y)
    return Sample(
        np.vstack([train.x, train.x[: len(absent)]]),
        np.append(train.y, absent),
        np.append(train.weight, np.full(len(absent), 0.01)),
    )
