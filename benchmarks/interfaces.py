"""Each study through the command line, Dagster and `mlflow models serve`, at two sizes.

A build's floor is its budget, if it trains, and DuckDB's load of the project's files. A served
model's floor is a server that gives the same rows back.
"""

import os
import shutil
import statistics
import sys
from datetime import date
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd

from benchmarks.measure import SMALL, Cost, measure, scratch, show, transit
from benchmarks.serving import ask, samples, served
from transit_assets.orchestration.instance import home
from transit_assets.orchestration.metadata import asset_key
from transit_assets.simulation.crashes import LEVELS, simulate_crashes
from transit_assets.simulation.operator import write_project
from transit_assets.simulation.scenario import Scenario
from transit_assets.simulation.staff import Staff, write_fleet
from transit_assets.studies import open_project
from transit_assets.studies.graph import project_steps, steps_for

SEED, BUDGET_S = 2_027, 5
CHAMPIONS = ("crash_severity", "crash_network", "trip_time", "driver_risk")
LOAD = """
import duckdb, pathlib, sys
for path in pathlib.Path(sys.argv[1]).glob("*.csv"):
    duckdb.execute("create or replace table loaded as from read_csv(?)", [str(path)])
"""


def crashes(folder: Path, times: int) -> str:
    rows = simulate_crashes(12_000 * times, date(2022, 1, 1), date(2024, 12, 31), SEED)
    rows.to_csv(folder / "crashes-all.csv", index=False)
    (folder / "transit.toml").write_text(
        'timezone = "America/Chicago"\n[sources.crashes]\nfiles = ["crashes-*.csv"]\n'
        f"[crash_severity]\nlevels = {LEVELS}\n"
    )
    return f"{len(rows):,} crashes"


def operator(folder: Path, times: int) -> str:
    sources = ("gtfs", "pings", "signals", "weather")
    write_project(folder, Scenario(SEED, routes=3 * times, days=21, sources=sources))
    return f"{3 * times} routes for 21 days"


def staff(folder: Path, times: int) -> str:
    write_fleet(folder, Staff(250 * times), SEED)
    return f"{250 * times:,} drivers for a year"


# A project's studies are built in turn, so each is timed without the tables of those before it.
PROJECTS = {
    crashes: ("crash_severity", "crash_network"),
    operator: ("stop_visits", "route_health", "trip_time"),
    staff: ("driver_risk",),
}


def through_dagster(folder: Path, study: str) -> Cost:
    project = open_project(folder)
    steps = steps_for(project, project_steps(project), [study])
    keys = [asset_key(output) for step in steps for output in step.outputs]
    os.environ.update(TRANSIT_PROJECT=str(folder), DAGSTER_HOME=str(home(project)))
    command = "-m dagster asset materialize -m transit_assets.definitions --select"
    return measure(sys.executable, *command.split(), ",".join(k.to_user_string() for k in keys))


def serving(folder: Path, study: str, count: int, echo: str) -> str:
    rows, given, out = samples(folder, study, count), folder / "rows.txt", folder / "out.parquet"
    rows.to_csv(given, index=False)
    cost = transit("predict", study, given, "-o", out, "-C", folder)

    def timed(address: str) -> tuple[pd.DataFrame, float, float]:
        one_s = statistics.median(ask(address, rows[n : n + 1])[1] for n in range(21))
        return *ask(address, rows), one_s

    with served(f"models:/{study}@champion", folder) as address:
        answers, all_s, one_s = timed(address)
    _, floor_all_s, floor_one_s = timed(echo)
    answers = answers.select_dtypes("number")
    assert np.allclose(answers, pd.read_parquet(out)[answers.columns], equal_nan=True)
    return (
        f"one row served in {1000 * one_s:.0f} ms (floor {1000 * floor_one_s:.0f}); {count:,} in "
        f"{all_s:.2f} s (floor {floor_all_s:.2f}), and by `transit predict` in {cost.wall_s:.1f} s"
    )


def build(write, studies: tuple[str, ...], times: int, echo: str) -> None:
    with scratch() as folder, scratch() as twin:
        size = write(folder, times)
        for study in studies:
            if study != "stop_visits":
                settings, section = folder / "transit.toml", f"[{study}]\n"
                text = settings.read_text()
                text += "" if section in text else f"\n{section}"
                settings.write_text(text.replace(section, f"{section}budget = {BUDGET_S}\n"))
        shutil.copytree(folder, twin, dirs_exist_ok=True)
        load_s = measure(sys.executable, "-c", LOAD, folder).wall_s
        for study in studies:
            floor_s = load_s + BUDGET_S * (study != "stop_visits")
            costs = {
                "command": transit("run", study, "-C", folder),
                "Dagster": through_dagster(twin, study),
            }
            figures = "; ".join(
                f"{way} {cost.wall_s:.1f} s ({cost.wall_s / floor_s:.1f}×), {cost.peak_gb:.1f} GB"
                for way, cost in costs.items()
            )
            show(f"{study}, {size}", figures, f"floor {floor_s:.1f} s")
            if study in CHAMPIONS:
                show("its champion", serving(folder, study, 1_000 * times, echo), "< 100 ms")


def main() -> None:
    with scratch() as folder:
        mlflow.pyfunc.save_model(
            folder / "echo", python_model=lambda model_input: model_input, pip_requirements=[]
        )
        with served(str(folder / "echo"), folder) as echo:
            for write, studies in PROJECTS.items():
                for times in (1,) if SMALL else (1, 10):
                    build(write, studies, times, echo)


if __name__ == "__main__":
    main()
