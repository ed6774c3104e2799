import random

import pytest

from tests.building import built
from transit_assets.errors import DataError, SettingError
from transit_assets.ingest import raw
from transit_assets.ingest.files import held_still

CRASHES = "crash_id,occurred_at,severity\n"
PINGS = "vehicle_id,event_timestamp,latitude,longitude\n"


def quarter_hours(pings):
    query = (
        "select (file, strftime(to_timestamp(begins), '%H:%M')), content from meta.quarter_hours"
    )
    return dict(pings.con.execute(query).fetchall())


def test_only_new_and_changed_files_are_read(files):
    crashes = files("crashes").write("a.csv", f"{CRASHES}1,2024-01-01,X\n").run()
    crashes.write("a.csv", f"{CRASHES}1,2024-01-01,X\n").write(
        "b.csv", f"{CRASHES}2,2024-02-01,Y\n"
    )
    assert crashes.run().said == ["Reading b.csv"]
    assert crashes.run().said == []
    assert crashes.built.facts == {"rows": 2, "newest": "2024-02-01"}


def test_an_overwritten_export_stops_the_run_until_the_loss_is_accepted(files):
    crashes = files("crashes").write("a.csv", f"{CRASHES}1,2024-01-05,X\n").run()
    crashes.write("a.csv", f"{CRASHES}2,2024-02-05,Y\n")
    for _ in range(2):
        with pytest.raises(DataError, match=r"2024-01-05, because a.csv.*--accept-loss"):
            crashes.run()
    assert crashes.rows("crash_id") == ["1"]
    assert crashes.run(accept_loss=True).rows("crash_id") == ["2"]


def test_a_renamed_or_corrected_file_loses_nothing(files):
    crashes = files("crashes").write("a.csv", f"{CRASHES}1,2024-01-05,X\n").run()
    (crashes.folder / "a.csv").unlink()
    assert crashes.write("b.csv", f"{CRASHES}1,2024-01-05,Y\n").run().rows("severity") == ["Y"]


def test_equal_rows_count_once_across_files_only(files):
    row = ",2024-01-05,X\n"
    crashes = files("crashes").write("a.csv", CRASHES + row * 2 + ",,X\n")
    crashes.write("b.csv", CRASHES + row * 3 + ",,X\n").run()
    assert crashes.rows("file[1] || line") == ["a2", "a3", "a4", "b4", "b5"]
    assert crashes.quality("rows_repeated") == [(0,), (2,)]


def test_a_later_file_replaces_a_crash_of_the_same_year_only(files):
    crashes = files("crashes").write("a.csv", f"{CRASHES}1,2023-05-05,A\n1,2024-01-05,B\n")
    crashes.write("b.csv", f"{CRASHES}1,2024-01-06,C\n1,2024-01-06,D\n").run()
    assert crashes.rows("severity") == ["A", "C", "D"]


def test_a_later_file_replaces_a_driver(files):
    drivers = files("drivers").write("a.csv", "driver_id,depot\n1,N\n2,N\n")
    assert drivers.write("b.csv", "driver_id,depot\n1,S\n").run().rows("depot") == ["N", "S"]


def test_columns_move_appear_and_are_renamed(files):
    crashes = files("crashes", columns={"severity": {"any": ["class", "grade"]}})
    crashes.write("a.csv", "Class,Road Type\nX,Urban\n")
    crashes.write("b.csv", "lit, ROAD_TYPE ,grade\n1,URBAN,Y\n").run()
    assert crashes.rows('severity, "Road Type", lit') == [("X", "Urban", None), ("Y", "Urban", 1)]
    with pytest.raises(DataError, match=r'c.csv has no column "class or grade".*"Clas"'):
        crashes.write("c.csv", "Clas,lit\nX,1\n").run()


@pytest.mark.parametrize("seed", range(3))
def test_pings_staged_file_by_file_equal_those_staged_at_once(files, seed, monkeypatch):
    monkeypatch.setattr(raw, "CHUNK_CELLS", 70)
    draw, pings = random.Random(seed), files("pings")
    for _ in range(8):
        name, start = f"{draw.randrange(5)}.csv", draw.randrange(12)
        if draw.random() < 0.2 and len(list(pings.folder.iterdir())) > 1:
            (pings.folder / name).unlink(missing_ok=True)
        else:
            moments = [1_700_000_000 + 400 * (start + draw.randrange(6)) for _ in range(12)]
            pings.write(name, PINGS + "".join(f"7,{moment},40.7,-74\n" for moment in moments))
        pings.run(accept_loss=True)
    stepwise = pings.rows("file, line"), pings.quality("*"), quarter_hours(pings)
    pings.configure()
    assert (pings.run().rows("file, line"), pings.quality("*"), quarter_hours(pings)) == stepwise
    assert pings.quality("rows_repeated") != [(0,)] * len(stepwise[1])


def test_an_added_day_of_pings_is_all_that_is_checked(files):
    pings = files("pings").write("1.csv", f"{PINGS}7,2024-05-01 08:00,40.7,-74\n").run()
    pings.write("2.csv", f"{PINGS}7,2024-05-02 08:00,40.7,-74\n").run()
    new = f"(from staging.pings where {pings.built.new_rows['pings']})"
    assert pings.rows("file", new) == ["2.csv"]


