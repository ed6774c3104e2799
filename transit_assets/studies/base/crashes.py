"""What the two crash studies share: the levels, the feature table, and which columns are usable."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from transit_assets.errors import SettingError
from transit_assets.ingest.reader import Reader
from transit_assets.ingest.steps import source_steps
from transit_assets.project import Project
from transit_assets.studies.base.modeled import ModelSettings
from transit_assets.warehouse import sql
from transit_assets.warehouse.contracts import contract
from transit_assets.warehouse.steps import Build, Step, sql_step

if TYPE_CHECKING:
    import pandas as pd

    from transit_assets.modeling.model import Model
    from transit_assets.modeling.task import Features
    from transit_assets.studies.base.scoring import SourceScorer

LEVELS_FROM_COUNTS = ["damage only", "injury", "fatal"]
NOT_FEATURES = ("crash_id", "crash_key", "row_key", "file", "line", "occurred_at", "severity")
RESTATES = "It restates the outcome."
HISTORY = ("calendar", "crash_place_history", "crash_recent_mix")
INPUTS = ("crash_features", "crashes", *HISTORY)
"""What `crash_rows` and `crash_scorer` read."""
_PLAIN_NAMES = {
    "occurred_hour": "the hour",
    "occurred_in_rush_hour": "rush hour",
    "occurred_weekday": "the weekday",
    "occurred_on_weekend": "the weekend",
    "occurred_on_holiday": "a holiday",
    "occurred_month": "the month",
    "occurred_season": "the season",
    "place_share_above_mildest": "the spot's earlier share above the mildest level",
    "place_share_worst": "the spot's earlier share at the worst level",
    "place_share_of_crashes": "the spot's share of earlier crashes",
    "area_share_above_mildest": "the area's earlier share above the mildest level",
    "area_share_worst": "the area's earlier share at the worst level",
}


class CrashSeverity(ModelSettings):
    levels: list[str] | None = Field(None, min_length=2, max_length=12)
    """The values of `severity`, mildest first. Without it, `killed` and `injured` give damage
    only, injury and fatal."""
    exclude: list[str] = Field(default_factory=list)
    """Columns to leave out of both crash studies."""
    include: list[str] = Field(default_factory=list)
    """Columns to keep, though they look like ids or seem to restate the outcome."""
    rush_hours: list[Annotated[int, Field(ge=0, le=23)]] = Field(
        [7, 8, 9, 16, 17, 18], min_length=1
    )
    """The local hours of a working day that count as rush hour."""
    balance: list[Annotated[str, Field(pattern="^(none|weights|oversample)$")]] = Field(
        ["none", "weights", "oversample"], min_length=1
    )
    """The ways to balance the levels that the sweep may choose from. Name one to force it."""
    reasons: NonNegativeInt = 500
    """How many of the newest rows get their reasons in words."""
    hotspot_radius_m: float = Field(100, ge=10, le=50_000)
    """Crashes this near a place's centre count for it."""
    hotspot_months: PositiveInt = 36
    """Places are ranked by this many of the latest months."""
    hotspot_weights: list[NonNegativeFloat] | None = None
    """What a crash of each level counts for. By default from 1 to 13; 1, 5 and 13 for three."""
    hotspot_name: list[str] = Field(default_factory=list)
    """The columns that name a place. By default, the one that tells places apart best."""

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if len({level.casefold() for level in self.level_names}) < len(self.level_names):
            raise ValueError("levels lists a level twice.")
        if self.hotspot_weights and len(self.hotspot_weights) != len(self.level_names):
            raise ValueError("hotspot_weights needs one number for each level.")
        return self

    @property
    def level_names(self) -> list[str]:
        return self.levels or LEVELS_FROM_COUNTS

    @property
    def shift_columns(self) -> list[str]:
        return [f"recent_shift_{rank}" for rank in range(1, len(self.level_names) + 1)]


def crash_steps(project: Project) -> list[Step]:
    """From the files to `crash_features`."""
    levels = project.section(CrashSeverity).levels
    values = _sql_values(project)
    return [
        *source_steps(project, "crashes", answers={"severity": levels} if levels else {}),
        *(
            sql_step(name, **values)
            for name in (
                "graded_crashes",
                "crash_place_history",
                "crash_recent_mix",
                "crash_features",
            )
        ),
    ]


