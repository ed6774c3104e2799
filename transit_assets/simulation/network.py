"""Routes laid on the town's streets, as the patterns that buses drive."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from transit_assets.simulation import streets
from transit_assets.simulation.scenario import Scenario
from transit_assets.simulation.streets import CELLS, Block, Node, Town

CRUISE_M_S = 11.0
TURN_M_S = 6.0
BOARDING_S = 3.0
"""For each rider. Getting off takes half as long."""

POINT = np.dtype(
    [
        (name, "f8")
        for name in (
            "x", "y", "along_m", "top_speed", "crowding", "boardings_per_hour", "boarding_s",
            "kept_waiting",
            "cycle_s", "red_s", "offset_s",
            "slow_signal_s", "busy_stop_s", "congested_section_s", "erratic_section_s",
        )
    ]
    + [("stop", "i8")]
)  # fmt: skip
"""Where two cells meet. `stop` is a row of `Network.stops`, or -1. The plants are in seconds.

`kept_waiting` is the share of buses that stand a minute or so longer than their riders need.
"""

# Points of route 1, direction 0, which `_make_room_for_plants` keeps clear of each other.
_STOP_LINE = 2
_PLANTED = {
    "slow_signal": ("signal", slice(2 * CELLS - _STOP_LINE, 2 * CELLS - _STOP_LINE + 1)),
    "congested_section": ("road", slice(4 * CELLS + 9, 5 * CELLS - 9)),
    "busy_stop": ("stop", slice(7 * CELLS + 20, 7 * CELLS + 21)),
    "long_free_section": ("road", slice(9 * CELLS + 5, 12 * CELLS - 5)),
    "erratic_section": ("road", slice(13 * CELLS + 9, 14 * CELLS - 9)),
}


@dataclass(frozen=True)
class Pattern:
    route_id: str
    direction_id: int | None
    """None for a deadhead."""
    name: str
    points: NDArray

    @property
    def calls(self) -> NDArray:
        """The points that are stops."""
        return self.points[self.points["stop"] >= 0]


@dataclass(frozen=True)
class Route:
    route_id: str
    rounds: list[list[int]]
    """The ways to leave the home terminal and come back to it, as indexes of patterns."""
    pull_out: int
    pull_in: int


@dataclass(frozen=True)
class Network:
    routes: list[Route]
    patterns: list[Pattern]
    stops: pd.DataFrame
    signals: pd.DataFrame
    planted: pd.DataFrame


def build_network(scenario: Scenario, rng: np.random.Generator) -> Network:
    town, stops = Town(rng), _Stops()
    routes: list[Route] = []
    patterns: list[Pattern] = []

    def add(route_id: str, direction: int | None, name: str, nodes: list[Node]) -> int:
        points = _points(town, nodes, None if direction is None else stops)
        patterns.append(Pattern(route_id, direction, f"{route_id}-{name}", points))
        return len(patterns) - 1

    for index in range(scenario.routes):
        route_id = str(index + 1)
        ways, depot_run = _lay_route(index, max(16, round(scenario.route_km / 0.4)), rng)
        if index == 0:
            _make_room_for_plants(town, ways[0])
        rounds = []
        for letter, nodes in zip("AB", ways, strict=False):
            rounds.append([add(route_id, 0, f"{letter}0", nodes)])
            if nodes[0] != nodes[-1]:
                rounds[-1].append(add(route_id, 1, f"{letter}1", nodes[::-1]))
        pull_out = add(route_id, None, "out", depot_run)
        routes.append(Route(route_id, rounds, pull_out, add(route_id, None, "in", depot_run[::-1])))
    planted = _plant(patterns[0], scenario)
    return Network(routes, patterns, stops.table(), _signal_heads(town), planted)


def _lay_route(
    index: int, blocks: int, rng: np.random.Generator
) -> tuple[list[list[Node]], list[Node]]:
    """A route's ways out, and the drive from its depot. Each three routes share some streets."""
    district, kind = divmod(index, 3)
    home = np.array(divmod(district, 6)) * (7, 9) + [(0, 0), (12, -4), (-2, 3)][kind]
    east, north, west, south = (1, 0), (0, 1), (-1, 0), (0, -1)

    def walk(*legs: tuple[Node, int]) -> list[Node]:
        moves = [(0, 0), *(heading for heading, count in legs for _ in range(count))]
        return [(x, y) for x, y in (home + np.cumsum(moves, axis=0)).tolist()]

    if kind == 0:
        ways = [walk((east, 6), (north, 2), (east, blocks - 8))]
    elif kind == 1:
        trunk = ((north, 6), (west, 3), (north, int(rng.integers(1, 3))))
        ways = [walk(*trunk, (north, blocks - 11)), walk(*trunk, (west, blocks - 12))]
    else:
        wide = int(rng.integers(4, 7))
        tall = blocks // 2 + 1 - wide
        ways = [walk((east, wide), (north, tall), (west, wide), (south, tall))]
    # The last blocks from the depot are the route's own first ones, driven out of service.
    first, aside = [(east, south), (north, east), (east, south)][kind]
    return ways, walk((first, 3), (aside, 3))[::-1]


