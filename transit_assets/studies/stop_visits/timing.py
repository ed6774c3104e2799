"""The step that times each new or changed day's trips at their stops."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from transit_assets.studies.stop_visits.parts import arrow, clear_stale, named, version
from transit_assets.studies.stop_visits.settings import StopVisits
from transit_assets.trajectories.executor import THREADS, computed
from transit_assets.warehouse import sql
from transit_assets.warehouse.resources import code_version
from transit_assets.warehouse.runner import digest
from transit_assets.warehouse.steps import Build, Built, Step

if TYPE_CHECKING:
    import pyarrow as pa

TABLES = ("stop_visits", "trips_performed", "trip_trajectories")

TRIPS = """
select trip_id_performed, pattern_id, window_s, times_s, latitudes, longitudes, speeds
from {{ ref('matched_trips') }}
where service_date = {{ day }}
and pattern_id in (select pattern_id from stale where service_date = {{ day }})
"""


def step(settings: StopVisits) -> Step:
    return Step(
        outputs=(*TABLES, "pattern_days", "service_days"),
        inputs=(
            "matched_trips",
            "learnt_patterns",
            "planned_patterns",
            "pattern_stops",
            "timetable",
            "service_dates",
        ),
        build=partial(_time, settings.long_gap_s),
        settings=settings.long_gap_s,
        streams=True,
    )


def _time(gap_s: float, build: Build) -> Built:
    import pyarrow as pa

    from transit_assets.trajectories.patterns import patterns_of
    from transit_assets.trajectories.timing import time_trips

    wanted = build.render(sql.model("pattern_days"))
    clear_stale(build, wanted, "service_date, pattern_id", "pattern_days", TABLES)
    days = sorted(arrow(build, "select distinct service_date from stale")[0].to_pylist())
    patterns = patterns_of(
        arrow(build, "from {{ ref('learnt_patterns') }} semi join stale using (pattern_id)")
    )

    def jobs() -> Iterator[tuple[date, tuple[Any, ...]]]:
        """With fewer days than threads, they share each day's patterns."""
        for day in days:
            for share in _by_pattern(arrow(build, TRIPS, day=day), THREADS // len(days)):
                yield day, (share, patterns, gap_s)

    dask = build.project.settings.compute.dask
    by_day = groupby(computed(time_trips, jobs(), dask), key=itemgetter(0))
    for done, (day, shares) in enumerate(by_day, 1):
        with named(build, timed=pa.concat_tables(timed for _, timed in shares)):
            joined = arrow(build, sql.model("timed_trips"), service_date=day)
        for table in TABLES:
            with named(build, timed_trips=joined):
                build.append(table, build.render(sql.model(table)))
        build.say(f"Timed the stops of {done} of {len(days)} days")
    build.append("pattern_days", sql.Sql("from stale"))
    recipe = digest(code_version(), gap_s)
    build.write("service_days", build.render(sql.model("service_days"), version=recipe))

    [(trips, complete)] = build.con.execute(
        "select count(*), count(*) filter (is_complete) from marts.trips_performed"
    ).fetchall()
    each_day = {
        f"service_date = {sql.literal(day)}": fingerprint
        for day, fingerprint in build.con.execute(
            "select service_date, fingerprint from features.service_days order by service_date"
        ).fetchall()
    }
    return Built(
        notes=[f"{trips:,} trips, of which {complete:,} are complete."],
        new_rows=dict.fromkeys(TABLES, "service_date in (select service_date from stale)"),
        parts=dict.fromkeys(TABLES, each_day),
        facts={"days_timed": len(days)},
        version=version(build, "pattern_days", gap_s),
    )


def _by_pattern(trips: "pa.Table", most: int) -> list["pa.Table"]:
    """The trips in up to so many shares, with each pattern's in one."""
    import numpy as np

    if most < 2:
        return [trips]
    share = trips["pattern_id"].combine_chunks().dictionary_encode().indices.to_numpy() % most
    return [trips.filter(share == nth) for nth in np.unique(share)]
