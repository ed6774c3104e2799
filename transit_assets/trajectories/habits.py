"""What is learnt about a pattern, and the prior on dwell that follows from it."""

from typing import NamedTuple

import numpy as np

from transit_assets.trajectories.constants import Constants
from transit_assets.trajectories.kernel import Array

CITY_SPEED_MS = 50 / 3.6
"""The usual limit in towns, for a pattern on which no bus was seen to move."""


class Habits(NamedTuple):
    """What buses do on one pattern."""

    stops_m: Array
    berth_m: Array
    """Where buses stand at each stop, along the path."""
    berth_spread_m: Array
    stopping_share: Array
    usual_dwell_s: Array
    cruise_ms: Array
    """On each link between two stops."""
    held_s: Array
    """The mean time for which traffic has held a bus, by the start of each stretch."""
    noise_m: float
    """Of a standing bus's position."""
    acceleration_ms2: float
    """Speeding up or braking."""
    pace_error: float
    """Of an unhindered bus's running time, as a share of it."""
    dwell_spread: float
    """The standard deviation of the logarithm of a stop's dwells."""
    constants: Constants = Constants()


LEARNT = Habits._fields[:-1]


def usual_habits(stops_m: Array, constants: Constants) -> Habits:
    """Those of a pattern that has not been run."""
    each, stretch_m = np.ones(len(stops_m)), constants.stretch_m
    return Habits(
        stops_m=stops_m,
        berth_m=stops_m,
        berth_spread_m=constants.berth_spread_m * each,
        stopping_share=constants.stopping_share * each,
        usual_dwell_s=constants.usual_dwell_s * each,
        cruise_ms=CITY_SPEED_MS * each[1:],
        held_s=np.arange(0, stops_m[-1] + 2 * stretch_m, stretch_m) * constants.held_s_per_m,
        noise_m=constants.least_noise_m,
        acceleration_ms2=constants.acceleration_ms2,
        pace_error=constants.pace_error,
        dwell_spread=constants.dwell_spread,
        constants=constants,
    )


def dwell_priors(usual_s: Array, spread: float, constants: Constants, longest_s: int) -> Array:
    """By usual dwell, the chance of each whole number of seconds.

    A few stands last far longer, as for a wheelchair or at a timing point. Those are Pareto.
    """
    seconds, long = np.arange(1.0, longest_s + 1), constants.long_stands
    times = seconds / usual_s[:, None]
    usual = log_dwell_density(np.log(times) / spread) / spread
    priors = np.zeros((len(times), longest_s + 1))
    priors[:, 1:] = ((1 - long) * usual + long * (times > 1) / times) / seconds
    return priors


def log_dwell_density(z: Array) -> Array:
    """The normal, with a variance of 1. This form is chosen with the `Constants`."""
    return np.exp(-z * z / 2) / np.sqrt(2 * np.pi)
