"""GTFS feeds that have been through pandas or a spreadsheet."""

import pytest

from tests.ingest.conftest import Files
from tests.trajectories.test_gtfs import CALENDAR, CALLS, FEED, STOPS
from tests.trajectories.town import write_feed
from transit_assets.errors import DataError
from transit_assets.ingest.gtfs.steps import TABLES, gtfs_steps
from transit_assets.warehouse.steps import Build

REPEATS = "trip_id,start_time,end_time,headway_secs"


def read(folder, **changes):
    write_feed(folder / "feed", **FEED | changes)
    feed = Files(folder, "gtfs", files=["feed"])
    built = gtfs_steps(feed.project)[0].build(Build(feed.project, feed.con, frozenset(TABLES)))
    return feed.con, built.warnings


def test_ids_and_dates_with_a_point_are_the_same_ids_and_dates(tmp_path):
    con, warnings = read(
        tmp_path,
        trips=["route_id,service_id,trip_id", "1.0,daily,7"],
        stop_times=[line.replace("t,", "7.0,") for line in FEED["stop_times"]],
        frequencies=[REPEATS, "7.0,6:00:00,7:00:00,1800.0"],
        calendar=[CALENDAR, "daily,1,1,1,1,1,1,1,20250101.0,2.0250110E+07"],
    )
    query = "select route_id, start_s from staging.timetable order by start_s"
    assert con.execute(query).fetchall() == [("1", 21_600), ("1", 23_400)]
    assert con.execute("select count(*) from staging.service_dates").fetchall() == [(10,)]
    assert not warnings


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"frequencies": [REPEATS, "t,6:00:00,7:00:00,1.800"]}, '"1.800", which is not a whole'),
        ({"frequencies": [REPEATS, "t,6:00:00,7:00:00,"]}, "line 2: headway_secs is blank"),
        ({"calendar": [CALENDAR, "daily,1,1,1,1,1,1,1,2025111,20251231"]}, "not a date"),
        ({"stop_times": [CALLS, "1.2E+11,a,1,8:00:00,"]}, "line 2: trip_id .* losing digits"),
        ({"stops": [*STOPS, "d,40,5,-74,5"]}, "line 5: it has 5 cells"),
    ],
)
def test_a_value_that_was_changed_or_lost_is_refused(tmp_path, change, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, **change)


def test_ids_that_another_file_lacks_are_counted(tmp_path):
    _, warnings = read(
        tmp_path,
        stops=[STOPS[0], STOPS[1], STOPS[3]],
        trips=[*FEED["trips"], "1,sundays,u"],
        stop_times=[*FEED["stop_times"], "u,a,1,9:00:00,", "u,c,2,9:09:00,", "v,a,1,9:00:00,"],
    )
    starts = ["feed: 1 trips never run", "feed: 1 trips of stop_times", "feed: 1 stops of"]
    assert all(said.startswith(start) for said, start in zip(warnings, starts, strict=True))
