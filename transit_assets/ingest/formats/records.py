"""JSON Lines, JSON arrays and GeoJSON. Nested keys become columns such as `position.latitude`."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from transit_assets.errors import DataError
from transit_assets.ingest import limits
from transit_assets.ingest.formats.decoding import whole_lines
from transit_assets.ingest.formats.realtime import is_feed, read_feeds
from transit_assets.ingest.formats.table import Request, TextTable, text_batch
from transit_assets.ingest.names import name_key, unique_names

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_BATCH_RECORDS = 50_000


def is_json(start: bytes) -> bool:
    return bool(re.match(rb'\s*(?:(?://|#|```).*\s+)?(\{\s*["}]|\[\s*[\[{\]])', start))


def read_json(first: bytes, pieces: Iterator[bytes], request: Request) -> TextTable:
    name = request.name
    pieces = itertools.chain([first], pieces)
    if re.match(rb"\s*\{[^\r\n]*\}[ \t]*[\r\n]\s*\{", first):
        blocks = whole_lines(pieces, name)
        if is_feed(_parsed(first.lstrip().splitlines()[0], name, strict=False)):
            lines = (line for block in blocks for line in block.splitlines() if line.strip())
            return read_feeds((_parsed(line, name) for line in lines), name)
        return _flattened(_lines(blocks, name), name, "JSON Lines")

    text = bytearray()
    for piece in pieces:
        text += piece
        if len(text) > limits.JSON_BYTES:
            raise DataError(
                f"{name} is one JSON document of over {limits.JSON_BYTES // limits.MB} MB, "
                "which is the limit. Save it as JSON Lines or CSV."
            )
    document = _parsed(bytes(text), name)
    if is_feed(document):
        return read_feeds([document], name)
    records = document if isinstance(document, list) else _records_in(document)
    if records and is_feed(records[0]):
        return read_feeds(records, name)
    is_map = bool(records) and isinstance(records[0], dict) and "geometry" in records[0]
    if is_map:
        records = [_feature(record) for record in records]
    texts = [json.dumps(record) for record in records]
    some = (texts[n : n + _BATCH_RECORDS] for n in range(0, len(texts), _BATCH_RECORDS))
    return _flattened(map(pa.array, some), name, "GeoJSON" if is_map else "JSON")


def _parsed(text: bytes, name: str, *, strict: bool = True) -> Any:
    _check_depth(pa.array([text.decode()]), name)
    try:
        return json.loads(text)
    except ValueError as error:
        if not strict:
            return None
        raise DataError(
            f"{name} is not valid JSON ({error}). If it is still being written, run again once "
            "it is complete."
        ) from None


def _check_depth(texts: pa.Array, name: str) -> None:
    opens = pc.add(pc.count_substring(texts, "{"), pc.count_substring(texts, "["))
    deep = texts.filter(pc.greater(opens, limits.JSON_DEPTH))
    marks = pc.replace_substring_regex(deep, _STRING + r'|[^][{}"]+', "")
    joined = pc.binary_join_element_wise(marks, "\n", "").to_pylist()
    codes = np.frombuffer("".join(joined).encode(), np.uint8)
    steps = np.isin(codes, list(b"[{")).astype(np.int8) - np.isin(codes, list(b"]}"))
    depth = np.cumsum(steps, dtype=np.int32)
    ends = np.flatnonzero(codes == ord("\n"))
    if len(ends):  # a line that is cut off must not deepen the next
        starts = np.r_[0, ends[:-1] + 1]
        deepest = np.maximum.reduceat(depth, starts) - np.r_[0, depth[ends[:-1]]]
        if deepest.max() > limits.JSON_DEPTH:
            raise DataError(
                f"{name} has JSON nested over {limits.JSON_DEPTH} levels deep, which is the "
                "limit. Export it with one flat record for each row."
            )


def _records_in(document: dict[str, Any]) -> list[Any]:
    """The list that an envelope such as {"features": […]} holds, or else the one record."""
    if isinstance(document.get("features"), list):
        return document["features"]
    lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    return max(lists, key=len, default=[document])


def _feature(feature: Any) -> Any:
    """A feature's properties, at its point or at the middle of its points."""
    if not isinstance(feature, dict):
        return feature
    properties = feature.get("properties", feature.get("attributes"))  # the second is ArcGIS's
    properties = properties if isinstance(properties, dict) else {}
    try:
        shape = feature["geometry"]
        points = np.array([shape["x"], shape["y"]] if "x" in shape else shape["coordinates"], float)
        east, north = points.reshape(-1, points.shape[-1])[:, :2].mean(axis=0).tolist()
    except (TypeError, KeyError, ValueError, IndexError, OverflowError):
        return {"latitude": None, "longitude": None} | properties
    place = {"latitude": north, "longitude": east}
    return place | {key: value for key, value in properties.items() if name_key(key) not in place}


def _lines(blocks: Iterable[bytes], name: str) -> Iterator[pa.Array]:
    for block in blocks:
        lines = pc.split_pattern(pa.array([block.decode().removesuffix("\n")]), "\n").flatten()
        _check_depth(lines, name)
        yield lines


def _flattened(blocks: Iterable[pa.Array], name: str, kind: str) -> TextTable:
    table = TextTable(name, [], [], [kind])
    paths: dict[tuple[str, ...], None] = {}

    def batches() -> Iterator[pa.Table]:
        line = 1
        with duckdb.connect() as con:
            for texts in blocks:
                numbers = np.arange(line, line + len(texts))
                line += len(texts)
                given = pa.table({"line": numbers, "text": pc.utf8_trim_whitespace(texts)})
                con.register("given", given.filter(pc.field("text") != ""))
                con.execute(
                    "create or replace table records as select line, case when json_valid(text) "
                    "and starts_with(text, '{') then text end as record from given"
                )
                paths.update(dict.fromkeys(_leaves(con, name)))
                limits.check_columns(name, len(paths))
                limits.check_cells(name, len(paths) * len(texts))
                yield _cells(con, list(paths), table)

    rest = batches()
    table.batches = itertools.chain(list(itertools.islice(rest, 1)), rest)  # fills the header
    return table


def _leaves(con: duckdb.DuckDBPyConnection, name: str) -> Iterator[tuple[str, ...]]:
    [(widest,)] = con.execute("select max(len(json_keys(record))) from records").fetchall()
    limits.check_columns(name, widest or 0)
    shapes = con.execute(
        "select json_structure(record) from records where record is not null "
        "group by all order by min(line)"
    )

    def walk(shape: Any, path: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        if isinstance(shape, dict):
            for key, inner in shape.items():
                yield from walk(inner, (*path, key))
        elif path:
            yield path

    for (shape,) in shapes.fetchall():
        yield from walk(json.loads(shape), ())


def _cells(
    con: duckdb.DuckDBPyConnection, paths: list[tuple[str, ...]], table: TextTable
) -> pa.Table:
    table.header[:] = unique_names(".".join(path) for path in paths)
    pointers = [
        "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in path) for path in paths
    ]
    rows = con.sql(
        "select line, case when record is null then 'it is not a JSON record' end as flaw, "
        "json_extract_string(record, ?::varchar[]) as cells from records",
        params=[pointers],
    ).to_arrow_table()
    columns = [pc.list_element(rows["cells"], n).cast(pa.string()) for n in range(len(paths))]
    return text_batch(table.header, columns, rows["line"].to_numpy(), rows["flaw"])
