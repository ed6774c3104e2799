"""The champion's predictions from today's history: for finished trips, and for the week ahead."""

from __future__ import annotations

from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING

from transit_assets.studies.base.issuing import issue_once, issue_scores
from transit_assets.studies.base.scoring import BATCH_ROWS
from transit_assets.studies.base.training import champion_of
from transit_assets.studies.trip_time.features import (
    HISTORY,
    TRIP,
    features_of,
    history_ends,
    history_since,
    read_rows,
    select,
)
from transit_assets.studies.trip_time.scorer import PREDICTIONS
from transit_assets.studies.trip_time.settings import STUDY_NAME
from transit_assets.warehouse.contracts import contract
from transit_assets.warehouse.sql import Sql
from transit_assets.warehouse.steps import Build, Built, Step

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.modeling.model import Model

CHAMPION, SCORES, FORECASTS = "trip_time_champion", "trip_time_scores", "trip_time_forecasts"
_IDENTITY = [
    *("pattern_id", "vehicle_id", "actual_trip_start", "run_time_s"),
    *("trip_id_performed", "file", "line"),
]


def score_steps() -> list[Step]:
    coming = ("finished_trips", "route_patterns", "timetable", "service_dates")
    return [
        Step((FORECASTS,), (CHAMPION, *coming, *HISTORY), _forecast),
        Step((SCORES,), (CHAMPION, "trip_time_features"), _issue),
    ]


def _forecast(build: Build) -> Built:
    from transit_assets.studies.trip_time.ahead import up_to_date

    champion = champion_of(build, STUDY_NAME)
    model = up_to_date(build, champion.scorer().ahead)
    kept = ["route_id", "direction_id", "pattern_id", "trip_id_scheduled", "scheduled_s"]
    # Some of the coming departures precede the end of the last trip, by less than a day.
    history = history_since(build, history_ends(build) - timedelta(days=1))
    coming = select("coming_departures", build.ref)
    features = features_of(coming, [*kept, "departs_at", "scheduled_for"], history)
    rows = build.con.execute(f"from {features} order by departs_at, pattern_id").df()
    rows = rows.assign(service_date=rows["scheduled_for"], **model.predict_columns(rows))
    issue_scores(build, FORECASTS, rows, champion)
    if rows.empty:
        return Built(notes=["The timetable has no trips in the coming week."])
    first, last = rows["service_date"].agg(["min", "max"])
    return Built(notes=[f"Forecast {len(rows):,} departures, {first:%Y-%m-%d} to {last:%Y-%m-%d}."])


def _issue(build: Build) -> Built:
    champion, trips = champion_of(build, STUDY_NAME), build.ref("trip_time_features")
    score = partial(_score, build, champion.scorer().model)
    return issue_once(build, SCORES, champion, trips, _IDENTITY, score)


def _score(build: Build, model: Model, marked: Sql) -> pd.DataFrame:
    import pandas as pd

    from transit_assets.studies.trip_time.ahead import following, last_seen

    trips = select("trips_to_score", build.ref, trips=marked, last_seen=last_seen(model))
    batches = []
    for start, end in _spans(build, trips):
        span = "(from {{ trips }} where actual_trip_start between {{ start }} and {{ end }})"
        rows = read_rows(build, build.render(span, trips=trips, start=start, end=end))
        rows = rows.assign(**model.predict_columns(rows))
        model = following(model, rows, rows["predicted_s"].to_numpy())
        batches.append(rows.loc[rows["is_new"], [*TRIP, *PREDICTIONS, "is_unseen"]])
    return pd.concat(batches) if batches else build.query(contract(SCORES).no_rows)


def _spans(build: Build, trips: Sql) -> list[tuple[datetime, datetime]]:
    """The first and last departure of each batch of the trips, in order."""
    return build.con.execute(
        f"""
        select min(actual_trip_start), max(actual_trip_start)
        from (select actual_trip_start, rank() over (order by actual_trip_start) as n from {trips})
        group by n // {BATCH_ROWS} order by 1
        """
    ).fetchall()
