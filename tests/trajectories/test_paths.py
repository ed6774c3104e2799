import numpy as np
import pyproj
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from transit_assets.trajectories.geometry import Line, Plane
from transit_assets.trajectories.paths import _without_kinks, learnt_path, planned_path


def line(*points):
    return Line(*np.array(points, float).T.copy())


SQUARE = line((0, 0), (1000, 0), (1000, 1000), (0, 1000), (0, 0))


def test_a_loops_first_stop_is_also_its_last():
    path = planned_path(line((0, 0), (500, 8), (500, 1000), (0, 0)), SQUARE)
    assert list(path.stops_m) == pytest.approx([0, 500, 2500, 4000])


def test_a_shape_is_cut_to_its_stops_whichever_way_it_is_drawn():
    stops = line((200, 5), (995, 300), (400, 1000))
    for shape in (SQUARE, SQUARE.reversed()):
        assert list(planned_path(stops, shape).stops_m) == pytest.approx([0, 1100, 2400], abs=1)


def test_another_routes_shape_is_ignored():
    assert planned_path(line((3000, 0), (3000, 900), (3000, 2000)), SQUARE).source == "stops"


@settings(max_examples=20)
@given(st.integers(0, 10_000), st.sampled_from([2, 8]))
def test_a_path_is_learnt_around_corners_that_have_no_stop(seed, noise_m):
    rng = np.random.default_rng(seed)
    truth = line((0, 0), (600, 0), (600, 500), (1000, 500), (1000, 0), (1600, 0))
    trips = [truth.at(np.r_[0, np.arange(rng.uniform(9, 200), 2600, 200), 2600]) for _ in range(60)]
    x, y = (np.concatenate([getattr(trip, axis) for trip in trips]) for axis in "xy")
    x, y = x + rng.normal(0, noise_m, len(x)), y + rng.normal(0, noise_m, len(x))
    bounds = np.cumsum([0] + [len(trip.x) for trip in trips])
    stops_m = np.array([0, 400, 1300, 2300, 2600.0])
    path = learnt_path(truth.at(stops_m), bounds, 20.0 * np.arange(len(x)), x, y, noise_m)
    assert list(path.stops_m) == pytest.approx(stops_m, rel=0.03)


@pytest.mark.parametrize("origin", [(60.2, 24.9), (-33.9, 151.2), (-16.8, 179.9), (0.0, 0.0)])
def test_the_plane_keeps_distances_and_returns_to_degrees(origin):
    rng, earth = np.random.default_rng(0), pyproj.Geod(ellps="WGS84")
    centre = np.full(200, origin[1]), np.full(200, origin[0])
    here = earth.fwd(*centre, rng.uniform(0, 360, 200), rng.uniform(0, 100_000, 200))[:2]
    there = earth.fwd(*here, rng.uniform(0, 360, 200), np.full(200, 1000))[:2]
    plane = Plane(*origin)
    a, b = (np.array(plane.metres(*points[::-1])) for points in (here, there))
    assert np.hypot(*(a - b)) == pytest.approx(1000, abs=1)
    assert np.array(plane.degrees(*a)) == pytest.approx(np.array(here[::-1]), abs=1e-6)


def test_a_few_buses_off_the_route_put_no_spike_in_its_path():
    # No bus on the route pings near 1,000 m, and that is where the strays' far pings are placed.
    usual = [x for x in range(0, 2001, 20) if abs(x - 1000) > 60]
    trips = [[(x, 0) for x in usual]] * 10 + [[(0, 0), (1000, 400), (2000, 0)]] * 3
    pings = line(*(point for trip in trips for point in trip))
    bounds, t = np.cumsum([0, *map(len, trips)]), 20.0 * np.arange(len(pings.x))
    path = learnt_path(line((0, 0), (2000, 0)), bounds, t, pings.x, pings.y, 1.0)
    assert path.line.length == pytest.approx(2000)


def test_wandering_positions_put_no_kink_in_a_path_but_a_turn_back_stays():
    kinked = line((0, 0), (510, 10), (490, -10), (1000, 0))
    assert _without_kinks(kinked).length == pytest.approx(1000)
    for turning in (line((0, 0), (500, 0), (498, 30), (0, 25)), line((0, 0), (500, 0), (0, 0))):
        assert _without_kinks(turning).length == turning.length
