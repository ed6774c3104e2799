"""CSV and its kin. Arrow splits a regular block; Python's reader takes one with odd rows."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from transit_assets.errors import DataError
from transit_assets.ingest import limits
from transit_assets.ingest.formats.decoding import count_lines, decoded, whole_lines
from transit_assets.ingest.formats.layout import TITLE_ROWS, expected_in, header_position, only_data
from transit_assets.ingest.formats.table import Request, TextTable, text_batch
from transit_assets.ingest.names import unique_names

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
LINES_IN_A_ROW = 500
OPEN_QUOTES = 1_000

csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.LINE_BYTES))


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    """As written."""
    header_line: int
    lines_above_data: int
    pads_quotes: bool
    """Spaces come before opening quotes, which Arrow would take for text."""
    width: int
    """Of most rows. Some programs end each with separators that the header lacks."""


def read_delimited(stream: IO[bytes], request: Request) -> TextTable:
    return split_text(*decoded(stream, request), request)


def split_text(encoding: str, pieces: Iterator[bytes], request: Request) -> TextTable:
    blocks = whole_lines(pieces, request.name)
    first = b"".join(itertools.islice(blocks, 2))
    if not first.strip():
        return TextTable(request.name, [], [], ["empty"])
    if re.match(rb"\s*<(!doctype|html|table|\?xml|meta|head)", first, re.IGNORECASE):
        raise DataError(
            f"{request.name} is a web page or XML, whatever its name says. If it shows a table, "
            "open it in a spreadsheet and save it as CSV or .xlsx."
        )
    top = first[: 2 * limits.LINE_BYTES].splitlines(keepends=True)[: 2 * TITLE_ROWS]
    layout = _layout([line.decode(errors="replace") for line in top], request)
    formats = [encoding, SEPARATORS.get(layout.separator, f'"{layout.separator}" between cells')]
    if layout.header_line > 1:
        formats.append(f"header on line {layout.header_line}")
    data = first[sum(map(len, top[: layout.lines_above_data])) :]
    batches = _batches(itertools.chain([data], blocks), layout, request.name)
    return TextTable(
        request.name,
        unique_names(layout.header),
        only_data(batches, layout.header, formats),
        formats,
        decimal="." if layout.separator == "," else None,
        titles=b"".join(top[: layout.header_line - 1]).decode(errors="replace"),
    )


def _layout(lines: list[str], request: Request) -> Layout:
    stated = re.fullmatch(r'"?sep=([ -!#-~\t])"?[,;\t]*\s*', lines[0], re.IGNORECASE)
    if stated:
        lines = ["\n", *lines[1:]]
    ranked = []
    for separator in [stated[1]] if stated else SEPARATORS:
        rows, ends = _first_rows(lines, separator)
        position = header_position(rows, request.expected)
        header = rows[position]
        widths = Counter(len(row) for row in rows[position:] if row)
        regular = widths[len(header)] / max(1, widths.total())
        rank = (expected_in(header, request.expected), len(header) > 1, regular, len(header))
        pads = any(f'{separator} "' in line for line in lines) and any(
            re.search(f'(^|[^ ]){re.escape(separator)} +"', line) and line.count('"') % 2 == 0
            for line in lines
        )
        starts = ends[position - 1] + 1 if position else 1
        width = max(1, len(header), *(usual for usual, _ in widths.most_common(1)))
        layout = Layout(separator, header or [""], starts, ends[position], pads, width)
        ranked.append((rank, layout))
    layout = max(ranked, key=lambda pair: pair[0])[1]
    limits.check_columns(request.name, layout.width)
    return layout


def _first_rows(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """Rows, and the line that each ends on. A title's stray quote swallows nothing."""
    rows: list[list[str]] = []
    ends = [0]
    while ends[-1] < len(lines) and len(rows) < TITLE_ROWS:
        start = ends[-1]
        text = lines[start : start + TITLE_ROWS]
        reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
        row, used = next(reader), reader.line_num
        if used > 1 and _swallows(row, separator, len(row)):
            row, used = lines[start].rstrip("\r\n").split(separator), 1
        rows.append(row[: 100 * limits.COLUMNS])
        ends.append(start + used)
    return rows, ends[1:]


def _swallows(cells: list[str], separator: str, width: int) -> bool:
    """Whether a cell with line breaks holds a row's worth of separators for each of them."""
    return any(
        "\n" in cell and cell.count(separator) >= max(2, width - 1) * cell.count("\n")
        for cell in cells
    )


def _batches(blocks: Iterator[bytes], layout: Layout, name: str) -> Iterator[pa.Table]:
    line, unfinished = layout.lines_above_data + 1, b""
    for block, following in itertools.pairwise(itertools.chain(blocks, [None])):
        block, unfinished = unfinished + (block or b""), b""
        if not block:
            continue
        limits.check_cells(name, count_lines(block) * layout.width)
        if regular := _split_regular(block, line, layout):
            batch, line = regular
        else:
            batch, line, unfinished = _split_odd(block, line, layout, name, following is None)
        yield batch


