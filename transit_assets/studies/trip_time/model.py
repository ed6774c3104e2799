"""The study's place in the shared sweep, gate and registry."""

from __future__ import annotations

from typing import TYPE_CHECKING

from transit_assets.studies.base.modeled import Modeled, ModelSettings, Review
from transit_assets.studies.trip_time.features import HISTORY, read_rows
from transit_assets.studies.trip_time.scorer import trip_scorer
from transit_assets.studies.trip_time.settings import STUDY_NAME, TripTime
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    from transit_assets.modeling.evaluation import Evaluation
    from transit_assets.modeling.task import Task

QUESTION = "How long will a trip take, and how much time should the schedule allow?"


def modeled(settings: TripTime) -> Modeled:
    return Modeled(
        study=STUDY_NAME,
        question=QUESTION,
        settings=settings,
        inputs=(
            *("trip_time_features", "finished_trips", "route_patterns", "trips"),
            *("timetable", "service_dates", *HISTORY),
        ),
        task=_task,
        scorer=trip_scorer,
        review=_review,
        scores="trip_time_scores",
        outcomes="trip_time_outcomes",
        presentation=frozenset(TripTime.model_fields.keys() - ModelSettings.model_fields.keys()),
    )


def _task(build: Build) -> Task:
    from transit_assets.studies.trip_time.tasks import departure_task

    return departure_task(read_rows(build, build.ref("trip_time_features")))


def _review(build: Build, evaluation: Evaluation) -> Review:
    from transit_assets.studies.trip_time.review import review

    return review(build, evaluation)
