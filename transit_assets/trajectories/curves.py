"""A trip's trajectory: its pings and its stands at stops, joined as a bus would drive."""

from typing import NamedTuple

import numpy as np

from transit_assets.trajectories.dwells import ARRIVAL, DEPARTURE, PASSED
from transit_assets.trajectories.habits import Habits
from transit_assets.trajectories.kernel import ZERO, Array, kernel
from transit_assets.trajectories.tracks import (
    ALONG,
    AT_REST,
    FIRST,
    GAP,
    LAST,
    LEG,
    STANDING,
    STATE,
    UNKNOWN,
    Tracks,
)

TIME, DISTANCE, KIND = range(3)
CLOSEST_KNOTS_S = 0.5
"""Knots are stored to a tenth of a second, which between closer ones makes absurd speeds."""


class Trajectories(NamedTuple):
    bounds: Array
    knots: Array
    """Rows of time and distance, from the trip's first departure to its last arrival."""
    has_gap: Array


def trajectories(tracks: Tracks, visits: Array, habits: Habits) -> Trajectories:
    """It also completes `visits`, with the terminals and the times of passing."""
    trips, stops, _ = visits.shape
    longest = 4 * (2 * int(np.diff(tracks.bounds).max(initial=0)) + 3 * stops)
    most = 4 * (2 * tracks.bounds[-1] + 3 * stops * trips)
    found = Trajectories(np.zeros(trips + 1, np.int64), np.empty((most, 2)), np.zeros(trips, bool))
    _trajectories(tracks, visits, habits, np.empty((longest, 3)), np.empty((longest, 3)), found)
    return found._replace(knots=found.knots[: found.bounds[-1]])


@kernel
def _add(knots: Array, n: int, time: float, distance: float, kind: float) -> int:
    if n:
        time, distance = max(time, knots[n - 1, TIME]), max(distance, knots[n - 1, DISTANCE])
    knots[n, TIME], knots[n, DISTANCE], knots[n, KIND] = time, distance, kind
    return n + 1


@kernel
def _merged(points: Array, visits: Array, stops_m: Array, knots: Array) -> int:
    """The track's points, with each stand at a stop in place of the points within it."""
    n, i, free_from = ZERO, 0, -1.0
    for stop in range(1, len(stops_m)):
        is_last = stop == len(stops_m) - 1
        arrival = np.inf if is_last else visits[stop, ARRIVAL]
        if not arrival >= 0:
            continue
        while i < len(points) and points[i, FIRST] < arrival:
            along = min(points[i, ALONG], stops_m[stop])
            if points[i, FIRST] > free_from and points[i, LAST] < arrival:
                n = _add(knots, n, points[i, FIRST], along, points[i, STATE])
                if points[i, LAST] > points[i, FIRST]:
                    n = _add(knots, n, points[i, LAST], along, points[i, STATE])
            i += 1
        if not is_last:
            n = _add(knots, n, arrival, stops_m[stop], AT_REST)
            n = _add(knots, n, visits[stop, DEPARTURE], stops_m[stop], AT_REST)
            free_from = min(visits[stop, DEPARTURE], points[-1, FIRST] - 1e-6)
    return n


