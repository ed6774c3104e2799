"""SHAP values as charts and as a row's main reasons."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from transit_assets.modeling.encoding import is_category
from transit_assets.report.charts import GREY, Chart, Series

SHOWN = 12
BY_CHANCE = 0.005
"""Low, because dozens of values are tried."""


@dataclass(frozen=True)
class Effects:
    """How far each feature of each row moves one outcome's log odds or log rate."""

    rows: pd.DataFrame
    """The features, under the names to show."""
    values: np.ndarray
    outcome: str
    """Such as "the odds of Fatal"."""

    @property
    def importance(self) -> pd.Series:
        """Each feature's mean absolute SHAP value, largest first."""
        means = pd.Series(np.abs(self.values).mean(axis=0), index=self.rows.columns)
        return means.sort_values(ascending=False, kind="stable")

    def of(self, feature: str) -> np.ndarray:
        return self.values[:, self.rows.columns.get_loc(feature)]

    def reasons(self, describe: Callable[[str, object], str], most: int = 3) -> list[str]:
        """For each row, in words, the features that raise the outcome most."""
        top = np.argsort(-self.values, axis=1, kind="stable")[:, :most]
        raises = np.take_along_axis(self.values, top, axis=1) > 0.01
        shown = np.take_along_axis(self.rows.to_numpy(object), top, axis=1)
        return [
            "; ".join(map(describe, names[kept], values[kept]))
            for names, values, kept in zip(
                self.rows.columns.to_numpy()[top], shown, raises, strict=True
            )
        ]

    def by_value(self, feature: str) -> pd.DataFrame:
        """A category's commonest values, with the mean `factor` by which each multiplies."""
        values = self.rows[feature].astype(object).fillna("unknown").astype(str).to_numpy()
        groups = pd.Series(self.of(feature)).groupby(values).agg(["mean", "size"])
        common = groups.nlargest(SHOWN, "size").sort_values("mean", ascending=False)
        return pd.DataFrame({"factor": np.exp(common["mean"]), "rows": common["size"]})

    def leading_factors(
        self,
        describe: Callable[[str, object], str],
        records: pd.DataFrame,
        ranks: np.ndarray,
        most: int = 8,
    ) -> list[dict[str, Any]]:
        """For each leading feature, `when` it raises the outcome most, and by what `factor`.

        A value needs 2% of the rows, so that a handful of them cannot head the list, and must show
        in the counts of `records`. `ranks` are their levels, of which the outcome is the last.
        """
        found, least = [], max(5, len(self.rows) // 50)
        for feature in self.importance.head(SHOWN).index:
            column, effect, means = self.rows[feature], self.of(feature), {}
            for compare, value, more in _cases(column):
                own = _true(compare(column, value))
                if own.sum() >= least and _is_worse(_true(compare(records[feature], value)), ranks):
                    means[describe(feature, value) + more] = effect[own].mean() - effect.mean()
            if means and (largest := max(means.values())) > 0.05:
                found.append({"when": max(means, key=means.__getitem__), "factor": np.exp(largest)})
        return sorted(found, key=lambda each: -each["factor"])[:most]

    def importance_chart(self) -> Chart:
        top = self.importance.head(SHOWN)
        return Chart(
            f"What moves {self.outcome} most",
            [Series("row_bars", top.to_numpy(), list(top.index))],
            "Mean absolute SHAP value",
        )

    def summary_chart(self) -> Chart:
        names, shown = list(self.importance.head(SHOWN).index), slice(0, 150)
        series = []
        for name in names:
            column, effect = self.rows[name][shown], self.of(name)[shown]
            if is_category(column):
                series.append(Series("strip", effect, [name] * len(effect), colour=GREY))
            else:
                rank = 100 * column.astype(float).rank(pct=True).fillna(0.5)
                series.append(Series("strip", effect, [name] * len(effect), shade=rank))
        return Chart(
            f"Each row's effects on {self.outcome}",
            series,
            "SHAP value",
            shade_label="Percentile",
            caption="A dot is a row. To the right, the feature raised it. Categories are grey.",
        )

    def dependence_chart(self, feature: str) -> Chart:
        title, column = f"{feature} and {self.outcome}", self.rows[feature]
        if is_category(column):
            values = self.by_value(feature)
            bars = Series("row_bars", 100 * (values["factor"] - 1), list(values.index))
            return Chart(title, [bars], "Change from the usual (%)")
        points = Series("points", column.astype(float), 100 * np.expm1(self.of(feature)), size=5)
        return Chart(title, [points], feature, "Change from the usual (%)")

    def charts(self, prefix: str, dependences: int = 3) -> dict[str, Chart]:
        leading: Sequence[str] = list(self.importance.head(dependences).index)
        return {
            f"{prefix}_importance": self.importance_chart(),
            f"{prefix}_summary": self.summary_chart(),
        } | {f"{prefix}_dependence_{n}": self.dependence_chart(f) for n, f in enumerate(leading, 1)}


def _is_worse(case: np.ndarray, ranks: np.ndarray) -> bool:
    """More of these rows are at the worst level, and clearly more are above some level.

    The worst level alone is often too rare to show even a strong cause.
    """
    from scipy.stats import hypergeom

    everyone, own = (
        np.bincount(each, minlength=ranks.max() + 1)[::-1].cumsum()[:-1]
        for each in (ranks, ranks[case])
    )
    by_chance = hypergeom.sf(own - 1, len(ranks), everyone, case.sum())
    return bool((by_chance < BY_CHANCE).any() and own[0] > everyone[0] * case.mean())


def _true(answers: pd.Series) -> np.ndarray:
    return answers.fillna(False).to_numpy(bool)


def _cases(column: pd.Series) -> list[tuple[Callable[[Any, Any], Any], Any, str]]:
    """Each of a few values, or else the two ends: a comparison, its value, and words to add."""
    if is_category(column) or column.nunique() <= 6:
        return [(operator.eq, value, "") for value in column.dropna().unique()]
    low, high = column.quantile([0.15, 0.85], interpolation="nearest")
    return [(operator.le, low, " or less"), (operator.ge, high, " or more")]


def describe(feature: str, value: Any) -> str:
    if pd.isna(value):
        value = "unknown"
    elif isinstance(value, bool | np.bool_):
        value = "yes" if value else "no"
    elif isinstance(value, float | np.floating):
        value = f"{value:.0f}" if abs(float(value)) >= 100 else f"{value:.3g}"
    return f"{feature} is {value}"


def level_effects(contributions: np.ndarray, probabilities: np.ndarray, level: int) -> np.ndarray:
    """Effects on one level's odds: its own margin's, less those of the levels it competes with."""
    rivals = probabilities.copy()
    rivals[:, level] = 0
    rivals /= rivals.sum(axis=1, keepdims=True)
    return contributions[:, :, level] - np.einsum("rfk,rk->rf", contributions, rivals)
