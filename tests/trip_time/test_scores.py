"""Which scores are issued, and what they are later judged by. The baseline serves throughout."""

import pandas as pd
import pytest

from tests.building import built, exported
from tests.trip_time.made_up import MONDAY, trips, write_project
from transit_assets.modeling.registry import Registry
from transit_assets.studies import open_project
from transit_assets.warehouse import runner

FEED = {
    "agency": "agency_name,agency_url,agency_timezone\nA,http://example.org,Europe/Berlin",
    "routes": "route_id,route_short_name,route_type\n1,1,3",
    "stops": "stop_id,stop_name,stop_lat,stop_lon\nA,A,52.5,13.4\nB,B,52.51,13.4\nC,C,52.52,13.4",
    "calendar": "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,"
    "end_date\nS,1,1,1,1,1,1,1,20250101,20250131",
    "trips": "route_id,service_id,trip_id,direction_id\n1,S,long,0\n1,S,longer,0\n1,S,short,0",
    "stop_times": "trip_id,arrival_time,departure_time,stop_id,stop_sequence\n"
    + "\n".join(
        f"{trip},{hour}:{2 * n}0:00,{hour}:{2 * n}0:00,{stop},{n}"
        for trip, hour, stops in [("long", 10, "ABC"), ("longer", 11, "ABC"), ("short", 12, "AB")]
        for n, stop in enumerate(stops)
    ),
}


def issued(folder, trains=True):
    with built(folder, "trip_time_monitoring", trains=trains) as con:
        [(scores,)] = con.execute("select count(*) from history.trip_time_scores").fetchall()
        query = "select outcomes, round(loss) from features.trip_time_monitoring"
        return scores, con.execute(query).fetchall()


def test_a_trip_is_scored_once_and_judged_as_the_files_now_have_it(tmp_path, monkeypatch):
    steady = trips(2).drop(columns="vehicle_id").assign(run_time_s=1800)
    write_project(tmp_path, steady, "test_from = 2025-01-07")
    steady[:42].to_csv(tmp_path / "trips-1.csv", index=False)
    # Two buses leave together. Every forecast is 1,800 s.
    later = steady.loc[[42, 42, 43, 44]].assign(run_time_s=[1900, 2000, 2100, 2800])
    later.to_csv(tmp_path / "trips-2.csv", index=False)
    assert issued(tmp_path) == (46, [(4, (100 + 200 + 300 + 1000) / 4)])

    later[:3].to_csv(tmp_path / "trips-2.csv", index=False)
    monkeypatch.setattr(runner, "code_version", lambda: "an upgrade")
    assert issued(tmp_path, trains=False) == (46, [(3, (100 + 200 + 300) / 3)])
    assert len(exported(tmp_path, "trip_time_scores")) == 45


def test_a_served_row_gets_the_pattern_of_its_scheduled_departure(tmp_path):
    starts = [MONDAY + pd.Timedelta(days=d, hours=h) for d in range(8) for h in (10, 11, 12)]
    rows = pd.DataFrame({"schedule_trip_start": starts, "run_time_s": [2400, 2400, 1200] * 8})
    rows = rows.assign(actual_trip_start=starts, route_id="1", direction_id=0)
    (tmp_path / "gtfs").mkdir()
    for name, text in FEED.items():
        (tmp_path / "gtfs" / f"{name}.txt").write_text(text)
    with built(
        write_project(tmp_path, rows, '[sources.gtfs]\nfiles = ["gtfs"]'), "trip_time_scores"
    ):
        scorer = Registry(open_project(tmp_path), "trip_time").champion().scorer()
    served = scorer.score(rows[-3:].drop(columns="run_time_s"))
    assert list(served["predicted_s"]) == pytest.approx([2400, 2400, 1200])
