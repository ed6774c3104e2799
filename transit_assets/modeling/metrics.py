"""Figures and curves for predicted probabilities, and bootstrap intervals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from transit_assets.report.charts import Chart, Series, diagonal

RESAMPLES = 2_000


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float


def mean_interval(values: np.ndarray, clusters: np.ndarray, seed: int) -> Interval:
    """The mean, with its 95% interval from resampling whole clusters."""
    random = np.random.default_rng(seed)
    # Pooling clusters at random keeps the variance of the mean and bounds the work.
    pools = (random.permutation(clusters.max() + 1) % 2_000)[clusters]
    sums, sizes = np.bincount(pools, values), np.bincount(pools)
    drawn = random.integers(len(sums), size=(RESAMPLES, len(sums)))
    low, high = np.quantile(sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1), [0.025, 0.975])
    return Interval(float(values.mean()), float(low), float(high))


def intervals(
    figures: Callable[[np.ndarray], Mapping[str, float]], clusters: np.ndarray, seed: int
) -> dict[str, Interval]:
    """Each figure of all the rows, ± 1.96 standard deviations over 30 resamples of clusters."""
    random, everything, count = (
        np.random.default_rng(seed),
        np.arange(len(clusters)),
        clusters.max() + 1,
    )
    resampled = [
        figures(
            everything.repeat(
                np.bincount(random.integers(count, size=count), minlength=count)[clusters]
            )
        )
        for _ in range(30)
    ]
    result = {}
    for name, value in figures(everything).items():
        seen = np.array([each.get(name, np.nan) for each in resampled])
        seen = seen[np.isfinite(seen)]
        reach = 1.96 * float(seen.std()) if len(seen) else np.nan
        # A share or an R² has ends, which no resample passes.
        least = 0.0 if value >= 0 and (seen >= 0).all() else -np.inf
        most = 1.0 if value <= 1 and (seen <= 1).all() else np.inf
        result[name] = Interval(value, max(value - reach, least), min(value + reach, most))
    return result


@dataclass(frozen=True)
class Ranking:
    """Running counts of hits and false alarms as the threshold falls through each probability."""

    thresholds: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray

    @classmethod
    def of(cls, happened: np.ndarray, probability: np.ndarray) -> "Ranking":
        order = np.argsort(-probability)
        last_of_tie = np.append(np.flatnonzero(np.diff(probability[order])), len(order) - 1)
        hits = np.cumsum(happened[order])[last_of_tie]
        return cls(probability[order][last_of_tie], hits, last_of_tie + 1 - hits)

    @property
    def recall(self) -> np.ndarray:
        return self.hits / (self.hits[-1] or np.nan)

    @property
    def false_alarm_rate(self) -> np.ndarray:
        return self.false_alarms / (self.false_alarms[-1] or np.nan)

    @property
    def precision(self) -> np.ndarray:
        return self.hits / (self.hits + self.false_alarms)

    @property
    def auc(self) -> float:
        return float(np.trapezoid(np.append(0, self.recall), np.append(0, self.false_alarm_rate)))

    @property
    def average_precision(self) -> float:
        return float(np.diff(self.recall, prepend=0) @ self.precision)

    @property
    def best_f1_threshold(self) -> float:
        f1 = 2 * self.hits / (self.hits + self.false_alarms + self.hits[-1])
        return float(self.thresholds[f1.argmax()])


def decision_metrics(happened: np.ndarray, flagged: np.ndarray) -> dict[str, float]:
    hits, events, flags = int((happened & flagged).sum()), int(happened.sum()), int(flagged.sum())
    return {
        "precision": hits / flags if flags else 0.0,
        "recall": hits / events if events else 0.0,
        "f1": 2 * hits / (events + flags) if hits else 0.0,
    }


def calibration_bins(happened: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """The predicted and the observed share, in ten bins with equal counts."""
    bins = np.array_split(np.argsort(probability, kind="stable"), min(10, len(probability)))
    return np.array([(probability[rows].mean(), happened[rows].mean()) for rows in bins]).T


def calibration_error(happened: np.ndarray, probability: np.ndarray) -> float:
    predicted, observed = calibration_bins(happened, probability)
    return float(np.abs(predicted - observed).mean())


Outcomes = Mapping[str, tuple[np.ndarray, np.ndarray]]
"""For each named event: whether it happened in each row, and its probability there."""


def thinned(values: np.ndarray, most: int = 120) -> np.ndarray:
    """Enough of a curve's points to draw it."""
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)]


def roc_chart(outcomes: Outcomes) -> Chart:
    curves = []
    for name, outcome in outcomes.items():
        ranking = Ranking.of(*outcome)
        x, y = (np.append(0, thinned(v)) for v in (ranking.false_alarm_rate, ranking.recall))
        curves.append(Series("line", x, y, f"{name} (AUC {ranking.auc:.2f})"))
    return Chart(
        "How well the cases are told apart (ROC)",
        [*curves, diagonal("Chance")],
        "Share of other cases flagged",
        "Share of real cases found",
    )


def calibration_chart(outcomes: Outcomes) -> Chart:
    bins = {name: 100 * calibration_bins(*outcome) for name, outcome in outcomes.items()}
    curves = [Series("line", x, y, name) for name, (x, y) in bins.items()]
    return Chart(
        "Do the probabilities mean what they say?",
        [*curves, diagonal("Perfect", max(float(b.max()) for b in bins.values()))],
        "Predicted (%)",
        "Observed (%)",
        caption="Test rows, in ten equal groups by predicted probability.",
    )


def confusion_chart(names: list[str], actual: np.ndarray, called: np.ndarray, title: str) -> Chart:
    counts = np.bincount(actual * len(names) + called, minlength=len(names) ** 2)
    counts = counts.reshape(len(names), -1)
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
    cells = Series("heatmap", names, names, shade=shares, labels=counts)
    return Chart(title, [cells], "Predicted", "Actual", "% of actual")
