import numpy as np
import pandas as pd

from transit_assets.modeling.encoding import as_numbers


def test_a_time_of_day_is_read_whatever_else_is_in_its_batch():
    numbers = as_numbers(pd.Series(["17:30", "not known", None, "8:15:00"]))
    np.testing.assert_array_equal(numbers, [17.5, np.nan, np.nan, 8.25])
