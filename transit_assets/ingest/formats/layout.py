"""What is not data in a table that a person laid out: titles, units, totals and notes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.ingest.names import FLAW, LINE, name_key
from transit_assets.ingest.values.numbers import read_numbers
from transit_assets.ingest.values.text import matches

TITLE_ROWS = 60
"""How far down a header is looked for."""
FOOTER_ROWS = 12

_TOTAL = re.compile(
    r"(grand |sub-?|overall )?(totals?|totaal|totale|totais|sum|summe|gesamt|suma|soma)"
    r"( geral| general| général| rows| records)?\W*(\d[\d.,]*\W*\w*\W*)?",
    re.IGNORECASE,
)
_SUBTOTAL = r"(?i)\b(sub-?|zwischen)?(totaa?le?s?|summe|gesamt|ergebnis)\b"
_NOTE = re.compile(r"^[`*=-]{2}|^[#*©]|[^\W\d]{3}.*(: |\d{4})|\d [^\W\d]{3}|( \S+){3}|(?i:end of)")
_UNIT = re.compile(
    r"[(\[]\D{1,20}[)\]]|°\w?|[%$€£]|k?m(/[sh])?|mph|[cm]m|kg|deg(rees)?|[sh]|min(utes)?|"
    r"sec(onds)?|hours|hh:mm(:ss)?|-+",
    re.IGNORECASE,
)


def header_position(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """The first row with most of the expected names; else the first as full as those below."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    [(width, count)] = Counter(map(len, rows)).most_common(1)
    if len(rows) > 3 and all(filled[:2]) and not filled[2] and count > 4 and len(rows[1]) != width:
        filled[:2] = 0, 0  # a small table about the file, such as a weather station's place
    named = [expected_in(row, expected) if filled[n] else 0 for n, row in enumerate(rows)]
    if max(named) > 1:
        return named.index(max(named))
    usual = float(np.median([count for count in filled if count > 1] or [1]))
    full = [n for n, count in enumerate(filled) if count >= max(min(usual, 2), 0.6 * usual)]
    return next((n for n in full if named[n]), full[0] if full else 0)


def expected_in(row: Sequence[str], expected: Collection[str]) -> int:
    return len({name_key(cell) for cell in row if len(cell) < 300} & set(expected))


def only_data(
    batches: Iterable[pa.Table], header: Sequence[str], formats: list[str]
) -> Iterator[pa.Table]:
    """Without empty rows, copies of the header, subtotals, and the totals and notes at the foot."""
    held, subtotals = None, 0
    for batch in batches:
        for row in ([""] * len(header), header):
            batch = _without(batch, row)
        if held is None and len(batch) and _is_units(batch.slice(0, 1)):
            batch = batch.slice(1)
            formats.append("a row of units left out")
        if (held is None or subtotals) and (is_subtotal := _are_subtotals(batch)).any():
            batch, subtotals = batch.filter(~is_subtotal), subtotals + int(is_subtotal.sum())
        if held is not None and len(batch) <= FOOTER_ROWS:
            batch = pa.concat_tables([held, batch])
        elif held is not None:
            yield held
        held = batch
    if subtotals:
        formats.append(f"{subtotals:,} rows of totals left out")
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


def _are_subtotals(batch: pa.Table) -> np.ndarray:
    """Rows such as "North Total" whose numbers are the sums of the rows since the last such row."""
    labels = [matches(column, _SUBTOTAL) for column in batch.columns[2:5]]
    ends = np.flatnonzero(np.logical_or.reduce(labels))
    found = np.zeros(len(batch), bool)
    if not len(ends):
        return found
    starts = np.r_[0, ends[:-1] + 1]
    words, blanks, sums, others = np.zeros((4, len(ends)), int)
    for column in batch.columns[2:]:
        numbers, is_given = read_numbers(column.combine_chunks()), matches(column, r"\S")
        running = np.r_[0, np.nancumsum(numbers)]
        is_number = ~np.isnan(numbers[ends])
        is_sum = np.isclose(numbers[ends], running[ends] - running[starts], rtol=1e-6)
        words += is_given[ends] & ~is_number
        blanks += ~is_given[ends] & is_given[ends - 1]
        sums += is_sum & (numbers[ends] != 0)
        others += is_number & ~is_sum
    # "Total" can also be a kind of damage. Such a row is as full as the one above it.
    is_more_than_chance = (blanks > 0) | ((ends - starts > 2) & (sums > 1))
    found[ends] = (words == 1) & (sums > 0) & (others == 0) & is_more_than_chance
    return found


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
