"""A table's checks, from its contract: a Great Expectations suite, and invariants in SQL."""

from collections.abc import Callable
from dataclasses import dataclass

from transit_assets.warehouse import sql, validator
from transit_assets.warehouse.contracts import Contract
from transit_assets.warehouse.database import Connection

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
    con: Connection, table: Contract, ref: Callable[[str], str], new_rows: str = "true"
) -> list[Check]:
    rows = f"(from {table.relation} where {new_rows})"
    rules = {name: sql.render(rule.broken_by, ref) for name, rule in table.invariants.items()}
    if table.key:
        key = ", ".join(map(sql.identifier, table.key))
        rules = {
            "unique_key": sql.Sql(f"select {key} from rows group by all having count(*) > 1")
        } | rules
    return [
        _suite_check(con, table, rows),
        *(_invariant_check(con, table, name, rows, query) for name, query in rules.items()),
    ]


def _invariant_check(con: Connection, table: Contract, name: str, rows: str, query: str) -> Check:
    found = con.execute(f"with rows as {rows} from (\n{query}\n) limit 1").df().to_dict("records")
    detail = described_checks(table)[name]
    if found:
        example = ", ".join(f"{column} = {value}" for column, value in found[0].items())
        detail += " Not so" + ("." if table.personal else f" where {example}.")
    return Check(table.name, name, not found, detail)


def _suite_check(con: Connection, table: Contract, rows: str) -> Check:
    witnesses = con.execute(_witnesses(table, rows)).df()
    problems = validator.unmet(table, witnesses) if len(witnesses) else []
    [(count,)] = con.execute(f"select count(*) from {table.relation}").fetchall()
    if count < table.min_rows:
        problems.append(f"It has {count} rows and needs at least {table.min_rows}.")
    return Check(table.name, SUITE, not problems, " ".join(problems) or "Every expectation is met.")


def _witnesses(table: Contract, rows: str) -> str:
    """The first rows, and those with each column's extremes, an unknown and each of its values.

    Any row that breaks an expectation has a witness here that breaks it too, so the verdict is
    the whole table's at a cost in memory that does not grow with it.
    """
    checked = {n: c for n, c in table.columns.items() if c.required or c.between or c.values}
    columns = ", ".join(map(sql.identifier, checked)) or "1"
    picks = [f"{columns} from {rows} limit {FIRST_ROWS}"]
    for name, column in checked.items():
        if column.required:
            picks.append(f'{columns} from {rows} where "{name}" is null limit 1')
        if column.between:
            picks += [
                f'{columns} from {rows} order by "{name}" {way} limit 1' for way in ("asc", "desc")
            ]
        if column.values:
            picks.append(f'distinct on ("{name}") {columns} from {rows} limit {FIRST_ROWS}')
    return " union all ".join(f"(select {pick})" for pick in picks)
