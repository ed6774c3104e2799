"""The numbers in the model of arrival and dwell that neither follow from physics nor are learnt.

`python -m benchmarks.dwell_constants` chooses every one, by one rule, on simulated buses and on
the pings of Washington, Toronto and Brooklyn. It reads no door sensor. Change none by hand.
"""

from typing import NamedTuple


class Constants(NamedTuple):
    # Reading the pings.
    closest_pings_s: float = 8.0
    """A ping sooner than this after the last is passed over."""
    standing_ms: float = 0.5
    """A bus that reports less is standing."""
    moving_ms: float = 2.0
    """A bus that reports or shows more is moving."""
    moving_at_berth: float = 0.016
    """The odds that a bus which stands reports that it is moving."""
    pooled_sigmas: float = 2.0
    """Pings within this many standard errors of each other are one stand."""
    least_noise_m: float = 1.4
    """Some receivers repeat a standing bus's position, and so show no noise."""
    step_s: float = 8.0
    """Speed and noise are measured between pings at least this far apart."""
    cruise_quantile: float = 0.95
    """Of those speeds, the one at which an unhindered bus runs."""

    # Weighing the accounts of a stop.
    berth_reach_m: float = 45.0
    """A stand further than this from the usual berth is not at the stop."""
    long_stands: float = 0.12
    """The share of stands that are not of the usual kind."""
    clock_error_s: float = 1.0
    """The spread of any running time, however short."""
    glitches: float = 0.0001
    """Any second has this chance of ending a leg, since a ping's time or place may be wrong."""
    ramp_sureness: float = 0.45
    """The share by which braking and accelerating vary less than cruising."""
    hold_s: float = 16.0
    """How long traffic holds a bus, each time that it does."""
    tail_power: int = 4
    """The densities of running times (t) and of holds (Lomax) fall off by this power."""
    negligible: float = 0.1
    """A berth or a second of arrival that is less likely than this is not weighed."""

    # Where traffic holds buses.
    stretch_m: float = 32.0
    """Holds are counted by stretches of this length."""
    at_stop_m: float = 64.0
    """Time spent this near a berth says nothing about traffic."""
    traffic_prior_trips: float = 0.25
    """The pattern's mean weighs as this many trips, for each second between pings."""
    least_held: float = 0.25
    """Any stretch, as at a stop, holds buses for at least this share of the pattern's mean."""

    # Learning.
    trial_visits: int = 50
    """How many visits the likelihood is measured on."""
    likelihood_step: float = 1.5
    """The factor by which it may move acceleration and the spread of running times."""
    acceleration_ms2: float = 1.0
    """Where its learning starts from."""
    start_spread: float = 1.0
    """The standard deviation of the logarithm of a pattern's habit, around its starting value."""
    acceleration_spread: float = 0.25
    """The same for acceleration, which riders' comfort keeps much alike everywhere."""
    misplaced_m: float = 4.0
    """The scale of the distance from a published stop to its berth."""
    stray_stands: float = 0.25
    """The odds that a stand near a stop is not at its berth."""
    wary_speed: float = 0.7
    """While dwells are learnt, buses are taken to cruise at this share of their speed."""
    wary_pace_error: float = 0.4
    """And their running times to have this spread."""
    shared_error: float = 0.2
    """The spread of the error that all of a stop's dwells share."""
    between_stops: float = 0.2
    """Where the learning of the spread between stops' usual dwells starts from."""
    prior_visits: float = 8.0
    """A stop's own visits count against this many of the usual ones."""

    # Where the other `Habits` start from: the medians of the three cities' patterns.
    berth_spread_m: float = 1.7
    stopping_share: float = 0.55
    usual_dwell_s: float = 13.0
    held_s_per_m: float = 0.017
    pace_error: float = 0.28
    dwell_spread: float = 0.57
