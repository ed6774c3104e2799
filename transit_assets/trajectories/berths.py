"""Where a pattern's buses stand at each stop, from the stands in which a ping fell."""

import numpy as np

from transit_assets.trajectories.dwells import BERTH, berth_density
from transit_assets.trajectories.habits import Habits
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.ragged import medians, shrunk

T2_MEDIAN = np.sqrt(2 / 3)
"""Of the absolute value of the distribution that berths follow."""


def with_berths(habits: Habits, visits: Array) -> Habits:
    constants, offsets = habits.constants, visits[:, :, BERTH] - habits.stops_m
    seen = np.isfinite(offsets)
    stop, offsets = np.nonzero(seen)[1], offsets[seen]
    usual = float(np.median(np.append(offsets, 0)))
    berths = usual + _likeliest(habits, stop, offsets - usual)
    astray = np.abs(offsets - berths[stop]) / T2_MEDIAN
    spread = max(np.median(np.append(astray, constants.berth_spread_m)), habits.noise_m)
    return habits._replace(
        berth_m=np.maximum.accumulate(habits.stops_m + berths),
        berth_spread_m=shrunk(*medians(stop, astray, len(berths)), spread, constants.prior_visits),
    )


def _likeliest(habits: Habits, stop: Array, offsets: Array) -> Array:
    """Each stop's posterior median, to the metre.

    The tails are long, so a few stands that agree move a berth all the way, and a stray one
    hardly at all. A mean would put it between a berth and a red light, where no bus stands.
    """
    constants, reach = habits.constants, int(habits.constants.berth_reach_m)
    places, spread = np.arange(-reach, reach + 1), max(constants.berth_spread_m, habits.noise_m)
    counts = np.zeros((len(habits.stops_m), len(places)))
    np.add.at(counts, (stop, np.clip(np.rint(offsets), -reach, reach).astype(int) + reach), 1)
    odds = berth_density(places[:, None] - places, spread) + constants.stray_stands / len(places)
    prior = berth_density(places, constants.misplaced_m)
    logs = np.einsum("sp,pb->sb", counts, np.log(odds)) + np.log(prior)
    below = np.exp(logs - logs.max(axis=1, keepdims=True)).cumsum(axis=1)
    return places[(below > below[:, -1:] / 2).argmax(axis=1)]
