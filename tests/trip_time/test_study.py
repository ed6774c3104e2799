import shutil

import pandas as pd
import pytest
from typer.testing import CliRunner

from tests.building import built, exported
from tests.trip_time.made_up import ZONE, trips, write_project
from transit_assets.cli.main import app
from transit_assets.modeling.registry import Registry
from transit_assets.simulation import operator
from transit_assets.simulation.scenario import Scenario
from transit_assets.studies import open_project
from transit_assets.studies.base.predicting import predict_file

PREDICTIONS = ["predicted_s", "p10_s", "p90_s"]
ROUTES = [("1", 1800), ("2", 3000)]


def coverage(rows):
    return rows["run_time_s"].between(rows["p10_s"], rows["p90_s"]).mean()


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """35 steady days to learn from, then 14 to test on, in which every trip is 30% quicker."""
    rows = pd.concat([trips(35, routes=ROUTES), trips(14, first_day=35, routes=ROUTES, factor=0.7)])
    folder = write_project(
        tmp_path_factory.mktemp("trips"), rows, "trials = 0\ntest_from = 2025-02-10"
    )
    with built(folder, "trip_time"):
        return folder


@pytest.fixture(scope="module")
def scorer(trained):
    return Registry(open_project(trained), "trip_time").champion().scorer()


def test_the_model_and_its_intervals_follow_a_shift(trained):
    backtest = exported(trained, "trip_time_backtest")
    assert len(backtest) == 14 * 42 * 2
    settled = backtest[backtest["actual_trip_start"] >= pd.Timestamp("2025-02-12", tz=ZONE)]
    # Noise alone is 3.2%, and 6.8% to a model that does not know each bus's pace.
    assert (settled["predicted_s"] / settled["run_time_s"] - 1).abs().mean() < 0.05
    assert 0.76 <= coverage(backtest) <= 0.84


def test_every_model_is_on_the_leaderboard(trained):
    board = exported(trained, "model_leaderboard").query("split == 'test'")
    figures = board.pivot(index="model", columns="metric", values="value")
    papers = ["linear_regression", "nearest_neighbours", "xgboost", "lstm", "gru"]
    others = ["forest_bagging", "adaboost", "linear_stacking", "lightgbm", "catboost"]
    assert figures[["mae_s", "rmse_s", "r2", "fit_s", "predict_s"]].notna().all(axis=None)
    assert (figures.loc[papers + others, "mae_s"] < figures.loc["baseline", "mae_s"] / 4).all()
    assert figures.loc["baseline", "wilcoxon_p"] < 0.001
    assert figures["mae_s"].min() < figures["ahead_mae_s"].max() < figures.loc["baseline", "mae_s"]


def test_every_way_of_predicting_agrees(trained, scorer, tmp_path):
    rows = pd.read_csv(trained / "trips-1.csv").tail(90).drop(columns="run_time_s")
    rows.to_csv(tmp_path / "new.csv", index=False)
    out = tmp_path / "out.parquet"
    predict_file(open_project(trained), "trip_time", tmp_path / "new.csv", out, explain=False)
    backtest = exported(trained, "trip_time_backtest").sort_values("line").tail(90)
    scores = exported(trained, "trip_time_scores").sort_values("line").tail(90)
    one_by_one = pd.concat([scorer.score(rows.iloc[[at]]) for at in range(3)])
    for other in (pd.read_parquet(out), scorer.score(rows), scores, one_by_one):
        expected = backtest[PREDICTIONS].to_numpy()[: len(other)]
        assert other[PREDICTIONS].to_numpy() == pytest.approx(expected, rel=1e-5)


def test_a_new_route_gets_its_scheduled_time_or_a_wide_interval(scorer):
    rows = pd.DataFrame({"route_id": "new", "actual_trip_start": ["2025-02-25 12:00:00"] * 2})
    rows["schedule_trip_start"] = ["2025-02-25 12:00:00", None]
    rows["schedule_trip_end"] = ["2025-02-25 13:30:00", None]
    scheduled, unknown = scorer.score(rows).itertuples()
    assert scheduled.predicted_s == pytest.approx(5400, rel=0.1)
    assert 0.7 * 1800 < unknown.predicted_s < 0.7 * 3000
    assert unknown.p90_s / unknown.p10_s > 2


def test_a_row_needs_an_actual_or_a_scheduled_departure(scorer):
    noon = "2025-02-25 12:00:00"
    times = {"actual_trip_start": [noon, None, "soon"], "schedule_trip_start": [None, noon, None]}
    actual, scheduled, neither = scorer.score(pd.DataFrame(times).assign(route_id="1"))[
        "predicted_s"
    ]
    assert actual == scheduled == pytest.approx(0.7 * 1800, rel=0.1)
    assert pd.isna(neither)


def test_forecasts_follow_another_shift_with_no_retrain(trained, tmp_path):
    folder = shutil.copytree(trained, tmp_path / "copy")
    trips(4, first_day=49, routes=ROUTES, factor=1.3).to_csv(folder / "trips-2.csv", index=False)
    assert CliRunner().invoke(app, ["score", "-C", str(folder)]).exit_code == 0
    forecasts, scores = (exported(folder, f"trip_time_{n}") for n in ("forecasts", "scores"))
    assert set(forecasts["model_version"]) == {1}
    assert len(forecasts) == 7 * 14 * 2
    noon = forecasts[forecasts["departs_at"].dt.tz_convert(ZONE).dt.hour == 12]
    expected = noon["route_id"].map(dict(ROUTES)) * 1.3
    assert list(noon["predicted_s"]) == pytest.approx(list(expected), rel=0.12)
    assert (len(scores), scores["scored_at"].nunique()) == (53 * 42 * 2, 2)


def test_a_young_network_gets_the_baseline_for_its_timetable_and_is_told_why(tmp_path):
    operator.write_project(tmp_path, Scenario(routes=2, days=7, sources=("gtfs", "trips")))
    with built(tmp_path, "trip_time"):
        forecasts = exported(tmp_path, "trip_time_forecasts")
    assert "28 days of trips, and there are 7" in (tmp_path / "report.html").read_text("utf-8")
    # The coming week has the timetable of the last, in which every trip ran.
    truth = pd.read_parquet(tmp_path / "truth" / "trips.parquet")
    assert sorted(forecasts["trip_id_scheduled"]) == sorted(truth["trip_id_scheduled"])
    assert forecasts["pattern_id"].nunique() == truth["pattern"].nunique()
    actual = truth.groupby("trip_id_scheduled")["run_time_s"].mean()
    assert (forecasts["predicted_s"] / forecasts["trip_id_scheduled"].map(actual)).between(
        0.8, 1.25
    ).mean() > 0.98
