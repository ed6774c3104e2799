"""The examples in the README and the manual."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[2]


def examples(language):
    pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    fence = re.compile(rf"```(?:{language})\n(.*?)```", re.DOTALL)
    return [block for path in pages for block in fence.findall(path.read_text("utf-8"))]


def commands(language="sh|text|ini|crontab|bat"):
    """The words of each different `transit` command, in a shell or a scheduler, less its folder."""
    calls = re.findall(
        r"(?:^|^\$ |bin/|Scripts\\)transit(?:\.exe)? (.*?)(?: -C .*)?$",
        "\n".join(examples(language)),
        re.MULTILINE,
    )
    return list(dict.fromkeys(tuple(shlex.split(call, comments=True)) for call in calls))
