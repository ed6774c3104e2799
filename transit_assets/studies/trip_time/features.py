"""From finished trips to what is known about a departure. The logic is in the SQL models."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from transit_assets.errors import TooLittleData
from transit_assets.warehouse import sql
from transit_assets.warehouse.contracts import contract
from transit_assets.warehouse.sql import Sql
from transit_assets.warehouse.steps import Build, Built, Step, sql_step

if TYPE_CHECKING:
    import pandas as pd

Ref = Callable[[str], str]

_WHOLE_ROUTE = "coalesce(nullif(concat_ws('/', given.route_id, given.direction_id), ''), 'all')"
TERMS = {
    "day_starts": Sql("interval 3 hour"),
    # A pattern's id where the timetable gives none, such as 12/1, or 12/1/express.
    "whole_route": Sql(_WHOLE_ROUTE),
    "own_pattern": Sql(f"concat_ws('/', {_WHOLE_ROUTE}, given.pattern_id)"),
}
"""Expressions that several of the study's SQL models share."""

HISTORY = ("calendar", "run_time_profiles", "run_time_trends", "weather_known")
"""The tables that a departure's features are read from."""
THINNED = {"run_time_profiles": "profiles_since", "run_time_trends": "trends_since"}
TRIP = [
    *("route_id", "direction_id", "pattern_id", "vehicle_id", "scheduled_s", "run_time_s"),
    *("actual_trip_start", "actual_trip_end", "trip_id_performed", "file", "line"),
]
SET_ASIDE_WARNING = 0.05


def select(name: str, ref: Ref, **values: object) -> Sql:
    """One of the study's SQL models, as a subquery."""
    return Sql(f"(\n{sql.render(sql.model(name), ref, **TERMS, **values)}\n)")


def features_of(departures: Sql, kept: list[str], ref: Ref, route_trends: str = "") -> Sql:
    """The features of a relation of departures, with its `kept` columns.

    `route_trends` may name a relation with the trends of those departures' routes alone.
    """
    usual = select("usual_run_times", ref, departures=departures)
    trends = Sql(route_trends or ref("run_time_trends"))
    return select("trip_time_features", ref, usual_run_times=usual, route_trends=trends, kept=kept)


def history_since(build: Build, since: datetime) -> Ref:
    """A `ref` with only the history that departures from then on read, which is quicker to join."""
    for table, model in THINNED.items():
        rows = select(model, build.ref, since=since, months=False)
        build.con.execute(f"create or replace temporary table recent_{table} as from {rows}")
    return lambda name: f"recent_{name}" if name in THINNED else build.ref(name)


def history_ends(build: Build) -> datetime:
    query = f"select max(actual_trip_end) from {build.ref('finished_trips')}"
    return build.con.execute(query).fetchall()[0][0]


def at_departure(trips: str) -> Sql:
    return Sql(f"(select *, actual_trip_start as known_at, false as is_ahead from {trips})")


def read_rows(build: Build, rows: str) -> pd.DataFrame:
    """Features in a stable order, and small: in the learners' single precision, texts as codes."""
    import pyarrow as pa

    exact = ["run_time_s", "scheduled_s", "level_s", "spread"]
    columns = contract("trip_time_features").columns
    casts = [
        f'"{name}"::float as "{name}"'
        for name, column in columns.items()
        if column.type == "number" and name not in exact
    ]
    order = "actual_trip_start, pattern_id, actual_trip_end, vehicle_id, file, line"
    query = f"select * replace ({', '.join(casts)}) from {rows} order by {order}"
    table = build.con.sql(query).to_arrow_table()
    frame = table.to_pandas(strings_to_categorical=True, date_as_object=False, self_destruct=True)
    pa.default_memory_pool().release_unused()
    return frame


def feature_steps() -> list[Step]:
    return [
        Step(("judged_trips",), (*sql.refs(sql.model("judged_trips")), "service_dates"), _judge),
        sql_step("trips_set_aside"),
        Step(("finished_trips",), ("judged_trips", "trips_set_aside"), _finished_trips),
        sql_step("route_patterns"),
        sql_step("weather_known"),
        sql_step("run_time_profiles", **TERMS),
        Step(("run_time_trends",), ("finished_trips", "calendar", "run_time_profiles"), _trends),
        Step(("trip_time_features",), ("finished_trips", *HISTORY), _features),
    ]


def _judge(build: Build) -> None:
    scheduled = select("scheduled_patterns", build.ref, dates=Sql("select service_date from given"))
    build.write("judged_trips", select("judged_trips", build.ref, scheduled_patterns=scheduled))


def _finished_trips(build: Build) -> Built:
    build.write("finished_trips", build.render(sql.model("finished_trips")))
    [(kept, set_aside, reason)] = build.con.execute(
        f"select (select count(*) from {build.ref('finished_trips')}), count(*), mode(reason) "
        f"from {build.ref('trips_set_aside')}"
    ).fetchall()
    note = (
        f"{set_aside:,} of {kept + set_aside:,} trips have impossible run times, and are listed in "
        f"trips_set_aside. The commonest reason: {reason}"
    )
    if reason and "minute" in reason:
        note += ' If run times are in minutes, add units = { run_time_s = "min" } to the source.'
    if not kept:
        raise TooLittleData(note if set_aside else "It needs a complete trip, and has none.")
    is_many = set_aside > SET_ASIDE_WARNING * (kept + set_aside)
    return Built(notes=[note] if set_aside and not is_many else [], warnings=[note] * is_many)


def _trends(build: Build) -> None:
    departures = at_departure(build.ref("finished_trips"))
    usual = select("usual_run_times", build.ref, departures=departures)
    build.write("run_time_trends", select("run_time_trends", build.ref, usual_run_times=usual))


def _features(build: Build) -> Built:
    """A trip's features rest on its past alone, so those before the first changed date stand."""
    name, trips = "trip_time_features", build.ref("finished_trips")
    digests = dict(build.con.execute(select("trip_day_digests", build.ref)).fetchall())
    changed = [date for date, _ in digests.items() ^ build.facts[name].items()]
    if build.from_scratch or not build.has(name):
        build.write(name, features_of(at_departure(trips), TRIP, build.ref))
        return Built(facts=digests)
    since = datetime.fromisoformat(min(changed, default="9000-01-01"))
    since = since.replace(tzinfo=ZoneInfo(build.project.timezone))
    is_stale = build.render("actual_trip_start >= {{ since }}", since=since)
    build.con.execute(f"delete from {build.ref(name)} where {is_stale}")
    departures = at_departure(f"(from {trips} where {is_stale})")
    build.append(name, features_of(departures, TRIP, history_since(build, since)))
    return Built(facts=digests, new_rows={name: is_stale})
