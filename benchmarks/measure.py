"""What the benchmarks share: timing a process, copying real data, and printing a figure."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.building import TRANSIT

REAL_DATA = Path(os.environ.get("TRANSIT_DATA", Path(__file__).parents[2] / "shared" / "data"))
SMALL = "--small" in sys.argv

# A child's peak memory starts from its parent's, so a small process stands between the two.
# The checks run in a second process, so it also adds up what all of them hold.
_WATCHER = """
import contextlib, os, psutil, subprocess, sys, threading, time
child, peak = subprocess.Popen(sys.argv[1:]), 0
def watch():
    global peak
    while True:
        time.sleep(0.25)
        with contextlib.suppress(psutil.Error):
            held = [p.memory_info() for p in psutil.Process().children(recursive=True)]
            shared = [getattr(memory, "shared", 0) for memory in held]
            peak = max(peak, sum(m.rss for m in held) - sum(shared) + max(shared, default=0))
threading.Thread(target=watch, daemon=True).start()
began = time.perf_counter()
_, status, usage = os.wait4(child.pid, 0)
peak = max(peak, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
print(f"\\n{time.perf_counter() - began} {usage.ru_utime + usage.ru_stime} {peak / 1e9}")
sys.exit(status != 0)
"""


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float
    peak_gb: float
    output: str


def measure(*command: object) -> Cost:
    """Run a command to its end, in a process of its own. Needs Linux or macOS."""
    done = subprocess.run(
        [sys.executable, "-c", _WATCHER, *map(str, command)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stdout[-3000:]}")
    output, _, usage = done.stdout.rstrip().rpartition("\n")
    return Cost(*map(float, usage.split()), output)


def transit(*words: object) -> Cost:
    return measure(*TRANSIT, *words)


@contextmanager
def scratch(real: str | None = None) -> Iterator[Path]:
    """An empty folder, or one with a copy of the named folder of real data."""
    with tempfile.TemporaryDirectory() as folder:
        for path in (REAL_DATA / real).iterdir() if real else ():
            shutil.copyfile(path, Path(folder) / path.name)
        yield Path(folder)


def show(what: str, figure: str, target: str = "") -> None:
    print(f"| {what} | {figure} | {target} |", flush=True)
