"""`transit init`: read the user's files, ask what they cannot show, and write transit.toml."""

import re
import sys
from pathlib import Path
from typing import Any

import typer

from transit_assets.errors import SettingError
from transit_assets.ingest.drafting.draft import Question, draft_settings
from transit_assets.ingest.drafting.writing import questions_in, settings_text
from transit_assets.project import SETTINGS_FILE
from transit_assets.settings.section import parse
from transit_assets.settings.sources import Source


def init(files: list[Path], folder: Path) -> None:
    target = folder / SETTINGS_FILE
    if target.exists():
        raise SettingError(
            f"{target} is already there, and init never overwrites it. Edit it, move it away, or "
            "start another project with -C FOLDER."
        )
    paths = [path if path.exists() else folder / path for path in files]
    for given, path in zip(files, paths, strict=True):
        if not path.exists():
            raise SettingError(f"There is no file {given}.")
    ask = _ask if sys.stdin and sys.stdin.isatty() else lambda question: question
    draft = draft_settings(paths, folder, ask)
    folder.mkdir(parents=True, exist_ok=True)
    with target.open("x", encoding="utf-8") as file:
        file.write(settings_text(draft))

    for source, settings in draft.sources.items():
        typer.echo(f"{source}: {', '.join(settings['files'])}")
    for name, why in draft.left_out.items():
        typer.echo(f"Left out {name}: {why}")
    if marked := questions_in(draft):
        typer.echo(f"Wrote {target}. Answer its lines that say ASK ({', '.join(marked)}).")
    else:
        typer.echo(f"Wrote {target}. Check it.")
    typer.echo("Then: transit run" + ("" if folder == Path() else f" -C {folder}"))


def _ask(question: Question) -> Any:
    """Until the answer is a good one. No answer leaves the line marked."""
    typer.echo(f"\n{question.text}")
    for number, choice in enumerate(question.choices, 1):
        typer.echo(f"  [{number}] {choice}")
    how = "Number or name" if question.choices else "Answer"
    if question.setting == "levels":
        how = "The numbers in brackets, in order, or y if this order is right"
    while answer := typer.prompt(f"{how} (Enter to leave it for later)", "", show_default=False):
        try:
            return _understood(question, answer.strip())
        except SettingError as error:
            typer.echo(str(error).removeprefix(f"{SETTINGS_FILE}, "))
    return question


def _understood(question: Question, answer: str) -> Any:
    numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    named = {choice.casefold(): choice for choice in question.choices}
    if question.setting == "levels":
        if answer.casefold() in ("y", "yes"):
            return list(question.choices)
        for choices, separator in ((numbered, r"[\s,]+"), (named, r"\s*,\s*"), (named, r"\s+")):
            words = re.split(separator, answer.casefold())
            if sorted(words) == sorted(choices):
                return [choices[word] for word in words]
        raise SettingError("Give each of the numbers once, such as 2 1 3.")
    chosen = numbered.get(answer) or named.get(answer.casefold())
    if question.setting in ("timezone", "encoding", "crs"):
        parse(Source, {"files": ["*"], question.setting: chosen or answer})
        return chosen or answer
    if chosen is None:
        raise SettingError("Give one of those numbers or names.")
    return chosen