def _make_room_for_plants(town: Town, nodes: list[Node]) -> None:
    edges = list(pairwise(nodes))
    for index in (2, 4, 5, 9, 12, 13, 14):
        town.signals[nodes[index]] = town.new_signal()
    for index in (10, 11):
        town.signals[nodes[index]] = None
    for index in (1, 2, 3, 5, 7, 8, 12, 14):
        town.blocks[edges[index]] = replace(town.block(edges[index]), stop_cell=20)
    for index in (4, 9, 10, 11, 13):
        town.blocks[edges[index]] = Block(stop_cell=None, boardings_per_hour=0, crowding=0)


def _plant(pattern: Pattern, scenario: Scenario) -> pd.DataFrame:
    rows = []
    for name, (kind, where) in _PLANTED.items():
        points = pattern.points[where]
        delay_s = getattr(scenario.plants, f"{name}_s", None)
        if delay_s == 0:
            continue
        if delay_s is not None:
            points[f"{name}_s"] = delay_s / len(points)
        middle = points[len(points) // 2]
        latitude, longitude = streets.degrees(np.array([middle["x"], middle["y"]]))
        rows.append((name, kind, pattern.route_id, 0, latitude, longitude, float(delay_s or 0)))
    columns = "plant element_kind route_id direction_id latitude longitude delay_s"
    return pd.DataFrame(rows, columns=columns.split())


class _Stops:
    def __init__(self) -> None:
        self.rows: dict[tuple[int, int], tuple[int, str, NDArray]] = {}

    def at(self, place: NDArray, name: str) -> int:
        key = (round(place[0]), round(place[1]))
        return self.rows.setdefault(key, (len(self.rows), name, place))[0]

    def table(self) -> pd.DataFrame:
        numbers, names, places = zip(*self.rows.values(), strict=True)
        latitude, longitude = streets.degrees(np.array(places))
        ids = [f"{number + 1:05}" for number in numbers]
        return pd.DataFrame(
            {"stop_id": ids, "stop_name": names, "latitude": latitude, "longitude": longitude}
        )


def _points(town: Town, nodes: list[Node], stops: _Stops | None) -> NDArray:
    places = streets.lane(nodes)
    points = np.zeros(len(places), POINT)
    points["x"], points["y"] = places.T
    points["along_m"][1:] = np.hypot(*np.diff(places, axis=0).T).cumsum()
    points["top_speed"], points["boarding_s"], points["stop"] = CRUISE_M_S, BOARDING_S, -1
    headings = np.diff(nodes, axis=0)
    turns = 1 + np.flatnonzero((headings[1:] != headings[:-1]).any(axis=1))
    points["top_speed"][turns * CELLS] = TURN_M_S

    last = len(nodes) - 2
    for index, (start, end) in enumerate(pairwise(nodes)):
        block, first = town.block((start, end)), index * CELLS
        points["crowding"][first : first + CELLS + 1] = block.crowding
        if index < last and (signal := town.signal(end)):
            line = points[first + CELLS - _STOP_LINE]
            line["cycle_s"], line["red_s"] = signal.cycle_s, signal.red_s
            line["offset_s"] = signal.offset_s + (start[0] == end[0]) * signal.cycle_s / 2
        if stops is None:
            continue
        cell = 0 if index == 0 else CELLS if index == last else block.stop_cell
        if cell is not None:
            near = streets.street_names(start if cell <= CELLS // 2 else end)
            along, across = near if start[1] == end[1] else near[::-1]
            number = 40 * min(start, end)[0 if start[1] == end[1] else 1] + 1000 + cell
            name = f"{along} at {across}" if abs(cell - CELLS // 2) > 10 else f"{number} {along}"
            call = points[first + cell]
            call["stop"] = stops.at(places[first + cell], name)
            call["boardings_per_hour"] = block.boardings_per_hour
    return points


def _signal_heads(town: Town) -> pd.DataFrame:
    """As a map has them: up to four nodes a junction, some unnamed, and some off the routes."""
    rng, places, names = town.rng, [], []
    corners = np.array([(-9, -9), (9, 9), (-9, 9), (9, -9)])
    for node, signal in town.signals.items():
        centre = streets.metres(np.array(node))
        if signal:
            heads = centre + corners[: rng.choice([2, 4])] * rng.choice([0.4, 1])
            places += list(heads)
            names += [" & ".join(streets.street_names(node)) * (rng.random() < 0.85)] * len(heads)
        else:
            places.append(centre + 55)
            names.append("")
    latitude, longitude = streets.degrees(np.array(places))
    return pd.DataFrame({"name": names, "latitude": latitude, "longitude": longitude})
