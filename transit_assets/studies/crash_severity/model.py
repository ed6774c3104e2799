"""What the sweep is asked, and the explanations that are kept with its winner."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

from transit_assets.studies.base import crashes
from transit_assets.studies.base.crashes import CrashSeverity
from transit_assets.studies.base.modeled import Modeled, Review
from transit_assets.studies.crash_severity.scores import SeverityScorer, effects, in_words, shown
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    from transit_assets.modeling.evaluation import Evaluation
    from transit_assets.modeling.levels import Levels
    from transit_assets.modeling.task import Task

QUESTION = "What makes a crash serious or fatal?"
EXPLAINED_ROWS = 1_000


def modeled(settings: CrashSeverity) -> Modeled:
    shown_only = {name for name in CrashSeverity.model_fields if name.startswith("hotspot_")}
    return Modeled(
        study="crash_severity",
        question=QUESTION,
        settings=settings,
        inputs=crashes.INPUTS,
        task=task,
        scorer=partial(crashes.crash_scorer, SeverityScorer),
        review=review,
        scores="crash_severity_scores",
        outcomes="crash_severity_outcomes",
        presentation=frozenset({"reasons", *shown_only}),
    )


def task(build: Build) -> Task:
    from transit_assets.modeling.ensembles import BLEND
    from transit_assets.modeling.learners.boosting import CATBOOST, LIGHTGBM, XGBOOST
    from transit_assets.modeling.learners.classifiers import LOGISTIC, RANDOM_FOREST, balancing
    from transit_assets.modeling.levels import CLASS_SHARES, Levels
    from transit_assets.modeling.task import Task

    settings = build.project.section(CrashSeverity)
    learners = [LOGISTIC, RANDOM_FOREST, XGBOOST, LIGHTGBM, CATBOOST]
    return Task(
        rows=crashes.crash_rows(build),
        target=Levels("severity", settings.level_names, settings.shift_columns),
        features=partial(crashes.usable_columns, build),
        time="occurred_at",
        group="crash_key",
        baseline=CLASS_SHARES,
        learners=[each.learner(balancing(settings.balance)) for each in learners],
        ensembles=[BLEND],
    )


def review(build: Build, evaluation: Evaluation) -> Review:
    trained = evaluation.trained
    left_out = trained.task.chosen.left_out
    restating = [name for name, why in left_out.items() if why.startswith(crashes.RESTATES)]
    notes = []
    if restating:
        notes.append(f"Left out because they restate the outcome: {', '.join(restating)}.")
    if others := [name for name in left_out if name not in restating]:
        notes.append(f"Left out as ids, free text, dates or constants: {', '.join(others)}.")

    test_rows = trained.split.later
    sample = test_rows.sample(min(EXPLAINED_ROWS, len(test_rows)), random_state=evaluation.seed)
    by_level = effects(trained.winner.model, sample)
    charts = {
        name: chart
        for number, level in enumerate(by_level, 1)
        for name, chart in level.charts(f"shap_level_{number}").items()
    }
    records = shown(trained.winner.model, trained.task.rows)
    ranks = cast("Levels", trained.task.target).labels(trained.task.rows)
    factors = by_level[-1].leading_factors(in_words, records, ranks) if by_level else []
    facts = {"restating": restating, "factors": factors}
    return Review(charts=charts, facts=facts, notes=notes)
