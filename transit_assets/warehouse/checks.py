"""A table's checks, from its contract: a Great Expectations suite, and invariants in SQL."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING

from transit_assets.warehouse import sql, validator
from transit_assets.warehouse.contracts import Contract
from transit_assets.warehouse.database import Connection

if TYPE_CHECKING:
    import pandas as pd

SUITE = "expectations"
FIRST_ROWS = 10_000


@dataclass(frozen=True)
class Check:
    table: str
    name: str
    passed: bool
    detail: str


def described_checks(table: Contract) -> dict[str, str]:
    """The name and the meaning of each check that `run_checks` answers for."""
    suite = {SUITE: f"The Great Expectations suite from expectations/{table.name}.yml."}
    key = {"unique_key": f"No two rows share {', '.join(table.key)}."} if table.key else {}
    return suite | key | {name: rule.description for name, rule in table.invariants.items()}


def run_checks(
    con: Connection,
    tables: Sequence[Contract],
    ref: Callable[[str], str],
    new_rows: Mapping[str, str],
) -> list[Check]:
    """Great Expectations judges the tables in its process while DuckDB tries their invariants."""
    rows = {t.name: f"(from {t.relation} where {new_rows.get(t.name, 'true')})" for t in tables}
    with ThreadPoolExecutor(1) as thread:
        suites = []
        for table in tables:
            witnesses = con.execute(_witnesses(table, rows[table.name])).df()
            [(count,)] = con.execute(f"select count(*) from {table.relation}").fetchall()
            suites.append(thread.submit(_suite_check, table, witnesses, count))
        invariants = [
            _invariant_check(con, table, name, rows[table.name], query)
            for table in tables
            for name, query in _invariants(table, ref).items()
        ]
        return [*(suite.result() for suite in suites), *invariants]


def _invariants(table: Contract, ref: Callable[[str], str]) -> dict[str, str]:
    """For each, a select of the rows that break it."""
    key = ", ".join(map(sql.identifier, table.key))
    repeats = f"select {key} from rows group by all having count(*) > 1"
    rules = {name: sql.render(rule.broken_by, ref) for name, rule in table.invariants.items()}
    return {"unique_key": repeats, **rules} if key else {**rules}


def _invariant_check(con: Connection, table: Contract, name: str, rows: str, query: str) -> Check:
    found = con.execute(f"with rows as {rows} from (\n{query}\n) limit 1").df().to_dict("records")
    detail = described_checks(table)[name]
    if found:
        example = ", ".join(f"{column} = {value}" for column, value in found[0].items())
        detail += " Not so" + ("." if table.personal else f" where {example}.")
    return Check(table.name, name, not found, detail)


def _suite_check(table: Contract, witnesses: "pd.DataFrame", count: int) -> Check:
    problems = validator.unmet(table, witnesses) if len(witnesses) else []
    if count < table.min_rows:
        problems.append(f"It has {count} rows and needs at least {table.min_rows}.")
    return Check(table.name, SUITE, not problems, " ".join(problems) or "Every expectation is met.")


def _witnesses(table: Contract, rows: str) -> str:
    """The first rows, and rows with each column's extremes, an unknown and each of its values.

    An expectation is of one column, so any value that breaks it has a witness here that does too.
    The verdict is the whole table's, at a cost in memory that does not grow with it.
    """
    checked = {n: c for n, c in table.columns.items() if c.required or c.between or c.values}
    # All that is expected of a list is that it is there, and its length shows that.
    shown = [f'len("{n}") as "{n}"' if "[]" in c.sql_type else f'"{n}"' for n, c in checked.items()]
    columns = ", ".join(shown) or "1"
    picks = [f"{columns} from {rows} limit {FIRST_ROWS}"]
    for name, column in checked.items():
        if column.required:
            picks.append(f'{columns} from {rows} where "{name}" is null limit 1')
        if column.between:
            extremes = f'unnest((select [min("{name}"), max("{name}")] from {rows}))'
            one_row = f"(select {columns} from {rows} limit 1)"
            picks.append(f'* replace ({extremes} as "{name}") from {one_row}')
        if column.values:
            picks.append(f'distinct on ("{name}") {columns} from {rows} limit {FIRST_ROWS}')
    return " union all ".join(f"(select {pick})" for pick in picks)
