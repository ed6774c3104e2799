"""Excel and OpenDocument workbooks. A row's `line` is its number in the sheet."""

import itertools
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import IO, Any

import pyarrow as pa
import python_calamine

from transit_assets.errors import DataError, suggestion
from transit_assets.ingest import limits
from transit_assets.ingest.formats.layout import TITLE_ROWS, header_position, only_data
from transit_assets.ingest.formats.table import Request, TextTable, text_batch
from transit_assets.ingest.names import name_key, unique_names

BATCH_ROWS = 20_000

Merges = list[tuple[tuple[int, int], tuple[int, int]]]
"""The row and column of each merged range's first cell, and of its last."""


def is_workbook(archive: zipfile.ZipFile) -> bool:
    names = set(archive.namelist())
    return bool({"xl/workbook.xml", "xl/workbook.bin"} & names) or (
        {"mimetype", "content.xml"} <= names
    )


def check_extent(archive: zipfile.ZipFile, name: str) -> None:
    """A sheet is held as one rectangle, so a stray cell far out could take all of memory."""
    for member in archive.namelist():
        if not re.fullmatch(r"xl/worksheets/[^/]+\.xml|content\.xml", member):
            continue
        with archive.open(member) as sheet:
            pieces = iter(partial(sheet.read, 8 * limits.MB), b"")
            for columns, rows in (_ods_extents if member == "content.xml" else _extents)(pieces):
                limits.check_columns(name, columns)
                if columns * rows > limits.WORKBOOK_CELLS:
                    raise DataError(
                        f"{name} has a sheet that spans over {limits.WORKBOOK_CELLS:,} cells, "
                        "which is the limit. Save it as CSV."
                    )


def _extents(pieces: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    """The columns and rows so far. A cell that is only formatted closes at once."""
    columns, rows = 0, 0
    for piece in pieces:
        cells = re.findall(rb' r="([A-Z]{1,7})(\d{1,10})"[^>]{0,200}(?<!/)>', piece)
        for letters in {letters for letters, _ in cells}:
            places = enumerate(reversed(letters))
            columns = max(columns, sum((code - 64) * 26**n for n, code in places))
        rows = max([rows, *map(int, {row for _, row in cells})])
        yield columns, rows


def _ods_extents(pieces: Iterator[bytes]) -> Iterator[tuple[int, int]]:
    """OpenDocument does not say where a cell is, but how often each row and cell is repeated."""
    columns = rows = column = 0
    for piece in pieces:
        for kind, rest in re.findall(rb"<table:table(|-row|-cell)( [^>]{0,999}|)>", piece):
            repeated = re.search(rb'-repeated="(\d{1,12})"', rest)
            count = int(repeated[1]) if repeated else 1
            if not kind:
                columns = rows = 0
            elif kind == b"-row":
                rows, column = rows + count, 0
            else:
                column += count
                if b"value-type" in rest:
                    yield (columns := max(columns, column)), rows


def read_workbook(stream: IO[bytes], request: Request) -> Iterator[TextTable]:
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(stream)
        names = _sheets(book, request)
        for name in names:
            label = f"{request.name}/{name}" if len(names) > 1 else request.name
            try:
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                merges = sheet.merged_cell_ranges
            except python_calamine.MergedCellsNotSupported:  # in OpenDocument
                sheet, merges = book.get_sheet_by_name(name, load_merged_cells=False), []
            yield _read_sheet(sheet, merges, label, request)
    except BaseException as error:
        # A damaged file can make the library panic, which is no `Exception`.
        panicked = type(error).__name__ == "PanicException"
        if not (panicked or isinstance(error, python_calamine.CalamineError)):
            raise
        raise DataError(
            f"{request.name} cannot be read as a workbook ({error}). If it has a password or is "
            "damaged, save it again without one, or as CSV."
        ) from None


def _sheets(book: python_calamine.CalamineWorkbook, request: Request) -> list[str]:
    if request.sheet is None:
        return [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == python_calamine.SheetTypeEnum.WorkSheet
            and sheet.visible == python_calamine.SheetVisibleEnum.Visible
        ]
    if named := [name for name in book.sheet_names if name_key(name) == name_key(request.sheet)]:
        return named[:1]
    hint = suggestion(request.sheet, book.sheet_names)
    raise DataError(f'{request.name} has no sheet "{request.sheet}". {hint}')


def _read_sheet(
    sheet: python_calamine.CalamineSheet, merges: Merges, name: str, request: Request
) -> TextTable:
    if sheet.start is None:
        return TextTable(name, [], [], ["empty"])
    limits.check_columns(name, sheet.width)
    rows = _rows(sheet, merges, name)
    top = list(itertools.islice(rows, sheet.start[0] + TITLE_ROWS))
    position = header_position(top, request.expected)
    header = unique_names(top[position])
    formats = [f'sheet "{sheet.name}"', *([f"header on line {position + 1}"] if position else [])]

    def batches() -> Iterator[pa.Table]:
        data, line = itertools.chain(top[position + 1 :], rows), position + 2
        while some := list(itertools.islice(data, BATCH_ROWS)):
            columns = [[cell or None for cell in column] for column in zip(*some, strict=True)]
            yield text_batch(header, columns, range(line, line + len(some)))
            line += len(some)

    data = only_data(batches(), top[position], formats)
    return TextTable(name, header, data, formats, titles=" ".join(itertools.chain(*top[:position])))


def _rows(sheet: python_calamine.CalamineSheet, merges: Merges, name: str) -> Iterator[list[str]]:
    """A cell that is merged over several rows is in each of them."""
    assert sheet.start is not None
    starting = defaultdict(list)
    for (first, column), (last, _) in merges:
        if 0 <= (position := column - sheet.start[1]) < sheet.width:
            starting[first].append((position, last))
    above: dict[int, tuple[str, int]] = {}
    for number, cells in enumerate(sheet.iter_rows()):
        row = [_text(cell) for cell in cells]
        if sum(map(len, row)) > limits.LINE_BYTES:
            raise limits.long_line(name, number + 1)
        for position, (text, last) in above.items():
            if number <= last:
                row[position] = row[position] or text
        above.update(
            {position: (row[position], last) for position, last in starting.get(number, ())}
        )
        yield row


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        if abs(cell) >= 1e15:  # a spreadsheet keeps fifteen digits
            return f"{cell:.14E}"
        return str(int(cell)) if cell.is_integer() else repr(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
