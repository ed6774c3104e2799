"""Finding the columns that are no use as features, and those that restate an ordered outcome."""

import warnings
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from transit_assets.modeling.encoding import is_category, is_clock

LEAST_EXPECTED = 20
MOST_OBSERVED = 0.01
"""As a share of the expected rows."""
MOST_EXPLAINED = 0.6
"""The share of the uncertainty about a cut that a real cause can remove alone."""


def useless(rows: pd.DataFrame) -> dict[str, str]:
    """Constants, and ids and free text, whose values do not recur. Give the oldest row first."""
    found = {}
    for name, column in rows.items():
        known = column.dropna()
        values, cut = pd.factorize(known)[0], int(0.8 * len(known))
        # Values are numbered as they first appear, so a higher number is a new one.
        distinct, novelty = values.max(initial=-1) + 1, values[cut:] > values[:cut].max(initial=-1)
        if distinct == 0 or (distinct == 1 and len(known) == len(column)):
            found[name] = "It is empty, or never varies."
        elif distinct <= 50:
            continue
        elif is_category(column) and novelty.mean() > 0.7 and not is_clock(known):
            found[name] = "Its values rarely recur, like an id's or free text's."
        elif _is_count(column) and novelty.mean() > 0.9:
            found[name] = "Its whole numbers rarely recur, like an id's."
    return found


def copies(rows: pd.DataFrame) -> dict[str, str]:
    """Columns that repeat an earlier one, as after a join. Each would show half of one effect."""
    codes = pd.factorize(rows.iloc[:: 1 + len(rows) // 5_000].to_numpy(object).ravel())[0] + 1
    columns = dict(zip(rows, codes.reshape(-1, rows.shape[1] or 1).T, strict=False))
    # Two columns that are nearly always 0 are not thereby the same.
    unusual = {name: own != np.bincount(own, minlength=1).argmax() for name, own in columns.items()}
    found: dict[str, str] = {}
    for one, other in combinations(columns, 2):
        same = (columns[one] == columns[other])[unusual[one] | unusual[other]]
        if len(same) >= LEAST_EXPECTED and same.mean() > 0.99:
            found.setdefault(other, f"It repeats {one}.")
    return found


def date_proxies(rows: pd.DataFrame, times: pd.Series) -> dict[str, str]:
    """Numbers that rise with the date, such as the year. They mark a period that will not recur."""
    if times.nunique() < 2:
        return {}
    ranks = rows.select_dtypes("number").astype(float).rank()
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        follows = ranks.corrwith(times.rank()).abs()
    return dict.fromkeys(follows.index[follows > 0.85], "It only tells the date.")


def restating(rows: pd.DataFrame, ranks: np.ndarray, levels: Sequence[str]) -> dict[str, str]:
    """Columns that give the outcome away, and how. `ranks` are positions in `levels`."""
    found: dict[str, str] = {}
    counts = {
        name: column.to_numpy(float, na_value=np.nan)
        for name, column in rows.items()
        if _is_count(column)
    }
    for name, count in counts.items():
        for words, chosen in (("above 0", count > 0), ("0", count == 0)):
            if side := _ruled_out(chosen, ranks, levels):
                found.setdefault(name, f"Where it is {words}, almost no row is {side}.")
    # Such as people and people unhurt. A count that is flagged already would taint any partner.
    for one, other in combinations([name for name in counts if name not in found], 2):
        if side := _ruled_out(counts[one] == counts[other], ranks, levels):
            found.setdefault(one, f"Where it equals {other}, almost no row is {side}.")
            found.setdefault(other, f"Where it equals {one}, almost no row is {side}.")
    for name, column in rows.items():
        if name not in found and (cut := _nearly_gives(column, ranks, len(levels))):
            found[name] = f"It alone nearly tells whether a row is {_side(levels, cut, True)}."
    return found


def _is_count(column: pd.Series) -> bool:
    if is_category(column) or pd.api.types.is_bool_dtype(column):
        return False
    known = column.dropna().to_numpy(float)
    return bool(len(known) and known.min() >= 0 and (known % 1 == 0).all())


def _ruled_out(chosen: np.ndarray, ranks: np.ndarray, levels: Sequence[str]) -> str | None:
    """The side of a cut between levels that the chosen rows nearly never fall on, if any."""
    observed = np.bincount(ranks[chosen], minlength=len(levels))
    expected = np.bincount(ranks, minlength=len(levels)) * chosen.mean()
    for cut in range(1, len(levels)):
        for is_upper, side in ((True, slice(cut, None)), (False, slice(cut))):
            due = expected[side].sum()
            if due >= LEAST_EXPECTED and observed[side].sum() < MOST_OBSERVED * due:
                return _side(levels, cut, is_upper)
    return None


def _nearly_gives(column: pd.Series, ranks: np.ndarray, levels: int) -> int | None:
    """The cut that the column's values predict too well, each row from the other rows."""
    if not is_category(column) and column.nunique() > 200:
        column = (column.rank(pct=True, method="min") * 200).round()
    values = pd.factorize(column, use_na_sentinel=False)[0]
    for cut in range(1, levels):
        above = ranks >= cut
        if min(above.sum(), (~above).sum()) < 10:
            continue
        share = above.mean()
        others = (np.bincount(values, above)[values] - above + share) / np.bincount(values)[values]
        left = np.log(np.where(above, others, 1 - others)).sum()
        if 1 - left / np.log(np.where(above, share, 1 - share)).sum() > MOST_EXPLAINED:
            return cut
    return None


def _side(levels: Sequence[str], cut: int, is_upper: bool) -> str:
    return " or ".join(f'"{level}"' for level in (levels[cut:] if is_upper else levels[:cut]))
