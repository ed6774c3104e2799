"""Simulated fleets. A build fails unless the invariants in `expectations/` hold."""

import shutil
from datetime import date

import numpy as np
import pandas as pd
import pytest

from tests.building import built, exported
from transit_assets.simulation.operator import write_project
from transit_assets.simulation.scenario import Scenario
from transit_assets.warehouse.runner import read_states

ALL_NIGHT = {"service_hours": (1, 27), "headway_min": 40, "days": 3, "hide_ids": True}
PAIRS = """
select truth.trip_id_scheduled = ours.trip_id_scheduled and truth.service_date = ours.service_date
        as is_right,
    epoch(ours.actual_trip_start - truth.actual_trip_start) as start_error_s, ours.is_complete
from read_parquet(?) as truth full join marts.trips_performed as ours
    on truth.vehicle_id = ours.vehicle_id and ours.actual_trip_start
        + (ours.actual_trip_end - ours.actual_trip_start) / 2
        between truth.actual_trip_start and truth.actual_trip_end
"""
OFF_TRAJECTORY = """
with knots as (
    select trip_id_performed, unnest(distances_m) as distance_m,
        epoch(actual_trip_start) + unnest(times_s) as t
    from features.trip_trajectories join marts.trips_performed using (trip_id_performed)
), ends as (
    select trip_id_performed, distance_m,
        unnest([epoch(actual_arrival_time), epoch(actual_departure_time)]) as t
    from marts.stop_visits semi join (from marts.trips_performed where is_complete)
        using (trip_id_performed)
)
select count(*) from ends anti join knots using (trip_id_performed, distance_m, t)
"""


@pytest.mark.parametrize(
    "scenario",
    [
        Scenario(seed=1, start=date(2025, 3, 8), **ALL_NIGHT),
        Scenario(seed=2, start=date(2025, 11, 1), shapes=False, hide_motion=True, **ALL_NIGHT),
        Scenario(seed=3, days=1, ping_interval_s=60, faults=3),
        Scenario(seed=4, days=1, ping_interval_s=5, gps_error_m=10, headway_min=40, shapes=False),
    ],
    ids=["clocks forward", "clocks back", "sparse and faulty", "dense and noisy"],
)
def test_each_simulated_trip_is_found_once_on_its_own_date(tmp_path, scenario):
    write_project(tmp_path, scenario)
    with built(tmp_path, "trips_performed") as con:
        pairs = con.execute(PAIRS, [str(tmp_path / "truth/trips.parquet")]).df()
        assert con.execute(OFF_TRAJECTORY).fetchall() == [(0,)]
    assert pairs["is_right"].fillna(False).mean() > 0.97
    complete = pairs[pairs["is_complete"].fillna(False)]
    assert len(complete) > 0.9 * len(pairs)
    assert np.median(complete["start_error_s"].abs()) <= 2 + scenario.ping_interval_s / 15


@pytest.mark.usefixtures("invariants_only")
def test_a_new_day_changes_no_earlier_one_and_equals_a_build_from_nothing(tmp_path, found):
    folder, fresh = tmp_path / "kept", tmp_path / "fresh"
    folder.mkdir()
    scenario = Scenario(routes=2, days=4, headway_min=40, file_per_day=True, shapes=False)
    write_project(folder, scenario, "[stop_visits]\nreference_days = 2")
    shutil.copytree(folder, fresh)
    days = sorted((folder / "pings").iterdir())
    days[3].rename(held := tmp_path / "held.csv")
    _, before = found(folder)

    held.rename(days[3])
    _, after = found(folder)
    with built(folder, "trips_performed") as con:
        states = read_states(con)
    assert states["matched_trips"].facts["days_matched"] == 1
    assert states["stop_visits"].facts["days_timed"] == 1
    pd.testing.assert_frame_equal(after[: len(before)], before)
    pd.testing.assert_frame_equal(after, found(fresh)[1])

    # A corrected file from the reference period changes what is learnt, and so every day.
    for project in (folder, fresh):
        first = project / "pings" / days[0].name
        pd.read_csv(first, dtype=str)[::2].to_csv(first, index=False)
    (fresh / "warehouse.duckdb").unlink()
    pd.testing.assert_frame_equal(found(folder)[1], found(fresh)[1])


@pytest.mark.usefixtures("invariants_only")
def test_the_exports_follow_days_that_come_late_change_or_go(tmp_path):
    (source := tmp_path / "source").mkdir()
    scenario = Scenario(routes=1, days=5, headway_min=60, file_per_day=True)
    write_project(source, scenario, "[stop_visits]\nreference_days = 1")
    folder = shutil.copytree(source, tmp_path / "kept")
    days = sorted((folder / "pings").iterdir())

    def days_computed(project):
        with built(project, "trips_performed", accept_loss=True) as con:
            for mart in ("stop_visits", "trips_performed"):
                file = f"read_parquet('{project}/exports/{mart}.parquet')"
                in_table = con.execute(f"from marts.{mart} order by all").fetchall()
                assert con.execute(f"from {file} order by all").fetchall() == in_table
            states = read_states(con)
        return states["matched_trips"].facts["days_matched"], states["stop_visits"].facts[
            "days_timed"
        ]

    days[2].unlink()
    assert days_computed(folder) == (4, 4)
    shutil.copy(source / "pings" / days[2].name, days[2])
    assert days_computed(folder) == (1, 1)
    pd.read_csv(days[3], dtype=str)[::2].to_csv(days[3], index=False)
    assert days_computed(folder) == (1, 1)
    days[1].unlink()
    assert days_computed(folder) == (0, 0)

    ignored = shutil.ignore_patterns("warehouse.duckdb", "exports")
    fresh = shutil.copytree(folder, tmp_path / "fresh", ignore=ignored)
    assert days_computed(fresh) == (4, 4)
    for mart in ("stop_visits", "trips_performed"):
        assert exported(folder, mart)["service_date"].nunique() == 4
        pd.testing.assert_frame_equal(exported(folder, mart), exported(fresh, mart))
