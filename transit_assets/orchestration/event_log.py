"""Dagster's SQLite event log, with its index and the latest run's file kept open.

Dagster's own makes an engine, connects and syncs to disk for each event, which takes most of the
time of a run that has little to do. The files are the same as Dagster's.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg
import sqlalchemy
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.sqlite.sqlite_event_log import INDEX_SHARD_NAME


class OpenEventLog(SqliteEventLogStorage):
    def __init__(self, base_dir: str, inst_data: Any = None) -> None:
        self._engines: dict[str, sqlalchemy.Engine] = {}
        super().__init__(base_dir, inst_data)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "OpenEventLog":
        return cls(inst_data=inst_data, **config_value)

    def store_event(self, event: dg.EventLogEntry) -> None:
        super().store_event(event)
        # The UI follows a run by watching this file, and the event is still in its write-ahead log.
        os.utime(self.path_for_shard(event.run_id))

    @contextmanager
    def _connect(self, shard: str) -> Iterator[sqlalchemy.Connection]:
        if shard not in self._initialized_dbs:
            with super()._connect(shard):  # makes its tables
                pass
        with self._db_lock, self._engine(shard).begin() as connection:
            yield connection

    def _engine(self, shard: str) -> sqlalchemy.Engine:
        if shard not in self._engines:
            for other in self._engines.keys() - {INDEX_SHARD_NAME}:
                self._engines.pop(other).dispose()
            address = self.conn_string_for_shard(shard)
            self._engines[shard] = sqlalchemy.create_engine(address, connect_args={"timeout": 60})
            sqlalchemy.event.listen(self._engines[shard], "connect", _sync_at_checkpoints)
        return self._engines[shard]

    def dispose(self) -> None:
        super().dispose()
        for engine in self._engines.values():
            engine.dispose()


def _sync_at_checkpoints(connection: Any, record: Any) -> None:
    """With a write-ahead log, a power cut can then lose the last events, but not the file."""
    connection.execute("pragma synchronous = normal")
