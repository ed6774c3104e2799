"""A table of text, as every format gives it, and what is not data in one that a person laid out."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.ingest.names import FLAW, LINE, name_key
from transit_assets.ingest.values.numbers import read_numbers

TITLE_ROWS = 60
"""How far down a header is looked for."""
FOOTER_ROWS = 12

_TOTAL = re.compile(
    r"(grand |sub-?|overall )?(totals?|totaal|totale|totais|sum|summe|gesamt|suma|soma)"
    r"( geral| general| général| rows| records)?\W*(\d[\d.,]*\W*\w*\W*)?",
    re.IGNORECASE,
)
_NOTE = re.compile(r"^[`*=-]{2}|^[#*©]|[^\W\d]{3}.*(: |\d{4})|\d [^\W\d]{3}|( \S+){3}|(?i:end of)")
_UNIT = re.compile(
    r"[(\[]\D{1,20}[)\]]|°\w?|[%$€£]|k?m(/[sh])?|mph|[cm]m|kg|deg(rees)?|[sh]|min(utes)?|"
    r"sec(onds)?|hours|hh:mm(:ss)?|-+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Request:
    """What the caller knows of a file."""

    name: str
    """For messages."""
    expected: Collection[str] = ()
    """Keys of names that its header should have."""
    encoding: str | None = None
    sheet: str | None = None
    zone: str = ""
    """The time zone, which says whose Windows wrote it."""


@dataclass
class TextTable:
    name: str
    """The file's name, and the sheet's or the member's where it has several."""
    header: list[str]
    """No two alike. In JSON it grows as further keys turn up."""
    batches: Iterable[pa.Table]
    """`line`, `flaw`, and each column as text under its key. They can be read once, in order."""
    formats: list[str] = field(default_factory=list)
    """What was assumed, in words. It is complete once the batches are read."""
    decimal: str | None = "."
    """The decimal mark that this kind of file has, unless its numbers show otherwise."""
    is_snapshot: bool = False
    """GTFS Realtime, whose columns have our names whatever the settings say."""

    @property
    def keys(self) -> list[str]:
        return [name_key(name) for name in self.header]


def text_batch(
    header: Sequence[str],
    columns: Iterable[Sequence[str | None] | pa.Array],
    lines: Sequence[int] | np.ndarray,
    flaws: Sequence[str | None] | pa.Array | None = None,
) -> pa.Table:
    def text(cells: Sequence[str | None] | pa.Array) -> pa.Array:
        is_arrow = isinstance(cells, pa.Array | pa.ChunkedArray)
        return cells if is_arrow else pa.array(cells, pa.string())

    own = {
        LINE: pa.array(lines, pa.int64()),
        FLAW: pa.nulls(len(lines), pa.string()) if flaws is None else text(flaws),
    }
    return pa.table(own | {name_key(n): text(c) for n, c in zip(header, columns, strict=True)})


def header_position(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The first row with most of the expected names; else the first as full as those below."""
    matches = [expected_in(row, expected) for row in rows]
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if max(matches) > 1:
        return matches.index(max(matches))
    usual = float(np.median([count for count in filled if count > 1] or [1]))
    full = [n for n, count in enumerate(filled) if count >= max(min(usual, 2), 0.6 * usual)]
    return next((n for n in full if matches[n]), full[0] if full else 0)


def expected_in(row: Sequence[str], expected: Collection[str]) -> int:
    return len({name_key(cell) for cell in row if len(cell) < 300} & set(expected))


def only_data(
    batches: Iterable[pa.Table], header: Sequence[str], formats: list[str]
) -> Iterator[pa.Table]:
    """Without empty rows, copies of the header, and the totals and notes at the foot."""
    held = None
    for batch in batches:
        for row in ([""] * len(header), header):
            batch = _without(batch, row)
        if held is None and len(batch) and _is_units(batch.slice(0, 1)):
            batch = batch.slice(1)
            formats.append("a row of units left out")
        if held is not None and len(batch) <= FOOTER_ROWS:
            batch = pa.concat_tables([held, batch])
        elif held is not None:
            yield held
        held = batch
    if held is not None:
        end = len(held)
        while end > max(0, len(held) - FOOTER_ROWS) and _ends_in_footer(held.slice(0, end)):
            end -= 1
        if end < len(held):
            formats.append(f"totals or notes from line {held[LINE][end].as_py()} left out")
        yield held.slice(0, end)


def _without(batch: pa.Table, row: Sequence[str]) -> pa.Table:
    """Most rows differ in the first cell, so the others are seldom looked at."""
    alike = np.arange(len(batch))
    for column, cell in zip(batch.columns[2:], row, strict=False):
        cells = column if len(alike) == len(batch) else column.take(alike)
        same = pc.equal(pc.utf8_trim(cells, " \t\xa0\ufeff\x1a"), cell.strip())
        alike = alike[pc.fill_null(same, not cell.strip()).to_numpy(zero_copy_only=False)]
        if not len(alike):
            return batch
    return batch.filter(~np.isin(np.arange(len(batch)), alike))


def _filled(row: pa.Table) -> list[str]:
    return list(filter(None, ((column[0].as_py() or "").strip() for column in row.columns[2:])))


def _is_units(row: pa.Table) -> bool:
    return all(_UNIT.fullmatch(cell) for cell in _filled(row))


def _ends_in_footer(rows: pa.Table) -> bool:
    last, above = rows.slice(len(rows) - 1), rows.slice(0, len(rows) - 1)
    filled = _filled(last)
    words = [cell for cell in filled if re.search(r"[^\W\d]{3}", cell)]
    if not words and len(filled) < rows.num_columns - 2 and _is_sums(last, above):
        return True
    is_alone = len(filled) == 1 and (rows.num_columns > 4 or last[FLAW][0].is_valid)
    is_apart = len(above) > 0 and last[LINE][0].as_py() > above[LINE][-1].as_py() + 1
    is_prose = bool(words) and " " in filled[0] and (is_apart or last[FLAW][0].is_valid)
    is_note = is_alone and (is_prose or _NOTE.search(filled[0]))
    if not is_note and not (words and all(map(_TOTAL.fullmatch, words))):
        return False
    # "Total" can be a kind of damage, and a row can have nothing but its severity.
    label = (words or filled)[0]
    column = next(n for n in last.column_names[2:] if (last[n][0].as_py() or "").strip() == label)
    return not pc.any(pc.equal(above[column], last[column][0])).as_py()


def _is_sums(last: pa.Table, above: pa.Table) -> bool:
    """Totals with no label: every cell is a number, and one is the sum of its column."""
    if len(above) < 3 or np.isnan(read_numbers(pa.array(_filled(last), pa.string()))).any():
        return False
    for name in (name for name in last.column_names[2:] if last[name][0].is_valid):
        total, numbers = (read_numbers(rows[name].combine_chunks()) for rows in (last, above))
        numbers = np.nan_to_num(numbers)
        if np.count_nonzero(numbers) > 2 and np.isclose(total[0], numbers.sum(), rtol=1e-6):
            return True
    return False