def _split_regular(block: bytes, line: int, layout: Layout) -> tuple[pa.Table, int] | None:
    """The rows and the next line's number, if every row has the header's width."""
    if layout.pads_quotes:
        return None
    block = block if block.endswith(b"\n") else block + b"\n"
    names = [str(n) for n in range(layout.width)]
    try:
        rows = pyarrow.csv.read_csv(
            pa.BufferReader(block),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(block), use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator, newlines_in_values=True, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )
    except pa.ArrowInvalid:
        return None
    count, columns = count_lines(block), rows.columns[: len(layout.header)]
    if any(extra.null_count < len(rows) for extra in rows.columns[len(columns) :]):
        return None
    spans = np.ones(len(rows), np.int64)
    for position, column in enumerate(columns if len(rows) != count else ()):
        breaks = pc.count_substring(column, "\n").fill_null(0).to_numpy()
        if breaks.any():
            separators = pc.count_substring(column, layout.separator).fill_null(0).to_numpy()
            if ((breaks > 0) & (separators >= max(2, len(names) - 1) * breaks)).any():
                return None
            spans += breaks
            columns[position] = pc.replace_substring(column, "\r\n", "\n")
    last_cell = columns[-1][-1].as_py() if len(rows) else None
    if spans.sum() != count or (last_cell or "").endswith("\n"):
        return None
    lines = line + np.cumsum(spans) - spans
    return text_batch(unique_names(layout.header), columns, lines), line + count


def _split_odd(
    block: bytes, line: int, layout: Layout, name: str, is_last: bool
) -> tuple[pa.Table, int, bytes]:
    """The rows, the next line's number, and a row that goes on in the next block."""
    text = io.StringIO(block.decode(), newline=None).readlines()
    limits.check_cells(name, len(text) * len(layout.header))
    if not text[-1].endswith("\n"):
        text[-1] += "\n"
    width, at, open_quotes = len(layout.header), 0, 0
    rows: list[list[str]] = []
    lines, flaws = [], {}
    while at < len(text):
        if '"' not in text[at]:
            row, used = text[at][:-1].split(layout.separator), 1
        else:
            following = (text[n] for n in range(at, min(at + LINES_IN_A_ROW, len(text))))
            reader = csv.reader(
                itertools.chain(following, [""]), delimiter=layout.separator, skipinitialspace=True
            )
            try:
                row, used = next(reader), reader.line_num
            except csv.Error:  # the cell has outgrown several of the longest lines
                raise limits.long_line(name, line + at) from None
            if at + used > len(text) and not is_last:
                break
            is_open = used > min(LINES_IN_A_ROW, len(text) - at)
            if is_open or (
                used > 1 and (any(row[width:]) or _swallows(row, layout.separator, width))
            ):
                row, used = text[at][:-1].split(layout.separator), 1
                flaws[len(rows)] = "a quote opens on this line and does not close"
                if (open_quotes := open_quotes + 1) > OPEN_QUOTES:
                    raise DataError(
                        f"{name}, line {line + at:,}: over {OPEN_QUOTES:,} quotes open and do not "
                        "close. Export the file again as CSV."
                    )
        rows.append(row)
        lines.append(line + at)
        at += used
    flaws = _width_flaws(rows, width, ends_line=block.endswith((b"\n", b"\r"))) | flaws
    columns = [[row[n] or None if n < len(row) else None for row in rows] for n in range(width)]
    batch = text_batch(
        unique_names(layout.header), columns, lines, [flaws.get(n) for n in range(len(rows))]
    )
    return batch, line + at, "".join(text[at:]).encode()


def _width_flaws(rows: list[list[str]], width: int, ends_line: bool) -> dict[int, str]:
    """Rows whose cells may be under the wrong names, or cut off.

    Some programs drop a row's last cells when they are empty. Short rows are taken for that when
    there are several, and no full row ends in an empty cell.
    """
    filled = {n: row for n, row in enumerate(rows) if len(row) > 1}
    short = sum(len(row) < width for row in filled.values())
    keeps_empty_cells = any(len(row) == width and not row[-1] for row in filled.values())
    drops_empty_cells = short >= 2 and not keeps_empty_cells
    # One cell too many, though empty, may be a separator in a value; on most rows it is a habit.
    trails = sum(len(row) > width for row in filled.values()) > len(filled) / 2

    def is_whole(n: int, row: list[str]) -> bool:
        if len(row) < width:
            return drops_empty_cells and len(row) > 1 and (ends_line or n < len(rows) - 1)
        return not "".join(row[width:]).strip() and (trails or not keeps_empty_cells)

    return {
        n: f"it has {len(row)} cells, and the header has {width}"
        for n, row in enumerate(rows)
        if len(row) != width and not is_whole(n, row)
    }
