"""The report of a few crashes, too few for a model."""

import html
import re

import pytest

from tests.building import built
from transit_assets.warehouse import runner


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Gives the text under each heading, for a file of these lines."""
    monkeypatch.setattr(runner, "run_checks", lambda *table: [])

    def of(header, lines):
        (tmp_path / "a.csv").write_text("\n".join([header, *lines]))
        (tmp_path / "transit.toml").write_text(
            'timezone = "UTC"\n[sources.crashes]\nfiles = ["a.csv"]\n'
        )
        with built(tmp_path):
            page = (tmp_path / "report.html").read_text("utf-8").partition("</main>")[0]
        parts = (part.split("</h2>") for part in page.split("<h2>")[1:])
        return {
            heading: " ".join(html.unescape(re.sub("<[^>]+>", " ", text)).split())
            for heading, text in parts
        }

    return of


def on(month, days):
    return [f"0;1;{day}/{month}/2024" for day in days]


def test_a_month_that_the_file_covers_in_part_is_not_compared(report):
    lines = [*on(1, range(20, 32)), *on(2, range(1, 30)), *on(3, [1, 2]), "x;1;14/02/2024"]
    said = report("killed;injured;occurred_at", lines)
    assert "cover two whole ones, not 1." in said["What changed"]

    doubts = said["What not to trust"]
    assert doubts.startswith("Data quality. crashes: 1 of 44 rows could not be used")
    assert "the newest row is of 2024-03-02" in doubts and "There is no model yet" in doubts

    files = said["Data quality"]
    assert "have 44 rows, with 1 row rejected." in files and "a.csv, line 45" in files
    assert "2024-01-20 to 2024-03-02 utf-8, semicolons, day-first dates" in files


def test_whole_months_are_compared_by_the_day(report):
    lines = [*on(1, range(1, 32)), *on(2, [*range(1, 30)] * 2), "1;0;1/3/2024"]
    assert report("killed;injured;occurred_at", lines)["What changed"] == (
        "Crash severity. February 2024 had 58 records, against 31 in January 2024. That is 100% "
        "more a day, too much to be chance. 0 were at the worst level, against 0 before."
    )


def test_without_dates_it_says_what_a_comparison_needs(report):
    assert "needs each crash's date" in report("killed;injured", ["0;1"] * 5)["What changed"]
