"""The first rows of a file, and what kind of values each column has."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.errors import DataError
from transit_assets.ingest.files import held_still
from transit_assets.ingest.formats.any_file import read_tables
from transit_assets.ingest.formats.table import Request
from transit_assets.ingest.joins import cells
from transit_assets.ingest.names import is_unnamed, name_key
from transit_assets.ingest.values import dates
from transit_assets.ingest.values.numbers import read_degrees, read_numbers
from transit_assets.ingest.values.text import fold, known, matches
from transit_assets.ingest.values.times import DAY_S, read_clocks, read_times

ROWS = 5_000
MOSTLY = 0.8
TABLES_IN_A_FILE = 20
_OF_TIME = re.compile(
    r"time|date|data|fecha|hora|heure|zeit|datum|epoch|^ts$|_(at|on|off)$|start|end|depart|arriv"
)


def plain(name: str) -> str:
    """Lower-case words without accents, joined by underscores, whether or not in camel case."""
    parted = re.sub("(?<=[a-z])(?=[A-Z])", "_", name)
    letters = unicodedata.normalize("NFKD", parted.lower()).encode("ascii", "ignore").decode()
    return "_".join(re.findall("[a-z0-9]+", letters))


@dataclass(frozen=True)
class Sampled:
    name: str
    values: pa.Array
    """The known ones."""

    @cached_property
    def words(self) -> str:
        return plain(self.name)

    @cached_property
    def numbers(self) -> np.ndarray | None:
        numbers = read_numbers(self.values)
        return numbers[~np.isnan(numbers)] if _mostly(~np.isnan(numbers)) else None

    @cached_property
    def coordinates(self) -> np.ndarray | None:
        degrees = read_degrees(self.values)
        return degrees[~np.isnan(degrees)] if _mostly(~np.isnan(degrees)) else self.numbers

    @cached_property
    def categories(self) -> list[str]:
        return fold(self.values).unique().to_pylist()

    @cached_property
    def time_kind(self) -> str | None:
        """`instant`, `date`, `clock` or `year`. A bare number is one only if its name says so."""
        numbers, values = self.numbers, self.values[:500]
        if numbers is not None and _mostly((numbers >= 1950) & (numbers <= 2100)):
            return "year"
        if numbers is not None and not _OF_TIME.search(self.words):
            return None
        for order in dates.ORDERS[:2]:
            read = read_times(values, "UTC", order)
            if _mostly(~np.isnan(read.wall) & (read.precision > dates.YEAR)):
                return "instant" if np.nansum(read.wall % DAY_S) else "date"
        style = dates.clock_style(values.to_pylist()) or "hhmm"
        is_clock = ~np.isnan(read_clocks(values, "UTC", style)[0])
        # A roster has words for its days off.
        return (
            "clock"
            if _mostly(is_clock) or (is_clock & matches(values, ":")).sum() > len(values) / 2
            else None
        )

    @property
    def is_weekday(self) -> bool:
        """Of a column called "day": whether it is the day of the week, by name or by number."""
        return self.numbers is None or (len(self.numbers) >= 20 and self.numbers.max() <= 7)

    def mostly_matches(self, pattern: str) -> bool:
        return _mostly(matches(pc.utf8_lower(self.values), pattern))


@dataclass(frozen=True)
class Sample:
    file: str
    """As transit.toml will name it."""
    table: str
    rows: int
    columns: list[Sampled]
    formats: list[str]
    is_snapshot: bool
    titles: str

    @property
    def keys(self) -> set[str]:
        return {name_key(column.name) for column in self.columns}


def samples_of(path: Path, name: str, expected: set[str], encoding: str) -> list[Sample]:
    found = []
    with held_still(path, name):
        for table in read_tables(path, Request(name, expected, encoding)):
            if table.name.lower().endswith("/stop_times.txt"):
                raise DataError(f"{name} has a GTFS feed within another archive. Unpack it once.")
            batch = next(filter(len, table.batches), pa.table({}))
            batch = batch.take(np.arange(0, len(batch), len(batch) // ROWS + 1))
            columns = [
                Sampled(column, known(cells(batch, [key])).drop_null())
                for column, key in zip(table.header, table.keys, strict=True)
                if not is_unnamed(key)
            ]
            about = table.formats, table.is_snapshot, table.titles
            found.append(Sample(name, table.name, len(batch), columns, *about))
            if len(found) == TABLES_IN_A_FILE:
                break
    return found


def _mostly(truths: np.ndarray) -> bool:
    return len(truths) > 0 and truths.mean() >= MOSTLY
