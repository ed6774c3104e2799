"""The `[sources.NAME]` sections: where a source's files are and how to read them."""

import codecs
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from transit_assets.errors import suggestion
from transit_assets.settings.section import Section, TimeZone

TIME_PARTS = ("year", "month", "day", "hour", "minute")

Spellings = tuple[str, ...]
"""The names that one column has had."""


def column_parts(given: Any) -> dict[str, Spellings]:
    """An entry of `columns` by the part that each column plays: `value`, `clock`, `year`…"""
    match given:
        case False:
            return {}
        case str() | {"any": _}:
            return {"value": _spellings(given)}
        case [only]:
            return {"value": _spellings(only)}
        case [date, clock]:
            return {"value": _spellings(date), "clock": _spellings(clock)}
        case dict() if given:
            for part in given:
                if part not in TIME_PARTS:
                    hint = suggestion(part, [*TIME_PARTS, "any"])
                    raise ValueError(f'unknown key "{part}". {hint}')
            for part in TIME_PARTS[: len(given)]:
                if part not in given:
                    raise ValueError(f'"{part}" is missing. Only the last parts can be left out.')
            return {part: _spellings(given[part]) for part in TIME_PARTS if part in given}
    raise ValueError(
        'give a column as "name", ["date", "time"], { year = "…", month = "…" } or '
        '{ any = ["old", "new"] }.'
    )


def _spellings(given: Any) -> Spellings:
    names = _listed(given["any"] if isinstance(given, dict) and set(given) == {"any"} else [given])
    if not names or not all(isinstance(name, str) and name.strip() for name in names):
        raise ValueError('give a column\'s name in quotes, or { any = ["old", "new"] }.')
    return tuple(names)


def _column(given: Any) -> Any:
    column_parts(given)
    return given


def _listed(given: Any) -> Any:
    items = given if isinstance(given, list | tuple) else [given]
    return [str(item).lower() if isinstance(item, bool) else item for item in items]


def _lower(given: Any) -> Any:
    return given.strip().lower() if isinstance(given, str) else given


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError):
        raise ValueError(f'"{name}" is not an encoding. Try "utf-8" or "windows-1252".') from None
    return codecs.lookup(name).name


def _known_crs(name: str) -> str:
    import pyproj

    try:
        pyproj.CRS.from_user_input(name)
    except pyproj.exceptions.CRSError:
        raise ValueError(f'"{name}" is not a coordinate system, such as "EPSG:27700".') from None
    return name


Texts = Annotated[list[str], BeforeValidator(_listed)]
Globs = Annotated[Texts, Field(min_length=1)]


class Join(Section):
    files: Globs
    """Globs of the files to take further columns from."""
    on: Annotated[dict[str, str], Field(min_length=1)]
    """Each key column of the source's files, and its name in these. Digits compare as numbers."""


class Source(Section):
    files: Globs
    """Globs, relative to transit.toml. A folder stands for every file in it."""
    columns: dict[str, Annotated[Any, AfterValidator(_column)]] = {}
    """Our name for a column, and theirs. A time is one column, `["date", "time"]`, or
    `{ year, month, day, hour, minute }` with any tail left out. A column that was renamed is
    `{ any = ["old", "new"] }`. `false` ignores a column that happens to have our name."""
    timezone: TimeZone | None = None
    """The zone of these files' local times, where it is not the project's."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """Of files that are not UTF-8 or UTF-16, such as `"windows-1250"`. By default Windows-1252,
    where the time zone and the text fit that."""
    date_order: Annotated[Literal["dmy", "mdy", "ymd"], BeforeValidator(_lower)] | None = None
    """How to read a date such as 01/02/03, in a file whose dates do not show it."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of a number such as 1,234, in a file whose numbers do not show it."""
    sheet: str | None = None
    """The sheet of a workbook. By default, each sheet that has the source's columns."""
    missing: Texts = []
    """Texts that mean unknown, besides the usual ones such as `NA`, `null` and `unknown`."""
    units: dict[str, str] = {}
    """A column's unit in the files, such as `{ speed = "km/h" }`."""
    crs: Annotated[str, AfterValidator(_known_crs)] | None = None
    """The system of projected coordinates, such as `"EPSG:27700"`. Map `longitude` to the easting
    and `latitude` to the northing."""
    keep: dict[str, Texts] = {}
    """Only rows with one of these values in each of these columns are read."""
    join: Annotated[list[Join], BeforeValidator(_listed)] = []
    """Files that add columns, many rows to one. A name that is taken gets `_joined`."""
