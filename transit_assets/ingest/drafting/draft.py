"""A project's settings, worked out from its files. What they cannot show is asked."""

import zoneinfo
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from transit_assets.errors import DataError
from transit_assets.ingest import deciding
from transit_assets.ingest.drafting import vocabulary
from transit_assets.ingest.drafting.matching import Match, known_names, likely_matches, match
from transit_assets.ingest.drafting.reading import read_through
from transit_assets.ingest.drafting.samples import plain, samples_of
from transit_assets.ingest.drafting.series import globs_for, in_series, relative
from transit_assets.ingest.files import list_files
from transit_assets.ingest.formats.decoding import WESTERN, code_page
from transit_assets.ingest.gtfs.feeds import feed_timezone, is_feed, list_feeds
from transit_assets.ingest.names import name_key
from transit_assets.ingest.source import PLACE, MappedSource, declaration, tabular_sources
from transit_assets.ingest.values.places import zones_near
from transit_assets.settings.sources import Source


@dataclass(frozen=True)
class Question:
    setting: str
    """`timezone`, `encoding`, `source`, `column`, `date_order`, `crs` or `levels`."""
    text: str
    choices: Sequence[str] = ()
    """The likeliest first; for `levels`, in the likeliest order."""


Ask = Callable[[Question], Any]
"""Gives the answer, or the question itself where there is nobody to ask."""


@dataclass
class Draft:
    timezone: str | Question = ""
    holidays: str | None = None
    sources: dict[str, dict[str, Any]] = field(default_factory=dict)
    levels: Sequence[str] | Question | None = None
    left_out: dict[str, str] = field(default_factory=dict)
    """Files that are in no source, and why."""


def draft_settings(paths: Sequence[Path], folder: Path, ask: Ask) -> Draft:
    draft, zone = Draft(), None
    # A feed may be given as its own files, as by `*`.
    loose = [path.parent for path in paths if path.name == "stop_times.txt"]
    feeds = list(dict.fromkeys([*filter(is_feed, paths), *loose]))
    tables = [p for p in paths if p not in feeds and not (p.parent in loose and p.suffix == ".txt")]
    if feeds:
        globs = [relative(path, folder) for path in feeds]
        draft.sources["gtfs"] = {"files": globs}
        zones = (feed_timezone(*feed) for feed in list_feeds(folder, globs).items())
        zone = next(filter(None, zones), None)

    files = list_files(folder, [relative(path, folder) for path in tables]) if tables else {}
    matches = _matches(files, draft, ask, WESTERN)
    if not matches and not feeds:
        raise DataError(
            " ".join(f"{name}: {why}" for name, why in list(draft.left_out.items())[:5])
            + " Nothing was written. docs/tables.md lists the columns of each source."
        )
    all_matches = [found for _, found in matches]
    if any(map(_is_stats19, all_matches)):
        zone, draft.holidays = zone or "Europe/London", "GB"
    if zone not in zoneinfo.available_timezones():
        text = "Which time zone are the local times in, such as America/Sao_Paulo?"
        zone = ask(Question("timezone", text, _likely_zones(all_matches)))
    draft.timezone = zone or ""

    encoding = None
    page = code_page(_likeliest(draft.timezone))
    if page and (old := [one.sample for one in all_matches if WESTERN in one.sample.formats]):
        text = f"{old[0].file} is not UTF-8. Which encoding is it in?"
        encoding = ask(Question("encoding", text, [page, "windows-1252"]))
        matches = _matches(files, draft, ask, _likeliest(encoding))
    for source in tabular_sources():
        if own := [(names, found) for names, found in matches if found.source == source]:
            _add_source(draft, source, own, files, folder, ask, encoding)
    return draft


def _likeliest(answer: str | Question) -> str:
    return answer if isinstance(answer, str) else next(iter(answer.choices), "")


def _matches(
    files: dict[str, Path], draft: Draft, ask: Ask, encoding: str
) -> list[tuple[list[str], Match]]:
    return [
        one for names in in_series(files) for one in _recognised(names, files, draft, ask, encoding)
    ]


def _recognised(
    series: list[str], files: dict[str, Path], draft: Draft, ask: Ask, encoding: str
) -> list[tuple[list[str], Match]]:
    found: dict[tuple[str, str], Match] = {}
    for name in dict.fromkeys([series[0], series[-1]]):
        try:
            samples = [
                s for s in samples_of(files[name], name, known_names(), encoding) if s.columns
            ]
        except DataError as error:
            draft.left_out[name] = (
                str(error).replace(f"{name} ", "it ", 1).removeprefix(f"{name}, ")
            )
            continue
        likely = [likely_matches(sample) for sample in samples]
        sure = [some[0] for some in likely if len(some) == 1]
        if samples and not sure:
            choices = [one.source for one in likely[0]] or tabular_sources()
            answer = ask(Question("source", f"What does {name} hold?", choices))
            sure = [match(samples[0], answer)] if isinstance(answer, str) else []
        if not sure:
            tied = " or ".join(one.source for some in likely[:1] for one in some)
            why = f"it could be {tied}." if tied else "its columns fit no source."
            draft.left_out[name] = why if samples else "it is empty."
        for one in sorted(sure, key=lambda one: one.score):
            found[name, one.source] = one
    return [(series, one) for one in found.values()]


