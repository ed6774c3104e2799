"""Which of a file's tables are a source's: not a sheet of notes, nor an archive's read-me."""

from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.errors import DataError
from transit_assets.ingest.formats.any_file import read_tables
from transit_assets.ingest.formats.table import Request, TextTable
from transit_assets.ingest.names import FLAW, LINE
from transit_assets.ingest.source import MappedSource


def source_tables(
    source: MappedSource,
    path: Path,
    name: str,
    check: Callable[[str, Sequence[str]], None],
    expected: Collection[str],
) -> Iterator[TextTable]:
    """The tables whose header passes `check`.

    One of several that fails is left out, and comes with no rows, unless it is much like one that
    passes: then a column was renamed, and its rows must not go missing.
    """
    request = Request(name, expected, source.settings.encoding, source.settings.sheet, source.zone)
    passed: list[set[str]] = []
    failed: list[tuple[TextTable, DataError]] = []
    for table in read_tables(path, request):
        try:
            if table.is_snapshot:
                _rename_snapshot(source, table)
            elif table.header:
                check(table.name, table.header)
        except DataError as error:
            failed.append((table, error))
            continue
        if table.header:
            passed.append(set(table.keys))
        yield table
    failed.sort(key=lambda pair: -len(set(pair[0].keys) & set(expected)))
    for table, problem in failed:
        keys = set(table.keys)
        if not passed or any(len(keys & other) > 0.6 * len(keys | other) for other in passed):
            raise problem
        yield TextTable(table.name, [], [], ["left out, since it lacks the source's columns"])


def without_flawed_cells(batch: pa.Table) -> pa.Table:
    """A row that could not be split may have any cell under any name, so it keeps none."""
    if batch[FLAW].null_count == len(batch):
        return batch
    whole = batch[FLAW].is_null()
    return pa.table(
        {
            name: cells if name in (LINE, FLAW) else pc.if_else(whole, cells, None)
            for name, cells in zip(batch.column_names, batch.columns, strict=True)
        }
    )


def _rename_snapshot(source: MappedSource, table: TextTable) -> None:
    """Give a snapshot's columns the names that the settings have for the source's tables."""
    names = {ours: parts["value"][0] for ours, parts in source.parts.items() if "value" in parts}
    names = {ours: theirs for ours, theirs in names.items() if ours in table.header}
    if not set(source.rules.needs) or not set(source.rules.needs) <= set(names):
        raise DataError(f"{table.name} is GTFS Realtime. List it under [sources.pings].")
    table.header = list(names.values())
    table.batches = (
        batch.select([LINE, FLAW, *names]).rename_columns([LINE, FLAW, *names.values()])
        for batch in table.batches
    )
