import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_predict
from sklearn.utils.estimator_checks import parametrize_with_checks

from predictions.science import metrics
from predictions.science.mixes import comparison, forest_tuning, pelican
from predictions.science.mixes.networks import ExtremeLearningMachine, LevenbergMarquardtNetwork
from predictions.science.mixes.predictor import MixPredictor
from predictions.science.mixes.validation import folds_by_mix, mix_numbers
from tests.predictions.science.mixes.simulated_mixes import simulated

INPUTS, STRENGTH, NAMES = simulated(20)
Y, MIXES = STRENGTH.to_numpy(), mix_numbers(INPUTS, NAMES)
X = comparison.prepare(INPUTS, Y, np.arange(len(Y)))


@parametrize_with_checks(
    [
        ExtremeLearningMachine(),
        LevenbergMarquardtNetwork(units=3, steps=10),
        forest_tuning.PelicanForest(population=5, iterations=3, max_trees=3, folds=2),
        MixPredictor(trees=2),
    ]
)
def test_estimators_keep_the_scikit_learn_contract(estimator, check):
    check(estimator)


@given(st.lists(st.integers(0, 12), min_size=2).filter(lambda mixes: len(set(mixes)) > 1), st.integers(2, 5))
def test_folds_keep_mixes_whole_and_hold_out_each_row_once(mixes, count):
    mixes = np.array(mixes)
    folds = folds_by_mix(mixes, count)
    assert all(set(mixes[train]).isdisjoint(mixes[test]) for train, test in folds)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(mixes)))


def test_tuning_keeps_mixes_whole():
    search = comparison.tuned(comparison.PAPER_MODELS["ridge"], X, Y, MIXES)
    assert all(set(MIXES[train]).isdisjoint(MIXES[test]) for train, test in search.cv)


def test_held_out_rows_have_no_say_in_scaling_or_screening():
    train = np.arange(30)
    inputs, results = INPUTS.copy(), Y.copy()
    inputs.loc[30:, ["cement", "rubber"]], results[30:] = 1e6, -1e6
    prepared = comparison.prepare(inputs, results, train)[train]
    assert prepared == pytest.approx(comparison.prepare(INPUTS, Y, train)[train])
    assert (prepared.min(), prepared.max()) == pytest.approx((-1, 1))


def test_a_network_with_more_weights_than_rows_fits_a_curve():
    x = np.linspace(-1, 1, 20)[:, None]
    network = LevenbergMarquardtNetwork(units=15, decay=1e-4).fit(x, np.sin(3 * x[:, 0]))
    assert network.predict([[0.33]]) == pytest.approx(np.sin(0.99), abs=0.01)


@pytest.mark.parametrize("start", pelican.STARTS)
@pytest.mark.parametrize("optimum", [(0, 0), (3.7, -6.1)])
def test_pelicans_find_an_optimum_away_from_the_origin_too(start, optimum):
    found = pelican.minimise(
        lambda at: np.sum((at - optimum) ** 2, axis=1), (-10, -10), (10, 10), start=start
    )
    assert found.x == pytest.approx(optimum, abs=0.01)
    assert (np.diff(found.convergence) <= 0).all()


def test_the_starts_are_what_they_are_called():
    random = np.random.default_rng(0)
    assert sorted((pelican.latin_hypercube(10, 2, random)[:, 1] * 10).astype(int)) == list(range(10))
    z = pelican.chaotic(10, 2, random)
    assert z[1:] == pytest.approx(4 * z[:-1] * (1 - z[:-1]))


@pytest.mark.parametrize("parameter", forest_tuning.PARAMETERS)
def test_looked_up_fitness_equals_that_of_a_refitted_forest(parameter):
    folds = folds_by_mix(MIXES, 3)
    table = forest_tuning.fitness_table(X, Y, folds, parameter, max_trees=12)
    for trees, maxdepth in ((1, 1), (5, 3), (7, 2), (12, 10)):
        refitted = cross_val_predict(
            forest_tuning.forest(trees, maxdepth, parameter, X.shape[1]), X, Y, cv=folds
        )
        assert table[trees - 1, maxdepth - 1] == pytest.approx(metrics.rmse(Y, refitted), rel=1e-12)


def test_the_rank_score_gives_the_best_model_most_points():
    ranked = pd.DataFrame(comparison.ranking(Y, {"poor": Y[::-1], "exact": Y}))
    assert ranked[["model", "rank_score"]].to_numpy().tolist() == [["exact", 12], ["poor", 6]]
