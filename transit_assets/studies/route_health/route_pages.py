"""The report's page for each route and direction."""

import re
from collections.abc import Iterator
from typing import Any

import pandas as pd

from transit_assets.report.blocks import Block, Fold
from transit_assets.report.wording import capital, listed, words
from transit_assets.studies.route_health import charts
from transit_assets.studies.route_health.columns import table
from transit_assets.studies.route_health.settings import GRADES, RouteHealth
from transit_assets.trajectories.elements import Path
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build

TOP = 10
POINTS_IN_PAGE, POINTS_IN_CHART = 100_000, 10_000
"""What the time–distance charts may hold together, and each alone."""
IMPORTANCE = " Importance is how much the place decides a trip's grade."


class ByRoute:
    """A table's rows for each route and direction."""

    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        self.groups = rows.groupby([rows["route_id"], rows["direction_id"].fillna(-1)]).indices

    def of(self, route: Any) -> pd.DataFrame:
        direction = -1 if pd.isna(route.direction_id) else route.direction_id
        return self.rows.iloc[self.groups.get((route.route_id, direction), [])]


def route_pages(
    build: Build, routes: pd.DataFrame, paths: dict[str, Path]
) -> Iterator[tuple[str, list[Block]]]:
    settings = build.project.section(RouteHealth)
    periods = settings.periods
    places = ByRoute(build.read("bottlenecks").sort_values("rank"))
    elements = ByRoute(build.read("route_elements"))
    hours = ByRoute(
        build.query(
            "select *, total_delay_s / passes as delay_s from {{ ref('element_hours') }} "
            "where months_ago = 0"
        )
    )
    counts = build.query(sql.model("grades_over_time"))
    when = ["route_id", "direction_id", "starts_at"]
    by_grade = counts.groupby([*when, "grade"], dropna=False)["trips"].sum().unstack(fill_value=0)
    grades = ByRoute(by_grade.reindex(columns=GRADES, fill_value=0).reset_index())
    reliability = ByRoute(
        build.query(
            sql.model("reliability_by_period"), periods=sorted(periods, key=periods.__getitem__)
        )
    )
    correlations = ByRoute(build.read("grade_correlations"))
    days = build.query(sql.model("charted_trips"), pattern_ids=list(routes["pattern_id"]))
    day_of = days.groupby("pattern_id")
    points = min(POINTS_IN_PAGE // len(routes), POINTS_IN_CHART)

    for route in routes.itertuples():
        ranked, its = places.of(route), elements.of(route)
        # The commonest pattern first, then what its branches add.
        its = its.assign(is_branch=its["pattern_id"] != route.pattern_id)
        its = its.sort_values(["is_branch", "pattern_id", "element_sequence"])
        in_order = its.drop_duplicates("element_id")[
            ["element_id", "pattern_id", "start_m", "end_m"]
        ]
        in_order = in_order.merge(ranked)
        blocks: list[Block] = [
            _summary(route, ranked),
            table(
                "Top bottlenecks",
                ranked.head(TOP),
                "rank name element_kind delay_s bus_hours_per_day change_s variance_share "
                "importance worst_hours remedy",
                "Time lost is what makes trips slow, and the share of variance what makes them "
                "unreliable: it is below zero where late buses make up time."
                + IMPORTANCE
                * bool(ranked["importance"].count()),
            ),
            charts.route_map(ranked, in_order[in_order["element_kind"] != "stop"], paths),
            charts.grades_over_time(grades.of(route)),
            charts.delay_by_hour(in_order, hours.of(route)),
            charts.time_distance(day_of.get_group(route.pattern_id), points),
            *_reliability(reliability.of(route), settings),
            *_correlations(correlations.of(route)),
        ]
        yield route.label, blocks


def place_in_words(place: Any) -> str:
    """A row of `bottlenecks` as part of a sentence."""
    given = place["name"] if isinstance(place, pd.Series) else place.name
    name = re.sub(r"(^|→ )(Signal|\d+ signals) ", lambda m: f"{m[1]}the {m[2].lower()} ", given)
    if place.element_kind == "road":
        return f"the road from {name.replace(' → ', ' to ')}"
    lead = {"stop": "the stop ", "signal": "the signal at "}[place.element_kind]
    return name if name != given else lead + name


def _summary(route: Any, ranked: pd.DataFrame) -> str:
    lost = [f"{route.stop_delay_s / 60:.1f} at stops", f"{route.road_delay_s / 60:.1f} on the road"]
    if (ranked["element_kind"] == "signal").any():
        lost.insert(1, f"{route.signal_delay_s / 60:.1f} at signals")
    text = (
        f"A trip takes {route.run_time_s / 60:.1f} minutes, of which it loses {listed(lost)}. "
        f"The costliest place is {place_in_words(ranked.iloc[0])}."
    )
    if ranked["variance_share"].notna().any():
        erratic = ranked.loc[ranked["variance_share"].idxmax()]
        which = "It" if erratic["rank"] == 1 else capital(place_in_words(erratic))
        text += (
            f" {which} does most to make run times differ, with "
            f"{erratic['variance_share']:.0%} of their variance."
        )
    return text


def _reliability(rows: pd.DataFrame, settings: RouteHealth) -> Iterator[Block]:
    if rows.empty:
        return
    standard = "There is no timetable, so the standard is the same buses, evenly spaced."
    if rows["seen_share"].notna().any():
        standard = (
            f"On time is leaving a timepoint from {settings.early_s / 60:g} min early to "
            f"{settings.late_s / 60:g} min late."
        )
    if rows["mean_headway_s"].notna().any():
        standard += (
            " Irregularity is the spread of headways about the planned ones, where 0 is perfect. "
            "Excess wait is what that adds to a rider's wait. A bunched bus is within "
            f"{settings.bunched_share:.0%} of a planned headway of the one before."
        )
    periods = rows["period"].replace(r"^am\b", "AM", regex=True).replace(r"^pm\b", "PM", regex=True)
    yield table(
        f"Reliability in {rows['month'].iloc[0]:%B %Y}",
        rows.assign(period=periods.map(capital)),
        "period early_share on_time_share late_share seen_share mean_headway_min headway_cv "
        "bunched_share excess_wait_min",
        standard,
    )


def _correlations(rows: pd.DataFrame) -> Iterator[Block]:
    if len(rows):
        rows = rows.sort_values("correlation", key=abs, ascending=False)
        named = rows.assign(factor=[capital(words(f.removesuffix("_s"))) for f in rows["factor"]])
        caption = "Where p is over 0.05, the correlation may well be chance."
        yield Fold(
            "What goes with a worse grade",
            [table("Correlations", named, "factor correlation p_value", caption)],
        )
