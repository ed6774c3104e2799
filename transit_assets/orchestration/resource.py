"""The warehouse as a Dagster resource: one lock and one connection for a whole run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import dagster as dg
from dagster_duckdb import DuckDBResource
from pydantic import Field, PrivateAttr

from transit_assets.errors import explain
from transit_assets.modeling.tracking import end_killed_runs
from transit_assets.orchestration import instance
from transit_assets.orchestration.plan import Plan
from transit_assets.orchestration.progress import LISTENER
from transit_assets.orchestration.webhook import notify
from transit_assets.warehouse import validator
from transit_assets.warehouse.database import Connection, locked, warehouse
from transit_assets.warehouse.runner import Runner, State
from transit_assets.warehouse.steps import RunOptions, Step


class Warehouse(DuckDBResource):
    """The project's DuckDB file. A run waits here until any other has finished."""

    budget_s: float | None = Field(
        default=None, description="Seconds for each study's sweep and fits."
    )
    retrain: bool = Field(
        default=False, description="Start from a first fit, though nothing changed."
    )
    accept_loss: bool = Field(default=False, description="Let a source lose dates that it had.")

    _runner: Runner = PrivateAttr()
    _failures: dict[str, str] = PrivateAttr()

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Any]:
        validator.start()  # for a run that the UI or a schedule began
        listener, (project, steps) = LISTENER.get(), Plan.of(Path(self.database).parent)
        options = RunOptions(self.budget_s, self.retrain, self.accept_loss)
        self._failures = {}
        assert context.instance and context.run
        context.instance.add_run_tags(context.run.run_id, instance.process_tags())
        with ExitStack() as held:
            held.callback(notify, project, self._failures, listener.waiting)
            try:
                held.enter_context(locked(project, listener.waiting))
                instance.end_killed_runs(context.instance)
                end_killed_runs(project)
                con = held.enter_context(warehouse(project))
                self._runner = Runner(project, con, steps, options, listener.said)
            except Exception as error:
                raise self._failure(None, error) from error
            held.callback(self._gather_after_failure)
            yield self

    @contextmanager
    def get_connection(self) -> Iterator[Connection]:
        yield self._runner.con

    def run(self, name: str) -> State:
        step = next(step for step in self._runner.steps if step.name == name)
        LISTENER.get().started(step)
        try:
            state = self._runner.run(step)
        except Exception as error:
            raise self._failure(step, error) from error
        LISTENER.get().finished(step, state)
        return state

    def _failure(self, step: Step | None, error: Exception) -> dg.Failure:
        self._failures[step.name if step else "warehouse"] = explain(error)
        LISTENER.get().failed(step, error)
        return dg.Failure(explain(error))

    def _gather_after_failure(self) -> None:
        """Dagster skips all that follows a failure, but the report must tell of it."""
        for step in self._runner.steps if self._failures else ():
            if step.gathers and step.name not in self._failures:
                with suppress(dg.Failure):
                    self.run(step.name)
