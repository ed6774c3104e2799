"""Building a project's tables in a test: without Dagster, or through the command."""

import io
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from unittest.mock import patch

import pandas as pd

from transit_assets.cli.main import main
from transit_assets.simulation.crashes import LEVELS, simulate_crashes
from transit_assets.studies import open_project
from transit_assets.studies.graph import project_steps, steps_for
from transit_assets.warehouse.database import warehouse
from transit_assets.warehouse.runner import Runner
from transit_assets.warehouse.steps import RunOptions

TRANSIT = [sys.executable, "-m", "transit_assets.cli"]


@contextmanager
def built(folder, *names, trains=True, **options):
    """Builds the named studies or tables and all that they need, and gives the warehouse.

    Without `trains`, it leaves out what `transit score` does.
    """
    project = open_project(folder)
    steps = project_steps(project)
    with warehouse(project) as con:
        runner = Runner(project, con, steps, RunOptions(**options))
        for step in steps_for(project, steps, names):
            if trains or not step.trains:
                runner.run(step)
        yield con


def transit(folder, *words, status=0):
    """Runs the command in this process, checks its exit status, and gives all that it printed."""
    printed = io.StringIO()
    with (
        patch("sys.argv", ["transit", *map(str, words), "-C", str(folder)]),
        redirect_stdout(printed),
        redirect_stderr(printed),
    ):
        try:
            main()
        except SystemExit as end:
            assert (end.code or 0) == status, printed.getvalue()
    return printed.getvalue()


def exported(folder, mart):
    return pd.read_parquet(folder / "exports" / f"{mart}.parquet")


def write_crashes(folder, count, first, last, seed=0):
    """Adds a file of simulated crashes, and settings for a quick, repeatable model."""
    folder.mkdir(exist_ok=True)
    rows = simulate_crashes(count, first, last, seed)
    rows["crash_id"] += f"-{first}"
    rows.to_csv(folder / f"crashes-{first}.csv", index=False)
    if not (folder / "transit.toml").exists():
        (folder / "transit.toml").write_text(
            'timezone = "America/Chicago"\n[sources.crashes]\nfiles = ["crashes-*.csv"]\n'
            f"[crash_severity]\nlevels = {LEVELS}\ntrials = 1\nreasons = 20\n"
        )
    return rows
