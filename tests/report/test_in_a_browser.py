"""A small page with every kind of layout, on a phone and on paper."""

import pandas as pd
import pytest

from transit_assets.report.blocks import Picker, Table
from transit_assets.report.charts import Chart, Series, ranks_on_map
from transit_assets.report.page import Page, Part, render_blocks, render_page

NAME = "seat_belt is Fitted but not worn"
X, Y = [0, 0.0001, 0.02], [0, 0, 0.01]
ROWS = pd.DataFrame({"Rank": [1], "Place": NAME, "Hours": 1.5, "Why": f"{NAME}, and so on. " * 4})
BLOCKS = [
    Chart("Bars", [Series("row_bars", [1], [NAME])]),
    Chart("Map", [Series("points", X, Y), ranks_on_map(X, Y, list("abc"))], is_map=True),
    Picker(
        "Route",
        {
            route: [Chart(route, [Series("line", [23, 25], [0, 1])], is_by_clock=True), table]
            for route, table in dict.fromkeys("12", Table("Places", ROWS)).items()
        },
    ),
]


@pytest.fixture
def page(page):
    page.set_viewport_size({"width": 390, "height": 800})
    part = Part("part", "Part", render_blocks(BLOCKS))
    page.set_content(render_page(Page("Report", "", [part])).decode())
    page.locator("[data-picked] svg").first.wait_for()
    return page


def test_a_phone_shows_whole_names_and_every_cell(page):
    assert page.locator(".ytick").first.text_content().split() == NAME.split()
    for cell in page.locator("td").all():
        box = cell.bounding_box()
        assert box["x"] + box["width"] <= 390


def test_a_map_has_a_scale_and_its_ranks_do_not_cover_each_other(page):
    # 0.02 degrees, or 2.2 km, take under 300 pixels.
    assert "500 m" in page.get_by_label("Map").locator("svg").first.text_content()
    one, two = (page.locator(".annotation-text").nth(n).bounding_box() for n in (0, 1))
    assert abs(one["x"] - two["x"]) > one["width"] or abs(one["y"] - two["y"]) > one["height"]


def test_only_the_picked_choice_is_drawn_and_its_table_is_saved_under_its_name(page):
    page.locator("select").select_option("2")
    page.get_by_label("2", exact=True).locator("svg").first.wait_for()
    assert page.locator(".js-plotly-plot").count() == 3
    assert "00:00" in page.locator("[data-picked] .xtick").all_text_contents()
    with page.expect_download() as saving:
        page.locator("[data-save]").click()
    assert saving.value.suggested_filename == "Places, 2.csv"


def test_charts_keep_the_papers_width_while_printing(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    widths = page.evaluate("""async () => {
        const frame = () => new Promise(requestAnimationFrame);
        const width = () => document.querySelector("[data-chart] svg").width.baseVal.value;
        await frame(), await frame();
        dispatchEvent(new Event("beforeprint"));
        await frame(), await frame();
        const printed = width();
        dispatchEvent(new Event("afterprint"));
        return [printed, width()];
    }""")
    assert widths[0] == 335 and widths[1] > 500
