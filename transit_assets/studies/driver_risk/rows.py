"""The feature tables as the model reads them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from transit_assets.warehouse import sql
from transit_assets.warehouse.database import columns_of
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    import pandas as pd

FEATURES = "driver_risk_features"
_EXACT = ["driver_id", "period_start", "exposure"]
_NOT_NUMBERS = ("VARCHAR", "DATE", "TIME")


def read_features(build: Build, table: str, where: str = "true") -> pd.DataFrame:
    """In order of time. Numbers are in the single precision that every learner works in."""
    import pandas as pd
    import pyarrow as pa

    def read(columns: list[str]) -> pd.DataFrame:
        query = f"select {', '.join(columns)} from {build.ref(table)} where {where}"
        return build.con.sql(query).to_arrow_table().to_pandas()

    casts = [
        f"{sql.identifier(name)}::{'varchar' if kind.startswith(_NOT_NUMBERS) else 'float'} "
        f"as {sql.identifier(name)}"
        for name, kind in columns_of(build.con, build.ref(table)).items()
        if name not in _EXACT
    ]
    keys = read(_EXACT).sort_values(["period_start", "driver_id"], kind="stable")
    # A few columns at a time, in the table's own order, so that millions of duties are held once.
    parts = [read(casts[at : at + 6]).take(keys.index) for at in range(0, len(casts), 6)]
    pa.default_memory_pool().release_unused()
    return pd.concat([keys, *parts], axis=1).reset_index(drop=True)


def fleet_medians(rows: pd.DataFrame) -> dict[str, float]:
    return {str(name): float(value) for name, value in rows.median(numeric_only=True).items()}
