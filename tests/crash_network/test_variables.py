import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from transit_assets.modeling.networks.variables import UNSEEN, Pooling, variable_of
from transit_assets.studies.crash_network.bands import named


def column(counts):
    return pd.Series([value for value, count in counts.items() for _ in range(count)], name="x")


def test_bins_start_their_bands_and_unknown_is_a_state():
    ages = pd.Series([18, 24, 25, 44, 45, 64, 65, 90, None])
    variable = variable_of(ages, Pooling(), [25, 45, 65])
    assert variable.states == ("under 25", "25 to 44", "45 to 64", "65 or more", "unknown")
    assert variable.encode(ages).tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4]


@pytest.mark.parametrize(
    ("values", "states"),
    [
        (pd.Series(range(100)), ("under 25", "25 to 49", "50 to 74", "75 or more")),
        (pd.Series([0] * 900 + list(range(1, 91))), ("0", "1 to 30", "31 to 60", "61 or more")),
        (
            pd.Series(np.arange(80) / 3),
            ("under 6.67", "6.67 to under 13.33", "13.33 to under 20", "20 or more"),
        ),
        (column({0: 500, 1: 300, 2: 30, 3: 5, 7: 1}), ("0", "1", "2 or more")),
        (column({0: 500, 1: 3}), ("0", "1")),
        (column({7: 50}), ("7",)),
        (column({True: 30, False: 30, None: 1}), ("no", "yes", "unknown")),
        (column({"car": 90, "bus": 30, "tram": 3, "horse": 1}), ("bus", "car", "other")),
        (column({"car": 90, "Other": 30, "tram": 3, "horse": 1}), ("car", "Other")),
        (column({"car": 90, "tram": 3}), ("car", "tram")),
        (column({"car": 90, "Unknown": 3, None: 3}), ("car", "unknown")),
        (column({None: 3}), ("unknown",)),
    ],
)
def test_a_columns_states(values, states):
    assert variable_of(values, Pooling()).states == states


def test_empty_bins_make_numbers_categories_and_only_the_commonest_are_kept():
    roads = column({101: 90, 116: 80, 40: 70, 381: 60})
    variable = variable_of(roads, Pooling(most_states=3), [])
    assert variable.states == ("101", "116", "other")
    assert variable.encode(pd.Series([116.0, 40, 999, None])).tolist() == [1, 2, 2, UNSEEN]


NUMBERS = st.none() | st.integers(-5, 30) | st.floats(width=32)
TEXTS = st.none() | st.sampled_from(["other", "OTHER", "Unknown"]) | st.text("abc", max_size=2)


@given(st.lists(NUMBERS, min_size=1, max_size=60) | st.lists(TEXTS, min_size=1), st.integers(1, 4))
def test_every_value_has_a_state_and_no_two_states_one_name(values, rare_below):
    values = pd.Series(values)
    variable = variable_of(values, Pooling(rare_below, most_states=5))
    assert len(set(variable.states)) == len(variable.states) <= 6
    assert set(variable.encode(values)) <= set(range(len(variable.states)))


def test_weekdays_months_and_hours_read_as_a_calendar_has_them():
    days = pd.Series(["Friday", "Sunday", "Monday"], name="day")
    assert variable_of(days, Pooling(1)).states == ("Monday", "Friday", "Sunday")
    months = variable_of(pd.Series([1, 3, 12, None], name="occurred_month"), Pooling(), [3, 4])
    assert named(months).states == ("January to February", "March", "April to December", "unknown")
    hours = variable_of(pd.Series([5, 20], name="occurred_hour"), Pooling(), [7])
    assert named(hours).states == ("00:00 to 06:59", "07:00 to 23:59")
