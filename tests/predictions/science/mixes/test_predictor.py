import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import stdtrit

from predictions.science import metrics, storage
from predictions.science.mixes import gaussian_process
from predictions.science.mixes.blend import Blend
from predictions.science.mixes.calibration import Calibration, HeldOut
from predictions.science.mixes.predictor import MixPredictor, TooFewMixesError
from tests.predictions.science.mixes.simulated_mixes import simulated

NEW, NEW_STRENGTH, _ = simulated(200, seed=1)
ONE = pd.DataFrame([{"cement": 40, "rubber": 10, "dye": 0.5, "curing": "wet", "age_days": 28}])


def quick(**settings):
    return MixPredictor(trees=10, **settings)


@pytest.fixture(scope="module")
def model():
    return quick().fit(*simulated(50))


def test_it_learns_and_its_band_holds_about_nine_in_ten(model):
    band = model.band(NEW)
    assert model.beats_mean_
    assert metrics.r2(NEW_STRENGTH, band.prediction) > 0.95
    assert band.prediction.to_numpy() == pytest.approx(model.predict(NEW))
    assert 0.8 <= NEW_STRENGTH.between(band.lower, band.upper).mean() <= 0.97


def test_chances_agree_with_the_band(model):
    band = model.band(NEW)
    assert model.chance(NEW, at_least=band.lower) == pytest.approx(0.95)
    assert model.chance(NEW, at_most=band.prediction) == pytest.approx(0.5)
    assert model.chance(NEW, band.lower, band.upper) == pytest.approx(0.9)
    assert model.chance(ONE, at_least=0) == model.chance(ONE) == 1
    assert model.chance(ONE, at_most=-1) == 0


def test_it_names_the_inputs_outside_what_it_has_seen(model):
    rows = [ONE, ONE.assign(curing=" Wet"), ONE.assign(cement=80, curing="steam"), ONE.assign(rubber=None)]
    assert model.outside(pd.concat(rows)) == [[], [], ["cement", "curing"], ["rubber"]]


def test_far_beyond_its_data_it_stays_within_reason_and_is_unsure(model):
    far, absurd = (model.band(ONE.assign(cement=kg)).iloc[0] for kg in (200, 1e6))
    assert far.tolist() == absurd.tolist()
    assert far.lower < 0.6 * far.prediction < far.upper < 3 * NEW_STRENGTH.max()


@pytest.mark.parametrize("mix_count", [5, 8, 15, 200])
def test_the_band_of_normal_errors_is_about_3_3_rmses_wide_however_few_the_mixes(mix_count):
    held_out, widths = HeldOut(np.zeros(mix_count), np.ones(mix_count), np.ones(mix_count)), []
    for errors in np.random.default_rng(0).normal(size=(100, mix_count)):
        calibration = Calibration(held_out, errors, mix_count)
        widths.append(2 * calibration.scale(1) * stdtrit(calibration.freedom, 0.95))
    assert np.mean(widths) == pytest.approx(3.3, abs=0.3)
    assert np.quantile(widths, 0.9) < 4.5


def test_a_new_combination_of_known_values_is_unfamiliar():
    inputs, strength, mixes = simulated(40)
    inputs["sand"] = 100 - inputs.cement - inputs.rubber
    model = quick().fit(inputs[["cement", "rubber", "sand"]], strength, mixes)
    rows = pd.DataFrame({"cement": [40, 48], "rubber": [15, 27], "sand": [45, 58]})
    assert [(one["outside"], one["unfamiliar"]) for one in model.answers(rows)] == [([], False), ([], True)]


def test_an_unknown_input_widens_the_band_by_as_much_as_it_matters(model):
    bands = pd.concat(model.band(row) for row in (ONE, ONE.assign(dye=np.nan), ONE.drop(columns="rubber")))
    known, without_dye, without_rubber = bands.upper - bands.lower
    assert without_dye < 1.5 * known < 3 * known < without_rubber


