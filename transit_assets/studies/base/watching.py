"""Watching a source for drift, unseen categories, a fall in volume and staleness."""

from datetime import date, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

from transit_assets.project import Project
from transit_assets.warehouse import sql
from transit_assets.warehouse.contracts import Contract, contract, is_table
from transit_assets.warehouse.database import columns_of
from transit_assets.warehouse.steps import Build, Built, Step

WATCHES = {
    "drift": "The newest rows' values are spread as earlier ones were.",
    "unseen_categories": "Few of the newest rows have a value that was never seen before.",
    "volume": "The newest rows are at least half as many as usual.",
    "freshness": "The newest row is no older than `stale_days`.",
}
# The weather is meant to change, and a fleet's positions change with every diversion.
_VALUES_UNWATCHED = ("weather", "pings")


def watch_steps(project: Project, source: str) -> list[Step]:
    """One step, for a source that has dates."""
    column = (contract(source).source or {}).get("date") if is_table(source) else None
    if column is None:
        return []
    today = datetime.now(ZoneInfo(project.timezone)).date()
    stale_days = project.settings.monitoring.stale_days
    return [
        Step(
            (f"{source}_watch",),
            (source,),
            partial(_watch, contract(source), sql.identifier(column), today, stale_days),
            settings=(today, stale_days),
            description=f"Whether the newest rows of {source} are like the earlier ones.",
            watches=WATCHES,
        )
    ]


def _watch(table: Contract, when: sql.Sql, today: date, stale_days: int, build: Build) -> Built:
    from transit_assets.modeling import drift

    # Plans and forecasts lie ahead, and so does a mistyped year.
    past = f"{table.relation} where {when} < {sql.literal(today + timedelta(days=1))}"
    [(oldest, newest)] = build.con.execute(
        f"select min({when})::timestamptz, max({when})::timestamptz from {past}"
    ).fetchall()
    if newest is None:
        return Built()
    by_month, by_year = (
        not build.con.execute(f"from {past} and {part}({when}) > 1 limit 1").fetchall()
        for part in ("day", "dayofyear")
    )
    window_days, span = (30, "30 days") if (newest - oldest).days >= 80 else (7, "7 days")
    if by_month and (newest - oldest).days >= 28:
        window_days, span = (364, "year") if by_year else (28, "month")

    dated = build.render(
        sql.model("source_windows"),
        source=sql.Sql(table.relation),
        date=when,
        newest=newest,
        window_days=window_days,
    )
    counts = f"select window_number, count(*) as size from ({dated}) group by 1 order by 1"
    sizes = build.con.execute(counts).df().set_index("window_number")["size"]
    shifted, unseen = _changes(build, table, when, dated)

    lately, age = f"{table.name}: in the last {span} of data", (today - newest.date()).days
    alerts: dict[str, list[str]] = {name: [] for name in WATCHES}
    if shifted:
        alerts["drift"].append(f"{lately}, these are unlike before: {', '.join(shifted)}.")
    if unseen:
        shares = ", ".join(f"{name} ({share:.0%} of rows)" for name, share in unseen.items())
        alerts["unseen_categories"].append(f"{lately}, these have values never seen: {shares}.")
    # A month or year that is dated only as a whole may not be over yet.
    if not by_month and drift.has_fallen(sizes):
        alerts["volume"].append(
            f"{lately} there are {sizes.iloc[0]:,} rows, against a usual "
            f"{sizes.iloc[1:].median():,.0f}. Is an export missing or cut short?"
        )
    if age > stale_days + (730 if by_year else 31 if by_month else 0):
        alerts["freshness"].append(
            f"{table.name}: the newest row is of {newest:%Y-%m-%d}, {age:,} days ago, so the "
            "figures describe that time."
        )
    return Built(alerts=alerts)


def _changes(
    build: Build, table: Contract, when: sql.Sql, dated: sql.Sql
) -> tuple[list[str], dict[str, float]]:
    """The columns that have shifted, and the share of unseen values in those that have some."""
    from transit_assets.modeling import drift

    if table.name in _VALUES_UNWATCHED:
        return [], {}
    watched = [
        name
        for name in columns_of(build.con, table.relation)
        if name not in ("file", "line")
        and (name not in table.columns or table.columns[name].type in ("text", "integer", "number"))
    ]
    columns = [f"year({when}) as window_year", *map(sql.identifier, watched)]
    rows = build.query(
        sql.model("window_samples"), dated=dated, columns=sql.Sql(", ".join(columns))
    )
    windows = rows["window_number"].to_numpy()
    # A column that holds the year would be news every January.
    years = rows[watched].select_dtypes("number").astype(float).eq(rows["window_year"], axis=0)
    watched = [name for name in watched if name not in years or years[name].mean() < 0.9]
    unseen = {
        name: share
        for name in watched
        if drift.is_category(rows[name]) and (share := drift.unseen_share(rows[name], windows))
    }
    return [n for n in watched if n not in unseen and drift.has_shifted(rows[n], windows)], unseen
