"""Where traffic holds a pattern's buses, so that a red light near a stop is not taken for dwell.

Pings come at all times alike, so they gather where time is spent. What a stretch has beyond the
time needed to drive through it is time for which buses were held there.
"""

import numpy as np

from transit_assets.trajectories.habits import Habits
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.ragged import row_of, shrunk
from transit_assets.trajectories.tracks import ALONG, FIRST, LAST, LEG, SEEN, Tracks


def with_traffic(habits: Habits, trips: Array, spent_s: Array, ping_s: float) -> Habits:
    """From what `time_spent` gives."""
    constants, stretch_m = habits.constants, habits.constants.stretch_m
    middles, links = (np.arange(len(trips)) + 0.5) * stretch_m, len(habits.cruise_ms)
    link = np.clip(np.searchsorted(habits.stops_m, middles) - 1, 0, links - 1)
    stop = np.rint(np.interp(middles, habits.berth_m, np.arange(links + 1))).astype(int)
    away, share = np.abs(middles - habits.berth_m[stop]), habits.stopping_share[stop]
    on_street = away > constants.at_stop_m
    trips, spent_s = trips * on_street, spent_s * on_street
    ramp_ms = np.sqrt(2 * habits.acceleration_ms2 * np.maximum(away, constants.at_stop_m))

    def driving_s(cruise_ms: Array) -> Array:
        speed = cruise_ms[link]
        return trips * stretch_m * (share / np.minimum(speed, ramp_ms) + (1 - share) / speed)

    # Where stops come more often than pings, no pair of pings shows the cruising speed. But it is
    # at least enough to cover the street in the time spent there. A count of n pings there has
    # a mean of n + 1 and as much variance, and one standard deviation is allowed for.
    needed = np.bincount(link, driving_s(habits.cruise_ms), links)
    pings = np.bincount(link, spent_s, links) / ping_s + 1
    cruise_ms = habits.cruise_ms * np.maximum(needed / (ping_s * (pings + np.sqrt(pings))), 1)

    excess_s = spent_s - driving_s(cruise_ms)
    prior_trips = constants.traffic_prior_trips * ping_s
    own_s = max(excess_s.sum(), 0) / max(trips.sum(), 1)
    usual_s = float(shrunk(own_s, trips.mean(), constants.held_s_per_m * stretch_m, prior_trips))
    held_s = on_street * shrunk(excess_s / np.maximum(trips, 1), trips, usual_s, prior_trips)
    held_s = np.maximum(held_s, constants.least_held * usual_s)
    return habits._replace(cruise_ms=cruise_ms, held_s=np.append(0, np.cumsum(held_s)))


def time_spent(tracked: Tracks, habits: Habits) -> tuple[Array, Array]:
    """How many trips were seen through each stretch, and their seconds in it."""
    points, size = tracked.points[: tracked.bounds[-1]], len(habits.held_s) - 1
    stretch = np.clip(points[:, ALONG] // habits.constants.stretch_m, 0, size - 1).astype(int)
    is_leg = (np.diff(row_of(tracked.bounds)) == 0) & (points[1:, LEG] == SEEN)
    entered, left = (np.bincount(side, is_leg, size) for side in (stretch[:-1], stretch[1:]))
    # A point stands for its own time, and for half of the leg on either side of it.
    half_legs = is_leg * (points[1:, FIRST] - points[:-1, LAST]) / 2
    seconds = points[:, LAST] - points[:, FIRST]
    seconds[:-1] += half_legs
    seconds[1:] += half_legs
    return np.cumsum(entered - left) + left, np.bincount(stretch, seconds, size)
