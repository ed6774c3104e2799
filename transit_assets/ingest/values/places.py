"""Coordinates: projected, swapped, unsigned, zero or ruined."""

import re
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

import numpy as np

NEAR_DEGREES = 12
CITY_DEGREES = 1
ZERO = "zero, which is no position"
NOT_DEGREES = "not in degrees"


@dataclass(frozen=True)
class Area:
    """What a file's positions show as a whole."""

    swapped: bool = False
    city: tuple[int, int] | None = None
    """Where they are, if nearly all are in one city. A point far from it is then a mistake."""
    signs: tuple[int, int] = (1, 1)
    """-1 for a latitude that is south, or a longitude west, but is written with no minus."""


def area_of(north: np.ndarray, east: np.ndarray, zone: str) -> Area:
    """Swapped if latitudes are impossible, or if only the swap puts them near the time zone."""
    given = (np.abs(north) <= 180) & (np.abs(east) <= 180) & ((north != 0) | (east != 0))
    if not given.any():
        return Area()
    north, east = north[given], east[given]
    middle = float(np.median(north)), float(np.median(east))
    swapped = abs(middle[0]) > 90 >= abs(middle[1])
    if (home := _zone_places().get(zone)) and max(map(abs, middle)) <= 90:
        as_given, other_way = _apart(*middle, home), _apart(*middle[::-1], home)
        swapped = bool(other_way < 2 * NEAR_DEGREES and as_given > max(5, 2.5 * other_way))
    if swapped:
        north, east, middle = east, north, middle[::-1]
    signs = _signs(middle, home) if home else (1, 1)
    north, east = signs[0] * north, signs[1] * east
    middle = signs[0] * middle[0], signs[1] * middle[1]
    is_city = len(north) >= 10 and np.quantile(_apart(north, east, middle), 0.8) < CITY_DEGREES
    return Area(swapped, (round(middle[0]), round(middle[1])) if is_city else None, signs)


def _signs(middle: tuple[float, float], home: tuple[float, float]) -> tuple[int, int]:
    """Those that bring far-off positions near the time zone's city, if there are such."""
    north, east = (-1 if at < 0 < ours else 1 for ours, at in zip(middle, home, strict=True))
    is_near = _apart(north * middle[0], east * middle[1], home) < NEAR_DEGREES
    return (north, east) if is_near and _apart(*middle, home) > 3 * NEAR_DEGREES else (1, 1)


def positions(north: np.ndarray, east: np.ndarray, area: Area) -> tuple[np.ndarray, np.ndarray]:
    """Latitudes and longitudes; both NaN where either is absent, zero or impossible."""
    if area.swapped:
        north, east = east, north
    if area.signs != (1, 1):
        north, east = (
            -np.abs(own) if sign < 0 else own
            for own, sign in zip((north, east), area.signs, strict=True)
        )
    possible = (np.abs(north) <= 90) & (np.abs(east) <= 180) & ((north != 0) | (east != 0))
    if area.city:
        far = np.flatnonzero(~(_apart(north, east, area.city) < NEAR_DEGREES))
        back = far[_apart(east[far], north[far], area.city) < 2 * CITY_DEGREES]
        north, east = north.copy(), east.copy()
        north[back], east[back] = east[back], north[back]
        possible[far], possible[back] = False, np.abs(north[back]) <= 90
    return np.where(possible, north, np.nan), np.where(possible, east, np.nan)


def unprojected(north: np.ndarray, east: np.ndarray, crs: str) -> tuple[np.ndarray, np.ndarray]:
    absent = (north == east) & np.isin(north, (0, -1))
    longitude, latitude = _transformer(crs).transform(np.where(absent, np.nan, east), north)
    found = np.isfinite(latitude) & np.isfinite(longitude)
    return np.where(found, latitude, np.nan), np.where(found, longitude, np.nan)


def _apart(north: Any, east: Any, place: tuple[float, float]) -> Any:
    return np.maximum(np.abs(north - place[0]), np.abs(east - place[1]))


@cache
def _transformer(crs: str) -> Any:
    import pyproj

    return pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)


@cache
def _zone_places() -> dict[str, tuple[float, float]]:
    """The city that each time zone is named after, to the degree."""
    table = resources.files("tzdata").joinpath("zoneinfo/zone.tab").read_text(encoding="utf-8")
    rows = re.findall(r"^\w\w\t([+-]\d\d)\d+([+-]\d{3})\d+\t(\S+)", table, re.MULTILINE)
    return {zone: (float(north), float(east)) for north, east, zone in rows}


def zones_near(north: float, east: float) -> list[str]:
    """Time zones, the one whose city is nearest first."""
    places = _zone_places()
    return sorted(places, key=lambda zone: _apart(north, east, places[zone]))
