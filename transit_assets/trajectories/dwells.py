"""When a bus reached and left each stop, from the few pings around it.

For each stop, every account of those pings is weighed: the bus passed, or it stood where one of
them is, or it stood between two of them. An account is likely if its running times fit a bus that
brakes and accelerates, its dwell fits the stop's prior, and its berth is where buses stand there.
Arrival and departure are the medians of the posterior, on a grid of whole seconds.
"""

from typing import Any

import numpy as np

from transit_assets.trajectories.habits import Habits, dwell_priors
from transit_assets.trajectories.kernel import ONE, ZERO, Array, inlined, kernel
from transit_assets.trajectories.legs import TINY, density, held_by, hold_odds, leg_of, t_peak
from transit_assets.trajectories.tracks import (
    ALONG,
    AT_REST,
    FIRST,
    FIRST_M,
    LAST,
    LAST_M,
    LEG,
    MOVING,
    SEEN,
    STANDING,
    STATE,
    Tracks,
)

NOWHERE, NO_POINT = 1e9, -ONE
ARRIVAL, DEPARTURE, BERTH, CHANCE, EVIDENCE = range(5)
PASSED = -1.0
CLASS_OF = np.unique(np.rint(4 * np.log2(np.arange(1, 513))), return_inverse=True)[1]
"""Whole seconds of dwell, in classes that are about a fifth longer each."""
CLASSES = int(CLASS_OF[-1]) + 1


def visits(tracks: Tracks, habits: Habits, lengths: Array | None = None) -> Array:
    """By trip and stop: arrival, departure, berth if seen, chance of a stand, log likelihood.

    The chance of each class of dwell is added to `lengths`, by trip and stop.
    """
    lengths = np.zeros((0, 0, 0)) if lengths is None else lengths
    found = np.full((len(tracks.ends_seen), len(habits.stops_m), 5), np.nan)
    points = tracks.points[: tracks.bounds[-1]].copy()
    # No dwell outlasts a stand and the legs on either side of it.
    stands, legs = points[:, LAST] - points[:, FIRST], points[1:, FIRST] - points[:-1, LAST]
    longest = stands.max(initial=0) + 2 * legs[points[1:, LEG] == SEEN].max(initial=0)
    priors = dwell_priors(
        habits.usual_dwell_s, habits.dwell_spread, habits.constants, int(longest) + 2
    )
    grid = np.zeros((5, int(points[:, LAST].max(initial=0)) + 3))
    _visits(tracks.bounds, points, habits, t_peak(habits), priors, grid, found, lengths)
    return found


def berth_density(metres: Any, spread_m: float) -> Any:
    """Of a stand, or an array of them, so far from the berth: t with two degrees of freedom."""
    return 1 / (np.sqrt(2 + (metres / spread_m) ** 2) ** 3 * spread_m)


_berth_density = inlined(berth_density)


@inlined
def _t2_below(z: float) -> float:
    """The t distribution with two degrees of freedom: the one with no costly function in it."""
    return 0.5 + 0.5 * z / np.sqrt(2 + z * z)


@inlined
def _elsewhere(
    points: Array, first: int, last: int, before: int, after: int, berth: float, rested: float,
    stop: int, habits: Habits, peak: float,
) -> float:  # fmt: skip
    """The likelihood of the points from `first` to `last`, but for those around the stand."""
    chance, noise = 1.0, habits.noise_m
    speed = (habits.cruise_ms[stop - 1] + habits.cruise_ms[stop]) / 2
    for i in range(first, last + 1):
        if before < i < after:
            continue
        along = points[i, ALONG]
        # The more time a bus spends on a metre, the likelier that a ping finds it there. That the
        # first point is where it is, is given.
        if points[i, STATE] == STANDING:
            held_s = held_by(along + noise, habits) - held_by(along - noise, habits)
            stood = points[i, LAST] - points[i, FIRST]
            chance *= held_s / (2 * noise) * hold_odds(stood, habits.constants.hold_s, habits)
        elif points[i, STATE] != AT_REST and i > first:
            away = min(abs(along - berth), abs(along - rested)) + noise
            chance /= np.sqrt(min(speed**2, 2 * habits.acceleration_ms2 * away))
        if i < last and i != before:
            behind, ahead = (berth, NOWHERE) if i >= after else (rested, berth)
            leg = leg_of(points, i, i + 1, berth, behind, ahead, stop, habits)
            chance *= density(points[i + 1, FIRST] - points[i, LAST], leg, habits, peak)
    return chance


