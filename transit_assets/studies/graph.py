"""A project's steps: those of its sources, and of the studies that they allow."""

from collections.abc import Sequence
from functools import partial

from transit_assets.errors import SettingError, suggestion
from transit_assets.ingest.steps import ingest_steps
from transit_assets.project import Project
from transit_assets.studies import all_studies
from transit_assets.studies.base.reporting import report_step, section_step
from transit_assets.studies.base.study import Study
from transit_assets.studies.base.watching import watch_steps
from transit_assets.warehouse.calendar import calendar_step
from transit_assets.warehouse.contracts import gathered_into
from transit_assets.warehouse.sql import Sql
from transit_assets.warehouse.steps import Build, Step, with_inputs


def configured_studies(project: Project) -> list[Study]:
    return [study for study in all_studies() if study.is_configured(project)]


def study_steps(project: Project, study: Study) -> list[Step]:
    steps = list(study.steps(project))
    sources = dict.fromkeys(name for step in steps for name in (*step.reads, *step.outputs))
    watchers = [
        step for name in sources if project.has(name) for step in watch_steps(project, name)
    ]
    if study.findings:
        steps.append(section_step(study, steps, project.sections[study.name]))
    return [*steps, *watchers]


def project_steps(project: Project) -> list[Step]:
    """Every step, each after those that it reads."""
    own = {study.name: study_steps(project, study) for study in configured_studies(project)}
    listed = [
        calendar_step(project),
        *ingest_steps(project),
        *(s for steps in own.values() for s in steps),
    ]
    steps = list({step.name: step for step in listed}.values())
    needed_by = [
        (study, with_inputs(steps, [step.name for step in own[study.name]]))
        for study in configured_studies(project)
        if study.findings
    ]
    steps += [*_gathering_steps(steps), report_step(needed_by)]
    return with_inputs(steps, [step.name for step in steps])


def steps_for(project: Project, steps: Sequence[Step], names: Sequence[str]) -> list[Step]:
    """Of the project's steps, those that build the named studies and tables, or all, in order."""
    if not names:
        return list(steps)
    studies = {study.name: study for study in all_studies()}
    outputs = [output for step in steps for output in step.outputs]
    wanted = []
    for name in names:
        if name in studies and studies[name].is_configured(project):
            wanted += [step.name for step in study_steps(project, studies[name])]
        elif name in studies:
            needs = ", or ".join(" and ".join(sources) for sources in studies[name].needs)
            raise SettingError(f"{name} needs these under [sources] in transit.toml: {needs}.")
        elif name in outputs:
            wanted.append(name)
        else:
            hint = suggestion(name, [*studies, *outputs])
            raise SettingError(f'This project has no study or table "{name}". {hint}')
    chosen = {output for step in with_inputs(steps, wanted) for output in step.outputs}
    for step in steps:
        # A study that is wholly built for another's sake gets its section too.
        is_due = step.name.endswith("_section") and chosen.issuperset(step.reads)
        if is_due or (step.gathers and chosen.intersection(step.reads)):
            chosen.update(step.outputs)
    return [step for step in steps if step.name in chosen]


def _gathering_steps(steps: Sequence[Step]) -> list[Step]:
    """For each mart that the studies write in parts, such as `model_leaderboard`."""
    parts: dict[str, list[str]] = {}
    for output in (output for step in steps for output in step.outputs):
        if whole := gathered_into(output):
            parts.setdefault(whole, []).append(output)

    def gather(whole: str, build: Build) -> None:
        build.write(whole, Sql(" union all ".join(f"from {build.ref(p)}" for p in parts[whole])))

    return [
        Step((whole,), (), partial(gather, whole), optional=tuple(own), gathers=True)
        for whole, own in parts.items()
    ]
