"""Exact laws, read for 90 days, where no finished test shows how they go on."""

from dataclasses import replace

import numpy as np
import pytest

from predictions.science.creep.curves import Curve
from predictions.science.creep.forecaster import CreepForecaster
from tests.predictions.science.creep import simulated

STANDARD = np.array(
    [1 / 1440, 1 / 240, 1 / 24, 5 / 24, 1, 2, 4, 7, 9, 11, 14, 18, 24, 32, 42, 53, 65, 80, 90]
)
SCHEDULES = {"standard": STANDARD, "daily": np.arange(1.0, 91), "five": np.array([11.0, 19, 31, 50, 90])}
AHEAD = 90 * np.array([1.5, 5, 30])
EXPONENTS = [0.1, 0.25, 0.5, 0.75, 1]
UNLEARNED = CreepForecaster().fit([])


def power_law(b, x0=0):
    return lambda days: x0 + (days / 90) ** b


def read(law, days=STANDARD, noise=0.0, seed=0):
    values = law(days) + np.random.default_rng(seed).normal(0, noise, len(days))
    return Curve(f"S{seed}", f"P{seed}", days, values)


def outcome(model, curves, law):
    """The relative errors and whether the band holds, each of shape (n_curves, n_days)."""
    predictions, truth = model.predict(curves, AHEAD), law(AHEAD)
    errors = np.array([one.ml / truth - 1 for one in predictions])
    return errors, np.array([(one.lower <= truth) & (truth <= one.upper) for one in predictions])


@pytest.mark.parametrize("x0", [0, 2])
@pytest.mark.parametrize("b", EXPONENTS)
def test_an_exact_power_law_is_followed(b, x0):
    law = power_law(b, x0)
    errors, held = outcome(UNLEARNED, [read(law, days) for days in SCHEDULES.values()], law)
    assert np.abs(errors[:, :2]).max() < 0.05
    assert held.all()


@pytest.mark.parametrize("x0", [0, 2])
@pytest.mark.parametrize("b", EXPONENTS)
def test_a_power_law_is_followed_through_the_noise_of_a_gauge(b, x0):
    law = power_law(b, x0)
    errors, held = outcome(UNLEARNED, [read(law, noise=0.005, seed=seed) for seed in range(20)], law)
    assert np.median(np.abs(errors[:, 1])) < 0.1
    assert held.all()


@pytest.mark.parametrize("b", EXPONENTS)
def test_a_new_lab_follows_its_power_laws(b):
    law = power_law(b, 1)
    curves = [read(law, noise=0.002, seed=seed) for seed in range(3)]
    errors, held = outcome(CreepForecaster(n_trees=4).fit(curves), curves, law)
    assert np.abs(errors[:, 1]).max() < 0.12
    assert held.all()


def test_a_steady_rate_after_primary_creep_is_followed():
    def burgers(days):
        return 1 - 0.5 * np.exp(-days / 5) + days / 180

    errors, held = outcome(UNLEARNED, [read(burgers), read(burgers, SCHEDULES["daily"])], burgers)
    assert np.abs(errors[:, 1]).max() < 0.1
    assert held.all()


def test_a_law_that_is_straight_in_log_time_is_not_bent():
    def law(days):
        return 1 + 0.1 * np.log(1440 * days)

    errors, held = outcome(UNLEARNED, [read(law, noise=0.005, seed=seed) for seed in range(20)], law)
    assert np.abs(errors[:, :2]).max() < 0.02
    assert held.all()


@pytest.mark.parametrize(
    "law",
    [lambda days: 2 - np.exp(-days / 20), lambda days: 1 + days**0.6 / (10 + days**0.6)],
    ids=["Kelvin", "ACI 209"],
)
def test_a_curve_that_levels_off_errs_on_the_safe_side_and_stays_in_its_band(law):
    errors, held = outcome(UNLEARNED, [read(law)], law)
    assert (errors > -0.01).all()
    assert held.all()


def test_a_higher_last_reading_never_lowers_the_forecast():
    curve = read(power_law(0.25, 1))
    raised = [replace(curve, values=curve.values + mm * (curve.days == 90)) for mm in (0, 0.01, 0.03, 0.1)]
    assert (np.diff([one.ml[0] for one in UNLEARNED.predict(raised, [450])]) > 0).all()


def test_finished_tests_of_slow_creep_do_not_hide_a_steady_rate():
    model, law = CreepForecaster(n_trees=4).fit(simulated.lab()), power_law(1, 2)
    errors, held = outcome(model, [read(law)], law)
    assert errors[0, 1] > -0.15
    assert held.all()
