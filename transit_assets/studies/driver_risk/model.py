"""What the sweep is asked: a rate of accidents, from the columns that it may see."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from transit_assets.errors import SettingError, suggestion
from transit_assets.ingest.names import name_key
from transit_assets.studies.base.modeled import Modeled
from transit_assets.studies.driver_risk.people import is_education, is_sex
from transit_assets.studies.driver_risk.periods import GIVEN
from transit_assets.studies.driver_risk.review import review
from transit_assets.studies.driver_risk.rows import FEATURES, read_features
from transit_assets.studies.driver_risk.scorer import RiskScorer
from transit_assets.studies.driver_risk.settings import NAME, QUESTION, DriverRisk, has_duties
from transit_assets.studies.driver_risk.variables import HISTORY, VARIABLES
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.modeling.task import Features, Task

NOT_FEATURES = ("driver_id", "period_start", "accidents", "exposure")
FIRST_FIT_ACCIDENTS = 1_000
RESTATES = "It restates the outcome."


def modeled(settings: DriverRisk) -> Modeled:
    return Modeled(
        study=NAME,
        question=QUESTION,
        settings=settings,
        inputs=(FEATURES, "driver_details"),
        task=task,
        scorer=RiskScorer.of,
        backtest_rows=lambda rows: rows.assign(had_accident=rows["accidents"] > 0),
        review=review,
        scores="driver_risk_scores",
        outcomes="driver_risk_outcomes",
        presentation=frozenset({"as_of", "period_days"}),
    )


def task(build: Build) -> Task:
    from transit_assets.modeling.ensembles import BLEND
    from transit_assets.modeling.rates import Rate, own_rate
    from transit_assets.modeling.task import Task
    from transit_assets.studies.driver_risk.learners import LEARNERS

    rows = read_features(build, FEATURES, "accidents is not null and exposure > 0")
    rows_per_accident = len(rows) / max(1, rows["accidents"].sum())
    return Task(
        rows=rows,
        target=Rate("accidents", "exposure", "accidents"),
        features=partial(_choose, build.project.section(DriverRisk), has_duties(build.project)),
        time="period_start",
        cluster="driver_id",
        baseline=own_rate("earlier_accidents", "earlier_exposure"),
        learners=LEARNERS,
        ensembles=[BLEND],
        first_fit_rows=max(30_000, int(FIRST_FIT_ACCIDENTS * rows_per_accident)),
        most_trials=30,
    )


def _choose(settings: DriverRisk, of_duties: bool, rows: pd.DataFrame) -> Features:
    from transit_assets.modeling.guard import date_proxies, restating, useless
    from transit_assets.modeling.task import Features

    names = [name for name in rows if name not in NOT_FEATURES]
    if of_duties:
        # A running count grows with the calendar, so `accident_ratio` stands for it.
        names = [name for name in VARIABLES if name != "earlier_accidents"]
    by_key = {name_key(name): name for name in names}
    if not of_duties:
        by_key |= {name_key(name.removesuffix(GIVEN)): name for name in names if GIVEN in name}
    for name in settings.exclude:
        if name_key(name) not in by_key:
            raise SettingError(
                f'transit.toml, driver_risk.exclude: there is no variable "{name}". '
                + suggestion(name, names)
            )
    excluded = {by_key[name_key(name)] for name in settings.exclude}

    left_out = useless(rows[names]) | dict.fromkeys(excluded, "It is in `exclude`.")
    for name in (name for name in names if name not in left_out):
        if is_sex(name, rows[name]) and not settings.use_sex:
            left_out[name] = "It needs `use_sex = true`."
        elif is_education(name) and not settings.use_education:
            left_out[name] = "It needs `use_education = true`."
    if not of_duties:
        given = rows[[name for name in names if name not in left_out]]
        left_out |= date_proxies(given, rows["period_start"])
        happened = (rows["accidents"] > 0).to_numpy(int)
        own = given.drop(columns=list(HISTORY), errors="ignore")
        left_out |= dict.fromkeys(restating(own, happened, ["safe", "not"]), RESTATES)
    return Features([name for name in names if name not in left_out], left_out)
