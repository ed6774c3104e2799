"""What is measured beyond the shared figures: the week ahead, the paper's tests, and ablations."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from transit_assets.modeling import splits
from transit_assets.modeling.evaluation import Evaluation, Figure
from transit_assets.modeling.learners.boosting import LIGHTGBM
from transit_assets.modeling.task import Features, Fold
from transit_assets.report.charts import GREY, Chart, Series
from transit_assets.report.names import model_name
from transit_assets.studies.base.modeled import Review
from transit_assets.studies.trip_time import ahead
from transit_assets.studies.trip_time.features import TRIP, at_departure, features_of, read_rows
from transit_assets.studies.trip_time.tasks import WEATHER
from transit_assets.warehouse.steps import Build

LEAST_TEST_DAYS = 6
"""With fewer, no Wilcoxon test can reach the 5% level."""
MOST_ABLATED_TRIPS = 40_000


def review(build: Build, evaluation: Evaluation) -> Review:
    trained, champion = evaluation.trained, evaluation.champion_name
    rows, target = trained.split.later, trained.task.target
    errors = pd.DataFrame(
        {name: target.losses(rows, entry.predicted) for name, entry in evaluation.entries.items()},
        index=rows.index,
    )
    week, by_lead = _week_ahead(build, evaluation)
    gains = {} if trained.task.baseline_only else _gains(build, evaluation)
    figures = [
        *rank_tests(errors.groupby(rows["service_date"]).mean(), champion),
        *((champion, "test", name, value) for name, value in (week | gains).items()),
    ]
    by_hour = errors[[*dict.fromkeys([champion, "baseline"])]].groupby(rows["hour"]).mean()
    charts = {
        "error_by_hour": _errors_chart("Error by hour", by_hour, "Hour of departure"),
        "error_by_days_ahead": _errors_chart("Error of the forecasts", by_lead, "Days ahead"),
    }
    facts = {"baseline_mae_s": float(errors["baseline"].mean()), **week, **gains}
    return Review(charts=charts, figures=figures, facts=facts)


def rank_tests(daily: pd.DataFrame, champion: str) -> list[Figure]:
    """From each model's MAE on each day: does it differ from the champion, and do any differ?"""
    if len(daily) < LEAST_TEST_DAYS:
        return []
    differences = daily.drop(columns=champion).sub(daily[champion], axis=0)
    figures = [
        (str(name), "test", "wilcoxon_p", float(stats.wilcoxon(days).pvalue) if days.any() else 1.0)
        for name, days in differences.items()
    ]
    if daily.shape[1] >= 3 and differences.any(axis=None):
        friedman = stats.friedmanchisquare(*daily.to_numpy().T)
        figures.append((champion, "test", "friedman_p", float(friedman.pvalue)))
    return figures


def _week_ahead(build: Build, evaluation: Evaluation) -> tuple[dict[str, float], pd.DataFrame]:
    """On the test trips, with no weather: past forecasts of it are not on file."""
    baseline = evaluation.trained.tested["baseline"].model
    model = ahead.fit_ahead(build, baseline)
    rows = ahead.without_weather(ahead.rows_ahead(build, after=ahead.last_seen(model)))
    predicted, target = model.predict(rows), model.target
    errors = pd.DataFrame(
        {
            "forecast": target.losses(rows, predicted),
            "baseline": target.losses(rows, baseline.predict(rows)),
        }
    )
    figures = {"mae_s": errors["forecast"].mean(), "baseline_mae_s": errors["baseline"].mean()}
    figures |= target.metrics(rows, predicted, model.recipe.calibration)
    days = np.ceil((rows["actual_trip_start"] - rows["known_at"]) / pd.Timedelta(days=1))
    named = {f"ahead_{name}": float(v) for name, v in figures.items() if math.isfinite(v)}
    return named, errors.groupby(days.clip(1, 7)).mean()


def _gains(build: Build, evaluation: Evaluation) -> dict[str, float]:
    """How much LightGBM's test MAE rises when it is told nothing of the weather, or of holidays."""
    trained, learner = evaluation.trained, LIGHTGBM.learner()
    task, names = trained.task, list(trained.task.chosen.names)
    trips = build.render(
        "(from {{ ref('finished_trips') }} order by hash(actual_trip_start, pattern_id), "
        "actual_trip_end limit {{ most }})",
        most=MOST_ABLATED_TRIPS,
    )
    no_holidays = (
        "(select date, false as is_holiday, if(is_weekend, lower(dayname(date)), 'weekday') "
        f"as day_type from {build.ref('calendar')})"
    )

    def rows_with(tables: Mapping[str, str]) -> pd.DataFrame:
        query = features_of(at_departure(trips), TRIP, lambda n: tables.get(n, build.ref(n)))
        return read_rows(build, query)

    def test_mae(rows: pd.DataFrame, features: list[str]) -> float:
        is_test = rows["actual_trip_start"] >= trained.split.later["actual_trip_start"].min()
        split = splits.newest(task, rows[~is_test], 0.2)
        fold = Fold(replace(task, features=Features(features)), split.earlier, split.later)
        margins = learner.fit(fold, dict(learner.defaults), math.inf)[0].margins(rows[is_test])
        predicted = task.target.uncalibrated(rows[is_test], margins)
        return float(task.target.losses(rows[is_test], predicted).mean())

    if not {"is_holiday", *WEATHER} & set(names):
        return {}
    rows = rows_with({})
    with_all, gains = test_mae(rows, names), {}
    if set(WEATHER) & set(names):
        gains["weather_gain_s"] = test_mae(rows, [n for n in names if n not in WEATHER]) - with_all
    if "is_holiday" in names:
        gains["holiday_gain_s"] = test_mae(rows_with({"calendar": no_holidays}), names) - with_all
    return gains


def _errors_chart(title: str, errors_s: pd.DataFrame, x_label: str) -> Chart:
    lines = [
        Series(
            "line",
            errors_s.index,
            seconds / 60,
            model_name(str(name)),
            colour=GREY if name == "baseline" else None,
        )
        for name, seconds in errors_s.items()
    ]
    return Chart(
        title, lines, x_label, "Mean absolute error (minutes)", caption="On the test trips."
    )
