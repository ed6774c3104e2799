"""The tables in a file of any kind, told by its content. Nothing is unpacked onto the disk."""

import bz2
import gzip
import io
import itertools
import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from transit_assets.errors import DataError
from transit_assets.ingest import limits
from transit_assets.ingest.files import is_litter
from transit_assets.ingest.formats import realtime, records, workbook
from transit_assets.ingest.formats.columnar import read_parquet
from transit_assets.ingest.formats.decoding import decoded
from transit_assets.ingest.formats.delimited import split_text
from transit_assets.ingest.formats.table import Request, TextTable

_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh91AY": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_ZIP, _PARQUET, _OLD_WORKBOOK = (b"PK\3\4", b"PK\5\6"), b"PAR1", b"\xd0\xcf\x11\xe0"
_NOT_READ = {
    rb"%PDF-": "a PDF. Export the table as CSV or a workbook",
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd": "a 7z, RAR or Zstandard archive. Unpack it",
    rb".{257}ustar[\0 ]": "a tar archive. Unpack it",
    rb"SQLite format 3|....Standard (Jet|ACE) DB": "a database. Export its table as CSV",
}
_DOCUMENTS = (".pdf", ".doc", ".docx", ".md", ".html", ".htm", ".xml", ".png", ".jpg", ".rtf")
_DAMAGE = (EOFError, OSError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error)


def read_tables(path: Path, request: Request) -> Iterator[TextTable]:
    """Each table, whose batches must be read before the next is asked for."""
    with path.open("rb") as stream:
        yield from _tables(stream, request, depth=0)


def _tables(stream: io.BufferedReader, request: Request, depth: int) -> Iterator[TextTable]:
    name, start = request.name, stream.peek(300)[:300]
    if depth > limits.ARCHIVE_DEPTH:
        raise DataError(
            f"{name} is inside more than {limits.ARCHIVE_DEPTH} archives, which is the limit. "
            "Unpack it."
        )
    for magic, what in _NOT_READ.items():
        if re.match(magic, start, re.DOTALL):
            raise DataError(f"{name} is {what}.")
    if opener := next((o for magic, o in _COMPRESSED.items() if start.startswith(magic)), None):
        yield from _tables(_unpacking(opener(stream), name, stream.raw.tell), request, depth + 1)
    elif start.startswith((*_ZIP, _PARQUET, _OLD_WORKBOOK)):
        whole = io.BytesIO(_whole(stream, name)) if depth else stream
        size = whole.seek(0, io.SEEK_END)
        whole.seek(0)
        if start.startswith(_PARQUET):
            yield read_parquet(whole, size, request)
        elif start.startswith(_OLD_WORKBOOK):
            yield from workbook.read_workbook(whole, request)
        else:
            yield from _zipped(whole, size, request, depth)
    elif realtime.is_protobuf(start):
        yield realtime.read_protobuf(_whole(stream, name), name)
    else:
        encoding, pieces = decoded(stream, request)
        first = next(pieces, b"")
        if records.is_json(first):
            yield records.read_json(first, pieces, request)
        else:
            yield split_text(encoding, itertools.chain([first], pieces), request)


def _zipped(stream: IO[bytes], size: int, request: Request, depth: int) -> Iterator[TextTable]:
    with _whole_archive(request.name):
        archive = zipfile.ZipFile(stream)
        members = archive.infolist()
        limits.check_zip(request.name, size, members)
        if is_workbook := workbook.is_workbook(archive):
            workbook.check_extent(archive, request.name)
    if is_workbook:
        stream.seek(0)
        yield from workbook.read_workbook(stream, request)
        return
    data = {
        member.filename: member
        for member in members
        if not (member.filename.endswith("/") or is_litter(member.filename))
        and not member.filename.lower().endswith(_DOCUMENTS)
    }
    if not data:
        raise DataError(f"{request.name} holds no table. Check that it is the right file.")
    for inner, member in sorted(data.items()):
        name = f"{request.name}/{inner}" if len(data) > 1 else request.name
        with _whole_archive(name):
            opened = archive.open(member)
        unpacked = _unpacking(opened, name, lambda size=member.compress_size: size)
        yield from _tables(unpacked, replace(request, name=name), depth + 1)


def _whole(stream: IO[bytes], name: str) -> bytes:
    content = b"".join(
        itertools.islice(
            iter(lambda: stream.read(limits.MB), b""), limits.WHOLE_BYTES // limits.MB + 1
        )
    )
    if len(content) > limits.WHOLE_BYTES:
        raise DataError(
            f"{name} is over {limits.WHOLE_BYTES // limits.MB} MB, which is the limit for a "
            "snapshot, or for a workbook, Parquet or zip file within an archive. Unpack it."
        )
    return content


@contextmanager
def _whole_archive(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, ValueError, OverflowError) as error:
        raise DataError(
            f"{name} is cut off or damaged ({error}). If it is still being written, run again "
            "once it is complete; otherwise export it again."
        ) from None
    except RuntimeError:
        raise DataError(
            f"{name} has a password, or is compressed in a way that cannot be read. Unpack it."
        ) from None


class _Unpacking(io.RawIOBase):
    """What an archive holds, refused once it is damaged or has grown too far."""

    def __init__(self, inner: IO[bytes], name: str, packed: Callable[..., int]) -> None:
        self.inner, self.name, self.packed, self.count = inner, name, packed, 0

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        """The outermost layer's bytes, so that layers cannot multiply the limit."""
        return self.packed()

    def readinto(self, buffer: Any) -> int:
        with _whole_archive(self.name):
            piece = self.inner.read(min(len(buffer), limits.MB))
        self.count += len(piece)
        limits.check_expansion(self.name, self.packed(), self.count)
        buffer[: len(piece)] = piece
        return len(piece)


def _unpacking(inner: IO[bytes], name: str, packed: Callable[..., int]) -> io.BufferedReader:
    return io.BufferedReader(_Unpacking(inner, name, packed))
