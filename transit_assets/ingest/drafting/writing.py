"""A draft as the text of a commented transit.toml."""

import json
import re
from typing import Any

from transit_assets.ingest.drafting.draft import Draft, Question
from transit_assets.warehouse.contracts import contract

_MEANINGS = {
    "files": "Globs, relative to this file. Add each new export beside the old ones.",
    "encoding": "Of the files that are not UTF-8.",
    "timezone": "The zone of these files' times.",
    "keep": "Other rows are left out.",
    "missing": "Texts that mean unknown, besides the usual ones.",
    "units": "As the columns' names say.",
    "crs": "The coordinates are projected.",
    "date_order": 'How to read 01/02/2024: "dmy" or "mdy".',
}


def settings_text(draft: Draft) -> str:
    lines = [
        "# Written by `transit init`. Check it, answer any line that says ASK, then `transit run`.",
        "",
        "# The zone of local times in the files and in the report.",
        *_setting("timezone", draft.timezone),
        "# Public holidays: a country, or country-subdivision.",
        *(_setting("holidays", draft.holidays) if draft.holidays else ['# holidays = "US-MA"']),
    ]
    for source, settings in draft.sources.items():
        row = "A timetable." if source == "gtfs" else f"A row: {contract(source).description}"
        lines += ["", _comment(row), f"[sources.{source}]"]
        for key in (key for key in _MEANINGS if key in settings):
            lines += [_comment(_MEANINGS[key]), *_setting(key, settings[key])]
        if settings.get("columns"):
            lines += ["", "# Our name for a column, and theirs.", f"[sources.{source}.columns]"]
            for ours, theirs in settings["columns"].items():
                lines += _setting(ours, theirs)
    if draft.levels is not None:
        lines += ["", "[crash_severity]", "# Mildest first.", *_setting("levels", draft.levels)]
    if draft.left_out:
        lines += ["", *(_comment(f"Left out: {n}: {why}") for n, why in draft.left_out.items())]
    return "\n".join(lines) + "\n"


def questions_in(draft: Draft) -> list[str]:
    """The keys of the lines that are marked."""
    return re.findall(r'^(\w+) = "ASK: ', settings_text(draft), re.MULTILINE)


def _setting(key: str, value: Any) -> list[str]:
    if not isinstance(value, Question):
        return [f"{key} = {_toml(value)}"]
    line = f"{key} = {_toml(f'ASK: {value.text}')}"
    if not value.choices:
        return [line]
    if value.setting == "levels":
        return [_comment(f"Perhaps: {key} = {_toml(value.choices)}"), line]
    return [_comment(f"Perhaps: {', '.join(map(_toml, value.choices[:12]))}"), line]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_toml(inner)}' for key, inner in value.items())} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_toml, value))}]"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")


def _comment(text: str) -> str:
    return "# " + re.sub(r"[\x00-\x1f\x7f]", " ", text)
