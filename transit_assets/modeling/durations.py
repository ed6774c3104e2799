"""A duration as a target: learnt as a ratio to a recent level, with intervals that follow errors.

Besides the outcome, a row has these columns:

- `level_s`: a guess from recent history. A margin is the share by which to raise it, so a model
  follows a shift as fast as the level does.
- `spread`: the size of recent errors, as a log. Intervals are in proportion to it.
- `known_at`: when the prediction is made.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np
import pandas as pd
from scipy.special import ndtri

from transit_assets.modeling.encoding import is_category
from transit_assets.modeling.learners.tabular import Objective
from transit_assets.modeling.task import Calibration, Fold, Learner, Margins, Params
from transit_assets.report.charts import Chart, Series, diagonal

TAILS = (0.1, 0.9)
LEAST_WINDOW = 300
MOST_KEPT = 100_000
DAY_US = 86_400e6
PRIOR_ERRORS = np.sqrt(np.pi / 2) * ndtri((np.arange(10) + 0.5) / 10)
"""Normal errors with a mean size of 1. They steady the quantiles until real ones fill a window."""


@dataclass(frozen=True)
class Durations:
    """Predictions have three columns: the median, and the 10th and 90th percentiles."""

    column: str
    ended: str
    """The column with the time at which the outcome became known."""
    event_name: str
    memory_days: float = 2
    """Intervals come from the errors of about so many days."""
    metric: str = "mae_s"
    least_events: int = 200
    objective: Objective = "absolute"
    classes: int = 1

    def labels(self, rows: pd.DataFrame) -> np.ndarray:
        return self.actual(rows) / self.weights(rows) - 1

    def weights(self, rows: pd.DataFrame) -> np.ndarray:
        """With them, the absolute error of the ratio is that of the duration."""
        return rows["level_s"].to_numpy(float)

    def actual(self, rows: pd.DataFrame) -> np.ndarray:
        return rows[self.column].to_numpy(float)

    def events(self, rows: pd.DataFrame) -> int:
        return len(rows)

    def uncalibrated(self, rows: pd.DataFrame, margins: Margins) -> np.ndarray:
        return (self.weights(rows) * np.maximum(1 + margins, 0.05))[:, None]

    def calibrate(self, rows: pd.DataFrame, margins: Margins) -> "RollingIntervals":
        days = max(len(np.unique(_microseconds(rows[self.ended]) // DAY_US)), 1)
        window = int(np.clip(self.memory_days * len(rows) / days, LEAST_WINDOW, MOST_KEPT / 5))
        prior = RollingIntervals(self, window, np.full(len(PRIOR_ERRORS), -np.inf), PRIOR_ERRORS)
        return prior.following(rows, self.uncalibrated(rows, margins)[:, 0]).trimmed()

    def losses(self, rows: pd.DataFrame, predicted: np.ndarray) -> np.ndarray:
        return np.abs(self.actual(rows) - predicted[:, 0])

    def columns(self, rows: pd.DataFrame, predicted: np.ndarray) -> dict[str, np.ndarray]:
        return dict(zip(("predicted_s", "p10_s", "p90_s"), predicted.T, strict=True))

    def metrics(
        self, rows: pd.DataFrame, predicted: np.ndarray, calibration: Calibration
    ) -> dict[str, float]:
        actual, (middle, low, high) = self.actual(rows), predicted.T
        squared = float(np.mean((actual - middle) ** 2))
        return {
            "rmse_s": squared**0.5,
            "r2": 1 - squared / (float(actual.var()) or np.nan),
            "coverage": float(np.mean((low <= actual) & (actual <= high))),
            "interval_width_s": float(np.mean(high - low)),
        }

    def charts(
        self, rows: pd.DataFrame, predicted: np.ndarray, calibration: Calibration
    ) -> dict[str, Chart]:
        actual, (middle, low, high) = self.actual(rows) / 60, predicted.T / 60
        shown = np.random.default_rng(0).permutation(len(rows))[:1_500]
        inside = pd.Series(100.0 * ((low <= actual) & (actual <= high)))
        daily = inside.groupby(rows[self.ended].dt.tz_localize(None).to_numpy("M8[D]")).mean()
        promised = Series("line", daily.index, [80] * len(daily), "Promised", dashed=True, size=1)
        return {
            "predicted_against_actual": Chart(
                "Predicted against actual",
                [
                    Series("points", middle[shown], actual[shown], size=4),
                    diagonal("Exact", float(middle.max()), float(middle.min())),
                ],
                "Predicted (minutes)",
                "Actual (minutes)",
                caption=f"{len(shown):,} of the test {self.event_name}.",
            ),
            "coverage": Chart(
                "Do the intervals hold?",
                [Series("line", daily.index, daily, "Each day"), promised],
                y_label=f"Test {self.event_name} within their 80% interval (%)",
            ),
        }


@dataclass(frozen=True)
class RollingIntervals:
    """Conformal intervals from the newest errors that were known when each prediction was made."""

    target: Durations
    window: int
    known_from: np.ndarray
    errors: np.ndarray
    """Logs of actual over predicted, in units of `spread`, in the order of `known_from`."""

    def __call__(self, rows: pd.DataFrame, margins: Margins) -> np.ndarray:
        """Where rows have outcomes, those that have ended inform the later ones' intervals."""
        middle = self.target.uncalibrated(rows, margins)
        now = self.following(rows, middle[:, 0]) if self.target.column in rows else self
        counts = np.searchsorted(now.known_from, _microseconds(rows["known_at"]), "right")
        # A row from before the errors on file gets the oldest of them.
        tails = now._tails(counts.clip(min(self.window, len(self.errors))))
        reach = np.exp(tails * rows["spread"].to_numpy(float)[:, None])
        return middle * np.column_stack(
            [np.ones(len(rows)), reach[:, 0].clip(0, 1), reach[:, 1].clip(1)]
        )

    def following(self, rows: pd.DataFrame, predicted_s: np.ndarray) -> "RollingIntervals":
        """With the errors of those rows that ended after the last one on file."""
        ended = _microseconds(rows[self.target.ended])
        errors = np.log(self.target.actual(rows) / predicted_s) / rows["spread"].to_numpy(float)
        new = np.flatnonzero(ended > self.known_from[-1])
        new = new[np.lexsort((errors[new], ended[new]))]
        return replace(
            self,
            known_from=np.append(self.known_from, ended[new]),
            errors=np.append(self.errors, errors[new]),
        )

    def trimmed(self) -> "RollingIntervals":
        return replace(
            self, known_from=self.known_from[-MOST_KEPT:], errors=self.errors[-MOST_KEPT:]
        )

    def _tails(self, counts: np.ndarray) -> np.ndarray:
        """The two quantiles of the window that ends with each count of errors."""
        if not len(counts):
            return np.empty((0, 2))
        first = max(counts.min() - self.window, 0)
        recent = pd.Series(self.errors[first : counts.max()]).rolling(self.window, min_periods=1)
        return np.column_stack([recent.quantile(tail) for tail in TAILS])[counts - first - 1]


