from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictions.science import storage
from predictions.science.creep.curves import Curve
from predictions.science.creep.examples import examples_of, origins_of
from predictions.science.creep.forecaster import CreepForecaster
from predictions.science.creep.trend import bounded, trend
from tests.predictions.science.creep import simulated

DAYS = np.geomspace(0.001, 18250, 80)
YOUNG = simulated.curve().until(90)


def fitted(curves):
    return CreepForecaster(n_trees=8).fit(curves)


def lines(model, curve, days=DAYS):
    prediction = model.predict([curve], days)[0]
    return np.array([prediction.ml, prediction.lower, prediction.upper])


def baseline(curve, days):
    now = trend(curve, np.array([len(curve.days) - 1]))
    return bounded(now.level + now.slope * np.log(days / now.day), curve.bound)


@pytest.fixture(scope="module")
def model():
    return fitted(simulated.lab())


@pytest.fixture(scope="module", params=[(0, 0), (1, 3), (5, 2)], ids=["empty", "one product", "five"])
def any_model(request):
    return fitted(simulated.lab(*request.param))


@st.composite
def wild_curves(draw):
    readings = draw(st.lists(st.tuples(st.floats(1e-4, 2000), st.floats(-1, 30)), min_size=1, max_size=20))
    days, values = np.array(readings).T
    bounds = st.sampled_from([None, 10.0, 30.0])
    return Curve("wild", "P1", days, values, draw(bounds), draw(bounds), draw(st.none() | st.floats(0, 5)))


@given(curve=wild_curves())
def test_any_forecast_is_finite_rising_in_its_band_and_under_its_bound(any_model, curve):
    ml, lower, upper = lines(any_model, curve)
    assert np.isfinite([ml, lower, upper]).all()
    assert (np.diff(ml) >= -1e-9).all()
    assert (lower <= ml).all()
    assert (ml <= upper).all()
    assert (upper <= (curve.bound or np.inf)).all()


@given(m=st.floats(0.001, 2), b=st.floats(0.05, 0.45), day=st.floats(1, 600))
def test_the_band_of_a_curve_that_never_fell_stays_near_or_above_today(any_model, m, b, day):
    curve = simulated.curve(m=m, b=b).until(day)
    ml, lower, _ = lines(any_model, curve, curve.days[-1] * np.geomspace(1, 1e4, 20))
    assert lower.min() > 0.95 * ml[0]


@given(st.lists(wild_curves(), max_size=6))
def test_it_trains_on_anything(curves):
    curves = [replace(curve, code=str(n), product=str(n % 2)) for n, curve in enumerate(curves)]
    assert np.isfinite(lines(CreepForecaster(n_trees=1).fit(curves), YOUNG)).all()


@pytest.mark.parametrize("factor", [1000, 1 / 25.4])
def test_a_change_of_units_changes_nothing(model, factor):
    def converted(c):
        load = c.load and 7 * c.load
        return replace(
            c, values=c.values * factor, thickness=c.thickness * factor, x0=c.x0 * factor, load=load
        )

    other = fitted([converted(curve) for curve in simulated.lab()])
    for curve in YOUNG, simulated.lab()[0].until(90):
        np.testing.assert_allclose(lines(other, converted(curve)) / factor, lines(model, curve), rtol=1e-5)


def test_names_and_order_change_nothing(model):
    renamed = [replace(c, code=c.code[::-1], product=str(9 - int(c.product[1]))) for c in simulated.lab()]
    np.testing.assert_allclose(lines(fitted(renamed[::-1]), YOUNG), lines(model, YOUNG), rtol=1e-9)


def test_a_value_does_not_depend_on_what_else_is_asked(model):
    among_others = model.predict([*simulated.lab(), YOUNG], [5, 3650, 100])[-1]
    assert among_others.ml[1] == pytest.approx(lines(model, YOUNG, [3650])[0, 0], rel=1e-9)


def test_a_saved_model_answers_the_same(any_model):
    np.testing.assert_array_equal(
        lines(storage.loads(storage.dumps(any_model)), YOUNG), lines(any_model, YOUNG)
    )


