import numpy as np
import pandas as pd
import pytest

from tests.building import built
from tests.trajectories.town import NOON, Bus, degrees, seconds, stop_id, street, write_town
from transit_assets.warehouse.runner import read_states

pytestmark = pytest.mark.usefixtures("invariants_only")

OUT = street((0, 0), (4000, 0))
BACK = OUT[::-1]
LINE = {("1", 0): OUT, ("1", 1): BACK}
RUN_S = 10 * 50 + 9 * 15


def stops_of(visits, trip):
    return list(visits.loc[visits["trip_id_performed"] == trip, "stop_id"])


@pytest.mark.parametrize(("every_s", "within_s"), [(1, 1), (10, 2), (20, 3)])
def test_a_bus_is_timed_to_seconds_and_a_passed_stop_has_no_dwell(
    tmp_path, found, every_s, within_s
):
    bus = Bus(OUT[0]).wait(300)
    bus.drive(OUT[1]).wait(20).drive(OUT[2], OUT[3]).wait(35).drive(*OUT[4:]).wait(300)
    trips, visits = found(write_town(tmp_path, LINE, bus.pings(every_s)))
    # 400 m from rest to rest takes 50 s, 800 m takes 90 s, and 2,800 m takes 290 s.
    arrivals = [300, 350, 415, 460, 540, 580, 620, 660, 700, 740, 785]
    assert seconds(visits["actual_arrival_time"]) == pytest.approx(arrivals, abs=within_s)
    assert list(visits["dwell"] > 0) == [False, True, False, True] + [False] * 7
    assert list(visits["dwell"][[1, 3]]) == pytest.approx([20, 35], abs=within_s)
    assert list(trips["run_time_s"]) == pytest.approx([485], abs=within_s)


def test_layover_and_deadhead_belong_to_no_trip(tmp_path, found):
    bus = Bus((0, 2000)).wait(600).drive(OUT[0]).wait(400).serve(OUT).wait(900).serve(BACK)
    bus.wait(60).drive((0, 2000)).wait(600)
    trips, _ = found(write_town(tmp_path, LINE, bus.pings()))
    starts = np.array([1210, 1210 + RUN_S + 900])
    assert list(trips["direction_id"]) == [0, 1]
    assert seconds(trips["actual_trip_start"]) == pytest.approx(starts, abs=2)
    assert seconds(trips["actual_trip_end"]) == pytest.approx(starts + RUN_S, abs=2)


def test_a_layover_short_of_the_last_stop_is_not_running_time(tmp_path, found):
    bus = Bus(OUT[0]).wait(100).serve([*OUT[:-1], (3900, 0)]).wait(600).drive(OUT[-1]).wait(20)
    trips, _ = found(write_town(tmp_path, LINE, bus.serve(BACK).wait(100).pings()))
    assert list(trips["run_time_s"]) == pytest.approx([RUN_S - 10, RUN_S], abs=3)


def test_each_lap_of_a_loop_is_a_trip(tmp_path, found):
    loop = street((0, 0), (1200, 0), (1200, 800), (0, 800), (0, 0))
    bus = Bus(loop[0]).wait(60).serve(loop).wait(15).serve(loop).wait(300).serve(loop).wait(60)
    trips, visits = found(write_town(tmp_path, {("L", 0): loop}, bus.pings()))
    assert list(trips["run_time_s"]) == pytest.approx([RUN_S] * 3, abs=4)
    assert list(visits["stop_id"]) == list(map(stop_id, loop)) * 3


def test_a_stop_on_an_out_and_back_street_is_visited_twice(tmp_path, found):
    spur = street((0, 0), (1200, 0), (1200, 800), (1200, 0), (2400, 0))
    bus = Bus(spur[0]).wait(100).serve(spur).wait(100)
    _, visits = found(write_town(tmp_path, {("S", 0): spur}, bus.pings()))
    twice = visits[visits["stop_id"] == "1200/400"]
    assert list(visits["stop_id"]) == list(map(stop_id, spur))
    assert seconds(twice["actual_arrival_time"]) == pytest.approx([345, 475], abs=2)


def test_branches_and_short_turns_get_their_own_patterns(tmp_path, found):
    branch, short = street((0, 0), (2400, 0), (2400, 1600)), OUT[:6]
    routes = {("main", 0): OUT, ("branch", 0): branch, ("short", 0): short}
    buses = [Bus(OUT[0], name=key[0]).wait(99).serve(way).wait(400) for key, way in routes.items()]
    trips, _ = found(write_town(tmp_path, routes, *(bus.pings() for bus in buses)))
    assert list(trips["route_id"]) == list(trips["vehicle_id"]) == ["branch", "main", "short"]
    assert trips["is_complete"].all()


