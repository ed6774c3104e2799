import math
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pytest

from transit_assets.errors import DataError
from transit_assets.ingest.values import dates, times
from transit_assets.ingest.values.numbers import read_numbers


def table(header, *rows, separator=","):
    return "\n".join([header, *rows]).replace("|", separator) + "\n"


def dated(*texts):
    return table("severity|occurred_at", *(f"X|{text}" for text in texts), separator="\t")


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("2024-07-05 21:30", "2024-07-06T01:30:00"),
        ("2024-07-05T21:30:15.000+02:00", "2024-07-05T19:30:15"),
        ("2024/07/05 21:30:00+00", "2024-07-05T21:30:00"),
        ("5/7/24 9:30 PM", "2024-07-06T01:30:00"),
        ("05.07.2024, 12:05 a.m.", "2024-07-05T04:05:00"),
        ("Friday, July 5th, 2024 at 9pm", "2024-07-06T01:00:00"),
        ("Fri, 05 Jul 2024 21:30:00 GMT", "2024-07-05T21:30:00"),
        ("Fri Jul  5 21:30:00 2024", "2024-07-06T01:30:00"),
        ("05JUL2024:21:30:00", "2024-07-06T01:30:00"),
        ("05-JUL-24 09.30.00.000000 PM", "2024-07-06T01:30:00"),
        ("5 de março de 2024 9h30", "2024-03-05T14:30:00"),
        ("2024-07-05 21:30 EDT", "2024-07-06T01:30:00"),
        ("2024-07-05 24:00", "2024-07-06T04:00:00"),
        ("2024-07-05 930", "2024-07-05T13:30:00"),
        ("20240705", "2024-07-05T04:00:00"),
        ("202407052130", "2024-07-06T01:30:00"),
        ("20240705T213015Z", "2024-07-05T21:30:15"),
        ("45478.5", "2024-07-05T16:00:00"),
        ("1720215000", "2024-07-05T21:30:00"),
        ("1720215000000", "2024-07-05T21:30:00"),
        ("Jul 2024", "2024-07-01T04:00:00"),
        ("2024-03-10 02:30", "2024-03-10T07:30:00"),  # the hour that is skipped
        ("2024-11-03 01:30", "2024-11-03T05:30:00"),  # the first of the two
        *((text, "NaT") for text in ("31/02/2024", "1900-01-01", "9999-12-31 00:00", "0", "12:30")),
        *((text, "NaT") for text in ("1.72E+12", "2024070521", "2024-07-05 21:30 IST", "soon")),
    ],
)
def test_a_time_in_new_york(text, utc):
    read = times.read_times(pa.array([text]), "America/New_York", "dmy")
    (seconds,), _ = times.instants(read, "America/New_York")
    assert str(np.datetime64("NaT" if math.isnan(seconds) else int(seconds), "s")) == utc


@pytest.mark.parametrize(
    ("column", "minutes"),
    [
        (["930", "5", "2400"], [570, 5, 1440]),
        (["9", "5", "23"], [540, 300, 1380]),
        (["93000", "500", "235900"], [570, 5, 1439]),
        (["34200", "86340", "3660"], [570, 1439, 61]),
        (["0.395833333", "0.5", "0"], [570, 720, 0]),
        (["9.30", "1899-12-30 09:30:00", "25:10:00", "930.0"], [570, 570, 1510, 570]),
    ],
)
def test_bare_times_of_day_are_read_by_their_column(column, minutes):
    seconds, _ = times.read_clocks(pa.array(column), "UTC", dates.clock_style(column) or "hhmm")
    assert list(seconds / 60) == minutes


def test_numbers_as_people_write_them():
    texts = ["1.234,5", "1,234.5", "1 234,5", "1'234.5", "(12)", "12-", "−1e3", "１２", "12,34,567"]
    assert list(read_numbers(pa.array(texts))) == [*[1234.5] * 4, -12, -12, -1000, 12, 1234567]
    assert np.isnan(read_numbers(pa.array(["1.2.3", "25-39", "inf", "1_000", "0x10", ""]))).all()


def test_the_order_of_dates_is_decided_for_each_file_and_lent_to_one_in_doubt(files):
    crashes = files("crashes").write("a.csv", dated("02/01/2024", "13/01/2024"))
    crashes.write("b.csv", dated("03/02/2024")).run()
    assert [t[5:10] for t in crashes.times("occurred_at")] == ["01-02", "01-13", "02-03"]
    crashes.write("c.csv", dated("04/05/2024", "04/30/2024"))
    with pytest.raises(DataError, match=r'b.csv, column "occurred_at".*03/02/2024.*date_order'):
        crashes.run()
    crashes.configure(date_order="dmy")
    assert [t[5:10] for t in crashes.run().times("occurred_at")[2:]] == ["02-03", "04-05", "04-30"]


