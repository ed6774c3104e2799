from datetime import date

import numpy as np
import pandas as pd
import pytest

from transit_assets.report import wording
from transit_assets.report.blocks import Table
from transit_assets.report.charts import Chart, Series, plain
from transit_assets.report.names import measure
from transit_assets.report.page import render_blocks


@pytest.mark.parametrize(
    ("now", "before", "days", "expected"),
    [
        # 380 / 31 = 12.26 a day against 10.77; an exact binomial test gives p = 0.09.
        (380, 323, (31, 30), "That is 14% more a day, which may be chance."),
        (600, 400, (30, 30), "That is 50% more a day, too much to be chance."),
        # February is shorter, and no safer.
        (280, 310, (28, 31), "That is as many a day."),
        (2, 6, (30, 30), "That is 67% fewer a day, which may be chance."),
        (3, 0, (30, 30), ""),
    ],
)
def test_a_change_is_in_the_rate_and_says_if_it_may_be_chance(now, before, days, expected):
    assert wording.change_in_rate(now, before, days, "a day") == expected


@pytest.mark.parametrize(
    ("first", "expected"),
    [
        (date(2027, 1, 9), "9 January 2027"),
        (date(2027, 1, 3), "3 to 9 January 2027"),
        (date(2026, 1, 9), "9 January 2026 to 9 January 2027"),
    ],
)
def test_a_span_of_days_says_once_what_its_ends_share(first, expected):
    assert wording.days(first, date(2027, 1, 9)) == expected


def test_small_errors_are_in_seconds_so_that_two_can_be_told_apart():
    assert [wording.duration(s) for s in (52, 54, 212)] == ["52 s", "54 s", "3.5 min"]


def test_counts_and_lists_are_grammatical():
    assert [wording.counted(n, "trip") for n in (1, 1_200)] == ["1 trip", "1,200 trips"]
    assert [wording.listed("a"), wording.listed("abc")] == ["a", "a, b and c"]


def test_measures_have_units_and_a_level_keeps_its_own_name():
    assert measure("mae_s").name == "Mean error (s)"
    assert measure("auc_no_harm").name == 'AUC for "no_harm"'


def test_a_table_leaves_out_columns_with_no_value():
    rows = pd.DataFrame({"a": [-0.001, None], "b": None, "c": 1302.0})
    columns = {"a": ("A", "+.0%"), "b": "B", "c": ("C", "#,.4g"), "absent": "D"}
    html = render_blocks([Table.of("t", rows, columns)])
    assert "<tr><th class=n>A</th><th class=n>C</th></tr>" in html
    assert "<tr><td class=n>0%</td><td class=n>1,302</td></tr>" in html


def test_a_line_of_one_point_is_no_chart():
    def is_shown(kind, count):
        return "data-chart" in render_blocks([Chart("t", [Series(kind, [1] * count, [1] * count)])])

    assert [is_shown("line", 1), is_shown("line", 2), is_shown("bars", 1)] == [False, True, True]


def test_a_charts_values_are_plain_json_and_times_stay_local():
    assert plain(np.array([[0.123456789, np.inf], [np.nan, 10]])) == [[0.1235, None], [None, 10]]
    assert plain(pd.Series([1, None], dtype="Int64")) == [1, None]
    assert plain(["07", None]) == ["07", None]
    assert plain(pd.Series([pd.Timestamp("2025-07-01 08:00", tz="America/Chicago")])) == [
        "2025-07-01T08:00"
    ]