def crash_rows(build: Build, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """The rows of `crash_features` that have a level, in the files' order.

    With `columns`, only those and the ones that identify a row.
    """
    wanted = dict.fromkeys([*NOT_FEATURES, *(columns or ())])
    rows = build.query(
        "select {{ columns | sql }} from {{ ref('crash_features') }} "
        "where severity is not null order by file, line",
        columns="*" if columns is None else ", ".join(map(sql.identifier, wanted)),
    )
    if rows.empty and build.project.section(CrashSeverity).levels:
        raise SettingError(
            "transit.toml, crash_severity.levels: killed and injured give three levels. "
            "Name three, or remove the line."
        )
    if rows.empty:
        found = build.query(
            "select distinct severity from {{ ref('crashes') }} order by all limit 12"
        )
        raise SettingError(
            "transit.toml: add levels = […] under [crash_severity], with the severity column's "
            f"values, mildest first. They include: {', '.join(found['severity'].dropna())}."
        )
    return rows


def named_columns(build: Build, names: Iterable[str], setting: str) -> list[str]:
    """The columns of `crash_features` that a setting names, by their name or ours."""
    reader = Reader.of(build, "crashes")
    return [name if name in _derived() else reader.staged_name(name, setting) for name in names]


def usable_columns(build: Build, training_rows: pd.DataFrame) -> Features:
    """All but the excluded, ids, near-unique text and columns that restate the outcome."""
    from transit_assets.modeling import guard
    from transit_assets.modeling.levels import Levels
    from transit_assets.modeling.task import Features

    settings = build.project.section(CrashSeverity)
    excluded = named_columns(build, settings.exclude, "crash_severity.exclude")
    included = named_columns(build, settings.include, "crash_severity.include")
    rows = training_rows.sort_values("occurred_at", kind="stable")
    columns = rows.drop(
        columns=[*NOT_FEATURES, *settings.shift_columns, *excluded], errors="ignore"
    )
    left_out = guard.date_proxies(columns, rows["occurred_at"]) | guard.useless(columns)
    ranks = Levels("severity", settings.level_names).labels(rows)
    # What we derive from dates and earlier crashes cannot hold this crash's outcome.
    users = columns.drop(
        columns=[name for name in columns if name in left_out or name in _derived()]
    )
    restating = guard.restating(users, ranks, settings.level_names)
    left_out |= {name: f"{RESTATES} {how}" for name, how in restating.items()}
    left_out |= guard.copies(users.drop(columns=list(restating)))
    left_out = {name: why for name, why in left_out.items() if name not in included}
    return Features(
        [name for name in columns if name not in left_out],
        {name: why for name, why in left_out.items() if name not in _derived()},
    )


def plain_name(column: str) -> str:
    """A feature as a reader is shown it. The user's own keep their names."""
    return _PLAIN_NAMES.get(column, column)


def _derived() -> list[str]:
    return list(contract("crash_features").columns)


def crash_scorer(kind: type[SourceScorer], build: Build, model: Model) -> Any:
    """A scorer of that class, for rows shaped like the user's crash files."""
    values = _sql_values(build.project)
    queries = {n: sql.render(sql.model(n), **values) for n in ("graded_crashes", "crash_features")}
    history = {name: f"from {{{{ ref('{name}') }}}}" for name in HISTORY}
    return kind.of(build, model, Reader.of(build, "crashes"), "crashes", queries, history)


def _sql_values(project: Project) -> dict[str, object]:
    settings = project.section(CrashSeverity)
    return {
        "levels": settings.level_names,
        "has_own_levels": settings.levels is not None,
        "rush_hours": settings.rush_hours,
        "is_southern": _is_southern(project.timezone),
        # About 200 m, 5 km and 200 km.
        "squares_per_degree": [500.0, 20.0, 0.5],
    }


def _is_southern(timezone: str) -> bool:
    """For the season of a crash that has no latitude."""
    zones = (files("tzdata") / "zoneinfo" / "zone.tab").read_text(encoding="utf-8").splitlines()
    return any(line[3] == "-" for line in zones if line.split("\t")[2:3] == [timezone])
