"""Opening DuckDB: the project's warehouse under its lock, or a scratch database in memory."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

import duckdb
import filelock

from transit_assets.errors import TransitError
from transit_assets.project import Project
from transit_assets.warehouse.sql import identifier, literal

Connection = duckdb.DuckDBPyConnection

FORMAT_VERSION = 1
SCHEMAS = ("raw", "staging", "features", "marts", "history", "meta")


def connect(timezone: str, path: str = ":memory:", *, read_only: bool = False) -> Connection:
    """A connection whose dates and hours are local to `timezone`, and which downloads nothing."""
    con = duckdb.connect(path, read_only, config={"autoinstall_known_extensions": False})
    con.execute(f"set global timezone = {literal(timezone)}; set enable_progress_bar = false")
    return con


@contextmanager
def locked(project: Project, say: Callable[[str], None]) -> Iterator[None]:
    """Be the one process that uses the warehouse or writes the registry.

    The operating system drops the lock when its holder dies, so a killed run leaves none.
    """
    project.workings.mkdir(exist_ok=True)
    lock, holder = filelock.FileLock(project.workings / "lock"), project.workings / "holder"
    try:
        lock.acquire(timeout=0.2)
    except filelock.Timeout:
        who = holder.read_text(encoding="utf-8") if holder.exists() else "another run"
        say(f"Waiting for {who} to finish.")
        lock.acquire()
    try:
        program, *words = sys.argv
        who = f"`transit {' '.join(words)}`" if "transit" in program else "a Dagster run"
        since = datetime.now().strftime("%H:%M:%S")
        holder.write_text(f"{who} (process {os.getpid()}, since {since})", encoding="utf-8")
        yield
    finally:
        lock.release()


@contextmanager
def warehouse(project: Project, *, read_only: bool = False) -> Iterator[Connection]:
    """The project's warehouse. Hold `locked` around it: even a reader blocks a writer."""
    project.workings.mkdir(exist_ok=True)
    try:
        con = connect(project.timezone, str(project.warehouse), read_only=read_only)
    except duckdb.IOException as error:
        raise TransitError(
            f"{project.warehouse} cannot be opened. If another program has it open, close that "
            f"and run again. ({error})"
        ) from None
    with con:
        limit_memory(con, project)
        _check_format(con)
        if not read_only:
            _lay_out(con)
        yield con


def limit_memory(con: Connection, project: Project, share: float = 1) -> None:
    con.execute(f"set memory_limit = '{project.settings.compute.memory_gb * share}GB'")


def has_table(con: Connection, relation: str) -> bool:
    query = "select 1 from duckdb_tables() where schema_name || '.' || table_name = ?"
    return bool(con.execute(query, [relation]).fetchall())


def columns_of(con: Connection, relation: str) -> dict[str, str]:
    """Each column's name and SQL type."""
    return {row[0]: row[1] for row in con.execute(f"describe from {relation}").fetchall()}


def add_rows(con: Connection, relation: str, select: str) -> None:
    """Insert by name, first making the table or any column that it lacks."""
    con.execute(f"create table if not exists {relation} as from ({select}) limit 0")
    known = columns_of(con, relation)
    for column, kind in columns_of(con, f"({select})").items():
        if column not in known:
            con.execute(
                f"alter table {relation} add column if not exists {identifier(column)} {kind}"
            )
    con.execute(f"insert into {relation} by name {select}")


def _check_format(con: Connection) -> None:
    if has_table(con, "meta.format"):
        [(stored,)] = con.execute("select version from meta.format").fetchall()
        if stored > FORMAT_VERSION:
            raise TransitError(
                f"warehouse.duckdb has format {stored}, from a newer Transit Assets; this one "
                f"reads up to format {FORMAT_VERSION}. Upgrade Transit Assets. Nothing was changed."
            )


def _lay_out(con: Connection) -> None:
    con.begin()
    for schema in SCHEMAS:
        con.execute(f"create schema if not exists {schema}")
    con.execute(f"create table if not exists meta.format as select {FORMAT_VERSION} as version")
    con.execute("create table if not exists meta.steps (name varchar, state json)")
    con.execute("create table if not exists meta.sections (study varchar, content varchar)")
    con.commit()
