"""What the sweep is asked, and what the registry keeps of its winner."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

from transit_assets.project import Project
from transit_assets.studies.base import crashes
from transit_assets.studies.base.crashes import CrashSeverity
from transit_assets.studies.base.modeled import Modeled, Review
from transit_assets.studies.base.scoring import SourceScorer
from transit_assets.studies.base.training import Training
from transit_assets.studies.crash_network.columns import rows_with
from transit_assets.studies.crash_network.scores import SCORES
from transit_assets.studies.crash_network.settings import OUTCOME, STUDY, CrashNetwork
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    from transit_assets.modeling.evaluation import Evaluation
    from transit_assets.modeling.model import Model
    from transit_assets.modeling.networks.likelihood import Fitted, Plan
    from transit_assets.modeling.task import Task

QUESTION = "How do crash factors depend on each other, and what is the chance of X given Y?"
MOST_TRIALS = 12


class _Setup(CrashNetwork):
    shared: dict[str, Any]
    """The settings of `[crash_severity]` that shape the network too."""


def modeled(project: Project) -> Modeled:
    shared = project.section(CrashSeverity).model_dump(
        include={"levels", "exclude", "include", "rush_hours"}, exclude_defaults=True
    )
    setup = _Setup(**project.section(CrashNetwork).model_dump(), shared=shared)
    described = setup.model_dump_json(exclude={"budget"}, exclude_defaults=True)
    return Modeled(
        study=STUDY,
        question=QUESTION,
        settings=setup,
        inputs=crashes.INPUTS,
        task=partial(task, described),
        scorer=scorer,
        review=partial(review, described),
        scores=SCORES,
        outcomes="crash_network_outcomes",
    )


def task(setup: str, build: Build) -> Task:
    from transit_assets.modeling.networks.learners import METHODS, independent, learner
    from transit_assets.modeling.networks.likelihood import Likelihood
    from transit_assets.modeling.networks.variables import Variable
    from transit_assets.modeling.task import Task
    from transit_assets.studies.crash_network import choice

    settings = choice.by_column(build)
    outcome = Variable(OUTCOME, tuple(build.project.section(CrashSeverity).level_names))
    # A retrain keeps the variables and bands, so that it can be compared with the champion and
    # one month's answers with the last's.
    last = Training.latest(build, STUDY)
    goes_on = last and last.facts.get("setup") == setup and last.winner != "baseline"
    kept = last.facts["cuts"] if last and goes_on and not build.options.retrain else None
    rows = rows_with(build, settings.variables)
    return Task(
        rows=rows,
        target=Likelihood(outcome),
        features=partial(choice.plan, build, settings, outcome, kept),
        time="occurred_at",
        group="crash_key",
        baseline=independent(settings.fixed),
        learners=[
            learner(name, settings.fixed) for name in METHODS if settings.method in (None, name)
        ],
        first_fit_rows=len(rows),
        prefers_earlier=True,
        most_trials=MOST_TRIALS,
    )


def review(setup: str, build: Build, evaluation: Evaluation) -> Review:
    plan = cast("Plan", evaluation.trained.task.chosen)
    notes = [
        f"{name} is in the network only because transit.toml names it. {why}"
        for name, why in plan.doubts.items()
        if why.startswith(crashes.RESTATES)
    ]
    return Review(facts={"setup": setup, "cuts": plan.cuts, "doubts": notes}, notes=notes)


def scorer(build: Build, model: Model) -> SourceScorer:
    from transit_assets.studies.crash_network.bands import with_calendar_bands

    build.say("measuring the edges' strengths")
    fitted = cast("Fitted", model.predictor).finished()
    fitted = replace(fitted, network=with_calendar_bands(fitted.network))
    return crashes.crash_scorer(SourceScorer, build, replace(model, predictor=fitted))
