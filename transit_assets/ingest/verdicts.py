"""Which rows are rejected, and when so much is wrong that the run must stop."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.errors import DataError, suggestion
from transit_assets.ingest.converting import Conversion, Misread
from transit_assets.ingest.joins import cells
from transit_assets.ingest.names import FLAW, LINE
from transit_assets.ingest.records import Flaw, StagedPart
from transit_assets.ingest.source import PLACE, MappedSource, given_columns
from transit_assets.ingest.values import places
from transit_assets.ingest.values.text import SHORTENED, mask
from transit_assets.warehouse.database import Connection

REJECTED_SHARE = 0.05
_FIXES = {
    SHORTENED: "Export the file again with that column as text.",
    places.NOT_DEGREES: 'If they are projected, add a line such as crs = "EPSG:27700" under {}.',
}


def reasons(conversion: Conversion) -> pa.Array:
    """Why each row is rejected; null if it is not."""
    source, columns = conversion.source, conversion.columns
    found = cells(conversion.batch, [FLAW])
    required = [[[name]] for name, column in given_columns(source.name).items() if column.required]
    for choices in (*required, source.rules.one_of):
        if not choices or any(not any(columns[n].null_count for n in c) for c in choices):
            continue
        lacks = np.logical_and.reduce(
            [np.logical_or.reduce([mask(columns[n].is_null()) for n in c]) for c in choices]
        )
        absent = "it has no " + ", nor ".join(" and ".join(choice) for choice in choices)
        reason = pc.if_else(lacks, absent, None)
        for name in (name for choice in choices for name in choice):
            if misread := conversion.misread.get(name):
                is_misread = np.zeros(len(lacks), bool)
                is_misread[misread.rows] = True
                said = pc.replace_with_mask(
                    reason, pa.array(is_misread), _said(source, name, misread)
                )
                reason = pc.if_else(lacks, said, None)
        found = pc.coalesce(found, reason)
    return found


def refuse_unlisted(conversion: Conversion, file: str) -> None:
    source = conversion.source
    for name, answers in source.answers.items():
        if misread := conversion.misread.get(name):
            value = misread.written[0].as_py().strip()[:80]
            line = conversion.batch[LINE][misread.rows[0]].as_py()
            raise DataError(
                f'{file}, line {line}: {name} is "{value}", which is not one of the levels. '
                f"{suggestion(value, answers)} Add it to `levels` in transit.toml or, if it means "
                f'unknown, add missing = ["{value}"] under [sources.{source.name}].'
            )


def count_unknown(conversion: Conversion, kept: np.ndarray, part: StagedPart) -> None:
    for name, misread in conversion.misread.items():
        if len(found := np.flatnonzero(kept[misread.rows])):
            first = Misread(
                misread.rows[found[:1]], misread.written.take(found[:1]), misread.problem
            )
            line = conversion.batch[LINE][first.rows[0]].as_py()
            reason = _said(conversion.source, name, first)[0].as_py()
            part.unknown.setdefault(name, Flaw(line=line, reason=reason)).count += len(found)


def refuse_unreadable(source: MappedSource, file: str, part: StagedPart) -> None:
    """A column of ours that is mostly unreadable is the wrong column, or in a form of its own."""
    rows = part.rows - part.left_out - part.rejected
    for name, flaw in part.unknown.items():
        is_noticed_only = name in PLACE and not flaw.reason.endswith(places.NOT_DEGREES)
        if name in source.parts and not is_noticed_only and flaw.count > max(2, rows / 2):
            fix = _fix(source, flaw.reason) or (
                f"Map the right column under {source.section}, list texts that mean unknown in "
                f"`missing`, or set {name} = false in `columns` to do without it."
            )
            raise DataError(
                f"{file}: {flaw.count:,} of {rows:,} rows cannot be read in one column. "
                f"On line {flaw.line}, {flaw.reason}. {fix}"
            )


def refuse_rejections(
    con: Connection,
    source: MappedSource,
    parts: Mapping[str, StagedPart],
) -> None:
    """Over 5% of the source; or of one file, so that a broken export cannot hide among years."""
    rows = {name: part.rows - part.left_out for name, part in parts.items()}
    broken = [
        [name]
        for name, part in parts.items()
        if part.rejected > REJECTED_SHARE * rows[name]
        and (part.rejected >= 20 or part.rejected > max(2, rows[name] / 2))
    ]
    for names in (*broken, list(parts)):
        rejected, read = sum(parts[n].rejected for n in names), sum(rows[n] for n in names)
        if rejected > REJECTED_SHARE * read:
            [(file, line, reason)] = con.execute(
                "select min(file), arg_min(line, (file, line)), arg_min(reason, (file, line)) "
                "from meta.rejected where source = ? and file in (select unnest(?)) "
                "group by regexp_replace(reason, '\".*\"', '') "
                "order by count(*) desc, 1, 2 limit 1",
                [source.name, names],
            ).fetchall()
            fix = _fix(source, reason) or (
                f"Correct the file, check `columns` under {source.section}, or leave such rows "
                "out with `keep`."
            )
            raise DataError(
                f"{names[0] if len(names) == 1 else source.name}: {rejected:,} of {read:,} rows "
                f"cannot be read, and at most {REJECTED_SHARE:.0%} may be rejected. The commonest "
                f"cause is that of {file}, line {line}: {reason}. {fix}"
            )


def _fix(source: MappedSource, reason: str) -> str | None:
    return next((f.format(source.section) for p, f in _FIXES.items() if reason.endswith(p)), None)


def _said(source: MappedSource, name: str, misread: Misread) -> pa.Array:
    """A staff file's cell is never quoted: in a row that has slipped, it could be a name."""
    subject = "the position" if name in PLACE else name
    if source.table.personal:
        return pa.repeat(f"{subject} is {misread.problem}", len(misread.rows))
    values = pc.utf8_slice_codeunits(misread.written, 0, 60)
    return pc.binary_join_element_wise(f'{subject} "', values, f'" is {misread.problem}', "")
