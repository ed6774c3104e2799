import os
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the commands are killed in forks")
def test_a_killed_run_score_or_rollback_loses_nothing():
    command = [sys.executable, "-m", "benchmarks.kills", "--small"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0 and "| 3 |" in done.stdout, done.stderr
