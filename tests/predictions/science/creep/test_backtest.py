import json
from dataclasses import replace

import pytest

from predictions.science.creep.backtest import METHODS, as_of, backtest, is_no_worse
from tests.predictions.science.creep import simulated

QUICK = {"n_trees": 4}


def test_every_method_is_scored_on_the_readings_cut_off():
    curves, shares = simulated.lab(2), []
    result = backtest(curves, QUICK, paper_models=True, progress=lambda share, _: shares.append(share))
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert (result["curves"], result["products"], result["readings"], shares) == (4, 2, 16, [0, 0.5])
    assert list(result["overall"]) == list(METHODS)
    assert [part["readings"] for part in result["by_horizon"]] == [4, 8, 4]
    assert [(part["up_to"], part["products"]) for part in result["by_family"]["EPS"]] == [
        (2, 1),
        (5, 1),
        (30, 1),
    ]
    rises = [value - curve.until(90).values[-1] for curve in curves for value in curve.values[-4:]]
    assert result["overall"]["last"]["mae"] == pytest.approx(sum(rises) / 16)
    assert result["overall"]["iso"]["rmse"] < 0.05  # the curves follow Findley's law


@pytest.mark.parametrize("curves", [[], [simulated.curve().until(1), simulated.curve().until(0)]])
def test_with_nothing_to_cut_nothing_is_scored_or_promoted(curves):
    assert backtest(curves)["overall"] == {}
    assert not is_no_worse(backtest(curves, QUICK), backtest(curves))


def test_the_same_curves_give_the_same_folds_so_equal_settings_are_no_worse():
    curves = simulated.lab(2)
    first, second = backtest(curves, QUICK), backtest(curves[::-1], QUICK)
    assert first == second
    assert is_no_worse(second, first)


@pytest.mark.parametrize(
    ("change", "promoted"),
    [
        ({"rmse": 0.9}, True),
        ({"rmse": 1.1}, False),
        ({"typical_error_pct": 4}, False),
        ({"coverage": 0.7}, False),
    ],
)
def test_settings_that_are_worse_in_any_way_are_not_promoted(change, promoted):
    scores = {"rmse": 1, "typical_error_pct": 3, "coverage": 0.9}
    old, new = ({"curves": 9, "overall": {"ml": ml}} for ml in (scores, scores | change))
    assert is_no_worse(new, old) == promoted


def test_as_of_never_sees_the_products_later_readings():
    curves = simulated.lab(3)
    altered = [replace(c, values=c.values + (c.product == "P0") * (c.days > 90)) for c in curves]
    said = as_of(curves, "P0-1", 90, [200, 600], QUICK)
    assert said == as_of(altered, "P0-1", 90, [200, 600], QUICK)
    assert said["ml"] == pytest.approx(simulated.curve(days=[200, 600], m=0.3, b=0.17).values, rel=0.05)


def test_as_of_invents_no_x0_and_no_reading():
    curve = replace(simulated.curve(), x0=None)
    assert as_of([curve], "new", 90, [200])["iso"] == [None]
    with pytest.raises(ValueError, match="no reading by day"):
        as_of([curve], "new", 0.001, [200])
