"""Each working driver's chance of an accident in the next 30 days, with its reasons."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from transit_assets.errors import TooLittleData
from transit_assets.studies.base.issuing import issue_scores
from transit_assets.studies.base.training import champion_of
from transit_assets.studies.driver_risk.reasons import contributions, in_words
from transit_assets.studies.driver_risk.review import NO_RANKING, may_rank
from transit_assets.studies.driver_risk.rows import fleet_medians, read_features
from transit_assets.studies.driver_risk.scorer import RiskScorer
from transit_assets.studies.driver_risk.settings import NAME
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build, Built, Step

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.modeling.rates import RateScaling

SCORES = "driver_risk_scores"
EXPLAINED_DUTIES = 15_000
"""In all: from 2 to 12 of a driver's, which differ only in route, start, rest and weather."""


def _score(build: Build) -> Built:
    from transit_assets.modeling.rates import chance

    champion = champion_of(build, NAME)
    scorer: RiskScorer = champion.scorer()
    rows = read_features(build, "driver_risk_outlook")
    if not rows["exposure"].sum():
        raise TooLittleData("No driver has worked lately or has a planned duty.")
    rows = rows.reindex(columns=rows.columns.union(scorer.model.features.names, sort=False))
    rows["rate"] = scorer.model.predict_columns(rows)["rate"]
    is_ranked = may_rank(build, scorer.model)
    if not is_ranked:
        rows["rate"] = (rows["rate"] * rows["exposure"]).sum() / rows["exposure"].sum()
    build.con.register(
        "coming", rows[["driver_id", "period_start", "exposure", "is_planned", "rate"]]
    )
    bunching = cast("RateScaling", scorer.model.recipe.calibration).dispersion
    scores = build.query(sql.model(SCORES), is_ranked=is_ranked)
    scores["probability"] = chance(scores["expected"].to_numpy(), bunching)
    build.con.unregister("coming")
    scores["reasons"] = scores["driver_id"].map(_reasons(scorer, rows)) if is_ranked else None
    issue_scores(build, SCORES, scores, champion)
    return Built(notes=[f"Ranked {len(scores):,} drivers." if is_ranked else NO_RANKING])


def _reasons(scorer: RiskScorer, rows: pd.DataFrame) -> pd.Series:
    """By driver. An effect is the mean over their duties, and its value that of the worst."""
    import numpy as np
    import pandas as pd

    # Duties at even steps through each driver's expected accidents, so a risky one weighs more.
    rows = rows.sort_values(["driver_id", "rate"], ignore_index=True)
    expected = rows["rate"] * rows["exposure"] + 1e-15
    by_driver = expected.groupby(rows["driver_id"])
    each = min(12, max(2, EXPLAINED_DUTIES // by_driver.ngroups))
    reached = each * by_driver.cumsum() / by_driver.transform("sum")
    steps = reached.round().groupby(rows["driver_id"]).diff().fillna(reached.round())
    sample = rows[steps > 0]

    effects, drivers = contributions(scorer.model, sample), sample["driver_id"]
    means = effects.mul(steps[steps > 0] / each, axis=0).groupby(drivers).sum()
    worst = effects.groupby(drivers).idxmax()
    values = pd.DataFrame({name: rows[name].array[worst[name].to_numpy()] for name in worst})
    first = sample.groupby("driver_id")["accident_ratio"].first()
    values = values.set_axis(means.index).assign(accident_ratio=first)
    usual = fleet_medians(rows[[name for name in rows if name in scorer.medians]])
    return in_words(means - np.mean(means, axis=0), values, usual, of_duties=scorer.of_duties)


SCORES_STEP = Step(
    (SCORES,),
    ("driver_risk_champion", "driver_risk_outlook", "driver_details"),
    _score,
    optional=("driver_risk_backtest",),
)
