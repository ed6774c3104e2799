import subprocess
import sys

import numpy as np
import pytest

from transit_assets.trajectories import legs
from transit_assets.trajectories.constants import Constants
from transit_assets.trajectories.habits import dwell_priors, usual_habits
from transit_assets.trajectories.learning import _noise
from transit_assets.trajectories.tracks import Pings

HABITS = usual_habits(np.array([0.0, 400.0, 800.0]), Constants())


@pytest.mark.parametrize(("spread_s", "held", "hold_s"), [(1, 0, 16), (2, 0.5, 30), (8, 1, 2)])
def test_a_legs_times_have_a_total_chance_of_one(spread_s, held, hold_s):
    # Otherwise the likelihood would favour whichever habits give them more.
    leg, peak = legs.Leg(20.0, spread_s, held, hold_s), legs.t_peak(HABITS)
    with pytest.MonkeyPatch.context() as plain:
        for name in ("_raised", "hold_odds"):
            plain.setattr(legs, name, getattr(legs, name).py_func)
        chances = [legs.density.py_func(t, leg, HABITS, peak) for t in np.arange(-100, 900, 0.25)]
    assert sum(chances) / 4 == pytest.approx(1, abs=0.002)


def test_half_of_the_prior_is_below_the_usual_dwell():
    below = np.cumsum(dwell_priors(HABITS._replace(usual_dwell_s=np.array([20.5])), 900))
    assert below[[0, 20, 900]] == pytest.approx([0, 0.5, 1], abs=0.005)


@pytest.mark.parametrize("noise_m", [5, 10])
def test_noise_is_learnt_from_a_bus_that_mostly_creeps_or_drives(noise_m):
    rng = np.random.default_rng(0)
    x = np.cumsum(rng.uniform(0, 150, 3000) * (rng.random(3000) < 0.7))
    east, north = rng.normal(0, noise_m, (2, 3000))
    pings = Pings(np.array([0, 3000]), np.arange(3000) * 30.0, x + east, north, x * np.nan, None)
    # The candidates are 19% apart, and creeping looks a little like noise.
    assert _noise(pings, Constants()) == pytest.approx(noise_m, rel=0.3)


def test_a_kernel_is_compiled_again_when_a_file_beside_it_changes(tmp_path):
    (tmp_path / "loop.py").write_text(
        "from part import SIZE\nfrom transit_assets.trajectories.kernel import kernel\n"
        "@kernel\ndef size():\n    return SIZE\n"
    )
    run = f"import sys; sys.path.append({str(tmp_path)!r}); import loop; print(loop.size())"
    for size in ("1", "22"):
        (tmp_path / "part.py").write_text(f"SIZE = {size}")
        assert subprocess.check_output([sys.executable, "-c", run], text=True).strip() == size
