import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictions.science.creep.curves import MAX_POINTS, Curve, thin
from tests.predictions.science.creep import simulated


def test_readings_by_hand_are_only_put_in_order():
    days, values = thin([7, 0, 1, 2, 3], [0.3, 0, 0.1, 0.2, np.nan])
    assert (days.tolist(), values.tolist()) == ([1, 2, 7], [0.1, 0.2, 0.3])


@given(st.integers(0, 3000), st.integers(0, 99))
def test_thinning_is_done_once_and_ignores_order(count, seed):
    random = np.random.default_rng(seed)
    days, values = random.integers(1, 500, count) / 7, random.normal(size=count)
    once = thin(days, values)
    assert len(once[0]) <= MAX_POINTS
    np.testing.assert_array_equal(thin(*once), once)
    np.testing.assert_array_equal(thin(days[::-1], values[::-1]), once)


def test_a_logger_keeps_its_shape_and_its_end_and_loses_its_spikes():
    days = np.arange(1, 100_001) / 1440
    values = days**0.2
    values[5000::1000] = 99
    days, values = thin(days, values)
    assert values == pytest.approx(days**0.2, rel=1e-3)
    assert days[-1] == pytest.approx(100_000 / 1440, rel=1e-3)


@pytest.mark.parametrize(
    ("limit", "thickness", "bound"),
    [(None, None, None), (None, 30, 30), (20, 30, 20), (40, 30, 30), (4, 30, 30), (4, None, None)],
)
def test_the_bound_is_the_lowest_that_no_reading_has_passed(limit, thickness, bound):
    assert Curve("a", "p", [1, 2], [3, 5], limit, thickness).bound == bound


def test_a_curve_survives_json():
    saved = simulated.lab()[0].as_json()
    assert Curve.from_json(json.loads(json.dumps(saved))).as_json() == saved
