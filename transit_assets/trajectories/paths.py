"""A pattern's path: its shape if that fits its stops, or else one learnt from pings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from transit_assets.trajectories.geometry import Line
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.matching import follow
from transit_assets.trajectories.network import NEAR_M, Network
from transit_assets.trajectories.ragged import medians

STOP_FROM_PATH_M = 100.0
SPACING_M = 20.0


@dataclass(frozen=True)
class Path:
    line: Line
    """From the first stop to the last."""
    stops_m: Array
    source: str

    @cached_property
    def network(self) -> Network:
        return Network.of([self.line], [self.source == "stops"])


def planned_path(stops: Line, shape: Line | None) -> Path:
    """The shape, either way round, or straight lines where there is none or it is another's."""
    if shape is not None and shape.length > 0:
        shape = shape.simplified(1.0)
        for line in (shape, shape.reversed()):
            along, off = line.place(stops)
            if np.mean(off <= STOP_FROM_PATH_M) >= 0.8 and along[-1] > along[0]:
                return _through(_reaching(line, stops, along, off), stops, "shape")
    return Path(stops, stops.along, "stops")


def learnt_path(stops: Line, bounds: Array, t: Array, x: Array, y: Array, noise_m: float) -> Path:
    """The line through the middle of the trips' pings (a principal curve)."""
    rows = [np.arange(bounds[trip], bounds[trip + 1]) for trip in range(len(bounds) - 1)]
    places = np.concatenate([_between_stops(stops, Line(x[row], y[row])) for row in rows])
    on_trip = np.isfinite(places)
    if not on_trip.any():
        return Path(stops, stops.along, "stops")
    line = _middle(stops, stops.along, places, Line(x, y), 2 * SPACING_M, noise_m)
    for _ in range(2):
        places = np.where(on_trip, follow(Network.of([line], [False]), bounds, t, x, y), np.nan)
        line = _middle(stops, line.place(stops)[0], places, Line(x, y), SPACING_M, noise_m)
    return _through(line, stops, "pings")


def twins(paths: Sequence[Path]) -> Array:
    """For each pattern, the first that takes the same streets, as a local does its express."""
    marks = (path.line.at(np.linspace(0, path.line.length, 50)) for path in paths)
    points = np.array([line.x + 1j * line.y for line in marks])
    twin_of = np.arange(len(paths))
    for nth, own in enumerate(points):
        alike = np.flatnonzero(np.abs(points[: nth + 1, 0] - own[0]) < NEAR_M)
        twin_of[nth] = twin_of[alike[np.abs(points[alike] - own).max(axis=1) < NEAR_M][0]]
    return twin_of


def _through(line: Line, stops: Line, source: str) -> Path:
    along, _ = line.place(stops)
    if along[-1] - along[0] < 1:
        return Path(stops, stops.along, "stops")
    line = line.between(along[0], along[-1])
    return Path(line, np.r_[np.minimum(along[:-1] - along[0], line.length), line.length], source)


def _reaching(line: Line, stops: Line, along: Array, off: Array) -> Line:
    """A shape that falls short of its terminals, carried on through the stops that it misses."""
    fits = np.flatnonzero(off <= STOP_FROM_PATH_M)
    head, tail = slice(fits[0]), slice(fits[-1] + 1, None)
    line = line.between(along[0], along[-1])
    return Line(
        np.r_[stops.x[head], line.x, stops.x[tail]], np.r_[stops.y[head], line.y, stops.y[tail]]
    )


def _between_stops(stops: Line, trip: Line) -> Array:
    """Each ping's place on the stops' line, by its share of the way that its own trip took."""
    along, off = trip.place(stops)
    passed = off <= STOP_FROM_PATH_M
    if passed.sum() < 2:
        return np.full(len(trip.x), np.nan)
    return np.interp(trip.along, along[passed], stops.along[passed], left=np.nan, right=np.nan)


def _middle(
    stops: Line, stops_m: Array, places: Array, pings: Line, every_m: float, noise_m: float
) -> Line:
    """The median position in each stretch. A stretch with few pings is a detour, or has none."""
    inside = (places > stops_m[0] + every_m) & (places < stops_m[-1] - every_m)
    stretch = (np.r_[places[inside], stops_m[1:-1]] // every_m).astype(np.int64)
    size = int(stops_m[-1] // every_m) + 1
    middle_x, counts = medians(stretch, np.r_[pings.x[inside], stops.x[1:-1]], size)
    middle_y, _ = medians(stretch, np.r_[pings.y[inside], stops.y[1:-1]], size)
    kept = counts > 0.15 * np.median(counts)
    # Wiggles no larger than the medians' own error would only lengthen the path.
    error_m = 1.25 * noise_m / np.sqrt(max(np.quantile(counts, 0.3), 1))
    line = Line(
        np.r_[stops.x[0], middle_x[kept], stops.x[-1]],
        np.r_[stops.y[0], middle_y[kept], stops.y[-1]],
    )
    return _without_kinks(_without_spikes(line).simplified(max(4.0, 4 * error_m)))


def _without_spikes(line: Line) -> Line:
    """A few buses off the route can outnumber the others in one stretch, but not in several."""
    from scipy.ndimage import median_filter  # slow to import, and only learning needs it

    x, y = (median_filter(values, 5, mode="nearest") for values in (line.x, line.y))
    spacing = np.hypot(np.gradient(x), np.gradient(y))
    kept = np.hypot(line.x - x, line.y - y) <= NEAR_M + 2 * spacing
    return Line(line.x[kept], line.y[kept])


def _without_kinks(line: Line) -> Line:
    """Where positions wander, the line may step back a short way and go on. No bus does."""
    points = line.x + 1j * line.y
    while True:
        sides = np.diff(points)
        before, side, after = sides[:-2], sides[1:-1], sides[2:]
        is_back = ((side * before.conj()).real < 0) & ((side * after.conj()).real < 0)
        kinks = is_back & ((before * after.conj()).real > 0) & (np.abs(side) < 2 * NEAR_M)
        if not kinks.any():
            return Line(points.real.copy(), points.imag.copy())
        at = kinks.argmax() + 1
        points = np.r_[points[:at], points[at : at + 2].mean(), points[at + 2 :]]
