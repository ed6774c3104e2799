"""A table of text, as every format gives it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from transit_assets.ingest.names import FLAW, LINE, name_key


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
    titles: str = ""
    """The text above the header."""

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
