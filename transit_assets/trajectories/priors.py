"""How often and how long buses stand at each stop, by a hierarchical model of its visits.

A visit's dwell is seldom seen, so its estimate is partly the prior's own, and would only confirm
it. What counts here is the visit's likelihood: its posterior, with the prior divided out. Each
stop's usual dwell is drawn from the pattern's, as far as the stops are found to differ.
"""

import numpy as np

from transit_assets.trajectories.constants import Constants
from transit_assets.trajectories.dwells import CHANCE, CLASS_OF, CLASSES
from transit_assets.trajectories.habits import Habits, dwell_priors
from transit_assets.trajectories.kernel import Array, kernel
from transit_assets.trajectories.legs import TINY
from transit_assets.trajectories.ragged import shrunk

# The candidates. A spread is the standard deviation of a logarithm.
USUAL_S = np.geomspace(4, 256, 31)
SPREADS = np.geomspace(0.2, 1.6, 7)
BETWEEN_STOPS = np.geomspace(0.05, 0.8, 5)


def with_priors(habits: Habits, visits: Array, lengths: Array) -> Habits:
    """From what `dwells.visits` gave for these habits."""
    constants, chance = habits.constants, visits[:, :, CHANCE]
    seen, stands = np.isfinite(chance).sum(axis=0), np.nansum(chance, axis=0)
    # Laplace's rule of succession, so that neither stopping nor passing is ever ruled out.
    share = (stands.sum() + 1) / (seen.sum() + 2)

    candidates = np.hstack([_by_class(USUAL_S, spread, constants).T for spread in SPREADS])
    odds = lengths / _by_class(habits.usual_dwell_s, habits.dwell_spread, constants)
    likelihood = np.ones((len(seen), candidates.shape[1]))
    _multiply(likelihood, odds, chance, candidates.copy(), np.empty(candidates.shape[1]))
    likelihood = _blurred(likelihood.reshape(len(seen), len(SPREADS), -1), constants)
    usual_s, spread = _posterior(likelihood, constants)
    return habits._replace(
        stopping_share=shrunk(stands / np.maximum(seen, 1), seen, share, constants.prior_visits),
        usual_dwell_s=usual_s,
        dwell_spread=spread,
    )


def _by_class(usual_s: Array, spread: float, constants: Constants) -> Array:
    """By usual dwell, the chance of each class of dwell."""
    by_second = dwell_priors(usual_s, spread, constants, len(CLASS_OF) - 1)
    chances = np.add.reduceat(by_second, np.searchsorted(CLASS_OF, range(CLASSES)), axis=1)
    return chances / chances.sum(axis=1, keepdims=True) + TINY


@kernel
def _multiply(likelihood: Array, odds: Array, chance: Array, candidates: Array, one: Array) -> None:
    """Multiply each stop's likelihood of each candidate by that of each of its visits."""
    for trip in range(len(odds)):
        for stop in range(len(likelihood)):
            if np.isnan(chance[trip, stop]):
                continue
            one[:] = 1 - chance[trip, stop]
            for length in range(len(candidates)):
                weight = odds[trip, stop, length]
                for n in range(len(one) if weight else 0):
                    one[n] += weight * candidates[length, n]
            total = TINY
            for n in range(len(one)):
                one[n] *= likelihood[stop, n]
                total += one[n]
            for n in range(len(one)):
                likelihood[stop, n] = one[n] / total


def _blurred(likelihood: Array, constants: Constants) -> Array:
    """A bend beside a stop misleads every visit alike, so no number of them is proof."""
    blur = np.exp(-((np.log(USUAL_S[:, None] / USUAL_S) / constants.shared_error) ** 2) / 2)
    return np.einsum("swm,um->swu", likelihood, blur / blur.sum(axis=1, keepdims=True))


def _posterior(likelihood: Array, constants: Constants) -> tuple[Array, float]:
    """Each stop's usual dwell, and the spread: geometric means over all the candidates.

    The axes are the stop (s), the spread (w), the spread between stops (b), the pattern's usual
    dwell (p) and the stop's (u).
    """
    logs = np.log(USUAL_S)
    drawn = np.exp(-np.sqrt(2) * np.abs(logs[:, None] - logs) / BETWEEN_STOPS[:, None, None])
    drawn /= drawn.sum(axis=2, keepdims=True)
    each = np.einsum("swu,bpu->swbp", likelihood, drawn) + TINY
    moved = (
        np.log(SPREADS / constants.dwell_spread)[:, None, None] ** 2
        + np.log(BETWEEN_STOPS / constants.between_stops)[:, None] ** 2
        + np.log(USUAL_S / constants.usual_dwell_s) ** 2
    )
    weights = np.log(each).sum(axis=0) - moved / (2 * constants.start_spread**2)
    weights = np.exp(weights - weights.max())
    weights /= weights.sum()
    usual = (np.einsum("swbp,bpu->swu", weights / each, drawn) * likelihood).sum(axis=1)
    return np.exp(usual @ logs), float(np.exp(weights.sum(axis=(1, 2)) @ np.log(SPREADS)))
