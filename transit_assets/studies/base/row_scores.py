"""The step that scores every loaded row of a source with a champion's `SourceScorer`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from transit_assets.studies.base.issuing import issue_once
from transit_assets.studies.base.scoring import SourceScorer
from transit_assets.studies.base.training import champion_of
from transit_assets.warehouse.contracts import contract
from transit_assets.warehouse.steps import Build, Built, Step

if TYPE_CHECKING:
    import pandas as pd

_PLACE = ["file", "line"]


def row_scores_step(study: str, source: str, explained: int = 0) -> Step:
    """Makes STUDY_scores. The newest `explained` rows also get the scorer's `reasons`.

    Its contract has `file`, `line`, `row_key`, `model_version` and `scored_at`, and any of the
    features' columns that it should show.
    """
    build = partial(_issue, study, source, explained)
    return Step((f"{study}_scores",), (f"{study}_champion", source), build, settings=explained)


def _issue(study: str, source: str, explained: int, build: Build) -> Built:
    name, champion = f"{study}_scores", champion_of(build, study)
    row_key = build.render("{{ row_key }}")
    keyed = f"(select file, line, {row_key} as row_key from {build.ref(source)})"
    score = partial(_score, build, name, champion.scorer(), explained)
    return issue_once(build, name, champion, keyed, [*_PLACE, "row_key"], score, explained)


def _score(
    build: Build, name: str, scorer: SourceScorer, explained: int, keyed: str
) -> pd.DataFrame:
    """Through the champion's own SQL and history, so that it agrees with `transit predict`."""
    import pandas as pd

    source, columns = scorer.source, contract(name).columns
    date = (contract(source).source or {}).get("date")
    new = f"(select file, line, row_key from {keyed} where is_new)"
    batches, newest = [], pd.DataFrame()
    with scorer.connect() as con:
        rows = build.con.sql(f"from {build.ref(source)} semi join {new} using (file, line)")
        con.from_arrow(rows.to_arrow_table()).create(source)
        for features in scorer.features(con):
            shown = features[[c for c in columns if c in features and c != "row_key"]]
            batches.append(shown.join(scorer.predictions(features)) if len(features) else shown)
            newest = pd.concat([newest, features], ignore_index=True)
            order = [date, *_PLACE] if date in newest else _PLACE
            newest = newest.sort_values(order, na_position="first").tail(explained)
    scores = pd.concat(batches).merge(build.con.execute(f"from {new}").df(), on=_PLACE)
    if len(newest):
        reasons = scorer.predictions(newest, explain=True)["reasons"]
        scores = scores.merge(newest[_PLACE].assign(reasons=reasons), how="left", on=_PLACE)
    return scores.assign(**dict.fromkeys(column for column in columns if column not in scores))
