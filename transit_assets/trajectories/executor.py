"""Where service days are computed: on this machine's threads, or on a Dask cluster."""

import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from transit_assets.errors import SettingError, TransitError
from transit_assets.warehouse.resources import code_version

Key = TypeVar("Key")
Result = TypeVar("Result")

MOST_THREADS = 4
"""One process reads and writes for them all, and keeps no more than this busy."""
THREADS = min(os.cpu_count() or 1, MOST_THREADS)
CONNECT_S = 5
WORKERLESS_S = 60
OR_LOCALLY = "or remove `dask` under [compute] in transit.toml to run on this machine."


@dataclass(frozen=True)
class _Workers:
    executor: Executor
    in_flight: int
    check: Callable[[], None] = lambda: None
    """Raises if waiting any longer is of no use."""


def computed(
    work: Callable[..., Result], jobs: Iterable[tuple[Key, tuple[Any, ...]]], dask: str | None
) -> Iterator[tuple[Key, Result]]:
    """Each job's key and result, in order. Jobs are read only as there is room for them."""
    waiting: deque[tuple[Key, Future[Result]]] = deque()

    def oldest(workers: _Workers) -> tuple[Key, Result]:
        key, future = waiting.popleft()
        while wait([future], CONNECT_S).not_done:
            workers.check()
        return key, future.result()

    with ExitStack() as stack:
        workers = None
        for key, arguments in jobs:
            workers = workers or stack.enter_context(_cluster(dask) if dask else _threads())
            waiting.append((key, workers.executor.submit(work, *arguments)))
            if len(waiting) >= workers.in_flight:
                yield oldest(workers)
        while workers and waiting:
            yield oldest(workers)


@contextmanager
def _threads() -> Iterator[_Workers]:
    with ThreadPoolExecutor(THREADS) as executor:
        yield _Workers(executor, THREADS + 1)


@contextmanager
def _cluster(address: str) -> Iterator[_Workers]:
    try:
        import distributed
    except ImportError:
        raise SettingError(
            'transit.toml, compute.dask: install Dask with `pip install "transit-assets[cluster]"`.'
        ) from None
    no_answer = TransitError(f"No Dask scheduler answers at {address}. Start it, {OR_LOCALLY}")
    try:
        client = distributed.Client(address, timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError):
        raise no_answer from None

    def check() -> None:
        if client.status != "running":
            raise no_answer
        try:
            client.wait_for_workers(1, timeout=WORKERLESS_S)
        except TimeoutError:
            raise TransitError(
                f"The Dask scheduler at {address} has no workers. Start some, {OR_LOCALLY}"
            ) from None

    with client, warnings.catch_warnings():
        # A day's pings go with their task, so that the scheduler can resend a dead worker's.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            check()
            _refuse_other_versions(client.run(code_version, on_error="return"))
            yield _Workers(
                client.get_executor(pure=False), sum(client.nthreads().values()) + 1, check
            )
        except distributed.KilledWorker:
            raise TransitError(
                f"Dask workers keep dying on one day's pings. Give each more memory, {OR_LOCALLY}"
            ) from None
        except (CancelledError, distributed.comm.CommClosedError):
            raise no_answer from None


def _refuse_other_versions(versions: dict[str, object]) -> None:
    for worker, version in versions.items():
        if version != code_version() and not isinstance(version, OSError):
            raise TransitError(
                f"The Dask worker at {worker} does not have this version of Transit Assets. "
                f"Install it there and restart the worker, {OR_LOCALLY}"
            )
