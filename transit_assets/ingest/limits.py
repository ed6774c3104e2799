"""The limits on input, each well above real files. docs/files.md states them."""

from collections.abc import Sequence
from zipfile import ZipInfo

from transit_assets.errors import DataError

MB = 1_000_000

LINE_BYTES = 4 * MB
COLUMNS = 2_000
JSON_DEPTH = 32
ARCHIVE_DEPTH = 2
ARCHIVE_MEMBERS = 200_000
EXPANSION = 200
"""How many times its own size a compressed file may become, once past `EXPANSION_FREE_BYTES`."""
EXPANSION_FREE_BYTES = 30 * MB
JSON_BYTES = 100 * MB
"""For one JSON document. JSON Lines can be of any length."""
WHOLE_BYTES = 200 * MB
"""For a snapshot, and for a workbook, Parquet or zip file within an archive."""
BLOCK_CELLS = 60_000_000
WORKBOOK_CELLS = 30_000_000


def check_columns(name: str, count: int) -> None:
    if count > COLUMNS:
        raise DataError(
            f"{name} has {count:,} columns, and the limit is {COLUMNS:,}. "
            "Export only the columns that you need."
        )


def check_cells(name: str, count: int) -> None:
    """A block of a few megabytes makes this many cells only if its lines leave nearly all out."""
    if count > BLOCK_CELLS:
        raise DataError(
            f"{name} has a stretch of over {BLOCK_CELLS:,} cells that its lines leave out, which "
            "is the limit. Remove its empty lines and unused columns."
        )


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    if unpacked > max(EXPANSION_FREE_BYTES, EXPANSION * packed):
        raise DataError(
            f"{name} expands to over {EXPANSION} times its size, which is the limit. "
            "If it really is data, unpack it or save it as CSV, and list that under `files`."
        )


def check_zip(name: str, packed: int, members: Sequence[ZipInfo]) -> None:
    if len(members) > ARCHIVE_MEMBERS:
        raise DataError(
            f"{name} holds over {ARCHIVE_MEMBERS:,} files, which is the limit. Unpack it."
        )
    check_expansion(name, packed, sum(member.file_size for member in members))


def long_line(name: str, line: int) -> DataError:
    return DataError(
        f"{name}, line {line:,}: the line is longer than the limit of {LINE_BYTES // MB} MB. "
        "Check that the file is a table with one row on each line."
    )
