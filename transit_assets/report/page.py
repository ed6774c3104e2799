"""Blocks as HTML, and a whole page as one file that opens offline."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cache
from importlib.util import find_spec
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import jinja2

from transit_assets.report.blocks import Block, Table
from transit_assets.report.charts import GREY, PALETTE, RAMP

_PARTS = Path(__file__).with_name("page_parts")
_LONGEST_UNBROKEN = 20
"""Characters. A column with a longer text may wrap."""
_SIGN_OF_ZERO = re.compile(r"^[+-](?=[0.]+%?$)")


@dataclass(frozen=True)
class Part:
    """A section of a page."""

    id: str
    title: str
    html: str
    """From `render_blocks`."""
    question: str = ""
    answer: str = ""
    notice: str = ""
    """Why it is missing or old."""


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    parts: Sequence[Part]
    alerts: Sequence[str] = ()
    summary: Mapping[str, Sequence[tuple[Part, str]]] = field(default_factory=dict)
    """The first screen: under each heading, sentences and the part that each comes from."""


def render_blocks(blocks: Sequence[Block]) -> str:
    return _templates().get_template("blocks.html").render(blocks=blocks)


def render_page(page: Page) -> bytes:
    library = ""
    if any("data-chart" in part.html for part in page.parts):
        plotly = find_spec("plotly")
        assert plotly and plotly.origin
        library = _text(Path(plotly.origin).parent / "package_data" / "plotly.min.js")
    html = (
        _templates()
        .get_template("page.html")
        .render(
            page=page,
            library=library,
            style=_text(_PARTS / "page.css"),
            script="".join(_text(_PARTS / name) for name in ("charts.js", "maps.js", "page.js")),
            colours={"palette": PALETTE, "ramp": RAMP, "grey": GREY},
        )
    )
    return html.encode()


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _columns(table: Table) -> list[dict[str, Any]]:
    """Each has a `kind` for the style sheet: `n` for numbers, `prose` for long texts, or none."""
    columns = []
    for name, column in table.rows.items():
        spec = table.formats.get(name)
        cells = [
            "" if is_unknown else _cell(value, spec)
            for value, is_unknown in zip(column.tolist(), column.isna().tolist(), strict=True)
        ]
        is_long = max(map(len, cells), default=0) > _LONGEST_UNBROKEN
        kind = "n" if column.dtype.kind in "iuf" else "prose" * is_long
        columns.append({"name": name, "kind": kind, "cells": cells})
    return columns


def _cell(value: object, spec: str | None) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case str():
            return value
        case _ if spec:
            # A small fall that rounds to nothing is not "-0".
            return _SIGN_OF_ZERO.sub("", format(value, spec)).removesuffix(".")
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        case date():
            return value.isoformat()
        case Integral():
            return f"{value:,}"
        case Real():
            return f"{value:,.0f}" if math.fabs(value) >= 1_000 else f"{value:.3g}"
    return str(value)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PARTS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    templates.globals.update(
        kind=lambda block: "text" if isinstance(block, str) else type(block).__name__.lower(),
        columns=_columns,
        read=_text,
    )
    return templates
