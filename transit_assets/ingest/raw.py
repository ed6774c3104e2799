"""Tables of text in the warehouse: written a chunk at a time, and read back file by file."""

import itertools
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.ingest.names import FILE, LINE
from transit_assets.ingest.records import Part
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import Connection, columns_of

CHUNK_BYTES = 120_000_000
CHUNK_CELLS = 8_000_000
ROW_GROUP = 122_880
"""DuckDB writes batches of this size straight to the file. Others it compresses twice."""
CHUNK_ROWS = 2 * ROW_GROUP
"""One for each of two threads, and few enough that a day's file is read while it is written."""

T = TypeVar("T")
U = TypeVar("U")


def with_file(batch: pa.Table, name: str) -> pa.Table:
    names = pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), len(batch)), [name])
    return batch.append_column(FILE, names)


def write(con: Connection, relation: str, batches: Iterable[pa.Table]) -> None:
    """Add rows to a table, and any text column that it lacks. Reading goes on meanwhile."""
    known = set(columns_of(con, relation))
    for chunk in ahead(_chunks(batches)):
        for name in chunk.column_names:
            if name not in known:
                con.execute(f"alter table {relation} add {sql.identifier(name)} varchar")
                known.add(name)
        insert(con, relation, chunk)


def insert(con: Connection, relation: str, rows: pa.Table) -> None:
    # Numbered, because DuckDB's scan of Arrow trips over some characters in a name.
    numbered = rows.rename_columns([f"c{n}" for n in range(rows.num_columns)])
    # DuckDB holds what is registered until the transaction ends, so it gets a stream that empties.
    con.register("ingested", pa.RecordBatchReader.from_batches(numbered.schema, _groups(numbered)))
    names = ", ".join(map(sql.identifier, rows.column_names))
    con.execute(f"insert into {relation} ({names}) from ingested")
    con.unregister("ingested")


def delete_files(con: Connection, relation: str, names: Collection[str]) -> None:
    if names:
        con.execute(f"delete from {relation} where file in (select unnest(?))", [list(names)])


def read(con: Connection, relation: str, parts: Iterable[Part]) -> Iterator[dict[str, pa.Table]]:
    """The parts' rows in order, in chunks of bounded size, each split by part."""
    width = len(columns_of(con, relation))
    size = min(CHUNK_ROWS if width * CHUNK_ROWS <= CHUNK_CELLS else ROW_GROUP, CHUNK_CELLS // width)
    waiting: list[str] = []
    rows = 0
    for part in (part for part in parts if part.rows):
        if waiting and rows + part.rows > size:
            yield _by_part(con, relation, waiting)
            waiting, rows = [], 0
        if part.rows <= size:
            waiting.append(part.name)
            rows += part.rows
            continue
        for first in range(0, part.last_line + 1, size):
            yield _by_part(con, relation, [part.name], (first, first + size - 1))
    if waiting:
        yield _by_part(con, relation, waiting)


def ahead(items: Iterator[T]) -> Iterator[T]:
    """The same items, each made on another thread while the one before it is used."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def overlapped(items: Iterable[T], work: Callable[[T], U]) -> Iterator[U]:
    """`work` on each item, on another thread, while this one fetches the next and uses the last."""
    with ThreadPoolExecutor(1) as thread:
        running = None
        for item in items:
            running, finished = thread.submit(work, item), running
            if finished:
                yield finished.result()
        if running:
            yield running.result()


def _groups(rows: pa.Table) -> Iterator[pa.RecordBatch]:
    for first in range(0, len(rows), ROW_GROUP):
        yield from rows.slice(first, ROW_GROUP).combine_chunks().to_batches()


def _by_part(
    con: Connection, relation: str, names: list[str], lines: tuple[int, int] | None = None
) -> dict[str, pa.Table]:
    where = f"file in ({', '.join(map(sql.literal, names))})"
    if lines:
        where += f" and {LINE} between {lines[0]} and {lines[1]}"
    if len(names) == 1:
        rows = con.sql(f"select * exclude (file) from {relation} where {where}")
        table = rows.to_arrow_table().combine_chunks()
        return {names[0]: table} if len(table) else {}
    table = con.sql(f"from {relation} where {where}").to_arrow_table().combine_chunks()
    if not len(table):
        return {}
    runs = pc.run_end_encode(table[FILE].chunk(0))
    bounds = itertools.pairwise([0, *runs.run_ends.to_pylist()])
    table, pieces = table.drop_columns(FILE), {name: [] for name in names}  # type: ignore[var-annotated]
    for name, (start, end) in zip(runs.values.to_pylist(), bounds, strict=True):
        pieces[name].append(table.slice(start, end - start))
    return {name: pa.concat_tables(some) for name, some in pieces.items() if some}


def _chunks(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    size = count = 0
    for batch in batches:
        waiting.append(batch)
        size, count = size + batch.nbytes, count + len(batch)
        if count >= CHUNK_ROWS or size >= CHUNK_BYTES:
            rows = pa.concat_tables(waiting, promote_options="default")
            groups = len(rows) // ROW_GROUP  # in pairs, for two threads
            whole = (groups // 2 * 2 or groups) * ROW_GROUP or len(rows)
            yield rows.slice(0, whole)
            waiting = [rows.slice(whole)]
            size, count = waiting[0].nbytes, len(waiting[0])
    if waiting:
        yield pa.concat_tables(waiting, promote_options="default")
