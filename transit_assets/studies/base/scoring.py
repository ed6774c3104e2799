"""Scoring rows shaped like a study's source."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

from transit_assets.warehouse.database import Connection, connect
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.ingest.reader import Reader, Remarks
    from transit_assets.modeling.model import Model

BATCH_ROWS = 100_000
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class SourceScorer:
    """A model with the formats, the SQL and the history that make features of a source's rows."""

    model: Model
    reader: Reader
    source: str
    timezone: str
    queries: Mapping[str, str]
    """Views to define, in order. The last has the features of each row of `source`, and `line`."""
    history: Mapping[str, bytes]
    """The other tables that they read, as Parquet."""

    @classmethod
    def of(
        cls,
        build: Build,
        model: Model,
        reader: Reader,
        source: str,
        queries: Mapping[str, str],
        history: Mapping[str, str],
    ) -> Self:
        """`queries` are rendered with bare table names; `history` are templates to read now."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        stored = {}
        for name, template in history.items():
            sink = pa.BufferOutputStream()
            rows = build.con.sql(build.render(template)).to_arrow_table()
            pq.write_table(rows, sink, compression="zstd")
            stored[name] = sink.getvalue().to_pybytes()
        return cls(model, reader, source, build.project.timezone, dict(queries), stored)

    def score(self, rows: pd.DataFrame) -> pd.DataFrame:
        import pandas as pd

        with _ONE_AT_A_TIME:
            self.reader.stage_frame(self._serving, rows, self.source)
            batches = [self.predictions(batch) for batch in self.features(self._serving)]
        return pd.concat(batches).set_axis(rows.index)

    def read_file(self, con: Connection, path: Path, text_into: str, folder: Path) -> Remarks:
        """Fill `con`'s table of the source, and keep the file's own text, with `line`."""
        return self.reader.stage_file(con, path, self.source, text_into, folder)

    def predictions(self, features: pd.DataFrame, *, explain: bool = False) -> pd.DataFrame:
        """The prediction columns. A study that can give reasons adds them with `explain`."""
        return self.model.predict_columns(features)

    def connect(self) -> Connection:
        """A database in memory with the history, ready for a table of the source's rows."""
        import pyarrow as pa
        import pyarrow.parquet as pq

        con = connect(self.timezone)
        for name, content in self.history.items():
            con.from_arrow(pq.read_table(pa.BufferReader(content))).create(name)
        return con

    def features(self, con: Connection) -> Iterator[pd.DataFrame]:
        """Of the rows in `con`'s table of the source, in batches, in the order of `line`."""
        steps = ", ".join(f"{name} as (\n{query}\n)" for name, query in self.queries.items())
        return in_batches(con, f"with {steps} from {list(self.queries)[-1]} order by line")

    @cached_property
    def _serving(self) -> Connection:
        return self.connect()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_serving"}


def in_batches(con: Connection, query: str) -> Iterator[pd.DataFrame]:
    """At least one, though it be empty."""
    result, vectors = con.execute(query), BATCH_ROWS // 2048
    yield result.fetch_df_chunk(vectors)
    while len(batch := result.fetch_df_chunk(vectors)):
        yield batch