def test_it_learns_through_missing_values():
    inputs, strength, mixes = simulated(40)
    inputs.loc[::7, "cement"] = np.nan
    inputs.loc[::5, "curing"] = None
    model = quick().fit(inputs.assign(never_filled=None, constant=3), strength, mixes)
    assert metrics.r2(NEW_STRENGTH, model.predict(NEW)) > 0.9


def test_decimals_from_a_database_are_numbers(model):
    inputs, strength, mixes = simulated(50)
    stored = inputs.assign(cement=inputs.cement.astype(str).map(Decimal))
    assert quick().fit(stored, strength, mixes).answers(ONE) == model.answers(ONE)


def test_no_rows_get_no_answers(model):
    assert model.answers(ONE[:0]) == []


def test_words_for_a_number_are_refused(model):
    with pytest.raises(ValueError, match="“cement” must hold numbers"):
        model.predict(ONE.assign(cement="lots"))


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_results_score_no_better_than_the_mean(seed):
    # Exact replicates would hand the answer to any model that saw one of them.
    inputs, strength, mixes = simulated(40, ages=(28,))
    shuffled = np.random.default_rng(seed).permutation(strength)
    rows = np.arange(40).repeat(3)
    model = quick().fit(inputs.iloc[rows], shuffled[rows], mixes.iloc[rows])
    assert not model.beats_mean_
    assert model.scores_["rmse"] > 0.97 * model.mean_scores_["rmse"]


@pytest.mark.parametrize("named", [True, False])
def test_no_mix_is_on_both_sides_of_a_split(monkeypatch, named):
    inputs, strength, mixes = simulated(12)
    trained_on, fit = [], Blend.fit
    monkeypatch.setattr(
        Blend, "fit", lambda self, X, *rest: trained_on.append(X.index) or fit(self, X, *rest)
    )
    quick().fit(inputs, strength, mixes if named else None)
    assert len(trained_on) == 6
    assert all(set(mixes[rows]).isdisjoint(mixes.drop(rows)) for rows in trained_on)


def test_three_mixes_are_enough_and_two_are_not():
    band = quick().fit(*simulated(3, ages=(28,))).band(NEW)
    assert ((band.lower >= 0) & (band.lower < band.upper)).all()
    assert NEW_STRENGTH.between(band.lower, band.upper).mean() > 0.6
    with pytest.raises(TooFewMixesError, match="at least 3 different mixes"):
        quick().fit(*simulated(2))


def test_negative_and_constant_results():
    inputs, strength, mixes = simulated(20)
    assert quick().fit(inputs, -strength, mixes).predict(ONE) < -5
    flat = quick().fit(inputs, np.full(len(inputs), 2.5), mixes)
    assert flat.band(ONE).to_numpy() == pytest.approx(2.5)
    assert not flat.beats_mean_


def test_a_saved_model_and_a_retrained_one_answer_alike(model):
    assert storage.loads(storage.dumps(model)).answers(NEW) == model.answers(NEW)
    assert quick().fit(*simulated(50)).answers(NEW) == model.answers(NEW)
    assert json.loads(json.dumps(model.summary()))["inputs"]["curing"] == {"categories": ["dry", "wet"]}


def test_a_large_table_is_sampled(monkeypatch):
    monkeypatch.setattr(gaussian_process, "MAX_POINTS", 60)
    monkeypatch.setattr(gaussian_process, "MAX_TUNING_POINTS", 40)
    model = quick().fit(*simulated(60))
    assert len(model.blends_[0].process_.inputs_) == 60
    assert metrics.r2(NEW_STRENGTH, model.predict(NEW)) > 0.9


def test_the_likelihood_gradient_is_the_numerical_one():
    random = np.random.default_rng(0)
    inputs = random.normal(size=(12, 3)).repeat(2, axis=0)
    points = gaussian_process.Points.of(inputs, random.normal(size=24), np.arange(24) // 4)
    at = random.normal(0, 0.5, 11)
    numerical = approx_fprime(
        at, lambda tried: gaussian_process.Kernel(tried).negative_log_likelihood(points)[0]
    )
    assert gaussian_process.Kernel(at).negative_log_likelihood(points)[1] == pytest.approx(
        numerical, abs=1e-4
    )
