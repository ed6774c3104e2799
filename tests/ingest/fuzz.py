"""Damaged input gives a table or a message: `python -m tests.ingest.fuzz TARGET CPU_SECONDS`."""

import gzip
import io
import itertools
import json
import random
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from google.protobuf.json_format import ParseDict
from google.transit.gtfs_realtime_pb2 import FeedMessage

from tests.ingest.conftest import Files
from tests.ingest.test_layouts import workbook, zipped
from tests.ingest.test_round_trips import as_bytes, as_cells, true_rows
from transit_assets.errors import TransitError
from transit_assets.ingest.drafting.draft import draft_settings
from transit_assets.ingest.drafting.writing import settings_text
from transit_assets.ingest.formats.any_file import read_tables
from transit_assets.ingest.formats.table import Request
from transit_assets.ingest.values import dates, numbers, text, times

PIECES = [
    *"\"',;\t|\n\r\0{}[]:/.-+ \\eETZ0159",
    "\r\n",
    '""',
    "9" * 25,
    "1e999",
    "é",
    "\ufeff",
    "٣",
]
PIECES += ["null", "\\ud800", "\\u0000", "sep=", "Total", "²", "pm", "24:00", "May", "0000", "−"]
CSV = b'id,note,when\n1,"a, ""b""\nc",2024-01-02\n2,,2024-01-03\n\n3,d,2024-01-04\nTotal,,\n'
POINT = {"geometry": {"type": "Point", "coordinates": [1.5, 2]}, "properties": {"a": {"b": [1]}}}
PING = {"vehicle": {"id": "7"}, "position": {"latitude": 1.5, "longitude": 2}, "timestamp": 5}
FEED = {"header": {"gtfsRealtimeVersion": "2.0"}, "entity": [{"id": "e", "vehicle": PING}] * 2}
VALUES = ["2024-07-05T21:30:15.5+02:00", "5/7/24 9:30 PM", "5 July 2024", "45478.5", "1720215000"]
VALUES += ["930", "20240705", "202407052130", "1.234,5", "(1,234.5)", "1.2E+11", "0.39", "0:47:43"]


def damaged(content, draw):
    for _ in range(draw.choice([1, 1, 2, 5, 12])):
        at, piece = draw.randrange(len(content) + 1), draw.choice(PIECES)
        if isinstance(content, bytes):
            piece = draw.choice([piece.encode()] * 5 + [draw.randbytes(1)])
        piece = draw.choice([piece, piece, piece[:0], content[draw.randrange(at + 1) : at][:60]])
        content = content[:at] + piece + content[at + draw.choice([0, len(piece), 1, 6]) :]
    return content[: draw.randrange(len(content) + 1)] if draw.random() < 0.1 else content


def read(content, folder):
    (folder / "a").write_bytes(content)
    for table in read_tables(folder / "a", Request("a", ["id", "when"])):
        for batch in table.batches:
            batch.validate(full=True)


def delimited(draw, folder):
    read(damaged(CSV.decode().encode(draw.choice(["utf-8"] * 5 + ["utf-16"])), draw), folder)


def records(draw, folder):
    one = draw.choice([POINT, FEED, {"features": [POINT] * 2}, [POINT["properties"]] * 2])
    read(damaged("\n".join([json.dumps(one)] * draw.choice([1, 3])).encode(), draw), folder)


def binary(draw, folder):
    parquet = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.csv.read_csv(io.BytesIO(CSV)), parquet)
    snapshot = ParseDict(FEED, FeedMessage()).SerializeToString()
    whole = [gzip.compress(CSV), zipped(a_csv=CSV, b_csv=CSV), parquet.getvalue(), snapshot]
    read(damaged(draw.choice(whole), draw), folder)


_BOOK = zipfile.ZipFile(io.BytesIO(workbook(A=[["id", "when"], [1, 2.5], ["a", True]])))


def workbooks(draw, folder):
    buffer, target = (
        io.BytesIO(),
        draw.choice([*_BOOK.namelist(), *["xl/worksheets/sheet1.xml"] * 9]),
    )
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in _BOOK.namelist():
            part = _BOOK.read(name)
            archive.writestr(name, damaged(part, draw) if name == target else part)
    read(buffer.getvalue(), folder)


def values(draw, folder):
    texts = [damaged(draw.choice(VALUES), draw) for _ in range(draw.choice([1, 1, 30]))]
    column, zone = pa.array([*texts, None][: draw.choice([len(texts), 99])]), "America/Sao_Paulo"
    found = times.read_times(column, zone, draw.choice(dates.ORDERS))
    times.instants(found, zone)
    times.local_midnights(found, zone)
    times.read_clocks(column, zone, dates.clock_style(texts) or draw.choice(dates.CLOCK_STYLES))
    dates.orders_of(times.date_texts(column))
    numbers.read_numbers(column, draw.choice(".,"))
    numbers.marks_of(column)
    numbers.read_spans(column)
    text.read_ids(text.known(column))


def projects(draw, folder):
    """From `transit init` to the staged table and back through a model's reader."""
    table, columns = as_cells(true_rows(draw)[: draw.choice([2, 30, 30])], draw)
    rate = draw.choice([0, 0.01, 0.2])
    table = [[damaged(c, draw) if draw.random() < rate else c for c in row] for row in table]
    table = [[c.replace("\0", "") for c in row] for row in table]
    crashes = Files(folder / str(draw.random()), "crashes", columns=columns)
    for name in ("a.csv", "b.csv")[: draw.choice([1, 2])]:
        content = as_bytes([*table], draw)
        crashes.write(name, damaged(content, draw) if draw.random() < 0.5 else content)
    with suppress(TransitError):
        settings_text(draft_settings([crashes.folder / "a.csv"], crashes.folder, lambda q: q))
    with crashes.con:
        crashes.run().reader().stage_file(crashes.con, crashes.folder / "a.csv", "typed", "given")


TARGETS = {one.__name__: one for one in (delimited, records, binary, workbooks, values, projects)}


def attempt(target, seed, folder):
    with suppress(TransitError), warnings.catch_warnings(action="error", category=RuntimeWarning):
        TARGETS[target](random.Random(seed), folder)


def fuzz(target, seconds, first_seed=0):
    started, places, slowest = time.process_time(), set(), 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count(first_seed):
            before = time.process_time()
            try:
                attempt(target, seed, Path(folder))
            except Exception as error:
                frames = traceback.extract_tb(error.__traceback__)
                place = [f"{f.filename}:{f.lineno}" for f in frames if "ingest" in f.filename][-1]
                if place not in places:
                    places.add(place)
                    print(f"seed {seed}, {place}: {error!r:.300}", flush=True)
            slowest = max(slowest, time.process_time() - before)
            if time.process_time() - started > seconds:
                break
    print(
        f"{target}: {seed - first_seed + 1:,} inputs, {time.process_time():.0f} s of CPU, "
        f"slowest {slowest:.1f} s, {len(places)} faults"
    )


if __name__ == "__main__":
    fuzz(sys.argv[1], *map(int, sys.argv[2:]))
