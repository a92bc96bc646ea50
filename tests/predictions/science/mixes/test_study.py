import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from predictions.science import metrics
from predictions.science.mixes import comparison, explanations, statistics
from predictions.science.mixes.predictor import TooFewMixesError
from predictions.science.mixes.study import run_study
from tests.predictions.science.mixes.simulated_mixes import simulated

INPUTS, STRENGTH, MIXES = simulated(20)
INPUTS = INPUTS.assign(cement_kg=INPUTS.cement * 10, mould_mm=50, dye=INPUTS.dye.mask(INPUTS.index < 4))
STRENGTH[0] = 0


# One test, since a study is too slow to repeat in each process of a parallel run.
def test_a_whole_study():
    shares = []
    study = run_study(INPUTS, STRENGTH, MIXES, lambda share, text: shares.append(share))
    assert json.loads(json.dumps(study, allow_nan=False)) == study
    assert shares == sorted(shares)
    assert np.diff([0, *shares, 1]).max() < 0.05

    models = {model["model"]: model for model in study["models"]}
    assert set(models) == {*comparison.PAPER_MODELS, "default", "mean"}
    assert list(models)[-1] == "mean"
    for model in models.values():
        assert model["rmse"] == pytest.approx(metrics.rmse(STRENGTH, model["predicted"]), rel=1e-3)
        assert model["relative_errors_pct"][0] is None
        assert sum(bar["count"] for bar in model["histogram"]) == len(STRENGTH) - 1
        sd, r, centred_rmse = model["taylor"].values()
        measured_sd = study["measured_sd"]
        assert centred_rmse**2 == pytest.approx(sd**2 + measured_sd**2 - 2 * sd * measured_sd * r, rel=1e-3)

    assert [tuning["reading"] for tuning in study["tuning"]] == ["max_features", "max_depth"]
    for tuning in study["tuning"]:
        assert len(tuning["runs"]) == 15
        assert min(run["convergence"][-1]["rmse"] for run in tuning["runs"]) == tuning["optimum"]["rmse"]

    parts = np.sum([one["shap"] for one in study["shap"]["inputs"]], axis=0)
    assert study["shap"]["base"] + parts == pytest.approx(study["shap"]["predictions"], abs=1e-3)
    assert set(study["summary"]["matters_most"][:2]) == {"age_days", "rubber"}
    assert "rubber" in study["summary"]["text"]
    above_noise = {one["name"] for one in study["pawn"] if one["above_noise"]}
    assert above_noise & {"age_days", "dye", "mould_mm"} == {"age_days"}
    assert [column["name"] for column in study["columns"]] == [*INPUTS, "strength_mpa"]


def test_progress_can_cancel_a_study():
    def cancel(share, text):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        run_study(INPUTS, STRENGTH, MIXES, cancel)


def test_a_study_needs_five_mixes():
    with pytest.raises(TooFewMixesError, match="there are 4"):
        run_study(*simulated(4))


def test_columns_are_described():
    skewed = pd.Series(np.random.default_rng(0).lognormal(size=60), name="skewed")
    found = statistics.describe(skewed)
    assert found["median"] == skewed.median()
    assert found["shapiro"]["w"] == pytest.approx(stats.shapiro(skewed).statistic)
    assert not found["shapiro"]["normal"]
    assert max(found["violin"], key=lambda point: point["density"])["value"] < skewed.mean()
    assert statistics.describe(INPUTS.dye)["missing"] == 4
    assert statistics.describe(INPUTS.mould_mm)["shapiro"] is None
    assert statistics.describe(INPUTS.curing)["categories"] == INPUTS.curing.value_counts().to_dict()


def test_screening_drops_repeated_and_constant_inputs():
    found = statistics.correlations(INPUTS, STRENGTH)
    dropped = {one["input"]: one["repeats"] for one in found["dropped"]}
    assert dropped in ({"cement": "cement_kg", "mould_mm": None}, {"cement_kg": "cement", "mould_mm": None})
    assert found["r"][1][-1] == pytest.approx(metrics.r(INPUTS.rubber, STRENGTH))


def test_pawn_ranks_the_inputs_of_the_ishigami_function():
    x = pd.DataFrame(np.random.default_rng(0).uniform(-np.pi, np.pi, (3000, 4)), columns=[*"abc", "unused"])
    output = np.sin(x.a) + 7 * np.sin(x.b) ** 2 + 0.1 * x.c**4 * np.sin(x.a)
    found = explanations.pawn(x, output.to_numpy(), np.arange(3000))
    assert [one["name"] for one in found] == ["b", "a", "c", "unused"]
    assert [one["above_noise"] for one in found] == [True, True, True, False]


def test_pawn_sees_a_switch_and_knows_its_noise_on_70_rows():
    random = np.random.default_rng(0)
    x = pd.DataFrame({"switch": np.arange(70) % 2, "dummy": random.random(70)})
    switch, dummy = explanations.pawn(x, x.switch.to_numpy() + random.normal(0, 0.1, 70), np.arange(70))
    assert (switch["name"], switch["index"], switch["above_noise"]) == ("switch", pytest.approx(0.5), True)
    assert 0.27 < dummy["noise"] < 0.4
