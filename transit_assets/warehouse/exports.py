"""The files in `exports/`, which can be read while a run holds the warehouse."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from transit_assets.project import Project, replacing
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import Connection, columns_of, connect

if TYPE_CHECKING:
    import pandas as pd

# A signed number, whatever its separators, is not a formula.
_FORMULA = re.compile(r"^(?:[=@\t\r]|[+-].*[^0-9., ])")


def parquet_path(project: Project, mart: str) -> Path:
    return project.exports / f"{mart}.parquet"


def export_mart(con: Connection, project: Project, mart: str) -> None:
    with replacing(parquet_path(project, mart)) as scratch:
        con.execute(f"copy marts.{mart} to {sql.literal(scratch)} (format parquet)")


def export_in_parts(
    con: Connection, project: Project, mart: str, parts: Mapping[str, str], *, afresh: bool
) -> None:
    """As `export_mart`, but of the parts that the last export has, only the bytes are copied."""
    from transit_assets.warehouse.parquet_parts import write_parts

    path = parquet_path(project, mart)
    with replacing(path) as scratch:
        write_parts(con, f"marts.{mart}", parts, None if afresh else path, scratch)


def open_exports(project: Project) -> Connection:
    """A database in memory with a view of each exported mart."""
    con = connect(project.timezone)
    for path in sorted(project.exports.glob("*.parquet")):
        con.execute(f"create view {sql.identifier(path.stem)} as from {exact_file(path)}")
    return con


def exact_file(path: Path) -> sql.Sql:
    """A path as a SQL literal that DuckDB will not take for a glob."""
    return sql.literal("".join(f"[{c}]" if c in "[*?" else c for c in str(path)))


def for_spreadsheets(con: Connection, select: str) -> str:
    """The same rows, with an apostrophe before any text that a spreadsheet would run."""
    columns = []
    for name, kind in columns_of(con, f"({select})").items():
        cell = sql.identifier(name)
        guarded = f"""if(regexp_matches({cell}, '{_FORMULA.pattern}'), '''' || {cell}, {cell})"""
        header = sql.identifier(f"'{name}" if _FORMULA.match(name) else name)
        columns.append(f"{guarded if kind == 'VARCHAR' else cell} as {header}")
    return f"select {', '.join(columns)} from ({select})"


def as_csv(rows: "pd.DataFrame") -> bytes:
    """CSV for a spreadsheet. Give times as they should be shown."""
    with connect("UTC") as con:
        con.register("rows", rows)
        safe = con.execute(for_spreadsheets(con, "from rows")).df()
    return safe.to_csv(index=False).encode("utf-8-sig")


def as_geojson(rows: "pd.DataFrame") -> bytes:
    """A point for each row, at its `latitude` and `longitude`."""
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]},
            "properties": row,
        }
        for row in json.loads(rows.to_json(orient="records", date_format="iso"))
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()
