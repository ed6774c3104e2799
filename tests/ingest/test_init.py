import io
import tomllib
import zipfile

import pytest

from transit_assets.cli.init import init
from transit_assets.errors import DataError, SettingError
from transit_assets.studies import open_project


def drafted(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    init(sorted(folder.iterdir()), folder)
    return tomllib.loads((folder / "transit.toml").read_text(encoding="utf-8"))


@pytest.fixture
def answers(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    return lambda *lines: monkeypatch.setattr("sys.stdin", Terminal("\n".join([*lines, ""])))


INCIDENTS = 'Date,"Result ""A""",Route\n01-02-2015,Fatal,1\n01-03-2015,Minor injury,2\n'


def test_what_cannot_be_known_is_marked_and_refused_by_name(tmp_path):
    settings = drafted(tmp_path, incidents=INCIDENTS)
    crashes = settings["sources"]["crashes"]
    assert crashes["columns"] == {"severity": 'Result "A"', "occurred_at": "Date"}
    asked = settings["timezone"], crashes["date_order"], settings["crash_severity"]["levels"]
    assert all(line.startswith("ASK: ") for line in asked)
    with pytest.raises(SettingError, match="timezone"):
        open_project(tmp_path)


def test_at_a_terminal_it_asks_until_the_answer_is_good(tmp_path, answers):
    answers("Europe/Lodnon", "Europe/London", "ymd", "dmy", "1", "2 1")
    settings = drafted(tmp_path, incidents=INCIDENTS)
    assert settings["timezone"] == "Europe/London"
    assert settings["sources"]["crashes"]["date_order"] == "dmy"
    assert settings["crash_severity"]["levels"] == ["Fatal", "Minor injury"]


def test_settings_are_never_overwritten(tmp_path):
    (tmp_path / "transit.toml").write_text("mine")
    with pytest.raises(SettingError, match="never overwrites"):
        drafted(tmp_path, incidents=INCIDENTS)
    assert (tmp_path / "transit.toml").read_text() == "mine"


def test_nothing_is_written_for_a_file_that_fits_no_source(tmp_path):
    with pytest.raises(DataError, match=r"prices.csv: its columns fit no source"):
        drafted(tmp_path, prices="item,price\ntea,2\n")
    assert not (tmp_path / "transit.toml").exists()


def test_gtfs_and_a_flattened_feed_need_no_answer(tmp_path):
    with zipfile.ZipFile(tmp_path / "feed.zip", "w") as feed:
        feed.writestr("x/agency.txt", "agency_name,agency_timezone\nA,Europe/Oslo\n")
        feed.writestr("x/stop_times.txt", "trip_id\n")
    log = (
        "id,timestamp,vehicle.timestamp,vehicle.vehicle.id,vehicle.position.latitude,"
        "vehicle.position.longitude,speed_kmh\ne1,1700000009,1700000000,7,59.9,10.7,30\n"
    )
    settings = drafted(tmp_path, log_20240501=log, log_20240502=log)
    pings = settings["sources"]["pings"]
    assert (settings["timezone"], pings["files"]) == ("Europe/Oslo", ["log_*.csv"])
    assert pings["columns"]["vehicle_id"] == "vehicle.vehicle.id"
    assert pings["columns"]["event_timestamp"] == "vehicle.timestamp"
    assert pings["units"] == {"speed": "km/h"}
    assert open_project(tmp_path).has("gtfs", "pings")


def test_stats19_needs_no_answer_though_its_names_changed(tmp_path):
    text = (
        "{0}_index,{0}_year,location_easting_osgr,location_northing_osgr,longitude,latitude,"
        "{0}_severity,number_of_vehicles,date,time,speed_limit,road_type,day_of_week\n"
        "2022010352073,2022,525199,177928,-0.19,51.48,3,2,05/01/2022,16:40,30,6,4\n"
    )
    settings = drafted(tmp_path, a=text.format("accident"), b=text.format("collision"))
    assert settings["crash_severity"]["levels"] == ["3", "2", "1"]
    assert settings["sources"]["crashes"]["columns"] == {
        "crash_id": {"any": ["accident_index", "collision_index"]},
        "severity": {"any": ["accident_severity", "collision_severity"]},
        "occurred_at": ["date", "time"],
    }
    assert open_project(tmp_path).timezone == "Europe/London"


def test_an_operator_s_files_each_find_their_source(tmp_path):
    event = "Employee No,Bus,Date,Time,Type\n1,7,2024-05-01,08:30,Mirror\n"
    start, end = "2024-05-01T08:00:00Z", "2024-05-01T09:00:00Z"
    files = {
        "accidents": event,
        "alarms": event,
        "violations": event,
        "drivers": "Employee No,Name,DOB,Garage\n1,Ann Lee,1980-05-13,North\n",
        "duties": "Driver,Date,Sign On,Sign Off\n1,2024-05-01,06:00,14:00\n",
        "trips": "service_date,trip_id_performed,vehicle_id,operator_id,actual_trip_start,"
        f"actual_trip_end\n2024-05-01,t,7,1,{start},{end}\n",
        "pings": "location_ping_id,service_date,event_timestamp,vehicle_id,latitude,longitude\n"
        f"1,2024-05-01,{start},7,40.7,-74\n",
        "weather": "time,temperature_2m (°F),rain (mm)\n2024-05-01T08:00,60.1,0\n",
    }
    names = {
        source: source if source in list(files)[:3] else f"f{n}" for n, source in enumerate(files)
    }
    sources = drafted(tmp_path, **{names[source]: text for source, text in files.items()})[
        "sources"
    ]
    assert {s: one["files"] for s, one in sources.items()} == {
        s: [f"{n}.csv"] for s, n in names.items()
    }
    assert sources["duties"]["columns"]["ends_at"] == ["Date", "Sign Off"]
    assert sources["weather"]["units"] == {"temperature": "f"}


@pytest.mark.parametrize("folder", ["addis_ababa", "boston", "brooklyn", "kandy", "toronto"])
def test_real_folders_get_the_columns_that_their_settings_have(real_data, folder):
    copy = real_data(folder)
    written = tomllib.loads((copy / "transit.toml").read_text(encoding="utf-8"))["sources"]
    (copy / "transit.toml").unlink()
    found = drafted(copy)["sources"]
    assert {name: (one["files"], one.get("columns")) for name, one in found.items()} == {
        name: (one["files"], one.get("columns")) for name, one in written.items()
    }


def test_it_asks_for_an_encoding_where_windows_has_another(tmp_path, answers):
    answers("Europe/Warsaw", "1", "y")
    text = "date,severity\n2024-01-13,Lekki\n2024-01-14,Lekki\n2024-01-15,Ciężki\n"
    (tmp_path / "crashes.csv").write_bytes(text.encode("cp1250"))
    settings = drafted(tmp_path)
    assert settings["sources"]["crashes"]["encoding"] == "windows-1250"
    assert settings["crash_severity"]["levels"] == ["Lekki", "Ciężki"]


def test_times_that_are_called_utc_are_not_taken_for_local(tmp_path):
    about = "latitude,longitude,utc_offset_seconds,timezone\n52.5,13.4,0,GMT\n\n"
    hours = "".join(f"2023-07-01T0{hour}:00,68,0.1\n" for hour in range(6))
    sources = drafted(
        tmp_path,
        avl="Bus,Time (UTC),Lat,Lon\n12,2023-07-02 08:00:00,52.5 N,13.4 E\n",
        meteo=f"{about}time,temperature_2m (°F),precipitation (inch)\n{hours}",
    )["sources"]
    assert sources["pings"]["timezone"] == "UTC"
    assert sources["weather"]["timezone"].startswith("ASK: ")
    assert sources["weather"]["columns"]["observed_at"] == "time"
    assert sources["weather"]["units"] == {"temperature": "f", "precipitation": "in"}


def test_only_the_trips_in_service_of_tides_are_kept(tmp_path):
    rows = [f"2024-05-01 08:00,2024-05-01 08:40,{kind}" for kind in ("In service", "Deadhead")]
    text = "\n".join(["actual_trip_start,actual_trip_end,trip_type", *rows])
    trips = drafted(tmp_path, trips_performed=text)["sources"]["trips"]
    assert trips["keep"] == {"trip_type": ["In service", ""]}


def test_counts_and_a_clock_beside_the_parts_of_a_date_are_found(tmp_path):
    text = "an,mois,jour,hrmn,Number of persons killed,No. of injuries\n2023,1,13,09:30,0,1\n"
    assert drafted(tmp_path, crashes=text)["sources"]["crashes"]["columns"] == {
        "killed": "Number of persons killed",
        "injured": "No. of injuries",
        "occurred_at": {"year": "an", "month": "mois", "day": "jour", "hour": "hrmn"},
    }


def test_a_weekday_is_no_day_of_the_month_and_a_ruined_time_is_still_the_time(tmp_path):
    rows = "".join(f"2023,5,{n % 7 + 1},0,1\n" for n in range(21))
    sources = drafted(
        tmp_path,
        crashes=f"Year,Month,Day,Killed,Injured\n{rows}",
        log="vehicle_id,timestamp,lat,lon\n12,1.68828E+12,45.5,-73.5\n",
    )["sources"]
    assert sources["crashes"]["columns"] == {"occurred_at": {"year": "Year", "month": "Month"}}
    assert sources["pings"]["columns"]["event_timestamp"] == "timestamp"


def test_a_feed_is_known_by_its_files_whatever_their_case(tmp_path):
    with zipfile.ZipFile(tmp_path / "FEED.ZIP", "w") as archive:
        archive.writestr("A/STOP_TIMES.TXT", "")
        archive.writestr("A/AGENCY.TXT", "agency_timezone\nEurope/Oslo\n")
    settings = drafted(tmp_path)
    assert (settings["timezone"], settings["sources"]) == (
        "Europe/Oslo",
        {"gtfs": {"files": ["FEED.ZIP"]}},
    )
