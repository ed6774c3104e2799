"""Chooses the dwell model's constants: `python -m benchmarks.dwell_constants`.

The loss gives equal weight to simulated buses, whose arrivals, dwells and stands are known, and to
real ones, whose left-out pings are predicted. Each constant has a wide ladder of values and starts
from its middle rung. In turn, each climbs for as long as that lowers the loss by `TOLERANCE`, until
none moves. One that costs time takes the cheaper rung unless that raises the loss by `WORTH_TIME`.
The form of the prior on dwell is chosen in the same turns. Those that only say where learning
starts from are set before each turn to what it finds in the real cities.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache
from unittest.mock import patch

import numpy as np
from scipy import stats

from benchmarks import dwell_cases, dwell_towns
from benchmarks.dwell_cases import Case
from benchmarks.measure import show
from transit_assets.studies.stop_visits.settings import StopVisits
from transit_assets.trajectories import curves, dwells, habits
from transit_assets.trajectories.constants import Constants
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.learning import learnt_course, learnt_habits
from transit_assets.trajectories.timing import distances_along, tracks_on
from transit_assets.trajectories.tracks import Tracks

TOLERANCE, WORTH_TIME = 0.002, 0.005
SEEDS = 4
GAP_S = StopVisits().long_gap_s


def ladder(least: float, most: float, factor: float = 2) -> list[float]:
    rungs = round(np.log(most / least) / np.log(factor)) + 1
    return [float(f"{value:.2g}") for value in np.geomspace(least, most, rungs)]


ROOT_2 = np.sqrt(2)
LADDERS: dict[str, list] = {
    "acceleration_ms2": ladder(0.25, 4, ROOT_2),
    "cruise_quantile": [0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99],
    "long_stands": ladder(1 / 256, 1 / 4),
    "clock_error_s": ladder(0.125, 8),
    "glitches": ladder(1e-7, 0.01, 10),
    "hold_s": ladder(2, 128),
    "berth_reach_m": ladder(8, 128, ROOT_2),
    "least_noise_m": ladder(0.25, 16, ROOT_2),
    "pooled_sigmas": ladder(0.5, 8, ROOT_2),
    "standing_ms": ladder(0.0625, 4),
    "moving_ms": ladder(0.25, 16),
    "moving_at_berth": ladder(1 / 4096, 1, 4),
    "step_s": ladder(1, 64),
    "tail_power": [2, 4, 8, 16],
    "stretch_m": ladder(4, 256),
    "at_stop_m": ladder(8, 128, ROOT_2),
    "traffic_prior_trips": ladder(1 / 64, 4),
    "least_held": ladder(1 / 64, 4),
    "prior_visits": ladder(0.25, 64),
    "ramp_sureness": [0.0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9],
    "likelihood_step": [1.1, 1.2, 1.5, 2.0, 3.0, 5.0, 9.0],
    "start_spread": ladder(1 / 8, 8),
    "acceleration_spread": ladder(1 / 32, 1 / 2),
    "misplaced_m": ladder(1, 64),
    "stray_stands": ladder(1 / 64, 4, 4),
    "wary_speed": [0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0],
    "wary_pace_error": ladder(0.1, 0.8, ROOT_2),
    "shared_error": ladder(0.05, 0.8, ROOT_2),
    "between_stops": ladder(0.05, 0.8),
    # These cost time, the more the higher the rung.
    "closest_pings_s": ladder(1, 16)[::-1],
    "negligible": ladder(1e-5, 0.1, 10)[::-1],
    "trial_visits": [50, 100, 200, 400, 800],
}
COSTLY = list(LADDERS)[-3:]
STARTS = {
    "berth_spread_m": lambda learnt: np.median(learnt.berth_spread_m),
    "stopping_share": lambda learnt: np.mean(learnt.stopping_share),
    "usual_dwell_s": lambda learnt: np.median(learnt.usual_dwell_s),
    "held_s_per_m": lambda learnt: learnt.held_s[-1] / learnt.stops_m[-1],
    "pace_error": lambda learnt: learnt.pace_error,
    "dwell_spread": lambda learnt: learnt.dwell_spread,
}
FIRST_STARTS = dict(zip(STARTS, (10.0, 0.5, 10.0, 0.01, 0.1, 1.0), strict=True))
"""Orders of magnitude. Learning from them `RESTARTS` times over forgets them."""
RESTARTS = 5


def _standard(distribution):
    """Its density, with a median of 0 and a variance of 1."""
    z = np.linspace(-60, 60, 12001)
    scale = distribution.std()
    density = scale * distribution.pdf(distribution.median() + scale * z)
    return lambda at: density[np.clip(np.rint(100 * at).astype(int) + 6000, 0, 12000)]


FORMS = {
    "log-normal": _standard(stats.norm()),
    "log-logistic": _standard(stats.logistic()),
    "log-Laplace": _standard(stats.laplace()),
    "Weibull": _standard(stats.gumbel_l()),
    "Fréchet": _standard(stats.gumbel_r()),
}
"""Of dwell, each as the density of its logarithm."""


class Trial:
    """A case on its path, which is learnt again only at the start of each turn."""

    def __init__(self, case: Case, constants: Constants) -> None:
        self.case = case
        self.path = learnt_course(case.plan, case.pings, constants).on(case.plan.course.plane)
        self.along = distances_along(self.path, case.pings)
        self.whole_along = distances_along(self.path, case.whole) if case.whole else None

    def learnt(self, constants: Constants) -> habits.Habits:
        usual = habits.usual_habits(self.path.stops_m, constants)
        return learnt_habits(usual, self.path, self.case.pings, self.along, GAP_S)

    def errors(self, constants: Constants) -> dict[str, Array]:
        case, learnt = self.case, self.learnt(constants)
        tracked = tracks_on(self.path, case.pings, self.along, learnt, GAP_S)
        visits = dwells.visits(tracked, learnt)
        if case.whole:
            times = np.split(case.whole.t, case.whole.bounds[1:-1])
            at = np.concatenate(
                [_places(tracked, visits, learnt, *pair) for pair in enumerate(times)]
            )
            first, last = self.path.stops_m[[1, -2]]
            under_way = (self.whole_along > first) & (self.whole_along < last)
            scored = under_way & case.left_out & np.isfinite(at)
            return {"position_m": np.abs(at - self.whole_along)[scored]}
        assert case.truth is not None
        curves.trajectories(tracked, visits, learnt)  # for the times of passing
        ours, truth = np.nan_to_num(visits[:, 1:-1, :2]), case.truth[:, 1:-1]
        dwell, true_dwell = np.diff(ours)[..., 0], np.diff(truth)[..., 0]
        stood = true_dwell > 0
        longer = (dwell - true_dwell)[stood]
        ranks = stats.rankdata([dwell[stood], true_dwell[stood]], axis=1) / stood.sum()
        return {
            "arrival_s": np.abs(ours - truth)[stood][:, 0],
            "dwell_s": np.abs(longer),
            "net_dwell_s": np.abs(longer - np.median(longer)),
            "dwell_rank": np.abs(ranks[0] - ranks[1]),
            "mistaken": ((dwell > 0) != stood).ravel(),
        }


def _places(tracked: Tracks, visits: Array, learnt: habits.Habits, trip: int, t: Array) -> Array:
    """Where a trip was at these times, with each stand where it was seen.

    A stored trajectory stands at the published stop. Scoring that would reward calling a stand
    anything but dwell.
    """
    seen = visits[trip, 1:-1, dwells.BERTH]
    stands_m = np.r_[0, np.where(np.isnan(seen), learnt.berth_m[1:-1], seen), learnt.stops_m[-1]]
    own = Tracks(tracked.bounds[trip : trip + 2], tracked.points, tracked.ends_seen[[trip]])
    knots = curves.trajectories(own, visits[[trip]], learnt._replace(stops_m=stands_m)).knots
    return np.interp(t, *knots.T) if len(knots) else t * np.nan


def figures(trials: list[Trial], constants: Constants) -> dict[str, dict[str, float]]:
    """By group, the mean of its cases' typical errors: the geometric mean of 1 + error, less 1."""
    found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        for name, errors in trial.errors(constants).items():
            found[trial.case.group][name].append(np.expm1(np.log1p(errors * 1.0).mean()))
    return {group: {n: float(np.mean(v)) for n, v in own.items()} for group, own in found.items()}


