"""A trip's pings along its path, from leaving its first stop to reaching its last.

A track is rows of points: when the bus was first and last seen there, the distance along the path,
whether it was standing, and what lies between it and the point before. A point that pools several
pings is at their mean, and keeps the distances of the first and the last.
"""

from typing import NamedTuple

import numpy as np

from transit_assets.trajectories.habits import Habits
from transit_assets.trajectories.kernel import ONE, Array, kernel

FIRST, LAST, ALONG, STATE, LEG, FIRST_M, LAST_M = range(7)
MOVING, UNKNOWN, STANDING, AT_REST = -1.0, 0.0, 1.0, 2.0
"""`AT_REST` is a stand whose times are known, where `STANDING` may have lasted longer."""
SEEN, UNSEEN, GAP = 0.0, 1.0, 2.0
"""`UNSEEN` is a detour, or a few seconds next to a terminal. Its stops are not timed."""

# These say what counts as a trip's start, its end and a detour. They time no stop in between.
AT_TERMINAL_M = 25.0
"""Two buses' lengths."""
TERMINAL_AREA_M, TERMINAL_AREA_SHARE = 200.0, 0.2
"""A terminal's area has this radius, or this share of a short path."""
SEEN_LEAVING = 0.75
"""A bus first heard within this share of that radius was seen to leave."""
JUST_LEFT_SHARE = 0.04
"""So was one heard at the terminal, and next within two radii and this share of the path."""
REACH_MS, WINDING, REACH_M = 12.0, 1.2, 100.0
"""Or one that can have driven past the terminal between two pings, by their times or places."""
LAYOVER_S, FIRST_LAYOVER_S = 150.0, 15.0
"""A stand this long in a terminal's area is layover, though it is not at the stop. The pings begin
in the middle of a layover, so less will do for their first stand."""
BERTH_WINDOW_S = 30.0
"""Where a bus stood at a terminal is the mean of its pings over this time."""
DETOUR_S, DETOUR_M = 30.0, 50.0
"""A bus that is off the path for longer and further than this is on a detour."""


class Pings(NamedTuple):
    """The pings of several trips of one pattern, with a few from before and after each."""

    bounds: Array
    t: Array
    """Seconds after the earliest that the trip may have started."""
    x: Array
    y: Array
    speed: Array
    latest: Array
    """The latest that each trip may have ended."""


class Tracks(NamedTuple):
    bounds: Array
    points: Array
    ends_seen: Array
    """For each trip, whether it was seen to leave the first stop and to reach the last."""


def tracks(pings: Pings, along: Array, ends: Array, habits: Habits, gap_s: float) -> Tracks:
    """`ends` has the x and y of the path's two ends."""
    trips = len(pings.latest)
    found = Tracks(
        np.zeros(trips + 1, np.int64),
        np.empty((len(along) + 2 * trips, 7)),
        np.zeros((trips, 2), bool),
    )
    _tracks(pings, along, ends, habits, float(gap_s), np.empty(len(along) + 2), found)
    return found


@kernel
def _leaving(
    pings: Pings, along: Array, begin: int, end: int, way: int, terminal: Array,
    habits: Habits, gap_s: float,
) -> tuple[int, float]:  # fmt: skip
    """The first ping under way, and when the bus left the terminal (NaN if that was not seen).

    With `way` -1 time runs backwards, which gives the last ping under way and the arrival.
    """
    t, x, y = pings.t, pings.x, pings.y
    length, noise_m, acceleration = habits.stops_m[-1], habits.noise_m, habits.acceleration_ms2
    zero, speed = (0.0, habits.cruise_ms[0]) if way > 0 else (length, habits.cruise_ms[-1])
    area = min(TERMINAL_AREA_M, TERMINAL_AREA_SHARE * length)
    last_in, laid_over, stand, matched = -1, False, begin, -1
    for i in range(begin, end, way):
        gone = way * (along[i] - zero)
        if matched < 0 and gone >= 0:
            matched = i
        if gone > area:
            break
        if (x[i] - x[stand]) ** 2 + (y[i] - y[stand]) ** 2 > (AT_TERMINAL_M + 2 * noise_m) ** 2:
            stand = i
        in_area = (x[i] - terminal[0]) ** 2 + (y[i] - terminal[1]) ** 2 <= area**2
        if gone <= AT_TERMINAL_M:
            last_in, laid_over = i, False
        elif in_area and way * (t[i] - t[stand]) >= (
            LAYOVER_S if stand != begin else FIRST_LAYOVER_S
        ):
            last_in, laid_over = i, True
    if matched < 0:
        return -1, np.nan

    before = last_in if last_in >= 0 else matched - way
    after = before + way
    while after != end and np.isnan(along[after]):
        after += way
    if after == end:
        return -1, np.nan

    gone = way * (along[after] - zero)
    taken, behind, step = np.inf, 0.0, 0.0
    if before != begin - way:
        taken = way * (t[after] - t[before])
        behind = np.sqrt((x[before] - terminal[0]) ** 2 + (y[before] - terminal[1]) ** 2)
        step = np.sqrt((x[after] - x[before]) ** 2 + (y[after] - y[before]) ** 2)
    reach = max(REACH_MS * taken, WINDING * step) + REACH_M
    in_reach = last_in >= 0 or gone <= area or gone + behind <= reach
    # Last heard at the terminal, and next heard just down the road: little is left to guess.
    just_left = (
        taken < np.inf and behind <= area and gone <= min(2 * area, JUST_LEFT_SHARE * length)
    )
    if not ((taken <= gap_s and in_reach) or just_left or gone <= SEEN_LEAVING * area):
        return after, np.nan
    if taken > gap_s:
        behind, taken = 0.0, np.inf
    if last_in >= 0:
        # The last ping at the terminal may show the bus already pulling away from where it stood.
        out, stood, pings_there = way * (along[before] - zero), 0.0, 0
        for i in range(before - way, begin - way, -way):
            ago, there = way * (t[before] - t[i]), way * (along[i] - zero)
            if not abs(there - out) <= AT_TERMINAL_M + 2 * noise_m or (
                ago > BERTH_WINDOW_S and pings_there
            ):
                break
            if ago >= np.sqrt(2 * AT_TERMINAL_M / acceleration):
                stood, pings_there = stood + there, pings_there + 1
        stood = min(stood / max(pings_there, 1), out)
        if np.isnan(out) or (laid_over and not pings_there):
            gone, behind = min(gone, step), 0.0
        elif out > 0:
            stood *= stood > noise_m
            gone, behind = gone - stood, 0.0
            taken += np.sqrt(2 * (out - stood) / acceleration)
    if gone < speed**2 / (2 * acceleration):
        needed = np.sqrt(2 * gone / acceleration)
    else:
        needed = gone / speed + speed / (2 * acceleration)
    if taken < np.inf:
        needed = min(needed, taken * gone / max(gone + behind, 1e-9))
    return after, t[after] - way * needed


