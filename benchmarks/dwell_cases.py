"""The trips on which the dwell model's constants are chosen. None has a door sensor."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow.compute as pc

from benchmarks.measure import scratch
from tests.building import built
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.patterns import Plan, plans_of
from transit_assets.trajectories.ragged import bounds_of, row_of
from transit_assets.trajectories.timing import pings_of
from transit_assets.trajectories.tracks import Pings

TRIPS = (4, 8, 30)
"""How many trips a case has to learn from."""
CITIES = ("washington", "toronto", "brooklyn")
PLANS = "from features.planned_patterns"
MATCHED = "from features.matched_trips order by opens, vehicle_id"


@dataclass(frozen=True)
class Case:
    group: str
    plan: Plan
    pings: Pings
    truth: Array | None = None
    """Simulated: arrival and departure, by trip and stop."""
    whole: Pings | None = None
    """Real: the pings before every other one was left out."""
    left_out: Array | None = None


def real() -> list[Case]:
    """Sets of each pattern's trips, with the odd pings left out and with the even ones."""
    cases = []
    for city in CITIES:
        with scratch(city) as folder, built(folder, "matched_trips") as con:
            plans = plans_of(con.sql(PLANS).to_arrow_table())
            trips = con.sql(MATCHED).to_arrow_table()
        for name, plan in sorted(plans.items()):
            own = trips.filter(pc.equal(trips["pattern_id"], name))
            for first, last in pairwise(np.cumsum([0, *TRIPS, *TRIPS])):
                if len(some := own[first:last]) >= min(TRIPS):
                    whole = pings_of(some, plan.course.plane)
                    cases += [_thinned(plan, whole, odd) for odd in (0, 1)]
    return cases


def _thinned(plan: Plan, whole: Pings, odd: int) -> Case:
    kept = np.arange(len(whole.t)) % 2 == odd
    counts = np.bincount(row_of(whole.bounds)[kept], minlength=len(whole.latest))
    columns = (column[kept] for column in (whole.t, whole.x, whole.y, whole.speed))
    pings = Pings(bounds_of(counts), *columns, whole.latest)
    return Case("real", plan, pings, whole=whole, left_out=~kept)
