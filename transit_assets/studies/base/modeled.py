"""What a study with a champion declares. It gets the shared sweep, gate, registry and scoring."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, Any

from pydantic import Field, NonNegativeInt, PositiveFloat

from transit_assets.report.charts import Chart
from transit_assets.settings.section import Section
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.modeling.evaluation import Evaluation, Figure
    from transit_assets.modeling.model import Model
    from transit_assets.modeling.registry import Scorer
    from transit_assets.modeling.task import Task


class ModelSettings(Section):
    """The base of such a study's section of transit.toml."""

    test_from: date | None = None
    """Test on the rows from this date on, and fit nothing on them. For audits and benchmarks."""
    budget: PositiveFloat = 120
    """Seconds for the sweep and the final fits. `--budget` overrides it."""
    trials: NonNegativeInt | None = None
    """Trials after each learner's first fit, in place of a budget: the same model every time."""
    seed: int = Field(0, ge=0, lt=2**30)
    """Of every random choice."""


@dataclass(frozen=True)
class Review:
    """What a study adds to the record of a training."""

    charts: Mapping[str, Chart] = field(default_factory=dict)
    """For MLflow; the report finds them in `Training.charts`."""
    figures: Sequence[Figure] = ()
    """More rows for the leaderboard."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """JSON for the report, in `Training.facts`."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Modeled:
    """Makes STUDY_backtest, STUDY_leaderboard and STUDY_champion. See `training.model_steps`."""

    study: str
    question: str
    settings: ModelSettings
    inputs: tuple[str, ...]
    """The tables that `task` and `scorer` read."""
    task: Callable[[Build], Task]
    """May raise TooLittleData."""
    scorer: Callable[[Build, Model], Scorer]
    backtest_rows: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows
    """From the test rows and their prediction columns to STUDY_backtest, if its contract's
    columns are not simply among them."""
    review: Callable[[Build, Evaluation], Review] = lambda build, evaluation: Review()
    scores: str | None = None
    """The mart that the study issues through `issuing`, if any."""
    outcomes: str | None = None
    """For monitoring, a SQL model that joins `{{ issued }}`, every score ever issued, to what came
    after it. A row has `model_version`, `happened_at`, and `loss` in the study's metric."""
    presentation: frozenset[str] = frozenset()
    """The settings that do not shape the model. A change to any other starts from a first fit."""
