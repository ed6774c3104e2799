"""A project's Dagster definitions, and running some of its assets from the command line."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import dagster as dg

from transit_assets.errors import SettingError
from transit_assets.orchestration import instance
from transit_assets.orchestration.assets import asset_of
from transit_assets.orchestration.metadata import asset_key
from transit_assets.orchestration.plan import Plan
from transit_assets.orchestration.progress import LISTENER, Listener
from transit_assets.orchestration.resource import Warehouse
from transit_assets.project import Project
from transit_assets.studies.graph import configured_studies, project_steps, study_steps
from transit_assets.warehouse.steps import RunOptions, Step

JOBS = {
    "retrain": "Load new files, retrain what has enough new data, score, and write the report.",
    "score": "Load new files, score them with today's champions, and write the report.",
}


def definitions(project: Project) -> dg.Definitions:
    plan = Plan(project, project_steps(project))
    jobs = [_job(name, steps_of_job(name, plan.steps), meaning) for name, meaning in JOBS.items()]
    lines = {job.name: getattr(project.settings.schedules, job.name) for job in jobs}
    return dg.Definitions(
        assets=_assets(plan, plan.steps),
        jobs=jobs,
        schedules=[
            _schedule(project, job, lines[job.name]) for job in jobs if lines[job.name] != "off"
        ],
        resources={"warehouse": Warehouse(database=str(project.warehouse))},
        executor=dg.in_process_executor,
    )


def steps_of_job(name: str, steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if name != "score" or not step.trains]


def run_steps(
    plan: Plan, name: str, steps: Sequence[Step], options: RunOptions, listener: Listener
) -> bool:
    """Run them in this process, as a run that the UI will show. Gives whether all succeeded."""
    project = plan.project
    quiet = dg.logger(lambda context: logging.Logger("quiet", logging.CRITICAL + 1))
    job = dg.Definitions(
        assets=_assets(plan, steps),
        jobs=[_job(name, steps, JOBS.get(name))],
        resources={"warehouse": Warehouse(database=str(project.warehouse), **asdict(options))},
        loggers={"console": quiet},
    ).resolve_job_def(name)
    LISTENER.set(listener)
    with plan.in_force(), instance.open_instance(project) as dagster:
        result = job.execute_in_process(
            {"loggers": {"console": {}}},
            instance=dagster,
            raise_on_error=False,
            tags=instance.process_tags(),
        )
    if not result.success and not listener.has_failed:
        causes = [event.message or "" for event in result.all_events if event.is_failure]
        errors = [e.step_failure_data.error for e in result.get_step_failure_events()]
        listener.failed(None, RuntimeError(" ".join(map(str, [*causes, *errors]))))
    return result.success


def _assets(plan: Plan, steps: Sequence[Step]) -> list[dg.AssetsDefinition]:
    project, outputs = plan.project, {output for step in plan.steps for output in step.outputs}
    groups = {
        step.name: study.name
        for study in reversed(configured_studies(project))
        for step in study_steps(project, study)
    }

    def group(step: Step) -> str:
        if step.gathers:
            return "report"
        is_source = step.name.removeprefix("raw_") in project.settings.sources
        return "sources" if is_source else groups.get(step.name, "sources")

    return [asset_of(step, outputs, group(step)) for step in steps]


def _job(name: str, steps: Sequence[Step], description: str | None) -> Any:
    keys = [asset_key(output) for step in steps for output in step.outputs]
    return dg.define_asset_job(name, keys, description=description)


def _schedule(project: Project, job: Any, cron: str) -> dg.ScheduleDefinition:
    try:
        return dg.ScheduleDefinition(
            name=f"{job.name}_schedule",
            job=job,
            cron_schedule=cron,
            execution_timezone=project.timezone,
            default_status=dg.DefaultScheduleStatus.RUNNING,
        )
    except dg.DagsterInvalidDefinitionError:
        raise SettingError(
            f'transit.toml, schedules.{job.name}: "{cron}" is neither "off" nor a cron line, '
            'such as "0 3 1 * *".'
        ) from None
