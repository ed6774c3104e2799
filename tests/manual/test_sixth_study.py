import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from tests.building import TRANSIT, exported
from tests.manual.reading import ROOT

PLACES = {"py": "transit_assets/studies", "sql": "dbt_like_sql/features", "yml": "expectations"}


def test_the_manuals_example_needs_only_to_be_listed(tmp_path):
    checkout, project = tmp_path / "checkout", tmp_path / "project"
    for name in ("transit_assets", "dbt_like_sql", "expectations"):
        shutil.copytree(ROOT / name, checkout / name)
    for kind, place in PLACES.items():
        for path in (ROOT / "docs" / "example").glob(f"*.{kind}"):
            shutil.copy(path, checkout / place)
    listing = checkout / "transit_assets" / "studies" / "__init__.py"
    listing.write_text(
        listing.read_text().replace('"driver_risk",', '"driver_risk", "withdrawals",')
    )

    random = np.random.default_rng(0)
    brakes = random.random(2_000) < 0.3
    defects = {
        "reported_at": pd.date_range("2024-01-01", periods=2_000, freq="3h"),
        "system": np.where(brakes, "brakes", "doors"),
        "outcome": np.where(
            random.random(2_000) < np.where(brakes, 0.8, 0.1), "withdrawn", "stayed"
        ),
    }
    project.mkdir()
    pd.DataFrame(defects).to_csv(project / "defects.csv", index=False)
    (project / "transit.toml").write_text(
        'timezone = "UTC"\n[sources.defects]\nfiles = ["defects.csv"]\n[withdrawals]\ntrials = 1'
    )
    command = [*TRANSIT, "run", "-C", project]
    subprocess.run(
        command, cwd=checkout, env=os.environ | {"PYTHONPATH": str(checkout)}, check=True
    )

    chances = exported(project, "withdrawals_scores").sort_values("line")["probability_withdrawn"]
    assert (chances[brakes].mean(), chances[~brakes].mean()) == pytest.approx((0.8, 0.1), abs=0.06)
    assert "clearly beats the baseline" in (project / "report.html").read_text("utf-8")
