"""The study's section of the report."""

from __future__ import annotations

from math import ceil
from typing import TYPE_CHECKING

from transit_assets.report.blocks import Block, Columns, Findings, Fold, Heading, Picker, Table
from transit_assets.report.charts import GREY, PALETTE, Chart, Series
from transit_assets.report.names import model_name
from transit_assets.report.wording import counted, days, duration, listed
from transit_assets.studies.base.diagnostics import diagnostics, model_cautions
from transit_assets.studies.base.training import Training
from transit_assets.studies.trip_time.features import select
from transit_assets.studies.trip_time.settings import STUDY_NAME, TripTime
from transit_assets.warehouse.steps import Build

if TYPE_CHECKING:
    import pandas as pd

LEAST_TRIPS = 20
"""In a band, for the report to call its timetable too tight or too slack."""
MOST_PATTERNS = 30
LEAST_CHANGE, SHARP_CHANGE = 0.05, 0.15
LOOSE_COVERAGE = 0.1
"""How far from 80% the share of trips within their interval may be, before it is said."""
BAND_COLUMNS: Columns = {
    "day_type": "Day",
    "band": "Leaving",
    "recommended_min": ("To schedule (min)", ".1f"),
    "scheduled_min": ("Scheduled now (min)", ".1f"),
    "recovery_min": ("Recovery to add (min)", ".1f"),
    "trips": "Trips",
    "on_time_share_now": ("Within today's time", ".0%"),
    "on_time_share": ("Within the time to schedule", ".0%"),
}


def findings(build: Build) -> Findings:
    if reason := build.skipped.get("running_times"):
        return Findings.unanswered(f"There are no trips to time yet. {reason}")
    settings, training = build.project.section(TripTime), Training.latest(build, STUDY_NAME)
    bands = _read(build, "running_time_bands")
    judged = bands[(bands["trips"] >= LEAST_TRIPS) & bands["scheduled_min"].notna()]
    # First the bands with the most minutes at stake, over all their trips.
    judged = judged.loc[(-judged["slack_min"].abs() * judged["trips"]).sort_values().index]
    tight, slack = judged[judged["slack_min"] <= -1], judged[judged["slack_min"] >= 1]
    moved = _read(build, "run_time_changes", least_trips=LEAST_TRIPS)
    actions = [_action(row) for _, row in [*tight.head(1).iterrows(), *slack.head(1).iterrows()]]
    if bands["scheduled_min"].isna().all() and bands["trips"].max() >= LEAST_TRIPS:
        actions = [f"Check the timetable against the times to schedule. {_busiest(bands)}"]
    return Findings(
        answer=f"{schedule_answer(bands, settings.schedule_percentile)} {_accuracy(training)}",
        changes=_changes(moved),
        actions=actions,
        cautions=[*model_cautions(build, STUDY_NAME), *_doubts(bands, moved, training)],
        blocks=[
            Heading("The time to schedule"),
            f"The time to schedule is one that {settings.schedule_percentile}% of trips met, and "
            f"{settings.recovery_percentile}% met it with the recovery time added. Both are from "
            f"the newest {settings.window_days} days at most. exports/running_times.csv has them "
            "for every route and segment.",
            *_misfits("too tight", tight),
            *_misfits("too slack", slack),
            _by_pattern(build, bands),
            *(_errors(training) if training else []),
            *diagnostics(build, STUDY_NAME, *_rank_tests(build)),
        ],
    )


def _read(build: Build, model: str, **values: object) -> pd.DataFrame:
    names = select("pattern_names", build.ref)
    return build.con.execute(select(model, build.ref, pattern_names=names, **values)).df()


def schedule_answer(bands: pd.DataFrame, percentile: float) -> str:
    scheduled = bands.dropna(subset="on_time_share_now")
    if scheduled.empty:
        return _busiest(bands)
    trips = scheduled["trips"].sum()
    met = (scheduled["on_time_share_now"] * scheduled["trips"]).sum() / trips
    return (
        f"{1 - met:.0%} of {counted(trips, 'trip')} took longer than the timetable allows, and the "
        f"aim is {100 - percentile}% at most."
    )


def _busiest(bands: pd.DataFrame) -> str:
    top = bands.sort_values("trips", kind="stable").iloc[-1]
    # Rounded up, or fewer trips would meet it than were promised.
    minutes = ceil(top["recommended_min"])
    recovery = ceil(top["recommended_min"] + top["recovery_min"]) - minutes
    return (
        f"The busiest time is {_when(top)} ({top['name']}): allow {minutes} min, and {recovery} "
        "more for recovery."
        + f" That rests on only {counted(top['trips'], 'trip')}."
        * int(top["trips"] < LEAST_TRIPS)
    )


def _when(band: pd.Series) -> str:
    kind = band["day_type"]
    return f"{band['band']} on {kind.lower() if kind in ('Weekday', 'Holiday') else kind}s"


def _accuracy(training: Training | None) -> str:
    if training is None:
        return ""
    facts, versus = training.facts, ""
    if training.winner != "baseline":
        versus = f"; the usual time for the hour is out by {duration(facts['baseline_mae_s'])}"
    error = duration(training.figures["mae_s"][0] or 0)
    return f"A run time predicted at departure is out by {error} on average{versus}."


