"""A source as its YAML declares it, and as a project's settings map it onto the user's columns."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

from transit_assets.errors import DataError, SettingError, suggestion
from transit_assets.ingest.names import FILE, LINE, name_key
from transit_assets.ingest.units import UNITS, unit_name
from transit_assets.settings.sources import Source, column_parts
from transit_assets.warehouse.contracts import Column, Contract, contract, table_names

TIME_TYPES = ("instant", "date")
PLACE = ("latitude", "longitude")


class Declaration(BaseModel):
    """The `source:` block of a table's YAML. A row must also have each `required` column."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    one_of: list[list[str]] = []
    """A row must have all the columns of one of these lists."""
    needs: list[str] = []
    """A file must have these columns, though a row need not."""
    outcomes: list[str] = []
    """Not needed in rows that are to be scored."""
    date: str | None = None
    """When a row happened. A source may not lose a date unasked."""
    id: str | None = None
    """Equal rows of two files count once if they have this or `date`."""
    replaces: Literal["same id", "same id and year"] | None = None
    """Which rows of an earlier file a later one replaces."""
    after: dict[str, str] = {}
    """A time that comes after another, and so is on the next day if its clock is earlier."""
    near: dict[str, str] = {}
    """A time that is within twelve hours of another."""
    past: list[str] = []
    """Dates that are never ahead, which settles a two-digit year."""
    in_order_for: str | None = None
    """Rows that share this column are in order of time, which settles the repeated hour."""
    readings: bool = False
    """Rows are readings in order of time, one for each station, which settles it too."""
    incremental: bool = False
    """Stage only new and changed files. For a source with no text columns to respell."""
    units: dict[str, str] = {}
    """Our unit of each column that may be given in another."""
    usual: dict[str, tuple[float, float]] = {}
    """For such a column, the bounds of a file's median. Outside them its unit is asked for."""
    reserved: list[str] = []
    """Names that later tables add. A user's column that has one gets a suffix."""
    hints: list[str] = []
    """For `transit init`: words in the name of such a file."""
    aliases: dict[str, list[str]] = {}
    """For `transit init`: other names of a column, the likeliest first."""


@cache
def declaration(source: str) -> Declaration:
    return Declaration(**contract(source).source or {})


@cache
def tabular_sources() -> tuple[str, ...]:
    return tuple(n for n in table_names() if contract(n).source is not None and n != "gtfs")


def given_columns(source: str) -> dict[str, Column]:
    """The columns that come from the user's files."""
    return {
        name: column
        for name, column in contract(source).columns.items()
        if name not in (FILE, LINE) and not name.endswith("_precision")
    }


