"""Every benchmark in turn, each in a process of its own: `python -m benchmarks [--small]`."""

import subprocess
import sys

NAMES = "ingest crash_severity crash_network stop_visits route_health trip_time driver_risk"

failed = []
for name in [*NAMES.split(), "demo", "interfaces", "year", "kills"]:
    print(f"\n## {name}\n\n| what | figure | target |\n|---|---|---|", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:]]).returncode:
        failed.append(name)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)
