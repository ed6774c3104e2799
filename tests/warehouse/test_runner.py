import sys
from datetime import date

import duckdb
import pandas as pd
import pytest

from transit_assets.errors import TooLittleData, TransitError
from transit_assets.project import Project
from transit_assets.warehouse import sql
from transit_assets.warehouse.calendar import calendar_step
from transit_assets.warehouse.database import warehouse
from transit_assets.warehouse.exports import as_csv, open_exports
from transit_assets.warehouse.runner import FailedChecks, Runner, read_states
from transit_assets.warehouse.steps import RunOptions, Step


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "it's [a] folder"
    folder.mkdir()
    (folder / "transit.toml").write_text('timezone = "Asia/Riyadh"\nholidays = "SA"')
    return Project.load(folder, {})


def run(project, *steps):
    with warehouse(project) as con:
        return [Runner(project, con, steps, RunOptions()).run(step) for step in steps]


def hotspots(rows=3, calls=None, **last_row):
    def build(build):
        table = pd.DataFrame({"rank": range(1, rows + 1), "name": "A"})
        numbers = ["latitude", "longitude", "crashes", "worst_crashes", "weighted_crashes"]
        table[[*numbers, "weighted_last_period", "weighted_period_before", "change"]] = 1
        for name, value in last_row.items():
            table.loc[rows - 1, name] = value
        build.write("crash_hotspots", table)
        if calls is not None:
            calls.append(1)

    return Step(("crash_hotspots",), (), build, settings=(rows, last_row))


def exported_rows(project):
    return open_exports(project).execute("select count(*) from crash_hotspots").fetchall()[0][0]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"latitude": 91}, '"latitude" fails'),
        ({"longitude": -181}, '"longitude" fails .* with -181'),
        ({"name": None}, '"name" fails'),
        ({"rank": 1}, "rank = 1"),
    ],
)
def test_one_bad_row_far_into_a_table_keeps_the_last_good_one(project, fault, message):
    run(project, hotspots())
    with pytest.raises(FailedChecks, match=message):
        run(project, hotspots(30_000, **fault))
    assert exported_rows(project) == 3
    with warehouse(project) as con:
        assert con.execute("select count(*) from marts.crash_hotspots").fetchall() == [(3,)]
        assert read_states(con)["crash_hotspots"].status == "failed"


def test_an_unchanged_step_is_not_built_again_but_its_lost_export_is(project):
    calls = []
    run(project, hotspots(calls=calls))
    (project.exports / "crash_hotspots.parquet").unlink()
    [state] = run(project, hotspots(calls=calls))
    assert (state.status, len(calls), exported_rows(project)) == ("unchanged", 1, 3)


def test_too_little_data_skips_what_needs_it_with_the_same_reason(project):
    def refuse(build):
        raise TooLittleData("It needs 30 events.")

    seen = {}
    states = run(
        project,
        Step(("model",), (), refuse),
        Step(("scores",), ("model",), pytest.fail),
        Step(("page",), (), lambda build: seen.update(build.skipped), optional=("scores",)),
    )
    assert [state.status for state in states] == ["skipped", "skipped", "built"]
    assert seen == {"scores": "It needs 30 events."}


def test_a_step_that_streams_has_less_memory_and_the_next_has_all(project):
    limits = []

    def note(build):
        limits.extend(build.con.execute("select current_setting('memory_limit')").fetchone())

    steps = Step(("a",), (), note, streams=True), Step(("b",), (), note)
    run(project, *steps)
    assert limits == ["457.7 MiB", "1.1 GiB"]  # 0.48 and 1.2 GB


@pytest.mark.parametrize("always", [False, True])
def test_a_steps_modules_load_while_an_input_changes(project, tmp_path, monkeypatch, always):
    module = f"slow_to_load_{always}"
    (tmp_path / f"{module}.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    loaded = []
    reader = Step(
        ("b",), ("a",), lambda _: loaded.append(module in sys.modules), loads=("no.such", module)
    )
    run(project, Step(("a",), (), lambda _: None, always=always), reader)
    assert loaded == [not always]  # a run with nothing to do must not pay for them


def test_an_unknown_list_far_into_a_table_fails_its_check(project):
    rows = sql.Sql(
        "select date '2025-01-01' as service_date, n as trip_id_performed, 'p' as pattern_id, "
        "[0, 1] as times_s, if(n = 29999, null, []) as distances_m from range(30000) as rows(n)"
    )
    step = Step(("trip_trajectories",), (), lambda build: build.write("trip_trajectories", rows))
    with pytest.raises(FailedChecks, match=r'"distances_m" fails \w+not_be_null') as failure:
        run(project, step)
    assert "times_s" not in str(failure.value)


def test_a_newer_warehouse_is_refused(project):
    with warehouse(project) as con:
        con.execute("update meta.format set version = 99")
    with pytest.raises(TransitError, match="format 99, from a newer"):
        run(project, hotspots())


def test_the_calendar_has_the_countrys_weekend_and_holidays(project):
    run(project, calendar_step(project))
    with warehouse(project) as con:
        days = dict(con.execute("select date, day_type from staging.calendar").fetchall())
    # Saudi Arabia rests on Friday and Saturday, and its national day is 23 September.
    assert [days[date(2024, 9, day)] for day in (20, 21, 22, 23)] == [
        "friday",
        "saturday",
        "weekday",
        "holiday",
    ]


@pytest.mark.parametrize("text", ["it's", '"; drop table x; --', "{{ 7 * 7 }}", "a\\'b\nc"])
def test_users_text_stays_text_in_sql(text):
    result = duckdb.execute(sql.render("select {{ text }} as {{ text | identifier }}", text=text))
    assert (result.description[0][0], result.fetchall()) == (text, [(text,)])


def test_a_formula_stays_text_in_a_spreadsheet_and_a_negative_number_a_number():
    rows = pd.DataFrame({"=name": ["=1+1", "@x", "-2+3", "-18.5", "Elm St"]})
    lines = as_csv(rows).decode("utf-8-sig").splitlines()
    assert lines == ["'=name", "'=1+1", "'@x", "'-2+3", "-18.5", "Elm St"]
