"""Feature columns as one matrix of numbers, learnt from a fold's training rows alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

MOST_INDICATORS = 6
"""A category with more values than this becomes its values' mean outcomes."""
PARTS = 5
_CLOCK = re.compile(r"(\d{1,2}):(\d\d)(?::\d\d)?")
_LIST_SEPARATOR = re.compile(r"\s*[;|]\s*")


def is_category(column: pd.Series) -> bool:
    return not pd.api.types.is_numeric_dtype(column)


def is_clock(column: pd.Series) -> bool:
    """Whether a column of text holds times of day, such as 17:02."""
    values = column.dropna().unique()[:200]
    return len(values) > 0 and all(_CLOCK.fullmatch(str(value)) for value in values)


def as_numbers(column: pd.Series) -> np.ndarray:
    """A time of day becomes its hours, and any other text unknown."""
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(np.float32, na_value=np.nan)
    if not is_category(column):
        return numbers
    parts = column.astype("string").str.extract(_CLOCK).astype(float).to_numpy()
    return np.where(np.isnan(numbers), parts[:, 0] + parts[:, 1] / 60, numbers).astype(np.float32)


@dataclass(frozen=True)
class _Category:
    positions: dict[str, int]
    table: np.ndarray
    """A row of numbers for each value, then one for unknown, then one for a value never seen."""

    def encode(self, column: pd.Series) -> np.ndarray:
        codes, values = pd.factorize(column)
        rows = [self._row(str(value)) for value in values]
        return np.array([*rows, self.table[-2]])[codes]

    def _row(self, value: str) -> np.ndarray:
        if value in self.positions:
            return self.table[self.positions[value]]
        # Exports start to list several values in one cell ("Straight;Uphill").
        known = [self.positions[p] for p in _LIST_SEPARATOR.split(value) if p in self.positions]
        return self.table[known].mean(axis=0) if known else self.table[-1]


@dataclass(frozen=True)
class Encoder:
    features: Sequence[str]
    categories: dict[str, _Category]
    tallies: Sequence[str] = ()
    """Small counts, such as of each kind of vehicle. Trees cannot add, so their total is the
    matrix's last column."""

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        columns = [
            self.categories[name].encode(rows[name])
            if name in self.categories
            else as_numbers(rows[name])
            for name in self.features
        ]
        return self.matrix(columns)

    def matrix(self, columns: list[np.ndarray]) -> np.ndarray:
        """From each feature's own columns."""
        if self.tallies:
            tallies = [columns[self.features.index(name)] for name in self.tallies]
            columns = [*columns, np.nansum(tallies, axis=0)]
        matrix = np.column_stack([column.astype(np.float32, copy=False) for column in columns])
        matrix[np.isinf(matrix)] = np.nan
        return matrix

    def by_feature(self, rows: pd.DataFrame, contributions: np.ndarray) -> np.ndarray:
        """Contributions by row, matrix column and class, summed by feature."""
        widths = [
            self.categories[name].table.shape[1] if name in self.categories else 1
            for name in self.features
        ]
        summed = np.add.reduceat(contributions[:, : sum(widths)], np.cumsum([0, *widths[:-1]]), 1)
        if self.tallies:
            counts = np.column_stack([as_numbers(rows[name]) for name in self.tallies])
            counts = np.nan_to_num(counts).clip(0) + 1e-6
            shares = counts / counts.sum(axis=1, keepdims=True)
            places = [self.features.index(name) for name in self.tallies]
            summed[:, places] += shares[:, :, None] * contributions[:, -1:]
        return summed


def fit_encoder(
    rows: pd.DataFrame,
    features: Sequence[str],
    outcomes: np.ndarray,
    weights: np.ndarray,
    parts: np.ndarray,
    tallies: Sequence[str] = (),
) -> tuple[Encoder, np.ndarray]:
    """The encoder, and the matrix of the rows that it was fitted on.

    There, a row's mean outcomes come from the other `parts`, so that no row sees its own outcome.
    """
    categories, columns = {}, []
    for name in features:
        if not is_category(rows[name]) or is_clock(rows[name]):
            columns.append(as_numbers(rows[name]))
            continue
        codes, values = pd.factorize(rows[name], sort=True)
        codes = np.where(codes < 0, len(values), codes)
        if len(values) <= MOST_INDICATORS:
            table = np.eye(len(values) + 2, max(len(values), 1))
            table[-1] = table[codes].mean(axis=0)
            columns.append(table[codes])
        else:
            table, held_out = _mean_outcomes(codes, len(values) + 2, outcomes, weights, parts)
            columns.append(held_out)
        positions = {str(value): position for position, value in enumerate(values)}
        categories[name] = _Category(positions, table.astype(np.float32))
    encoder = Encoder(list(features), categories, tallies)
    return encoder, encoder.matrix(columns)


def find_tallies(rows: pd.DataFrame, features: Sequence[str]) -> list[str]:
    """The columns of small counts, if there are enough of them to be worth a total."""
    numbers = rows[list(features)].select_dtypes("number").astype(float)
    is_whole = (numbers.fillna(0) % 1 == 0).all()
    is_tally = is_whole & (numbers.min() == 0) & (numbers.quantile(0.99) <= 5)
    return list(numbers.columns[is_tally]) if is_tally.sum() >= 3 else []


def _mean_outcomes(
    codes: np.ndarray, size: int, outcomes: np.ndarray, weights: np.ndarray, parts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each value's shrunk departure from the mean outcome, and the log of its count."""
    weights = weights / weights.mean()
    residuals = outcomes - np.average(outcomes, axis=0, weights=weights)

    def by_part(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(parts * size + codes, amounts, PARTS * size).reshape(PARTS, size, 1)

    counts = by_part(weights)
    sums = np.concatenate([by_part(weights * column) for column in residuals.T], axis=2)
    count, total = counts.sum(axis=0), sums.sum(axis=0)

    # Empirical Bayes: shrink by the ratio of the variance within values to that between them.
    within = np.average(residuals**2, axis=0, weights=weights) + 1e-12
    explained = (total**2 / np.maximum(count, 1e-9)).sum(axis=0)
    between = (explained - np.count_nonzero(count) * within) / len(codes)
    prior = np.clip(within / np.maximum(between, 1e-12), 2, 500)

    table = np.hstack([total / (count + prior), np.log1p(count)])
    others = count - counts
    held_out = np.concatenate(
        [(total - sums) / (others + prior), np.broadcast_to(np.log1p(count), others.shape)], axis=2
    )
    return table, held_out[parts, codes]
