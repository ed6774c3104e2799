import bz2
import gzip
import io
import json
import zipfile
from datetime import UTC, date, datetime, time

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from google.transit.gtfs_realtime_pb2 import FeedMessage

from transit_assets.errors import DataError
from transit_assets.ingest import limits
from transit_assets.ingest.formats import decoding
from transit_assets.ingest.formats.any_file import read_tables
from transit_assets.ingest.formats.table import Request

GOOD = "Slight,Elm,1\n" * 60


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("block_bytes", [16, 1_000_000])
def test_lines_count_titles_gaps_and_breaks_in_quotes(staged, monkeypatch, block_bytes):
    monkeypatch.setattr(decoding, "BLOCK_BYTES", block_bytes)
    text = 'Crashes "2024\n\nseverity,note,age\nSlight,"a\nb\nc",1\n\n,,\nFatal,d,2\nTotal,,3\n'
    assert staged(text).rows("line, note") == [(4, "a\nb\nc"), (9, "d")]


def test_an_unclosed_quote_costs_one_row(staged):
    crashes = staged(f'severity,street,age\nFatal,"Oak,2\n{GOOD}Fatal,"Ash",3\n')
    assert crashes.rejected() == [(2, "a quote opens on this line and does not close")]
    assert crashes.rows("street") == ["Elm"] * 60 + ["Ash"]


def test_a_row_of_the_wrong_width_is_rejected_not_shifted(staged):
    crashes = staged(f"severity,street,age\nFatal,Oak,north,2\n{GOOD}Fatal,O")
    assert crashes.rejected() == [
        (2, "it has 4 cells, and the header has 3"),
        (63, "it has 2 cells, and the header has 3"),
    ]


def test_empty_last_cells_may_be_dropped_or_added_throughout(staged):
    assert staged("severity,a,b\nX,1\nY,2,3\nZ,4\n").rows("b") == [None, 3, None]
    assert staged("severity,a\nX,1,\nY,2,\n").rows("a") == [1, 2]


def test_totals_without_a_label_are_no_crash(staged):
    assert staged("road,killed,injured\nA,1,2\nB,0,3\nC,0,1\n,1,6\n").rows("injured") == [2, 3, 1]


def test_a_last_row_that_only_looks_like_a_footer_is_kept(staged):
    rows = staged("severity,damage,age\nSlight injury,Total,3\nSlight injury,,\n").rows("age")
    assert rows == [3, None]
    assert staged("severity,a,b\nX,1,2\nFatal injury,,\n").rows("a") == [1, None]


def test_utf8_wins_where_windows_1252_would_look_tidier(staged):
    assert staged("severity,cold\nX,−3\nY,−4\n").rows("cold") == [-3, -4]


def test_a_stated_encoding_leaves_utf8_files_alone(files):
    crashes = files("crashes", encoding="windows-1250")
    crashes.write("a.csv", "severity,town\nX,Řím\n".encode("cp1250"))
    assert crashes.write("b.csv", "severity,town\nX,Plzeň\n").run().rows("town") == ["Řím", "Plzeň"]


@pytest.mark.parametrize(
    ("zone", "town", "encoding"),
    [
        ("Europe/Budapest", "Győr", "windows-1250"),
        ("Europe/Istanbul", "Şişli", "windows-1254"),
        ("UTC", "Москва", "windows-1251"),
    ],
)
def test_text_that_may_be_in_another_alphabet_asks_for_its_encoding(staged, zone, town, encoding):
    content = ("severity,town\n" + f"X,{town}\n" * 30).encode(encoding)
    with pytest.raises(DataError, match=f'a.csv is not UTF-8.*encoding = "{encoding}"'):
        staged(content, zone=zone)
    assert staged(content, zone=zone, encoding=encoding).rows("town") == [town] * 30


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_a_file_longer_than_the_sample_is_read_alike(staged, monkeypatch, encoding):
    for size in range(200, 204):
        monkeypatch.setattr(decoding, "SAMPLE_BYTES", size)
        content = ("severity,town\n" + "Slight,Bogotá\n" * 30).encode(encoding)
        assert staged(content).rows("town") == ["Bogotá"] * 30


def test_names_that_repeat_clash_or_hold_sql_stay_text(staged):
    header = ''',class,Severity,LINE,age,Age,"a""b'; {{ x }} $1"'''
    name = "it's {{ 1 }} [a].csv"
    crashes = staged(f"{header}\n0,X,low,7,1,2,=1+1\n", name=name, columns={"severity": "class"})
    others = 'severity, "Severity_given", "LINE_given", age, "Age_2", "a""b\'; {{ x }} $1", file'
    assert crashes.rows(others) == [("X", "low", 7, 1, 2, "=1+1", name)]
    assert len(crashes.rows()[0]) == 15


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lambda text: zipped(a_csv=text)])
def test_archives_are_read_and_cut_off_ones_are_refused(staged, pack):
    packed = pack(b"severity,n\n" + b"".join(b"X,%d\n" % n for n in range(500)))
    assert staged(packed).rows("n") == list(range(500))
    with pytest.raises(DataError, match="still being written"):
        staged(packed[:-30])


