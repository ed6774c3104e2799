"""A chart, described once. The page draws it with Plotly, and MLflow and Dagster get a PNG."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9", "#000000", "#F0E442")
GREY = "#8a8f98"
# Light to dark, so that it also reads in print.
RAMP = ("#fde7a9", "#f5a142", "#d0452f", "#7a1350", "#24063a")
_RANKS_ON_MAP = 5

Values = Any
"""A list, array or pandas series of numbers, texts or local times. Unknowns break a line."""


@dataclass(frozen=True)
class Series:
    kind: Literal["line", "points", "bars", "row_bars", "strip", "heatmap"]
    """`row_bars` and a `strip` of points lie flat, with names in `y` and the first at the top."""
    x: Values
    y: Values
    name: str = ""
    """Its entry in the legend; none if empty."""
    shade: Values = None
    """Numbers to colour by: one for each point, or a heatmap's cells by row."""
    hover: Values = None
    """A text for each point."""
    colour: str | None = None
    size: Values = None
    """A line's width, or the points' diameter (one, or one for each), in pixels."""
    dashed: bool = False
    labels: Values = None
    """A text to print on each bar or cell, or beside each point of a map."""


@dataclass(frozen=True)
class Chart:
    title: str
    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    shade_label: str = ""
    caption: str = ""
    """How to read it."""
    stacked: bool = False
    is_map: bool = False
    """x is longitude and y latitude: draw it to scale, without axes."""
    is_by_clock: bool = False
    """x is hours since midnight: show it as a time of day."""
    wide: bool = False
    """Take the page's whole width, where two charts would otherwise share it."""

    @property
    def is_blank(self) -> bool:
        """It would show nothing: a line needs two points."""
        return all(len(each.x) < (2 if each.kind == "line" else 1) for each in self.series)

    def as_plain(self) -> dict[str, Any]:
        """As JSON can hold it, such as in a step's facts."""
        series = [
            {name: plain(value) for name, value in vars(each).items() if value is not None}
            for each in self.series
        ]
        return {**vars(self), "series": series}

    @classmethod
    def from_plain(cls, stored: dict[str, Any]) -> "Chart":
        return cls(**{**stored, "series": [Series(**series) for series in stored["series"]]})


def plain(values: Values) -> Any:
    """Lists of numbers with no needless digits, of texts, and of local times as ISO text."""
    import numpy as np
    import pandas as pd

    if values is None or np.isscalar(values):
        return values.item() if isinstance(values, np.generic) else values
    if isinstance(values, list) and all(isinstance(value, str) for value in values):
        return values
    array = np.asarray(values)
    if array.dtype.kind in "iu":
        return array.tolist()
    if array.dtype.kind == "f":
        return _plain_numbers(array.astype(float))
    if array.ndim == 2:
        return [plain(row) for row in array]
    column = pd.Series(values).infer_objects()
    if column.dtype.kind == "f":
        return _plain_numbers(column.to_numpy(float, na_value=np.nan))
    if column.dtype.kind == "M":
        column = column.dt.strftime("%Y-%m-%dT%H:%M")
    elif column.dtype.kind not in "iu":
        column = column.map(str, na_action="ignore")
    return column.to_numpy(object, na_value=None).tolist()


def _plain_numbers(numbers: Any) -> Any:
    import numpy as np

    is_known = np.isfinite(numbers)
    # A hundred-thousandth of the range is finer than any screen, however far it is zoomed.
    if is_known.any() and (spread := np.ptp(numbers[is_known])) > 0:
        numbers = numbers.round(int(5 - np.log10(spread)))
    known = np.where(is_known, numbers, 0)
    # "12" is shorter than "12.0".
    is_whole = np.abs(known).max(initial=0) < 2**53 and (known == known.round()).all()
    shown = known.astype(int if is_whole else float).astype(object)
    shown[~is_known] = None
    return shown.tolist()


def ranks_on_map(longitudes: Values, latitudes: Values, names: Values) -> Series:
    """The first few places' ranks, each beside its dot."""
    x, y, hover = (list(values[:_RANKS_ON_MAP]) for values in (longitudes, latitudes, names))
    ranks = [str(rank + 1) for rank in range(len(x))]
    return Series("points", x, y, hover=hover, colour="#00000000", labels=ranks)


def diagonal(name: str, high: float = 1.0, low: float = 0.0) -> Series:
    """The line on which x equals y."""
    return Series("line", [low, high], [low, high], name, colour=GREY, dashed=True, size=1)
