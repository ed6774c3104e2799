"""Reading files: a 1 GB CSV against DuckDB's own load, pings by the day, and the stated limits."""

import gzip
import json
import random
import sys
import zipfile
from pathlib import Path

import duckdb
import openpyxl

from benchmarks.measure import SMALL, Cost, measure, scratch, show, transit

CRASHES = 100_000 if SMALL else 5_750_000
DAYS, PINGS_A_DAY = (3, 50_000) if SMALL else (10, 1_000_000)

_CRASHES = """
select
    n as crash_id,
    strftime(timestamp '2015-01-01' + to_seconds(n * 50), '%d/%m/%Y %H:%M') as occurred_at,
    hash(n, 1) % 50 // 49 as killed,
    hash(n, 2) % 3 as injured,
    round(-30 - hash(n, 3) % 200000 / 1e6, 6) as latitude,
    round(-51 - hash(n, 4) % 200000 / 1e6, 6) as longitude,
    'Avenida ' || md5((hash(n, 5) % 4000)::text)[:18] || ', ' || hash(n, 6) % 3000 as street,
    ['Rear-end collision', 'Side impact', 'Rollover'][1 + (hash(n, 7) % 3)::int] as kind,
    ['Clear sky', 'Light rain', 'Heavy rain', 'Fog'][1 + (hash(n, 8) % 4)::int] as weather,
    ['Single carriageway', 'Dual carriageway', 'Roundabout'][1 + (hash(n, 9) % 3)::int] as road,
    'The driver did not react in time ' || hash(n, 10) % 60 as cause,
    18 + hash(n, 11) % 70 as age,
    1 + hash(n, 12) % 4 as vehicles,
    'District ' || hash(n, 13) % 90 as district
from range({rows}) as rows (n)
"""
_PINGS = """
select
    'bus-' || n % 400 as vehicle_id,
    timestamp '2025-03-03 05:00' + to_days({day}) + to_seconds(n // 400 * 20) as event_timestamp,
    round(43.6 + n % 400 / 4000 + 0.05 * sin(n // 400 / 28), 6) as latitude,
    round(-79.4 + n % 400 / 4000 + 0.07 * cos(n // 400 / 28), 6) as longitude,
    round(7 + hash(n, {day}) % 60 / 10, 1) as speed,
    n % 400 // 10 as route_id
from range({rows}) as rows (n)
"""
_LOAD = """
import duckdb, sys, time
con = duckdb.connect(sys.argv[1])
started = time.perf_counter()
con.execute("create table loaded as from read_csv(?)", [sys.argv[2]])
con.close()
print(time.perf_counter() - started)
"""
# The cap is on address space, as with `ulimit -v`, which needs Linux. A refusal is exit status 1.
_CAPPED = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_AS, (2_000_000_000, 2_000_000_000))
sys.exit(subprocess.run([sys.executable, *sys.argv[1:]]).returncode != 1)
"""


def project(folder: Path, source: str, files: str) -> None:
    settings = f'timezone = "America/Toronto"\n[sources.{source}]\nfiles = ["{files}"]\n'
    (folder / "transit.toml").write_text(settings)


def write(query: str, path: Path) -> None:
    with duckdb.connect() as con:
        con.execute(f"set enable_progress_bar = false; copy ({query}) to '{path}'")


def duckdb_load_s(folder: Path, files: str) -> float:
    cost = measure(sys.executable, "-c", _LOAD, folder / "floor.duckdb", folder / files)
    return float(cost.output.split()[-1])


def overhead(source: str, query: str, table: str) -> Cost:
    """Start-up and checks: the same command on a thousand rows."""
    with scratch() as folder:
        write(query.format(rows=1_000, day=0), folder / "few.csv")
        project(folder, source, "few.csv")
        return transit("run", table, "-C", folder)


def landing() -> None:
    with scratch() as folder:
        write(_CRASHES.format(rows=CRASHES), folder / "crashes.csv")
        project(folder, "crashes", "crashes.csv")
        size = (folder / "crashes.csv").stat().st_size / 1e9
        floor = duckdb_load_s(folder, "crashes.csv")
        cost = transit("run", "raw_crashes", "-C", folder)
        net = cost.wall_s - overhead("crashes", _CRASHES, "raw_crashes").wall_s
        figure = f"{net:.1f} s, {net / floor:.1f} times DuckDB's {floor:.1f} s"
        show(f"landing a {size:.2f} GB CSV, start-up aside", figure, "at most 3 times")
        show("its peak memory", f"{cost.peak_gb:.2f} GB", "under 2 GB")


def pings() -> None:
    with scratch() as folder:
        for day in range(DAYS):
            write(_PINGS.format(rows=PINGS_A_DAY, day=day), folder / f"pings-{day:02}.csv")
        project(folder, "pings", "pings-*.csv")
        floor = duckdb_load_s(folder, "pings-*.csv")
        cost, fixed = transit("run", "pings", "-C", folder), overhead("pings", _PINGS, "pings")
        net = cost.wall_s - fixed.wall_s
        figure = f"{net:.1f} s, {net / floor:.1f} times DuckDB's {floor:.1f} s"
        show(f"landing and staging {DAYS * PINGS_A_DAY:,} pings, start-up aside", figure)
        show("its peak memory", f"{cost.peak_gb:.2f} GB")
        write(_PINGS.format(rows=PINGS_A_DAY, day=DAYS), folder / f"pings-{DAYS:02}.csv")
        added = transit("run", "pings", "-C", folder).wall_s - fixed.wall_s
        show("one more day, start-up aside", f"{added:.1f} s", f"its share, {net / DAYS:.1f} s")


def zipped(path: Path, members: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def workbook(path: Path, rows: bytes) -> None:
    book = openpyxl.Workbook()
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    sheet = b"<worksheet><sheetData>%s</sheetData></worksheet>" % rows
    zipped(path, members | {"xl/worksheets/sheet1.xml": sheet})


def past_the_limits(folder: Path) -> dict[str, str]:
    """Each file's name, and what is wrong with it. A GTFS feed's name starts with gtfs."""
    header, size = b"killed,injured\n", 10_000_000 if SMALL else 100_000_000
    wide = b",".join(b"c%d" % n for n in range(200_000)) + b"\n"
    # Hexadecimal noise packs only to half, so that it meets no limit but the one that is meant.
    noise = random.Random(0).randbytes(size // 2).hex().encode()
    same = b"0,0\n" * size

    (folder / "line.csv").write_bytes(header + noise * 3)
    (folder / "columns.csv").write_bytes(wide)
    (folder / "nested.json").write_text('{"a":' * 1_000_000 + "1" + "}" * 1_000_000)
    (folder / "nested.jsonl").write_text('{"killed":0}\n{"a":' + "[" * 1_000_000 + "\n")
    (folder / "keys.jsonl").write_text(json.dumps(dict.fromkeys(range(200_000), 1)))
    zipped(folder / "bomb.zip", {"crashes.csv": header + same})
    packed = gzip.compress(b"0,0\n" * 10_000_000)
    (folder / "bomb.csv.gz").write_bytes(gzip.compress(header) + packed * 250)
    (folder / "deep.csv.gz").write_bytes(gzip.compress(gzip.compress(gzip.compress(header))))

    cell = b'<row><c r="%s" t="inlineStr"><is><t>%s</t></is></c></row>'
    corner = cell % (b"A1", b"killed")
    workbook(folder / "line.xlsx", corner + cell % (b"A2", noise))
    workbook(folder / "columns.xlsx", corner + cell % (b"XFD1048576", b"x"))
    workbook(folder / "cells.xlsx", corner + cell % (b"ALL1048576", b"x"))
    workbook(folder / "bomb.xlsx", corner + b" " * len(same))

    feed = dict.fromkeys(("stops.txt", "trips.txt", "stop_times.txt", "calendar.txt"), b"")
    for name, content in (("line", noise), ("columns", wide), ("bomb", same)):
        zipped(folder / f"gtfs-{name}.zip", feed | {"agency.txt": content})
    return {
        "line.csv": f"a line of {3 * size // 1_000_000} MB",
        "columns.csv": "200,000 columns",
        "nested.json": "JSON a million levels deep",
        "nested.jsonl": "a line of JSON a million levels deep",
        "keys.jsonl": "JSON with 200,000 keys",
        "bomb.zip": "a zip that expands over 200 times",
        "bomb.csv.gz": "a gzip of 10 GB",
        "deep.csv.gz": "three archives within each other",
        "line.xlsx": f"a workbook with a cell of {size // 1_000_000} MB",
        "columns.xlsx": "a workbook of 16,384 columns",
        "cells.xlsx": "a workbook that spans a billion cells",
        "bomb.xlsx": "a workbook that expands over 200 times",
        "gtfs-line.zip": f"GTFS with a line of {size // 1_000_000} MB",
        "gtfs-columns.zip": "GTFS with 200,000 columns",
        "gtfs-bomb.zip": "GTFS that expands over 200 times",
    }


def refusal(what: str, *words: object) -> None:
    cost = measure(sys.executable, "-c", _CAPPED, "-m", "transit_assets.cli", *words)
    assert "limit" in cost.output and "Traceback" not in cost.output, cost.output
    figure = f"{cost.wall_s:.1f} s, {cost.peak_gb:.2f} GB"
    show(f"`{words[0]}` refusing {what}", figure, "5 s, under a cap of 2 GB")


def refusals() -> None:
    with scratch() as folder:
        for name, what in past_the_limits(folder).items():
            source, table = ("gtfs", "timetable") if "gtfs" in name else ("crashes", "raw_crashes")
            refusal(what, "init", folder / name, "-C", folder / "new")
            project(folder, source, name)
            refusal(what, "run", table, "-C", folder)


if __name__ == "__main__":
    landing()
    pings()
    refusals()
