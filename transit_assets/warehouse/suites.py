"""A contract's Great Expectations suite."""

from functools import cache
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations import expectations as expect
from great_expectations.data_context.types.base import ProgressBarsConfig

from transit_assets.warehouse.contracts import Contract


def unmet(table: Contract, rows: pd.DataFrame) -> list[str]:
    results = _batches().get_batch({"dataframe": rows}).validate(_suite(table)).results
    return [_problem(result) for result in results if not result.success]


def _suite(table: Contract) -> gx.ExpectationSuite:
    suite: list[Any] = []
    for name, column in table.columns.items():
        if column.required:
            suite.append(expect.ExpectColumnValuesToNotBeNull(column=name))
        if column.between:
            low, high = column.between
            suite.append(
                expect.ExpectColumnValuesToBeBetween(column=name, min_value=low, max_value=high)
            )
        if column.values:
            suite.append(expect.ExpectColumnValuesToBeInSet(column=name, value_set=column.values))
    return gx.ExpectationSuite(name=table.name, expectations=suite)


def _problem(result: Any) -> str:
    expectation = result.expectation_config
    examples = ", ".join(sorted({str(v) for v in result.result.get("partial_unexpected_list", [])}))
    return (
        f'Column "{expectation.kwargs["column"]}" fails {expectation.type}'
        f"{f', with {examples[:120]}' if examples else ''}."
    )


@cache
def _batches() -> Any:
    context = gx.get_context(mode="ephemeral")
    context.variables.progress_bars = ProgressBarsConfig(globally=False)
    frames = context.data_sources.add_pandas("warehouse").add_dataframe_asset("candidate")
    return frames.add_batch_definition_whole_dataframe("rows")
