"""What a sample cannot show: the order of dates, and every severity."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from transit_assets.errors import DataError
from transit_assets.ingest import deciding
from transit_assets.ingest.choosing import source_tables
from transit_assets.ingest.drafting.series import FILES_OF_A_SERIES
from transit_assets.ingest.joins import cells
from transit_assets.ingest.source import MappedSource
from transit_assets.ingest.survey import FileSurvey
from transit_assets.ingest.values.text import by_distinct, fold, known

ROWS_OF_A_LONG_FILE = 3_000_000


def read_through(
    source: MappedSource, files: dict[str, Path]
) -> tuple[deciding.OrderInDoubt | None, list[str]]:
    """Whether the order of dates is in doubt, and the severities, the commonest first."""
    is_long, evidence = source.rules.incremental, {}
    counts, spelled = Counter[str](), dict[str, str]()
    names = list(files)[:: len(files) // FILES_OF_A_SERIES + 1] if is_long else list(files)
    for name in names:
        survey, rows = FileSurvey(source, ()), 0
        with suppress(DataError):  # the run will say what is wrong with it
            for table in source_tables(
                source, files[name], name, source.check_header, source.expected
            ):
                for batch in table.batches:
                    survey.add(batch)
                    _count_severities(source, batch, counts, spelled)
                    if is_long and (rows := rows + len(batch)) > ROWS_OF_A_LONG_FILE:
                        break
        evidence[name] = survey.finished()
    usual, doubt = deciding.agreed(evidence.values()), None
    for name, shown in evidence.items():
        try:
            deciding.decide(source, name, [], shown, ".", usual)
        except deciding.OrderInDoubt as error:
            doubt = doubt or error
        except DataError:
            continue
    return doubt, [spelled[key] for key, _ in counts.most_common()]


def _count_severities(
    source: MappedSource, batch: pa.Table, counts: Counter[str], spelled: dict[str, str]
) -> None:
    if "severity" in source.parts:
        column = by_distinct(cells(batch, source.parts["severity"]["value"]), known)
        values, rows = column.drop_null().value_counts().flatten()
        for key, value, count in zip(
            fold(values).to_pylist(), values.to_pylist(), rows.to_pylist(), strict=True
        ):
            counts[key] += count
            spelled.setdefault(key, value)
