"""A GTFS feed's files, zipped or in a folder, as typed temporary tables named `feed_FILE`."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import pyarrow as pa

from transit_assets.errors import DataError
from transit_assets.ingest import limits
from transit_assets.ingest.files import is_litter, matching
from transit_assets.ingest.formats.decoding import WESTERN
from transit_assets.ingest.formats.delimited import read_delimited
from transit_assets.ingest.formats.table import Request
from transit_assets.ingest.joins import cells
from transit_assets.ingest.names import LINE
from transit_assets.ingest.values.text import SHORTENED, by_distinct, known, mask, read_ids, tidy
from transit_assets.warehouse.database import Connection

Member = Path | zipfile.Path


@dataclass(frozen=True)
class Kind:
    sql_type: str
    cast: str
    """Of `cell`. It gives null for text that is not of this kind."""
    example: str


TEXT = Kind("varchar", "cell", "")
# 1.800 may be a spreadsheet's 1800. pandas writes 12.0, and R 1e+05.
_WHOLE = (
    r"if(regexp_full_match(cell, '[+-]?\d+(\.00?)?|\d(\.\d+)?[eE]\+\d+') "
    "and try_cast(cell as double) % 1 = 0, try_cast(cell as bigint), null)"
)
WHOLE = Kind("bigint", _WHOLE, "a whole number")
DEGREES = Kind(
    "double",
    "if(abs(try_cast(replace(cell, ',', '.') as double)) <= 180, "
    "try_cast(replace(cell, ',', '.') as double), null)",
    "a number of degrees",
)
DATE = Kind(
    "date",
    f"coalesce(try_strptime(if({_WHOLE} >= 1e7, {_WHOLE}, null)::text, '%Y%m%d'), "
    "try_strptime(cell, '%Y-%m-%d'))::date",
    "a date such as 20250131",
)
TIME = Kind(
    "bigint",
    r"if(regexp_full_match(cell, '\d{1,3}:\d\d?(:\d\d?)?'), "
    "epoch(try_cast(cell as interval)), null)",
    "a time such as 08:05:00",
)

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
# The columns that we read. A file must have those that are not marked "?".
COLUMNS: dict[str, dict[str, Kind]] = {
    "agency": {"agency_timezone?": TEXT},
    "feed_info": {"feed_start_date?": DATE},
    "routes": {"route_id": TEXT, "route_short_name?": TEXT, "route_long_name?": TEXT},
    "stops": {"stop_id": TEXT, "stop_name?": TEXT, "stop_lat": DEGREES, "stop_lon": DEGREES},
    "trips": dict.fromkeys(("trip_id", "route_id", "service_id", "block_id?", "shape_id?"), TEXT)
    | {"direction_id?": WHOLE},
    "stop_times": {"trip_id": TEXT, "stop_id": TEXT, "stop_sequence": WHOLE, "timepoint?": WHOLE}
    | {"arrival_time?": TIME, "departure_time?": TIME},
    "calendar": {"service_id": TEXT, "start_date": DATE, "end_date": DATE}
    | dict.fromkeys(WEEKDAYS, WHOLE),
    "calendar_dates": {"service_id": TEXT, "date": DATE, "exception_type": WHOLE},
    "frequencies": {"trip_id": TEXT, "start_time": TIME, "end_time": TIME}
    | {"headway_secs": WHOLE, "exact_times?": WHOLE},
    "shapes": {"shape_id": TEXT, "shape_pt_sequence": WHOLE}
    | {"shape_pt_lat": DEGREES, "shape_pt_lon": DEGREES},
}
NEVER_BLANK = {"stop_sequence", "start_date", "end_date", "date", "exception_type", *WEEKDAYS}
NEVER_BLANK |= {"start_time", "end_time", "headway_secs"}
NAMES_ONLY = ("agency", "feed_info", "routes")
"""A row of these with a stray comma changes no stop and no time."""
NEEDED = (("stops",), ("trips",), ("stop_times",), ("calendar", "calendar_dates"))


def list_feeds(folder: Path, globs: list[str]) -> dict[str, list[Path]]:
    """Each feed's name and its files: one zip, or a folder's text files."""
    feeds: dict[str, list[Path]] = {}
    for name, path in matching(folder, globs).items():
        inner = {name: path}
        if path.is_dir():
            inner = {f"{name}/{p.relative_to(path).as_posix()}": p for p in sorted(path.rglob("*"))}
        for file_name, file in inner.items():
            if file.is_dir() or is_litter(file_name.removeprefix(name)):
                continue
            if _table_of(file_name):
                feeds.setdefault(str(PurePosixPath(file_name).parent), []).append(file)
            elif file.suffix.lower() == ".zip" or (file == path and file.suffix != ".txt"):
                feeds[file_name] = [file]
    if not feeds:
        raise DataError(f"{globs[0]} holds no GTFS feed. Name its zip file or its folder.")
    return feeds


@contextmanager
def loaded_feed(con: Connection, feed: Request, files: list[Path]) -> Iterator[None]:
    name = feed.name
    with _members(name, files) as members:
        for choices in NEEDED:
            if not members.keys() & choices:
                lacking = " or ".join(f"{table}.txt" for table in choices)
                raise DataError(f"{name} has no {lacking}, which a GTFS feed needs.")
        for table, columns in COLUMNS.items():
            typed = ", ".join(f'"{c.rstrip("?")}" {kind.sql_type}' for c, kind in columns.items())
            con.execute(f"create or replace temp table feed_{table} (line bigint, {typed})")
            if table in members:
                expected = [column.rstrip("?") for column in columns]
                request = replace(feed, name=f"{name}/{table}.txt", expected=expected)
                _load(con, table, members[table], request)
    yield
    for table in COLUMNS:
        con.execute(f"drop table feed_{table}")


def is_feed(path: Path) -> bool:
    """Whether this zip or folder has stop_times.txt."""
    names = [inner.name for inner in path.iterdir()] if path.is_dir() else []
    with suppress(zipfile.BadZipFile, OSError, ValueError, RuntimeError):
        names = names or zipfile.ZipFile(path).namelist()
    return "stop_times" in map(_table_of, names)


def feed_timezone(name: str, files: list[Path]) -> str | None:
    with _members(name, files) as members:
        if "agency" not in members:
            return None
        with members["agency"].open("rb") as stream:
            request = Request(f"{name}/agency.txt", ["agency_timezone"], WESTERN)
            batch = next(filter(len, read_delimited(stream, request).batches), pa.table({}))
    return next(iter(known(cells(batch, ["agency_timezone"])).drop_null().to_pylist()), None)


def _table_of(file_name: str) -> str | None:
    table = PurePosixPath(file_name.replace("\\", "/")).name.lower().removesuffix(".txt")
    return table if table in COLUMNS and file_name.lower().endswith(".txt") else None


@contextmanager
def _members(name: str, files: list[Path]) -> Iterator[Mapping[str | None, Member]]:
    if _table_of(files[0].name):
        yield {_table_of(file.name): file for file in files}
        return
    try:
        with zipfile.ZipFile(files[0]) as archive:
            wanted = [n for n in archive.namelist() if _table_of(n) and not is_litter(n)]
            limits.check_zip(name, files[0].stat().st_size, archive.infolist())
            members = {_table_of(inner): zipfile.Path(archive, inner) for inner in wanted}
            if len(members) < len(wanted):
                raise DataError(f"{name} holds several feeds. Unpack it, and list each one.")
            yield members
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise DataError(
            f"{name} is not a whole zip file that can be opened ({error}). Download the GTFS feed "
            "again, or unpack it and name its folder."
        ) from None


def _load(con: Connection, table: str, member: Member, request: Request) -> None:
    with member.open("rb") as stream:
        text = read_delimited(stream, request)
        for batch in filter(len, text.batches):
            casts, flaws = [], ["null"]
            if table not in NAMES_ONLY:
                count = r"try_cast(regexp_extract(flaw, '\d+') as int)"
                flaws.append(f"if({count} > {len(text.header)}, flaw, null)")
            for column, kind in COLUMNS[table].items():
                key = column.rstrip("?")
                if key not in text.keys:
                    if key == column:
                        raise DataError(
                            f'{request.name} has no column "{key}", which GTFS requires.'
                        )
                    continue
                if key.endswith(("_id", "_short_name")):
                    batch = _with_ids(batch, key, request.name)
                cell = f"""nullif(trim("{key}"), '')"""
                cast = kind.cast.replace("cell", cell)
                casts.append(f'{cast} as "{key}"')
                blank = f"'{key} is blank'" if key in NEVER_BLANK else "null"
                wrong = f"'{key} is \"' || {cell} || '\", which is not {kind.example}'"
                flaws.append(f"if({cast} is null, coalesce({wrong}, {blank}), null)")
            con.register("cells", batch)
            found = f"select line, coalesce({', '.join(flaws)}) as problem from cells"
            query = f"from ({found}) where problem is not null order by line limit 1"
            for line, problem in con.execute(query).fetchall():
                raise DataError(f"{request.name}, line {line:,}: {problem}. Correct the feed.")
            con.execute(
                f"insert into feed_{table} by name select line, {', '.join(casts)} from cells"
            )
            con.unregister("cells")


def _with_ids(batch: pa.Table, key: str, name: str) -> pa.Table:
    """Ids are read as those of pings are, so that the two match."""
    written = cells(batch, [key])
    ids = by_distinct(written, lambda values: read_ids(tidy(values)))
    if ids.null_count > written.null_count:
        row = (mask(ids.is_null()) & mask(written.is_valid())).argmax()
        raise DataError(
            f'{name}, line {batch[LINE][row].as_py():,}: {key} "{written[row]}" is {SHORTENED}. '
            "Use the feed as it was published."
        )
    return batch.set_column(batch.column_names.index(key), key, ids)
