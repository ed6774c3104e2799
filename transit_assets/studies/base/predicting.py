"""Scoring a user's file with a champion. It needs neither the warehouse nor its lock."""

import tempfile
from pathlib import Path
from typing import Any

import pandas as pd

from transit_assets.errors import DataError, SettingError
from transit_assets.ingest.reader import Remarks
from transit_assets.modeling.registry import Registry
from transit_assets.project import Project, replacing
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import add_rows, columns_of
from transit_assets.warehouse.exports import for_spreadsheets

FORMATS = {".csv": "format csv", ".parquet": "format parquet"}


def predict_file(
    project: Project, study: str, path: Path, out: Path, *, explain: bool
) -> list[str]:
    """Write the file's rows, in order, with the prediction columns. Gives what to say of it.

    The champion's scorer has `connect`, `read_file`, `features` and `predictions`, as a
    `SourceScorer` does.
    """
    if out.suffix.lower() not in FORMATS:
        raise SettingError(f"{out}: the output's name must end in .csv or .parquet.")
    if out.exists() and out.samefile(path):
        raise SettingError(f"{out} is the file to be scored. Give the output another name.")
    champion = Registry(project, study).champion()
    scorer = champion.scorer()
    with tempfile.TemporaryDirectory() as spill, scorer.connect() as con:
        memory = sql.literal(f"{project.settings.compute.memory_gb}GB")
        con.execute(f"set temp_directory = {sql.literal(spill)}; set memory_limit = {memory}")
        remarks = scorer.read_file(con, path, "given", project.folder)
        doubts = _doubts(remarks, scorer, path)
        writer, scored_at = con.cursor(), pd.Timestamp.now("UTC")
        for features in scorer.features(con):
            predictions = scorer.predictions(features, explain=explain).assign(
                line=features["line"], model_version=champion.number, scored_at=scored_at
            )
            writer.register("batch", predictions)
            add_rows(writer, "predicted", "from batch")
        added = [name for name in columns_of(con, "predicted") if name != "line"]
        own = [name for name in columns_of(con, "given") if name != "line"]
        taken = {name.casefold() for name in added}
        headers = [
            sql.identifier(remarks.renamed.get(name, name) + "_given" * (name.casefold() in taken))
            for name in own
        ]
        columns = [f"given.{sql.identifier(n)} as {h}" for n, h in zip(own, headers, strict=True)]
        columns += [f"predicted.{sql.identifier(name)}" for name in added]
        rows = f"select {', '.join(columns)} from given join predicted using (line) order by line"
        if out.suffix.lower() == ".csv":
            rows = for_spreadsheets(con, rows)
        with replacing(out) as scratch:
            copy = f"copy ({rows}) to {sql.literal(scratch)} ({FORMATS[out.suffix.lower()]})"
            [(count,)] = con.execute(copy).fetchall()
    return [f"Scored {count:,} rows into {out}.", *doubts]


def _doubts(remarks: Remarks, scorer: Any, path: Path) -> list[str]:
    """A file that lacks most of what the model reads is the wrong file, and is refused."""
    used = scorer.model.features.names
    own = [other.name for other in scorer.reader.learnt.others if other.name in used]
    absent = [name for name in remarks.absent if name in used]
    if len(absent) > len(own) / 2 > 0:
        raise DataError(f"{path} lacks most of the model's columns: {', '.join(absent)}.")
    bad = ", ".join(f"{name} ({count:,})" for name, count in remarks.unreadable.items())
    return [
        *[f"These columns are missing, and count as unknown: {', '.join(absent)}."] * bool(absent),
        *[f"These had values that could not be read, and count as unknown: {bad}."] * bool(bad),
    ]