@pytest.mark.parametrize("no_evidence", ["01/01/2024", "15-Jan-24"])
def test_a_file_that_fits_both_orders_lends_neither(files, no_evidence):
    crashes = files("crashes").write("a.csv", dated(no_evidence))
    with pytest.raises(DataError, match="day-first or month-first"):
        crashes.write("b.csv", dated("01/02/2024")).run()


def test_dates_in_both_orders_are_refused(staged):
    with pytest.raises(DataError, match="others only month-first"):
        staged(dated(*["13/01/2024", "01/14/2024"] * 3))


def test_two_digit_years_come_first_where_the_column_shows_it(staged):
    crashes = staged(dated(*(f"24/03/{day:02}" for day in (1, 5, 9, 14, 20, 25))))
    assert crashes.times("occurred_at")[0] == "2024-03-01 00:00:00"
    drivers = staged("driver_id,birth_date\n1,15/01/68\n2,03/02/01\n", "drivers")
    assert drivers.rows("birth_date::text") == ["1968-01-15", "2001-02-03"]


@pytest.mark.parametrize(
    ("form", "precision", "first"),
    [
        ("20{:02}", "year", "2001-01-01 00:00:00"),
        ("2020-{:02}-01", "month", "2020-01-01 00:00:00"),
        ("2020-01-{:02} 00:00:00", "day", "2020-01-01 00:00:00"),
        ("2020-01-{:02}T00:00:00Z", "day", "2020-01-01 00:00:00"),
        ("2020-01-01 {:02}:00", "hour", "2020-01-01 01:00:00"),
        ("2020-01-01 00:{:02}", "minute", "2020-01-01 00:01:00"),
    ],
)
def test_precision_is_what_the_dates_really_have(staged, form, precision, first):
    crashes = staged(dated(*(form.format(n) for n in range(1, 13))))
    assert set(crashes.rows("occurred_at_precision")) == {precision}
    assert crashes.times("occurred_at")[0] == first


def test_a_crash_with_an_unknown_hour_keeps_its_day(staged):
    parts = {part: part for part in ("year", "month", "day", "hour", "minute")}
    text = table("severity|" + "|".join(parts), "X|2020|Mar|4|9|5", "X|2020|3|5|99|99")
    crashes = staged(text, columns={"occurred_at": parts})
    assert crashes.times("occurred_at") == ["2020-03-04 09:05:00", "2020-03-05 00:00:00"]
    assert crashes.rows("occurred_at_precision") == ["minute", "day"]
    assert crashes.quality("values_made_unknown") == [(1,)]


@pytest.mark.parametrize("end", [["date", "end"], "end"])
def test_trips_end_after_midnight_and_after_the_clocks_go_back(staged, end):
    rows = ["2024-05-01|23:50|0:20|0:05", "2024-05-01|24:10|24:40|", "2024-11-03|1:50|1:20|"]
    columns = {"actual_trip_start": ["date", "start"], "schedule_trip_start": ["date", "due"]}
    columns["actual_trip_end"] = end
    trips = staged(table("date|start|end|due", *rows), "trips", columns=columns)
    assert trips.rows("epoch(actual_trip_end) - epoch(actual_trip_start)") == [1800] * 3
    assert trips.times("schedule_trip_start") == ["2024-05-02 00:05:00", None, None]


@pytest.mark.parametrize("way", [1, -1])
def test_pings_go_through_the_repeated_hour_in_order(staged, way):
    clocks = ["00:40", "01:00", "01:20", "01:40", "01:00", "01:20", "01:40", "02:00"][::way]
    rows = [f"7|2024-11-03 {clock}|40.7|-74" for clock in clocks]
    pings = staged(table("vehicle_id|event_timestamp|latitude|longitude", *rows), "pings")
    assert set(np.diff(pings.rows("epoch(event_timestamp)"))) == {1200 * way}


def test_a_number_that_fits_both_marks_follows_its_file_or_is_asked_about(staged):
    assert staged("severity;cost;km\nX;1.234;2,5\n").rows("cost, km") == [(1234, 2.5)]
    assert staged('severity,cost\nX,"1,234"\n').rows("cost") == [1234]
    assert staged("killed;injured\n0;1.234\n").rows("injured") == [1234]
    with pytest.raises(DataError, match=r'"cost".* 1,234.*decimal = '):
        staged("severity;cost\nX;1,234\n")
    assert staged("severity;cost\nX;1,234\n", decimal=",").rows("cost") == [1.234]


def test_ids_keep_zeros_and_lose_what_a_spreadsheet_added(staged):
    ids = ["007", "123.0", "1e+05", "1.23456789012E+11", '"=""08"""', "12E3"]
    crashes = staged(table("crash_id|severity", *(f"{one}|X" for one in ids)))
    assert crashes.rows("crash_id") == ["007", "123", "100000", "123456789012", "08", "12E3"]
    with pytest.raises(DataError, match=r"1.2E\+11.*losing digits.*as text"):
        staged(table("crash_id|severity", *["1.2E+11|X"] * 5))


