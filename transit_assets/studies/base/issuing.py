"""Issuing scores: the newest stand in a mart, and all of them in `history`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from transit_assets.modeling.registry import Version
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import add_rows
from transit_assets.warehouse.steps import Build, Built

if TYPE_CHECKING:
    import pandas as pd


def issue_scores(
    build: Build, name: str, scores: pd.DataFrame, champion: Version, *, adding: bool = False
) -> None:
    """Make these scores mart `name`, or add them to it, and add them to history.NAME."""
    now = datetime.now(UTC)
    stamped = scores.assign(model_version=champion.number, scored_at=now)
    (build.append if adding else build.write)(name, stamped)
    if len(stamped):
        issued = f"from {build.ref(name)} where scored_at = {sql.literal(now)}"
        add_rows(build.con, f"history.{name}", issued)


def issue_once(
    build: Build,
    name: str,
    champion: Version,
    rows: str,
    identity: Sequence[str],
    score: Callable[[sql.Sql], pd.DataFrame],
    settings: object = None,
) -> Built:
    """Keep a score in mart `name` for each of `rows`. A champion scores a row once.

    A score stays while a row has its `identity` columns, and the champion and `settings` are the
    same. `score` gets `rows` with the column `is_new`, and gives the scores of the new ones.
    """
    basis, key = [champion.tags["link"], settings], f"hash({', '.join(identity)})"
    goes_on, is_new = build.facts[name].get("basis") == basis and build.has(name), "true"
    if goes_on:
        build.con.execute(f"delete from marts.{name} where {key} not in (select {key} from {rows})")
        is_new = f"{key} not in (select {key} from marts.{name})"
    scores = score(sql.Sql(f"(select *, {is_new} as is_new from {rows})"))
    issue_scores(build, name, scores, champion, adding=goes_on)
    return Built(notes=[f"Scored {len(scores):,} rows."], facts={"basis": basis})