@inlined
def _not_at_rest(seconds: float, away_m: float, habits: Habits) -> float:
    """The odds that a ping so far from the berth was these seconds from the stand, not in it."""
    driven_m = habits.acceleration_ms2 * seconds**2 / 2
    return np.exp((away_m**2 - (driven_m - away_m) ** 2) / (2 * habits.noise_m**2))


@inlined
def _leeway_s(away_m: float, habits: Habits) -> float:
    """The seconds beyond which those odds are negligible."""
    driven_m = max(away_m, 0.0) + habits.noise_m * np.sqrt(-2 * np.log(habits.constants.negligible))
    return np.sqrt(2 * driven_m / habits.acceleration_ms2)


@inlined
def _stand(
    points: Array, before: int, after: int, berth: float, rested: float, weight: float,
    stop: int, habits: Habits, peak: float, prior: Array, grid: Array,
) -> float:  # fmt: skip
    """Add one account's posterior of arrival and departure to `grid`, and give its weight."""
    left, seen = points[before, LAST], points[after, FIRST]
    earliest, latest = int(left) + 1, int(np.ceil(seen)) - 1
    stood, stirred, last_arrival, first_departure = seen, left, latest, earliest
    short_m, past_m = 0.0, 0.0
    if after - before == 2:
        # A ping within its noise of the berth may have been just before or after the stand.
        stood, stirred = points[before + 1, FIRST], points[before + 1, LAST]
        short_m, past_m = berth - points[before + 1, FIRST_M], points[before + 1, LAST_M] - berth
        last_arrival = min(int(stood + _leeway_s(short_m, habits)), latest)
        first_departure = max(int(np.ceil(stirred - _leeway_s(past_m, habits))), earliest)

    # Slices from 0 let the compiler work on several seconds at once.
    coming, going = grid[3, earliest : last_arrival + 1], grid[4, first_departure : latest + 1]
    leg = leg_of(points, before, NO_POINT, berth, rested, berth, stop, habits)
    for n in range(len(coming)):
        coming[n] = density(earliest + n - left, leg, habits, peak)
    for second in range(int(stood) + 1, last_arrival + 1):
        grid[3, second] *= _not_at_rest(second - stood, short_m, habits)
    leg = leg_of(points, NO_POINT, after, berth, berth, NOWHERE, stop, habits)
    for n in range(len(going)):
        going[n] = density(seen - first_departure - n, leg, habits, peak)
    for second in range(first_departure, int(np.ceil(stirred))):
        grid[4, second] *= _not_at_rest(stirred - second, past_m, habits)

    total, likeliest = 0.0, 0.0
    for came in coming:
        likeliest = max(likeliest, came)
    for arrival in range(earliest, last_arrival + 1):
        if grid[3, arrival] < habits.constants.negligible * likeliest:
            continue
        row, came, soonest = 0.0, weight * grid[3, arrival], max(first_departure, arrival + 1)
        goes, departures = grid[4, soonest : latest + 1], grid[1, soonest:]
        priors, dwells = prior[soonest - arrival :], grid[2, soonest - arrival :]
        for n in range(min(len(goes), len(priors))):
            chance = came * goes[n] * priors[n]
            dwells[n] += chance
            departures[n] += chance
            row += chance
        grid[0, arrival] += row
        total += row
    return total


@inlined
def _berth(
    points: Array, before: int, after: int, low: float, high: float, stop: int, habits: Habits
) -> tuple[float, float]:
    """Where a bus stood, at a point or between two, and how likely a berth that is."""
    middle, spread = habits.berth_m[stop], habits.berth_spread_m[stop]
    if after - before == 2:
        berth, is_moving = points[before + 1, ALONG], points[before + 1, STATE] == MOVING
        odds = habits.constants.moving_at_berth if is_moving else 1.0
        return berth, odds * _berth_density(berth - middle, spread)
    lower = _t2_below((max(points[before, ALONG] + habits.noise_m, low) - middle) / spread)
    upper = _t2_below((min(points[after, ALONG] - habits.noise_m, high) - middle) / spread)
    if upper - lower < habits.constants.negligible:
        return middle, 0.0
    half = lower + upper - 1
    return middle + spread * half * np.sqrt(2 / (1 - half**2)), upper - lower


