"""The steps from a ready-made table of drivers and periods to features."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from transit_assets.ingest.steps import source_steps
from transit_assets.project import Project
from transit_assets.studies.driver_risk.rows import FEATURES
from transit_assets.studies.driver_risk.settings import DriverRisk
from transit_assets.studies.driver_risk.variables import HISTORY
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import Connection, columns_of
from transit_assets.warehouse.exports import exact_file
from transit_assets.warehouse.steps import Build, Step, sql_step

SOURCE = "driver_periods"
PAST_PERIODS = "driver_period_outcomes"
GIVEN = "_given"
"""Ends the name of a user's column that has the name of one of ours."""
_OURS = (*HISTORY, "is_planned", "had_accident", "probability", "rate")


def period_steps(project: Project) -> list[Step]:
    settings = project.section(DriverRisk)
    days = settings.period_days
    return [
        *source_steps(project, SOURCE, include=settings.include),
        Step((FEATURES,), (SOURCE,), _build_features),
        sql_step(PAST_PERIODS),
        sql_step("driver_details"),
        Step(("driver_risk_outlook",), (SOURCE,), partial(_build_outlook, days), days),
    ]


def add_histories(con: Connection, table: str, past: Path) -> list[str]:
    """Fill in the history of new periods from the exported ones, and name the columns made."""
    columns = columns_of(con, table)
    renamed = {old: new for old, new in _renamed(columns).items() if new in columns}
    con.execute(f"create view past as from {exact_file(past)}")
    periods = f"from past union all by name select driver_id, period_start, line from {table}"
    histories = sql.render(sql.model("period_histories"), periods=_inner(periods))
    rows = sql.render(
        sql.model("new_periods"), given=sql.Sql(table), histories=histories, renamed=renamed
    )
    con.execute(f"create or replace table {table} as {rows}")
    return [*HISTORY, *renamed.values()]


def _inner(select: str) -> sql.Sql:
    return sql.Sql(f"(\n{select}\n)")


def _renamed(columns: Iterable[str]) -> dict[str, str]:
    return {name: name + GIVEN for name in columns if name.lower() in _OURS}


def _given(build: Build) -> sql.Sql:
    renamed = _renamed(columns_of(build.con, build.ref(SOURCE)))
    return _inner(build.render(sql.model("given_periods"), renamed=renamed))


def _build_features(build: Build) -> None:
    build.write(FEATURES, build.render(sql.model("period_histories"), periods=_given(build)))


def _build_outlook(days: int | None, build: Build) -> None:
    periods = build.render(sql.model("period_outlook"), given=_given(build), period_days=days)
    rows = build.render(sql.model("period_histories"), periods=_inner(periods))
    coming = f"select * exclude (accidents), false as is_planned from ({rows})"
    build.write("driver_risk_outlook", sql.Sql(f"{coming} where accidents is null"))
