"""The step that learns each pattern from the first trips of its reference period."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from transit_assets.studies.stop_visits.parts import arrow, clear_stale, version
from transit_assets.studies.stop_visits.settings import StopVisits
from transit_assets.trajectories.executor import computed
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build, Built, Step

MOST_TRIPS = 100
"""More would change what is learnt very little."""
PATTERNS_AT_ONCE = 40

WANTED = """
select
    pattern_id,
    hash(any_value(planned.fingerprint), sum(hash(trips.fingerprint)))::varchar as fingerprint
from {{ ref('planned_patterns') }} as planned left join first_trips as trips using (pattern_id)
group by pattern_id
"""
TRIPS = """
select pattern_id, window_s, times_s, latitudes, longitudes, speeds from {{ ref('matched_trips') }}
where pattern_id in {{ ids }} and trip_id_performed in (select trip_id_performed from first_trips)
order by opens, trip_id_performed
"""


def step(settings: StopVisits) -> Step:
    return Step(
        outputs=("learnt_patterns",),
        inputs=("planned_patterns", "matched_trips", "reference_days"),
        build=partial(_learn, settings.long_gap_s),
        settings=settings.long_gap_s,
        streams=True,
    )


def _learn(gap_s: float, build: Build) -> Built:
    import pyarrow as pa
    import pyarrow.compute as pc

    from transit_assets.trajectories.learning import learn_pattern
    from transit_assets.trajectories.patterns import plans_of

    trips = build.render(sql.model("first_trips"), most=MOST_TRIPS)
    build.con.execute(f"create or replace temp table first_trips as {trips}")
    clear_stale(build, build.render(WANTED), "pattern_id", "learnt_patterns", [])
    stale = arrow(build, "from stale").to_pylist()
    plans = plans_of(
        arrow(build, "from {{ ref('planned_patterns') }} semi join stale using (pattern_id)")
    )

    def jobs() -> Iterator[tuple[dict[str, str], tuple[Any, ...]]]:
        for start in range(0, len(stale), PATTERNS_AT_ONCE):
            some = stale[start : start + PATTERNS_AT_ONCE]
            trips = arrow(build, TRIPS, ids=[row["pattern_id"] for row in some])
            for row in some:
                own = trips.filter(pc.equal(trips["pattern_id"], row["pattern_id"]))
                yield row, (plans[row["pattern_id"]], own, gap_s)

    if stale:
        build.say(f"Learning {len(stale):,} stop patterns")
        dask = build.project.settings.compute.dask
        rows = [row | pattern.as_row() for row, pattern in computed(learn_pattern, jobs(), dask)]
        build.append("learnt_patterns", pa.Table.from_pylist(rows))
    return Built(version=version(build, "learnt_patterns", gap_s))