def test_it_follows_the_readings_and_leaves_them_smoothly(any_model):
    assert lines(any_model, YOUNG, YOUNG.days)[0] == pytest.approx(YOUNG.values, abs=0.02)
    slopes = np.diff(lines(any_model, YOUNG, np.geomspace(30, 18250, 2000))[0])
    assert np.abs(np.diff(slopes)).max() < 0.05 * slopes.max()


def test_a_new_reading_moves_it_but_a_wild_one_not_far(any_model):
    def after(extra_mm):
        reading = simulated.curve(days=[100]).values[0] + extra_mm
        curve = replace(YOUNG, days=[*YOUNG.days, 100], values=[*YOUNG.values, reading])
        return lines(any_model, curve, [365])[0, 0]

    assert after(0.03) - after(0) > 0.01
    assert abs(after(0.6) - after(0)) < 0.6
    assert abs(after(-0.6) - after(0)) < 0.6


@given(at=st.integers(1, len(YOUNG.days) - 2), error=st.floats(-1, 3))
def test_one_wrong_reading_among_good_ones_hardly_moves_it(model, at, error):
    spoiled = replace(YOUNG, values=YOUNG.values + error * (np.arange(len(YOUNG.days)) == at))
    assert lines(model, spoiled, [365])[0] == pytest.approx(lines(model, YOUNG, [365])[0], rel=0.1)


@pytest.mark.parametrize(("products", "known_days"), [(5, 600), (2, 600), (5, 90), (2, 90)])
def test_even_a_new_lab_beats_the_baseline(products, known_days):
    model = fitted([curve.until(known_days) for curve in simulated.lab(products)])
    truth = simulated.curve().values[-1]
    ml, lower, upper = lines(model, YOUNG, [600])[:, 0]
    assert abs(ml - truth) < abs(baseline(YOUNG, 600) - truth)
    assert lower < truth < upper
    assert model.predict([YOUNG], [600])[0].approximate == ((products, known_days) != (5, 600))


def test_too_few_curves_give_a_labelled_continuation():
    prediction = fitted(simulated.lab(1, 2)).predict([replace(YOUNG, thickness=None)], [100, 1000, 10000])[0]
    assert (prediction.learned, prediction.approximate, prediction.checked_until_days) == (False, True, 90)
    assert prediction.ml == pytest.approx(simulated.curve(days=prediction.days).values, rel=0.01)


def test_past_the_checked_days_the_band_keeps_widening(model):
    prediction = model.predict([YOUNG], np.geomspace(600, 18250, 12))[0]
    assert prediction.checked_until_days == 600
    assert (np.diff(prediction.upper - prediction.lower) > 0).all()


def test_past_the_checked_days_creep_is_not_assumed_to_stop():
    levelling_off = [replace(c, values=np.minimum(c.values, c.values[-5])) for c in simulated.lab()]
    ours = lines(fitted(levelling_off), YOUNG, [3650, 18250])[0]
    assert 0.7 < np.diff(ours) / np.diff(baseline(YOUNG, [3650, 18250])) < 1.5


def test_a_curve_of_another_kind_is_unfamiliar(model):
    flowing = simulated.curve(m=0.002, b=2).until(90)
    assert [p.unfamiliar for p in model.predict([YOUNG, flowing], [365])] == [False, True]


def test_relatives_and_descriptors_reach_the_forecast(model):
    known = simulated.lab()[0].until(90)
    ours = lines(model, known)
    assert not np.allclose(lines(model, replace(known, product="P4")), ours)
    inputs = model.descriptors_.transform
    assert not np.allclose(inputs(known), inputs(replace(known, descriptors={"family": "EPS"})))


def test_a_logger_gives_no_more_examples_than_twice_a_curve_read_by_hand():
    curves = [simulated.curve(), simulated.curve(days=np.linspace(0.04, 600, 100_000))]
    by_hand, logged = np.bincount(examples_of(curves, [trend(c, origins_of(c)) for c in curves], 0).curve)
    assert logged <= 2 * by_hand


@pytest.mark.parametrize(
    ("curve", "day", "message"), [(YOUNG, 0, "after loading"), (YOUNG.until(0), 1, "new")]
)
def test_what_cannot_be_forecast_is_refused(model, curve, day, message):
    with pytest.raises(ValueError, match=message):
        model.predict([curve], [day])
