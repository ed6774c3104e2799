"""The step that brings the `gtfs` source into the warehouse."""

from dataclasses import asdict
from datetime import date
from zoneinfo import available_timezones

from transit_assets.errors import DataError
from transit_assets.ingest.files import Fingerprint, fingerprint
from transit_assets.project import Project
from transit_assets.warehouse import sql
from transit_assets.warehouse.database import add_rows, has_table
from transit_assets.warehouse.runner import digest
from transit_assets.warehouse.steps import Build, Built, Step

TABLES = ("timetable", "service_dates", "gtfs_patterns")
RAW = ("raw.gtfs_trips", "raw.gtfs_patterns", "raw.gtfs_dates")
YEARS_AHEAD = 3
"""Some feeds say that they run until 2099."""
STOP_TIMES_AT_ONCE = 500_000
_LEFT_OUT = (
    "trips were left out, for want of a time, or of two stops that stops.txt gives a position.",
    "trips never run, since neither calendar.txt nor calendar_dates.txt has their service_id.",
    "trips of stop_times.txt were left out, since trips.txt lacks their trip_id.",
    "stops of stop_times.txt were left out, since stops.txt lacks their stop_id or position.",
)


def gtfs_steps(project: Project) -> list[Step]:
    if not project.has("gtfs"):
        return []
    settings = (project.settings.sources["gtfs"], _horizon())
    return [Step(TABLES, (), _build, settings=settings, always=True)]


def _horizon() -> date:
    return date(date.today().year + YEARS_AHEAD, 12, 31)


def _build(build: Build) -> Built:
    from transit_assets.ingest.formats.table import Request
    from transit_assets.ingest.gtfs.feeds import list_feeds, loaded_feed

    con, source = build.con, build.project.settings.sources["gtfs"]
    feeds = list_feeds(build.project.folder, source.files)
    last = {} if build.from_scratch else build.facts["timetable"]
    known = {key: Fingerprint(**stored) for key, stored in last.get("files", {}).items()}
    prints = {
        f"{feed}/{file.name}": fingerprint(file, known.get(f"{feed}/{file.name}"))
        for feed, files in feeds.items()
        for file in files
    }
    digests = {
        feed: digest([prints[f"{feed}/{file.name}"].digest for file in files])
        for feed, files in feeds.items()
    }
    kept = [feed for feed in feeds if last.get("digests", {}).get(feed) == digests[feed]]
    left_out = {feed: last["left_out"][feed] for feed in kept}
    if digests != last.get("digests"):
        for relation in RAW:
            if kept:
                con.execute(f"delete from {relation} where feed not in ?", [kept])
            else:
                con.execute(f"drop table if exists {relation}")
        for feed in sorted(feeds.keys() - kept):
            build.say(f"Reading {feed}")
            request = Request(feed, encoding=source.encoding, zone=build.project.timezone)
            with loaded_feed(con, request, feeds[feed]):
                left_out[feed] = _add_feed(build, feed)
        _stage(build)

    [(first, final)] = con.execute(
        "select min(service_date), max(service_date) from staging.service_dates"
    ).fetchall()
    return Built(
        notes=[
            f"{len(feeds)} GTFS feed{'s' * (len(feeds) > 1)}, with service from {first} to {final}."
        ],
        warnings=[f"{feed}: {what}" for feed, some in left_out.items() for what in some],
        facts={
            "files": {key: asdict(found) for key, found in prints.items()},
            "digests": digests,
            "left_out": left_out,
        },
        version=digest(digests, _horizon(), source.timezone, build.project.timezone),
    )


def _add_feed(build: Build, feed: str) -> list[str]:
    """Add the loaded feed to the raw tables, and say what of it cannot be used."""
    con, source = build.con, build.project.settings.sources["gtfs"]
    [(stop_times, zone)] = con.execute(
        "select count(*), (select arg_min(agency_timezone, line) from feed_agency) "
        "from feed_stop_times"
    ).fetchall()
    zone = source.timezone or zone or build.project.timezone
    if zone not in available_timezones():
        raise DataError(
            f'{feed}/agency.txt: "{zone}" is not a time zone. Set timezone under [sources.gtfs].'
        )
    parts = stop_times // STOP_TIMES_AT_ONCE + 1
    con.execute(f"create temp table feed_placed_stops as {sql.model('feed_placed_stops')}")
    for part in range(parts):
        calls = build.render(sql.model("feed_calls"), part=part, parts=parts)
        con.execute(f"create temp table if not exists feed_calls as from ({calls}) limit 0")
        con.execute(f"insert into feed_calls {calls}")
    [(usable, *unusable)] = con.execute(sql.model("feed_left_out")).fetchall()
    if not usable:
        raise DataError(
            f"{feed} has no trip with times and two stops. Check that the ids in stop_times.txt "
            "are those of trips.txt and stops.txt."
        )
    for relation, model in zip(
        RAW, ("feed_departures", "feed_patterns", "feed_dates"), strict=True
    ):
        add_rows(
            con, relation, build.render(sql.model(model), name=feed, zone=zone, horizon=_horizon())
        )
    if not con.execute("from raw.gtfs_dates where feed = ? limit 1", [feed]).fetchall():
        raise DataError(
            f"{feed} runs on no date. Check that the service ids in trips.txt are those of "
            "calendar.txt or calendar_dates.txt."
        )
    con.execute("drop table feed_calls; drop table feed_placed_stops")
    return [f"{count:,} {what}" for count, what in zip(unusable, _LEFT_OUT, strict=True) if count]


def _stage(build: Build) -> None:
    dates = build.render(sql.model("service_dates"))
    if has_table(build.con, "staging.service_dates") and not build.options.accept_loss:
        [(first, last)] = build.con.execute(
            f"""with new as ({dates})
            select min(service_date), max(service_date) from staging.service_dates
            where service_date < today() and service_date not between
                (select min(service_date) from new) and (select max(service_date) from new)"""
        ).fetchall()
        if first:
            raise DataError(
                f"The GTFS feeds no longer cover dates that they had, between {first} and {last}. "
                "If a new feed replaced an old one, put the old one back and list both under "
                "[sources.gtfs]. To drop those dates, run with --accept-loss."
            )
    build.write("service_dates", dates)
    build.con.execute(
        f"create or replace temp table pattern_ids as {build.render(sql.model('pattern_ids'))}"
    )
    for table in ("gtfs_patterns", "timetable"):
        build.write(table, build.render(sql.model(table)))
