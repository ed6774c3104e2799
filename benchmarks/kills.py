"""Kill `run`, `score` and `rollback` at seeded random moments, and check what is left.

Each command runs in a fork of this process, with the libraries loaded, so that the kills fall in
our own work and not in imports. Needs Linux or macOS.
"""

import importlib
import os
import random
import shutil
import signal
import sqlite3
import sys
import time
import traceback
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from benchmarks.measure import SMALL, scratch, show

STUDY = "crash_severity"
COMMANDS = [("run", STUDY), ("score",), ("rollback", STUDY)]
MONTH_ROWS = 600
LIBRARIES = "dagster mlflow.pyfunc optuna catboost lightgbm xgboost shap"


def forked(work: Callable[[], object], kill_after_s: float | None = None) -> float:
    """Gives the seconds that it ran for, or 0 if it ended before it could be killed."""
    began = time.monotonic()
    if (child := os.fork()) == 0:
        try:
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    if kill_after_s is not None:
        time.sleep(kill_after_s)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL), "the command or its check failed"
    return time.monotonic() - began if kill_after_s is None or status else 0


def add_month(folder: Path, month: int) -> None:
    from tests.building import write_crashes

    first = date(2024, 1, 1) + timedelta(31 * month)
    write_crashes(folder, MONTH_ROWS, first, first + timedelta(30), seed=month)


def check(folder: Path, command: tuple[str, ...]) -> None:
    import dagster as dg
    import pandas as pd

    from tests.building import exported, transit
    from transit_assets.modeling.registry import Registry
    from transit_assets.studies import open_project

    for export in (folder / "exports").glob("*.parquet"):
        pd.read_parquet(export)
    registry = Registry(open_project(folder), STUDY)
    rows = pd.read_csv(folder / "crashes-2024-01-01.csv", nrows=5)
    assert len(registry.champion().scorer().score(rows)) == 5

    transit(folder, *(command if command[0] == "run" else ["score"]))
    scores = exported(folder, "crash_severity_scores")
    assert len(scores) == scores["crash_id"].nunique() == 4 * MONTH_ROWS
    assert set(scores["model_version"]) == {registry.champion().number}
    assert len(registry.versions()) == (3 if command[0] == "run" else 2)
    doubled = (
        "select count(*) - count(distinct (crash_id, model_version, scored_at)) "
        "from history.crash_severity_scores"
    )
    assert transit(folder, "sql", "--warehouse", "--csv", doubled).split()[-1] == "0"
    store = sqlite3.connect(folder / "mlruns" / "mlflow.db")
    assert not store.execute("select 1 from runs where status = 'RUNNING'").fetchall()
    with dg.DagsterInstance.from_config(str(folder / ".transit" / "dagster")) as dagster:
        assert all(run.is_finished for run in dagster.get_runs())


def main(kills: int) -> None:
    for library in ("transit_assets", *LIBRARIES.split()):
        importlib.import_module(library)
    from tests.building import transit

    with scratch() as root:
        start, folder = root / "start", root / "project"

        def prepare() -> None:
            for month in range(4):
                add_month(start, month)
                if month in (1, 2):
                    transit(start, "run", STUDY, *["--retrain"] * (month == 2))

        def attempt(command: tuple[str, ...], kill_after_s: float | None = None) -> float:
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(start, folder)
            return forked(lambda: transit(folder, *command), kill_after_s)

        forked(prepare)
        lengths_s = {command: attempt(command) for command in COMMANDS}
        moments, done = random.Random(8), 0
        while done < kills:
            command = COMMANDS[done % len(COMMANDS)]
            if attempt(command, moments.random() * lengths_s[command]):
                forked(lambda command=command: check(folder, command))
                done += 1
                print(f"{done}: {command[0]}", file=sys.stderr)
        show("kills after which all was well", f"{done} of {kills}", "all")


if __name__ == "__main__":
    main(3 if SMALL else 100)
