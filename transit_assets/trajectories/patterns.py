"""A stop pattern as the feed plans it, and as the reference period shows it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from transit_assets.trajectories.geometry import Line, Plane
from transit_assets.trajectories.habits import LEARNT, Habits
from transit_assets.trajectories.kernel import Array
from transit_assets.trajectories.paths import Path, planned_path


@dataclass(frozen=True)
class Course:
    """A pattern's path in degrees, as it is stored and sent to workers."""

    latitudes: Array
    longitudes: Array
    stops_m: Array
    source: str

    @classmethod
    def of(cls, path: Path, plane: Plane) -> "Course":
        return cls(*plane.degrees(path.line.x, path.line.y), path.stops_m, path.source)

    @property
    def plane(self) -> Plane:
        return Plane(self.latitudes[0], self.longitudes[0])

    @cached_property
    def path(self) -> Path:
        return self.on(self.plane)

    def on(self, plane: Plane) -> Path:
        """Its stops' distances are stretched to the line's length on that plane."""
        line = Line(*plane.metres(self.latitudes, self.longitudes))
        return Path(line, self.stops_m * line.length / max(self.stops_m[-1], 1e-9), self.source)


@dataclass(frozen=True)
class Plan:
    """A row of `planned_patterns`."""

    pattern_id: str
    route_id: str
    stop_latitudes: Array
    stop_longitudes: Array
    shape_latitudes: Array
    shape_longitudes: Array

    @cached_property
    def course(self) -> Course:
        plane = Plane(self.stop_latitudes[0], self.stop_longitudes[0])
        shape = Line(*plane.metres(self.shape_latitudes, self.shape_longitudes))
        return Course.of(planned_path(self.stops(plane), shape), plane)

    def stops(self, plane: Plane) -> Line:
        return Line(*plane.metres(self.stop_latitudes, self.stop_longitudes))


@dataclass(frozen=True)
class Pattern:
    course: Course
    habits: Habits

    def as_row(self) -> dict[str, Any]:
        path = self.course.path
        length = self.course.stops_m[-1]
        return {name: getattr(self.habits, name) for name in LEARNT} | {
            "latitudes": self.course.latitudes,
            "longitudes": self.course.longitudes,
            "distances_m": path.line.along / max(path.line.length, 1e-9) * length,
            "length_m": length,
            "path_source": self.course.source,
        }


def plans_of(table: pa.Table) -> dict[str, Plan]:
    rows = _rows(table.select(list(Plan.__dataclass_fields__)))
    return {row["pattern_id"]: Plan(**row) for row in rows}


def patterns_of(table: pa.Table) -> dict[str, Pattern]:
    return {
        row["pattern_id"]: Pattern(
            Course(row["latitudes"], row["longitudes"], row["stops_m"], row["path_source"]),
            Habits(*(row[name] for name in LEARNT)),
        )
        for row in _rows(table)
    }


def _rows(table: pa.Table) -> list[dict[str, Any]]:
    def value(cell: pa.Scalar) -> Any:
        return np.array(cell.values, float) if pa.types.is_list(cell.type) else cell.as_py()

    return [
        {name: value(table[name][row]) for name in table.column_names} for row in range(len(table))
    ]
