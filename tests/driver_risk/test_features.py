"""Each variable of the paper's Table 1, and each of ours, on a case worked by hand."""

from datetime import date

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.driver_risk.records import at, duty, event, features
from transit_assets.studies.driver_risk import duties
from transit_assets.studies.driver_risk.variables import VARIABLES

NOW = at("2024-07-31 08:00")  # a Wednesday
DUTIES = [
    duty("A", "2024-06-30 10:00", 6),  # 31 days before: in neither window
    duty("A", "2024-07-01 08:00", 3),  # 1 hour of peak
    duty("A", "2024-07-23 07:00", 5),  # 2; 8 days before: in the month only
    duty("A", "2024-07-24 16:00", 2),  # 1
    duty("A", "2024-07-27 10:00", 4),  # 0; a Saturday
    duty("A", "2024-07-29 06:00", 6),  # 2
    duty("A", "2024-07-30 14:00", 8),  # 2
    duty("A", NOW, 8, route="12"),
    duty("B", "2024-07-30 06:00", 6, vehicle="V2"),
]


def ago(days):
    return NOW - pd.Timedelta(days=days)


CASE = {
    "duties": DUTIES,
    "drivers": [
        {
            "driver_id": "A",
            "sex": "F",
            "education": "college",
            "birth_date": date(1984, 7, 31),
            "licensed_on": date(2012, 7, 31),
        }
    ],
    "accidents": [
        event("2024-07-01 09:00", "A"),
        event("2024-07-30 07:00", "B"),
        event("2024-07-30 08:00", "B"),
        event("2024-07-31 09:00", "A"),
    ],
    "violations": [*(event(ago(days), "A") for days in (3, 29, 31, 181)), event(ago(1), "B")],
    "alarms": [
        *(event(ago(days), "A", kind="Driver drowsy") for days in (5, 45)),
        *(event(ago(days), "A", kind="phone") for days in (2, 12, 20, 100, 100.5, 200)),
        event(NOW, "A", kind="phone"),
    ],
    "weather": [
        {"observed_at": NOW + pd.Timedelta(hours=n), "precipitation": mm, "condition": sky}
        for n, mm, sky in [(-1, 9, "Storm"), (0, 1, "Rain"), (7, 2, "Rain"), (8, 9, "Storm")]
    ],
}
BY_HAND = {
    "sex": "F",
    "education": "college",
    "age": 40,
    "experience_years": 12,
    "duty_hours_7d": 20,
    "driving_hours_7d": 20,
    "service_hours_7d": 20,
    "peak_share_7d": 5 / 20,
    "driving_hours_30d": 28,
    "service_hours_30d": 28,
    "peak_share_30d": 8 / 28,
    "weekday_share_30d": 24 / 28,
    "rest_hours": 10,
    "days_in_a_row": 3,
    "start_hour": 8,
    "route_id": "12",
    "violations_30d": 2,
    "violations_180d": 3,
    "days_since_violation": 3,
    "fatigue_alarms_30d": 1,
    "days_since_fatigue_alarm": 5,
    "other_alarms_30d": 3,
    "days_since_other_alarm": 2,
    "alarms_30d": 4,
    "alarms_180d": 7,
    "shortest_alarm_gap_90d": 3,
    "weather": "rain",
    "rainfall": 1.5,
    "earlier_accidents": 1,
    "accidents_365d": 1,
    # Since the first accident, the fleet had 3 in 34 hours, and A worked 28 of them.
    "accident_ratio": (1 + 2) / (28 * 3 / 34 + 2),
}
# Five pings 20 s apart, 11, 33, 55, 222 and 444 m north of a stop. The first only starts the clock.
PINGS = [
    {
        "vehicle_id": "V1",
        "event_timestamp": at("2024-07-30 17:30") + pd.Timedelta(seconds=20 * n),
        "latitude": 41 + north,
        "longitude": -87.0,
        "speed": speed,
        "heading": heading,
    }
    for n, (north, speed, heading) in enumerate(
        [(0, 0, 0), (1e-4, 0, 0), (3e-4, 2, 350), (4e-4, 6, 10), (2e-3, 16, 50)]
    )
]
STYLE_BY_HAND = {
    "mean_speed": 8,
    "speed_sd": (104 / 3) ** 0.5,
    "mean_acceleration": 0.8 / 3,  # of 0.1, 0.2 and 0.5
    "acceleration_sd": (0.3 / 3 - (0.8 / 3) ** 2) ** 0.5,
    "heading_change": 30,  # 20 degrees across north, then 40
    "stop_speed_max": 6,
    "stop_speed_mean": 4,
    "stop_speed_sd": 2,
}


