"""A stream of bytes as blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Iterator
from typing import IO

import charset_normalizer
import numpy as np

from transit_assets.errors import DataError
from transit_assets.ingest import limits
from transit_assets.ingest.formats.table import Request

BLOCK_BYTES = 8 * limits.MB
SAMPLE_BYTES = 64 * limits.MB
WESTERN = "cp1252"
GARBLED = 0.75
"""The library's measure of mess, from which 8-bit text is plainly not in a Western language."""

# Their bytes are valid Windows-1252 too, and Győr would pass for Gyõr.
_CODE_PAGES = {
    "windows-1250": "Belgrade Bratislava Bucharest Budapest Chisinau Ljubljana Podgorica Prague "
    "Sarajevo Tirane Warsaw Zagreb",
    "windows-1251": "Almaty Kiev Kyiv Minsk Moscow Novosibirsk Skopje Sofia Yekaterinburg",
    "windows-1253": "Athens Nicosia",
    "windows-1254": "Baku Istanbul",
    "windows-1255": "Jerusalem",
    "windows-1256": "Amman Baghdad Cairo Dubai Qatar Riyadh Tehran",
    "windows-1257": "Riga Tallinn Vilnius",
    "cp874": "Bangkok",
    "cp932": "Tokyo",
    "cp949": "Seoul",
    "cp950": "Hong_Kong Taipei",
    "gbk": "Shanghai",
}


def decoded(stream: IO[bytes], request: Request) -> tuple[str, Iterator[bytes]]:
    """The encoding's name, and the text in pieces that may end anywhere."""
    sample = stream.read(SAMPLE_BYTES)
    encoding = _encoding(sample, request)
    return encoding, _recoded(sample, stream, encoding, request.name)


def whole_lines(pieces: Iterator[bytes], name: str) -> Iterator[bytes]:
    """Blocks that end where a line does, but for a last line that has no end."""
    rest, lines = b"", 0
    for piece in pieces:
        text = rest + piece
        end = text.rfind(b"\n") + 1 or text.rfind(b"\r", 0, -1) + 1
        block, rest = text[:end], text[end:]
        if not block.endswith(b"\n"):
            block = block.replace(b"\r", b"\n")
        start = 0
        while start + limits.LINE_BYTES < len(text):
            reach = start + limits.LINE_BYTES + 1
            ends = max(text.rfind(b"\n", start, reach), text.rfind(b"\r", start, reach))
            if ends < 0:
                raise limits.long_line(name, lines + block.count(b"\n", 0, start) + 1)
            start = ends + 1
        lines += count_lines(block)
        if block:
            yield block
    if rest:
        yield rest


def count_lines(block: bytes) -> int:
    """Several times quicker than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))


def code_page(zone: str) -> str | None:
    """What Windows saves text as in this time zone, if that is not Windows-1252."""
    city = zone.rpartition("/")[2]
    return next((page for page, cities in _CODE_PAGES.items() if city in cities.split()), None)


def _encoding(sample: bytes, request: Request) -> str:
    """The first of the likely encodings that fits, so that UTF-8 files can join stated ones."""
    likely = ["utf-8", "utf-16", "utf-32", request.encoding or WESTERN]
    if len(sample) == SAMPLE_BYTES:
        if request.encoding and sample.isascii() and b"\0" not in sample:
            return request.encoding
        sample = sample[: sample.rfind(b"\n") + 1]
        sample = sample[: len(sample) // 2 * 2]  # UTF-16 has two bytes to a line's end
    found = charset_normalizer.from_bytes(
        sample,
        cp_isolation=[*likely, "utf-16-le", "utf-16-be"],
        threshold=2,
        preemptive_behaviour=False,
    )
    mess = {codecs.lookup(n).name: one.chaos for one in found for n in one.could_be_from_charset}
    fitting = [name for name in likely if name in mess] or [n for n in mess if mess[n] < 0.1]
    if not fitting:
        raise _not_text(request.name)
    encoding = fitting[0]
    if encoding == WESTERN and not request.encoding:
        _refuse_if_in_doubt(sample, mess[WESTERN], request)
    return encoding


def _refuse_if_in_doubt(sample: bytes, mess: float, request: Request) -> None:
    """Nearly any bytes are valid Windows-1252, so that they are shows little."""
    as_utf8 = sample[: limits.MB].decode(errors="replace")
    if len(re.findall("[^\0-\x7f\ufffd]", as_utf8)) > as_utf8.count("\ufffd"):
        raise DataError(
            f"{request.name} is partly UTF-8 and partly not, as when rows were pasted in from "
            "another file, or it was cut off. Export it again, all as UTF-8."
        )
    if (page := code_page(request.zone)) or mess > GARBLED:
        raise DataError(
            f"{request.name} is not UTF-8, and its bytes do not say which alphabet it is in. Save "
            "it as UTF-8, or add its encoding to its source in transit.toml, such as encoding = "
            f'"{page or "windows-1251"}", or "windows-1252" for a Western European language.'
        )


def _recoded(sample: bytes, stream: IO[bytes], encoding: str, name: str) -> Iterator[bytes]:
    def pieces() -> Iterator[bytes]:
        yield from (sample[n : n + BLOCK_BYTES] for n in range(0, len(sample), BLOCK_BYTES))
        yield from iter(lambda: stream.read(BLOCK_BYTES), b"")

    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for number, piece in enumerate(pieces()):
            if encoding != "utf-8" or not piece.isascii() or decoder.getstate()[0]:
                piece = decoder.decode(piece).encode()
            if b"\0" in piece:  # databases export a few; a file that is only reserved has many
                if piece.count(b"\0") > 10 + len(piece) / 100:
                    raise _not_text(name)
                piece = piece.replace(b"\0", b"")
            yield piece if number else piece.removeprefix(codecs.BOM_UTF8)
        decoder.decode(b"", final=True)
    except UnicodeError:
        raise _not_text(name) from None


def _not_text(name: str) -> DataError:
    return DataError(
        f"{name} is not text in one known encoding, nor a workbook, Parquet or GTFS Realtime. If "
        'it is text, save it as UTF-8 or add a line such as encoding = "windows-1250" to its '
        "source in transit.toml. If it is still being written, run again once it is complete."
    )