def _add_source(
    draft: Draft,
    source: str,
    matches: list[tuple[list[str], Match]],
    files: dict[str, Path],
    folder: Path,
    ask: Ask,
    encoding: str | Question | None,
) -> None:
    best = max((found for _, found in matches), key=lambda found: found.score)
    columns, names = dict(best.columns), []
    for series, found in matches:
        if found.sample.is_snapshot or _merge(columns, best, found):
            names += [name for name in series if name not in names]
        else:
            why = f"it is like {source}, but its columns are not those of {best.sample.file}."
            draft.left_out[series[0]] = why + " `join` can add one file's columns to another's."
    for ours, choices in best.lacking.items():
        header = [column.name for column in best.sample.columns]
        text = f"Which column of {best.sample.file} is {ours}?"
        columns[ours] = ask(Question("column", text, choices or header))
    settings: dict[str, Any] = {"files": globs_for(names, folder)}
    draft.sources[source] = settings
    if encoding:
        settings["encoding"] = encoding
    if zone := _own_zone(best, draft, ask):
        settings["timezone"] = zone
    if source == "trips" and any(
        "in service" in c.categories for c in best.sample.columns if c.words == "trip_type"
    ):
        settings["keep"] = {"trip_type": ["In service", ""]}
    if best.units:
        settings["units"] = best.units
    if _is_stats19(best):
        settings |= {"date_order": "dmy", "missing": ["-1"]}
        settings |= {"crs": "EPSG:27700"} if best.is_projected else {}
    elif best.is_projected:
        text = f"Which coordinate system is {best.sample.file} in, such as EPSG:27700?"
        settings["crs"] = ask(Question("crs", text))
    settings["columns"] = {
        ours: theirs
        for ours, theirs in columns.items()
        if not (isinstance(theirs, str) and name_key(theirs) == ours)
    }
    answered = {c: v for c, v in settings["columns"].items() if not isinstance(v, Question)}
    so_far = Source(
        files=names,
        columns=answered,
        date_order=settings.get("date_order"),
        encoding=_likeliest(encoding or WESTERN),
    )
    mapped = MappedSource(source, so_far, "UTC")
    doubt, severities = read_through(mapped, {name: files[name] for name in names})
    if doubt:
        orders = " or ".join(deciding.ORDER_WORDS[order] for order in doubt.orders)
        text = f"Are dates such as {doubt.example} in {source} {orders}?"
        settings["date_order"] = ask(Question("date_order", text, doubt.orders))
    if "severity" in columns:
        draft.levels = _levels(severities, best, ask)


def _own_zone(found: Match, draft: Draft, ask: Ask) -> str | Question | None:
    """UTC, where the name of the column of times says so, or a title may."""
    time = found.columns.get(declaration(found.source).date or "")
    if time and vocabulary.UTC.search(str(time).replace("_", " ")):
        return "UTC"
    if time and vocabulary.UTC.search(found.sample.titles):
        text = f"A title of {found.sample.file} mentions UTC. Which time zone are its times in?"
        return ask(Question("timezone", text, ["UTC", *filter(None, [_likeliest(draft.timezone)])]))
    return None


def _merge(columns: dict[str, Any], best: Match, other: Match) -> bool:
    """Let the columns go by the other file's names too, if it is an export of the same thing."""
    shared = len(best.sample.keys & other.sample.keys) / len(best.sample.keys | other.sample.keys)
    is_open = bool(set(declaration(best.source).outcomes) & {"severity", "accidents"})
    if other is best:
        return True
    if set(other.lacking) - set(best.lacking) or (is_open and shared < 0.4):
        return False
    merged = {}
    for ours, theirs in columns.items():
        if ours in other.columns:
            merged[ours] = _either(theirs, other.columns[ours])
    if None in merged.values():
        return False
    columns.clear()
    columns.update(merged)
    return True


def _either(one: Any, other: Any) -> Any:
    """A mapping that fits both; None if they differ in shape."""
    if isinstance(one, list) and isinstance(other, list):
        return [_either(a, b) for a, b in zip(one, other, strict=True)]
    if isinstance(other, str) and (isinstance(one, str) or "any" in one):
        names = [one] if isinstance(one, str) else one["any"]
        return one if name_key(other) in map(name_key, names) else {"any": [*names, other]}
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        return {part: _either(one[part], other[part]) for part in one}
    return None


def _levels(severities: list[str], found: Match, ask: Ask) -> Sequence[str] | Question:
    for levels in vocabulary.STATS19_LEVELS if _is_stats19(found) else ():
        if {value.lower() for value in severities} - {"-1"} <= {level.lower() for level in levels}:
            return levels
    text = "What are the levels of severity, mildest first?"
    if not severities:
        return Question("levels", text)
    ranks = {value: vocabulary.severity_rank(plain(value)) for value in severities}
    if None not in ranks.values():  # otherwise, the rarer the worse
        severities = sorted(severities, key=lambda value: ranks[value] or 0)
    return ask(Question("levels", text, severities[:50]))


def _is_stats19(found: Match) -> bool:
    return any(column.words in vocabulary.STATS19_IDS for column in found.sample.columns)


def _likely_zones(matches: list[Match]) -> list[str]:
    for found in (found for found in matches if not found.is_projected):
        numbers = {column.name: column.coordinates for column in found.sample.columns}
        north, east = (numbers.get(found.columns.get(ours, "")) for ours in PLACE)
        if north is not None and east is not None:
            return zones_near(float(np.median(north)), float(np.median(east)))[:5]
    return []