def loss_of(found: dict[str, dict[str, float]]) -> float:
    """A change of 0.01 is one of 1% in every error. A share mistaken counts from 1%."""
    logs = {
        group: np.mean([np.log(value + 0.01) for value in own.values()])
        for group, own in found.items()
    }
    return float(logs.pop("real") + np.mean(list(logs.values()))) / 2


def tell(name: str, chosen: object, tried: dict) -> None:
    others = (f"{value}: {tried[value] - tried[chosen]:+.1%}" for value in sorted(tried))
    show(name, str(chosen), ", ".join(others))


def with_real_starts(cases: list[Case], constants: Constants) -> Constants:
    """Learning starts from the median of what it ends at on the real patterns, with every ping."""
    trials = [Trial(replace(c, pings=c.whole), constants) for c in cases if c.whole][::2]
    for _ in range(RESTARTS):
        learnt = [trial.learnt(constants) for trial in trials]
        middles = {name: np.median(list(map(of, learnt))) for name, of in STARTS.items()}
        constants = constants._replace(**{n: float(f"{v:.2g}") for n, v in middles.items()})
    for name in STARTS:
        show(name, str(getattr(constants, name)), "the median of the real patterns")
    return constants


def turn(cases: list[Case], constants: Constants, form: str) -> tuple[Constants, str]:
    trials = [Trial(case, constants) for case in cases]

    @cache
    def loss(constants: Constants, form: str) -> float:
        with patch.object(habits, "log_dwell_density", FORMS[form]):
            return loss_of(figures(trials, constants))

    for name, rungs in LADDERS.items():
        at = start = rungs.index(getattr(constants, name))
        tried = {rungs[at]: loss(constants, form)}
        for way in (-1, 1):
            needed = way * WORTH_TIME if name in COSTLY else TOLERANCE
            while 0 <= at + way < len(rungs) and (at - start) * way >= 0:
                value = rungs[at + way]
                tried[value] = loss(constants._replace(**{name: value}), form)
                if not tried[value] < tried[rungs[at]] - needed:
                    break
                at += way
        constants = constants._replace(**{name: rungs[at]})
        tell(name, rungs[at], tried)
    tried = {other: loss(constants, other) for other in FORMS}
    form = min(tried, key=lambda other: tried[other] - TOLERANCE * (other == form))
    tell("prior on dwell", form, tried)
    return constants, form


def middle() -> Constants:
    middles = {name: rungs[len(rungs) // 2] for name, rungs in LADDERS.items()}
    return Constants(**FIRST_STARTS, **middles)


def main() -> None:
    real = dwell_cases.real()
    cases = [case for seed in range(SEEDS) for case in dwell_towns.simulated(seed)] + real
    before, chosen = None, (middle(), next(iter(FORMS)))
    while chosen != before:
        print("\n| constant | chosen | loss at the values tried |\n|---|---|---|")
        with patch.object(habits, "log_dwell_density", FORMS[chosen[1]]):
            before = with_real_starts(cases, chosen[0]), chosen[1]
        chosen = turn(cases, *before)
    constants, form = chosen
    print(f"\n{constants}, {form}\nThose in the code are the same: {constants == Constants()}")


if __name__ == "__main__":
    main()
