"""How long a bus takes from one place to another, as it brakes, accelerates and is held up."""

from math import gamma
from typing import NamedTuple

import numpy as np

from transit_assets.trajectories.habits import Habits
from transit_assets.trajectories.kernel import Array, inlined
from transit_assets.trajectories.tracks import ALONG, AT_REST, STANDING, STATE

TINY = 1e-300


class Leg(NamedTuple):
    """The time from one place to another: a t distribution, and with some chance a hold too."""

    usual_s: float
    spread_s: float
    skew_s: float
    """The variance grows by this for each second late: a bus can lose more time than it gains."""
    held: float
    hold_s: float


def t_peak(habits: Habits) -> float:
    """The t distribution's density at 0."""
    power = habits.constants.tail_power
    return gamma(power) / gamma(power - 0.5) / np.sqrt((2 * power - 1) * np.pi)


@inlined
def _raised(base: float, power: int) -> float:
    """To the power of 1, 2, 4, 8 or 16, in a way that runs on several numbers at once."""
    base *= base if power >= 2 else 1.0
    base *= base if power >= 4 else 1.0
    base *= base if power >= 8 else 1.0
    return base * (base if power >= 16 else 1.0)


@inlined
def _lost(distance: float, speed: float, acceleration: float) -> float:
    """The seconds lost, against cruising, within this distance of a stand."""
    if distance >= speed**2 / (2 * acceleration):
        return speed / (2 * acceleration)
    distance = max(distance, 0.0)
    return np.sqrt(2 * distance / acceleration) - distance / speed


@inlined
def hold_odds(seconds: float, mean_s: float, habits: Habits) -> float:
    """The density of a hold's length, as a share of that at 0."""
    power = habits.constants.tail_power
    scale = (power - 1) * mean_s
    return _raised(scale / (scale + max(seconds, 0.0)), power)


@inlined
def density(seconds: float, leg: Leg, habits: Habits, peak: float) -> float:
    """Of a leg taking this long. `peak` is `t_peak`."""
    power, late = habits.constants.tail_power, seconds - leg.usual_s
    freedom = 2 * power - 1
    scale = freedom * (leg.spread_s**2 + leg.skew_s * late)
    bell = _raised(scale / (scale + late * late), power)
    # The area under the bell, to second order in its skew.
    widened = 3 / 8 * freedom / (freedom - 2) * (leg.skew_s / leg.spread_s) ** 2
    width = leg.spread_s / peak * (1 + widened)
    # A held bus's density rises as a free one's does, and falls as holds do.
    held = (hold_odds(late, leg.hold_s, habits) if late > 0 else bell) / (width / 2 + leg.hold_s)
    return (1 - leg.held) * bell / width + leg.held * held + habits.constants.glitches


@inlined
def held_by(distance: float, habits: Habits) -> float:
    """The mean time for which traffic has held a bus that has come this far."""
    held_s, place = habits.held_s, max(distance / habits.constants.stretch_m, 0.0)
    i = min(int(place), len(held_s) - 2)
    return held_s[i] + (place - i) * (held_s[i + 1] - held_s[i])


@inlined
def leg_of(
    points: Array, a: int, b: int, berth: float, rested: float, rests: float,
    stop: int, habits: Habits,
) -> Leg:  # fmt: skip
    """From point `a` to `b`, for a bus that stood at `rested` and will at `rests`.

    An end whose number is negative is at the berth.
    """
    start, leaves = (points[a, ALONG], points[a, STATE]) if a >= 0 else (berth, AT_REST)
    end, reaches = (points[b, ALONG], points[b, STATE]) if b >= 0 else (berth, AT_REST)
    rested, rests = start if leaves >= STANDING else rested, end if reaches >= STANDING else rests
    speed = habits.cruise_ms[stop - 1 if start + end < 2 * habits.berth_m[stop] else stop]
    rate, noise, hold_s = habits.acceleration_ms2, habits.noise_m, habits.constants.hold_s
    lost = _lost(end - rested, speed, rate) - _lost(start - rested, speed, rate)
    lost += _lost(rests - start, speed, rate) - _lost(rests - end, speed, rate)
    usual = (end - start) / speed + lost
    # Braking and accelerating take twice the time that they lose, and vary less than cruising.
    driving = max(usual, TINY)
    loose = 1 - habits.constants.ramp_sureness * min(max(2 * lost / driving, 0.0), 1.0)
    skew = (habits.pace_error * loose) ** 2 * driving
    blur = 2 * noise**2 / min(speed**2, 2 * rate * (abs(end - start) + noise))
    spread = np.sqrt(habits.constants.clock_error_s**2 + skew * driving + blur)

    # Holds come at random along the street, and a later stop within the leg is one more.
    mean_s = held_by(max(start, end) + noise, habits) - held_by(start - noise, habits)
    free = np.exp(-mean_s / hold_s)
    for later in range(stop + 1, len(habits.stops_m) - 1):
        if habits.berth_m[later] - habits.berth_spread_m[later] > end:
            break
        free *= 1 - habits.stopping_share[later]
        mean_s += habits.stopping_share[later] * (habits.usual_dwell_s[later] + speed / rate)
    if leaves == STANDING or reaches == STANDING:
        return Leg(usual, spread, skew, 1.0, mean_s + hold_s)
    return Leg(usual, spread, skew, 1 - free, max(mean_s / max(1 - free, TINY), hold_s))
