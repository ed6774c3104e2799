import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.building import built
from tests.trip_time.made_up import MONDAY, ZONE, trips, write_project
from transit_assets.project import Project
from transit_assets.settings.general import General
from transit_assets.studies.trip_time.features import feature_steps
from transit_assets.warehouse.calendar import calendar_step
from transit_assets.warehouse.contracts import contract
from transit_assets.warehouse.database import SCHEMAS, connect
from transit_assets.warehouse.steps import Build

OUTCOME = ["run_time_s", "actual_trip_end"]


def read(folder, table, order="line"):
    with built(folder, table) as con:
        return con.execute(f"from {contract(table).relation} order by {order}").df()


@pytest.fixture(scope="module")
def features_of(tmp_path_factory):
    """The study's own steps on a table of trips, without files or checks."""
    project = Project(tmp_path_factory.mktemp("none"), General(timezone=ZONE), {})
    con = connect(ZONE)
    con.execute(";".join(f"create schema {schema}" for schema in SCHEMAS))
    steps = feature_steps()
    names = frozenset({"trips", "calendar", *(step.name for step in steps)})
    build = Build(project, con, names, facts={"trip_time_features": {}})
    calendar_step(project).build(build)

    def features(rows):
        rows = rows.assign(file="trips.csv", line=rows.index)
        empty = con.execute(contract("trips").no_rows).df()
        build.write("trips", rows.assign(**dict.fromkeys(empty.columns.difference(rows.columns))))
        for step in steps:
            step.build(build)
        return build.read("trip_time_features").set_index("line").sort_index().drop(columns=OUTCOME)

    return features


@settings(max_examples=12)
@given(seed=st.integers(0, 10**6))
def test_changing_trips_that_end_after_a_departure_leaves_its_features(features_of, seed):
    random = np.random.default_rng(seed)
    rows = trips(9, routes=[("1", 1800), ("2", 4000)], per_hour=2, seed=seed)
    # Shared buses, tied times, and trips that run through the night.
    rows["vehicle_id"] = random.integers(4, size=len(rows)).astype(str)
    rows["run_time_s"] = (rows["run_time_s"] / 600).round() * 600
    rows["actual_trip_start"] += pd.Timedelta(hours=int(random.integers(12)))
    chosen = random.integers(60, len(rows))
    departure = rows.loc[chosen, "actual_trip_start"]

    def ends(of):
        return of["actual_trip_start"] + pd.to_timedelta(of["run_time_s"], "s")

    changed = rows.copy()
    changed["run_time_s"] = random.choice([30, 700, 2000, 9000, 50_000], len(rows))
    changed["actual_trip_start"] += pd.to_timedelta(random.integers(-3600, 3600, len(rows)), "s")
    changed["route_id"] = random.choice(["1", "2", "3"], len(rows))
    changed["vehicle_id"] = random.integers(4, size=len(rows)).astype(str)
    is_open = (ends(rows) > departure) & (rows.index != chosen)
    other = rows.mask(is_open & (ends(changed) > departure), changed, axis=0)
    other = other[~(is_open & (random.random(len(rows)) < 0.2))].copy()
    other.loc[chosen, "run_time_s"] += 777

    before, after = features_of(rows), features_of(other)
    pd.testing.assert_series_equal(before.loc[chosen], after.loc[chosen], check_exact=True)


def test_a_trip_counts_from_the_second_that_it_ends(features_of):
    rows = trips(3).assign(run_time_s=600.0)
    slow = len(rows) - 2  # it leaves 20 minutes before the last
    rows.loc[slow, "run_time_s"] = 1200
    counted = features_of(rows).iloc[-1]
    assert counted["trip_1"] - counted["trip_2"] == pytest.approx(np.log(2), abs=1e-4)
    rows.loc[slow, "run_time_s"] = 1201
    assert features_of(rows).iloc[-1]["level_s"] == pytest.approx(600, abs=0.1)


def test_patterns_are_kept_apart(features_of):
    short = trips(3).assign(pattern_id="short", run_time_s=600.0)
    rows = pd.concat([short, short.assign(pattern_id="long", run_time_s=2400.0)], ignore_index=True)
    levels = features_of(rows).groupby("pattern_id")["level_s"].last()
    assert levels.to_dict() == pytest.approx({"1/long": 2400, "1/short": 600}, abs=0.1)


def test_impossible_run_times_are_set_aside_and_slow_ones_are_not(tmp_path):
    rows = trips(1).assign(run_time_s=1800.0)
    rows.loc[[20, 21, 22, 23, 24], "run_time_s"] = [0, 20, 200, 80_000, 7200]
    rows.loc[25, "actual_trip_start"] += pd.DateOffset(years=40)
    rows.loc[26, "actual_trip_start"] += pd.DateOffset(years=1)
    aside = read(write_project(tmp_path, rows), "trips_set_aside")
    assert dict(zip(aside["line"], aside["reason"], strict=True)) == {
        22: "The trip does not end after it starts.",
        23: "The run time is under a minute.",
        24: "The run time is under a fifth of the usual one.",
        25: "The run time is over 6 hours, and over five times the usual one.",
        27: "The trip is dated long after the rest.",
        28: "The trip is dated long after the rest.",
    }
    assert read(tmp_path, "finished_trips")["run_time_s"].max() == 7200
    assert list(read(tmp_path, "rejected_rows")["line"]) == [22, 23, 24, 25, 27, 28]


def test_trips_across_midnight_and_a_clock_change_have_their_true_length(tmp_path):
    rows = pd.DataFrame(
        {
            "actual_trip_start": ["2025-03-28 23:50:00", "2025-03-30 01:40:00"],
            "actual_trip_end": ["2025-03-29 00:25:00", "2025-03-30 03:10:00"],
        }
    )
    finished = read(write_project(tmp_path, rows), "finished_trips")
    assert list(finished["run_time_s"]) == [35 * 60, 30 * 60]
    assert list(finished["service_date"].astype(str)) == ["2025-03-28", "2025-03-29"]


@pytest.mark.parametrize(
    ("step", "written", "expected"),
    # For 06:20 on the second day: yesterday's figures; or 06:00's reading and 05:00's rain.
    [("D", "%Y-%m-%d", (0, 0)), ("h", "%Y-%m-%d %H:%M", (30, 29))],
)
def test_weather_is_what_was_known_at_departure(tmp_path, step, written, expected):
    times = pd.date_range(MONDAY, periods=40, freq=step).strftime(written)
    weather = pd.DataFrame(
        {"observed_at": times, "temperature": range(40), "precipitation": range(40)}
    )
    row = read(write_project(tmp_path, trips(2), weather=weather), "trip_time_features").iloc[43]
    assert (row["temperature"], row["precipitation"]) == expected


def test_a_new_or_corrected_day_gives_the_features_of_a_fresh_build(tmp_path):
    grown, fresh = tmp_path / "grown", tmp_path / "fresh"
    rows = trips(12, routes=[("1", 1800), ("2", 900)]).sort_values("actual_trip_start")
    for folder in (grown, fresh):
        folder.mkdir()
    read(write_project(grown, rows[:800]), "trip_time_features")
    rows.iloc[700, -1] *= 2
    pd.testing.assert_frame_equal(
        read(write_project(grown, rows), "trip_time_features"),
        read(write_project(fresh, rows), "trip_time_features"),
        check_exact=True,
    )