def test_an_archive_s_other_files_are_left_out_but_not_a_renamed_export(staged):
    one, two = "severity,a,b,c,d\nX,1,1,1,1\n", "severity,a,b,c,d\nY,2,2,2,2\n"
    crashes = staged(zipped(x_csv=one, y_csv=two, readme_txt="Our data."), name="a.zip")
    assert crashes.rows("file") == ["a.zip/x.csv", "a.zip/y.csv"]
    with pytest.raises(DataError, match=r"a.zip/y.csv has no column for severity"):
        staged(zipped(x_csv=one, y_csv=two.replace("severity", "class")), name="a.zip")


def test_a_workbook_gives_typed_cells_and_its_row_numbers(staged):
    rows = [[], ["Crashes"], [None, "ID", "Day", "At", "Severity"]]
    rows += [[None, 123456789012, date(2024, 2, 3), time(9, 30), 2.0]]
    content = workbook(Notes=[["Read me"]], Data=rows)
    crashes = staged(content, columns={"crash_id": "id", "occurred_at": ["day", "at"]})
    assert crashes.rows("crash_id, severity, line") == [("123456789012", "2", 4)]
    assert crashes.times("occurred_at") == ["2024-02-03 09:30:00"]
    with pytest.raises(DataError, match='Did you mean "Data"'):
        staged(content, sheet="Dta")


def test_parquet_keeps_long_ids_zones_and_nested_columns(staged):
    buffer = io.BytesIO()
    rows = {
        "crash_id": [120000000000.0],
        "occurred_at": [datetime(2024, 7, 1, 12, 1, tzinfo=UTC)],
        "severity": pa.array(["X"]).dictionary_encode(),
        "car": [{"mass": 1.234}],
    }
    pyarrow.parquet.write_table(pa.table(rows), buffer)
    crashes = staged(buffer.getvalue())
    assert crashes.rows('crash_id, "car.mass"') == [("120000000000", 1.234)]
    assert crashes.times("occurred_at") == ["2024-07-01 08:01:00"]


def test_json_lines_keep_their_lines_and_a_broken_one_is_rejected(staged):
    good = json.dumps({"severity": "X", "car": {"age": 3}}) + "\n"
    crashes = staged(good * 30 + '\n{"severity": "X\n{"severity": "Y", "a/b": null, "c": "d"}')
    assert crashes.rejected() == [(32, "it is not a JSON record")]
    assert crashes.rows('line, "car.age", c')[-2:] == [(30, 3, None), (33, None, "d")]


def test_geojson_has_longitude_first(staged):
    point = {"geometry": {"coordinates": [-77.0, 38.9]}, "properties": {"name": "K St"}}
    signals = staged({"type": "FeatureCollection", "features": [point]}, "signals")
    assert signals.rows("latitude, longitude, name") == [(38.9, -77.0, "K St")]


def test_in_a_snapshot_the_vehicle_s_own_id_and_time_win(files):
    feed = FeedMessage(header={"gtfs_realtime_version": "2.0", "timestamp": 1_700_000_100})
    place = {"latitude": 40.5, "longitude": -74.25}
    own = {"vehicle": {"id": "bus"}, "timestamp": 1_700_000_000, "position": place}
    feed.entity.add(id="e1", vehicle=own | {"trip": {"direction_id": 0}})
    feed.entity.add(id="e2", vehicle={})
    camel = {"id": "e3", "vehicle": {"position": place, "trip": {"routeId": "7"}}}
    pings = files("pings", columns={"vehicle_id": "vid"}).write("a.pb", feed.SerializeToString())
    pings.write("b.json", {"header": {"timestamp": "1700000200"}, "entity": [camel]}).run()
    assert pings.rows("vehicle_id, epoch(event_timestamp), latitude, direction_id, route_id") == [
        ("bus", 1_700_000_000, 40.5, "0", None),
        ("e2", 1_700_000_100, None, None, None),
        ("e3", 1_700_000_200, 40.5, None, "7"),
    ]


