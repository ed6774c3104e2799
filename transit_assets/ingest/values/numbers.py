"""Numbers, with either decimal mark and any usual grouping, and their units."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.ingest.values.text import by_distinct, mask, matches, replaced

_EXPONENT = r"(?:[eE][+-]?\d{1,3})?$"
_WRITTEN = {
    ".": r"^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.\d*)?|\.\d+)" + _EXPONENT,
    ",": r"^[+-]?(?:(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d+)?|,\d+)" + _EXPONENT,
}
_OTHER = {".": ",", ",": "."}
_SPACED = r"^[+-]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?$"
_ANGLE = (
    r"^\s*(?P<before>[-NSEW]?)\s*(?P<d>\d{1,3}(?:\.\d+)?)\s*[°º]?\s*"
    r"(?:\b(?P<m>[0-5]?\d(?:\.\d+)?)\s*['′’]\s*)?"
    r"""(?:(?P<s>[0-5]?\d(?:\.\d+)?)\s*(?:["″”]|'')\s*)?(?P<after>[NSEW]?)\s*$"""
)
_SPAN = r"^\s*(?P<h>\d{1,4}):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:\.\d+)?))?\s*$"


@dataclass(frozen=True)
class Marks:
    """What a column's values show of its decimal mark."""

    numbers: int
    mark: str | None
    either: str | None
    """A value such as 1,234, which is a number by either mark."""


def read_numbers(column: pa.Array, mark: str = ".") -> np.ndarray:
    """NaN where there is no number. `mark` decides only values that either mark would fit."""
    if mark == ".":
        try:
            column[:100].cast(pa.float64())  # a cast that fails on every row is slow to fail
            return _finite(column.cast(pa.float64()))
        except pa.ArrowInvalid:
            pass
    return _finite(by_distinct(column, lambda values: _read(_plain(values), mark)))


def read_degrees(column: pa.Array) -> np.ndarray:
    """Decimal degrees, which have no thousands, or such as 51°30'26"N and W 0.1275."""
    if not matches(column[:1_000], r"[^\d.-]").any():
        with suppress(pa.ArrowInvalid):
            return _finite(column.cast(pa.float64()))
    column = pc.replace_substring(column, ",", ".")
    degrees = read_numbers(column)
    if (is_other := np.isnan(degrees) & mask(column.is_valid())).any():
        before, *parts, after = pc.extract_regex(column.filter(is_other), _ANGLE).flatten()
        whole, minutes, seconds = map(read_numbers, parts)
        sign = np.where(matches(before, "[-SW]") | matches(after, "[SW]"), -1, 1)
        degrees[is_other] = sign * (
            whole + np.nan_to_num(minutes / 60) + np.nan_to_num(seconds / 3600)
        )
    return degrees


def marks_of(column: pa.Array) -> Marks:
    values = _plain(column)
    point, comma = (matches(values, _WRITTEN[mark]) for mark in ".,")
    points, commas = int((point & ~comma).sum()), int((comma & ~point).sum())
    either = values.filter(point & comma & matches(values, "[.,]"))
    return Marks(
        numbers=int((point | comma).sum()),
        mark=None if points == commas else "." if points > commas else ",",
        either=either[0].as_py() if len(either) else None,
    )


def read_spans(column: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The seconds in each h:mm:ss or h:mm, and which were written with two parts."""
    parts = pc.extract_regex(column, _SPAN).flatten()
    hours, minutes, seconds = (read_numbers(part) for part in parts)
    return hours * 3600 + minutes * 60 + np.nan_to_num(seconds), np.isnan(seconds)


def _plain(values: pa.Array) -> pa.Array:
    """Without symbols or spaces, and with any way of writing a negative as a leading minus."""
    values = pc.utf8_trim_whitespace(values)
    if not pc.any(pc.match_substring_regex(values, r"[^\d.,-]|-$")).as_py():
        return values
    values = replaced(pc.utf8_normalize(values, "NFKC"), "^[−–]", "-")
    values = replaced(values, r"^'|^([-(]?)[$€£] ?| ?[€%°]$", r"\1")
    values = replaced(values, r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2")
    spaced = matches(values, _SPACED)
    if spaced.any():
        return pc.if_else(spaced, pc.replace_substring_regex(values, r"[ '’]", ""), values)
    return values


def _read(values: pa.Array, mark: str) -> pa.Array:
    readings = []
    for decimal in (mark, _OTHER[mark]):
        fitting = pc.if_else(matches(values, _WRITTEN[decimal]), values, None)
        ungrouped = pc.replace_substring(fitting, _OTHER[decimal], "")
        readings.append(pc.replace_substring(ungrouped, ",", "."))
    return pc.coalesce(*readings).cast(pa.float64())


def _finite(numbers: pa.Array) -> np.ndarray:
    values = numbers.to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)
