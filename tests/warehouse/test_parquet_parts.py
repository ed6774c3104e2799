"""No fingerprint reflects `version`, so it shows which parts were copied and which written."""

import duckdb
import pyarrow.parquet as pq
import pytest

from transit_assets.warehouse.parquet_parts import write_parts

ROWS_A_DAY = 3_000


@pytest.fixture
def export(tmp_path):
    """Exports the days, by their fingerprints, and gives the version of each that the file has."""
    con, path, versions = duckdb.connect(), tmp_path / "visits.parquet", iter(range(1, 99))

    def export(days, afresh=False):
        con.execute(
            f"create or replace table visits as select day, {next(versions)} as version, n, "
            "'stop ' || n % 7 as stop, if(n % 5, to_timestamp(day * 86400 + n), null) as seen "
            f"from unnest({list(days)}::int[]) as days(day), range({ROWS_A_DAY}) as rows(n) "
            "order by day, n"
        )
        parts = {f"day = {day}": fingerprint for day, fingerprint in days.items()}
        write_parts(con, "visits", parts, None if afresh else path, tmp_path / "scratch")
        (tmp_path / "scratch").replace(path)

        others = "select * exclude (version) from"
        expected, by_arrow = con.sql(f"{others} visits").fetchall(), pq.read_table(path)  # noqa: F841
        assert con.sql(f"{others} by_arrow").fetchall() == expected
        assert con.sql(f"{others} '{path}'").fetchall() == expected
        return dict(con.sql(f"select distinct day, version from '{path}'").fetchall())

    export.path = path
    return export


def test_only_the_parts_from_the_first_that_changed_are_written_again(export):
    assert export({1: "a", 2: "b"}) == {1: 1, 2: 1}
    assert export({1: "a", 2: "b", 4: "d"}) == {1: 1, 2: 1, 4: 2}
    assert export({1: "a", 2: "b", 4: "D", 5: "e"}) == {1: 1, 2: 1, 4: 3, 5: 3}
    assert export({1: "a", 2: "b", 3: "D", 4: "D"}) == {1: 1, 2: 1, 3: 4, 4: 4}
    assert export({1: "a", 2: "b", 3: "D"}) == {1: 1, 2: 1, 3: 4}
    assert export({1: "a", 3: "D"}) == {1: 1, 3: 6}
    assert export({1: "a", 3: "D"}, afresh=True) == {1: 7, 3: 7}
    assert export({}) == {}
    assert export({1: "a"}) == {1: 9}


def test_a_file_that_was_added_to_has_the_bytes_of_one_written_at_once(tmp_path):
    con = duckdb.connect()
    con.execute("create table t as select n // 10 as day, n from range(30) as rows(n)")
    parts = {f"day = {day}": "same" for day in range(3)}
    first, added, whole = (tmp_path / name for name in ("first", "added", "whole"))
    write_parts(con, "t", dict(list(parts.items())[:2]), None, first)
    write_parts(con, "t", parts, first, added)
    write_parts(con, "t", parts, None, whole)
    assert added.read_bytes() == whole.read_bytes()


def flip_a_byte_of_the_second_day(path):
    content = bytearray(path.read_bytes())
    content[pq.read_metadata(path).row_group(1).column(2).data_page_offset + 500] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("harm", "first_day"),
    [
        (flip_a_byte_of_the_second_day, 1),
        (lambda path: path.unlink(), 2),
        (lambda path: path.write_bytes(b""), 2),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), 2),
        (lambda path: pq.write_table(pq.read_table(path), path), 2),
        (lambda path: duckdb.execute(f"copy (select 1) to '{path}'"), 2),
    ],
    ids=["a byte flipped", "lost", "emptied", "cut short", "saved again", "another's"],
)
def test_what_is_not_as_it_was_written_is_not_copied(export, harm, first_day):
    export({1: "a", 2: "b"})
    harm(export.path)
    assert export({1: "a", 2: "b", 3: "c"}) == {1: first_day, 2: 2, 3: 2}
