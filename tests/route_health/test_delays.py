from datetime import date, timedelta

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.route_health.street import MONDAY, STEADY, Trip, at, health, project_in, section, tables
from transit_assets.errors import SettingError
from transit_assets.trajectories.delays import Trips, delay_profile, free_flow_speed, moving_times
from transit_assets.warehouse import sql
from transit_assets.warehouse.contracts import table_names
from transit_assets.warehouse.steps import Build

# At 10 m/s, but for 20 s at B, 15 s more on the road after it, 12 s at C, and 30 s at the signal.
# C lies inside the signal's zone, which runs from 650 m to 750 m.
HELD_UP = [
    (0, 0), (30, 300), (50, 300), (100, 650), (103, 680), (115, 680),
    (116, 690), (146, 690), (152, 750), (177, 1000),
]  # fmt: skip
NO_CHANGE = "No place's delay clearly moved by 10 s a trip on the month before."


def taking(seconds, **where):
    """A trip that loses all its time beyond 100 s at stop B."""
    late = seconds - 100
    return Trip(
        knots=[(0, 0), (30, 300), (30 + late, 300), (68 + late, 680), (seconds, 1000)], **where
    )


def test_the_papers_three_delays(tmp_path):
    with health(tmp_path, tables([Trip("8:00", HELD_UP)], signals_m=[700])) as con:
        delays = con.execute(
            "select element_kind, time_s, free_flow_s, delay_s from marts.trip_delays "
            "order by element_sequence"
        ).fetchall()
        totals = con.execute(
            "select stop_delay_s, signal_delay_s, road_delay_s from marts.trip_health"
        ).fetchall()
    assert delays == [
        ("road", 30, 30, 0),
        ("stop", 20, 0, 20),  # departure less arrival
        ("road", 50, 35, 15),  # its time less 350 m at 10 m/s
        ("signal", 40, 10, 30),  # 52 s in the zone, less C's dwell, less 100 m at 10 m/s
        ("stop", 12, 0, 12),
        ("road", 25, 25, 0),
    ]
    assert totals == [(32, 30, 15)]


def test_without_signals_their_delay_is_the_roads(tmp_path, unchecked):
    with health(tmp_path, tables([Trip("8:00", HELD_UP, direction=None)])) as con:
        totals = con.execute(
            "select stop_delay_s, signal_delay_s, road_delay_s from marts.trip_health"
        )
        assert totals.fetchall() == [(32, 0, 45)]
        assert con.execute("select count(*) from marts.bottlenecks").fetchall() == [(5,)]
        assert "no signals source" in str(con.execute("from meta.steps").fetchall())


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("", ["very healthy", "healthy", "healthy", "sub-healthy", "unhealthy"]),
        (
            "grade_limits = [1.1, 1.2, 1.5]",
            ["very healthy"] * 2 + ["healthy"] + ["sub-healthy"] * 2,
        ),
    ],
)
def test_grades_go_by_the_reference_periods_good_run_time(tmp_path, unchecked, settings, expected):
    tuesday = MONDAY + timedelta(days=1)
    later = [
        taking(s, leaves=f"9:{n}", day=tuesday) for n, s in enumerate([105, 106, 120, 140, 141])
    ]
    with health(tmp_path, tables([Trip("8:00"), *later]), settings=settings) as con:
        grades = con.execute("select grade from marts.trip_health order by actual_trip_start")
        assert [grade for (grade,) in grades.fetchall()[1:]] == expected


def test_limits_that_fall_are_refused(tmp_path):
    with (
        pytest.raises(SettingError, match="grade_limits must rise"),
        health(tmp_path, {}, settings="grade_limits = [1.3, 1.2, 1.1]"),
    ):
        pass


