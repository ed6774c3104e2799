"""Running a step: skip it if nothing changed; else build, check, export and commit."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib import import_module
from typing import Any, Literal

from pydantic import BaseModel

from transit_assets.errors import DataError, TooLittleData, explain
from transit_assets.project import Project, replacing
from transit_assets.warehouse.checks import Check, run_checks
from transit_assets.warehouse.contracts import Contract, contract, is_table
from transit_assets.warehouse.database import Connection, limit_memory
from transit_assets.warehouse.exports import export_in_parts, export_mart, parquet_path
from transit_assets.warehouse.resources import code_version
from transit_assets.warehouse.steps import Build, Built, RunOptions, Step, with_inputs

STREAMING_SHARE = 0.4
"""Of `memory_gb`, for a step that `streams`."""


class State(BaseModel):
    """A step's last good build, and how its last attempt ended."""

    status: Literal["built", "unchanged", "skipped", "failed"] = "skipped"
    problem: str = "It has not been built yet. Run `transit run`."
    built_at: datetime | None = None
    recipe: str = ""
    fingerprint: str = ""
    version: str = ""
    notes: list[str] = []
    warnings: list[str] = []
    facts: dict[str, Any] = {}
    files: list[str] = []
    checks: list[Check] = []


class FailedChecks(DataError):
    def __init__(self, checks: list[Check]) -> None:
        failed = " ".join(f"{c.table}, {c.name}: {c.detail}" for c in checks if not c.passed)
        super().__init__(f"A check failed, so the last good table was kept. {failed}")
        self.checks = checks


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def tables_of(step: Step) -> list[Contract]:
    return [contract(name) for name in step.outputs if is_table(name)]


def read_states(con: Connection) -> dict[str, State]:
    stored = con.execute("select name, state from meta.steps").fetchall()
    return {name: State.model_validate_json(state) for name, state in stored}


@dataclass(frozen=True)
class Runner:
    project: Project
    con: Connection
    steps: Sequence[Step]
    """All of the project's steps, whichever of them are to run."""
    options: RunOptions
    say: Callable[[str], None] = lambda progress: None

    @cached_property
    def _states(self) -> dict[str, State]:
        """By output. They are read once, since only the holder of the lock changes them."""
        stored = read_states(self.con)
        return {
            output: stored.get(maker.name, State())
            for maker in self.steps
            for output in maker.outputs
        }

    def run(self, step: Step) -> State:
        last = self._states[step.name]
        try:
            state = self._build(step, self._states)
        except TooLittleData as reason:
            state = last.model_copy(update={"status": "skipped", "problem": str(reason)})
        except Exception as error:
            failed = last.model_copy(update={"status": "failed", "problem": explain(error)})
            try:
                self._keep(step, failed)
            finally:
                raise error  # not the error of a full disk that could not record it
        self._keep(step, state)
        return state

    def _keep(self, step: Step, state: State) -> None:
        last = self._states[step.name]
        self._states.update(dict.fromkeys(step.outputs, state))
        if state != last and state.status != "built":  # a build is saved with its tables
            self._save(step, state)

    def _build(self, step: Step, states: dict[str, State]) -> State:
        last = states[step.name]
        inputs = {name: states[name] for name in step.reads if name in states}
        skipped = {name: s.problem for name, s in inputs.items() if s.status == "skipped"}
        for name in step.inputs:
            if name in skipped:
                raise TooLittleData(skipped[name])

        recipe = digest(code_version(), self.project.timezone, step.settings, sorted(inputs))
        fingerprint = digest(recipe, skipped, [state.version for state in inputs.values()])
        forced = step.always or (step.trains and self.options.retrain)
        has_files = all((self.project.folder / name).exists() for name in last.files)
        if fingerprint == last.fingerprint and has_files and not forced:
            self._export(step, {}, only_missing=True)
            return last.model_copy(update={"status": "unchanged", "problem": ""})

        build = Build(
            project=self.project,
            con=self.con,
            tables=frozenset(states) - set(skipped),
            options=self.options,
            say=self.say,
            from_scratch=recipe != last.recipe,
            facts={name: state.facts for name, state in (inputs | {step.name: last}).items()},
            skipped=skipped,
            sources=tuple(
                sorted(
                    s.name for s in with_inputs(self.steps, [step.name]) if self.project.has(s.name)
                )
            ),
        )
        limit_memory(self.con, self.project, STREAMING_SHARE if step.streams else 1)
        self.con.begin()
        try:
            with self._loading_for_readers(step):
                built = step.build(build) or Built()
                version = built.version or fingerprint
                same = version == last.version and recipe == last.recipe
                checks = last.checks if same else self._check(step, build, built)
            self._export(step, built.parts, only_missing=same, afresh=build.from_scratch)
            for name, content in built.files.items():
                with replacing(self.project.folder / name) as scratch:
                    scratch.write_bytes(content)
            state = State(
                status="unchanged" if same else "built",
                problem="",
                built_at=last.built_at if same else datetime.now(UTC),
                recipe=recipe,
                fingerprint=fingerprint,
                version=version,
                notes=list(built.notes),
                warnings=[*built.warnings, *(w for each in built.alerts.values() for w in each)],
                facts=dict(built.facts),
                files=[*built.files, *built.needs],
                checks=checks,
            )
            # Through JSON, so that later steps see the facts as a later run will.
            state = State.model_validate_json(state.model_dump_json())
            self._save(step, state)
        except BaseException:
            self.con.rollback()
            raise
        self.con.commit()
        return state

    @contextmanager
    def _loading_for_readers(self, step: Step) -> Iterator[None]:
        """A module that fails to load here fails again, and is reported, where it is needed."""
        changing = set() if step.always else set(step.outputs)
        readers = [other for other in self.steps if changing.intersection(other.reads)]
        with ThreadPoolExecutor(1) as thread:
            for module in (module for reader in readers for module in reader.loads):
                thread.submit(import_module, module)
            yield

    def _check(self, step: Step, build: Build, built: Built) -> list[Check]:
        checks = run_checks(self.con, tables_of(step), build.ref, built.new_rows)
        if not all(check.passed for check in checks):
            raise FailedChecks(checks)
        for name in step.watches:
            alerts = built.alerts.get(name, ())
            checks.append(Check(step.name, name, not alerts, " ".join(alerts) or "All is well."))
        return checks

    def _export(
        self,
        step: Step,
        parts: Mapping[str, Mapping[str, str]],
        *,
        only_missing: bool,
        afresh: bool = True,
    ) -> None:
        for mart in (table.name for table in tables_of(step) if table.layer == "marts"):
            if only_missing and parquet_path(self.project, mart).exists():
                continue
            if mart in parts:
                export_in_parts(self.con, self.project, mart, parts[mart], afresh=afresh)
            else:
                export_mart(self.con, self.project, mart)

    def _save(self, step: Step, state: State) -> None:
        self.con.execute(
            "merge into meta.steps using (select ? as name, ?::json as state) using (name) "
            "when matched then update when not matched then insert",
            [step.name, state.model_dump_json()],
        )
