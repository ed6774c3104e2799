"""A project folder: its transit.toml as typed settings, and its paths."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from transit_assets.errors import SettingError, TransitError, suggestion
from transit_assets.settings.general import General
from transit_assets.settings.section import S, Section, parse

SETTINGS_FILE = "transit.toml"


@dataclass(frozen=True)
class Project:
    folder: Path
    settings: General
    sections: Mapping[str, Section]

    @classmethod
    def load(cls, folder: Path, sections: Mapping[str, type[Section]]) -> "Project":
        """Read the folder's settings. `sections` has each study's name and its settings' class."""
        given = _read_toml(folder / SETTINGS_FILE)
        _refuse_open_questions(given)
        known = [*General.model_fields, *sections]
        for key in given:
            if key not in known:
                hint = suggestion(key, known)
                raise SettingError(f'{SETTINGS_FILE}: unknown key "{key}". {hint}')
        parsed = {name: parse(kind, given.pop(name, {}), name) for name, kind in sections.items()}
        return cls(folder.resolve(), parse(General, given), parsed)

    def section(self, kind: type[S]) -> S:
        """A study's settings, by their class."""
        return next(section for section in self.sections.values() if isinstance(section, kind))

    def has(self, *sources: str) -> bool:
        """Whether all these sources are configured."""
        return all(source in self.settings.sources for source in sources)

    @property
    def timezone(self) -> str:
        return self.settings.timezone

    @property
    def warehouse(self) -> Path:
        return self.folder / "warehouse.duckdb"

    @property
    def mlruns(self) -> Path:
        return self.folder / "mlruns"

    @property
    def exports(self) -> Path:
        return self.folder / "exports"

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    @property
    def workings(self) -> Path:
        """The lock, Dagster's run history and scratch files. Safe to delete between runs."""
        return self.folder / ".transit"


def _read_toml(path: Path) -> dict[str, object]:
    try:
        return tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise SettingError(
            f"There is no {SETTINGS_FILE} in {path.parent.resolve()}. Write one with "
            "`transit init FILE…`, try `transit demo`, or name a project with -C FOLDER."
        ) from None
    except UnicodeDecodeError:
        raise SettingError(f"{SETTINGS_FILE} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingError(f"{SETTINGS_FILE}: {error}.{_culprit(text, error)}") from None


def _culprit(text: str, error: tomllib.TOMLDecodeError) -> str:
    """The line at fault, and what a word processor or Windows may have put in it."""
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1].strip(" \t") if number else ""
    hints = {
        "\\": "Write paths with / in place of \\.",
        "“”‘’": "Use straight quotes.",
        "\xa0": "It has a no-break space; type a plain one.",
    }
    found = [hint for signs, hint in hints.items() if set(signs) & set(line)]
    return "\n".join(["", f"    {line[:200]}", *found]) if line else ""


def _refuse_open_questions(given: object, place: str = "") -> None:
    """`transit init` writes "ASK: …" for what it could not work out."""
    if isinstance(given, str) and given.startswith("ASK:"):
        raise SettingError(f"{SETTINGS_FILE}, {place}: this still needs your answer.{given[4:]}")
    if isinstance(given, dict):
        for key, value in given.items():
            _refuse_open_questions(value, f"{place}.{key}".lstrip("."))
    if isinstance(given, list):
        for value in given:
            _refuse_open_questions(value, place)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path to write, which then takes `path`'s place in one step."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.part")
    try:
        yield scratch
        try:
            scratch.replace(path)
        except PermissionError:
            raise TransitError(
                f"{path} cannot be replaced: another program holds it open, or it is read-only. "
                "Close it and run again."
            ) from None
    finally:
        scratch.unlink(missing_ok=True)
