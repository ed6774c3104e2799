"""The trips on which the dwell model's constants are chosen. None has a door sensor."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pyarrow.compute as pc
from scipy.signal import lfilter

from benchmarks.measure import scratch
from tests.building import built
from transit_assets.simulation import streets
from transit_assets.simulation.days import simulate_days
from transit_assets.simulation.network import build_network
from transit_assets.simulation.roster import build_roster
from transit_assets.simulation.scenario import Scenario
from transit_assets.simulation.timetable import build_timetable
from transit_assets.simulation.weather import build_hours
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.patterns import Plan, plans_of
from transit_assets.trajectories.ragged import bounds_of, row_of
from transit_assets.trajectories.timing import pings_of
from transit_assets.trajectories.tracks import Pings

INTERVALS_S = (2, 5, 10, 10, 20, 30, 30, 60)
TRIPS = (4, 8, 30)
CITIES, REAL_TRIPS = ("washington", "toronto", "brooklyn"), 20
LAYOVER_S, CANYON_M = 60, 150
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


def simulated(seed: int) -> list[Case]:
    """Each ping interval and number of trips, with and without a shape and reported speeds."""
    kinds = product(INTERVALS_S, TRIPS, (False, True), (False, True))
    return [_simulated(1000 * seed + nth, *kind) for nth, kind in enumerate(kinds)]


def _wandering(shape: int | tuple[int, int], steps: float, rng: np.random.Generator) -> Array:
    """Standard normal values that stay alike for about so many steps."""
    kept = np.exp(-1 / steps)
    return lfilter([np.sqrt(1 - kept**2)], [1, -kept], rng.normal(0, 1, shape))


def _vary(points: Array, rng: np.random.Generator) -> None:
    """The simulator's streets are all alike. Give these their own speeds, obstacles and riders."""
    size, km = len(points), points["along_m"][-1] / 1000
    points["top_speed"] *= np.exp(_wandering(size, rng.uniform(5, 50), rng) * rng.uniform(0, 0.3))
    # Bends, humps and roundabouts.
    for at in rng.choice(size, rng.poisson(km * rng.uniform(0, 3))):
        slow = points["top_speed"][at : at + rng.integers(1, 6)]
        slow[:] = np.minimum(slow, rng.uniform(3, 8))
    # Bays that a bus crawls into, or out of.
    calls = np.flatnonzero(points["stop"] >= 0)[1:-1]
    for at in calls[rng.random(len(calls)) < rng.uniform(0, 0.3)]:
        cells = rng.choice([-1, 1]) * np.arange(1, rng.integers(2, 5))
        points["top_speed"][at + cells] = rng.uniform(1.5, 4)
    # Crossings and give-way lines, which hold a bus for less time than a junction's signals.
    clear = np.flatnonzero((points["stop"] < 0) & (np.roll(points["stop"], 1) < 0))[2:-2]
    for at in rng.choice(clear, rng.poisson(km * rng.uniform(0, 2))):
        points["cycle_s"][at], points["red_s"][at] = rng.uniform([40, 5], [90, 25])
    # From quiet to crowded, and from boarding by every door to paying the driver.
    points["boardings_per_hour"] *= rng.lognormal(rng.uniform(-1, 1), rng.uniform(0, 1.2), size)
    points["boarding_s"] = np.exp(rng.uniform(*np.log([0.5, 4])))
    # Any bus may wait for a wheelchair, and most wait for their time at a timing point.
    points["kept_waiting"] = rng.uniform(0, 0.03)
    points["kept_waiting"][rng.choice(calls, rng.integers(3))] = rng.uniform(0.3, 0.9)


