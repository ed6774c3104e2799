"""Staging: `raw.SOURCE` typed by the source's contract, with each file read by its own formats."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from transit_assets.errors import DataError
from transit_assets.ingest import deciding, mirroring, raw, refining, verdicts
from transit_assets.ingest.converting import Conversion
from transit_assets.ingest.joins import Lookup, join_table, joined_header, wanted_rows
from transit_assets.ingest.memory import recall, remember
from transit_assets.ingest.names import LINE, name_key
from transit_assets.ingest.quality import summary
from transit_assets.ingest.records import Evidence, Landed, Learnt, Part, Staged, StagedPart
from transit_assets.ingest.source import MappedSource
from transit_assets.ingest.survey import ColumnSurvey, FileSurvey
from transit_assets.ingest.values.text import mask
from transit_assets.warehouse.database import has_table
from transit_assets.warehouse.runner import digest
from transit_assets.warehouse.steps import Build, Built


def stage(build: Build, source: MappedSource) -> Built:
    return _Staging(build, source).run()


@dataclass
class _Staging:
    build: Build
    source: MappedSource
    landed: dict[str, Part] = field(default_factory=dict)
    digests: dict[str, str] = field(default_factory=dict)
    lookups: list[Lookup] = field(default_factory=list)
    joined_names: list[str] = field(default_factory=list)
    parts: dict[str, StagedPart] = field(default_factory=dict)
    learnt: Learnt = field(default_factory=Learnt)

    def run(self) -> Built:
        build, con, source = self.build, self.build.con, self.source
        table = source.table.relation
        self._recall_landing()
        exists = has_table(con, table)
        last = recall(con, source.name, Staged).parts if exists else {}
        gone = [name for name, part in last.items() if self.digests.get(name) != part.digest]
        if exists and not last:  # with no record of its files, any of them may have changed
            gone = [row[0] for row in con.execute(f"select distinct file from {table}").fetchall()]
        had = set() if build.options.accept_loss else mirroring.dates_of(build, source, gone)
        if source.rules.incremental and not build.from_scratch:
            self.parts = {name: last[name] for name in last.keys() - gone}

        fresh = self._survey([name for name in self.landed if name not in self.parts])
        is_whole = len(fresh) == len(self.landed)
        con.execute(
            "create table if not exists meta.rejected "
            "(source text, file text, line bigint, reason text)"
        )
        if is_whole:
            con.execute(f"create or replace table {table} as {self.learnt.no_rows(source.table)}")
            con.execute("delete from meta.rejected where source = ?", [source.name])
        else:
            self._delete(list(last.keys() & {*gone, *fresh}))
        self._convert(fresh)
        if not is_whole:
            changed = [(name, last[name].span) for name in last.keys() & {*gone, *fresh}]
            others = {name: self.parts[name] for name in self.parts.keys() - fresh}
            again = mirroring.overlapping_later(others, changed)
            self._delete(again)
            self._convert(again)
            fresh += again

        verdicts.refuse_rejections(con, source, self.parts)
        refining.check_speeds(con, source, fresh)
        refining.check_units(con, source)
        refining.check_clocks(con, source)
        self.learnt.precision = refining.settle_precision(con, source)
        thinned = self._drop_repeats(fresh)
        if source.rules.incremental:
            mirroring.sum_quarter_hours(build, source, {*fresh, *thinned}, self.landed)
        if lost := had and had - mirroring.dates_of(build, source, fresh):
            mirroring.refuse_loss(source, lost - mirroring.dates_of(build, source), gone)
        self.parts = {name: self.parts[name] for name in self.landed}
        remember(con, source.name, Staged(parts=self.parts))
        remember(con, source.name, self.learnt)
        return summary(build, source, self.landed, self.parts, None if is_whole else fresh)

    def _recall_landing(self) -> None:
        con, source = self.build.con, self.source
        landed = recall(con, source.name, Landed)
        self.landed, beside = landed.parts, []
        header = [name for part in self.landed.values() for name in part.header]
        for number, join in enumerate(source.settings.join):
            joined = recall(con, join_table(source, number), Landed)
            theirs = [name for part in joined.parts.values() for name in part.header]
            names = joined_header(join, [*header, *self.joined_names], theirs)
            rows = con.sql(f"from raw.{join_table(source, number)}").to_arrow_table()
            self.lookups.append(Lookup.of(source, join, rows.combine_chunks(), names))
            self.joined_names += names.values()
            beside += [file.fingerprint.digest for file in joined.files.values()]
        for file in landed.files.values():
            for part in file.parts:
                self.digests[part.name] = digest(file.fingerprint.digest, beside)

    def _header(self, name: str) -> list[str]:
        return [*self.landed[name].header, *self.joined_names]

    def _batches(self, names: Iterable[str]) -> Iterator[list[tuple[str, pa.Table]]]:
        """Chunks of joined and wanted rows, by file. It counts the rest."""
        for name in (names := list(names)):
            self.parts[name].left_out = self.parts[name].unjoined = 0
        relation = f"raw.{self.source.name}"
        for chunk in raw.read(self.build.con, relation, (self.landed[name] for name in names)):
            batches = []
            for name, batch in chunk.items():
                part, rows = self.parts[name], len(batch)
                for lookup in self.lookups:
                    batch, alone = lookup.added_to(batch)
                    part.unjoined += int(alone.sum())
                batch = wanted_rows(self.source, batch)
                part.left_out += rows - len(batch)
                batches += [(name, batch)] if len(batch) else []
            yield batches

    def _survey(self, new: list[str]) -> list[str]:
        """Decide each file's formats, and give the files that must be staged by them."""
        source = self.source
        columns = ColumnSurvey(source, [n for name in self.landed for n in self._header(name)])
        self.parts |= {
            n: StagedPart(digest=self.digests[n], rows=self.landed[n].rows, evidence=Evidence())
            for n in new
        }
        surveys = {
            n: FileSurvey(source, columns.names) for n in new if not self.landed[n].is_snapshot
        }
        for chunk in self._batches(surveys):
            for name, batch in chunk:
                surveys[name].add(batch)
                columns.add(batch)
        self.learnt = columns.finished()
        self.learnt.answers = {name: tuple(values) for name, values in source.answers.items()}
        self.learnt.joined = [lookup.names for lookup in self.lookups]
        words = {other.key for other in self.learnt.others if not other.is_number}
        for name, survey in surveys.items():
            self.parts[name].evidence = survey.finished(words)
        usual = deciding.agreed(part.evidence for part in self.parts.values())
        stale = set(new)
        for name, part in self.parts.items():
            landed = self.landed[name]
            formats = deciding.decide(
                source, name, self._header(name), part.evidence, landed.decimal, usual
            )
            if formats != part.formats:
                part.formats = formats
                stale.add(name)
        self.learnt.formats = deciding.in_common([part.formats for part in self.parts.values()])
        return [name for name in self.landed if name in stale]

    def _delete(self, names: list[str]) -> None:
        raw.delete_files(self.build.con, self.source.table.relation, names)
        self.build.con.execute(
            "delete from meta.rejected where source = ? and list_contains(?::text[], file)",
            [self.source.name, names],
        )

    def _convert(self, names: list[str]) -> None:
        con, source = self.build.con, self.source
        for name in names:
            part = self.parts[name]
            self.parts[name] = StagedPart(
                digest=part.digest,
                rows=part.rows,
                evidence=part.evidence,
                formats=part.formats,
                described=[*self.landed[name].formats, *deciding.described(part.formats)],
            )
        twice: list[pa.Table] = []
        for chunk in raw.overlapped(self._batches(names), lambda some: self._typed(some, twice)):
            for relation, tables in zip(
                (source.table.relation, "meta.rejected"), chunk, strict=True
            ):
                if tables:
                    raw.insert(con, relation, pa.concat_tables(tables))
        refining.settle_repeated_hour(con, source, twice)
        for name in names:
            verdicts.refuse_unreadable(source, name, self.parts[name])
        read = sum(self.landed[name].rows for name in self.parts)
        if (
            read
            and sum(part.unjoined for part in self.parts.values()) == read * len(self.lookups) > 0
        ):
            raise DataError(
                f"No row of {source.name} has a partner in the files of its `join`. Check `on` "
                f"under {source.section}."
            )

    def _typed(
        self, chunk: list[tuple[str, pa.Table]], twice: list[pa.Table]
    ) -> tuple[list[pa.Table], list[pa.Table]]:
        """A chunk's good rows and its rejected ones."""
        source, good, rejected = self.source, [], []
        for name, batch in chunk:
            part = self.parts[name]
            conversion = Conversion(source, self.learnt, part.formats, batch).run()
            verdicts.refuse_unlisted(conversion, name)
            reasons = verdicts.reasons(conversion)
            kept = mask(reasons.is_null())
            verdicts.count_unknown(conversion, kept, part)
            rows = raw.with_file(pa.table(conversion.columns | {LINE: batch[LINE]}), name)
            if not kept.all():
                bad = pa.table({LINE: batch[LINE], "reason": reasons}).filter(~kept)
                bad = bad.append_column("source", pa.repeat(source.name, len(bad)))
                rejected.append(raw.with_file(bad, name))
                part.rejected += len(bad)
            good.append(rows if kept.all() else rows.filter(kept))
            if time := source.rules.date:
                seconds, later = conversion.seconds[time], conversion.later[time]
                self._widen(part, seconds[kept], later[kept])
                vehicle = source.rules.in_order_for
                if (vehicle or source.rules.readings) and (is_twice := kept & (later > 0)).any():
                    columns = {LINE: batch[LINE], "seconds": seconds, "later": later}
                    if vehicle:
                        columns["vehicle"] = conversion.columns[vehicle]
                        columns["night"] = np.round(seconds / 1e7)
                    twice.append(raw.with_file(pa.table(columns).filter(is_twice), name))
        return good, rejected

    def _widen(self, part: StagedPart, seconds: np.ndarray, later: np.ndarray) -> None:
        if not np.isnan(seconds).all():
            ends = (
                float(np.nanmin(seconds)),
                float(np.nanmax(seconds + later)),
                *(part.span or ()),
            )
            part.span = min(ends), max(ends)
            zone, epoch = ZoneInfo(self.source.project_zone), datetime.fromtimestamp(0, UTC)
            first, last = (
                (epoch + timedelta(seconds=s)).astimezone(zone).date() for s in part.span
            )
            part.dates = first, last

    def _drop_repeats(self, fresh: list[str]) -> list[str]:
        """Rows are compared on the columns that every file has. Gives the files that lost some."""
        source = self.source
        headers = [set(map(name_key, self._header(n))) for n, p in self.landed.items() if p.rows]
        if len(headers) < 2:
            return []
        common = set.intersection(*headers)
        compared = source.present(common) + [o.name for o in self.learnt.others if o.key in common]
        if source.rules.incremental:
            compared = list(source.parts)  # or one new file would change how all are compared
        dropped = mirroring.drop_repeats(self.build, source, fresh, compared)
        for name, count in dropped.items():
            self.parts[name].repeated += count
        return list(dropped)
