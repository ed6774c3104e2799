"""What a pattern's reference trips say about its path, its speeds and its stops."""

from typing import Any

import numpy as np
import pyarrow as pa

from transit_assets.trajectories import dwells
from transit_assets.trajectories.berths import with_berths
from transit_assets.trajectories.cleaning import TOP_SPEED_MS
from transit_assets.trajectories.constants import Constants
from transit_assets.trajectories.dwells import EVIDENCE
from transit_assets.trajectories.habits import Habits, usual_habits
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.network import NEAR_M
from transit_assets.trajectories.paths import Path, learnt_path
from transit_assets.trajectories.patterns import Course, Pattern, Plan
from transit_assets.trajectories.priors import with_priors
from transit_assets.trajectories.ragged import medians, row_of, shrunk
from transit_assets.trajectories.timing import distances_along, pings_of, tracks_on
from transit_assets.trajectories.tracks import Pings, Tracks
from transit_assets.trajectories.traffic import time_spent, with_traffic

NOISES_M = np.geomspace(NEAR_M / 256, NEAR_M / 4, 25)
"""From finer than any receiver to the most that keeps pings on their path."""
BY_LIKELIHOOD = ("acceleration_ms2", "pace_error")


def learn_pattern(plan: Plan, trips: pa.Table, gap_s: float) -> Pattern:
    constants = Constants()
    if not len(trips):
        return Pattern(plan.course, usual_habits(plan.course.stops_m, constants))
    plane = plan.course.plane
    pings = pings_of(trips, plane)
    course = learnt_course(plan, pings, constants)
    path = course.on(plane)
    habits = usual_habits(course.stops_m, constants)
    return Pattern(course, learnt_habits(habits, path, pings, distances_along(path, pings), gap_s))


def learnt_course(plan: Plan, pings: Pings, constants: Constants) -> Course:
    """The shape, or else the line through the pings."""
    if plan.course.source != "stops":
        return plan.course
    plane, noise_m = plan.course.plane, _noise(pings, constants)
    # The scatter of a standing bus's pings would lengthen the path.
    standing_m = constants.pooled_sigmas * np.sqrt(2) * noise_m
    kept = np.r_[True, np.hypot(np.diff(pings.x), np.diff(pings.y)) > standing_m]
    kept[pings.bounds[:-1]] = kept[pings.bounds[1:] - 1] = True
    bounds = np.r_[0, np.cumsum(kept)][pings.bounds]
    t, x, y = pings.t[kept], pings.x[kept], pings.y[kept]
    return Course.of(learnt_path(plan.stops(plane), bounds, t, x, y, noise_m), plane)


def learnt_habits(habits: Habits, path: Path, pings: Pings, along: Array, gap_s: float) -> Habits:
    """The trips are timed twice: to find the berths, and then the dwells at them."""
    constants, ping_s = habits.constants, _interval_s(pings)
    habits = habits._replace(
        noise_m=_noise(pings, constants), cruise_ms=_cruising(pings, along, habits)
    )
    tracked = tracks_on(path, pings, along, habits, gap_s)
    spent = time_spent(tracked, habits)
    # Until the berths are known, no place that might be one counts as a red light.
    unsure = habits._replace(
        berth_spread_m=np.hypot(habits.berth_spread_m, constants.misplaced_m),
        constants=constants._replace(at_stop_m=constants.berth_reach_m),
    )
    habits = with_berths(habits, dwells.visits(tracked, with_traffic(unsure, *spent, ping_s)))
    habits = _likelier(with_traffic(habits, *spent, ping_s), tracked)

    # Every trip loses time at the same bends and queues, which would add up to proof of a long
    # dwell. With slower and vaguer running, the proof must come from pings at the berth.
    wary = habits._replace(
        cruise_ms=habits.cruise_ms * constants.wary_speed, pace_error=constants.wary_pace_error
    )
    lengths = np.zeros((len(tracked.ends_seen), len(habits.stops_m), dwells.CLASSES))
    visits = dwells.visits(tracked, wary, lengths)
    return with_priors(with_berths(habits, visits), visits, lengths)


def _interval_s(pings: Pings) -> float:
    return float(np.median(np.diff(pings.t)[np.diff(row_of(pings.bounds)) == 0]))


def _steps(pings: Pings, constants: Constants) -> tuple[Array, Array]:
    """Pairs of a trip's pings that are some seconds apart, however often it pings."""
    lag = int(np.ceil(constants.step_s / _interval_s(pings)))
    trip = row_of(pings.bounds)
    earlier = np.flatnonzero(trip[:-lag] == trip[lag:])
    return earlier, earlier + lag


def _noise(pings: Pings, constants: Constants) -> float:
    """The likeliest, if a standing bus's steps are Rayleigh and a slow one's are of any length."""
    a, b = _steps(pings, constants)
    apart = np.hypot(pings.x[b] - pings.x[a], pings.y[b] - pings.y[a])
    counts, edges = np.histogram(apart, int(NEAR_M), (0, NEAR_M))
    standing = -np.diff(np.exp(-((edges / (2 * NOISES_M[:, None])) ** 2)))
    shares = np.linspace(0, 1, 10, endpoint=False)[:, None, None]
    likelihood = np.log(shares * standing + (1 - shares) / len(counts)) @ counts
    return max(float(NOISES_M[likelihood.max(axis=0).argmax()]), constants.least_noise_m)


def _cruising(pings: Pings, along: Array, habits: Habits) -> Array:
    """Each link's speed between pings where the bus was least hindered."""
    constants, links = habits.constants, len(habits.cruise_ms)
    a, b = _steps(pings, constants)
    speed = (along[b] - along[a]) / (pings.t[b] - pings.t[a])
    moving = (speed > constants.moving_ms) & (speed < TOP_SPEED_MS)
    if not moving.any():
        return habits.cruise_ms
    speed, middle = speed[moving], (along[a] + along[b])[moving] / 2
    link = np.clip(np.searchsorted(habits.stops_m, middle) - 1, 0, links - 1)
    own, counts = medians(link, speed, links, constants.cruise_quantile)
    usual = float(np.quantile(speed, constants.cruise_quantile))
    return shrunk(own, counts, usual, constants.prior_visits)


def _likelier(habits: Habits, tracked: Tracks) -> Habits:
    """Move each habit's logarithm, by at most a step, to where the pings are likeliest."""
    constants = habits.constants
    trips = -(-constants.trial_visits // len(habits.stops_m))
    some = Tracks(tracked.bounds[: trips + 1], tracked.points, tracked.ends_seen[:trips])

    def likelihood(trial: Habits) -> float:
        # A normal prior on each logarithm settles what the pings leave open.
        moved = np.log([getattr(trial, n) / getattr(constants, n) for n in BY_LIKELIHOOD])
        moved /= (constants.acceleration_spread, constants.start_spread)
        return np.nansum(dwells.visits(some, trial)[:, :, EVIDENCE]) - moved @ moved / 2

    def scaled(name: str, steps: float) -> dict[str, Any]:
        return {name: float(getattr(habits, name) * constants.likelihood_step**steps)}

    here = likelihood(habits)
    found: dict[str, Any] = {}
    for name in BY_LIKELIHOOD:
        less, more = (likelihood(habits._replace(**scaled(name, way))) for way in (-1, 1))
        slope, bend = (more - less) / 2, 2 * here - less - more
        # The top of the parabola through the three.
        found |= scaled(name, slope / bend if bend > abs(slope) else np.sign(slope))
    return habits._replace(**found)
