"""A project with all its steps, listed once for a command or for a run that the UI began."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from transit_assets.project import Project
from transit_assets.studies import open_project
from transit_assets.studies.graph import project_steps
from transit_assets.warehouse.steps import Step


class Plan(NamedTuple):
    project: Project
    steps: Sequence[Step]

    @classmethod
    def of(cls, folder: Path) -> "Plan":
        """The one in force, or else from the folder's settings as they are now."""
        if plan := _IN_FORCE.get():
            return plan
        project = open_project(folder)
        return cls(project, project_steps(project))

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Dagster makes a resource from plain settings, so this is how it gets the command's."""
        token = _IN_FORCE.set(self)
        try:
            yield
        finally:
            _IN_FORCE.reset(token)


_IN_FORCE: ContextVar[Plan | None] = ContextVar("plan", default=None)
