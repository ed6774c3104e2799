"""Stop visits: accuracy in four cities, and speed against DuckDB's sort and gps2gtfs."""

import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import duckdb
import pandas as pd

from benchmarks.measure import SMALL, Cost, measure, scratch, show, transit
from tests.trajectories import cities
from transit_assets.simulation.operator import write_project
from transit_assets.simulation.scenario import Scenario

# About 680,000 pings a day, with no route or trip ids.
FLEET = Scenario(routes=4 if SMALL else 56, days=15, sources=("gtfs", "pings"), hide_ids=True)

SORT = """
import duckdb, sys
duckdb.execute(
    "create table pings as from read_csv(?) order by vehicle_id, event_timestamp", [sys.argv[1]]
)
"""
GPS2GTFS = """
import os, sys
from gps2gtfs.pipeline.trip_stop import run
os.chdir(sys.argv[1])
run("gps.csv", "terminals.csv", "bus_stops.csv", 100, 50, 100)
"""


def run(folder: Path) -> Cost:
    return transit("run", "stop_visits", "-C", folder)


def helsinki(every_s: int, targets: tuple[str, ...]) -> None:
    with scratch(f"helsinki_{every_s}s") as folder:
        run(folder)
        score = cities.helsinki(folder)
    for (name, figure), target in zip(
        score.items(), ("≥ 0.98", "≤ 5", "≤ 8", *targets), strict=True
    ):
        show(f"Helsinki every {every_s} s: {name}", f"{figure:.2f}", target)


def other_cities() -> None:
    with scratch("toronto") as folder:
        run(folder)
        for route, share in cities.toronto(folder).items():
            show(f"Toronto route {route}: complete trips over runs", f"{share:.1%}", "95–103%")
    with scratch("washington") as folder:
        cities.hide_ids(folder)
        run(folder)
        score = cities.washington(folder)
        for name, target in (("found", "98%"), ("right_route", "99%"), ("right_trip", "95%")):
            show(f"Washington's {score['trips']} trips: {name}", f"{score[name]:.1%}", target)
    with scratch("brooklyn") as folder:
        run(folder)
        score = cities.brooklyn(folder)
        show("Brooklyn: pings rightly in or out of service", f"{score['right']:.1%}", "97%")
        show("Brooklyn: out of service by the route, on no trip", f"{score['kept_off']:.1%}", "60%")


def gps2gtfs_rate() -> float:
    """Pings per CPU second, on one route's morning, net of its imports.

    It needs pandas 2, so it gets an environment of its own, or that of `GPS2GTFS_PYTHON`.
    """
    with scratch() as folder:
        python = os.environ.get("GPS2GTFS_PYTHON")
        if not python:
            python = str(folder / "venv/bin/python")
            measure(sys.executable, "-m", "venv", folder / "venv")
            measure(python, "-m", "pip", "install", "--no-compile", "gps2gtfs", "pandas<3")
        hours = (6, 7 if SMALL else 9)
        morning = Scenario(routes=1, days=1, service_hours=hours, sources=("route_stops", "pings"))
        write_project(folder, replace(morning, faults=0))
        names = {"vehicle_id": "deviceid", "event_timestamp": "devicetime"}
        pings = pd.read_csv(folder / "pings.csv").rename(columns=names)
        pings["devicetime"] = pd.to_datetime(pings["devicetime"]).dt.tz_localize(None)
        # It follows a bus by consecutive ids, and finds few stops in any other order.
        pings = pings.sort_values(["deviceid", "devicetime"], ignore_index=True)
        pings.rename_axis("id").to_csv(folder / "gps.csv")
        stops = pd.read_csv(folder / "route_stops.csv")
        stops["direction"] = stops["direction_id"].map({0: "out", 1: "back"})
        stops.to_csv(folder / "bus_stops.csv", index=False)
        terminals = stops.groupby("direction").head(1).rename(columns={"stop_id": "terminal_id"})
        terminals.to_csv(folder / "terminals.csv", index=False)
        imports = (python, "-c", "import gps2gtfs.pipeline.trip_stop")
        imports_s = min(measure(*imports).cpu_s for _ in range(2))
        cost = measure(python, "-c", GPS2GTFS, folder)
        assert len(pd.read_csv(folder / "stops.csv")), "gps2gtfs found no stop visit"
    return len(pings) / (cost.cpu_s - imports_s)


def add_days(folder: Path, first: int, days: int) -> None:
    with scratch() as later:
        write_project(later, replace(FLEET, days=days, start=FLEET.date_of(first)))
        shutil.move(later / "pings.csv", folder / f"pings-{first}.csv")


def speed() -> None:
    with scratch() as folder, scratch() as short:
        write_project(folder, FLEET)
        file = folder / "pings.csv"
        settings = (folder / "transit.toml").read_text().replace("pings.csv", "pings*.csv")
        for project in (folder, short):
            (project / "transit.toml").write_text(settings)
        (short / "gtfs.zip").write_bytes((folder / "gtfs.zip").read_bytes())
        con = duckdb.connect()
        [(pings,)] = con.execute("select count(*) from read_csv(?)", [str(file)]).fetchall()
        tenth = f"from read_csv('{file}', all_varchar = true) limit {pings // 10}"
        con.execute(f"copy ({tenth}) to '{short / file.name}'")

        floor = measure(sys.executable, "-c", SORT, file)
        whole, small, idle = run(folder), run(short), run(folder)
        add_days(folder, FLEET.days, 1)
        added = run(folder)
        add_days(folder, FLEET.days + 1, 2 * FLEET.days - 1)
        (folder / "warehouse.duckdb").unlink()
        thrice = run(folder)
        add_days(folder, 3 * FLEET.days, 1)
        added_late = run(folder)

    show(f"DuckDB loads and sorts {pings:,} pings", f"{floor.wall_s:.1f} s")
    show("The whole command", f"{whole.wall_s:.1f} s, {whole.wall_s / floor.wall_s:.1f}×", "≤ 20×")
    show("Its peak memory", f"{whole.peak_gb:.2f} GB", "< 4 GB")
    show(
        "A tenth of the pings",
        f"{small.wall_s:.1f} s, {small.peak_gb:.2f} GB",
        "≥ a tenth of the time",
    )
    show("A run with nothing to do", f"{idle.wall_s:.1f} s")
    share = f"a day's share, {whole.wall_s / FLEET.days:.1f} s"
    show("An added day, net of that", f"{added.wall_s - idle.wall_s:.1f} s", share)
    share = f"a day's share, {whole.cpu_s / FLEET.days:.1f} s"
    show("The same in CPU time", f"{added.cpu_s - idle.cpu_s:.1f} s", share)
    show(
        "Three times the days", f"{thrice.wall_s:.1f} s, {thrice.peak_gb:.2f} GB", "as much memory"
    )
    show("A day added to those, net", f"{added_late.wall_s - idle.wall_s:.1f} s")
    ours, peer = pings / whole.cpu_s, gps2gtfs_rate()
    figure = f"{ours:,.0f} against {peer:,.0f}, {ours / peer:,.0f}×"
    show("Pings per CPU second, against gps2gtfs", figure, "≥ 200×")


if __name__ == "__main__":
    helsinki(10, ("≤ 1", "≤ 1.5", "≥ 0.75", "≥ 0.95", "≥ 0.90"))
    helsinki(30, ("≤ 3.5", "≤ 3", "≥ 0.4", "≥ 0.85", "≥ 0.90"))
    other_cities()
    speed()
