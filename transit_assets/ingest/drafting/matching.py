"""Which source a table is, and which of its columns are ours, from their names and values."""

import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from transit_assets.ingest.drafting import vocabulary
from transit_assets.ingest.drafting.samples import Sample, Sampled, plain
from transit_assets.ingest.names import name_key
from transit_assets.ingest.source import (
    PLACE,
    TIME_TYPES,
    declaration,
    given_columns,
    tabular_sources,
)
from transit_assets.ingest.units import UNITS

MOST_LEVELS = 12


@dataclass
class Match:
    """A table, taken for one source."""

    source: str
    sample: Sample
    columns: dict[str, Any] = field(default_factory=dict)
    """As transit.toml gives them."""
    units: dict[str, str] = field(default_factory=dict)
    lacking: dict[str, list[str]] = field(default_factory=dict)
    """The needed columns that were not found, and the columns that each might be."""
    is_projected: bool = False
    score: float = 0


def known_names() -> set[str]:
    """The keys that a header is likely to have."""
    return {
        name_key(name)
        for source in tabular_sources()
        for ours in given_columns(source)
        for name in _aliases(source, ours)
    }


def likely_matches(sample: Sample) -> list[Match]:
    """The sources that fit best: none, one, or several that fit equally."""
    matches = [match(sample, source) for source in tabular_sources()]
    best = max(one.score for one in matches)
    return [one for one in matches if one.score == best > 0]


def match(sample: Sample, source: str) -> Match:
    found, rules, ours = Match(source, sample), declaration(source), given_columns(source)
    free = list(sample.columns)
    for name, column in ours.items():
        if column.type in TIME_TYPES:
            continue
        for candidate, unit in _named(free, source, name):
            if _fits(candidate, name, column.type, found):
                found.columns[name] = candidate.name
                found.units |= {name: unit} if unit else {}
                free.remove(candidate)
                break
    for name in (name for name, column in ours.items() if column.type in TIME_TYPES):
        if time := _time(free, source, name):
            found.columns[name] = time
    _by_values(found, free)
    if not set(PLACE) <= set(found.columns):
        found.columns = {name: c for name, c in found.columns.items() if name not in PLACE}
        found.is_projected = False
    _choose_one_of(found, free)
    needed = [name for name, column in ours.items() if column.required or name in rules.needs]
    for name in (name for name in needed if name not in found.columns):
        found.lacking[name] = []
    found.units = {name: unit for name, unit in found.units.items() if name in found.columns}
    found.score = _score(found, {*needed, *(name for names in rules.one_of for name in names)})
    return found


def _aliases(source: str, ours: str) -> list[str]:
    own = declaration(source).aliases.get(ours, [])
    return [ours, *own, *vocabulary.SHARED.get(ours, "").split()]


def _named(columns: list[Sampled], source: str, ours: str) -> list[tuple[Sampled, str | None]]:
    """The columns that go by a name for ours, the likeliest first, and a unit that theirs adds."""
    units = UNITS.get(declaration(source).units.get(ours, ""), {})
    endings = {"": None} | {
        ending.replace("_", ""): None if units[unit] == (1, 0) else unit
        for unit in units
        for ending in vocabulary.UNIT_ENDINGS.get(unit, "").split()
    }
    squashed = [(vocabulary.PADDING.sub("", c.words).replace("_", ""), c) for c in columns]
    return [
        (column, unit)
        for alias in _aliases(source, ours)
        for ending, unit in endings.items()
        for name, column in squashed
        if name == plain(alias).replace("_", "") + ending
    ]


def _fits(column: Sampled, ours: str, kind: str, found: Match) -> bool:
    has_our_name = name_key(column.name) == ours
    if ours in PLACE and column.coordinates is not None:
        found.is_projected |= bool(np.median(np.abs(column.coordinates)) > 1_000)
        return True
    if has_our_name or not found.sample.rows:
        return True
    if ours == "severity":
        return 1 <= len(column.categories) <= MOST_LEVELS
    if kind in ("number", "integer"):
        return (
            column.numbers is not None
            or column.time_kind == "clock"
            or (ours == "precipitation" and column.mostly_matches(r"^[\d.,]+$|^t$"))
        )
    return len(column.values) > 0


def _time(free: list[Sampled], source: str, ours: str) -> Any:
    """One column, a date and a clock, or the parts of a date."""
    named = [column for column, _ in _named(free, source, ours)]
    if named and name_key(named[0].name) == ours and named[0].time_kind != "clock":
        return named[0].name
    usual = {name.replace("_", ""): rank for rank, name in enumerate(vocabulary.WHEN.split())}
    others = sorted(
        (column for column in free if not vocabulary.NOT_WHEN.search(column.words)),
        key=lambda column: usual.get(column.words.replace("_", ""), len(usual)),
    )
    rules = declaration(source)
    is_only_time = ours == rules.date and not rules.after
    days = [column for column in others if column.time_kind == "date"]
    for column in named + others * is_only_time:
        if column.time_kind == "instant":
            return column.name
        if column.time_kind == "clock" and column in named and days:
            return [days[0].name, column.name]
        if column.time_kind == "year" and ours in rules.past:
            return column.name
        if column.time_kind == "date":
            takes_clock = is_only_time and given_columns(source)[ours].type == "instant"
            clocks = [c for c in others if vocabulary.CLOCK.search(c.words)] * takes_clock
            clock = next((c for c in clocks if c.time_kind == "clock"), None)
            return [column.name, clock.name] if clock else column.name
    if not is_only_time:
        return None
    # A column that says it is the date is mapped though it is ruined, so that the run says so.
    called = named + [column for column in others if column.words in vocabulary.SURELY_WHEN]
    ruined = (column.name for column in called if len(column.values) and not column.time_kind)
    return _time_parts(others) or next(ruined, None)


