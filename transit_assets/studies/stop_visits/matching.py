"""The step that finds the trips in each new or changed day of pings."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from transit_assets.errors import TooLittleData
from transit_assets.studies.stop_visits.parts import arrow, clear_stale, named, version
from transit_assets.studies.stop_visits.settings import StopVisits
from transit_assets.trajectories.executor import computed
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build, Built, Step


def step(settings: StopVisits) -> Step:
    return Step(
        outputs=("matched_trips", "ping_days"),
        inputs=("pings", *sql.refs(sql.model("days_of_pings"))),
        build=partial(_match, settings),
        settings=(settings.day_starts_at_hour, settings.long_gap_s),
        streams=True,
        loads=("transit_assets.trajectories.finding",),
    )


def _match(settings: StopVisits, build: Build) -> Built:
    import pyarrow as pa

    from transit_assets.trajectories.finding import Day, find_day
    from transit_assets.trajectories.patterns import plans_of

    wanted = build.render(sql.model("days_of_pings"), starts_at_hour=settings.day_starts_at_hour)
    clear_stale(build, wanted, "ping_day", "ping_days", ["matched_trips"])
    days = arrow(build, "from stale").to_pylist()
    plans = plans_of(arrow(build, "from {{ ref('planned_patterns') }}"))

    def jobs() -> Iterator[tuple[Any, tuple[Day]]]:
        for day in days:
            timetable = arrow(build, sql.model("day_timetable"), **day)
            ids = sorted({*day["pattern_ids"], *timetable["pattern_id"].unique().to_pylist()})
            job = Day(
                starts=day["starts"],
                ends=day["ends"],
                pings=arrow(build, sql.model("day_pings"), **day),
                timetable=timetable,
                pattern_ids=ids,
                route_ids=[plans[pattern].route_id for pattern in ids],
                courses=[plans[pattern].course for pattern in ids],
                gap_s=settings.long_gap_s,
            )
            yield (day, timetable), (job,)

    counted = []
    dask = build.project.settings.compute.dask
    for (day, timetable), (trips, counts) in computed(find_day, jobs(), dask):
        with named(build, found=trips, scheduled=timetable):
            build.append("matched_trips", build.render(sql.model("matched_trips"), **day))
        counted.append(counts | {name: day[name] for name in ("ping_day", "fingerprint")})
        build.say(f"Matched {len(counted)} of {len(days)} days of pings")
    if counted:
        build.append("ping_days", pa.Table.from_pylist(counted))

    if not len(arrow(build, "select 1 from {{ ref('matched_trips') }} limit 1")):
        if not len(arrow(build, "from {{ ref('ping_days') }} where pings > no_position limit 1")):
            raise TooLittleData(
                "No ping has both a latitude and a longitude. Check those columns of the files."
            )
        raise TooLittleData(
            "No vehicle's pings follow any route, and it needs one trip. Check that the pings and "
            "the stops are of the same routes, and that latitude and longitude are not swapped."
        )
    return Built(
        new_rows={"matched_trips": "ping_day in (select ping_day from stale)"},
        facts={"days_matched": len(days)},
        version=version(build, "ping_days", (settings.day_starts_at_hour, settings.long_gap_s)),
    )
