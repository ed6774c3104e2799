"""How every section words a count, a list, a date, a duration and a change."""

import math
from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

_RARELY_CHANCE = 2.58
"""Standard errors. Chance goes this far in one month of a hundred."""


def words(name: str) -> str:
    return name.replace("_", " ")


def capital(text: str) -> str:
    """Unlike `str.capitalize`, it leaves a name's own capitals alone."""
    return text[:1].upper() + text[1:]


def counted(count: float, one: str, many: str = "") -> str:
    """Such as "1 trip" and "1,200 trips"."""
    return f"{count:,.0f} {one if round(count) == 1 else many or one + 's'}"


def listed(names: Iterable[str]) -> str:
    """Such as "a, b and c"."""
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last


def day(when: date) -> str:
    return f"{when.day} {when:%B %Y}"


def days(first: date, last: date) -> str:
    """Such as "3 to 9 January 2027": what the two ends share is said once."""
    begins, ends = day(first).split(), day(last).split()
    while begins and begins[-1] == ends[len(begins) - 1]:
        begins.pop()
    return f"{' '.join(begins)} to {day(last)}" if begins else day(last)


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 119.5 else f"{seconds / 60:.1f} min"


def change_in_rate(now: int, before: int, exposures: tuple[float, float], per: str) -> str:
    """A sentence on two counts, each over its own days or hours, and whether it may be chance."""
    if not (now and before and all(exposures)):
        return ""
    change = (now / exposures[0]) / (before / exposures[1]) - 1
    if abs(change) < 0.005:
        return f"That is as many {per}."
    # At a steady rate, each event falls in the newer period with this chance.
    share, total = exposures[0] / sum(exposures), now + before
    errors = (abs(now - total * share) - 0.5) / math.sqrt(total * share * (1 - share))
    verdict = "too much to be chance" if errors > _RARELY_CHANCE else "which may be chance"
    return f"That is {abs(change):.0%} {'more' if change > 0 else 'fewer'} {per}, {verdict}."


def told_apart(names: "pd.Series", details: "pd.Series") -> "pd.Series":
    """A name that several rows share gets its row's detail in brackets."""
    return names.mask(names.duplicated(keep=False), names + " (" + details + ")")
