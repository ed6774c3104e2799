"""One ordinary Parquet file, written a part at a time so that the next can reuse its bytes.

Parquet finds its rows by their offsets, and readers pass over what lies between them. So each part
is followed by a footer of its own, and the footer that ends the file joins those and lists them.
"""

import json
import os
from collections.abc import Generator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import xxhash

from transit_assets.warehouse.database import Connection

MAGIC = b"PAR1"
LISTING = b"transit_assets.parts"


class _Part(NamedTuple):
    name: str
    size: int
    checksum: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "_Part":
        return cls(name, len(content), xxhash.xxh3_64_hexdigest(content))


def write_parts(
    con: Connection, relation: str, parts: Mapping[str, str], last: Path | None, path: Path
) -> None:
    """`parts` is as in `Built`. Up to the first that differs, they are copied from `last`."""
    names = [xxhash.xxh3_64_hexdigest(repr(part).encode()) for part in parts.items()]
    schema = con.sql(f"from {relation} limit 0").to_arrow_table().schema
    listed, footers = [], []
    with (
        pa.OSFile(str(path), "wb") as file,
        path.open("rb") as written,
        closing(_unchanged(last, names)) as unchanged,
    ):
        file.write(MAGIC)
        for name, condition in zip(names, parts, strict=True):
            start = file.tell()
            if content := next(unchanged, None):
                file.write(content)
            else:
                _append(file, con.sql(f"from {relation} where {condition}").to_arrow_table())
                written.seek(start)
                content = written.read()
            listed.append(_Part.of(name, content))
            footers.append(pq.read_metadata(pa.BufferReader(content)))
        whole = _footer(schema, listed)
        for footer in footers:
            whole.append_row_groups(footer)
        whole.write_metadata_file(file)


def _unchanged(path: Path | None, names: list[str]) -> Generator[bytes, None, None]:
    """The file's first parts, for as long as they are those named, and as they were written."""
    if path is None:
        return
    with suppress(OSError, ValueError), path.open("rb") as file:
        listing = (pq.read_metadata(file).metadata or {}).get(LISTING, "[]")
        file.seek(len(MAGIC))
        for name, listed in zip(names, map(_Part._make, json.loads(listing)), strict=False):
            content = file.read(listed.size)
            if _Part.of(name, content) != listed:
                return
            yield content


def _append(file: pa.OSFile, rows: pa.Table) -> None:
    # A writer will only begin at the start of a file, where it puts the same four bytes again.
    os.lseek(file.fileno(), 0, os.SEEK_SET)
    with pq.ParquetWriter(file, rows.schema, store_schema=False) as writer:
        os.lseek(file.fileno(), 0, os.SEEK_END)
        writer.write_table(rows)


def _footer(schema: pa.Schema, listed: list[_Part]) -> pq.FileMetaData:
    """With the listing, and no rows yet."""
    file = pa.BufferOutputStream()
    with pq.ParquetWriter(file, schema, store_schema=False) as writer:
        writer.add_key_value_metadata({LISTING: json.dumps(listed)})
    return pq.read_metadata(pa.BufferReader(file.getvalue()))
