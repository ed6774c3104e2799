"""What a study's part of the report is made of. All text is plain: the page escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from transit_assets.report.charts import Chart

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Heading:
    text: str


Columns = Mapping[str, str | tuple[str, str]]
"""By a column's name, its header, or its header and the format of its numbers."""


@dataclass(frozen=True)
class Table:
    """Headers are shown as they are, so give them words and units. It can be saved as CSV."""

    title: str
    rows: "pd.DataFrame"
    formats: Mapping[str, str] = field(default_factory=dict)
    """A format for a column's numbers, such as `".1%"` or `",.0f"`."""
    caption: str = ""

    @classmethod
    def of(cls, title: str, rows: "pd.DataFrame", columns: Columns, caption: str = "") -> "Table":
        """Those of `columns` that the rows have any value for, under their headers."""
        shown = {
            name: (about, "") if isinstance(about, str) else about
            for name, about in columns.items()
            if name in rows and rows[name].count()
        }
        headed = rows[list(shown)].set_axis([header for header, _ in shown.values()], axis=1)
        return cls(title, headed, dict(shown.values()), caption)


@dataclass(frozen=True)
class Fold:
    """Closed until the reader opens it."""

    title: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Picker:
    """Shows the choice that the reader picks from a list, and draws no other's charts."""

    label: str
    choices: Mapping[str, Sequence["Block"]]


@dataclass(frozen=True)
class Widget:
    """A study's own control. `script` is the body of a function of `element` and `data`."""

    script: Path
    data: Any


Block = str | Heading | Table | Chart | Fold | Picker | Widget
"""A `str` is a paragraph."""


@dataclass(frozen=True)
class Findings:
    """A study's section. The three lists of sentences also go on the report's first screen."""

    answer: str
    """A sentence or two that answer the study's question."""
    blocks: Sequence[Block] = ()
    changes: Sequence[str] = ()
    """What changed since last month, or why that cannot be told."""
    actions: Sequence[str] = ()
    """What to act on."""
    cautions: Sequence[str] = ()
    """What not to trust."""

    @classmethod
    def unanswered(cls, why: str) -> "Findings":
        """Of a study with too little data. `why` says what is needed, on the first screen too."""
        return cls(why, cautions=[why])
