"""A step builds one or more tables. Orchestration makes each step a Dagster asset."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING, Any, TypeAlias

from transit_assets.project import Project
from transit_assets.warehouse import sql
from transit_assets.warehouse.contracts import contract
from transit_assets.warehouse.database import Connection, add_rows, columns_of, has_table

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    Rows: TypeAlias = pd.DataFrame | pa.Table | sql.Sql


@dataclass(frozen=True)
class RunOptions:
    budget_s: float | None = None
    """For one study's sweep and final fits; None leaves it to the settings."""
    retrain: bool = False
    """Start again from a first fit, though the data is as it was."""
    accept_loss: bool = False
    """Let a source lose dates that it had."""


@dataclass(frozen=True)
class Built:
    """What a step has to say once its tables are written."""

    notes: Sequence[str] = ()
    """Sentences for the run's summary and the asset's page; they stand until the next build."""
    warnings: Sequence[str] = ()
    """Sentences on what not to trust; they also head the report."""
    alerts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Warnings by the name of the step's watch that they fail."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Files to write once the checks pass, by their path within the project folder."""
    needs: Sequence[str] = ()
    """Such paths that it wrote itself. If one of them or of `files` is lost, it runs again."""
    new_rows: Mapping[str, str] = field(default_factory=dict)
    """For a table that was only added to, a SQL condition for the rows still to be checked."""
    parts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For a mart that grows at its end, a SQL condition for each part in turn, and a fingerprint
    of its rows. The export is then written again only from the first part that has changed."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Anything JSON can hold, for later steps (`Build.facts`) and this step's next build."""
    version: str | None = None
    """Changes exactly when the outputs do. By default they change with the inputs."""


@dataclass(frozen=True)
class Build:
    """What a step works with. All that it writes is one transaction, kept if the checks pass."""

    project: Project
    con: Connection
    tables: frozenset[str]
    """The tables that this project has. `ref()` of any other is a table with no rows."""
    options: RunOptions = RunOptions()
    say: Callable[[str], None] = lambda progress: None
    from_scratch: bool = True
    """The step's code or settings are not those of its last build, so it may reuse nothing."""
    facts: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """`Built.facts` of the last good build of each input, and of this step, by output name."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """The optional inputs that had too little data, and why."""
    sources: tuple[str, ...] = ()
    """The configured sources that the step stands on, however far back."""
    _found: set[str] = field(default_factory=set)
    """A step may ask for a table once for each day, and DuckDB lists them all to answer."""

    def has(self, name: str) -> bool:
        if name in self.tables - self._found and has_table(self.con, contract(name).relation):
            self._found.add(name)
        return name in self._found

    def ref(self, name: str) -> str:
        return contract(name).relation if self.has(name) else f"({contract(name).no_rows})"

    def render(self, template: str, /, **values: object) -> sql.Sql:
        return sql.render(template, self.ref, **values)

    def query(self, template: str, /, **values: object) -> "pd.DataFrame":
        return self.con.execute(self.render(template, **values)).df()

    def read(self, name: str) -> "pd.DataFrame":
        return self.con.execute(f"from {self.ref(name)}").df()

    def write(self, name: str, rows: "Rows") -> None:
        """Replace a table. Its contract gives the columns' order and types."""
        with self._typed(name, rows) as select:
            self.con.execute(f"create or replace table {contract(name).relation} as {select}")

    def append(self, name: str, rows: "Rows") -> None:
        """Add rows to a table, and any column of theirs that it lacks."""
        with self._typed(name, rows) as select:
            add_rows(self.con, contract(name).relation, select)

    @contextmanager
    def _typed(self, name: str, rows: "Rows") -> Iterator[str]:
        if not isinstance(rows, str):
            self.con.register("new_rows", rows)
        given = f"(\n{rows}\n)" if isinstance(rows, str) else "new_rows"
        table = contract(name)
        columns = [f'"{n}"::{c.sql_type} as "{n}"' for n, c in table.columns.items()]
        if table.other_columns:
            others = [c for c in columns_of(self.con, given) if c not in table.columns]
            columns += map(sql.identifier, others)
        yield f"select {', '.join(columns)} from {given}"
        self.con.unregister("new_rows")


@dataclass(frozen=True)
class Step:
    outputs: tuple[str, ...]
    """Tables with a contract, `raw_SOURCE`, or names of other things, such as a champion."""
    inputs: tuple[str, ...]
    """Other steps' outputs. Those that this project lacks are ignored."""
    build: Callable[[Build], Built | None]
    settings: object = None
    """Whatever else the outputs depend on. The step runs again when its `repr` changes."""
    description: str = ""
    """Needed for outputs that have no contract."""
    optional: tuple[str, ...] = ()
    """Further inputs, which may have been skipped for too little data."""
    always: bool = False
    """It reads something outside the warehouse, so it runs each time and gives a `version`."""
    trains: bool = False
    """`transit score` leaves it out."""
    gathers: bool = False
    """It reads its inputs as they stand, and ends any run that includes one of them."""
    streams: bool = False
    """It works a part at a time. DuckDB gets less memory, since it would fill any more with the
    parts that are done."""
    loads: tuple[str, ...] = ()
    """Modules that it is slow to import. They load while one of its inputs is built."""
    watches: Mapping[str, str] = field(default_factory=dict)
    """The name and meaning of each check that only warns. `Built.alerts` answers them."""

    @property
    def name(self) -> str:
        return self.outputs[0]

    @property
    def reads(self) -> tuple[str, ...]:
        return (*self.inputs, *self.optional)


def sql_step(name: str, **values: object) -> Step:
    """The step that builds table `name` from `dbt_like_sql/LAYER/NAME.sql`."""
    template = sql.model(name)
    return Step(
        outputs=(name,),
        inputs=sql.refs(template),
        build=lambda build: build.write(name, build.render(template, **values)),
        settings=values,
    )


def with_inputs(steps: Sequence[Step], wanted: Iterable[str]) -> list[Step]:
    """The steps that make the wanted outputs and all that those read, each after its inputs."""
    makers = {output: step for step in steps for output in step.outputs}
    inputs: dict[str, list[str]] = {}
    waiting = [makers[name] for name in wanted]
    while waiting:
        step = waiting.pop(0)
        if step.name not in inputs:
            read = [makers[name] for name in step.reads if name in makers]
            inputs[step.name] = [maker.name for maker in read]
            waiting += read
    return [makers[name] for name in TopologicalSorter(inputs).static_order()]
