import math

import pytest

from predictions.science import metrics


def test_each_metric_by_hand():
    assert metrics.scores([1, 2, 3, 6], [2, 2, 4, 4]) == pytest.approx(
        {
            "r": 6 / math.sqrt(14 * 4),
            "r2": 1 - 6 / 14,
            "vaf": 100 * (1 - 6 / 14),
            "rmse": math.sqrt(6 / 4),
            "mae": 1,
            "mape": 100 * (1 + 1 / 3 + 1 / 3) / 4,
            "rae": 4 / 6,
            "rrse": math.sqrt(6 / 14),
        }
    )


def test_a_bias_lowers_r2_but_not_r_or_vaf():
    scores = metrics.scores([1, 2, 3], [2, 3, 4])
    assert (scores["r"], scores["vaf"], scores["r2"]) == pytest.approx((1, 100, -0.5))


def test_equal_measurements_leave_the_relative_scores_undefined():
    scores = metrics.scores([0.1, 0.1, 0.1], [0.1, 0.2, 0.3])
    assert [name for name, value in scores.items() if value is None] == ["r", "r2", "vaf", "rae", "rrse"]


def test_mape_leaves_out_measured_zeros():
    assert metrics.mape([0, 2], [1, 3]) == 50
    assert math.isnan(metrics.mape([0], [1]))
