"""One date, or one time of day, as people write it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

CLOCK_STYLES = ("hh", "hhmm", "hhmmss", "seconds", "hh.mm", "hours", "fraction", "ranges")
RANGE = r"^(\d\d?:\d\d) ?(?:[-–]|to) ?(\d\d?:\d\d)$"
NO_CLOCK = "midnights"
"""In place of a style: every time is midnight, so only its date means anything."""
ORDERS = ("dmy", "mdy", "ymd")
PRECISIONS = ("year", "month", "day", "hour", "minute")
YEAR, MONTH, DAY, HOUR, MINUTE = range(5)
FIRST_YEAR, LAST_YEAR = 1901, 2100
"""Outside these lie the dates that stand for "none", such as 1900-01-01 and 9999-12-31."""
YEARS_AHEAD = 2
"""How far ahead a two-digit year can be."""

# English, Portuguese, Spanish, French, German, Italian and Dutch.
_MONTH_NAMES = (
    "january janeiro enero janvier januar gennaio januari",
    "february fevereiro febrero fevrier februar febbraio februari",
    "march marco marzo mars marz maerz mrz maart mrt",
    "april abril avril aprile",
    "may maio mayo mai maggio mei",
    "june junho junio juin juni giugno",
    "july julho julio juillet juli luglio",
    "august agosto aout augustus",
    "september setembro septiembre setiembre septembre settembre",
    "october outubro octubre octobre oktober ottobre",
    "november novembro noviembre novembre",
    "december dezembro diciembre decembre dezember dicembre",
)
_STARTS = {
    (name[:length], month)
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_CLAIMS = Counter(start for start, _ in _STARTS)
_MONTHS = {start: month for start, month in _STARTS if _CLAIMS[start] == 1}
_FILLERS = re.compile(
    r"st|nd|rd|th|of|de|del|er|at|t|(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?"
)
_CLOCK = re.compile(
    r"(?:(?P<h>\d{1,2})(?:\s?h|[:.](?=\d))(?:(?P<m>\d\d?)(?:[:.m](?P<s>\d\d?(?:[.,]\d+)?)s?)?)?"
    r"|(?P<digits>\d{1,6}))(?:\s*(?:h|hrs?|uhr))?\s*(?:(?P<half>[ap])\.?\s?m?\.?)?\s*"
    r"(?P<zone>[a-z]{1,5})?\s*(?:(?P<sign>[+-])(?P<oh>\d\d?):?(?P<om>\d\d)?)?",
    re.ASCII,
)
_UTC = {"z": 0, "utc": 0, "gmt": 0}


@dataclass(frozen=True)
class Orders:
    misfits: dict[str, int]
    """How many of the dates each order cannot read."""
    likely: list[str]
    dates: int
    example: str | None
    """A date that the likely orders read differently."""
    is_half_read: bool = False
    """A spreadsheet took those that it could for dates in the other order, and left the rest."""


@lru_cache(maxsize=100_000)
def parse_date(text: str, order: str, past: bool = False) -> tuple[date, int] | None:
    """The date and its precision. `order` decides only what the text itself does not."""
    numbers, month = _tokens(text)
    if not month and len(numbers) == 1 and len(digits := numbers[0]) in (6, 8):
        year_first = digits[:2] in ("19", "20") and int(digits[4:6]) <= 12
        cuts = (4, 6) if year_first else (2, 4)
        numbers = [p for p in (digits[: cuts[0]], digits[slice(*cuts)], digits[cuts[1] :]) if p]
    if not numbers or max(map(len, numbers)) > 4:
        return None
    fields = "".join(dict.fromkeys(_fields(numbers, order, month is not None)))
    if len(fields) != len(numbers):
        return None
    parts = dict(zip(fields, numbers, strict=True))
    if len(parts["y"]) not in (2, 4) or any(len(parts.get(f, "")) > 2 for f in "md"):
        return None
    year = int(parts["y"])
    if len(parts["y"]) == 2:
        latest = date.today().year + (0 if past else YEARS_AHEAD)
        year = latest - (latest - year) % 100
    precision = DAY if "d" in parts else MONTH if month or "m" in parts else YEAR
    try:
        day = date(year, month or int(parts.get("m", 1)), int(parts.get("d", 1)))
    except ValueError:
        return None
    return (day, precision) if FIRST_YEAR <= year <= LAST_YEAR else None


def _tokens(text: str) -> tuple[list[str], int | None]:
    """The numbers and the named month; no numbers if anything else is there."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:80].lower()))
    if re.search(r"[^a-z0-9\s,./_'年月日–-]", plain) or plain.startswith("-"):
        return [], None
    words = [word for word in re.findall("[a-z]+", plain) if not _FILLERS.fullmatch(word)]
    if len(words) > 1 or (words and words[0] not in _MONTHS):
        return [], None
    return re.findall("[0-9]+", plain), _MONTHS[words[0]] if words else None