def test_a_bus_that_turns_back_midway_makes_two_partial_trips(tmp_path, found):
    bus = Bus(OUT[0]).wait(100).serve(OUT[:7]).wait(100).serve(BACK[4:]).wait(100)
    trips, _ = found(write_town(tmp_path, LINE, bus.pings()))
    assert list(trips["direction_id"]) == [0, 1]
    assert not trips["is_complete"].any() and trips["run_time_s"].isna().all()


def test_a_detour_keeps_the_trip_and_visits_none_of_the_stops_it_misses(tmp_path, found):
    usual = [Bus(OUT[0], name=f"usual {n}").wait(90 + n).serve(OUT).wait(90) for n in range(4)]
    bus = Bus(OUT[0]).wait(100).serve(OUT[:4]).wait(15)
    bus.drive((1300, 0), (1300, 500), (2700, 500), (2700, 0), OUT[7]).wait(15).serve(OUT[7:])
    pings = [b.wait(100).pings() for b in (bus, *usual)]
    trips, visits = found(write_town(tmp_path, LINE, *pings))
    assert len(trips) == 5 and trips["is_complete"].all()
    assert stops_of(visits, trips["trip_id_performed"][0]) == list(map(stop_id, OUT[:4] + OUT[7:]))


def test_no_time_is_invented_across_a_long_gap(tmp_path, found):
    bus = Bus(OUT[0]).wait(100).serve(OUT).wait(100)
    # It leaves the third stop at 230 s, and reaches the eighth at 540 s.
    trips, visits = found(write_town(tmp_path, LINE, bus.pings(silent=(255, 515))))
    assert list(trips["is_complete"]) == [False]
    assert list(visits["stop_id"]) == list(map(stop_id, OUT[:3] + OUT[7:]))
    assert list(visits["trip_stop_sequence"]) == list(range(1, 8))


def test_a_late_bus_keeps_its_block_though_the_next_departure_is_nearer(tmp_path, found):
    timetable = [("A out", ("1", 0), "A", 0), ("A back", ("1", 1), "A", 1500)]
    timetable += [("B out", ("1", 0), "B", 600), ("B back", ("1", 1), "B", 2100)]
    bus = Bus(OUT[0]).wait(500).serve(OUT)
    bus.wait(1510 - bus.now).serve(BACK).wait(100)
    trips, visits = found(write_town(tmp_path, LINE, bus.pings(), timetable=timetable))
    assert list(trips["trip_id_scheduled"]) == ["A out", "A back"]
    assert seconds(visits["schedule_arrival_time"][:3]) == [0, 65, 130]


def test_the_timetable_tells_an_express_from_its_local(tmp_path, found):
    routes = {("1", 0, "local"): OUT, ("1", 0, "express"): OUT[::5]}
    timetable = [(key[2], key, "", 100 + 600 * n) for n, key in enumerate(routes)]
    buses = [
        Bus(OUT[0], name=key[2]).wait(100 + 600 * n).serve(stops).wait(100)
        for n, (key, stops) in enumerate(routes.items())
    ]
    trips, visits = found(
        write_town(tmp_path, routes, *(b.pings() for b in buses), timetable=timetable)
    )
    assert list(trips["trip_id_scheduled"]) == list(trips["vehicle_id"]) == ["express", "local"]
    assert visits["vehicle_id"].value_counts().to_dict() == {"express": 3, "local": 11}


def test_running_the_route_empty_outside_the_timetable_is_deadhead(tmp_path, found):
    timetable = [("out", ("1", 0), "A", 100), ("back", ("1", 1), "B", 20000)]
    bus = Bus(OUT[0]).wait(100).serve(OUT).wait(200).drive(OUT[0]).wait(200)
    trips, _ = found(write_town(tmp_path, LINE, bus.pings(), timetable=timetable))
    assert list(trips["trip_id_scheduled"]) == ["out"]


def test_bad_pings_are_counted_by_reason_and_change_no_visit(tmp_path, found):
    pings = Bus(OUT[0]).wait(100).drive(*OUT[1:]).wait(100).pings(20)
    _, clean = found(write_town(tmp_path, LINE, pings))
    position = ["latitude", "longitude"]
    pings.loc[8, position], pings.loc[10, position] = 0, np.nan
    pings.loc[13, "latitude"] += 0.02
    pings.loc[16, position] = pings.loc[15, position]
    pings.loc[20, position] = pings.loc[18, position]
    spoilt = pd.concat([pings, pings[5:8]]).sample(frac=1, random_state=0)
    _, visits = found(write_town(tmp_path, LINE, spoilt))
    counts = pd.read_parquet(tmp_path / "exports/ping_days.parquet").iloc[0]
    reasons = ["no_position", "repeated", "jumps", "stale", "out_of_order"]
    assert list(counts[reasons]) == [2, 3, 1, 1, 1]
    expected = seconds(clean["actual_arrival_time"])
    assert seconds(visits["actual_arrival_time"]) == pytest.approx(expected, abs=1)


