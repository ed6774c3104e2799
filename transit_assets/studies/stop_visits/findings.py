"""The report's section: how many trips were found, and how many pings were dropped and why."""

from transit_assets.report.blocks import Block, Columns, Findings, Fold, Table
from transit_assets.report.charts import Chart, Series
from transit_assets.report.wording import counted
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build

DROPPED = {
    "no_position": "No position",
    "repeated": "A repeated poll",
    "stale": "A stale position",
    "out_of_order": "Out of order",
    "jumps": "A jump",
}
BY_ROUTE: Columns = {
    "route": "Route",
    "usual_way": "Usual way",
    "trips": "Trips",
    "complete": ("Seen end to end", ".0%"),
    "scheduled": ("Matched to the timetable", ".0%"),
    "median_minutes": ("Median run time (min)", ".1f"),
}
ENOUGH_COMPLETE = 0.7
TOO_MANY_DROPPED = 0.2


def findings(build: Build) -> Findings:
    import pandas as pd

    if "trips_performed" in build.skipped:
        return Findings.unanswered(build.skipped["trips_performed"])
    by_day = build.query(sql.model("trips_by_day"))
    fates = build.read("ping_days")[["pings", "gaps", *DROPPED]].sum()
    complete, partly_seen, cut_short = by_day[["complete", "partly_seen", "cut_short"]].sum()
    trips, dropped = complete + partly_seen, fates[list(DROPPED)]
    cautions = []
    if complete < ENOUGH_COMPLETE * (trips - cut_short):
        cautions.append(
            f"Only {complete / trips:.0%} of trips were seen from end to end, and run times rest "
            "on those. Check that the stops are up to date, and that pings come more often than "
            "long_gap_s under [stop_visits]."
        )
    if dropped.drop("repeated").sum() > TOO_MANY_DROPPED * fates["pings"]:
        cautions.append(
            "Over a fifth of the pings had no usable position, so stop times are rougher."
        )
    answer = (
        f"{counted(fates['pings'], 'ping')} gave {counted(trips, 'trip')} on "
        f"{counted(len(by_day), 'service day')}, {complete:,} of them seen from end to end."
    )
    if cut_short > trips / 20:
        answer += f" The start or end of the pings cut {cut_short:,} short."
    routes = build.query(sql.model("trips_by_route"))
    if not routes["scheduled"].any():
        routes = routes.drop(columns="scheduled")
    reasons = Table(
        "Pings dropped",
        pd.DataFrame(
            {"Reason": list(DROPPED.values()), "Pings": dropped, "Share": dropped / fates["pings"]}
        ),
        {"Pings": ",.0f", "Share": ".2%"},
        f"The pings have {counted(fates['gaps'], 'long gap')}. No stop is timed across one.",
    )
    each_day = Chart(
        "Trips found each day",
        [
            Series("bars", by_day["service_date"], by_day["complete"], "Seen end to end"),
            Series("bars", by_day["service_date"], by_day["partly_seen"], "Partly seen"),
        ],
        y_label="Trips",
        stacked=True,
        wide=True,
    )
    blocks: list[Block] = [
        *([each_day] if len(by_day) > 1 else []),
        Fold("Each route", [Table.of("Trips by route", routes, BY_ROUTE)]),
        Fold("The pings that were dropped", [reasons]),
    ]
    return Findings(answer, blocks, cautions=cautions)