@inlined
def _median(weights: Array, first: int, last: int, total: float) -> float:
    """The middle second. It also clears the weights."""
    found, below = first, 0.0
    for second in range(first, last + 1):
        if below < total / 2:
            found = second
        below += weights[second]
        weights[second] = 0.0
    return float(found)


@kernel
def _visits(
    bounds: Array, points: Array, habits: Habits, peak: float,
    priors: Array, grid: Array, found: Array, lengths: Array,
) -> None:  # fmt: skip
    berths, stops, reach = habits.berth_m, len(habits.stops_m), habits.constants.berth_reach_m
    for trip in range(len(bounds) - 1):
        first, end, rested = bounds[trip], bounds[trip + 1], -NOWHERE
        for stop in range(1, stops - 1 if end - first > 1 else 0):
            low = max(berths[stop] - reach, (berths[stop - 1] + berths[stop]) / 2)
            high = min(berths[stop] + reach, (berths[stop + 1] + berths[stop]) / 2)
            while first + 2 < end and points[first + 1, ALONG] < low:
                first += 1
            last = first + 1
            while last + 1 < end and points[last, ALONG] <= high:
                last += 1
            # Of the legs around the stop, only those on which the bus was seen count.
            crossing = first
            while crossing + 1 < last and points[crossing + 1, ALONG] < habits.stops_m[stop]:
                crossing += 1
            start, finish = points[crossing, ALONG], points[crossing + 1, ALONG]
            if points[crossing + 1, LEG] != SEEN or finish < habits.stops_m[stop]:
                continue
            if start > habits.stops_m[stop] and points[crossing, STATE] != AT_REST:
                continue
            first += points[first + 1, LEG] != SEEN
            last -= points[last, LEG] != SEEN

            share = habits.stopping_share[stop]
            passing = (1 - share) * _elsewhere(
                points, first, last, end, end, NOWHERE, rested, stop, habits, peak
            )
            stopping, best, best_berth, resumes, seen_at = 0.0, 0.0, berths[stop], first, np.nan
            for account in range(2 * (last - first) - 1):
                before = first + account // 2
                after = before + 1 + account % 2
                berth, weight = _berth(points, before, after, low, high, stop, habits)
                if weight == 0:
                    continue
                weight *= share * _elsewhere(
                    points, first, last, before, after, berth, rested, stop, habits, peak
                )
                weight = _stand(
                    points, before, after, berth, rested, weight,
                    stop, habits, peak, priors[stop], grid,
                )  # fmt: skip
                stopping += weight
                if weight > best:
                    best, best_berth, resumes = weight, berth, after
                    seen_at = berth if account % 2 else np.nan

            visit = found[trip, stop]
            earliest, latest = int(points[first, LAST]), int(points[last, FIRST]) + 1
            total = stopping + passing + TINY
            for second in range(latest - earliest + 1 if len(lengths) else 0):
                length = CLASS_OF[min(second, len(CLASS_OF) - 1)]
                lengths[trip, stop, length] += grid[2, second] / total
            arrival = _median(grid[0], earliest, latest, stopping)
            departure = _median(grid[1], earliest, latest, stopping)
            dwell = _median(grid[2], ZERO, latest - earliest, stopping)
            # The three medians need not add up, and dwell's is the one to keep.
            visit[ARRIVAL] = arrival + np.trunc((departure - arrival - dwell) / 2)
            visit[DEPARTURE] = visit[ARRIVAL] + dwell
            visit[CHANCE], visit[EVIDENCE] = stopping / total, np.log(total)
            if stopping > passing:
                # The next stop's story starts from this departure.
                first, rested, visit[BERTH] = resumes - 1, best_berth, seen_at
                points[first, FIRST] = points[first, LAST] = min(
                    visit[DEPARTURE], points[resumes, FIRST]
                )
                points[first, ALONG], points[first, STATE] = best_berth, AT_REST
            else:
                # The time of passing is read off the trajectory, once the stands are known.
                visit[ARRIVAL] = visit[DEPARTURE] = PASSED