def _doubts(bands: pd.DataFrame, moved: pd.DataFrame, training: Training | None) -> list[str]:
    doubts = []
    if jumped := list(moved.loc[moved["change"].abs() >= SHARP_CHANGE, "name"]):
        which = jumped[0] if len(jumped) == 1 else f"{len(jumped)} services"
        doubts.append(
            f"Run times have changed sharply ({which}), and the times to schedule mix trips from "
            "before and after. A shorter window_days under [trip_time] follows sooner."
        )
    if (thin := (bands["trips"] < LEAST_TRIPS).sum()) > len(bands) / 4:
        doubts.append(
            f"Times to schedule that rest on fewer than {LEAST_TRIPS} trips are rough: {thin:,} of "
            f"the {len(bands):,}."
        )
    if training:
        coverage, low, high = (figure or 0 for figure in training.figures["coverage"])
        if abs(coverage - 0.8) > LOOSE_COVERAGE and not low <= 0.8 <= high:
            doubts.insert(
                0,
                f"The forecast ranges are meant to hold 80% of trips, but held {coverage:.0%} in "
                "the test.",
            )
    return doubts


def _changes(moved: pd.DataFrame) -> list[str]:
    if moved.empty:
        return ["Run times can be compared once a route has trips in two spans of four weeks."]
    if moved["change"].abs().max() < LEAST_CHANGE:
        return [f"No route's run times moved by {LEAST_CHANGE:.0%} from the four weeks before."]
    return [
        f"{row.name}: trips in the newest four weeks took {abs(row.change):.0%} "
        f"{'longer' if row.change > 0 else 'less time'} than at the same hours in the four before."
        for row in moved[moved["change"].abs() >= LEAST_CHANGE].head(3).itertuples()
    ]


def _action(band: pd.Series) -> str:
    verb = "Add {:.0f} min to" if band["slack_min"] < 0 else "Take {:.0f} min from"
    return (
        f"{verb.format(abs(band['slack_min']))} {band['name']}, {_when(band)}: "
        f"{1 - band['on_time_share_now']:.0%} of those trips overrun the timetable."
    )


def _misfits(fault: str, bands: pd.DataFrame) -> list[Block]:
    title, columns = f"Where the timetable is {fault}", {"name": "Service", **BAND_COLUMNS}
    caption = f"The 10 of {len(bands):,} with the most minutes at stake." * (len(bands) > 10)
    return [Table.of(title, bands.head(10), columns, caption)] if len(bands) else []


def _by_pattern(build: Build, bands: pd.DataFrame) -> Picker:
    busiest = bands.groupby("name")["trips"].sum().nlargest(MOST_PATTERNS).index
    forecasts = _read(build, "forecasts_by_hour")
    choices: dict[str, list[Block]] = {}
    for name, own in bands[bands["name"].isin(busiest)].groupby("name", sort=False):
        week = forecasts[forecasts["name"] == name]
        choices[str(name)] = [
            Table.of("Running times", own, BAND_COLUMNS),
            *([_week_chart(week)] if len(week) else []),
        ]
    is_cut = bands["name"].nunique() > MOST_PATTERNS
    return Picker(f"Service (the {MOST_PATTERNS} busiest)" if is_cut else "Service", choices)


def _week_chart(week: pd.DataFrame) -> Chart:
    # Hours without service stay blank.
    hours = week.set_index("hour").drop(columns="name").asfreq("h")
    lines = [
        Series(
            "line",
            hours.index,
            hours["p90_min"],
            "Range of 8 trips in 10",
            colour=PALETTE[5],
            size=1,
        ),
        Series("line", hours.index, hours["p10_min"], colour=PALETTE[5], size=1),
        Series("line", hours.index, hours["predicted_min"], "Forecast", colour=PALETTE[0]),
    ]
    if hours["scheduled_min"].notna().any():
        scheduled = hours["scheduled_min"]
        lines.append(Series("line", hours.index, scheduled, "Scheduled", colour=GREY, dashed=True))
    title = f"The forecast for {days(hours.index[0], hours.index[-1])}"
    return Chart(title, lines, y_label="Run time (minutes)", wide=True)


def _errors(training: Training) -> list[Block]:
    facts, charts = training.facts, training.charts
    gains = [
        f"Knowing {what} {'takes' if gain >= 0 else 'adds'} {abs(gain):.0f} s "
        f"{'off' if gain >= 0 else 'to'} the mean error."
        if abs(gain) >= max(1, facts["baseline_mae_s"] / 100)
        else f"Knowing {what} makes next to no difference."
        for name, what in (("weather_gain_s", "the weather"), ("holiday_gain_s", "the holidays"))
        if (gain := facts.get(name)) is not None
    ]
    blocks: list[Block] = [
        f"At departure, {training.figures['coverage'][0]:.0%} of test trips fell in the range "
        "that is meant to hold 80%. Up to a week ahead, the trips just before are not known: "
        f"the mean error is then {duration(facts['ahead_mae_s'])}, against "
        f"{duration(facts['ahead_baseline_mae_s'])} for the baseline (the median for the hour), "
        f"and {facts['ahead_coverage']:.0%} fall in their range. " + " ".join(gains),
        charts["error_by_hour"],
        charts["error_by_days_ahead"],
    ]
    return [Fold("How close the predictions come", blocks)]


def _rank_tests(build: Build) -> list[Block]:
    rows = build.read("trip_time_leaderboard")
    friedman = rows.loc[rows["metric"] == "friedman_p", "value"]
    if friedman.empty:
        return []
    alike = rows.loc[(rows["metric"] == "wilcoxon_p") & (rows["value"] >= 0.05), "model"]
    return [
        f"Do the models' daily errors differ? Friedman's test gives p = {friedman.iloc[0]:.2g}. "
        "By Wilcoxon's test at 5%, the winner's daily errors differ from those of every other model"
        + (f" but {listed(map(model_name, alike))}." if len(alike) else ".")
    ]
