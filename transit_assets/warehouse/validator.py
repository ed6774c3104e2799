"""Great Expectations in a process of its own, so that its seconds of loading hold up nothing."""

import atexit
import gc
import os
import pickle
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from transit_assets.errors import TransitError

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.warehouse.contracts import Contract

_ONE_AT_A_TIME = threading.Lock()


@cache
def start() -> "subprocess.Popen[bytes]":
    """Call it early: the process loads on another core while the first files are read."""
    atexit.register(stop)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )


def stop() -> None:
    if start.cache_info().currsize:
        with suppress(OSError), start() as process:
            process.kill()
        start.cache_clear()


def unmet(table: "Contract", rows: "pd.DataFrame") -> list[str]:
    """A sentence for each expectation of the table that these rows fail."""
    with _ONE_AT_A_TIME:
        process = start()
        assert process.stdin and process.stdout
        try:
            pickle.dump((table, rows), process.stdin)
            process.stdin.flush()
            problems: list[str] = pickle.load(process.stdout)
        except BaseException as error:
            stop()  # or its late reply would answer the next request
            if isinstance(error, EOFError | OSError):
                raise TransitError(
                    f"Great Expectations stopped while checking {table.name}, so the last good "
                    "table was kept. Run again. If it recurs, this shows whether it loads: "
                    f'{sys.executable} -c "import great_expectations"'
                ) from None
            raise
    return problems


def _answer() -> None:
    """Until the requests end, as they do when their sender dies."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    gc.disable()
    from transit_assets.warehouse import suites

    gc.freeze()
    gc.enable()
    while True:
        pickle.dump(suites.unmet(*pickle.load(sys.stdin.buffer)), replies)
        replies.flush()


if __name__ == "__main__":
    _answer()
