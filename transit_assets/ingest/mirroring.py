"""The rules between files: rows that count once or are replaced, and dates that are lost."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import date

from transit_assets.errors import DataError
from transit_assets.ingest.records import StagedPart
from transit_assets.ingest.source import MappedSource
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import add_rows, has_table
from transit_assets.warehouse.steps import Build

Span = tuple[float, float]


def drop_repeats(
    build: Build, source: MappedSource, fresh: Sequence[str], compared: Sequence[str]
) -> Counter[str]:
    """Delete the rows that another file stands for, and count them by file."""
    rules, dropped = source.rules, Counter[str]()
    spans = _spans_of(build, source, fresh) if rules.incremental else None
    if spans == []:
        return dropped
    models = ["replaced_rows"] * bool(rules.replaces) + ["repeated_rows"] * bool(
        rules.id or rules.date
    )
    for model in models:
        rows = sql.render(
            sql.model(model),
            table=sql.Sql(source.table.relation),
            id=sql.identifier(rules.id) if rules.id else None,
            time=sql.identifier(rules.date) if rules.date else None,
            by_year=rules.replaces == "same id and year",
            compared=sql.Sql(", ".join(map(sql.identifier, compared))),
            fresh=list(fresh),
            spans=spans,
        )
        build.con.execute(f"create or replace temp table repeats as {rows}")
        counts = build.con.execute("select file, count(*) from repeats group by file").fetchall()
        if counts and model == "replaced_rows" and rules.replaces == "same id and year":
            _refuse_restarted_ids(build, source, compared)
        if counts:
            build.con.execute(
                f"delete from {source.table.relation} as staged using repeats "
                "where staged.file = repeats.file and staged.line = repeats.line"
            )
        build.con.execute("drop table repeats")
        dropped.update(dict(counts))
    return dropped


def _spans_of(build: Build, source: MappedSource, files: Sequence[str]) -> list[tuple[int, int]]:
    query = sql.render(
        sql.model("source_spans"),
        table=sql.Sql(source.table.relation),
        time=sql.Sql(source.rules.date),
        files=list(files),
    )
    return build.con.execute(query).fetchall() if files else []


def _refuse_restarted_ids(build: Build, source: MappedSource, compared: Sequence[str]) -> None:
    query = sql.render(
        sql.model("restarted_ids"),
        table=sql.Sql(source.table.relation),
        time=sql.Sql(source.rules.date),
        compared=sql.Sql(", ".join(map(sql.identifier, compared))),
    )
    for file, rows in build.con.execute(query).fetchall():
        raise DataError(
            f"{file}: a later file has other rows with the same {source.rules.id} as {rows:,} of "
            "its rows, and no date says whether they are the same year's. If ids restart, map "
            f"{source.rules.date} (the year is enough) or set {source.rules.id} = false in "
            f"`columns` under {source.section}. If the later file is a correction, remove this one."
        )


def overlapping_later(
    parts: Mapping[str, StagedPart], changed: Sequence[tuple[str, Span | None]]
) -> list[str]:
    """The files that may have given rows up to a changed one: later by name, and overlapping."""
    waiting, found = [(name, span) for name, span in changed if span], []
    first = min((name for name, _ in waiting), default=None)
    for name in sorted(name for name in parts if first is not None and name > first):
        if (span := parts[name].span) and any(
            other < name and low <= span[1] and span[0] <= high for other, (low, high) in waiting
        ):
            found.append(name)
            waiting.append((name, span))
    return found


def sum_quarter_hours(
    build: Build, source: MappedSource, changed: Collection[str], staged: Collection[str]
) -> None:
    """Keep `meta.quarter_hours`, by which a study finds the days that changed, reading no rows."""
    sums = sql.render(
        sql.model("quarter_hours"),
        source=source.name,
        table=sql.Sql(source.table.relation),
        time=sql.Sql(source.rules.date),
        files=list(changed),
    )
    if has_table(build.con, "meta.quarter_hours"):
        build.con.execute(
            "delete from meta.quarter_hours "
            "where source = ? and file not in (select unnest(?::text[]))",
            [source.name, list({*staged} - {*changed})],
        )
    add_rows(build.con, "meta.quarter_hours", sums)


def dates_of(build: Build, source: MappedSource, files: Collection[str] | None = None) -> set[date]:
    """The local dates of the staged rows of these files, or of all."""
    if source.rules.date is None or (files is not None and not files):
        return set()
    query = sql.render(
        sql.model("source_dates"),
        table=sql.Sql(source.table.relation),
        time=sql.identifier(source.rules.date),
        files=files and list(files),
    )
    return {row[0] for row in build.con.execute(query).fetchall()}


def refuse_loss(source: MappedSource, lost: set[date], files: Sequence[str]) -> None:
    if lost:
        first, last = min(lost), max(lost)
        which = (
            f"the date {first}" if first == last else f"{len(lost):,} dates from {first} to {last}"
        )
        names = ", ".join(files[:3]) + (f" and {len(files) - 3} more" if len(files) > 3 else "")
        raise DataError(
            f"{source.name} would lose {which}, because {names} changed or went. If a new export "
            "overwrote an old one, put the old one back under a name of its own that `files` "
            "matches. If the loss is meant, run again with --accept-loss. The table is as it was."
        )
