"""A champion behind `mlflow models serve`, and rows to ask it about."""

import io
import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import psutil

from transit_assets.studies import open_project
from transit_assets.warehouse.database import warehouse


def free_port() -> int:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def served(model: str, folder: Path) -> Iterator[str]:
    port = free_port()
    command = f"mlflow models serve -m {model} --env-manager local -p {port}"
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder}/mlruns/mlflow.db",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    server = psutil.Popen(
        [sys.executable, "-m", *command.split()],
        env=environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        for _ in range(400):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.25)
        yield f"http://127.0.0.1:{port}/invocations"
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()


def ask(address: str, rows: pd.DataFrame) -> tuple[pd.DataFrame, float]:
    body = (
        f'{{"dataframe_split": {rows.to_json(orient="split", index=False, double_precision=15)}}}'
    )
    request = urllib.request.Request(address, body.encode(), {"Content-Type": "application/json"})
    began = time.perf_counter()
    with urllib.request.urlopen(request) as reply:
        return pd.DataFrame(json.load(reply)["predictions"]), time.perf_counter() - began


def samples(folder: Path, study: str, count: int = 20) -> pd.DataFrame:
    """Rows of a simulated project that the study's champion takes."""
    if study.startswith("crash"):
        files = sorted(folder.rglob("crashes-*.csv"))
        rows = pd.concat(map(pd.read_csv, files))
    else:
        query = {
            "trip_time": "select route_id, direction_id, departs_at as actual_trip_start "
            "from marts.trip_time_forecasts",
            "driver_risk": "from features.driver_risk_features",
        }[study]
        with warehouse(open_project(folder), read_only=True) as con:
            rows = pd.read_csv(
                io.StringIO(con.sql(f"{query} order by all").df().to_csv(index=False))
            )
    return rows.sample(count, replace=count > len(rows), random_state=0).reset_index(drop=True)
