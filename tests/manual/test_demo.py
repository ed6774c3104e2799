"""The demo, its pages in a browser, and the manual's examples run on it."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from benchmarks.serving import ask, samples, served
from tests.building import TRANSIT, exported, transit
from tests.manual.reading import commands, examples
from tests.offline import offline
from transit_assets.report.blocks import Picker, Table
from transit_assets.report.charts import Chart, Series
from transit_assets.report.page import Page, Part, render_blocks, render_page
from transit_assets.report.pictures import as_png

STUDIES = ["crash_severity", "crash_network", "route_health", "trip_time", "driver_risk"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with offline(tmp_path_factory.mktemp("guard")) as environment:
        subprocess.run([*TRANSIT, "demo", "-C", folder], env=environment, check=True)
    return folder


def test_the_demo_answers_all_five_questions(demo):
    assert set(exported(demo, "model_leaderboard")["study"]) == set(STUDIES)
    worst = exported(demo, "bottlenecks").query(
        "route_id == '1' and direction_id == 0 and rank <= 3"
    )
    assert set(worst["element_kind"]) == {"stop", "signal", "road"}
    report = (demo / "report.html").read_text("utf-8")
    assert len(report.encode()) < 8e6
    drivers = exported(demo, "driver_risk_scores")["driver_id"]
    assert len(drivers) and not any(f">{driver}<" in report for driver in drivers)


def test_the_demo_never_overwrites_a_project(tmp_path):
    (tmp_path / "transit.toml").write_text("mine")
    assert "would overwrite" in transit(tmp_path, "demo", status=2)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(("name", "width"), [("report", 1280), ("report", 390), ("drivers", 390)])
def test_every_control_works_offline(demo, page, name, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((demo / f"{name}.html").as_uri())
    while (closed := page.locator("details:not([open]) > summary:visible")).count():
        closed.first.click()
    for picker in page.locator("[data-picker]").all():
        before = picker.locator("[data-picked]").first.text_content()
        picker.locator("select").first.select_option(index=1)
        assert picker.locator("[data-picked]").first.text_content() != before
    for chart in page.locator("[data-chart]:visible").all():
        chart.scroll_into_view_if_needed()
        chart.locator("svg").first.wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= width

    table = page.locator("figure.table").first
    with page.expect_download() as saving:
        table.locator("[data-save]").click()
    lines = Path(saving.value.path()).read_text("utf-8-sig").splitlines()
    assert len(lines) == table.locator("tr").count()
    assert table.locator("th").first.text_content() in lines[0]


def test_the_manuals_commands_and_code_run(demo, tmp_path, monkeypatch):
    folder = shutil.copytree(demo, tmp_path / "demo")
    monkeypatch.chdir(folder)
    # `init` is run in test_install.py, and `ui` in test_servers.py.
    lines = [words for words in commands() if words[0] not in ("init", "ui")]
    assert len(lines) >= 10
    for words in lines:
        transit(folder, *words)
    for block in examples("python"):
        subprocess.run([sys.executable, "-c", block], check=True)


@pytest.mark.parametrize("study", [study for study in STUDIES if study != "route_health"])
def test_a_served_champion_agrees_with_predict(demo, tmp_path, study):
    rows, given, out = samples(demo, study), tmp_path / "in.csv", tmp_path / "out.parquet"
    rows.to_csv(given, index=False)
    transit(demo, "predict", study, given, "-o", out)
    with served(f"models:/{study}@champion", demo) as address:
        answers = ask(address, rows)[0].select_dtypes("number")
    assert answers.notna().all(axis=None) and answers.nunique().max() > 1
    assert answers.to_numpy() == pytest.approx(pd.read_parquet(out)[answers.columns].to_numpy())


def test_users_text_stays_text_in_a_page(page, tmp_path):
    text = "</script><a>{{7*7}}$_$</a>"
    chart = Chart(text, [Series("row_bars", [1], [text], name=text)], text, wide=True)
    blocks = [text, Picker(text, {text: [chart, Table("t", pd.DataFrame({text: ["=1+1"]}))]})]
    part = Part("part", text, render_blocks(blocks), text, text, text)
    (tmp_path / "page.html").write_bytes(render_page(Page(text, text, [part], [text])))
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator(".legendtext").text_content() == page.locator("th").text_content() == text
    assert page.locator("main a").count() == 0
    with page.expect_download() as saving:
        page.locator("[data-save]").click()
    assert '"\'=1+1"' in Path(saving.value.path()).read_text("utf-8-sig")
    assert as_png(chart).startswith(b"\x89PNG")


def test_links_legends_and_the_network_answer_to_the_pointer(demo, page):
    page.goto((demo / "report.html").as_uri())
    for link in page.locator("nav a, .summary a").all():
        link.click()
        assert page.locator(f"{link.get_attribute('href')}:target").count() == 1

    node = page.locator("#crash_network svg circle").first
    drawing = page.locator("#crash_network svg").first
    node.scroll_into_view_if_needed()
    before = drawing.inner_html()
    node.hover(force=True)
    assert drawing.inner_html() != before

    chart = page.locator("#stop_visits [data-chart]").first
    chart.scroll_into_view_if_needed()
    chart.locator(".legendtoggle").first.click()
    page.wait_for_function("c => c.data[0].visible === 'legendonly'", arg=chart.element_handle())
