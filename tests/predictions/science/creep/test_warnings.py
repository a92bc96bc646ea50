import numpy as np
import pytest

from predictions.science.creep.curves import Curve, Prediction
from predictions.science.creep.warnings import notices
from tests.making import MADE_UP_CURVE
from tests.predictions.science.creep import simulated

CURVE = simulated.curve(noise=0.005).until(90)


def found(curve=CURVE, unfamiliar=False, **arguments):
    days, ml = np.array([100.0, 1000, 10000]), np.array([2.0, 3, 4])
    prediction = Prediction(days, ml, ml - 0.5, ml + 0.5, True, False, 500, unfamiliar)
    return {notice.kind: notice for notice in notices(curve, prediction, **arguments)}


def test_a_sound_test_has_none():
    assert found(iso=[9, 3.2, np.nan], deformation_limit=5) == {}


def test_iso_outside_the_band():
    notice = found(iso=[2, 3, 7.8])["disagreement"]
    assert notice.day == 10000
    assert "7.80 mm" in notice.message


def test_when_a_limit_is_crossed():
    assert found(deformation_limit=2.5)["crosses_limit"].day == pytest.approx(316.2, abs=0.1)
    assert found(deformation_limit=4.5)["may_cross_limit"].day == pytest.approx(10000)


def test_readings_that_are_past_the_limit_are_not_called_a_forecast():
    notice = found(deformation_limit=CURVE.values[-3])["crosses_limit"]
    assert notice.message.startswith("The readings had reached")
    assert notice.day == pytest.approx(CURVE.days[-3])


@pytest.mark.parametrize(("b", "kinds"), [(0.9, []), (1.5, ["speeding_up"])])
def test_speeding_up(b, kinds):
    assert list(found(simulated.curve(days=range(5, 95, 5), m=0.01, b=b))) == kinds


@pytest.mark.parametrize(("last_mm", "kinds"), [(0.39, []), (0.45, ["speeding_up"])])
def test_one_step_of_a_coarse_gauge_is_no_speeding_up(last_mm, kinds):
    days, values = np.array(list((MADE_UP_CURVE | {155: last_mm}).items())).T
    assert list(found(Curve("A", "XPS", days, values))) == kinds


def test_a_reading_past_the_limit_lifts_it():
    assert found(simulated.curve(limit=1.5))["limit_lifted"].day == 4


def test_unfamiliar():
    assert list(found(unfamiliar=True)) == ["unfamiliar"]
