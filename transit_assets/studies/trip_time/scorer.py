"""What a registered version holds: two models, and the history that their features need."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from transit_assets.studies.base.scoring import SourceScorer
from transit_assets.studies.trip_time.features import THINNED, features_of, history_ends, select
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.modeling.model import Model

CARRIED_TRIPS = 120_000
CARRIED_TIMETABLE_DAYS = 62
"""After the last trip."""
PREDICTIONS = ["predicted_s", "p10_s", "p90_s"]


@dataclass(frozen=True)
class TripScorer(SourceScorer):
    ahead: Model | None = None
    """For departures outside the history."""

    def predictions(self, features: pd.DataFrame, *, explain: bool = False) -> pd.DataFrame:
        import pandas as pd

        columns = pd.DataFrame(float("nan"), features.index, PREDICTIONS)
        for is_ahead, model in ((False, self.model), (True, self.ahead)):
            # A row with no readable departure time is neither, and gets no prediction.
            chosen = features["is_ahead"].eq(is_ahead).to_numpy(bool, na_value=False)
            if model and chosen.any():
                columns.loc[chosen] = model.predict(features[chosen])
        return columns


def trip_scorer(build: Build, model: Model) -> TripScorer:
    from transit_assets.ingest.reader import Reader
    from transit_assets.studies.trip_time.ahead import EARLIEST, fit_ahead, following, up_to_date

    [(starts,)] = build.con.execute(
        f"select actual_trip_end from {build.ref('finished_trips')} "
        f"order by actual_trip_end desc limit 1 offset {CARRIED_TRIPS}"
    ).fetchall() or [(EARLIEST,)]
    departures = select(
        "given_departures", sql.identifier, history_starts=starts, history_ends=history_ends(build)
    )
    history = {
        "calendar": "select date, is_holiday, day_type from {{ ref('calendar') }}",
        "route_patterns": "from {{ ref('route_patterns') }}",
        "scheduled_patterns": _scheduled_patterns(build, starts),
        "weather_known": "from {{ ref('weather_known') }}",
    } | {
        table: f"from {select(model, build.ref, since=starts, months=True)} order by pattern_id"
        for table, model in THINNED.items()
    }
    # The backtest's errors are the newest from trips that a fit had not seen.
    tested = build.query(sql.model("backtest_errors"))
    scorer = TripScorer.of(
        build,
        following(model, tested, tested["predicted_s"].to_numpy()),
        Reader.of(build, "trips"),
        "trips",
        _queries(departures),
        history,
    )
    return replace(scorer, ahead=up_to_date(build, fit_ahead(build, model)))


def _scheduled_patterns(build: Build, starts: datetime) -> str:
    """Of the routes and directions that have several."""
    dates = build.render(
        "select date from {{ ref('calendar') }} "
        "where date between {{ starts }}::date - 1 and {{ ends }}::date + {{ days }}",
        starts=starts,
        ends=history_ends(build),
        days=CARRIED_TIMETABLE_DAYS,
    )
    return (
        f"from {select('scheduled_patterns', build.ref, dates=dates)} "
        "window way as (partition by route_id, direction_id) "
        "qualify min(pattern_id) over way < max(pattern_id) over way order by all"
    )


def _queries(departures: str) -> dict[str, str]:
    """Narrowing the history to the given routes first halves the time for one row."""

    def ref(name: str) -> str:
        return "own_profiles" if name == "run_time_profiles" else name

    return {
        "given_departures": departures,
        "own_profiles": "from run_time_profiles semi join given_departures using (pattern_id)",
        "own_trends": "from run_time_trends as trends semi join given_departures as given "
        "on trends.route_id is not distinct from given.route_id",
        "departure_features": features_of(
            sql.Sql("given_departures"), ["line", "pattern_id"], ref, "own_trends"
        ),
    }
