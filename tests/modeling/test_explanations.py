import numpy as np
import pandas as pd
import pytest

from transit_assets.modeling.explanations import Effects, describe


def test_a_factor_that_the_records_do_not_bear_out_is_not_listed():
    # Of 100 rows, 10 had the outcome: all 10 are among the 20 unbelted, and 3 of the 20 southbound.
    number = np.arange(100)
    rows = pd.DataFrame({"unbelted": number < 20, "southbound": (number >= 7) & (number < 27)})
    effects = Effects(rows, rows.to_numpy(float), "the odds")
    assert effects.leading_factors(describe, rows, 1 * (number < 10)) == [
        {"when": "unbelted is yes", "factor": pytest.approx(np.exp(0.8))}
    ]