def _microseconds(times: pd.Series) -> np.ndarray:
    return times.dt.tz_convert(None).to_numpy("M8[us]").astype(float)


@dataclass(frozen=True)
class _Medians:
    tables: Sequence[tuple[Sequence[str], np.ndarray, np.ndarray]]
    """For each grouping: its columns, its groups' keys in order, and their medians."""

    def margins(self, rows: pd.DataFrame) -> Margins:
        level_s = seconds = rows["level_s"].to_numpy(float)
        for columns, keys, medians_s in reversed(self.tables):
            at = np.searchsorted(keys, wanted := _keys(rows, columns)).clip(max=len(keys) - 1)
            seconds = np.where(keys[at] == wanted, medians_s[at], seconds)
        return seconds / level_s - 1


def _keys(rows: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """A hash of each row's values, which is the same for 7 as for 7.0."""
    kinds = {name: "category" if is_category(rows[name]) else "float" for name in columns}
    return pd.util.hash_pandas_object(rows[list(columns)].astype(kinds), index=False).to_numpy()


def medians_by(*groupings: Sequence[str]) -> Learner:
    """The baseline: the median of the first grouping that knows the row, or else its level."""

    def fit(fold: Fold, params: Params, deadline: float) -> tuple[_Medians, Params]:
        actual = pd.Series(cast(Durations, fold.task.target).actual(fold.rows))
        each = [(by, actual.groupby(_keys(fold.rows, by)).median()) for by in groupings]
        return _Medians([(by, m.index.to_numpy(), m.to_numpy()) for by, m in each]), {}

    return Learner("baseline", fit)
