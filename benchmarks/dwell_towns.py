"""Simulated trips with known dwells, in towns and on receivers that differ as real ones do."""

from itertools import product

import numpy as np
from scipy.signal import lfilter

from benchmarks.dwell_cases import TRIPS, Case
from transit_assets.simulation import streets
from transit_assets.simulation.days import simulate_days
from transit_assets.simulation.network import build_network
from transit_assets.simulation.roster import build_roster
from transit_assets.simulation.scenario import Scenario
from transit_assets.simulation.timetable import build_timetable
from transit_assets.simulation.weather import build_hours
from transit_assets.trajectories.geometry import Line
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.patterns import Plan
from transit_assets.trajectories.ragged import bounds_of
from transit_assets.trajectories.tracks import Pings

INTERVALS_S = (2, 5, 10, 10, 20, 30, 30, 60)
LAYOVER_S, CANYON_M = 60, 150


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


def _published(street: Line, berths_m: Array, has_shape: bool, rng: np.random.Generator) -> Plan:
    """Stops are published some metres from their berths, and up to one in ten as much as 50 m."""
    stops_m = berths_m + rng.normal(0, np.exp(rng.uniform(0, np.log(12))), len(berths_m))
    is_off = rng.random(len(berths_m) - 2) < rng.uniform(0, 0.1)
    stops_m[1:-1] += is_off * rng.uniform(-50, 50, len(is_off))
    stops = _points(street.at(stops_m)) + rng.normal(0, 3, (len(stops_m), 2))
    shape = _points(street)[: None if has_shape else 0]
    return Plan("", "", *streets.degrees(stops), *streets.degrees(shape))


def _points(line: Line) -> Array:
    return np.column_stack([line.x, line.y])


class _Receiver:
    """One fleet's way of getting times and places wrong."""

    def __init__(self, street: Line, every_s: int, rng: np.random.Generator) -> None:
        self.street, self.every_s, self.rng = street, every_s, rng
        self.noise_m, self.drift_m = np.exp(rng.uniform(0, np.log([6, 6])))
        self.clock_error_s, self.speed_error_ms = rng.uniform(0, [0.5, 0.3])
        self.unevenness, self.stale_share = rng.uniform(0, [0.2, 0.03])
        # Among tall buildings and under roofs, positions wander further.
        self.canyons_m = rng.uniform(0, street.length, rng.integers(4))
        self.canyon_drift_m = rng.uniform(5, 25)
        # Many keep a standing vehicle's position as it was.
        self.freezes = rng.random() < 0.5

    def times(self, lasts_s: float) -> tuple[Array, Array]:
        """Of each ping: as stamped, and when its fix was taken."""
        rng, every_s = self.rng, self.every_s
        t = np.arange(rng.integers(every_s), lasts_s, every_s, dtype=float)
        t = np.unique(np.abs(t + np.rint(every_s * self.unevenness * rng.uniform(-1, 1, len(t)))))
        age_s = (rng.random(len(t)) < self.stale_share) * rng.uniform(0, 15, len(t))
        return t, t - age_s + rng.normal(0, self.clock_error_s, len(t))

    def reports(self, along: Array, speed: Array) -> tuple[Array, Array]:
        """The positions and speeds that it gives for these."""
        rng, shape = self.rng, (2, len(along))
        canyon = np.exp(-(((along[:, None] - self.canyons_m) / CANYON_M) ** 2)).sum(axis=1)
        drift_m = self.drift_m + self.canyon_drift_m * canyon
        error = _wandering(shape, 60 / self.every_s, rng) * drift_m
        place = _points(self.street.at(along)) + (error + rng.normal(0, self.noise_m, shape)).T
        if self.freezes:
            has_moved = np.r_[True, np.diff(along) != 0]
            place = place[has_moved][np.cumsum(has_moved) - 1]
        return place, np.abs(speed + rng.normal(0, self.speed_error_ms, len(speed)))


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
    street, street_m = Line(size * points["x"], size * points["y"]), size * points["along_m"]
    plan = _published(street, street_m[points["stop"] >= 0], has_shape, rng)
    receiver, scatter_m = _Receiver(street, every_s, rng), rng.uniform(0, 5)

    rows, truth = [], []
    for run in rng.choice(np.flatnonzero(day.runs["pattern"] == nth), trips, replace=False):
        fixes = day.fixes[day.fixes["run"] == run]
        opens = day.runs["start"][run] - LAYOVER_S
        lasts_s = clock * (day.runs["end"][run] + LAYOVER_S - opens)
        t, taken = receiver.times(lasts_s)
        along, speed = (
            size * np.interp(opens + taken / clock, fixes["time"], fixes[name])
            for name in ("along_m", "speed")
        )
        # The simulator's buses halt exactly at the stop. Real ones are some metres out.
        marks_m = np.arange(0, street.length, 200)
        along += np.interp(along, marks_m, rng.normal(0, scatter_m, len(marks_m)))
        place, speed = receiver.reports(along, speed / clock)
        x, y = plan.course.plane.metres(*streets.degrees(place))
        rows.append((t, x, y, speed if has_speeds else speed * np.nan, [lasts_s]))
        visits = day.visits.loc[day.visits["run"] == run, ["arrival", "departure"]]
        truth.append(clock * (visits.to_numpy() - opens))
    columns = map(np.concatenate, zip(*rows, strict=True))
    pings = Pings(bounds_of(np.array([len(row[0]) for row in rows])), *columns)
    return Case(f"simulated, {every_s} s", plan, pings, truth=np.array(truth))
