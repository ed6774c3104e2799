"""Route health's section of the report: the places to fix first, then each route."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from transit_assets.report.blocks import Block, Findings, Fold, Heading, Picker
from transit_assets.report.names import model_name
from transit_assets.report.wording import counted, day, days, listed, told_apart
from transit_assets.studies.route_health import charts
from transit_assets.studies.route_health.baselines import NO_SIGNALS
from transit_assets.studies.route_health.columns import table
from transit_assets.studies.route_health.route_pages import place_in_words, route_pages
from transit_assets.studies.route_health.settings import RouteHealth
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build

PLACE_COLUMNS = (
    "rank name element_kind routes bus_hours_per_day delay_s change_s worst_hours remedy"
)
KINDS = {"signal": "Signals", "road": "Road sections", "stop": "Stops"}
NOTABLE_CHANGE_S = 10
FEW_DAYS, FEW_TRIPS = 5, 100
MOST_TRIPS = 0.9
MAPPED = 25


def section(build: Build) -> Findings:
    if not build.has("bottlenecks"):
        return Findings.unanswered(
            build.skipped.get("bottlenecks", "Run `transit run route_health`.")
        )
    routes = build.query(sql.model("route_directions"))
    routes["label"] = _labels(routes)
    places = build.query(sql.model("worst_places"))
    places["rank"] = places.index + 1
    # Stops that face each other across a street often share a name.
    stops = places.head(MAPPED).query("element_kind == 'stop'")
    ids = stops["element_id"].str.replace(":", " ", n=1)
    places.loc[stops.index, "name"] = told_apart(stops["name"], ids)
    paths = {
        pattern.pattern_id: charts.outline(
            pattern.latitudes, pattern.longitudes, pattern.distances_m
        )
        for pattern in build.query(sql.model("measured_patterns")).itertuples()
    }
    month = next(build.query(sql.model("recent_coverage")).itertuples())

    by_kind = [
        table(title, its.head(10), PLACE_COLUMNS.replace("element_kind", ""))
        for kind, title in KINDS.items()
        if len(its := places[places["element_kind"] == kind])
    ]
    blocks: list[Block] = [
        table(
            "Where to act first",
            places.head(10),
            PLACE_COLUMNS,
            "Time lost is time beyond a run at free-flow speed with no halt, so it includes "
            f"boarding. It counts the {month.complete_trips:,} of {counted(month.trips, 'trip')} "
            f"that were seen from end to end, {days(month.from_date, month.to_date)}. A place's "
            "hours are summed over every route and direction.",
        ),
        Fold("The costliest signals, road sections and stops", by_kind),
        charts.network_map(places.head(MAPPED), [paths[name] for name in routes["pattern_id"]]),
        table(
            "Time lost by each route",
            routes,
            "label trips run_time_min stop_delay_min "
            + "signal_delay_min " * bool((places["element_kind"] == "signal").any())
            + "road_delay_min unhealthy_share bus_hours_per_day",
            _grading(build.project.section(RouteHealth)),
        ),
        Heading("Route by route"),
        Picker("Route and direction", dict(route_pages(build, routes, paths))),
        *_comparison(build),
    ]
    return Findings(
        _answer(places, month),
        blocks,
        changes=list(_changes(places)),
        actions=list(_actions(places)),
        cautions=list(_cautions(build, month)),
    )


def _labels(routes: pd.DataFrame) -> pd.Series:
    labels = routes["route_name"] + ": " + routes["name"]
    # Both ways round a loop have the same ends.
    return told_apart(labels, (labels.groupby(labels).cumcount() + 1).astype(str))


def _answer(places: pd.DataFrame, month: Any) -> str:
    hours = places.groupby("element_kind")["bus_hours_per_day"].sum().clip(lower=0)
    where = {"stop": "at stops", "signal": "at signals", "road": "on the road"}
    shares = (hours / (hours.sum() or 1)).sort_values(ascending=False)
    causes = listed(f"{share:.0%} {where[kind]}" for kind, share in shares.items())
    who, when = "buses", " a day"
    # A few hours of pings do not tell what a whole day loses.
    if month.days == 1:
        who, when = counted(month.complete_trips, "trip"), f" on {day(month.from_date)}"
    return (
        f"Against a clear run with no halt, {who} lost {hours.sum():,.1f} hours{when}: {causes}. "
        f"The costliest place is {place_in_words(places.iloc[0])}."
    )


def _routes(place: Any) -> str:
    routes = place.routes.split(", ")
    return (
        f"route{'s' * (len(routes) > 1)} {listed(routes)}"
        if len(routes) <= 4
        else f"{len(routes)} routes"
    )


def _actions(places: pd.DataFrame) -> Iterator[str]:
    """One entry for all three places, so that the first screen has room for them."""
    top = [
        f"({place.rank}) {place_in_words(place)}, {place.delay_s:.0f} s a trip on {_routes(place)}"
        for place in places.dropna(subset="remedy").head(3).itertuples()
    ]
    if top:
        yield f"Fix these first: {'; '.join(top)}."


def _changes(places: pd.DataFrame) -> Iterator[str]:
    moved = places.query("is_clear_change and abs(change_s) >= @NOTABLE_CHANGE_S")
    if places["change_s"].isna().all():
        yield "Delays can be compared once there are complete trips in two months running."
    elif moved.empty:
        yield f"No place's delay clearly moved by {NOTABLE_CHANGE_S} s a trip on the month before."
    for place in moved.sort_values("change_s", key=abs, ascending=False).head(2).itertuples():
        yield (
            f"A trip loses {abs(place.change_s):.0f} s {'more' if place.change_s > 0 else 'less'} "
            f"than the month before at {place_in_words(place)}, on {_routes(place)}."
        )


def _cautions(build: Build, month: Any) -> Iterator[str]:
    if not build.has("signals"):
        yield NO_SIGNALS
    if month.days < FEW_DAYS or month.complete_trips < FEW_TRIPS:
        yield (
            f"The ranking rests on {counted(month.complete_trips, 'trip')} in "
            f"{counted(month.hours, 'hour')} of pings, and may change with more days. Hours lost "
            "a day count only those trips."
        )
    elif month.complete_trips < MOST_TRIPS * month.trips:
        yield (
            f"Hours lost are too low: they count only the {month.complete_trips / month.trips:.0%} "
            "of trips that were seen from end to end."
        )


def _grading(settings: RouteHealth) -> str:
    limits = [f"{limit:g}" for limit in settings.grade_limits]
    return (
        f"Minutes are per trip. A trip is very healthy within {limits[0]} times a good run time, "
        f"healthy within {limits[1]}, sub-healthy within {limits[2]}, and else unhealthy. A good "
        f"run time is one that {settings.good_run_time_percentile:g}% of trips beat in the route's "
        "first days of pings."
    )


def _comparison(build: Build) -> Iterator[Block]:
    figures = build.read("route_health_leaderboard")
    if len(figures):
        rows = figures.pivot(index="model", columns="metric", values="value").reset_index()
        rows["model"] = rows["model"].map(model_name)
        caption = (
            "Each model tells a trip's grade from its delays, on later days than it was fitted to. "
            "The grade follows from the delays, so the finding is the ranking of places, and not "
            "this accuracy. The baseline always names the commonest grade."
        )
        columns = "model accuracy balanced_accuracy macro_f1"
        ranked = rows.sort_values("balanced_accuracy", ascending=False)
        yield Fold(
            "How the classifiers compare", [table("On later days", ranked, columns, caption)]
        )