def far_cell():
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["ALL1000000"] = "severity", 1
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        lambda: b"severity\n" + b"x" * (limits.LINE_BYTES + 1) + b"\n",
        lambda: b",".join(b"c%d" % n for n in range(limits.COLUMNS + 1)) + b"\n",
        lambda: b"a," * 1_000 + b"\n" * 100_000,
        lambda: b'{"a":' * 5_000 + b"1" + b"}" * 5_000,
        lambda: b'{"a": 1}\n{"a":' + b"[" * 5_000 + b"]" * 5_000 + b"}\n",
        lambda: gzip.compress(gzip.compress(gzip.compress(b"severity\nX\n"))),
        lambda: gzip.compress(gzip.compress(b"X,1\n" * 1_000_000) * 100),
        lambda: zipped(a_csv=b"X,1\n" * 8_000_000),
        far_cell,
    ],
)
def test_input_past_a_limit_is_refused(tmp_path, content):
    (tmp_path / "a").write_bytes(content())
    with pytest.raises(DataError, match="limit"):
        for table in read_tables(tmp_path / "a", Request("a")):
            list(table.batches)


def test_a_web_page_that_a_portal_calls_a_workbook_is_named_as_one(staged):
    with pytest.raises(DataError, match=r"a.xls is a web page"):
        staged("<html><table><tr><td>severity</td></tr></table></html>", name="a.xls")


def test_a_row_of_units_is_no_trip(staged):
    trips = staged("actual_trip_start,run_time_s\n,s\n2024-05-01 08:00,1800\n", "trips")
    assert (trips.rows("line"), trips.rejected()) == ([3], [])


def test_a_cell_merged_over_rows_is_in_each_of_them(staged):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    rows = [["road", "Hurt"], [None, "killed", "injured"], ["A1", 0, 1], [None, 0, 2], [None, 1, 3]]
    for number, row in enumerate(rows, 2):
        for column, cell in enumerate(row, 2):
            book.active.cell(number, column, cell)
    for merged in ("B2:B3", "C2:D2", "B4:B5"):
        book.active.merge_cells(merged)
    book.save(buffer)
    found = staged(buffer.getvalue()).rows("line, road, injured")
    assert found == [(4, "A1", 1), (5, "A1", 2), (6, None, 3)]


def test_subtotals_are_no_crashes_but_total_damage_is(staged):
    north = "North,2024-01-13,0,1\nNorth,2024-01-14,1,2\nNorth Total,,1,3\n"
    south = "South,2024-01-15,0,4\nSouth Total,,0,4\nGrand Total,,1,7\n"
    assert staged(f"area,occurred_at,killed,injured\n{north}{south}").rows("injured") == [1, 2, 4]
    damage = "damage,killed,injured\nLight,0,1\nTotal,0,1\nLight,0,2\n"
    assert staged(damage).rows("injured") == [1, 1, 2]


def test_arcgis_features_are_placed(staged):
    feature = {"attributes": {"severity": "X"}, "geometry": {"x": -74, "y": 40.7}}
    assert staged({"features": [feature]}).rows("severity, latitude, longitude") == [
        ("X", 40.7, -74)
    ]


def test_dates_that_a_spreadsheet_half_swapped_are_refused(staged):
    days = [date(2024, day, 1) if day <= 12 else f"{day}/01/2024" for day in range(1, 29)]
    book = workbook(A=[["occurred_at", "severity"], *([day, "X"] for day in days)])
    with pytest.raises(DataError, match="swapped day and month"):
        staged(book, date_order="dmy")


def test_a_sheet_s_row_has_the_limit_of_a_line(staged, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 100)
    with pytest.raises(DataError, match="line 2: the line is longer than the limit"):
        staged(workbook(A=[["severity", "note"], ["X", "a" * 200]]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (("severity\n" + "Ferido não grave\n" * 3).encode() + b"N\xe3o\n", "partly UTF-8"),
        (b"%PDF-1.4\n", "is a PDF"),
        (gzip.compress(b"a.csv".ljust(257, b"\0") + b"ustar\0"), "tar archive"),
    ],
)
def test_a_file_that_cannot_be_read_is_called_what_it_is(staged, content, message):
    with pytest.raises(DataError, match=message):
        staged(content)


def test_opendocument_is_read_unless_a_stray_cell_makes_it_vast(staged):
    def row(*cells, times=1):
        start = f'<table:table-row table:number-rows-repeated="{times}">'
        return f"{start}{''.join(cells)}</table:table-row>"

    def sheet(*rows):
        table = f'<table:table table:name="A">{"".join(rows)}</table:table>'
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
            archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
        return buffer.getvalue()

    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    gap = '<table:table-cell table:number-columns-repeated="80"/>'
    rows = row(cell.format("severity")), row(cell.format("X"), times=2), row(gap, times=1_000_000)
    assert staged(sheet(*rows)).rows("severity") == ["X", "X"]
    with pytest.raises(DataError, match="spans over 30,000,000 cells"):
        staged(sheet(*rows, row(gap, cell.format("stray"))))
