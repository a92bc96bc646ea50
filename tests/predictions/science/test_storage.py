import pickle
from fractions import Fraction

import pytest
from sklearn.linear_model import Ridge

from predictions.science import storage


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
    assert {"scikit-learn", "numpy", "skops"} <= storage.library_versions().keys()
