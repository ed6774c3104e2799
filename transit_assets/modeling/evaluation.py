"""How every model of a sweep did, as figures, leaderboard rows and charts."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from transit_assets.modeling import splits
from transit_assets.modeling.metrics import Interval, intervals, mean_interval
from transit_assets.modeling.task import Calibration, Margins, Predictor
from transit_assets.modeling.training import Trained
from transit_assets.report.charts import Chart, Series
from transit_assets.report.names import measure, model_name

Figure = tuple[str, str, str, float]
"""A row of the leaderboard: model, split, metric and value."""


@dataclass(frozen=True)
class Entry:
    """A model's predictions for the test rows."""

    predicted: np.ndarray
    calibration: Calibration
    fit_s: float
    predict_s: float


@dataclass(frozen=True)
class Evaluation:
    trained: Trained
    seed: int

    @cached_property
    def winner_figures(self) -> dict[str, Interval]:
        """Of the backtest, with 95% intervals."""
        task, winner, rows = self.trained.task, self.trained.winner, self.trained.split.later
        clusters, calibration = splits.clusters(task, rows), winner.model.recipe.calibration
        gain = self.trained.tested["baseline"].losses - winner.losses
        return {
            task.target.metric: mean_interval(winner.losses, clusters, self.seed),
            "gain_on_baseline": mean_interval(gain, clusters, self.seed),
        } | intervals(
            lambda at: task.target.metrics(rows.iloc[at], winner.predicted[at], calibration),
            clusters,
            self.seed,
        )

    @cached_property
    def entries(self) -> dict[str, Entry]:
        """Every candidate as the sweep fitted it, but those of the gate as the gate saw them."""
        gated = {
            "earlier_champion" if role == "champion" else tested.model.recipe.name: tested
            for role, tested in self.trained.tested.items()
        }
        entries, rows = {}, self.trained.split.later
        own: dict[str, tuple[Margins, float]] = {}  # an ensemble reuses its members' margins
        for candidate in self.trained.candidates:
            recipe, fit_s = candidate.recipe, sum(trial.fit_s for trial in candidate.trials)
            if recipe.combination is None:
                margins, predict_s = own[recipe.name] = _timed(candidate.predictor, rows)
            else:
                members = {name: own[name][0] for name in recipe.params}
                margins = recipe.combination.combine(rows, members)
                predict_s = sum(own[name][1] for name in members)
            if tested := gated.pop(recipe.name, None):
                predicted, calibration = tested.predicted, tested.model.recipe.calibration
            else:
                predicted, calibration = recipe.calibration(rows, margins), recipe.calibration
            entries[recipe.name] = Entry(predicted, calibration, fit_s, predict_s)
        for name, tested in gated.items():
            entries[name] = Entry(tested.predicted, tested.model.recipe.calibration, np.nan, np.nan)
        return entries

    @property
    def champion_name(self) -> str:
        stays = self.trained.decision.winner == "champion"
        return "earlier_champion" if stays else self.trained.model.recipe.name

    def leaderboard(self) -> list[Figure]:
        target, rows = self.trained.task.target, self.trained.split.later
        figures = [
            (candidate.recipe.name, "validation", target.metric, candidate.loss)
            for candidate in self.trained.candidates
        ]
        # A learner's last trial with its defaults is the one on the most rows.
        defaults = {t.learner.name: t.loss for t in self.trained.trials if t.is_default}
        figures += [
            (name, "validation", f"{target.metric}_with_defaults", loss)
            for name, loss in defaults.items()
        ]
        for name, entry in self.entries.items():
            each = {
                target.metric: float(target.losses(rows, entry.predicted).mean()),
                **target.metrics(rows, entry.predicted, entry.calibration),
                "fit_s": entry.fit_s,
                "predict_s": entry.predict_s,
            }
            figures += [(name, "test", metric, value) for metric, value in each.items()]
        return figures

    def charts(self) -> Mapping[str, Chart]:
        target, winner = self.trained.task.target, self.trained.winner
        charts = target.charts(
            self.trained.split.later, winner.predicted, winner.model.recipe.calibration
        )
        history = pd.DataFrame(
            [(n, t.learner.name, t.loss) for n, t in enumerate(self.trained.trials, 1)],
            columns=["trial", "learner", "loss"],
        )
        if len(history):
            charts["tuning_history"] = Chart(
                "The sweep's trials",
                [
                    Series("points", own["trial"], own["loss"], model_name(str(name)), size=8)
                    for name, own in history.groupby("learner", sort=False)
                ],
                "Trial",
                f"{measure(target.metric).name} in validation",
                caption="Lower is better. On large data, each learner's first trial sees a sample.",
            )
        return charts


def _timed(predictor: Predictor, rows: pd.DataFrame) -> tuple[Margins, float]:
    began = time.monotonic()
    return predictor.margins(rows), time.monotonic() - began
