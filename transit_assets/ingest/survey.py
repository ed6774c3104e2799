"""Learning from a file's values how they are written, before any of them is read."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.ingest.joins import cells
from transit_assets.ingest.names import OWN, is_unnamed, name_key
from transit_assets.ingest.records import Evidence, Learnt, Other
from transit_assets.ingest.source import PLACE, TIME_TYPES, MappedSource, given_columns
from transit_assets.ingest.values import dates, places
from transit_assets.ingest.values.numbers import marks_of, read_degrees, read_numbers
from transit_assets.ingest.values.text import fold, known, matches
from transit_assets.ingest.values.times import DAY_S, date_texts, read_times

SAMPLE_ROWS = 5_000
MOST_SPELLINGS = 20_000
"""A column with more values is free text, and is left as it is written."""
CLASH = "_given"


class FileSurvey:
    """Dates are judged from the whole column; numbers and places from a sample of each batch."""

    def __init__(self, source: MappedSource, numbers: Iterable[str]) -> None:
        self.source, self.other_numbers = source, list(numbers)
        self.days: dict[str, Counter[str]] = defaultdict(Counter)
        self.clocks: dict[str, set[str]] = defaultdict(set)
        self.evidence = Evidence()
        self.midnights: set[float] = set()
        self.is_placed = self.has_clock = False

    def add(self, batch: pa.Table) -> None:
        source, evidence = self.source, self.evidence
        sample = batch.take(np.arange(0, len(batch), -(-len(batch) // SAMPLE_ROWS) or 1))
        numbers: dict[str, tuple[str, ...]] = {key: (key,) for key in self.other_numbers}
        for ours, column in given_columns(source.name).items():
            parts = source.parts[ours]
            if column.type in TIME_TYPES and "value" in parts:
                self.days[ours].update(date_texts(cells(batch, parts["value"])))
                if "clock" in parts:
                    texts = known(cells(batch, parts["clock"]).unique(), source.settings.missing)
                    self.clocks[ours].update(
                        texts.filter(matches(texts, rf"^[\d.,]+$|{dates.RANGE}")).to_pylist()
                    )
                elif f"{ours}_precision" in source.table.columns and not self.has_clock:
                    self._add_midnights(cells(sample, parts["value"]))
            elif column.type in ("number", "integer") and parts:
                numbers[parts["value"][0]] = parts["value"]
        self._add_marks({key: cells(sample, keys) for key, keys in numbers.items()})
        if set(PLACE) <= set(source.parts) and not self.is_placed and not source.settings.crs:
            north, east = (
                read_degrees(cells(sample, source.parts[ours].get("value", ()))) for ours in PLACE
            )
            area = places.area_of(north, east, source.zone)
            evidence.swapped, evidence.city, evidence.signs = area.swapped, area.city, area.signs
            self.is_placed = area != places.Area()

    def _add_midnights(self, column: pa.Array) -> None:
        """Portals write a date as midnight in UTC, which is the evening before in the Americas."""
        for order in dates.ORDERS[:2]:
            read = read_times(column, self.source.zone, order)
            self.midnights.update(read.wall[read.precision == dates.MINUTE][:50])
            self.has_clock |= bool(np.nansum(read.wall % DAY_S))

    def _add_marks(self, columns: dict[str, pa.Array]) -> None:
        for key, column in columns.items():
            if key not in self.evidence.marks and matches(column, "[.,]").any():
                marks = marks_of(column.unique())
                if marks.mark:
                    self.evidence.marks[key] = marks.mark
                if marks.either:
                    self.evidence.examples.setdefault(key, marks.either)

    def finished(self, words: Iterable[str] = ()) -> Evidence:
        """`words` are the columns that turned out not to be numbers."""
        for key in words:
            self.evidence.marks.pop(key, None)
            self.evidence.examples.pop(key, None)
        for ours, counts in self.days.items():
            if orders := dates.orders_of(counts, ours in self.source.rules.past):
                self.evidence.orders[ours] = orders
        if len(self.midnights) >= 5 and not self.has_clock:
            self.evidence.clocks[self.source.rules.date or ""] = dates.NO_CLOCK
        for ours, texts in self.clocks.items():
            if style := dates.clock_style(list(texts)):
                self.evidence.clocks[ours] = style
        return self.evidence


class ColumnSurvey:
    """Across a source's files: which other columns are numbers, and how categories are spelled."""

    def __init__(self, source: MappedSource, header: Iterable[str]) -> None:
        self.source = source
        ours = source.keys_of(source.parts)
        self.names: dict[str, str] = {}
        for name in header if source.table.other_columns else ():
            if (key := name_key(name)) not in ours and key not in OWN and not is_unnamed(key):
                self.names.setdefault(key, name)
        self.texts = {
            name: source.parts[name]["value"]
            for name, column in given_columns(source.name).items()
            if column.type == "text" and source.parts[name] and name not in source.answers
        }
        self.known: Counter[str] = Counter()
        self.words: Counter[str] = Counter()
        self.spellings: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)

    def add(self, batch: pa.Table) -> None:
        """A category is spelled as it most often is where it first appears, so that it stays so."""
        for keys in {*self.texts.values(), *((key,) for key in self.names)}:
            counted = pc.value_counts(cells(batch, keys))
            values = known(counted.field("values"), self.source.settings.missing)
            counts = counted.field("counts").filter(values.is_valid()).to_numpy()
            values = values.drop_null()
            if keys[0] in self.names:
                is_word = np.isnan(read_numbers(values)) | matches(values, r"^\d{16,}$")
                self.known[keys[0]] += int(counts.sum())
                self.words[keys[0]] += int(counts[is_word].sum())
            spellings = self.spellings[keys]
            if len(spellings) <= MOST_SPELLINGS:
                values = values.take(np.argsort(-counts, kind="stable")[: 2 * MOST_SPELLINGS])
                for key, value in zip(fold(values).to_pylist(), values.to_pylist(), strict=True):
                    spellings.setdefault(key, value)

    def finished(self) -> Learnt:
        taken = {*map(name_key, [*self.source.table.columns, *self.source.rules.reserved])}
        learnt, texts = Learnt(), dict(self.texts)
        for key, name in self.names.items():
            while name_key(name) in taken or (
                name_key(name) != key and name_key(name) in self.names
            ):
                name += CLASH
            taken.add(name_key(name))
            is_number = self._is_number(key)
            learnt.others.append(Other(key=key, name=name, is_number=is_number))
            if not is_number:
                texts[name] = (key,)
        for name, keys in texts.items():
            if len(self.spellings[keys]) <= MOST_SPELLINGS:
                learnt.spellings[name] = tuple(self.spellings[keys].values())
        return learnt

    def _is_number(self, key: str) -> bool:
        """Numbers with a few slips, or many numbers and a word or two, such as XX, for unknown."""
        count, words = self.known[key], self.words[key]
        if words <= 0.02 * count or (words == 1 and count >= 10):
            return count > 0
        is_word = np.isnan(read_numbers(pa.array(self.spellings[key,].values(), pa.string())))
        return bool(0 < is_word.sum() <= 2 and (~is_word).sum() >= 30 and words < count / 2)