def test_a_category_has_one_spelling_and_none_is_an_answer(staged):
    values = ["dry ", "Dry", "DRY", "Dry", "none", "N/A", "Unknown", "-99.0"]
    crashes = staged(table("severity|road", *(f"X|{value}" for value in values)), missing=[-99])
    assert crashes.rows("road") == [*["Dry"] * 4, "none", None, None, None]


def test_levels_are_never_unknown_and_an_unlisted_one_stops_the_run(staged):
    levels = ["1", "Unknown", "Fatal"]
    assert (
        staged("severity,a\n1.0,1\nUNKNOWN,1\n fatal,1\n", levels=levels).rows("severity") == levels
    )
    with pytest.raises(DataError, match=r'a.csv, line 3: severity is "Fatl".*"Fatal".*levels'):
        staged("severity,a\n1,1\nFatl,1\n", levels=levels)


def test_a_bad_optional_value_is_unknown_and_a_bad_required_one_rejects_its_row(staged):
    crashes = staged(table("killed|injured|age", *["0|1|30"] * 60, "0|1|old", "-1|1|30", "|1|30"))
    assert crashes.rows("age")[-1] is None
    assert crashes.rejected() == [
        (63, 'killed "-1" is not a whole number from 0 up'),
        (64, "it has no severity, nor killed and injured"),
    ]
    assert crashes.quality("rows_read, rows_rejected, values_made_unknown") == [(63, 2, 1)]


def placed(*points):
    return table("severity|latitude|longitude", *(f"X|{north}|{east}" for north, east in points))


def test_swapped_zero_and_ruined_positions_are_noticed(staged):
    odd = [(0, 0), (-74.1, 40.8), (4.07, -74.0), ("40.712.345", -74), (40.7, 0)]
    crashes = staged(placed(*[(40.7, -74.0)] * 40, *odd))
    assert crashes.rows("latitude")[40:] == [None, 40.8, None, None, None]
    assert crashes.quality("values_made_unknown") == [(4,)]
    swapped = staged(placed((-74.0, 40.7)))
    assert swapped.rows("latitude, longitude") == [(40.7, -74.0)]
    assert "swapped" in swapped.built.warnings[0]


@pytest.mark.parametrize(
    ("zone", "written", "meant"),
    [
        ("America/Chicago", (41.9, 87.6), (41.9, -87.6)),
        ("America/Sao_Paulo", (30.0, 51.2), (-30.0, -51.2)),
        ("Australia/Adelaide", (34.9, 138.6), (-34.9, 138.6)),
        ("Europe/Madrid", (41.4, 2.2), (41.4, 2.2)),
        ("America/Chicago", (48.9, 2.3), (48.9, 2.3)),
    ],
)
def test_a_minus_sign_is_put_back_only_where_the_time_zone_shows_it(staged, zone, written, meant):
    crashes = staged(placed(*[written] * 12), zone=zone)
    assert set(crashes.rows("latitude, longitude")) == {meant}
    assert bool(crashes.built.warnings) == (written != meant)


@pytest.mark.parametrize(("written", "unit"), [(68, "f"), (293.15, "k")])
def test_temperatures_that_are_not_celsius_stop_the_run(staged, written, unit):
    text = f"observed_at,temperature\n2024-05-01,{written}\n"
    with pytest.raises(DataError, match=f'temperature = "{unit}"'):
        staged(text, "weather")
    found = staged(text, "weather", units={"temperature": unit}).rows("temperature")
    assert found == pytest.approx([20])


def test_projected_positions_need_a_crs(staged):
    big_ben = placed(*[(179640, 530268)] * 3)
    with pytest.raises(DataError, match="crs = "):
        staged(big_ben, zone="Europe/London")
    place = staged(big_ben, zone="Europe/London", crs="EPSG:27700").rows("latitude, longitude")[0]
    assert place == pytest.approx((51.5007, -0.1246), abs=2e-4)


@pytest.mark.parametrize(("unit", "speed"), [("km/h", 36), ("mph", 22.37)])
def test_speeds_in_another_unit_stop_the_run_with_the_line_to_add(staged, unit, speed):
    # 300 m north every 30 s.
    rows = [f"7|{1_700_000_000 + 30 * n}|{40 + n * 300 / 111_195}|-74|{speed}" for n in range(40)]
    text = table("vehicle_id|event_timestamp|latitude|longitude|speed", *rows)
    with pytest.raises(DataError, match=f'units = {{ speed = "{unit}" }}'):
        staged(text, "pings")
    assert staged(text, "pings", units={"speed": unit}).rows("speed")[0] == pytest.approx(10, 1e-3)


