"""The steps that bring each configured source into the warehouse."""

from collections.abc import Mapping, Sequence

from transit_assets.errors import SettingError, suggestion
from transit_assets.ingest import quality
from transit_assets.ingest.gtfs.steps import gtfs_steps
from transit_assets.ingest.source import MappedSource, tabular_sources
from transit_assets.project import Project
from transit_assets.warehouse.steps import Build, Built, Step

GTFS = "gtfs"


def ingest_steps(project: Project) -> list[Step]:
    steps, tabular = [], []
    for name in project.settings.sources:
        if name == GTFS:
            steps += gtfs_steps(project)
        elif name in tabular_sources():
            steps += source_steps(project, name)
            tabular.append(name)
        else:
            hint = suggestion(name, [GTFS, *tabular_sources()])
            raise SettingError(f'transit.toml, sources: there is no source "{name}". {hint}')
    rejected = Step(
        ("rejected_rows",),
        (),
        lambda build: quality.write_rejected_rows(build, tabular),
        optional=(*tabular, *quality.set_aside_tables()),
        gathers=True,
    )
    files = Step(
        ("data_quality",),
        (),
        lambda build: quality.write_data_quality(build, tabular),
        optional=(*tabular, "rejected_rows"),
        gathers=True,
    )
    return [*steps, rejected, files]


def source_steps(
    project: Project,
    name: str,
    *,
    answers: Mapping[str, Sequence[str]] = {},
    include: Sequence[str] = (),
) -> list[Step]:
    """The steps `raw_NAME` and `NAME`. See `MappedSource` for `answers` and `include`."""
    settings = project.settings.sources[name]
    listed = {column: tuple(values) for column, values in answers.items() if values}
    source = MappedSource(name, settings, project.timezone, listed, tuple(include))
    source.check_settings()
    as_text = MappedSource(name, settings, project.timezone, include=tuple(include))

    def land(build: Build) -> Built:
        from transit_assets.ingest import landing

        return landing.land(build, as_text)

    def stage(build: Build) -> Built:
        from transit_assets.ingest import staging

        return staging.stage(build, source)

    description = f"The files of {name} as text, with each row's file and line."
    streams = source.rules.incremental
    return [
        Step((f"raw_{name}",), (), land, as_text, description, always=True, streams=streams),
        Step((name,), (f"raw_{name}",), stage, source, streams=streams),
    ]
