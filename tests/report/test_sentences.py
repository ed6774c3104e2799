"""What each study's section says, from a few rows with known figures."""

from types import SimpleNamespace

import pandas as pd
import pytest

from tests.route_health.street import Trip, health, section, tables
from transit_assets.modeling.networks.network import Edge
from transit_assets.studies.crash_network.findings import actions, firm_factors
from transit_assets.studies.crash_severity.findings import factors_doubt
from transit_assets.studies.trip_time.findings import schedule_answer
from transit_assets.warehouse import runner, sql
from transit_assets.warehouse.database import connect


def test_an_edge_that_may_be_chance_is_not_in_the_networks_answer():
    edges = [Edge("alcohol", "severity", True, 0.96), Edge("light", "severity", True, 0.05)]
    network, factors = SimpleNamespace(edges=edges), {"light": {}, "alcohol": {}}
    assert list(firm_factors(network, factors)) == ["alcohol"]


def test_the_networks_action_quotes_the_records_and_not_the_network():
    def reply(worst, records, low):
        figures = {"intervals": {"Fatal": (low, 1)}, "overall": {"Fatal": 0.01}}
        return SimpleNamespace(records=records, record_counts={"Fatal": worst}, **figures)

    # 10% against 20 in 1,000.
    [action] = actions({"belt": {"worn": reply(10, 900, 0), "off": reply(10, 100, 0.05)}}, "Fatal")
    assert 'belt is "off": 10 of their 100 records are at the worst level, 5.0 times' in action


def test_factors_of_a_rare_level_or_a_weak_model_are_doubted():
    assert "only 101" in factors_doubt("Fatal", 101, 0.85)
    assert "58% of the time" in factors_doubt("Fatal", 2_000, 0.58)
    assert factors_doubt("Fatal", 2_000, 0.85) == ""


def bands(**columns):
    named = {"name": "Route 1", "day_type": "Weekday", "band": "09:00-15:00"}
    return pd.DataFrame(named | columns)


def test_the_share_of_overruns_counts_thin_bands_too():
    # 3 of 30 trips and 10 of 10.
    rows = bands(trips=[30, 10], on_time_share_now=[0.9, 0])
    assert schedule_answer(rows, 85).startswith("32% of 40 trips took longer")


def test_a_time_to_schedule_is_rounded_up_and_a_thin_one_says_so():
    rows = bands(trips=[3], on_time_share_now=None, recommended_min=74.4, recovery_min=6.0)
    assert schedule_answer(rows, 85).endswith(
        "on weekdays (Route 1): allow 75 min, and 6 more for recovery. That rests on only 3 trips."
    )


def test_one_day_of_pings_is_not_called_a_usual_day(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "run_checks", lambda *table: [])
    knots = [(0, 0), (30, 300), (390, 300), (428, 680), (460, 1000)]
    with health(tmp_path, tables([Trip("8:00", knots)])) as con:
        found = section(tmp_path, con)
    assert "1 trip lost 0.1 hours on 3 March 2025: 100% at stops" in found.answer
    assert "can be compared once" in found.changes[0]
    assert "rests on 1 trip in 1 hour" in found.cautions[-1]


@pytest.fixture
def query():
    def run(model, rows):
        con = connect("UTC")
        con.register("given", rows)
        return con.execute(sql.render(sql.model(model), lambda name: "given")).df()

    return run


def test_trips_that_the_ends_of_the_pings_cut_are_counted_apart(query):
    starts = pd.to_datetime([f"2025-03-03 {clock}" for clock in ("8:00", "8:01", "9:00", "10:00")])
    rows = pd.DataFrame(
        {
            "service_date": starts.normalize(),
            "is_complete": [True, False, False, False],
            "actual_trip_start": starts,
            "actual_trip_end": starts + pd.Timedelta(minutes=20),
        }
    )
    assert query("trips_by_day", rows).iloc[0, 1:].tolist() == [1, 3, 2]


def test_the_two_newest_months_of_periods_are_compared(query):
    starts = pd.to_datetime(["2025-01-01", "2025-02-01", "2025-02-03", "2025-03-01", "2025-04-01"])
    rows = pd.DataFrame({"period_start": starts, "accidents": [9, 1, 2, 4, None], "exposure": 10})
    assert query("accidents_by_period", rows).to_numpy()[:, 1:].tolist() == [[4, 10], [3, 20]]