def _time_parts(columns: list[Sampled]) -> dict[str, str]:
    """From the year down, as far as there are columns. A whole clock can stand for the hour."""
    parts: dict[str, str] = {}
    for part, pattern in vocabulary.TIME_PARTS.items():
        fitting = [column for column in columns if re.search(pattern, column.words)]
        if part == "hour" and not fitting:
            clocks = [c for c in columns if vocabulary.CLOCK.search(c.words)]
            if clock := next((c for c in clocks if c.mostly_matches(r"^\d\d?:\d\d")), None):
                return parts | {part: clock.name}
        if not fitting or (part == "year" and fitting[0].time_kind != "year"):
            break
        if part == "day" and fitting[0].is_weekday:
            break
        parts[part] = fitting[0].name
    return parts


def _by_values(found: Match, free: list[Sampled]) -> None:
    """Columns that have no name in common from one file to the next."""
    ours = given_columns(found.source)
    if "name" in ours and "name" not in found.columns:
        for column in free:
            is_full = len(column.values) > 0.8 * found.sample.rows
            is_varied = len(column.categories) > 0.1 * found.sample.rows
            if is_full and is_varied and column.mostly_matches(r"\pL \pL"):
                found.columns["name"] = column.name
                break
    if "severity" in ours.keys() - found.columns.keys() and len(likely := _severities(free)) == 1:
        found.columns["severity"] = likely[0]
    if found.source == "pings" and "vehicle_id" not in found.columns:
        ids = [column.name for column in free if column.words in ("id", "entity_id", "label")]
        if ids and any(re.search("bearing|trip|position", c.words) for c in found.sample.columns):
            found.columns["vehicle_id"] = ids[0]


def _severities(columns: list[Sampled]) -> list[str]:
    def is_severity(column: Sampled) -> bool:
        if not 2 <= len(column.categories) <= MOST_LEVELS:
            return False
        ranks = [vocabulary.severity_rank(plain(value)) for value in column.categories]
        if sum(rank is not None for rank in ranks) > len(ranks) / 2:
            return True
        is_count = column.numbers is not None and not re.search("sever|grav", column.words)
        return bool(vocabulary.SEVERITY_NAME.search(column.words)) and not is_count

    return [column.name for column in columns if is_severity(column)]


def _choose_one_of(found: Match, free: list[Sampled]) -> None:
    """Outcomes that say the same are not both mapped: the second may be in another unit."""
    rules = declaration(found.source)
    chosen = next((names for names in rules.one_of if set(names) <= set(found.columns)), None)
    doubtful = _severities(free) if "severity" in rules.outcomes else []
    for name in set(rules.outcomes) - set(chosen or ()) if rules.one_of else ():
        found.columns.pop(name, None)
    if rules.one_of and not chosen:
        found.lacking[rules.one_of[0][0]] = doubtful


def _score(found: Match, needed: set[str]) -> float:
    """Zero if the table cannot be this source."""
    rules, sample = declaration(found.source), found.sample
    if sample.is_snapshot:
        return float(not found.lacking and "event_timestamp" in found.columns)
    name = plain(re.sub(r"^.*/(?=[^/]+/[^/]+$)", "", sample.table))
    is_hinted = any(re.search(f"(^|_){hint}", name) for hint in rules.hints)
    header = "_".join(column.words for column in sample.columns)
    optional = [ours for ours in found.columns if ours not in needed]
    if found.lacking:
        is_near = is_hinted or all(found.lacking.values())
        return (0.5 + 0.01 * len(found.columns) + 4 * all(found.lacking.values())) * is_near
    is_bare = not rules.one_of and len(needed) <= 2 and len(optional) <= (rules.date is None)
    is_small = len(sample.columns) <= 4 and not _named(sample.columns, "pings", "vehicle_id")
    is_map = "GeoJSON" in sample.formats or is_small
    if is_bare and not is_hinted and not (is_map and set(PLACE) <= needed):
        return 0
    return (
        len(found.columns)
        + sum(1 + (name_key(str(found.columns[n])) == n) for n in needed & set(found.columns))
        - ({"driver_id", "vehicle_id"} <= needed & set(found.columns))
        + 2 * len(set(rules.outcomes) & set(found.columns))
        + 2 * ("driver_id" in found.columns)
        + 5 * is_hinted
        + 2 * (found.source in name)
        + 0.5 * any(hint in header for hint in rules.hints[:1])
    )
