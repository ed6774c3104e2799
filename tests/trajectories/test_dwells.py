import subprocess
import sys

import numpy as np
import pytest

from transit_assets.trajectories import legs
from transit_assets.trajectories.constants import Constants
from transit_assets.trajectories.habits import dwell_priors, usual_habits

HABITS = usual_habits(np.array([0.0, 400.0, 800.0]), Constants(glitches=0.0))


@pytest.mark.parametrize(
    ("spread_s", "skew_s", "held", "hold_s"),
    [(1, 0, 0, 16), (2, 0.1, 0.5, 30), (4, 0.8, 0, 9), (8, 0, 1, 2)],
)
def test_a_legs_times_have_a_total_chance_of_one(spread_s, skew_s, held, hold_s):
    # Otherwise the likelihood would favour whichever habits give them more.
    leg, peak = legs.Leg(20.0, spread_s, skew_s, held, hold_s), legs.t_peak(HABITS)
    with pytest.MonkeyPatch.context() as plain:
        for name in ("_raised", "hold_odds"):
            plain.setattr(legs, name, getattr(legs, name).py_func)
        chances = [
            legs.density.py_func(t, leg, HABITS, peak)
            for t in np.arange(0 if skew_s else -100, 900, 0.25)
        ]
    assert sum(chances) / 4 == pytest.approx(1, abs=0.005 if skew_s else 0.002)


def test_half_of_the_usual_stands_are_below_the_usual_dwell():
    below = np.cumsum(dwell_priors(np.array([20.5]), 0.5, Constants(long_stands=0.1), 2050))
    # Of the long stands, which begin there, a hundredth are over 100 times as long.
    assert below[[0, 20, 2050]] == pytest.approx([0, 0.45, 0.999], abs=0.003)


def test_a_kernel_is_compiled_again_when_a_file_beside_it_changes(tmp_path):
    (tmp_path / "loop.py").write_text(
        "from part import SIZE\nfrom transit_assets.trajectories.kernel import kernel\n"
        "@kernel\ndef size():\n    return SIZE\n"
    )
    run = f"import sys; sys.path.append({str(tmp_path)!r}); import loop; print(loop.size())"
    for size in ("1", "22"):
        (tmp_path / "part.py").write_text(f"SIZE = {size}")
        assert subprocess.check_output([sys.executable, "-c", run], text=True).strip() == size