@dataclass(frozen=True)
class MappedSource:
    name: str
    settings: Source
    project_zone: str
    answers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For a column, the only values that it may have. None of them means unknown."""
    include: Sequence[str] = ()
    """Other columns of a personal table to store, though they have many values."""

    @property
    def table(self) -> Contract:
        return contract(self.name)

    @property
    def rules(self) -> Declaration:
        return declaration(self.name)

    @property
    def zone(self) -> str:
        return self.settings.timezone or self.project_zone

    @property
    def section(self) -> str:
        return f"[sources.{self.name}] in transit.toml"

    @cached_property
    def parts(self) -> dict[str, dict[str, tuple[str, ...]]]:
        """For each of our columns, the keys of the user's columns that play each part in it."""
        return {
            ours: {
                part: tuple(map(name_key, names))
                for part, names in column_parts(self.mapped.get(ours, ours)).items()
            }
            for ours in given_columns(self.name)
        }

    @cached_property
    def mapped(self) -> dict[str, object]:
        return {name_key(ours): theirs for ours, theirs in self.settings.columns.items()}

    def keys_of(self, columns: Iterable[str]) -> set[str]:
        return {key for ours in columns for keys in self.parts[ours].values() for key in keys}

    @cached_property
    def keep(self) -> dict[str, list[str]]:
        return {name_key(name): values for name, values in self.settings.keep.items()}

    @cached_property
    def expected(self) -> frozenset[str]:
        """The keys of every column that the settings speak of."""
        joining = [name for join in self.settings.join for name in join.on]
        named = {key for name in (*self.keep, *joining) for key in self.candidates(name)}
        return frozenset(self.keys_of(self.parts) | named)

    def candidates(self, name: str) -> tuple[str, ...]:
        """The keys that a name in the settings may stand for: it goes by theirs or by ours."""
        key = name_key(name)
        return (*self.parts.get(key, {}).get("value", ()), key)

    def present(self, keys: Collection[str]) -> list[str]:
        """Our columns that a file with these keys has."""
        return [
            ours
            for ours, parts in self.parts.items()
            if parts and all(any(key in keys for key in names) for names in parts.values())
        ]

    @property
    def units(self) -> dict[str | None, str]:
        """The unit that the settings give for each of our columns."""
        return {self._unit_column(n): unit_name(unit) for n, unit in self.settings.units.items()}

    def conversion(self, ours: str) -> tuple[float, float]:
        """The factor and the shift from the files' unit to ours."""
        return UNITS[self.rules.units[ours]][self.units[ours]] if ours in self.units else (1, 0)

    def _unit_column(self, name: str) -> str | None:
        key = name_key(name)
        return next((c for c in self.rules.units if key == c or key in self.keys_of([c])), None)

    def check_settings(self) -> None:
        place, columns = f"transit.toml, sources.{self.name}", given_columns(self.name)
        for ours, theirs in self.mapped.items():
            if ours not in columns:
                hint = suggestion(ours, columns)
                raise SettingError(
                    f'{place}.columns: {self.name} has no column "{ours}". {hint} '
                    "Our name goes on the left, and the file's on the right."
                )
            if set(column_parts(theirs)) - {"value"} and columns[ours].type not in TIME_TYPES:
                raise SettingError(f"{place}.columns.{ours}: only a time can be several columns.")
        for name, unit in self.settings.units.items():
            if not (column := self._unit_column(name)):
                hint = suggestion(name, self.rules.units)
                raise SettingError(f'{place}.units: "{name}" takes no unit. {hint}'.strip())
            if unit_name(unit) not in (units := UNITS[self.rules.units[column]]):
                raise SettingError(
                    f'{place}.units.{name}: "{unit}" is not one of {", ".join(units)}.'
                )

    def check_header(
        self, file: str, header: Sequence[str], *, excused: Collection[str] = ()
    ) -> None:
        """Refuse a file that lacks a column which is mapped or required, unless it is excused."""
        keys = {name_key(name) for name in header}
        has = {*self.present(keys), *excused}
        for ours, theirs in self.mapped.items():
            for names in () if ours in has else column_parts(theirs).values():
                if not keys & set(map(name_key, names)):
                    raise DataError(
                        f'{file} has no column "{" or ".join(names)}", which {self.section} gives '
                        f"for {ours}. {self.hint(names[0], header)}If it was renamed, write "
                        f'{{ any = ["{names[0]}", "NEW NAME"] }}.'
                    )
        required = [name for name, column in given_columns(self.name).items() if column.required]
        for choices in (*([[name]] for name in (*required, *self.rules.needs)), self.rules.one_of):
            if choices and not any(has.issuperset(choice) for choice in choices):
                wanted = ", or ".join(" and ".join(choice) for choice in choices)
                first = next(name for name in choices[0] if name not in has)
                raise DataError(
                    f"{file} has no column for {wanted}. {self.hint(first, header)}Name it with "
                    f'columns = {{ {first} = "NAME" }} under {self.section}.'
                )

    def hint(self, wrong: str, header: Sequence[str]) -> str:
        """In a staff file that has no header, the first row would be listed, so none is."""
        hint = suggestion(wrong, header)
        return "" if not hint or (self.table.personal and "Choose" in hint) else f"{hint} "