def _fields(numbers: list[str], order: str, named_month: bool) -> str:
    year_first = len(numbers[0]) == 4
    has_century = any(len(number) == 4 for number in numbers)
    match len(numbers), named_month:
        case 3, False if year_first or (order == "ymd" and not has_century):
            return "ymd"
        case 3, False:
            return order if order != "ymd" else ""
        case 2, True:
            return "yd" if year_first or (order == "ymd" and not has_century) else "dy"
        case 2, False if has_century:
            return "ym" if year_first else "my"
        case 1, _ if has_century:
            return "y"
    return ""


def orders_of(counts: Mapping[str, int], past: bool = False) -> Orders | None:
    """What a column's dates show of their order. None if it makes no difference to them."""
    readings = {order: {text: parse_date(text, order, past) for text in counts} for order in ORDERS}
    doubtful = [text for text in counts if len({readings[order][text] for order in ORDERS}) > 1]
    if not doubtful:
        return None
    misfits = {
        order: sum(counts[text] for text in doubtful if not readings[order][text])
        for order in ORDERS
    }

    def span(order: str) -> int:
        days = [read[0] for text in doubtful if (read := readings[order][text])]
        return (max(days) - min(days)).days if days else 0

    likely = [order for order in ORDERS if misfits[order] == min(misfits.values())]
    if "ymd" in likely and len(likely) > 1:
        # 15/01/24 could be 2015-01-24. Read the wrong way round, days become years and scatter.
        other = min(map(span, likely[:-1]))
        is_dashed = all(re.fullmatch(r"\d\d-\d\d-\d\d|\d{6}", text) for text in doubtful)
        if 4 * span("ymd") + 365 < other and len(doubtful) >= 5:
            likely = ["ymd"]
        elif not is_dashed or 4 * other + 365 < span("ymd"):
            likely.remove("ymd")
    differing = [text for text in doubtful if len({readings[order][text] for order in likely}) > 1]
    typed = [int(text[8:]) for text in counts if re.fullmatch(r"\d{4}-\d\d-\d\d", text, re.ASCII)]
    left = [read[0].day for text in doubtful if (read := readings[likely[0]][text])]
    is_half_read = min(len(typed), len(left)) >= 5 and max(typed) <= 12 < min(left)
    return Orders(misfits, likely, sum(counts.values()), min(differing, default=None), is_half_read)


