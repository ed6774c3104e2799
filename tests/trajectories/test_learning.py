import numpy as np
import pytest

from transit_assets.trajectories import dwells
from transit_assets.trajectories.berths import with_berths
from transit_assets.trajectories.constants import Constants
from transit_assets.trajectories.habits import dwell_priors, usual_habits
from transit_assets.trajectories.learning import _noise
from transit_assets.trajectories.priors import with_priors
from transit_assets.trajectories.tracks import Pings

STOPS = 12
HABITS = usual_habits(400.0 * np.arange(STOPS), Constants())


@pytest.mark.parametrize("noise_m", [5, 10])
def test_noise_is_learnt_from_a_bus_that_mostly_creeps_or_drives(noise_m):
    rng = np.random.default_rng(0)
    x = np.cumsum(rng.uniform(0, 150, 3000) * (rng.random(3000) < 0.7))
    east, north = rng.normal(0, noise_m, (2, 3000))
    pings = Pings(np.array([0, 3000]), np.arange(3000) * 30.0, x + east, north, x * np.nan, None)
    # The candidates are 19% apart, and creeping looks a little like noise.
    assert _noise(pings, Constants()) == pytest.approx(noise_m, rel=0.3)


@pytest.mark.parametrize(
    ("stands_m", "berth_m"),
    [
        ([-31, -29, -30, -28, -32], -30),
        ([25, 1, -1], 0),
        ([1, -1, 0, 22, 21, 20], 0),  # Those beyond are at a red light.
        ([], 0),
    ],
)
def test_a_berth_moves_to_stands_that_agree_and_not_part_way(stands_m, berth_m):
    visits = np.full((6, STOPS, 5), np.nan)
    visits[:, :, dwells.BERTH] = HABITS.stops_m
    visits[:, 3, dwells.BERTH] += stands_m + [np.nan] * (6 - len(stands_m))
    moved = with_berths(HABITS, visits).berth_m - HABITS.stops_m
    assert moved[3] == pytest.approx(berth_m, abs=3) and not np.delete(moved, 3).any()


def learnt_from(by_second, habits=HABITS):
    """`by_second` is the posterior of each visit's dwell, by trip and stop."""
    visits = np.full((*by_second.shape[:2], 5), np.nan)
    visits[:, :, dwells.CHANCE] = by_second.sum(axis=2)
    lengths = by_second @ np.eye(dwells.CLASSES)[dwells.CLASS_OF]
    return with_priors(habits, visits, lengths)


def test_dwells_that_were_seen_give_each_stop_its_own_median_and_their_spread():
    rng = np.random.default_rng(0)
    medians = np.r_[60, np.full(STOPS - 1, 20)]
    seconds = medians * np.exp(rng.laplace(0, 0.4 / np.sqrt(2), (60, STOPS)))
    exact = HABITS._replace(constants=Constants(shared_error=0.01))
    learnt = learnt_from(np.eye(len(dwells.CLASS_OF))[np.rint(seconds).astype(int)], exact)
    assert learnt.usual_dwell_s == pytest.approx(medians, rel=0.15)
    assert learnt.dwell_spread == pytest.approx(0.4, rel=0.15)


@pytest.mark.parametrize(("usual_s", "spread"), [(8, 0.3), (30, 1)])
def test_visits_that_only_repeat_the_prior_teach_no_more_than_none(usual_s, spread):
    habits = HABITS._replace(usual_dwell_s=np.full(STOPS, usual_s), dwell_spread=spread)
    prior = dwell_priors(habits.usual_dwell_s, spread, habits.constants, len(dwells.CLASS_OF) - 1)
    vague = np.tile(prior / prior.sum(axis=1, keepdims=True), (100, 1, 1))
    learnt, unseen = learnt_from(vague, habits), learnt_from(vague[:0])
    assert learnt.usual_dwell_s == pytest.approx(unseen.usual_dwell_s)
    assert learnt.dwell_spread == pytest.approx(unseen.dwell_spread)
