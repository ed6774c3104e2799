"""`transit run`, `score` and `demo`: progress while Dagster runs, and a closing summary."""

import sys
import time
import traceback
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from rich.console import Console
from rich.status import Status
from rich.text import Text

from transit_assets.errors import SettingError, TransitError, explain
from transit_assets.orchestration.jobs import run_steps, steps_of_job
from transit_assets.orchestration.plan import Plan
from transit_assets.orchestration.progress import Listener
from transit_assets.project import Project
from transit_assets.studies.graph import steps_for
from transit_assets.warehouse.runner import State
from transit_assets.warehouse.steps import RunOptions, Step

QUIET_S = 5
"""The least time between lines of progress, where there is no terminal to redraw one."""


def run(folder: Path, names: Sequence[str], options: RunOptions) -> None:
    _execute(folder, "run", names, options)


def score(folder: Path, options: RunOptions, names: Sequence[str] = ()) -> None:
    _execute(folder, "score", names, options)


def demo(folder: Path) -> None:
    from transit_assets.simulation.demo import write_demo

    print("Simulating an operator and its city's crashes.", flush=True)
    write_demo(folder, date.today() - timedelta(2))
    run(folder, [], RunOptions())


def _execute(folder: Path, job: str, names: Sequence[str], options: RunOptions) -> None:
    plan = Plan.of(folder)
    project = plan.project
    steps = steps_of_job(job, steps_for(project, plan.steps, names))
    if not project.settings.sources:
        raise SettingError(
            "transit.toml has no [sources.NAME] section, so there is nothing to run."
        )
    terminal = _Terminal(project, len(steps))
    with terminal.status:
        run_steps(plan, job, steps, options, terminal)
    terminal.sum_up()
    if terminal.errors:
        sys.exit(max(getattr(error, "exit_status", 1) for error in terminal.errors))


class _Terminal(Listener):
    def __init__(self, project: Project, steps: int) -> None:
        self.project, self.steps = project, steps
        self.console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.status = Status("starting", console=self.console)
        self.states: dict[str, State] = {}
        self.errors: list[Exception] = []
        self.label = ""
        self.began = self.step_began = self.last_said = time.monotonic()

    def started(self, step: Step) -> None:
        self.label = f"[{len(self.states) + len(self.errors) + 1}/{self.steps}] {step.name}"
        self.step_began = self.last_said = time.monotonic()
        self.status.update(Text(self.label))

    def said(self, progress: str) -> None:
        self.status.update(Text(f"{self.label}: {progress}"))
        if not self.console.is_terminal and time.monotonic() - self.last_said > QUIET_S:
            self.last_said = time.monotonic()
            self.console.print(f"{self.label}: {progress}")

    def waiting(self, message: str) -> None:
        self.console.print(message, style="yellow")

    def finished(self, step: Step, state: State) -> None:
        self.states[step.name] = state
        if state.status == "built":
            self.console.print(f"{self.label}: built in {time.monotonic() - self.step_began:.1f} s")

    def failed(self, step: Step | None, error: Exception) -> None:
        super().failed(step, error)
        self.errors.append(error)
        if step:
            self.console.print(f"{self.label}: failed", style="red")

    def sum_up(self) -> None:
        said: set[str] = set()
        self.console.print()
        for name, state in self.states.items():
            lines = [(note, "") for note in state.notes] + [(w, "yellow") for w in state.warnings]
            if state.status == "skipped":
                lines = [] if state.problem in said else [(f"Skipped. {state.problem}", "yellow")]
                said.add(state.problem)
            for line, style in lines:
                self.console.print(Text.assemble((f"{name}: ", "bold"), (line, style)))
        statuses = [state.status for state in self.states.values()] + ["failed"] * len(self.errors)
        counts = ", ".join(f"{statuses.count(s)} {s}" for s in dict.fromkeys(statuses))
        self.console.print(f"Steps: {counts}, in {time.monotonic() - self.began:.0f} s.")
        if "report" in self.states:
            self.console.print(f"Report: {self.project.report}")
        for error in self.errors:
            print(f"\n{explain(error)}{self._details(error)}", file=sys.stderr)

    def _details(self, error: Exception) -> str:
        """An error that we did not foresee leaves its traceback in a file."""
        if isinstance(error, TransitError | OSError):
            return ""
        log = self.project.workings / "error.log"
        try:
            log.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
        except OSError:
            return ""
        return f"\nThe details are in {log}."
