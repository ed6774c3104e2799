"""Route health: which stops, signals and road sections cost a route its time."""

from collections.abc import Callable

from transit_assets.project import Project
from transit_assets.report.blocks import Findings
from transit_assets.studies.base.study import Study
from transit_assets.studies.route_health.baselines import build_baselines, build_elements
from transit_assets.studies.route_health.bottlenecks import build_bottlenecks, build_correlations
from transit_assets.studies.route_health.delays import build_trip_delays
from transit_assets.studies.route_health.diagnosis import build_diagnosis
from transit_assets.studies.route_health.reliability import build_reliability
from transit_assets.studies.route_health.settings import RouteHealth
from transit_assets.warehouse.steps import Build, Built, Step, sql_step

TRIPS = (
    "trips_performed",
    "stop_visits",
    "trip_trajectories",
    "service_days",
    "patterns",
    "pattern_stops",
)


def steps(project: Project) -> list[Step]:
    settings = project.section(RouteHealth)

    def step(
        table: str, inputs: tuple[str, ...], build: Callable[[Build], Built | None], *used: str
    ) -> Step:
        return Step((table,), inputs, build, [getattr(settings, name) for name in used])

    return [
        step(
            "route_elements",
            ("signals", *TRIPS),
            build_elements,
            "signal_radius_m",
            "signal_reach_m",
        ),
        step(
            "pattern_baselines",
            ("route_elements", "reference_days", *TRIPS),
            build_baselines,
            "good_run_time_percentile",
        ),
        step("trip_delays", ("route_elements", "pattern_baselines", *TRIPS), build_trip_delays),
        sql_step("trip_health", limits=settings.grade_limits),
        sql_step("recent_trips"),
        sql_step("element_hours"),
        sql_step("weather_known"),
        step("grade_correlations", ("recent_trips", "weather_known"), build_correlations),
        Step(
            ("element_importance", "route_health_leaderboard"),
            ("recent_trips", "trip_delays", "route_elements"),
            build_diagnosis,
            (settings.trials, settings.seed),
            trains=True,
        ),
        Step(
            ("bottlenecks",),
            ("element_hours", "recent_trips", "route_elements", "stop_visits"),
            build_bottlenecks,
            optional=("element_importance",),
        ),
        step(
            "route_reliability",
            ("timetable", "service_dates", "calendar", *TRIPS),
            build_reliability,
            "early_s",
            "late_s",
            "bunched_share",
            "periods",
        ),
    ]


def findings(build: Build) -> Findings:
    from transit_assets.studies.route_health.report import section

    return section(build)


STUDY = Study(
    name="route_health",
    question="Which stops, signals and road sections cost a route its time?",
    settings=RouteHealth,
    needs=[("pings", "gtfs"), ("pings", "route_stops")],
    steps=steps,
    findings=findings,
)
