"""The project's Dagster instance, which the command line and `transit ui` share."""

import json
import tempfile
from contextlib import suppress
from pathlib import Path

import dagster as dg
import psutil

from transit_assets.project import Project

# Capturing each step's output would start four processes a step, and steps log by events.
_SETTINGS = """
telemetry: {enabled: false}
nux: {enabled: false}
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
"""
_EVENT_LOG = """
event_log_storage:
  module: transit_assets.orchestration.event_log
  class: OpenEventLog
  config:
    base_dir: {}
"""
_FILE = "dagster.yaml"
_PROCESS = "transit/process"


def home(project: Project) -> Path:
    """Made under another name at first, so that it is either whole or absent."""
    folder = project.workings / "dagster"
    project.workings.mkdir(exist_ok=True)
    # SQLite would call a full disk or a read-only folder no more than an I/O error.
    with tempfile.TemporaryFile(dir=project.workings) as probe:
        probe.write(bytes(1_000_000))
    with tempfile.TemporaryDirectory(dir=project.workings) as scratch:
        new, settings = Path(scratch) / "new", Path(scratch) / _FILE
        if not folder.exists():
            new.mkdir()
            (new / _FILE).write_text(_SETTINGS, encoding="utf-8")
            with dg.DagsterInstance.from_config(str(new)) as instance:
                instance.get_runs_count()
            with suppress(OSError):  # another run made it meanwhile
                new.rename(folder)
        # Written each time, since it names a folder that may have been moved or copied.
        runs = json.dumps(str(folder / "history" / "runs"), ensure_ascii=False)
        settings.write_text(_SETTINGS + _EVENT_LOG.format(runs), encoding="utf-8")
        with suppress(PermissionError):  # on Windows, another run is reading the same text
            settings.replace(folder / _FILE)
    return folder


def open_instance(project: Project) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(home(project)))


def process_tags() -> dict[str, str]:
    return {_PROCESS: _identity(psutil.Process())}


def end_killed_runs(instance: dg.DagsterInstance) -> None:
    """Dagster shows a killed run as in progress for ever."""
    status = dg.DagsterRunStatus
    unfinished = [status.NOT_STARTED, status.STARTING, status.STARTED, status.CANCELING]
    for run in instance.get_runs(dg.RunsFilter(statuses=unfinished)):
        if _PROCESS in run.tags and not _is_alive(run.tags[_PROCESS]):
            instance.report_run_failed(run, "Its process was killed, or the machine stopped.")


def _identity(process: psutil.Process) -> str:
    """With its start, since a process id is used again."""
    return f"{process.pid} {process.create_time():.0f}"


def _is_alive(identity: str) -> bool:
    pid, started = map(int, identity.split())
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 5 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