@kernel
def _curved(knots: Array, count: int, habits: Habits, curved: Array) -> int:
    """Add where the bus reached its speed and began to brake, and how long it was held."""
    n, link = _add(curved, ZERO, knots[0, TIME], knots[0, DISTANCE], UNKNOWN), 0
    for i in range(1, count):
        left, reached = knots[i - 1, TIME], knots[i, TIME]
        start, end = knots[i - 1, DISTANCE], knots[i, DISTANCE]
        while link + 1 < len(habits.cruise_ms) and habits.stops_m[link + 1] < (start + end) / 2:
            link += 1
        from_rest, to_rest = knots[i - 1, KIND] >= STANDING, knots[i, KIND] >= STANDING
        if end - start > habits.noise_m and (from_rest or to_rest):
            speed = habits.cruise_ms[link]
            ramps = 1.0 * from_rest + 1.0 * to_rest
            ramp_m = min(speed**2 / (2 * habits.acceleration_ms2), (end - start) / ramps)
            ramp_s = np.sqrt(2 * ramp_m / habits.acceleration_ms2)
            needed = ramps * ramp_s + (end - start - ramps * ramp_m) / speed
            held_before, held_after = knots[i - 1, KIND] == STANDING, knots[i, KIND] == STANDING
            spare = max(reached - left - needed, 0.0) / max(1.0 * held_before + held_after, 1.0)
            left, reached = left + spare * held_before, reached - spare * held_after
            ramp_s *= min((reached - left) / needed, 1.0)
            if held_before and spare:
                n = _add(curved, n, left, start, UNKNOWN)
            if from_rest and end - start > ramp_m + habits.noise_m:
                n = _add(curved, n, left + ramp_s, start + ramp_m, UNKNOWN)
            if to_rest and end - start > ramps * ramp_m + habits.noise_m:
                n = _add(curved, n, reached - ramp_s, end - ramp_m, UNKNOWN)
            if held_after and spare:
                n = _add(curved, n, reached, end, UNKNOWN)
        n = _add(curved, n, knots[i, TIME], end, UNKNOWN)
    return n


@kernel
def _trajectories(
    tracks: Tracks, all_visits: Array, habits: Habits,
    merged: Array, curved: Array, found: Trajectories,
) -> None:  # fmt: skip
    knots, stops_m, n = found.knots, habits.stops_m, 0
    for trip in range(len(all_visits)):
        points, visits = (
            tracks.points[tracks.bounds[trip] : tracks.bounds[trip + 1]],
            all_visits[trip],
        )
        found.bounds[trip + 1] = n
        if len(points) < 2:
            continue
        for i in range(1, len(points)):
            found.has_gap[trip] |= points[i, LEG] == GAP
        count = _curved(merged, _merged(points, visits, stops_m, merged), habits, curved)
        start, end = np.rint(points[0, FIRST]), np.rint(points[-1, LAST])
        if tracks.ends_seen[trip, 0]:
            visits[0, ARRIVAL] = visits[0, DEPARTURE] = start
        if tracks.ends_seen[trip, 1]:
            visits[-1, ARRIVAL] = visits[-1, DEPARTURE] = end

        begun, i, j, stood = n, 0, 1, False
        for stop in range(len(stops_m)):
            visit, at = visits[stop], stops_m[stop]
            if visit[ARRIVAL] == PASSED:
                while j + 1 < count and curved[j, DISTANCE] < at:
                    j += 1
                share = (at - curved[j - 1, DISTANCE]) / max(
                    curved[j, DISTANCE] - curved[j - 1, DISTANCE], 1e-9
                )
                taken = (curved[j, TIME] - curved[j - 1, TIME]) * min(max(share, 0.0), 1.0)
                visit[ARRIVAL] = visit[DEPARTURE] = np.rint(curved[j - 1, TIME] + taken)
            if np.isnan(visit[ARRIVAL]):
                continue
            if n > begun:
                visit[ARRIVAL] = min(max(visit[ARRIVAL], knots[n - 1, TIME]), end)
                while i < count and curved[i, TIME] < visit[ARRIVAL] - CLOSEST_KNOTS_S:
                    if curved[i, TIME] > knots[n - 1, TIME] + CLOSEST_KNOTS_S:
                        knots[n, TIME] = np.rint(curved[i, TIME] * 10) / 10
                        along = np.rint(curved[i, DISTANCE] * 10) / 10
                        knots[n, DISTANCE] = min(max(along, knots[n - 1, DISTANCE]), at)
                        n += 1
                    i += 1
                knots[n, TIME], knots[n, DISTANCE] = visit[ARRIVAL], at
                n += 1
            visit[DEPARTURE] = min(max(visit[DEPARTURE], visit[ARRIVAL]), end)
            stood = n > begun and visit[DEPARTURE] > visit[ARRIVAL]
            if stood or n == begun:
                knots[n, TIME], knots[n, DISTANCE] = visit[DEPARTURE], at
                n += 1
        n -= stood
        found.bounds[trip + 1] = n