def test_days_with_no_usable_ping_stop_no_run(tmp_path, found):
    pings = Bus(OUT[0]).wait(100).serve(OUT).wait(100).pings()
    days = [pings[:n].assign(event_timestamp=pings["event_timestamp"] + n * 86400) for n in (1, 9)]
    lost = pings.assign(event_timestamp=pings["event_timestamp"] - 86400, latitude=0, longitude=0)
    trips, _ = found(write_town(tmp_path, LINE, pings, lost, *days))
    assert len(trips) == 1


def test_pings_with_an_empty_column_of_positions_skip_the_study_with_the_reason(tmp_path):
    write_town(tmp_path, LINE, Bus(OUT[0]).serve(OUT).pings().assign(longitude=None))
    with built(tmp_path, "stop_visits") as con:
        assert (
            "No ping has both a latitude and a longitude" in read_states(con)["stop_visits"].problem
        )


def test_pings_of_another_town_skip_the_study_with_the_reason(tmp_path):
    pings = Bus((0, 9000)).drive((4000, 9000)).pings()
    with built(write_town(tmp_path, LINE, pings), "stop_visits") as con:
        state = read_states(con)["stop_visits"]
    assert state.status == "skipped" and "follow any route" in state.problem


@pytest.mark.parametrize("seed", range(2))
def test_erratic_buses_break_no_invariant(tmp_path, found, seed):
    """They turn, wander, wait and fall silent at random, through the start of a service day."""
    rng = np.random.default_rng(seed)
    loop = street((2000, 0), (2400, 0), (2400, 400), (2000, 400), (2000, 0), every=60)
    routes = LINE | {("loop", 0): loop, ("hop", 0): [OUT[-1], (4000, 500)]}
    pings = []
    for name in range(40):
        bus = Bus(OUT[0], start_s=13 * 3600, name=name)
        while bus.now < 17 * 3600:
            stops = np.array(list(routes.values())[rng.integers(4)])
            first, last = np.sort(rng.integers(0, len(stops), 2)) if rng.random() < 0.3 else (0, 99)
            for stop in stops[first : last + 1 : rng.integers(1, 3)]:
                bus.drive(stop + rng.normal(0, rng.choice([3, 3, 3, 3, 150]), 2))
                bus.wait(rng.choice([0, 15, 170, 2000], p=[0.4, 0.55, 0.045, 0.005]))
        fixes = bus.pings(rng.choice([2, 15, 40, 100]))
        fixes[["latitude", "longitude"]] += rng.normal(0, rng.choice([0, 1e-4]), (len(fixes), 2))
        pings.append(fixes[rng.random(len(fixes)) > 0.1])
    trips, _ = found(write_town(tmp_path, routes, *pings))
    assert trips["service_date"].nunique() == 2 and trips["route_id"].nunique() == 3


def test_a_stop_published_far_from_its_berth_still_has_its_dwells(tmp_path, found):
    berths = [*OUT[:4], (1565, 0), *OUT[5:]]
    buses = [Bus(OUT[0], name=n).wait(100 + n).serve(berths, 20).wait(100) for n in range(8)]
    _, visits = found(write_town(tmp_path, LINE, *(bus.pings() for bus in buses)))
    dwells = visits.loc[visits["stop_id"] == "1600/0", "dwell"]
    assert list(dwells) == pytest.approx([20] * 8, abs=3)


def test_wrong_pings_beside_a_stand_do_not_cut_into_it(tmp_path, found):
    pings = Bus(OUT[0]).wait(300).serve(OUT, 45).wait(300).pings()
    # The bus stands at the fifth stop, 1,600 m along, and pings there from 643 s to 673 s.
    for second, wrong_m in ((633, 1470), (683, 1730)):
        pings.loc[pings["event_timestamp"] == NOON + second, "longitude"] = degrees(wrong_m, 0)[1]
    _, visits = found(write_town(tmp_path, LINE, pings))
    # The first and last of them may be 2.5 s of braking or accelerating from the berth: 3 m.
    assert 25 <= visits["dwell"][4] <= 50
