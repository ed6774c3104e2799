"""A simulated year of crashes and trips, month by month, through the schedules' own jobs."""

import shutil
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.measure import SMALL, scratch, show
from tests.building import built
from transit_assets.modeling import gate
from transit_assets.modeling.registry import Registry
from transit_assets.orchestration.instance import open_instance
from transit_assets.orchestration.jobs import definitions
from transit_assets.simulation.crashes import LEVELS, simulate_crashes
from transit_assets.simulation.operator import write_operator
from transit_assets.simulation.scenario import Scenario
from transit_assets.studies import open_project
from transit_assets.warehouse.database import warehouse
from transit_assets.warehouse.runner import read_states

MONTHS = pd.period_range("2025-01", periods=8 if SMALL else 12, freq="M")
SHIFT_MONTH = 7
STUDIES = ("crash_severity", "crash_network", "trip_time")
SETTINGS = f"""timezone = "America/Chicago"
[sources.crashes]
files = ["crashes-*.csv"]
[sources.trips]
files = ["trips-*.csv"]
[crash_severity]
levels = {LEVELS}
trials = 1
[crash_network]
trials = 1
[trip_time]
budget = 4
"""


def tick(folder: Path, schedule: str) -> bool:
    """Run the job that the schedule would launch."""
    project = open_project(folder)
    defs = definitions(project)
    job = defs.resolve_job_def(defs.resolve_schedule_def(f"{schedule}_schedule").job_name)
    quiet = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}
    with open_instance(project) as instance:
        return job.execute_in_process(quiet, instance=instance, raise_on_error=False).success


def deliver(folder: Path, number: int, trips: pd.DataFrame) -> None:
    month = MONTHS[number - 1]
    crashes = simulate_crashes(1_500, month.start_time.date(), month.end_time.date(), 900 + number)
    crashes["crash_id"] += f"-{number}"
    if number >= SHIFT_MONTH:
        crashes["speed_limit"] += 20
    if number == 4:  # this export overlaps the last
        crashes = pd.concat([pd.read_csv(folder / f"crashes-{MONTHS[2]}.csv")[-400:], crashes])
    if number == 5:  # an old file is corrected
        old = folder / f"crashes-{MONTHS[1]}.csv"
        pd.read_csv(old).replace({"weather": {"Snow": "Rain"}}).to_csv(old, index=False)
    crashes.to_csv(folder / f"crashes-{month}.csv", index=False)
    of_month = trips["actual_trip_start"].str.startswith(str(month))
    trips[of_month].to_csv(folder / f"trips-{month}.csv", index=False)


def is_refused(folder: Path, path: Path, content: bytes) -> bool:
    """Whether a run fails while a file is spoilt. The file is then put right."""
    good = path.read_bytes()
    path.write_bytes(content)
    refused = not tick(folder, "score")
    path.write_bytes(good)
    return refused


def by_the_rules(challenger, baseline, champion, clusters, baseline_wins, seed) -> str:
    """The design's gate, written again on SciPy's bootstrap, from each test row's losses."""

    def clearly_beats(one: np.ndarray, other: np.ndarray) -> bool:
        gaps = pd.Series(one - other).groupby(clusters)
        found = stats.bootstrap(
            (gaps.sum(), gaps.size()),
            lambda sums, sizes, axis: sums.sum(axis) / sizes.sum(axis),
            paired=True,
            method="percentile",
            rng=seed,
        )
        return found.confidence_interval.high < 0

    if champion is None:
        return "challenger" if clearly_beats(challenger, baseline) else "baseline"
    if challenger.mean() < baseline.mean() and not clearly_beats(champion, challenger):
        return "challenger"
    return "baseline" if baseline_wins and clearly_beats(baseline, champion) else "champion"


def mirrors_the_files(folder: Path, fresh: Path) -> bool:
    fresh.mkdir()
    for path in [folder / "transit.toml", *folder.glob("*.csv")]:
        shutil.copy(path, fresh)
    tables = ["staging.crashes", "staging.trips", "features.crash_features", "marts.rejected_rows"]

    def contents(where: Path) -> list:
        with built(where, *(table.partition(".")[2] for table in tables)) as con:
            return [con.execute(f"from {table} order by file, line").fetchall() for table in tables]

    return contents(folder) == contents(fresh)


def main(gate_calls: list) -> None:
    with scratch() as root:
        scenario = Scenario(901, days=365, start=MONTHS[0].start_time.date(), sources=("trips",))
        write_operator(root, scenario)
        trips, folder = pd.read_csv(root / "trips.csv", dtype=str), root / "project"
        folder.mkdir()
        (folder / "transit.toml").write_text(SETTINGS)
        project, scoring_s, drifted, refused = open_project(folder), {}, [], []
        for number, month in enumerate(MONTHS, 1):
            deliver(folder, number, trips)
            newest = folder / f"crashes-{month}.csv"
            if number == 3:
                refused.append(is_refused(folder, newest, b"Service unavailable\n"))
            if number == 6:
                last = folder / f"crashes-{MONTHS[number - 2]}.csv"
                refused.append(is_refused(folder, last, newest.read_bytes()))
            began = time.perf_counter()
            assert tick(folder, "score")
            scoring_s[number] = time.perf_counter() - began
            assert tick(folder, "retrain")
            with warehouse(project, read_only=True) as con:
                checks = [check for state in read_states(con).values() for check in state.checks]
            if any(c.name in ("drift", "unseen_categories") and not c.passed for c in checks):
                drifted.append(number)

        versions = [version for study in STUDIES for version in Registry(project, study).versions()]
        right = [
            version.tags["winner"] == by_the_rules(*call.args, **call.kwargs)
            for version, call in zip(
                sorted(versions, key=lambda version: version.created_at), gate_calls, strict=True
            )
        ]
        show("months with drift", str(drifted), f"first in {SHIFT_MONTH}")
        show("a broken and an overwritten file are refused", str(all(refused)), "True")
        show(
            "gate decisions that a second working agrees with",
            f"{sum(right)} of {len(right)}",
            "all",
        )
        show(
            "tables equal a build from nothing",
            str(mirrors_the_files(folder, root / "new")),
            "True",
        )
        second, last = scoring_s[2], scoring_s[len(MONTHS)]
        figure = f"{last / second:.2f} ({last:.1f} s, {second:.1f} s)"
        show("the last month's scoring run over month 2's", figure, "≤ 1.5")


if __name__ == "__main__":
    with patch.object(gate, "decide", wraps=gate.decide) as decide:
        main(decide.call_args_list)
