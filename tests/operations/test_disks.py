"""Trouble with files, on a small file system of the test's own where one may be mounted."""

import errno
import shutil
import subprocess
import sys
import threading
from datetime import date
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from tests.building import TRANSIT, exported, transit, write_crashes


@pytest.fixture
def behind(trained_crashes):
    """A project with ten new crashes to score."""
    write_crashes(trained_crashes, 10, date(2024, 1, 1), date(2024, 1, 2))
    return trained_crashes


@pytest.fixture
def mounted(behind, tmp_path):
    (disk := tmp_path / "disk").mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=100m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(command).returncode:
        pytest.skip("no file system can be mounted here")
    try:
        yield shutil.copytree(behind, disk / "project")
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def catches_up(folder):
    assert len(exported(folder, "crash_severity_scores")) in (3_000, 3_010)
    transit(folder, "score")
    scores = exported(folder, "crash_severity_scores")
    assert len(scores) == scores["crash_id"].nunique() == 3_010


@pytest.mark.parametrize("free_kb", [0, 1_100, 2_000, 3_500])
def test_a_full_disk_is_named_wherever_the_run_meets_it(mounted, free_kb):
    filler = mounted.parent / "filler"
    filler.write_bytes(bytes(shutil.disk_usage(mounted).free - 1_000 * free_kb))
    done = subprocess.run([*TRANSIT, "score", "-C", mounted], capture_output=True, text=True)
    assert done.returncode == 1 and "The disk is full" in done.stderr, done.stderr
    assert "Traceback" not in done.stderr
    filler.unlink()
    catches_up(mounted)


def test_a_read_only_folder_is_named(mounted):
    subprocess.run(["mount", "-o", "remount,ro", mounted.parent], check=True)
    assert "Check that the project folder is writable" in transit(mounted, "score", status=1)
    assert "3000" in transit(mounted, "sql", "select count(*) from crash_severity_scores")
    subprocess.run(["mount", "-o", "remount,rw", mounted.parent], check=True)
    catches_up(mounted)


def test_a_file_that_is_still_being_written_is_named(behind):
    path, finished = behind / "crashes-2024-01-01.csv", threading.Event()

    def trickle():
        with path.open("ab", buffering=0) as stream:
            while not finished.is_set():
                stream.write(b"\n")

    whole = path.read_bytes()
    (writer := threading.Thread(target=trickle)).start()
    try:
        assert "still being written" in transit(behind, "score", status=1)
    finally:
        finished.set()
        writer.join()
    path.write_bytes(whole)
    catches_up(behind)


def test_an_export_that_windows_holds_open_is_named(behind, monkeypatch):
    def replace(path, target, replace=Path.replace):
        if target.name == "crash_severity_scores.parquet":
            raise PermissionError(errno.EACCES, "Access is denied")
        return replace(path, target)

    with monkeypatch.context() as windows:
        windows.setattr(Path, "replace", replace)
        assert "another program holds it open" in transit(behind, "score", status=1)
    catches_up(behind)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot replace an open file")
def test_elsewhere_its_reader_keeps_the_old_export(behind):
    with (behind / "exports" / "crash_severity_scores.parquet").open("rb") as held:
        catches_up(behind)
        assert len(pd.read_parquet(held)) == 3_000


def test_a_warehouse_that_another_program_holds_is_named(behind):
    with duckdb.connect(behind / "warehouse.duckdb"):
        done = subprocess.run([*TRANSIT, "score", "-C", behind], capture_output=True, text=True)
    assert done.returncode == 1 and "If another program has it open" in done.stderr
    catches_up(behind)