@kernel
def _tracks(
    pings: Pings, along: Array, ends: Array, habits: Habits,
    gap_s: float, weights: Array, found: Tracks,
) -> None:  # fmt: skip
    t, points, n = pings.t, found.points, 0
    length, noise_m, constants = habits.stops_m[-1], habits.noise_m, habits.constants
    # Between closer pings, noise would make a standing bus seem to move, and break up its stand.
    noisy_m = constants.pooled_sigmas * np.sqrt(2) * noise_m
    closest_s = max(constants.closest_pings_s, noisy_m / constants.moving_ms)
    for trip in range(len(pings.latest)):
        begin, end, base = pings.bounds[trip], pings.bounds[trip + 1], n
        found.bounds[trip + 1] = n
        first, left = _leaving(pings, along, begin, end, ONE, ends[0], habits, gap_s)
        last, reached = _leaving(pings, along, end - 1, begin - 1, -ONE, ends[1], habits, gap_s)
        if first < 0 or last < first:
            continue
        found.ends_seen[trip, 0], found.ends_seen[trip, 1] = left == left, reached == reached
        left, reached = max(left, 0.0), min(reached, pings.latest[trip])
        has_speeds = False
        for i in range(first, last + 1):
            has_speeds |= pings.speed[i] > constants.moving_ms

        leg = SEEN
        if found.ends_seen[trip, 0]:
            if first == begin or t[first] - t[first - 1] > gap_s:
                leg = UNSEEN
            points[n, FIRST] = points[n, LAST] = left
            points[n, ALONG], points[n, STATE], points[n, LEG] = 0.0, AT_REST, SEEN
            n += 1
        movable, off_path = n, 0
        for i in range(first, last + 1):
            if i > first and t[i] - t[i - 1] > gap_s:
                leg = GAP
            if np.isnan(along[i]):
                off_path += 1
                continue
            too_soon = n > base and t[i] - points[n - 1, LAST] < closest_s
            if too_soon or not 0 < t[i] < pings.latest[trip] or t[i] >= reached or t[i] <= left:
                continue
            if leg == SEEN and off_path > 1 and n > base and t[i] - points[n - 1, LAST] > DETOUR_S:
                leg = UNSEEN
            if n > base and along[i] - points[n - 1, ALONG] < DETOUR_M:
                leg = SEEN
            state = UNKNOWN
            if pings.speed[i] > constants.moving_ms:
                state = MOVING
            elif has_speeds and 0 <= pings.speed[i] < constants.standing_ms:
                state = STANDING
            points[n, FIRST] = points[n, LAST] = t[i]
            points[n, ALONG], points[n, STATE], points[n, LEG] = along[i], state, leg
            points[n, FIRST_M] = points[n, LAST_M] = along[i]
            weights[n - base], off_path, leg = 1.0, 0, SEEN
            n += 1
            # Pool pings that are no further on than noise would put them (isotonic regression).
            while n - 1 > movable:
                a, b = n - 2, n - 1
                gone, taken = (
                    points[b, ALONG] - points[a, ALONG],
                    points[b, FIRST] - points[a, LAST],
                )
                share = weights[b - base] / (weights[a - base] + weights[b - base])
                spread = noise_m * np.sqrt(1 / weights[a - base] + 1 / weights[b - base])
                if gone > min(constants.pooled_sigmas * spread, constants.moving_ms * taken):
                    break
                points[a, ALONG] += share * gone
                points[a, LAST], points[a, STATE] = points[b, LAST], STANDING
                points[a, LAST_M] = points[b, LAST_M]
                weights[a - base] += weights[b - base]
                n -= 1
        if found.ends_seen[trip, 1]:
            if leg == SEEN and (last == end - 1 or t[last + 1] - t[last] > gap_s):
                leg = UNSEEN
            points[n, FIRST] = points[n, LAST] = reached
            points[n, ALONG], points[n, STATE], points[n, LEG] = length, AT_REST, leg
            n += 1
        found.bounds[trip + 1] = n
