"""From what a file shows to how it is read. What is still in doubt is asked, never guessed."""

from collections.abc import Iterable, Sequence

from transit_assets.errors import DataError
from transit_assets.ingest.names import name_key
from transit_assets.ingest.records import Evidence, Formats
from transit_assets.ingest.source import PLACE, MappedSource, given_columns
from transit_assets.ingest.values.dates import CLOCK_STYLES, Orders

ORDER_WORDS = {"dmy": "day-first", "mdy": "month-first", "ymd": "year-first"}
STRAY_SHARE = 0.05
"""Up to this share of dates may fit only another order, and be taken for slips."""


class OrderInDoubt(DataError):
    def __init__(self, message: str, example: str, orders: Sequence[str]) -> None:
        super().__init__(message)
        self.example, self.orders = example, orders


def agreed(files: Iterable[Evidence]) -> Formats:
    """The formats on which all the files that show anything agree."""
    return in_common([_shown(evidence) for evidence in files])


def in_common(shown: Sequence[Formats]) -> Formats:
    def common(choices: list[dict[str, str]]) -> dict[str, str]:
        pairs = {pair for choice in choices for pair in choice.items()}
        keys = [key for key, _ in pairs]
        return {key: value for key, value in sorted(pairs) if keys.count(key) == 1}

    cities = sorted({one.city for one in shown if one.city})
    is_one_city = all(abs(a - b) <= 1 for c in cities for a, b in zip(c, cities[0], strict=True))
    return Formats(
        orders=common([one.orders for one in shown]),
        marks=common([one.marks for one in shown]),
        clocks=common([one.clocks for one in shown]),
        city=cities[0] if cities and is_one_city else None,
    )


def decide(
    source: MappedSource,
    file: str,
    header: Sequence[str],
    evidence: Evidence,
    decimal: str | None,
    usual: Formats,
) -> Formats:
    """A column's own values decide; then the settings, the file's other columns, and `usual`."""
    own = _shown(evidence)
    formats = Formats(
        clocks=usual.clocks | own.clocks, swapped=own.swapped, signs=own.signs, city=own.city
    )
    for ours, style in usual.clocks.items():
        if {style, own.clocks.get(ours)} <= set(CLOCK_STYLES):
            # A few early times, such as 5 and 15, are still 00:05 and 00:15.
            formats.clocks[ours] = max(style, own.clocks[ours], key=CLOCK_STYLES.index)
    names = {name_key(name): name for name in header}

    def place(keys: Sequence[str]) -> str:
        return f'{file}, column "{next((names[k] for k in keys if k in names), keys[0])}"'

    for ours, shown in evidence.orders.items():
        beside = [{*own.orders.values()}, {usual.orders.get(ours, "")}, {*usual.orders.values()}]
        if order := _order(source, place(source.parts[ours]["value"]), shown, beside):
            formats.orders[ours] = order
    for key in sorted({*evidence.examples, *own.marks}):
        formats.marks[key] = own.marks.get(key) or _mark(
            source, place([key]), key, evidence.examples[key], own, usual, decimal
        )
    return formats


def described(formats: Formats) -> list[str]:
    words = [f"{ORDER_WORDS[order]} dates" for order in sorted(set(formats.orders.values()))]
    words += ["decimal commas"] * ("," in formats.marks.values())
    words += [f"times as {style}" for style in sorted(set(formats.clocks.values()))]
    words += ["minus signs put back on positions"] * (-1 in formats.signs)
    return words + ["latitude and longitude swapped back"] * formats.swapped


def _shown(evidence: Evidence) -> Formats:
    return Formats(
        orders={c: one.likely[0] for c, one in evidence.orders.items() if len(one.likely) == 1},
        marks=evidence.marks,
        clocks=evidence.clocks,
        swapped=evidence.swapped,
        signs=evidence.signs,
        city=evidence.city,
    )


def _order(source: MappedSource, where: str, shown: Orders, beside: Iterable[set[str]]) -> str:
    stray, likely = STRAY_SHARE * shown.dates, shown.likely
    if shown.is_half_read:
        raise DataError(
            f"{where}: dates up to the 12th are written one way and later ones another, as when a "
            "spreadsheet has swapped day and month wherever it could. Use the file as it was "
            "before a spreadsheet opened it."
        )
    setting = source.settings.date_order
    if setting and (setting in likely or shown.misfits[setting] <= stray):
        return setting
    if shown.misfits[likely[0]] > max(1, stray):
        raise DataError(
            f"{where}: some dates can only be day-first and others only month-first, as when a "
            "spreadsheet has rewritten some of them. Export the file again, with dates as text."
        )
    for orders in beside:
        if len(fitting := orders & set(likely)) == 1:
            return fitting.pop()
    if shown.example is None:
        return likely[0] if len(likely) == 1 else ""
    example = "" if source.table.personal else f", such as {shown.example},"
    raise OrderInDoubt(
        f"{where}: every date{example} could be {' or '.join(ORDER_WORDS[o] for o in likely)}. Add "
        f"""date_order = {" or ".join(f'"{order}"' for order in likely)} under {source.section}.""",
        shown.example,
        likely,
    )


def _mark(
    source: MappedSource,
    where: str,
    key: str,
    example: str,
    own: Formats,
    usual: Formats,
    decimal: str | None,
) -> str:
    """For a column whose only numbers with a mark are like 1,234."""
    written = "," if "," in example else "."
    ours = next((name for name in source.parts if key in source.keys_of([name])), None)
    if ours in PLACE and not source.settings.crs:
        return written
    if ours and given_columns(source.name)[ours].type == "integer" and example[-3:] != "000":
        return "." if written == "," else ","
    if source.settings.decimal:
        return source.settings.decimal
    # Coordinates come from a map, and often keep their points in a file of commas.
    coordinates = source.keys_of(set(PLACE) & set(source.parts))
    beside = {mark for other, mark in own.marks.items() if other not in coordinates}
    everywhere = set(own.marks.values())
    for marks in (beside, {decimal} & {written}, {usual.marks.get(key)}, everywhere, {decimal}):
        if len(marks) == 1 and (mark := marks.pop()):
            return mark
    raise DataError(
        f'{where}: in a number such as {example}, "{written}" could mark decimals or thousands. '
        f'Add decimal = "," or "." under {source.section}.'
    )
