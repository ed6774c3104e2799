"""From matched trips to their stop visits and trajectories."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from transit_assets.trajectories import curves, dwells
from transit_assets.trajectories.dwells import ARRIVAL, DEPARTURE
from transit_assets.trajectories.geometry import Plane
from transit_assets.trajectories.habits import Habits
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.matching import follow
from transit_assets.trajectories.paths import Path
from transit_assets.trajectories.patterns import Pattern
from transit_assets.trajectories.ragged import bounds_of, flat, floats, lists, row_of
from transit_assets.trajectories.tracks import Pings, Tracks, tracks


def time_trips(trips: pa.Table, patterns: Mapping[str, Pattern], gap_s: float) -> pa.Table:
    """Rows of `matched_trips`, with lists of their visits and knots."""
    trips = trips.sort_by("pattern_id")
    ids = trips["pattern_id"].combine_chunks().dictionary_encode()
    bounds = bounds_of(np.bincount(ids.indices))
    return pa.concat_tables(
        _timed(trips[bounds[nth] : bounds[nth + 1]], patterns[pattern_id], gap_s)
        for nth, pattern_id in enumerate(ids.dictionary.to_pylist())
    )


def pings_of(trips: pa.Table, plane: Plane) -> Pings:
    t, bounds = flat(trips["times_s"])
    x, y = plane.metres(flat(trips["latitudes"])[0], flat(trips["longitudes"])[0])
    return Pings(bounds, t, x, y, flat(trips["speeds"])[0], floats(trips["window_s"]))


def distances_along(path: Path, pings: Pings) -> Array:
    along = follow(path.network, pings.bounds, pings.t, pings.x, pings.y)
    return np.minimum(along, path.line.length)


def tracks_on(path: Path, pings: Pings, along: Array, habits: Habits, gap_s: float) -> Tracks:
    ends = np.column_stack([path.line.x[[0, -1]], path.line.y[[0, -1]]])
    return tracks(pings, along, ends, habits, gap_s)


def _timed(trips: pa.Table, pattern: Pattern, gap_s: float) -> pa.Table:
    habits, path, pings = pattern.habits, pattern.course.path, pings_of(trips, pattern.course.plane)
    tracked = tracks_on(path, pings, distances_along(path, pings), habits, gap_s)
    visits = dwells.visits(tracked, habits)
    bounds, knots, has_gap = curves.trajectories(tracked, visits, habits)

    visited = visits[:, :, ARRIVAL] >= 0
    visit_bounds = bounds_of(visited.sum(axis=1))
    times = np.r_[knots[:, curves.TIME], 0]
    starts, ends = times[bounds[:-1]], times[bounds[1:] - 1]
    timed = pa.table(
        {
            "trip_id_performed": trips["trip_id_performed"],
            "start_s": starts,
            "end_s": ends,
            "is_complete": tracked.ends_seen.all(axis=1) & ~has_gap,
            "stops": lists(np.nonzero(visited)[1] + 1, visit_bounds),
            "arrivals_s": lists(visits[:, :, ARRIVAL][visited].astype(np.int64), visit_bounds),
            "departures_s": lists(visits[:, :, DEPARTURE][visited].astype(np.int64), visit_bounds),
            "times_s": lists(np.round(times[:-1] - starts[row_of(bounds)], 1), bounds),
            "distances_m": lists(knots[:, curves.DISTANCE].copy(), bounds),
        }
    )
    return timed.filter((np.diff(visit_bounds) >= 2) & (ends > starts))
