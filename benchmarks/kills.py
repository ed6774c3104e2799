"""Kill `run`, `score` and `rollback` at seeded random moments, and check what is left.

The project has crashes and pings, and a new month of one and a new day of the other. Each command
runs in a fork of this process, with the libraries loaded, so that the kills fall in our own work
and not in imports. Needs Linux or macOS.
"""

import importlib
import os
import random
import shutil
import signal
import sqlite3
import time
import traceback
from collections.abc import Callable
from datetime import date, timedelta
from pathlib import Path

from benchmarks.measure import SMALL, scratch, show

STUDY = "crash_severity"
RUN = ("run", STUDY, "stop_visits")
COMMANDS = [RUN, ("rollback", STUDY), ("score",)]
LIBRARIES = "dagster mlflow.pyfunc optuna catboost lightgbm xgboost shap numba"
SAME_ROWS = ("stop_visits", "trips_performed", "crash_hotspots", "rejected_rows")


def fork(work: Callable[[], object]) -> int:
    if (child := os.fork()) == 0:
        try:
            work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return child


def ran_for(child: int, kill_after_s: float | None = None) -> float:
    """Gives the seconds, or 0 if it ended before it could be killed."""
    began = time.monotonic()
    if kill_after_s is not None:
        time.sleep(kill_after_s)
        os.kill(child, signal.SIGKILL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL), "the command or its check failed"
    return time.monotonic() - began if kill_after_s is None or status else 0


def prepare(folder: Path) -> None:
    """Two versions of the model, and files that no run has seen."""
    from tests.building import transit, write_crashes
    from transit_assets.simulation.operator import write_operator
    from transit_assets.simulation.scenario import Scenario

    def add_month(month: int) -> None:
        first = date(2024, 1, 1) + timedelta(31 * month)
        write_crashes(folder, 600, first, first + timedelta(30), seed=month)

    add_month(0)
    add_month(1)
    fleet = Scenario(routes=1, days=3, headway_min=40, sources=("gtfs", "pings"), file_per_day=True)
    with (folder / "transit.toml").open("a") as settings:
        settings.write(write_operator(folder, fleet).sources_toml)
    newest = max((folder / "pings").iterdir())
    newest.rename(folder / "aside")
    transit(folder, "run", STUDY)
    add_month(2)
    transit(folder, "run", STUDY, "--retrain")
    transit(folder, "score")
    add_month(3)
    (folder / "aside").rename(newest)


def exports(folder: Path) -> dict:
    import pandas as pd

    return {path.stem: pd.read_parquet(path) for path in (folder / "exports").glob("*.parquet")}


def check(folder: Path, command: tuple[str, ...], unkilled: Path) -> None:
    import pandas as pd

    from tests.building import transit
    from transit_assets.modeling.registry import Registry
    from transit_assets.orchestration.instance import open_instance
    from transit_assets.studies import open_project

    exports(folder)
    registry = Registry(open_project(folder), STUDY)
    rows = pd.read_csv(folder / "crashes-2024-01-01.csv", nrows=5)
    assert len(registry.champion().scorer().score(rows)) == 5

    transit(folder, *(RUN if command == RUN else ["score"]))
    found, expected = exports(folder), exports(unkilled)
    for name in (*SAME_ROWS, *["trip_delays"] * (command != RUN)):
        ours, theirs = (
            sorted(each[name].to_csv(index=False).splitlines()) for each in (found, expected)
        )
        assert ours == theirs, name
    scores = found["crash_severity_scores"]
    assert len(scores) == scores["crash_id"].nunique() == 4 * 600
    assert set(scores["model_version"]) == {registry.champion().number}
    assert len(registry.versions()) == (3 if command == RUN else 2)
    doubled = (
        "select count(*) - count(distinct (crash_id, model_version, scored_at)) "
        "from history.crash_severity_scores"
    )
    assert transit(folder, "sql", "--warehouse", "--csv", doubled).split()[-1] == "0"
    store = sqlite3.connect(folder / "mlruns" / "mlflow.db")
    assert not store.execute("select 1 from runs where status = 'RUNNING'").fetchall()
    with open_instance(open_project(folder)) as dagster:
        assert all(run.is_finished for run in dagster.get_runs())


def kill_some(root: Path, lane: int, kills: int) -> None:
    from tests.building import transit

    folder, unkilled = root / f"project-{lane}", root / f"unkilled-{lane}"

    def attempt(command: tuple[str, ...], kill_after_s: float | None = None) -> float:
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(root / "start", folder)
        return ran_for(fork(lambda: transit(folder, *command)), kill_after_s)

    lengths_s = {command: attempt(command) for command in COMMANDS}
    shutil.copytree(folder / "exports", unkilled / "exports")  # of the last, `score`
    moments, done = random.Random(lane), 0
    while done < kills:
        command = COMMANDS[done % len(COMMANDS)]
        if attempt(command, moments.random() * lengths_s[command]):
            ran_for(fork(lambda command=command: check(folder, command, unkilled)))
            done += 1


def main(lanes: int, kills_each: int) -> None:
    for library in ("transit_assets", *LIBRARIES.split()):
        importlib.import_module(library)
    with scratch() as root:
        ran_for(fork(lambda: prepare(root / "start")))
        for child in [fork(lambda n=n: kill_some(root, n, kills_each)) for n in range(lanes)]:
            ran_for(child)
    show("kills, after each of which all was well", str(lanes * kills_each), "100")


if __name__ == "__main__":
    main(1, 3) if SMALL else main(2, 50)
