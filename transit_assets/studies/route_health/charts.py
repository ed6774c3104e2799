"""The charts of one route and direction, and the map of them all."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from transit_assets.report.charts import GREY, PALETTE, RAMP, Chart, Series, ranks_on_map
from transit_assets.report.wording import (
    capital,
    day,
)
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
    lines, dots = [], _dots(places[places["element_kind"] != "road"])
    in_legend = {series.name for series in dots}
    for index, name, its in _classes(sections):
        pieces = [
            _piece(paths[pattern_id], start_m, end_m)
            for pattern_id, start_m, end_m in its[["pattern_id", "start_m", "end_m"]].to_numpy()
        ]
        entry = "" if name in in_legend else name
        lines.append(Series("line", *_broken(pieces, 5), entry, colour=RAMP[index], size=5))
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
        [Series("line", *lines, colour=GREY, size=1), *_dots(places), _numbers(places)],
        caption="Coloured by delay per trip. Numbers are ranks in the table.",
        is_map=True,
        wide=True,
    )


def delay_by_hour(places: pd.DataFrame, hours: pd.DataFrame) -> Chart:
    """`places` are in the order in which a bus meets them."""
    top = places[places["rank"].rank() <= HEATMAP_ROWS]
    cells = hours.pivot(index="element_id", columns="hour", values="delay_s")
    cells = cells.reindex(top["element_id"]).dropna(axis="columns", how="all")
    cells = cells[sorted(cells, key=lambda hour: (hour - DAY_BEGINS) % 24)]
    names = top["rank"].astype(str) + ". " + top["name"].map(shortened)
    return Chart(
        "Delay by place and hour",
        [
            Series(
                "heatmap", [f"{hour:02}" for hour in cells], names, shade=cells.round().to_numpy()
            )
        ],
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
        x_label="Hour of the service day (24 is midnight)",
        y_label="Kilometres from the first stop",
        caption="A flat stretch is a slow one. Lines that close up are bunched buses.",
        wide=True,
    )


def grades_over_time(counts: pd.DataFrame) -> Chart:
    trips = counts.pivot_table("trips", "starts_at", "grade", "sum", fill_value=0)
    shares = trips.div(trips.sum(axis="columns"), axis="index").reindex(
        columns=GRADES, fill_value=0
    )
    is_hourly = trips.index.hour.any()
    when = trips.index if is_hourly else trips.index.strftime("%Y-%m-%d")
    return Chart(
        "Grades over time",
        [
            Series("bars", when, (100 * shares[grade]).round(1), capital(grade), colour=colour)
            for grade, colour in zip(GRADES, GRADE_COLOURS, strict=True)
        ],
        y_label="% of complete trips",
        stacked=True,
    )


def shortened(name: str) -> str:
    """A section keeps the start of both its ends."""
    ends = name.split(" → ")
    room = 56 // len(ends)
    return " → ".join(end if len(end) <= room else end[: room - 1] + "…" for end in ends)


def _classes(places: pd.DataFrame) -> list[tuple[int, str, pd.DataFrame]]:
    index = np.searchsorted(list(DELAY_CLASSES.values()), places["delay_s"], side="right")
    return [(i, name, places[index == i]) for i, name in enumerate(DELAY_CLASSES) if i in index]


def _dots(places: pd.DataFrame) -> list[Series]:
    return [
        Series(
            "points",
            its["longitude"].round(5),
            its["latitude"].round(5),
            name,
            hover=its["name"] + its["delay_s"].map(": {:.0f} s".format),
            colour=RAMP[index],
            size=7 + 2 * index,
        )
        for index, name, its in _classes(places)
    ]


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