@lru_cache(maxsize=200_000)
def parse_clock(
    text: str, style: str = "hhmm", zones: tuple[tuple[str, int], ...] = ()
) -> tuple[float, int | None] | None:
    """Seconds since midnight, and the offset from UTC if one is written.

    `style` says what bare numbers are: `hh`, `hhmm`, `hhmmss`, `seconds`, `hh.mm`, decimal `hours`
    or a `fraction` of a day. With `ranges`, 07:00-08:00 is seven o'clock and has no offset.
    """
    text = " ".join(text[:80].lower().split())
    if style == "fraction" and re.fullmatch(r"[01]([.,]\d+)?(e-\d\d?)?", text, re.ASCII):
        return round(float(text.replace(",", ".")) * 86_400), None
    if style in ("hh.mm", "hours") and re.fullmatch(r"\d\d?([.,]\d+)?", text, re.ASCII):
        whole, part = divmod(float(text.replace(",", ".")), 1)
        text = f"{whole:.0f}:{part * 100 if style == 'hh.mm' else min(part * 60, 59):.0f}"
    if style == "ranges":
        text = re.sub(RANGE, r"\1", text)
    # A spreadsheet's time of day can come with a date, which is not ours to read.
    text = re.sub(r"^\d+[-/]\d+[-/]\d+[ t]|(?<=^\d{3})\.0$|(?<=^\d{4})\.0$", "", text)
    text = re.sub(r"^(\d{1,6})\.0$", r"\1", text)
    text = {"noon": "12:00", "midnight": "0:00"}.get(text, text)
    if not (found := _CLOCK.fullmatch(text)):
        return None
    hour, minute, second = found["h"], found["m"] or "0", found["s"] or "0"
    if digits := found["digits"]:
        if style == "seconds":
            return (int(digits), None) if int(digits) < 2 * 86_400 else None
        is_hour = len(digits) <= 2 and (style == "hh" or found["half"])
        width = 2 if is_hour else 6 if style == "hhmmss" or len(digits) > 4 else 4
        digits = digits.zfill(width).ljust(6, "0")
        hour, minute, second = digits[:2], digits[2:4], digits[4:]
        if int(digits) > 240_000:
            return None
    elif re.fullmatch(r"\d+\.\d", text):  # 9.5 may be 9:30 or 9:50
        return None
    hours, minutes, seconds = int(hour), int(minute), float(second.replace(",", "."))
    if found["half"]:
        if hours > 12 and found["half"] == "a":
            return None
        hours = hours % 12 + (12 if found["half"] == "p" else 0)
    if hours >= 48 or minutes >= 60 or seconds >= 61:
        return None
    offset = None
    if found["zone"] and (offset := (dict(zones) | _UTC).get(found["zone"])) is None:
        return None
    if found["sign"]:
        offset = int(found["sign"] + "1") * (int(found["oh"]) * 3600 + int(found["om"] or 0) * 60)
        if abs(offset) > 14 * 3600:
            return None
    return hours * 3600 + minutes * 60 + seconds, offset


def clock_style(texts: list[str]) -> str | None:
    """What the bare numbers in a column of times are; None if it has none, or they do not show."""
    ranges = {found.groups() for text in texts if (found := re.match(RANGE, text))}
    if len(ranges) == len({end for _, end in ranges}) >= 4:  # an offset would follow many clocks
        return "ranges"
    bare = [t.replace(",", ".") for t in texts if re.fullmatch(r"\d{1,6}([.,]\d+)?", t, re.ASCII)]
    numbers = [float(text) for text in bare]
    if not numbers:
        return None
    if max(numbers) <= 1 and any(number % 1 for number in numbers):
        return "fraction"
    if max(numbers) < 100 and len(parts := {round(number % 1, 2) for number in numbers}) > 1:
        if sum(part >= 0.6 for part in parts) > len(parts) / 5:
            return "hours"
        return "hh.mm" if len(parts) >= 6 else None
    whole = [int(number) for number in numbers if not number % 1]
    longest = max((len(text.partition(".")[0]) for text in bare), default=0)
    if longest > 4:
        impossible = sum(n % 100 >= 60 or n // 100 % 100 >= 60 for n in whole)
        return "seconds" if impossible > len(whole) / 5 else "hhmmss"
    if longest > 2:
        return "hhmm"
    return "hh" if len(whole) >= 3 and sum(24 < n < 60 for n in whole) == 0 else None


@lru_cache(maxsize=32)
def zone_names(zone: str) -> tuple[tuple[str, int], ...]:
    """The zone's own abbreviations, such as EST and EDT. Elsewhere they mean other offsets."""
    moments = [datetime(2024, month, 1, tzinfo=ZoneInfo(zone)) for month in (1, 7)]
    return tuple(
        (moment.strftime("%Z").lower(), int(offset.total_seconds()))
        for moment in moments
        if (offset := moment.utcoffset()) is not None
    )
