import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from transit_assets.modeling import metrics
from transit_assets.modeling.metrics import intervals


def test_ranking_figures_are_scikit_learns_also_with_ties():
    random = np.random.default_rng(0)
    probability = random.random(500).round(1)
    happened = random.random(500) < probability
    ranking = metrics.Ranking.of(happened, probability)
    assert ranking.auc == pytest.approx(roc_auc_score(happened, probability))
    assert ranking.average_precision == pytest.approx(
        average_precision_score(happened, probability)
    )


def test_the_threshold_has_the_best_f1():
    # Flagging the top 1 to 5 gives an F1 of 1/2, 2/5, 2/3, 6/7 and 3/4.
    ranking = metrics.Ranking.of(np.array([1, 0, 1, 1, 0]), np.array([0.9, 0.8, 0.7, 0.6, 0.5]))
    assert ranking.best_f1_threshold == 0.6


def test_calibration_error_is_the_mean_gap_over_ten_equal_bins():
    happened = np.tile([True, False, False, False], 50)
    assert metrics.calibration_error(happened, np.full(200, 0.4)) == pytest.approx(0.15)


def test_the_interval_of_a_mean_matches_the_normal_one():
    values = np.random.default_rng(1).normal(3, 2, 10_000)
    interval = metrics.mean_interval(values, np.arange(10_000), seed=0)
    assert interval.high - interval.low == pytest.approx(2 * 1.96 * 2 / 100, rel=0.1)


def test_the_interval_of_a_share_stops_at_1():
    hits = np.array([0, *[1] * 9])
    share = intervals(lambda at: {"share": hits[at].mean()}, np.arange(10), 0)["share"]
    # Its standard error is √(0.9 × 0.1 / 10) = 0.095.
    assert (share.low, share.high) == (pytest.approx(0.9 - 1.96 * 0.095, abs=0.05), 1)
