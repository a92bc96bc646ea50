import numpy as np
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from predictions.science import storage
from predictions.science.creep import koo
from tests.predictions.science.creep import simulated


@parametrize_with_checks([koo.WeightedNeighbours(), koo.MedianTree(), koo.SigmoidNetwork(units=8, epochs=30)])
def test_they_are_scikit_learn_estimators(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("weights", "answer"), [("inverse", 1), ("similarity", 1.75), ("uniform", 2)])
def test_neighbours_are_weighted_by_scaled_distance(weights, answer):
    model = koo.WeightedNeighbours(2, weights).fit([[0], [40], [100]], [0, 4, 100])
    assert model.predict([[10]]) == pytest.approx(answer)


def test_the_tree_splits_the_most_correlated_input_at_its_median():
    inputs = [[5, 1], [1, 2], [4, 3], [2, 4], [6, 5], [3, 6]]
    model = koo.MedianTree(max_depth=1).fit(inputs, [0, 0, 0, 0, 6, 6])
    assert model.predict([[0, 3.4], [0, 3.6]]).tolist() == [0, 4]


@pytest.mark.parametrize("name", koo.ESTIMATORS)
def test_each_fits_its_own_readings_and_can_be_saved_and_drawn(name):
    curves = simulated.lab(2)
    model = storage.loads(storage.dumps(koo.PaperModel(name).fit(curves)))
    assert model.in_sample_scores_["r"] > 0.9
    known, undescribed = model.predict([curves[0], simulated.curve()], simulated.DAYS)
    assert np.abs(known - curves[0].values).mean() < 0.2
    assert np.isfinite(undescribed).all()


def test_the_neighbours_ten_year_forecast_stays_among_the_readings():
    curves = simulated.lab(2)
    assert koo.PaperModel("knn").fit(curves).predict(curves, [3650])[0] <= max(c.values.max() for c in curves)


def test_settings_are_searched_on_held_out_products():
    best = koo.PaperModel("tree").best_settings(simulated.lab(2))
    assert koo.PaperModel("tree", best).fit(simulated.lab(2)).estimator_.get_params() == best
    with pytest.raises(ValueError, match="two products"):
        koo.PaperModel("tree").best_settings(simulated.lab(1))
