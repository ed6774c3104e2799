"""The charts of one route and direction, and the map of them all."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from transit_assets.report.charts import GREY, PALETTE, RAMP, Chart, Series, ranks_on_map
from transit_assets.report.wording import capital, day
from transit_assets.studies.route_health.settings import GRADES
from transit_assets.trajectories.elements import Path

DELAY_CLASSES = {"under 5 s": 5, "5–15 s": 15, "15–30 s": 30, "30–60 s": 60, "over 60 s": np.inf}
GRADE_COLOURS = (PALETTE[0], PALETTE[5], PALETTE[3], PALETTE[1])
HEATMAP_ROWS = 15
DAY_BEGINS = 4


def outline(latitudes: NDArray, longitudes: NDArray, distances_m: NDArray) -> Path:
    """A path with only the points that a map needs: it strays by about 10 m."""
    line = shapely.linestrings(longitudes, latitudes, distances_m)
    x, y, along = shapely.get_coordinates(
        line.simplify(1e-4, preserve_topology=False), include_z=True
    ).T
    return Path(y, x, along)


def route_map(places: pd.DataFrame, sections: pd.DataFrame, paths: Mapping[str, Path]) -> Chart:
    """`places` are rows of `bottlenecks` by rank, and `sections` the same with their extents."""
    extents, lines = sections[["pattern_id", "start_m", "end_m"]].to_numpy(), []
    for index, _, at in _classes(sections):
        pieces = [_piece(paths[pattern], start_m, end_m) for pattern, start_m, end_m in extents[at]]
        lines.append(Series("line", *_broken(pieces, 5), colour=RAMP[index], size=5))
    dots = _dots(places, places["element_kind"].to_numpy() != "road")
    return Chart(
        "Delay per trip, on the map",
        [*lines, *dots, _numbers(places)],
        caption="Dots are stops and signals, and lines are road. Numbers are ranks in the table.",
        is_map=True,
    )


def network_map(places: pd.DataFrame, paths: Iterable[Path]) -> Chart:
    lines = _broken([(path.longitudes, path.latitudes) for path in paths], 4)
    return Chart(
        f"The {len(places)} costliest places",
        [
            Series("line", *lines, colour=GREY, size=1),
            *_dots(places, np.full(len(places), True)),
            _numbers(places),
        ],
        caption="Coloured by delay per trip. Numbers are ranks in the table.",
        is_map=True,
        wide=True,
    )


def delay_by_hour(places: pd.DataFrame, hours: pd.DataFrame) -> Chart:
    """`places` are in the order in which a bus meets them."""
    top = places[places["rank"].rank() <= HEATMAP_ROWS]
    row = pd.Index(top["element_id"]).get_indexer(hours["element_id"])
    shown = hours[["hour", "delay_s"]].to_numpy(float)[row >= 0]
    since_dawn, column = np.unique((shown[:, 0] - DAY_BEGINS) % 24, return_inverse=True)
    cells = np.full((len(top), len(since_dawn)), np.nan)
    cells[row[row >= 0], column] = shown[:, 1].round()
    clock = [f"{(hour + DAY_BEGINS) % 24:02.0f}" for hour in since_dawn]
    names = [
        f"{rank}. {shortened(name)}" for rank, name in zip(top["rank"], top["name"], strict=True)
    ]
    return Chart(
        "Delay by place and hour",
        [Series("heatmap", clock, names, shade=cells)],
        x_label="Hour of the day",
        shade_label="Seconds lost a trip",
        caption=f"The {len(top)} costliest places, in the order in which a bus meets them.",
        wide=True,
    )


def time_distance(trips: pd.DataFrame, most_points: int) -> Chart:
    each = max(most_points // len(trips), 4)
    pieces, date = [], trips["service_date"].iloc[0]
    for start_s, times_s, distances_m in trips[["start_s", "times_s", "distances_m"]].to_numpy():
        kept = np.unique(np.linspace(0, len(times_s) - 1, each).round().astype(int))
        pieces.append(((start_s + times_s[kept]) / 3600, (distances_m[kept] / 1000).round(2)))
    return Chart(
        f"Every trip on {date:%A} {day(date)}",
        [Series("line", *_broken(pieces, 3), size=1)],
        x_label="Time of day",
        y_label="Kilometres from the first stop",
        caption="A flat stretch is a slow one. Lines that close up are bunched buses.",
        is_by_clock=True,
        wide=True,
    )


def grades_over_time(counts: pd.DataFrame) -> Chart:
    """`counts` has `starts_at`, and a column of trips for each grade."""
    trips, starts = counts[list(GRADES)].to_numpy(), counts["starts_at"].dt
    shares = (100 * trips / trips.sum(axis=1, keepdims=True)).round(1)
    when = starts.strftime("%Y-%m-%d %H:%M" if starts.hour.any() else "%Y-%m-%d").tolist()
    return Chart(
        "Grades over time",
        [
            Series("bars", when, share, capital(grade), colour=colour)
            for grade, share, colour in zip(GRADES, shares.T, GRADE_COLOURS, strict=True)
        ],
        y_label="% of complete trips",
        stacked=True,
    )


def shortened(name: str) -> str:
    """A section keeps the start of both its ends."""
    ends = name.split(" → ")
    room = 56 // len(ends)
    return " → ".join(end if len(end) <= room else end[: room - 1] + "…" for end in ends)


def _classes(places: pd.DataFrame) -> list[tuple[int, str, NDArray]]:
    """Each class of delay that occurs: its number, its name, and which places are in it."""
    index = np.searchsorted(list(DELAY_CLASSES.values()), places["delay_s"], side="right")
    return [(i, name, index == i) for i, name in enumerate(DELAY_CLASSES) if i in index]


def _dots(places: pd.DataFrame, has_dot: NDArray) -> list[Series]:
    """A class without a dot gets an unknown one, which keeps it in the legend."""
    where = places[["longitude", "latitude"]].to_numpy().round(5)
    hover = np.array(places["name"] + places["delay_s"].map(": {:.0f} s".format))
    dots = []
    for index, name, is_in in _classes(places):
        at = is_in & has_dot
        x, y = where[at].T if at.any() else ([None], [None])
        size = 7 + 2 * index
        dots.append(
            Series("points", x, y, name, hover=list(hover[at]), colour=RAMP[index], size=size)
        )
    return dots


def _numbers(places: pd.DataFrame) -> Series:
    return ranks_on_map(places["longitude"], places["latitude"], places["name"])


def _piece(path: Path, start_m: float, end_m: float) -> tuple[NDArray, NDArray]:
    bends = path.distances_m[(path.distances_m > start_m) & (path.distances_m < end_m)]
    return path.at(np.concatenate([[start_m], bends, [end_m]]))[::-1]


def _broken(pieces: list[tuple[NDArray, NDArray]], digits: int) -> tuple[NDArray, NDArray]:
    """Many lines as one, with an unknown between them."""
    x, y = (
        np.concatenate([np.append(piece[axis], np.nan) for piece in pieces]).round(digits)
        for axis in (0, 1)
    )
    return x, y