def _simulated(seed: int, every_s: int, trips: int, has_shape: bool, has_speeds: bool) -> Case:
    rng = np.random.default_rng(seed)
    headway_min = rng.uniform(5, 20)
    scenario = Scenario(seed, 1, 1, headway_min=headway_min, ping_interval_s=1)
    network = build_network(scenario, rng)
    nth = seed % 2
    points = network.patterns[nth].points
    _vary(points, rng)
    timetable = build_timetable(scenario, network)
    roster, hours = build_roster(scenario, timetable, rng), build_hours(scenario, rng)
    [day] = simulate_days(scenario, network, timetable, roster, hours)
    # The simulator has one kind of bus and town. Stretching its time and space gives others:
    # 6 to 15 m/s, 0.5 to 1.9 m/s², and stops from 280 to 440 m apart.
    clock, size = rng.uniform(0.8, 1.25), rng.uniform(0.7, 1.1)
    # Its buses also halt exactly at the stop, and its errors are independent.
    noise_m, drift_m, misplaced_m = np.exp(rng.uniform(0, np.log([6, 6, 12])))
    clock_error_s, speed_error_ms, unevenness, stale = rng.uniform(0, [0.5, 0.3, 0.2, 0.03])

    line = size * np.column_stack([points["x"], points["y"]])
    calls = np.flatnonzero(points["stop"] >= 0)
    stops_m = size * points["along_m"][calls] + rng.normal(0, misplaced_m, len(calls))
    # Up to one stop in ten is published up to 50 m from where its buses stand.
    is_off = (rng.random(len(calls)) < rng.uniform(0, 0.1))[1:-1]
    stops_m[1:-1] += is_off * rng.uniform(-50, 50, len(is_off))
    stops = np.column_stack([np.interp(stops_m, size * points["along_m"], a) for a in line.T])
    shape = streets.degrees(line if has_shape else line[:0])
    plan = Plan("", "", *streets.degrees(stops + rng.normal(0, 3, stops.shape)), *shape)

    # Among tall buildings and under roofs, positions wander by a further 5 to 25 m.
    canyons = size * rng.choice(points["along_m"], rng.integers(4))
    wander_m = rng.uniform(5, 25)

    rows, truth = [], []
    for run in rng.choice(np.flatnonzero(day.runs["pattern"] == nth), trips, replace=False):
        fixes = day.fixes[day.fixes["run"] == run]
        opens = day.runs["start"][run] - LAYOVER_S
        lasts_s = clock * (day.runs["end"][run] + LAYOVER_S - opens)
        t = np.arange(rng.integers(every_s), lasts_s, every_s, dtype=float)
        t = np.unique(np.abs(t + np.rint(every_s * unevenness * rng.uniform(-1, 1, len(t)))))
        # Now and then a ping repeats a fix that is some seconds old.
        age_s = (rng.random(len(t)) < stale) * rng.uniform(0, 15, len(t))
        true_t = opens + (t - age_s + rng.normal(0, clock_error_s, len(t))) / clock
        x, y, speed, along = (
            np.interp(true_t, fixes["time"], fixes[n]) for n in ("x", "y", "speed", "along_m")
        )
        in_canyon = np.exp(-(((size * along[:, None] - canyons) / CANYON_M) ** 2)).sum(axis=1)
        drift = _wandering((2, len(t)), 60 / every_s, rng) * (drift_m + wander_m * in_canyon)
        place = size * np.column_stack([x, y]) + drift.T + rng.normal(0, noise_m, (len(t), 2))
        speed = np.abs(speed * size / clock + rng.normal(0, speed_error_ms, len(t)))
        x, y = plan.course.plane.metres(*streets.degrees(place))
        rows.append((t, x, y, speed if has_speeds else speed * np.nan, [lasts_s]))
        visits = day.visits.loc[day.visits["run"] == run, ["arrival", "departure"]]
        truth.append(clock * (visits.to_numpy() - opens))
    columns = map(np.concatenate, zip(*rows, strict=True))
    pings = Pings(bounds_of(np.array([len(row[0]) for row in rows])), *columns)
    return Case(f"simulated, {every_s} s", plan, pings, truth=np.array(truth))


def real() -> list[Case]:
    """Each pattern's first trips, with the odd pings left out and with the even ones."""
    cases = []
    for city in CITIES:
        with scratch(city) as folder, built(folder, "matched_trips") as con:
            plans = plans_of(con.sql(PLANS).to_arrow_table())
            trips = con.sql(MATCHED).to_arrow_table()
        for name, plan in sorted(plans.items()):
            own = trips.filter(pc.equal(trips["pattern_id"], name))[:REAL_TRIPS]
            if len(own) >= min(TRIPS):
                cases += [_thinned(plan, pings_of(own, plan.course.plane), odd) for odd in (0, 1)]
    return cases


def _thinned(plan: Plan, whole: Pings, odd: int) -> Case:
    kept = np.arange(len(whole.t)) % 2 == odd
    counts = np.bincount(row_of(whole.bounds)[kept], minlength=len(whole.latest))
    columns = (column[kept] for column in (whole.t, whole.x, whole.y, whole.speed))
    pings = Pings(bounds_of(counts), *columns, whole.latest)
    return Case("real", plan, pings, whole=whole, left_out=~kept)