def test_pings_without_a_position_are_staged_not_rejected(staged):
    rows = [f"7|1700000000|{place}" for place in ("0|0", "|", "999|1", "0|0", "40.7|-74")]
    pings = staged(table("vehicle_id|event_timestamp|latitude|longitude", *rows), "pings")
    assert pings.rows("longitude") == [None] * 4 + [-74]


def test_many_numbers_and_one_word_for_unknown_are_numbers(staged):
    crashes = staged(table("severity|age", *(f"X|{age}" for age in [*range(40), *["XX"] * 9])))
    assert crashes.rows("age") == [*range(40), *[None] * 9]


def test_a_file_of_ruined_positions_is_read_without_them_and_says_so(staged):
    crashes = staged(placed(*[("4.071.234", "-7.401.234")] * 4))
    assert crashes.rows("latitude") == [None] * 4
    assert "4.071.234" in crashes.built.warnings[0]


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("layout", ["one station", "by station", "by time"])
@pytest.mark.parametrize("minutes", [60, 20])
def test_weather_goes_through_the_repeated_hour_in_order(staged, way, layout, minutes):
    moments = [1_730_599_200 + 60 * n for n in range(0, 480, minutes)][::way]  # from 02:00 UTC
    moments = {"by station": moments * 2, "by time": sorted(moments * 2)[::way]}.get(
        layout, moments
    )
    clocks = [datetime.fromtimestamp(moment, ZoneInfo("America/New_York")) for moment in moments]
    text = "observed_at,temperature\n" + "".join(f"{clock:%Y-%m-%d %H:%M},5\n" for clock in clocks)
    assert staged(text, "weather").rows("epoch(observed_at)") == moments


def test_two_stations_that_give_the_repeated_hour_once_agree_on_it(staged):
    rows = "".join(f"2024-11-03 0{hour}:00,5\n" * 2 for hour in range(4))
    times = staged(f"observed_at,temperature\n{rows}", "weather").rows("epoch(observed_at)")
    assert times[::2] == times[1::2]


def test_ids_lose_a_spreadsheet_s_thousands_separators(staged):
    drivers = staged("driver_id;depot\n12,345;N\n1\xa0204;N\n1.001;N\n012 345;N\n", "drivers")
    assert drivers.rows("driver_id") == ["12345", "1204", "1.001", "012 345"]


@pytest.mark.parametrize(
    "place", ["40.51 N|74.25 W", "N40,51|W 74,25", "40°30'36\"N|74°15'W", "40.51°N|-74° 15.0'"]
)
def test_degrees_with_hemispheres_minutes_and_seconds(staged, place):
    [found] = staged(f"latitude|longitude\n{place}\n", "signals").rows("latitude, longitude")
    assert found == pytest.approx((40.51, -74.25))


def test_run_times_in_minutes_ask_for_their_unit(staged):
    text = "actual_trip_start,run_time_s\n2024-05-01 08:00,39\n"
    with pytest.raises(DataError, match='run_time_s = "min"'):
        staged(text, "trips")
    assert staged(text, "trips", units={"run_time_s": "min"}).rows("run_time_s") == [2340]


def test_a_trace_of_rain_is_none(staged):
    weather = staged("observed_at,precipitation\n2024-05-01,T\n2024-05-02,1.5\n", "weather")
    assert weather.rows("precipitation") == [0, 1.5]


@pytest.mark.parametrize(
    ("clocks", "first"),
    [
        ("9.3 4 10.05 11.15 12.45 13.59", "09:30"),
        ("9.25 4 10.5 11.75", "09:15"),
        ("07:00-08:00 08:00-09:00 09:00-10:00 22:00-23:00", "07:00"),
        ("07:00-05:00 08:00-05:00 09:00-04:00 22:00-04:00", "08:00"),
    ],
)
def test_a_column_shows_what_its_clocks_are(staged, clocks, first):
    text = "day,clock,severity\n" + "".join(f"2024-05-01,{c},X\n" for c in clocks.split())
    crashes = staged(text, columns={"occurred_at": ["day", "clock"]})
    assert crashes.times("occurred_at")[0] == f"2024-05-01 {first}:00"


def test_times_without_their_am_and_pm_are_refused(staged):
    rows = "".join(f"2024-05-01 {n % 12 + 1}:{n:02},X\n" for n in range(60))
    with pytest.raises(DataError, match="lack AM and PM"):
        staged(f"occurred_at,severity\n{rows}")


def test_hours_of_driving_in_minutes_ask_for_their_unit(staged):
    with pytest.raises(DataError, match='driving_hours = "min"'):
        staged("driver_id,date,driving_hours\n1,2024-05-01,450\n", "driving_days")