def test_an_added_file_of_pings_stages_no_other_again_though_it_overlaps(files):
    rows = [f"7,2024-05-0{day} 08:00,40.7,-74\n" for day in (1, 3, 5, 7)]
    pings = files("pings").write("b.csv", PINGS + "".join(rows[:3])).run()
    pings.write("a.csv", PINGS + rows[0] + rows[2] + rows[3]).run()
    assert pings.built.new_rows["pings"] == "file in ('a.csv')"
    assert pings.rows("file[1] || day(event_timestamp)") == ["a1", "a5", "a7", "b3"]
    assert pings.quality("rows_repeated") == [(0,), (2,)]


def test_each_quarter_hours_sum_follows_the_rows_that_are_staged(files):
    early, late, next_one = (f"7,2024-05-01 {t},40.7,-74\n" for t in ("08:00", "08:14:59", "08:15"))
    pings = files("pings").write("b.csv", PINGS + early + late + next_one).run()
    alone = quarter_hours(pings)
    assert alone.keys() == {("b.csv", "08:00"), ("b.csv", "08:15")}

    # An earlier file takes over two of its rows, though it is not read again.
    shared = quarter_hours(pings.write("a.csv", PINGS + next_one + late).run())
    assert shared.keys() == {("a.csv", "08:00"), ("a.csv", "08:15"), ("b.csv", "08:00")}
    assert shared["a.csv", "08:00"] + shared["b.csv", "08:00"] == alone["b.csv", "08:00"]
    assert shared["a.csv", "08:15"] == alone["b.csv", "08:15"]

    (pings.folder / "a.csv").unlink()
    assert quarter_hours(pings.run()) == alone
    moved = quarter_hours(pings.write("b.csv", PINGS + early + late + next_one[:-1] + ".1\n").run())
    assert [key for key in alone if moved[key] != alone[key]] == [("b.csv", "08:15")]


def test_one_broken_export_cannot_hide_among_good_years(files):
    crashes = files("crashes").write("a.csv", "killed,injured\n" + "0,1\n" * 1_000)
    with pytest.raises(DataError, match=r'b.csv: 20 of 40 rows.*line 22: injured "some"'):
        crashes.write("b.csv", "killed,injured\n" + "0,1\n" * 20 + "0,some\n" * 20).run()


def test_join_and_keep(files):
    join = [{"files": ["units.csv"], "on": {"crash_id": "report", "unit": "Unit No"}}]
    crashes = files("crashes")
    crashes.configure(files=["people.csv"], join=join, keep={"Role": ["driver"]})
    crashes.write("people.csv", "crash_id,unit,role,severity,age\nA,1,Driver,X,30\nA,1,Rider,X,9\n")
    units = "report,Unit No,Age,make\nA,01,4,Kia\nA,02,7,Fiat\n"
    crashes.write("units.csv", units).run()
    assert crashes.rows('age, "Age_joined", make') == [(30, 4, "Kia")]
    with pytest.raises(DataError, match=r'line 2 and units.csv, line 4 .* differ in "make"'):
        crashes.write("units.csv", units + "A,1,4,Seat\n").run()


def test_a_file_that_grows_while_it_is_read_is_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text("a")
    with pytest.raises(DataError, match="still being written"), held_still(path, "a.csv"):
        path.write_text("ab")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[sources.crash]", 'Did you mean "crashes"'),
        ('[sources.crashes]\ncolumns = { severty = "x" }', 'Did you mean "severity"'),
        ('[sources.crashes]\ncolumns = { severity = ["a", "b"] }', "only a time"),
        ('[sources.crashes]\ncolumns = { occurred_at = { year = "a", day = "b" } }', '"month"'),
        ('[sources.pings]\nunits = { speed = "kg" }', "km/h"),
        ('[sources.pings]\nencoding = "hex"', "not an encoding"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, settings, message):
    (tmp_path / "transit.toml").write_text(f'timezone = "UTC"\n{settings}\nfiles = ["a.csv"]\n')
    with pytest.raises(SettingError, match=message), built(tmp_path, "data_quality"):
        pass


@pytest.mark.parametrize(
    ("folder", "source", "rows"),
    [("south_australia", "crashes", 7_166), ("kandy", "trips", 10_224)],
)
def test_real_files_pass_their_checks(real_data, folder, source, rows):
    with built(real_data(folder), source) as con:
        assert con.execute(f"select count(*) from staging.{source}").fetchall() == [(rows,)]
        assert con.execute("from marts.rejected_rows").fetchall() == []


def test_ids_that_restart_in_files_without_dates_replace_nothing_unasked(files):
    def year(severity):
        return "crash_id,severity\n" + "".join(f"{n},{severity}\n" for n in range(30))

    crashes = files("crashes").write("a.csv", year("X")).write("b.csv", year("X") + "30,Y\n")
    assert len(crashes.run().rows()) == 31
    with pytest.raises(DataError, match=r"a.csv: .* 30 of its rows.*crash_id = false"):
        crashes.write("b.csv", year("Y")).run()


def test_records_that_cannot_be_read_are_made_again_and_no_date_is_lost_unasked(files):
    pings = files("pings").write("a.csv", f"{PINGS}7,2024-05-01 08:00,40.7,-74\n").run()
    spoil = """update meta.ingest set record = '{"files": 1, "parts": 1}'"""
    pings.con.execute(spoil)
    assert pings.run().rows("file") == ["a.csv"]
    pings.con.execute(spoil)
    with pytest.raises(DataError, match="would lose the date 2024-05-01"):
        pings.write("a.csv", f"{PINGS}7,2024-05-02 08:00,40.7,-74\n").run()