def now(staged, **chosen):
    return features(staged, **chosen).loc["A", NOW]


def test_every_variable_has_a_case():
    assert {*BY_HAND, *STYLE_BY_HAND} == set(VARIABLES)


def test_the_person_their_hours_their_conduct_and_the_weather():
    row = now(CASE)
    assert row[list(BY_HAND)].to_dict() == pytest.approx(BY_HAND)
    assert (row["exposure"], row["accidents"], row["earlier_exposure"]) == (8, 1, 28)


def test_driving_style_and_hours_from_pings_which_come_before_an_export():
    trip = {"actual_trip_start": at("2024-07-30 15:00"), "actual_trip_end": at("2024-07-30 20:00")}
    row = now(
        CASE
        | {
            "pings": PINGS,
            "pattern_stops": [{"latitude": 41.0, "longitude": -87.0}],
            "trips_performed": [{"vehicle_id": "V1", **trip}],
            "driving_days": [{"driver_id": "A", "date": date(2024, 7, 30), "mean_speed": 30}],
        }
    )
    assert row[list(STYLE_BY_HAND)].to_dict() == pytest.approx(STYLE_BY_HAND)
    # The bus moved in three of four intervals, so 6 of that duty's 8 hours count.
    assert (row["driving_hours_7d"], row["service_hours_7d"], row["duty_hours_7d"]) == (18, 17, 20)


def test_pings_without_speed_or_heading_get_them_from_positions():
    pings = [
        {**ping, "latitude": 41 + n * 200 / 111_320, "speed": None, "heading": None}
        for n, ping in enumerate(PINGS)
    ]
    row = now(CASE | {"pings": pings})
    assert [row["mean_speed"], row["heading_change"]] == pytest.approx([10, 0], abs=1e-6)


def test_driving_style_and_hours_from_a_telematics_export():
    def day(number, value, **hours):
        style = dict.fromkeys(STYLE_BY_HAND, value)
        return {"driver_id": "A", "date": date(2024, 7, number), **style, **hours}

    exported = [
        day(29, 4, driving_hours=3),
        day(30, 6, driving_hours=5, service_hours=7, peak_hours=1),
    ]
    row = now(CASE | {"driving_days": [*exported, day(31, 99, driving_hours=9)]})
    assert set(row[list(STYLE_BY_HAND)]) == {5}
    assert (row["driving_hours_7d"], row["service_hours_7d"]) == (2 + 4 + 3 + 5, 2 + 4 + 6 + 7)
    # The 29th has no peak hours, so its 3 hours are shared as its duty's were: a third.
    assert row["peak_share_7d"] == pytest.approx((1 + 0 + 1 + 1) / 14)


def test_a_clean_record_has_the_longest_spans():
    row = now({"duties": DUTIES, "accidents": CASE["accidents"]})
    assert (row["days_since_violation"], row["shortest_alarm_gap_90d"]) == (180, 90)


def test_settings_name_the_peaks_and_the_fatigue_alarms():
    row = now(CASE, peak_hours=["21:00-07:00", "06:30-07:30"], fatigue_kinds=["PHONE"])
    assert row["peak_share_7d"] == pytest.approx((1.5 + 1) / 20)
    assert (row["fatigue_alarms_30d"], row["other_alarms_30d"]) == (3, 1)


def test_a_driver_who_is_listed_twice_has_each_duty_once_and_their_last_known_details():
    listed = [
        {"driver_id": "A", "sex": "F", "education": "school"},
        {"driver_id": "A", "sex": None, "education": "college"},
    ]
    rows = features({"duties": [duty("A", NOW, 8)], "drivers": listed})
    assert rows[["sex", "education"]].to_numpy().tolist() == [["F", "college"]]


def test_a_duty_between_three_hourly_readings_has_the_weather():
    readings = [
        {"observed_at": NOW + pd.Timedelta(hours=n), "precipitation": mm, "condition": sky}
        for n, mm, sky in [(-2, 9, "Fog"), (1, 1, "Rain"), (4, 2, "Rain"), (7, 6, "Rain")]
    ]
    assert list(now(CASE | {"weather": readings})[["weather", "rainfall"]]) == ["fog", 3]


