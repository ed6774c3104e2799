"""Driving a day's runs, cell by cell, with the exact time and speed at every point."""

import numba
import numpy as np
from numpy.typing import NDArray

from transit_assets.simulation.streets import CELLS

ACCELERATION = 1.0
BRAKING = 1.2
ERRATIC_SHARE = 1 / 7

RUN = np.dtype(
    [(name, "i8") for name in ("first_point", "points", "vehicle", "first_visit")]
    + [(name, "f8") for name in ("due", "busy", "drag", "pace", "harshness", "start", "end")]
)
"""A trip or deadhead. `drive` fills in `start` and `end`."""
FIX = np.dtype(
    [(name, "f8") for name in ("time", "x", "y", "speed", "heading", "along_m")]
    + [("run", "i8"), ("is_waiting", "?")],
    align=True,
)
"""Where a bus truly was at a ping. It `is_waiting` in the layover before its run."""


@numba.njit(cache=True)
def drive(
    runs: NDArray,
    all_points: NDArray,
    visits: NDArray,
    fixes: NDArray,
    interval_s: int,
    planted: bool,
    rng: np.random.Generator,
) -> int:
    """Fills each visit's arrival and departure, and any `fixes`. Returns the number of fixes."""
    free_at = np.full(runs["vehicle"].max() + 1, -np.inf)
    next_ping = free_at.copy()
    last_bus = np.full(len(all_points), -np.inf)
    count = 0
    for index in range(len(runs)):
        run = runs[index]
        span = slice(run["first_point"], run["first_point"] + run["points"])
        points, bus = all_points[span], run["vehicle"]
        late_s = rng.normal(15, 25) + (rng.exponential(300) if rng.random() < 0.06 else 0)
        run["start"] = max(run["due"] + late_s, free_at[bus] + 60)

        speed, wait = _plan(run, points, last_bus[span], planted, rng)
        arrival = _move(run, points, speed, wait)
        run["end"] = free_at[bus] = arrival[-1]
        visit = run["first_visit"]
        for at in range(len(points)):
            if points[at]["stop"] >= 0:
                visits[visit, 0], visits[visit, 1] = arrival[at], arrival[at] + wait[at]
                last_bus[span][at] = arrival[at]
                visit += 1

        if len(fixes):
            if next_ping[bus] == -np.inf:
                next_ping[bus] = np.floor(run["start"] - 60 - rng.random() * interval_s)
            times = np.arange(next_ping[bus], run["end"], interval_s)
            assert count + len(times) <= len(fixes), "the buses run too late for the timetable"
            _locate(fixes[count : count + len(times)], times, index, points, arrival, speed, wait)
            next_ping[bus] += len(times) * interval_s
            count += len(times)
    return count


@numba.njit(cache=True)
def _plan(
    run: np.void, points: NDArray, last_bus: NDArray, planted: bool, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """The speed that traffic allows at each point, and how long the bus stands there."""
    speed, wait = np.empty(len(points)), np.zeros(len(points))
    congested = planted * rng.uniform(0.8, 1.2)
    erratic = planted * (rng.random() < ERRATIC_SHARE) / ERRATIC_SHARE
    clock, luck = run["start"], 1.0
    for at in range(len(points)):
        point = points[at]
        if at % CELLS == 0:
            luck = rng.lognormal(-0.08, 0.4)
        slowed = 1 + point["crowding"] * (run["busy"] + run["drag"]) * luck
        cell_m = max(point["along_m"] - points[max(at - 1, 0)]["along_m"], 1)
        cell_s = cell_m / (point["top_speed"] * run["pace"]) * slowed
        cell_s += congested * point["congested_section_s"] + erratic * point["erratic_section_s"]
        speed[at] = cell_m / cell_s
        clock += cell_s
        halting_s = speed[at] / 2 * (1 / ACCELERATION + 1 / BRAKING) / run["harshness"]

        halt = at
        if planted and point["slow_signal_s"] > 0:
            wait[at] = max(point["slow_signal_s"] - halting_s, 1) * rng.uniform(0.7, 1.3)
        elif planted and point["busy_stop_s"] > 0:
            wait[at] = point["busy_stop_s"] * rng.uniform(0.7, 1.3)
        elif point["cycle_s"] > 0:
            red_left_s = point["red_s"] - (clock + point["offset_s"]) % point["cycle_s"]
            halt = at - (rng.random() < 0.5)  # behind a car or two
            wait[halt] = max(red_left_s, 0)
        elif point["stop"] >= 0 and 0 < at < len(points) - 1:
            # A late bus finds more riders and gets later still, until the next one catches it.
            gap_h = min(max(clock - last_bus[at], 0), 1800) / 3600
            riders = point["boardings_per_hour"] * (0.5 + run["busy"])
            on, off = rng.poisson(riders * gap_h), rng.poisson(riders / 10)
            if on + off:
                wait[at] = (6 + point["boarding_s"] * (on + off / 2)) * rng.lognormal(0, 0.2)
                if point["kept_waiting"] and rng.random() < point["kept_waiting"]:
                    wait[at] += rng.exponential(60)
        if wait[halt] > 0:
            clock += wait[halt] + halting_s
    return speed, wait


@numba.njit(cache=True)
def _move(run: np.void, points: NDArray, speed: NDArray, wait: NDArray) -> NDArray:
    """Lowers `speed` to what the engine and brakes allow, and gives each point's arrival."""
    cell_m = points["along_m"][1:] - points["along_m"][:-1]
    speed[wait > 0] = 0
    speed[0] = speed[-1] = 0
    for at in range(len(cell_m) - 1, -1, -1):
        room = 2 * BRAKING * run["harshness"] * cell_m[at]
        speed[at] = min(speed[at], np.sqrt(speed[at + 1] ** 2 + room))
    arrival = np.full(len(points), run["start"])
    for at in range(len(cell_m)):
        room = 2 * ACCELERATION * run["harshness"] * cell_m[at]
        speed[at + 1] = min(speed[at + 1], np.sqrt(speed[at] ** 2 + room))
        # From a stop into the queue one cell on, the bus creeps.
        mean_speed = (speed[at] + speed[at + 1]) / 2 or 1.6
        arrival[at + 1] = arrival[at] + wait[at] + cell_m[at] / mean_speed
    return arrival


@numba.njit(cache=True)
def _locate(
    fixes: NDArray,
    times: NDArray,
    run: int,
    points: NDArray,
    arrival: NDArray,
    speed: NDArray,
    wait: NDArray,
) -> None:
    for index in range(len(times)):
        fix, time = fixes[index], times[index]
        at = max(np.searchsorted(arrival, time) - 1, 0)
        here, there = points[at], points[at + 1]
        left = arrival[at] + wait[at]
        elapsed = max(time - left, 0) / (arrival[at + 1] - left)
        fix["speed"] = speed[at] + (speed[at + 1] - speed[at]) * elapsed
        both = speed[at] + speed[at + 1]
        share = elapsed * (speed[at] + fix["speed"]) / both if both else elapsed
        east, north = there["x"] - here["x"], there["y"] - here["y"]
        fix["x"], fix["y"] = here["x"] + share * east, here["y"] + share * north
        fix["along_m"] = here["along_m"] + share * (there["along_m"] - here["along_m"])
        fix["heading"] = np.degrees(np.arctan2(east, north)) % 360
        fix["time"], fix["run"], fix["is_waiting"] = time, run, time < arrival[0]