def test_slow_and_erratic_places_are_told_apart(tmp_path, unchecked):
    def trip(leaves, at_c):
        knots = [(0, 0), (30, 300), (70, 300), (108, 680), (108 + at_c, 680), (140 + at_c, 1000)]
        return Trip(leaves, knots)

    trips = [trip("7:00", 0), trip("8:00", 0), trip("16:00", 0), trip("17:00", 80)]
    with health(tmp_path, tables(trips)) as con:
        top = con.execute(
            "select name, delay_s, variance_share, bus_hours_per_day * 3600, worst_hours "
            "from marts.bottlenecks where rank <= 2 order by rank"
        ).fetchall()
    assert top == [("B", 40, 0, 160, "07:00–09:00"), ("C", 20, 1, 80, "16:00–18:00")]
    assert '"name": "B"' in (tmp_path / "exports" / "bottlenecks.geojson").read_text()


def test_the_latest_month_is_compared_with_the_one_before(tmp_path, unchecked):
    days = {(1, 31): 200, (2, 1): 110, (2, 28): 120, (3, 1): 130, (3, 31): 150}
    trips = [taking(s, leaves="8:00", day=date(2025, *day)) for day, s in days.items()]
    with health(tmp_path, tables(trips)) as con:
        top = con.execute("select delay_s, change_s, passes from marts.bottlenecks where rank = 1")
        assert top.fetchall() == [(40, 25, 2)]


@pytest.mark.parametrize(
    ("march", "changes"),
    [
        (
            [125, 135] * 15,
            ["A trip loses 20 s more than the month before at the stop B, on route 1."],
        ),
        ([125, 135] * 5, [NO_CHANGE]),  # too few trips
        ([110] * 29 + [710], [NO_CHANGE]),  # one breakdown
    ],
)
def test_only_a_clear_change_is_reported(tmp_path, unchecked, march, changes):
    months = {date(2025, 2, 10): [105, 115] * 15, date(2025, 3, 20): march}
    trips = [
        taking(seconds, leaves=f"8:{minute}", day=day)
        for day, run_times in months.items()
        for minute, seconds in enumerate(run_times)
    ]
    with health(tmp_path, tables(trips)) as con:
        assert section(tmp_path, con).changes == changes


def test_only_new_and_changed_days_are_computed(tmp_path, unchecked):
    def days_computed(**run_times):
        said = []
        trips = [
            taking(s, leaves="8:00", day=date(2025, 3, int(d[1:]))) for d, s in run_times.items()
        ]
        with health(tmp_path, tables(trips), say=said.append) as con:
            sums = "select sum(time_s) from marts.trip_delays group by service_date order by 1"
            assert [s for (s,) in con.execute(sums).fetchall()] == sorted(run_times.values())
        return [int(line[-2:]) for line in said if line.startswith("trip_delays")]

    assert days_computed(d3=100, d4=110) == [3, 4]
    assert days_computed(d3=100, d4=110, d5=120) == [5]
    assert days_computed(d3=100, d5=130) == [5]


def test_the_grade_is_correlated_with_delay(tmp_path, unchecked):
    seconds = [100, 100, 110, 150]  # grades 1, 1, 2 and 4
    trips = [taking(s, leaves=f"{8 + n}:00", vehicle="XXYY"[n]) for n, s in enumerate(seconds)]
    with health(tmp_path, tables(trips)) as con:
        found = con.execute("select factor, correlation, p_value from marts.grade_correlations")
        found = {factor: figures for factor, *figures in found.fetchall()}
    # Products of deviations sum to 100, and squares to 6 and 1,700. With 4 trips, p is 1 - r.
    assert found["stop_delay_s"] == pytest.approx([100 / 10200**0.5, 1 - 100 / 10200**0.5])
    assert "vehicle" not in found


def test_vehicles_with_enough_trips_get_a_correlation_less_that_of_chance(tmp_path, unchecked):
    seconds = [100, 100, 110, 150] * 3
    trips = [taking(s, leaves=f"{8 + n}:00", vehicle="XXYY"[n % 4]) for n, s in enumerate(seconds)]
    with health(tmp_path, tables(trips)) as con:
        query = "select correlation from marts.grade_correlations where factor = 'vehicle'"
        # They leave a third unexplained, with 10 of the 11 degrees of freedom.
        assert con.execute(query).fetchall() == [(pytest.approx((1 - 11 / 30) ** 0.5),)]