def test_the_day_on_which_the_clocks_go_back_has_weather_for_25_hours():
    day = {"observed_at": at("2024-11-03"), "observed_at_precision": "day", "precipitation": 50}
    rows = features({"duties": [duty("A", "2024-11-03 23:30", 4)], "weather": [day]})
    assert list(rows["rainfall"]) == [2]


def test_a_days_rain_is_spread_over_its_hours():
    day = {"observed_at": at("2024-07-31"), "observed_at_precision": "day", "precipitation": 12}
    assert now(CASE | {"weather": [day]})["rainfall"] == pytest.approx(0.5)


def test_overlapping_and_repeated_duties_count_each_hour_once():
    worked = [duty("A", "2024-07-30 06:00", 8)] * 2 + [duty("A", "2024-07-30 08:00", 1)]
    rows = features(CASE | {"duties": [*worked, duty("A", NOW, 24 * 365)]})
    assert list(rows["exposure"]) == [2, 6, 24]


def test_batches_of_drivers_give_the_same_rows(monkeypatch):
    whole = features(CASE)
    monkeypatch.setattr(duties, "DUTIES_PER_BATCH", 3)
    pd.testing.assert_frame_equal(features(CASE), whole)


def _world(draw, first_minute, last_minute):
    """Records at minutes from NOW, crowded enough to meet at the edges."""
    near = [m for m in (-1440, -480, -1, 0, 1, 60) if first_minute <= m <= last_minute]
    minutes = st.sampled_from(near) | st.integers(first_minute, last_minute)
    times = minutes.map(lambda minute: NOW + pd.Timedelta(minutes=minute))
    drivers, vehicles = st.sampled_from("AB"), st.sampled_from(["V1", "V2"])

    def some(row):
        return draw(st.lists(row, min_size=2, max_size=6))

    def happening(when, driver, vehicle, kind, has_time):
        place = {"vehicle_id": vehicle, "kind": kind}
        if has_time:
            return event(when, driver, occurred_at_precision="minute", **place)
        return event(when.normalize(), driver, occurred_at_precision="day", **place)

    def burst(when, vehicle, speed):
        steps = pd.to_timedelta([0, 20, 40], "s")
        fix = {"vehicle_id": vehicle, "latitude": 41.0, "longitude": -87.0}
        return [{**fix, "event_timestamp": when + step, "speed": speed} for step in steps]

    def day(driver, when, value):
        return {"driver_id": driver, "date": when.date(), "driving_hours": value, "speed_sd": value}

    kinds, numbers = st.sampled_from(["fatigue", "phone"]), st.integers(1, 20)
    events = st.builds(happening, times, st.none() | drivers, vehicles, kinds, st.booleans())
    return {
        "duties": some(st.builds(duty, drivers, times, numbers, vehicles)),
        **{name: some(events) for name in ("accidents", "violations", "alarms")},
        "pings": [p for pings in some(st.builds(burst, times, vehicles, numbers)) for p in pings],
        "driving_days": some(st.builds(day, drivers, times, numbers)),
    }


@settings(max_examples=15, phases=[Phase.generate])  # shrinking would take minutes
@given(st.data())
def test_nothing_from_a_dutys_start_onward_changes_its_features(data):
    past = _world(data.draw, -4 * 1440, -1)
    past["duties"].append(duty("A", "2024-07-01 08:00", 8))
    future = _world(data.draw, 0, 2 * 1440)
    future["duties"] = [row for row in future["duties"] if row["starts_at"] > NOW]
    changed = {name: past[name] + future[name] for name in past}
    # Duties that were still running end at other times too.
    changed["duties"] = [
        row | {"ends_at": NOW + pd.Timedelta(hours=3)}
        if row["starts_at"] < NOW < row["ends_at"]
        else row
        for row in changed["duties"]
    ]
    past["duties"].append(duty("A", NOW, 8))
    changed["duties"].append(duty("A", NOW, data.draw(st.integers(1, 12))))
    outcomes = ["exposure", "accidents"]
    before, after = (now(world).drop(outcomes).dropna().to_dict() for world in (past, changed))
    assert after == pytest.approx(before)
