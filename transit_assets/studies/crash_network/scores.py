"""How well the champion foresaw each crash since its fit, for `model_monitoring`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from transit_assets.studies.base.issuing import issue_once
from transit_assets.studies.base.scoring import in_batches
from transit_assets.studies.base.training import champion_of
from transit_assets.studies.crash_network.settings import STUDY
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build, Built, Step

if TYPE_CHECKING:
    import pandas as pd

SCORES = "crash_network_scores"
_IDENTITY = ["file", "line", "row_key"]


def _issue(build: Build) -> Built:
    import pandas as pd

    champion = champion_of(build, STUDY)
    model = champion.scorer().model

    def scored(rows: pd.DataFrame) -> pd.DataFrame:
        losses = model.target.losses(rows, model.predict(rows))
        return rows[["crash_id", "occurred_at", *_IDENTITY]].assign(relative_log_loss=losses)

    def score(marked: str) -> pd.DataFrame:
        return pd.concat(map(scored, in_batches(build.con, f"from {marked} where is_new")))

    is_later = f"severity is not null and occurred_at > {sql.literal(model.seen.until)}"
    later = f"(from {build.ref('crash_features')} where {is_later})"
    return issue_once(build, SCORES, champion, later, _IDENTITY, score)


SCORES_STEP = Step((SCORES,), (f"{STUDY}_champion", "crash_features"), _issue)
