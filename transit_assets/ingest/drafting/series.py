"""Files as transit.toml names them: dated exports are a series, with one glob."""

import glob
import os
import re
from collections import defaultdict
from pathlib import Path

from transit_assets.ingest.files import matching

FILES_OF_A_SERIES = 12


def relative(path: Path, folder: Path) -> str:
    path, folder = Path(os.path.abspath(path)), Path(os.path.abspath(folder))  # noqa: PTH100
    return (path.relative_to(folder) if path.is_relative_to(folder) else path).as_posix()


def in_series(files: dict[str, Path]) -> list[list[str]]:
    """Files one by one; but a long series of dated ones together, since they are alike."""
    grouped = defaultdict(list)
    for name in files:
        grouped[_pattern(name)].append(name)
    return [
        series
        for names in grouped.values()
        for series in ([names] if len(names) > FILES_OF_A_SERIES else [[name] for name in names])
    ]


def globs_for(names: list[str], folder: Path) -> list[str]:
    """A pattern stands for dated names, unless it would take in a file that was not given."""
    globs = []
    for pattern in dict.fromkeys(map(_pattern, names)):
        own = [name for name in names if _pattern(name) == pattern]
        is_safe = pattern != glob.escape(own[0]) and set(matching(folder, [pattern])) == set(own)
        globs += [pattern] if is_safe and re.search(r"\w", Path(pattern).name) else own
    return globs


def _pattern(name: str) -> str:
    """The glob that would also match next month's export."""
    place, slash, last = glob.escape(name).rpartition("/")
    return place + slash + re.sub(r"\d{4,}([-_T]\d+)*", "*", last)
