import pandas as pd
import pytest

from specimens.standards.plausibility import expected, falls
from tests.shared_data import DATA, needs_shared_data


@pytest.mark.parametrize(
    ("hours", "mm"), [([264], [3.19]), ([96, 264], [3.10, 3.19]), ([1 / 60, 264], [2.0, 3.19])]
)
def test_a_slip_of_the_finger_is_questioned(hours, mm):
    low, high = expected(hours, mm, 336)
    assert 2.91 < low < 3.19 < 3.21 < high < 3.81


def test_nothing_is_expected_without_an_earlier_reading():
    assert expected([], [], 1) is None
    assert expected([5], [3.19], 1) is None


def test_a_fall_is_more_than_the_gauge_flickers():
    assert falls([5.0, 5.3, 5.27, 5.0, 5.31]).tolist() == [False, False, False, True, False]


@needs_shared_data
def test_real_foam_readings_are_rarely_questioned_and_their_falls_are_found():
    questioned, fallen = [], set()
    for name, curve in pd.read_csv(DATA / "creep/foam/readings.csv").groupby("specimen"):
        hours, mm = 24 * curve.elapsed_days.to_numpy(), curve.deformation_mm.to_numpy()
        questioned += [mm[i] > expected(hours[:i], mm[:i], hours[i])[1] for i in range(1, len(mm))]
        fallen |= {name} if falls(mm).any() else set()
    assert sum(questioned) <= 0.05 * len(questioned)
    assert fallen == {"EVA-59-E-250N", "EVA-59-E-500N"}
