"""A ready-made table of drivers and periods."""

import numpy as np
import pandas as pd
import pytest

from tests.building import built
from transit_assets.studies import open_project
from transit_assets.studies.base.predicting import predict_file
from transit_assets.studies.driver_risk.people import is_education, is_sex
from transit_assets.warehouse.runner import read_states

SETTINGS = """
timezone = "Europe/Paris"
[sources.driver_periods]
files = ["periods.csv"]
columns = { driver_id = "Badge", period_start = "Month", accidents = "Crashes", exposure = "Hours" }
[driver_risk]
trials = 0
test_from = 2024-10-01
"""


@pytest.fixture(scope="module")
def panel(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("panel"), np.random.default_rng(0)
    drivers = pd.DataFrame(
        {
            "Badge": [f"P{number:04}" for number in range(400)],
            "Gender": rng.choice(["F", "M"], 400),
            "Age": rng.integers(22, 65, 400),
        }
    )
    months = pd.DataFrame({"Month": pd.date_range("2024-01-01", periods=12, freq="MS")})
    rows = drivers.merge(months, how="cross")
    rows["Hours"] = rng.integers(100, 200, len(rows))
    rows["Night share"] = rng.random(len(rows)).round(2)
    rows["rate"] = rng.integers(15, 20, len(rows))
    rows["Crashes"] = rng.poisson(rows["Hours"] * 2e-4 * np.exp(3 * rows["Night share"]))
    rows["Repair cost"] = rows["Crashes"] * rng.integers(100, 900, len(rows))
    rows.to_csv(folder / "periods.csv", index=False)
    (folder / "transit.toml").write_text(SETTINGS)
    with built(folder) as con:
        features = con.execute("from features.driver_risk_features").df()
        return folder, rows, features, read_states(con)["driver_risk_backtest"].facts


def test_history_is_that_of_earlier_periods(panel):
    _, rows, features, _ = panel
    own = rows[rows["Badge"] == "P0007"]
    last = features[features["driver_id"] == "P0007"].sort_values("period_start").iloc[-1]
    assert last["earlier_accidents"] == own["Crashes"][:-1].sum()
    assert last["earlier_exposure"] == own["Hours"][:-1].sum()


def test_sex_and_what_restates_the_outcome_are_left_out(panel):
    training = panel[3]
    assert {name.lower().replace(" ", "_") for name in training["left_out"]} == {
        "earlier_exposure",  # with nobody joining or leaving, it only tells the date
        "gender",
        "repair_cost",
    }
    assert "night" in training["facts"]["leading"][0].lower()
    assert {"Sex: F", "Age: under 30"} <= {group["group"] for group in training["facts"]["groups"]}


def test_scores_are_for_the_30_days_after_the_last_period(panel):
    folder, rows, _, _ = panel
    scores = pd.read_parquet(folder / "exports" / "driver_risk_scores.parquet")
    assert set(scores["as_of"]) == {pd.Timestamp("2025-01-01", tz="Europe/Paris")}
    usual = rows[rows["Badge"] == "P0007"]["Hours"][-3:].median()
    assert scores.set_index("driver_id")["exposure"]["P0007"] == pytest.approx(usual * 30 / 31)


def test_a_mistyped_year_does_not_become_the_latest_period(panel, tmp_path):
    rows = panel[1].query("Badge < 'P0030'").copy()
    rows.loc[8, "Month"] = pd.Timestamp("2025-09-01")
    rows.to_csv(tmp_path / "periods.csv", index=False)
    (tmp_path / "transit.toml").write_text(SETTINGS)
    with built(tmp_path, "driver_risk_outlook") as con:
        query = "select period_start::date::text, count(*) from features.driver_risk_outlook"
        assert con.execute(f"{query} group by all").fetchall() == [("2025-01-01", 30)]


def test_predict_gives_source_rows_their_history_and_agrees_with_the_backtest(panel, tmp_path):
    folder, rows, _, _ = panel
    asked = rows[rows["Month"] >= "2024-10-01"].drop(columns=["Crashes", "Repair cost"])
    asked.to_csv(tmp_path / "asked.csv", index=False)
    out = tmp_path / "out.parquet"
    predict_file(open_project(folder), "driver_risk", tmp_path / "asked.csv", out, explain=False)
    backtest = pd.read_parquet(folder / "exports" / "driver_risk_backtest.parquet")
    expected = backtest.sort_values(["driver_id", "period_start"])["probability"]
    assert list(pd.read_parquet(out)["probability"]) == pytest.approx(list(expected), rel=1e-4)


def test_sex_and_education_are_known_by_name_or_by_value():
    numbers = pd.Series([0, 1])
    assert all(is_sex(name, numbers) for name in ("DrivGender", "sexe", "is_male", "driversex"))
    assert is_sex("G", pd.Series(["Male", "Female"]))
    assert not is_sex("Essex depot", numbers)
    assert not is_sex("Size", pd.Series(["S", "M", "L"]))
    assert is_education("Educational level")
    assert not is_education("scheduled_hours")