def test_the_grade_is_correlated_with_the_middle_one_of_several_stations(tmp_path, unchecked):
    rows = tables([taking(s, leaves=f"{8 + n}:00") for n, s in enumerate([100, 100, 110, 150])])
    # The grades are 1, 1, 2 and 4, and so is the middle station's rain.
    rows["weather"] = [
        {"observed_at": at(MONDAY, f"{8 + n}:00"), "precipitation": mm, "file": "w", "line": 1}
        for n, stations in enumerate([(9, 1, 0), (0, 1, 8), (3, 2, 1), (0, 4, 5)])
        for mm in stations
    ]
    with health(tmp_path, rows) as con:
        query = "select correlation from marts.grade_correlations where factor = 'precipitation'"
        assert con.execute(query).fetchall() == [(pytest.approx(1),)]


def test_a_direction_that_ran_on_one_of_two_days_loses_what_its_places_do(tmp_path, unchecked):
    steady = [taking(100, leaves=f"{hour}:00") for hour in (8, 9)]
    back = [taking(s, leaves=f"{h}:00", direction=1) for h, s in ((10, 100), (11, 100), (12, 172))]
    tuesday = taking(100, leaves="8:00", day=date(2025, 3, 4))
    with health(tmp_path, tables([*steady, *back, tuesday])) as con:
        build = Build(project_in(tmp_path), con, frozenset(table_names()))
        lost = build.query(sql.model("route_directions")).set_index("direction_id")
    assert lost["bus_hours_per_day"][1] == pytest.approx(72 / 3600 / 2, abs=1e-4)


def as_trips(knots_of_trips):
    times, distances = zip(*(zip(*knots, strict=True) for knots in knots_of_trips), strict=True)
    ends = [[0.0, float(its[-1])] for its in times]
    lists = {"times_s": times, "distances_m": distances, "arrivals_s": ends, "departures_s": ends}
    return Trips.of(pa.table({n: pa.array(v, pa.list_(pa.float64())) for n, v in lists.items()}))


def test_a_wait_between_pings_is_placed_where_it_happened():
    # Each bus stands 15 s at 490 m, and pings every 30 s, so half are never seen standing.
    def pinged(phase):
        times = np.unique([0, *np.arange(phase, 115, 30), 115])
        return list(
            zip(times, np.interp(times, [0, 49, 64, 115], [0, 490, 490, 1000]), strict=True)
        )

    trips = as_trips([pinged(phase) for phase in np.arange(0, 30, 0.5)])
    speed = free_flow_speed(trips)
    profile = delay_profile(trips, speed, np.empty((0, 2)))
    seconds = moving_times(trips, np.array([0, 450, 550.0]), speed, profile)
    assert speed == pytest.approx(10)
    assert seconds.mean(axis=0) == pytest.approx([45, 25, 45], abs=1)


stretches = st.lists(st.tuples(st.integers(1, 90), st.integers(0, 400)), min_size=1, max_size=12)


@given(st.lists(stretches, min_size=1, max_size=4), st.lists(st.integers(1, 999), unique=True))
def test_no_second_is_lost_or_negative(drawn, cuts_m):
    knots = []
    for steps in drawn:
        times, distances = np.cumsum([(0, 0), *steps, (5, 1)], axis=0).T
        knots.append(list(zip(times, distances / distances[-1] * 1000, strict=True)))
    trips = as_trips([*knots, STEADY])
    speed = free_flow_speed(trips)
    profile = delay_profile(trips, speed, np.array([[450, 550]]))
    seconds = moving_times(trips, np.array(sorted([0.0, *cuts_m])), speed, profile)
    assert seconds.min() >= -1e-9
    assert seconds.sum(axis=1) == pytest.approx([its[-1][0] for its in knots] + [100])
