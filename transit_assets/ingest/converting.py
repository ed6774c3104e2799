"""A batch of text as a source's typed columns. Files, frames and requests all come this way."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.ingest import timing
from transit_assets.ingest.joins import cells
from transit_assets.ingest.records import Formats, Learnt
from transit_assets.ingest.source import PLACE, TIME_TYPES, MappedSource, given_columns
from transit_assets.ingest.values import places, text
from transit_assets.ingest.values.dates import PRECISIONS
from transit_assets.ingest.values.numbers import read_degrees, read_numbers, read_spans
from transit_assets.ingest.values.times import DAY_S
from transit_assets.warehouse.contracts import Column

_COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split()  # noqa: SIM905
_PROBLEMS = {"id": text.SHORTENED, "boolean": "not yes or no"}


@dataclass(frozen=True)
class Misread:
    """The rows of a column whose text is there but cannot be used."""

    rows: np.ndarray
    written: pa.Array
    problem: str


@dataclass
class Conversion:
    source: MappedSource
    learnt: Learnt
    formats: Formats
    batch: pa.Table
    columns: dict[str, pa.Array] = field(default_factory=dict)
    misread: dict[str, Misread] = field(default_factory=dict)
    seconds: dict[str, np.ndarray] = field(default_factory=dict)
    """Each time column, in seconds since 1970."""
    later: dict[str, np.ndarray] = field(default_factory=dict)
    """For a time in the repeated hour, the seconds to add if it was the second."""

    def run(self) -> "Conversion":
        ours = given_columns(self.source.name)
        for name, column in ours.items():
            if column.type in TIME_TYPES:
                self._time(name, column)
            elif name not in PLACE:
                self._value(name, column, self._cells(name))
        if set(PLACE) <= set(ours):
            self._place()
        for other in self.learnt.others:
            kind = Column(type="number" if other.is_number else "text", description="")
            self._value(other.name, kind, cells(self.batch, [other.key]), other.key)
        return self

    def _cells(self, name: str, part: str = "value") -> pa.Array:
        return cells(self.batch, self.source.parts[name].get(part, ()))

    def _known(self, written: pa.Array, answers: Sequence[str] = ()) -> pa.Array:
        return text.known(written, self.source.settings.missing, answers)

    def _usable(self, written: pa.Array) -> pa.Array:
        """`missing` can name a number or a date. Other words for unknown are neither anyway."""
        return text.by_distinct(written, self._known) if self.source.settings.missing else written

    def _note(self, name: str, written: pa.Array, failed: np.ndarray, problem: str) -> None:
        rows = np.flatnonzero(failed & text.mask(written.is_valid()))
        if len(rows):
            self._note_rows(name, rows, written.take(rows), problem)

    def _note_rows(self, name: str, rows: np.ndarray, written: pa.Array, problem: str) -> None:
        """`written` is the text of those rows alone."""
        if (is_given := text.mask(text.by_distinct(written, self._known).is_valid())).any():
            self.misread[name] = Misread(rows[is_given], written.filter(is_given), problem)

    def _value(self, name: str, column: Column, written: pa.Array, key: str = "") -> None:
        if column.type in ("number", "integer"):
            return self._number(name, column, written, key)
        answers = self.source.answers.get(name) or list(map(str, column.values or ()))

        def read(values: pa.Array) -> pa.Array:
            values = self._known(values, answers)
            if column.type != "text":
                return (text.read_ids if column.type == "id" else text.read_booleans)(values)
            if answers:
                return text.respelled(values, answers)
            return pc.coalesce(text.respelled(values, self.learnt.spellings.get(name, ())), values)

        typed = self.columns[name] = text.by_distinct(written, read)
        if typed.null_count > written.null_count and (answers or column.type != "text"):
            problem = _PROBLEMS.get(column.type, "not listed")
            self._note(name, written, text.mask(typed.is_null()), problem)

    def _mark(self, name: str) -> str:
        return self.formats.marks.get(self.source.parts[name].get("value", ("",))[0], ".")

    def _number(self, name: str, column: Column, written: pa.Array, key: str) -> None:
        usable = self._usable(written)
        numbers = read_numbers(
            usable, self.formats.marks.get(key, ".") if key else self._mark(name)
        )
        factor, shift = (1, 0) if key else self.source.conversion(name)
        if (factor, shift) != (1, 0):
            numbers = numbers * factor + shift
        if not key and np.isnan(numbers).sum() > usable.null_count:
            numbers = np.where(np.isnan(numbers), self._in_words(name, usable), numbers)
        low, high = column.between or (None, None)
        problem = "not a number"
        if low is not None:
            numbers[numbers < low] = np.nan
            problem += f" from {low:g}" + " up" * (high is None)
        if high is not None:
            numbers[numbers > high] = np.nan
            problem += f" up to {high:g}"
        if column.type == "integer":
            numbers[(numbers % 1 != 0) | (np.abs(numbers) > 2**53)] = np.nan
            problem = problem.replace("a number", "a whole number")
        self._note(name, written, np.isnan(numbers), problem)
        self.columns[name] = _array(numbers, pa.int64() if column.type == "integer" else None)

    def _in_words(self, name: str, written: pa.Array) -> np.ndarray | float:
        """A duration such as 0:47:43, a heading such as NW, or a trace of rain."""
        if unit := {"s": 1, "h": 3600}.get(self.source.rules.units.get(name, "")):
            seconds, has_two_parts = read_spans(written)
            # 47:43 is minutes and seconds for a trip, as 0:47 is not.
            is_minutes = has_two_parts & (unit == 1) & (seconds >= 6 * 3600)
            return np.where(is_minutes, seconds / 60, seconds) / unit
        if name == "heading":
            points = pc.index_in(text.by_distinct(written, text.fold), pa.array(_COMPASS))
            return points.to_numpy(zero_copy_only=False) * 22.5
        if name == "precipitation":
            return np.where(text.matches(written, r"(?i)^\s*t(r|race)?\s*$"), 0, np.nan)
        return np.nan

    def _place(self) -> None:
        crs, written = self.source.settings.crs, [self._cells(name) for name in PLACE]
        north, east = (
            read_numbers(self._usable(column), self._mark(name))
            if crs
            else read_degrees(self._usable(column))
            for name, column in zip(PLACE, written, strict=True)
        )
        is_zero = (north == 0) & (east == 0)
        given = north, east
        if crs:
            north, east = places.unprojected(north, east, crs)
        area = places.Area(self.formats.swapped, self.formats.city, self.formats.signs)
        north, east = places.positions(north, east, area)
        self.columns |= {"latitude": _array(north), "longitude": _array(east)}
        if len(failed := np.flatnonzero(np.isnan(north))):
            problem, written = "not a possible position", [c.take(failed) for c in written]
            if is_zero.sum() > len(failed) / 2:
                problem = places.ZERO
            elif not crs:
                # 40.712.345 is what a spreadsheet makes of degrees, and no grid is that large.
                sizes = np.abs([numbers[failed] for numbers in given])
                is_projected = ((sizes > 1_000) & (sizes < 2.1e7)).all(axis=0)
                is_projected &= ~text.matches(written[0], r"\..*\.")
                problem = places.NOT_DEGREES if is_projected.sum() > len(failed) / 2 else problem
            pairs = pc.binary_join_element_wise(*map(self._usable_text, written), ", ")
            self._note_rows("latitude", failed, pairs, problem)

    def _usable_text(self, written: pa.Array) -> pa.Array:
        return pc.if_else(text.matches(written, r"\d"), self._usable(written), None)

    def _time(self, name: str, column: Column) -> None:
        parts = {
            part: self._usable(self._cells(name, part))
            for part in self.source.parts[name] or ["value"]
        }
        read = timing.read_column(self.source, name, parts, self.formats, self.seconds)
        self.seconds[name], self.later[name] = read.seconds, read.later
        if column.type == "date":
            self._note(name, read.written, read.failed, "not a date")
            self.columns[name] = _array(read.wall // DAY_S, pa.int32()).cast(pa.date32())
            return
        self._note(name, read.written, read.failed, "not a date and time")
        ticks = _array(np.round(read.seconds * 1e6), pa.int64())
        self.columns[name] = ticks.cast(pa.timestamp("us", "UTC"))
        if f"{name}_precision" in self.source.table.columns:
            finest = PRECISIONS.index(self.learnt.precision or "minute")
            levels = np.where(np.isnan(read.seconds), np.nan, np.minimum(read.precision, finest))
            self.columns[f"{name}_precision"] = pa.array(PRECISIONS).take(_array(levels, pa.int8()))


def _array(numbers: np.ndarray, kind: pa.DataType | None = None) -> pa.Array:
    array = pa.array(numbers, pa.float64(), from_pandas=True)
    return array.cast(kind, safe=False) if kind else array
