"""What became of each file's rows: a step's summary, two marts, and the report's blocks."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from transit_assets.errors import DataError
from transit_assets.ingest.memory import recall
from transit_assets.ingest.records import Part, Staged, StagedPart
from transit_assets.ingest.source import PLACE, MappedSource
from transit_assets.report.blocks import Block, Findings, Fold, Table
from transit_assets.report.wording import capital, counted, listed, words
from transit_assets.warehouse import sql
from transit_assets.warehouse.contracts import contract, table_names
from transit_assets.warehouse.database import has_table
from transit_assets.warehouse.runner import State
from transit_assets.warehouse.steps import Build, Built

if TYPE_CHECKING:
    import pandas as pd

DOUBTFUL_SHARE = 0.05
NOTABLY_REJECTED = 0.01
FILES_SHOWN = 200


def summary(
    build: Build,
    source: MappedSource,
    landed: Mapping[str, Part],
    parts: Mapping[str, StagedPart],
    fresh: Sequence[str] | None,
) -> Built:
    [(rows,)] = build.con.execute(f"select count(*) from {source.table.relation}").fetchall()
    read = sum(part.rows for part in landed.values())
    if not rows and (read or source.table.min_rows):
        why = f"no row has the values of `keep` under {source.section}" if read else "no rows"
        raise DataError(f"{', '.join(list(landed)[:3])}: {why}. {source.name} needs some.")
    counts = {
        "rejected (see rejected_rows)": sum(part.rejected for part in parts.values()),
        "repeated or replaced by another file": sum(part.repeated for part in parts.values()),
        "left out by `keep`": sum(part.left_out for part in parts.values()),
        "without a partner in `join`": sum(part.unjoined for part in parts.values()),
    }
    said = [f"{count:,} {what}" for what, count in counts.items() if count]
    notes = [f"Of {read:,} rows read: {', '.join(said)}."] * bool(said)
    unknown, warnings = Counter[str](), []
    for name, part in parts.items():
        if part.formats.swapped:
            warnings.append(f"{name} has latitude and longitude swapped; they were put back.")
        if -1 in part.formats.signs:
            warnings.append(f"{name} has positions with no minus sign; it was put back.")
        if part.unjoined > max(1, part.rows / 2):
            warnings.append(f"{name}: {part.unjoined:,} rows have no partner in `join`.")
        if not landed[name].header:
            notes.append(f"{name} is {part.described[0]}.")
        for column, flaw in part.unknown.items():
            unknown[column] += flaw.count
            share = DOUBTFUL_SHARE * (1 if column in (source.rules.date, *PLACE) else 4)
            if flaw.count > max(2, share * part.rows):
                warnings.append(
                    f"{name}: {flaw.count:,} values of one column were made unknown. "
                    f"On line {flaw.line}, {flaw.reason}."
                )
    if unknown:
        columns = ", ".join(f"{column} {count:,}" for column, count in unknown.most_common(8))
        notes.append(f"Bad values made unknown: {unknown.total():,} ({columns}).")
    files = ", ".join(map(sql.literal, fresh or [""]))
    newest = max((part.dates[1] for part in parts.values() if part.dates), default=None)
    return Built(
        notes=_at_most(notes),
        warnings=_at_most(warnings),
        facts={"rows": rows, "newest": newest and newest.isoformat()},
        new_rows={} if fresh is None else {source.name: f"file in ({files})"},
    )


def _at_most(sentences: list[str], count: int = 6) -> list[str]:
    more = [f"And {len(sentences) - count:,} more: see data_quality."]
    return sentences[:count] + more * (len(sentences) > count)


def set_aside_tables() -> tuple[str, ...]:
    """The tables in which studies list the rows that they could read, but not use."""
    return tuple(name for name in table_names() if name.endswith("_set_aside"))


def write_rejected_rows(build: Build, sources: Sequence[str]) -> None:
    tables = [build.ref(name) for name in set_aside_tables()]
    tables += ["meta.rejected"] if has_table(build.con, "meta.rejected") else []
    rows = build.render(sql.model("rejected_rows"), tables=tables, sources=list(sources))
    build.write("rejected_rows", rows)


def write_data_quality(build: Build, sources: Sequence[str]) -> None:
    import pyarrow as pa

    counted = "select (source, file), count(*) from {} group by all"
    rejected = dict(build.con.execute(counted.format(build.ref("rejected_rows"))).fetchall())
    rows = []
    for source in sources:
        rows += [
            {
                "source": source,
                "file": name,
                "rows_read": part.rows,
                "rows_rejected": rejected.get((source, name), 0),
                "rows_repeated": part.repeated,
                "rows_left_out": part.left_out,
                "values_made_unknown": sum(flaw.count for flaw in part.unknown.values()),
                "first_date": part.dates and part.dates[0],
                "last_date": part.dates and part.dates[1],
                "formats": ", ".join(part.described),
            }
            for name, part in recall(build.con, source, Staged).parts.items()
        ]
    no_rows = sql.Sql(contract("data_quality").no_rows)
    build.write("data_quality", pa.Table.from_pylist(rows) if rows else no_rows)


def data_quality(build: Build, states: Mapping[str, State]) -> Findings:
    """The report's section on the files. `states` are those of the steps that the studies share."""
    files = build.query(sql.model("data_quality_files"), most=FILES_SHOWN)
    by_source = files.groupby("source")[["rejected", "rows_read"]].sum()
    cautions = [
        f"{source}: {rejected:,} of {counted(read, 'row')} could not be used."
        for source, rejected, read in by_source.itertuples()
        if rejected > NOTABLY_REJECTED * read
    ]
    cautions += dict.fromkeys(warning for state in states.values() for warning in state.warnings)
    if files.empty:
        return Findings("", cautions=cautions)
    blocks: list[Block] = [
        f"{name}: {' '.join(state.notes)}"
        for name, state in states.items()
        if state.notes and build.project.has(name)
    ]
    blocks.append(
        Table(
            "Each file",
            _in_words(files.drop(columns=[] if files["left_out"].any() else ["left_out"])),
            caption="If an assumed format is wrong, set encoding, date_order or decimal in "
            "transit.toml.",
        )
    )
    if files["rejected"].any():
        causes = Table(
            "The commonest causes",
            _in_words(build.query(sql.model("rejection_causes"))),
            caption="exports/rejected_rows.parquet lists every row.",
        )
        blocks.append(Fold("Why rows were rejected", [causes]))
    return Findings(_fates(files), blocks, cautions=cautions)


def _fates(files: "pd.DataFrame") -> str:
    flaws = [
        f"{counted(count, noun)} {fate}"
        for column, noun, fate in (
            ("rejected", "row", "rejected"),
            ("repeated", "row", "repeated or replaced by another file"),
            ("left_out", "row", "left out by `keep`"),
            ("values_made_unknown", "bad value", "made unknown"),
        )
        if (count := files[column].sum())
    ]
    read = f"The files have {counted(files['rows_read'].sum(), 'row')}"
    return f"{read}, with {listed(flaws)}." if flaws else f"{read}, and all could be read."


def _in_words(rows: "pd.DataFrame") -> "pd.DataFrame":
    return rows.rename(columns=lambda name: capital(words(name)))
