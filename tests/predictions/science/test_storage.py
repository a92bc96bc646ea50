import pickle
from fractions import Fraction

import pytest
from sklearn.linear_model import Ridge

from predictions.science import storage
from predictions.science.creep.forecaster import CreepForecaster
from predictions.science.libraries import library_versions
from predictions.science.mixes.predictor import MixPredictor
from tests.predictions.science.creep.simulated import lab
from tests.predictions.science.mixes.simulated_mixes import simulated

# What the models of labsys 0.2.0 hold. A model that has other names still loads, and then fails to predict.
# So these change only together with the version of labsys, which makes a lab train its models again.
STORED_NAMES = {
    "creep.band.Band": "factor forest law",
    "creep.context.Descriptors": "known",
    "creep.context.Familiarity": "codes far shapes",
    "creep.context.Relatives": "days products totals",
    "creep.forecaster.CreepForecaster": (
        "band_ descriptors_ familiarity_ kernel_width last_days_ learned_ longest_horizon_ max_leaves "
        "members_ n_curves_ n_trees penalty random_state relatives_ shares_"
    ),
    "creep.learners.Members": (
        "centre forest highest kernel_width lowest max_leaves n_trees penalty random_state relatives_end "
        "ridges scale shape_end"
    ),
    "mixes.blend.Blend": (
        "encoder_ forest_ limits_ mean_ process_ random_state scale_ slopes_ stand_ins_ tree_share trees "
        "trend_scale_"
    ),
    "mixes.calibration.Calibration": "freedom intercept slope usual_remoteness",
    "mixes.encoding.CategoryInput": "categories",
    "mixes.encoding.Encoder": "inputs_ logarithms mean_ scale_ varies_",
    "mixes.encoding.NumberInput": "has_gaps high low median offset",
    "mixes.gaussian_process.GaussianProcess": "few_inputs_ inputs_ kernel_ weights_ whitener_",
    "mixes.gaussian_process.Kernel": "heights lengths mix plane scatter",
    "mixes.groups.Group": "beats_mean blend calibration main_parts mean_scores mix_count scores",
    "mixes.likeness.Likeness": (
        "group_kinds_ group_pools_ groups_ holders_ kinds_ recipes_ recorded_ shares_ sizes_ starts_"
    ),
    "mixes.predictor.MixPredictor": (
        "beats_mean_ blends_ columns_ groups_ held_out_ held_out_spread_ likeness_ mean_scores_ mix_count_ "
        "n_features_in_ random_state scores_ seen_ stray_count_ takes_root_ tree_share trees"
    ),
    "mixes.recipes.Recipes": "members typical",
}


def stored_names(value):
    """Each of our classes within a model, with its attributes."""
    path = f"{type(value).__module__}.{type(value).__name__}"
    if path.startswith(storage.OUR_MODULES):
        yield path.removeprefix(storage.OUR_MODULES), " ".join(sorted(vars(value)))
        value = vars(value)
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from stored_names(part)


def test_models_are_stored_under_the_names_of_the_release():
    models = {
        "creep": CreepForecaster(n_trees=1).fit(lab(2)),
        "mix": MixPredictor(trees=1).fit(*simulated(3)),
    }
    assert dict(stored_names(models)) == STORED_NAMES


def test_a_model_comes_back_as_it_was():
    model = Ridge().fit([[0], [1], [2]], [1, 3, 5])
    assert storage.loads(storage.dumps(model)).predict([[4]]) == model.predict([[4]])


def test_a_type_that_is_not_ours_is_refused_by_name():
    with pytest.raises(storage.UnreadableModelError, match="Fraction"):
        storage.loads(storage.dumps({"model": Fraction(1, 3)}))


def test_a_pickle_is_refused():
    with pytest.raises(storage.UnreadableModelError, match="not a saved model"):
        storage.loads(pickle.dumps(Ridge()))


def test_versions_name_the_libraries_that_shape_a_model():
    assert {"scikit-learn", "numpy", "skops"} <= library_versions().keys()
