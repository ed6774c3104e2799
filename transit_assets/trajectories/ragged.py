"""Rows of unequal length, kept as one flat array and the bounds of each row within it."""

import numpy as np
import pyarrow as pa

from transit_assets.trajectories.kernel import Array


def bounds_of(lengths: Array) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)], dtype=np.int64)


def row_of(bounds: Array) -> Array:
    """The row that each flat value is in."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The integers from each start to its end, and their bounds."""
    bounds = bounds_of(ends - starts)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], ends - starts), bounds


def floats(column: pa.ChunkedArray | pa.Array) -> Array:
    """A writable copy, with NaN for null. Numba would compile again for a read-only array."""
    return np.array(column.to_numpy(zero_copy_only=False), dtype=float)


def flat(column: pa.ChunkedArray) -> tuple[Array, Array]:
    """A column of lists, as its values and their bounds."""
    lists = column.combine_chunks()
    return floats(lists.flatten()), bounds_of(lists.value_lengths().fill_null(0).to_numpy())


def lists(values: Array, bounds: Array) -> pa.Array:
    return pa.LargeListArray.from_arrays(bounds, pa.array(values, from_pandas=True))


def medians(groups: Array, values: Array, size: int, quantile: float = 0.5) -> tuple[Array, Array]:
    """Each group's median or other quantile (NaN if it has no values), and its count."""
    counts = np.bincount(groups, minlength=size)
    ordered = np.append(values[np.lexsort((values, groups))], np.nan)
    place = bounds_of(counts)[:-1] + (counts - 1) * quantile
    return np.where(counts > 0, np.interp(place, np.arange(len(ordered)), ordered), np.nan), counts


def shrunk(own: Array | float, counts: Array, usual: float, weight: float) -> Array:
    """Each group's own figure, averaged with the usual one as if that had been seen so often."""
    return (np.nan_to_num(own) * counts + usual * weight) / (counts + weight)
