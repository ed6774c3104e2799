"""What only a whole file's staged rows can show: precision, the repeated hour, and units."""

import math
from collections.abc import Sequence

import pyarrow as pa

from transit_assets.errors import DataError
from transit_assets.ingest.source import MappedSource
from transit_assets.ingest.units import UNITS
from transit_assets.ingest.values.dates import PRECISIONS
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import Connection

SPEED_SAMPLE_ROWS, SPEED_SAMPLE_FILES = 200_000, 400
SPEED_FIXES = 20_000
"""Of a file's sample, the rows of as few vehicles as give this many."""
SPEED_AGREES = (0.6, 1.45)


def settle_precision(con: Connection, source: MappedSource) -> str | None:
    """Coarsen each row's precision to its file's, and give the finest that any file has."""
    column, table = f"{source.rules.date}_precision", source.table.relation
    if column not in source.table.columns:
        return None
    units = sql.render(
        sql.model("time_precision"), table=sql.Sql(table), time=sql.Sql(source.rules.date)
    )
    names = sql.literal(PRECISIONS)
    con.execute(
        f"update {table} as staged set {column} = {names}[units.unit + 1] from ({units}) as units "
        f"where staged.file = units.file and list_position({names}, {column}) > units.unit + 1"
    )
    found = [row[0] for row in con.execute(f"select distinct {column} from {table}").fetchall()]
    return max(filter(None, found), key=PRECISIONS.index, default=None)


def settle_repeated_hour(con: Connection, source: MappedSource, twice: Sequence[pa.Table]) -> None:
    if twice:
        time, table = sql.Sql(source.rules.date), sql.Sql(source.table.relation)
        model = sql.model("repeated_readings" if source.rules.readings else "repeated_hour")
        con.register("twice", pa.concat_tables(twice))
        con.execute(
            f"update {table} as staged set {time} = {time} + to_seconds(later) "
            f"from ({sql.render(model, table=table, time=time)}) as second_pass "
            "where staged.file = second_pass.file and staged.line = second_pass.line"
        )
        con.unregister("twice")


def check_speeds(con: Connection, source: MappedSource, files: Sequence[str]) -> None:
    """Refuse speeds that disagree with the positions by a unit's factor."""
    if "speed" not in source.rules.units or not files:
        return
    query = sql.render(
        sql.model("speed_agreement"),
        table=sql.Sql(source.table.relation),
        files=list(files[-SPEED_SAMPLE_FILES:]),
        last_line=max(10_000, SPEED_SAMPLE_ROWS // len(files)),
        fixes=SPEED_FIXES * len(files),
    )
    applied, _ = source.conversion("speed")
    for file, ratio in con.execute(query).fetchall():
        if ratio > 0 and not SPEED_AGREES[0] < ratio < SPEED_AGREES[1]:
            misfit = {
                unit: abs(math.log(ratio * factor / applied))
                for unit, (factor, _) in UNITS["m/s"].items()
            }
            misfit["knots"] += 0.08  # nearly a mile an hour, and far rarer on a bus
            unit = min(misfit, key=misfit.__getitem__)
            if misfit[unit] < 0.3 and UNITS["m/s"][unit][0] != applied:
                raise DataError(
                    f"{file}: the speeds are {ratio:.2g} times what the positions show, so they "
                    f'seem to be in {unit}. Put units = {{ speed = "{unit}" }} under '
                    f"{source.section}, or set speed = false in `columns` to do without them."
                )


def check_units(con: Connection, source: MappedSource) -> None:
    """Refuse a column whose usual value cannot be in our unit, unless `units` says that it is."""
    for column, (low, high) in source.rules.usual.items():
        unit = source.rules.units[column]
        query = f"select file, median({column}) from {source.table.relation} group by 1 order by 1"
        for file, usual in () if column in source.units else con.execute(query).fetchall():
            if usual and not low <= usual <= high:
                fitting = (
                    u
                    for u, (factor, shift) in UNITS[unit].items()
                    if low <= usual * factor + shift <= high
                )
                raise DataError(
                    f"{file}: the usual {column} is {usual:g}, which is hardly in {unit}. Give its "
                    f'unit, as in units = {{ {column} = "{next(fitting, unit)}" }}, under '
                    f"{source.section}."
                )


def check_clocks(con: Connection, source: MappedSource) -> None:
    """Refuse times that have lost their AM and PM."""
    if (precision := f"{source.rules.date}_precision") not in source.table.columns:
        return
    query = sql.render(
        sql.model("twelve_hour_files"),
        table=sql.Sql(source.table.relation),
        time=sql.Sql(source.rules.date),
        precision=sql.Sql(precision),
        zone=source.zone,
    )
    for (file,) in con.execute(query).fetchall():
        raise DataError(
            f"{file}: every time is from 1:00 to 12:59, so they seem to lack AM and PM. Export "
            "them with it in the same cell, or by the 24-hour clock; or map only the date to "
            f"{source.rules.date} under {source.section}."
        )
