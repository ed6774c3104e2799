"""The steps from duties and events to a row of features for each duty."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from math import ceil

from transit_assets.errors import SettingError, TooLittleData, suggestion
from transit_assets.project import Project
from transit_assets.studies.driver_risk.settings import DriverRisk
from transit_assets.warehouse import sql
from transit_assets.warehouse.steps import Build, Built, Step, sql_step

DUTIES_PER_BATCH = 400_000
"""Drivers are independent, so a batch of them at a time keeps every window in memory."""
FATIGUE_WORDS = "fatig|tired|drows|sleep|yawn|eyes?.clos|closed.eye"
NO_WORDS = "a^"
_FROM_TRAJECTORIES = ("pattern_stops", "trips_performed")

_TODAY = """
select driver_id, as_of as period_start, as_of::date as date
from working, {{ ref('driver_records') }}
where {{ batch }}
"""


def duty_steps(project: Project) -> list[Step]:
    settings = project.section(DriverRisk)
    # A duty may run into the next day's peaks.
    peaks = [[float(a + day), float(b + day)] for day in (0, 24) for a, b in settings.peak_hours]
    peaks = peaks or [[0.0, 0.0]]
    histories = sql.model("driver_histories")
    events = _step(
        "driver_events",
        check=partial(_check_events, settings),
        kinds=_folded(settings.accident_kinds),
        preventable_only=settings.preventable_only,
        fatigue_kinds=_folded(settings.fatigue_kinds),
        fatigue_pattern=NO_WORDS if settings.fatigue_kinds else FATIGUE_WORDS,
    )
    return [
        sql_step("driver_details"),
        _step("driver_duties", check=_check_duties, peaks=peaks),
        events,
        _step("unmatched_events", check=_count_unmatched),
        *([_step("duty_driving", peaks=peaks)] if project.has("pings") else []),
        *([sql_step("weather_known"), _step("weather_hours")] if project.has("weather") else []),
        _step("driver_days"),
        _step("fleet_days"),
        _step("driver_records", check=_check_records, as_of=settings.as_of),
        _step("driver_risk_features", _around(histories, moments=sql.model("duty_moments"))),
        _step(
            "driver_risk_outlook",
            _around(sql.model("duty_outlook"), histories=_around(histories, moments=_TODAY)),
        ),
    ]


def _around(template: str, **parts: str) -> str:
    """A template with other templates in the places that it leaves for them."""
    for name, part in parts.items():
        template = template.replace(f"{{{{ {name} }}}}", f"(\n{part}\n)")
    return template


def _step(
    name: str,
    template: str | None = None,
    check: Callable[[Build], Built] = lambda build: Built(),
    **values: object,
) -> Step:
    query = template or sql.model(name)

    def build_table(build: Build) -> Built:
        batches = 1
        if "{{ batch }}" in query:
            [(duties,)] = build.con.execute(
                f"select count(*) from {build.ref('duties')}"
            ).fetchall()
            batches = max(1, ceil(duties / DUTIES_PER_BATCH))
        for number in range(batches):
            batch = f"hash(driver_id) % {batches} = {number}" if batches > 1 else "true"
            rows = build.render(query, batch=sql.Sql(batch), **values)
            (build.append if number else build.write)(name, rows)
        return check(build)

    read = sql.refs(query)
    optional = tuple(table for table in read if table in _FROM_TRAJECTORIES)
    inputs = tuple(table for table in read if table not in optional)
    return Step((name,), inputs, build_table, settings=values, optional=optional)


def _folded(kinds: list[str]) -> list[str]:
    return [kind.strip().lower() for kind in kinds]


def _check_duties(build: Build) -> Built:
    [(empty, long)] = build.con.execute(
        "select count(*) filter (ends_at <= starts_at), "
        f"count(*) filter (epoch(ends_at) - epoch(starts_at) > 86400) from {build.ref('duties')}"
    ).fetchall()
    notes = [f"{empty:,} duties have no length, and are left out."] if empty else []
    warnings = [f"{long:,} duties last over 24 hours, and are cut there."] if long else []
    return Built(notes=notes, warnings=warnings)


def _check_events(settings: DriverRisk, build: Build) -> Built:
    def values(table: str, column: str) -> list[str]:
        query = (
            f"select distinct {column}::varchar from {build.ref(table)} where {column} is not null"
        )
        return sorted(value for (value,) in build.con.execute(query).fetchall())

    if settings.preventable_only and not values("accidents", "preventable"):
        raise SettingError(
            "transit.toml, driver_risk.preventable_only: no accident says whether it was "
            "preventable. Map `preventable` under [sources.accidents], or remove this setting."
        )
    warnings = []
    for table, key in (("accidents", "accident_kinds"), ("alarms", "fatigue_kinds")):
        found = values(table, "kind") if getattr(settings, key) else []
        warnings += [
            f'transit.toml, driver_risk.{key}: no row of {table} has the kind "{kind}". '
            + suggestion(kind, found)
            for kind in getattr(settings, key)
            if kind.strip().lower() not in _folded(found)
        ]
    return Built(warnings=warnings)


def _count_unmatched(build: Build) -> Built:
    counts = build.con.execute(
        f"""
        select source, count(*), any_value(total) from {build.ref("unmatched_events")}
        join (select source, count(*) as total from {build.ref("driver_events")} where counts
            group by source) using (source)
        group by source order by source
        """
    ).fetchall()
    notes, warnings = [], []
    for source, unmatched, total in counts:
        said = f"{unmatched:,} of {total:,} {source} match no one duty: see unmatched_events."
        if unmatched > total / 10:
            warnings.append(f"{said} Check that the files agree on ids, dates and time zone.")
        else:
            notes.append(said)
    return Built(notes=notes, warnings=warnings)


def _check_records(build: Build) -> Built:
    [(as_of, first_duty, first, last)] = build.con.execute(
        f"select as_of::date, first_duty, first_date, last_date from {build.ref('driver_records')}"
    ).fetchall()
    if first_duty is None:
        raise TooLittleData(f"It needs duties before {as_of}, and has none.")
    notes = [f"The records end on {as_of - timedelta(1)}. Later duties count as planned."]
    warnings = []
    if first > first_duty or last < as_of - timedelta(1):
        warnings.append(
            f"Duties run from {first_duty} to {as_of - timedelta(1)}, but accidents seem to be on "
            f"record only from {first} to {last}. The model learns from those days alone."
        )
    return Built(notes=notes, warnings=warnings)
