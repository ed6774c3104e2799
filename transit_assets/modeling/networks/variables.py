"""A column as a few states: bands of numbers, common values, `other` and `unknown`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd

OTHER = "other"
UNKNOWN = "unknown"
UNSEEN = -1
"""The code of a value that has no state. Inference sums over it."""
BANDS = 4
_WEEKDAYS = {
    f"{day}day": number
    for number, day in enumerate(["mon", "tues", "wednes", "thurs", "fri", "satur", "sun"])
}


@dataclass(frozen=True)
class Variable:
    name: str
    states: tuple[str, ...]
    cuts: tuple[float, ...] | None = None
    """For numbers, where each band after the first starts."""

    def state_named(self, name: str) -> int:
        folded = [state.casefold() for state in self.states]
        return folded.index(name) if name in folded else UNSEEN

    def band_of(self, numbers: np.ndarray | float) -> np.ndarray:
        return np.searchsorted(self.cuts or (), numbers, side="right")

    def encode(self, column: pd.Series) -> np.ndarray:
        unknown = self.state_named(UNKNOWN)
        if self.cuts is not None:
            numbers = _numbers(column)
            return np.where(np.isnan(numbers), unknown, self.band_of(numbers)).astype(np.int8)
        codes, values = column.factorize()
        places = {state: place for place, state in enumerate(self.states)} | {UNKNOWN: unknown}
        other = self.state_named(OTHER)
        found = [places.get(text, other) for text in _texts(values)]
        return np.array([*found, unknown], np.int8)[codes]


@dataclass(frozen=True)
class Pooling:
    rare_below: int = 20
    most_states: int = 10
    """Besides `unknown`."""


def variable_of(
    column: pd.Series, pooling: Pooling, cuts: Sequence[float] | None = None
) -> Variable:
    """The states that a column's values call for. Empty `cuts` make each number a category."""
    if not cuts and (cuts is not None or column.dtype.kind not in "iuf"):
        return _categories(column, pooling)
    numbers = _numbers(column)
    values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    starts = tuple(map(float, cuts or _cuts(values, counts, pooling)))
    if not starts:
        return _categories(column, pooling)
    states = _band_names(starts, values) + (UNKNOWN,) * bool(np.isnan(numbers).any())
    return Variable(str(column.name), states, starts)


def value_counts(column: pd.Series) -> dict[str, int]:
    """Each value as text, the commonest first."""
    found = column.value_counts()
    counts = {UNKNOWN: int(column.isna().sum())}
    for text, count in zip(_texts(found.index), found.tolist(), strict=True):
        counts[text] = counts.get(text, 0) + count
    return {text: n for text, n in sorted(counts.items(), key=lambda i: (-i[1], i[0])) if n}


def encode(variables: Sequence[Variable], rows: pd.DataFrame) -> np.ndarray:
    """The states, by row and variable."""
    return np.array([variable.encode(rows[variable.name]) for variable in variables]).T


def _categories(column: pd.Series, pooling: Pooling) -> Variable:
    counts = value_counts(column)
    unknown = (UNKNOWN,) if counts.pop(UNKNOWN, 0) or not counts else ()
    common = [text for text, count in counts.items() if count >= pooling.rare_below]
    # A pool of one value would only hide its name.
    if len(counts) > min(len(common) + 1, pooling.most_states):
        own = next((text for text in counts if text.casefold() == OTHER), OTHER)
        kept = [text for text in common if text.casefold() != OTHER][: pooling.most_states - 1]
        return Variable(str(column.name), (*_in_order(kept), own, *unknown))
    return Variable(str(column.name), (*_in_order(counts), *unknown))


def _in_order(texts: Iterable[str]) -> list[str]:
    return sorted(texts, key=lambda text: (_WEEKDAYS.get(text.casefold(), 7), text))


def _cuts(values: np.ndarray, counts: np.ndarray, pooling: Pooling) -> list[float]:
    """A band for each of a few values, or else at quantiles. None is rare, unless there are two."""
    if len(values) <= 2:
        return values[1:].tolist()
    if len(values) > pooling.most_states:
        values, counts = _quantile_bands(values, counts)
    cuts, size, left = [], 0, int(counts.sum())
    for value, count in zip(values.tolist(), counts.tolist(), strict=True):
        if min(size, left) >= pooling.rare_below:
            cuts.append(value)
            size = 0
        size, left = size + count, left - count
    return cuts


def _quantile_bands(values: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each band's first value, without needless digits, and its count."""
    below, starts = np.cumsum(counts) - counts, [0]
    # Each band takes its share of what is left, so that a heap at zero costs only one.
    for bands in range(BANDS, 1, -1):
        if (start := starts[-1]) + 1 < len(values):
            wanted = below[start] + (counts.sum() - below[start]) / bands
            starts.append(start + 1 + int(np.abs(below[start + 1 :] - wanted).argmin()))
    digits = max(2 - math.floor(math.log10(np.diff(values[starts]).min())), 0)
    firsts = [round(first, digits) for first in values[starts].tolist()]
    return np.array(firsts), np.add.reduceat(counts, starts)


def _band_names(cuts: Sequence[float], values: np.ndarray) -> tuple[str, ...]:
    is_whole = bool((values % 1 == 0).all()) and all(cut % 1 == 0 for cut in cuts)
    names = []
    for low, high in pairwise((-math.inf, *cuts, math.inf)):
        inside = values[(values >= low) & (values < high)]
        if len(inside) == 1 and (inside[0] == low or low == -math.inf):
            names.append(_text(inside[0]))
        elif low == -math.inf:
            names.append(f"under {_text(high)}")
        elif high == math.inf:
            names.append(f"{_text(low)} or more")
        elif is_whole:
            names.append(f"{_text(low)} to {_text(high - 1)}" if high - low > 1 else _text(low))
        else:
            names.append(f"{_text(low)} to under {_text(high)}")
    return tuple(names)


def _numbers(column: pd.Series) -> np.ndarray:
    import pandas as pd

    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def _texts(values: pd.Index) -> list[str]:
    return [UNKNOWN if text.casefold() == UNKNOWN else text for text in map(_text, values.tolist())]


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.15g}" if isinstance(value, float) else str(value)
