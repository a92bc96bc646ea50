"""The three models of Koo, Choi and Kim, Materials 13 (2020) 4133. Their defaults are the paper's.

Each is a scikit-learn regressor from X, shape (n_readings, n_features), to deformation, (n_readings,).
The features are a specimen's descriptors, load and thickness, and the time under load.
"""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import NearestNeighbors
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from predictions.science import metrics
from predictions.science.creep.curves import Curve, Floats

MAX_READINGS = 2000  # a random sample of a larger lab's, which keeps the network's training to seconds
SEARCH_FOLDS = 10  # as in the paper, though here a fold holds whole products


class WeightedNeighbours(RegressorMixin, BaseEstimator):
    """k-nearest-neighbours regression on min-max scaled inputs.

    `weights` is "inverse" (1 / d), "similarity" (1 - d) or "uniform", where d is the Euclidean distance over
    sqrt(n_features).
    """

    def __init__(self, n_neighbors: int = 4, weights: str = "inverse") -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        if self.weights not in ("inverse", "similarity", "uniform"):
            raise ValueError(f"weights must be inverse, similarity or uniform, not {self.weights!r}.")
        inputs, self.target_ = validate_data(self, X, y, y_numeric=True, dtype=float)
        self.scaler_ = MinMaxScaler().fit(inputs)
        self.index_ = NearestNeighbors(n_neighbors=min(self.n_neighbors, len(inputs)), algorithm="brute")
        self.index_.fit(self.scaler_.transform(inputs))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        inputs = self.scaler_.transform(validate_data(self, X, reset=False, dtype=float))
        distances, rows = self.index_.kneighbors(inputs)
        distances /= np.sqrt(self.n_features_in_)  # from 0 to 1 within the range learned from
        weights = {
            "inverse": 1 / np.maximum(distances, 1e-9),
            "similarity": np.maximum(1 - distances, 1e-9),
            "uniform": np.ones_like(distances),
        }[self.weights]
        return np.average(self.target_[rows], axis=1, weights=weights)


class MedianTree(RegressorMixin, BaseEstimator):
    """A regression tree that splits the input most correlated with the target at its median. Not CART.

    `mean_`, `threshold_`, `column_`, `left_` and `right_` have shape (n_nodes,), with the root first.
    """

    def __init__(self, max_depth: int = 10, min_samples_leaf: int = 2) -> None:
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, target = validate_data(self, X, y, y_numeric=True, dtype=float)
        nodes: list[list[float]] = []
        self._grow(nodes, inputs, target.astype(float), depth=0)
        table = np.array(nodes)
        self.mean_, self.threshold_ = table[:, :2].T
        self.column_, self.left_, self.right_ = table[:, 2:].astype(int).T
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        inputs = validate_data(self, X, reset=False, dtype=float)
        rows, node = np.arange(len(inputs)), np.zeros(len(inputs), dtype=int)
        for _ in range(self.max_depth):
            low = inputs[rows, self.column_[node]] <= self.threshold_[node]
            node = np.where(low, self.left_[node], self.right_[node])
        return self.mean_[node]

    def _grow(self, nodes: list[list[float]], inputs: Floats, target: Floats, depth: int) -> int:
        """Append a node as mean, threshold, column, left, right; a leaf leads to itself."""
        node = len(nodes)
        nodes.append([target.mean(), 0, 0, node, node])
        medians = np.median(inputs, axis=0)
        low = inputs <= medians
        # A median at the highest value, as of a 0/1 input, would leave one side empty.
        thresholds = np.where(low.all(axis=0), np.nextafter(medians, -np.inf), medians)
        low = inputs <= thresholds
        usable = np.minimum(low.sum(axis=0), (~low).sum(axis=0)) >= self.min_samples_leaf
        if depth < self.max_depth and usable.any() and np.ptp(target):
            column = max(np.flatnonzero(usable).tolist(), key=lambda i: abs(metrics.r(inputs[:, i], target)))
            sides = low[:, column], ~low[:, column]
            children = [self._grow(nodes, inputs[side], target[side], depth + 1) for side in sides]
            nodes[node][1:] = [thresholds[column], column, *children]
        return node


class SigmoidNetwork(RegressorMixin, BaseEstimator):
    """A multilayer perceptron on standardised inputs and target. An epoch is one full-batch L-BFGS step."""

    def __init__(self, units: int = 50, layers: int = 2, epochs: int = 1000, random_state: int = 0) -> None:
        self.units = units
        self.layers = layers
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, target = validate_data(self, X, y, y_numeric=True, dtype=float)
        self.scaler_ = StandardScaler().fit(inputs)
        self.centre_, self.scale_ = float(target.mean()), float(target.std()) or 1.0
        self.network_ = MLPRegressor(
            hidden_layer_sizes=[self.units] * self.layers,
            activation="logistic",
            solver="lbfgs",
            max_iter=self.epochs,
            random_state=self.random_state,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the epochs are fixed
            self.network_.fit(self.scaler_.transform(inputs), (target - self.centre_) / self.scale_)
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        inputs = self.scaler_.transform(validate_data(self, X, reset=False, dtype=float))
        return self.centre_ + self.scale_ * self.network_.predict(inputs)


ESTIMATORS = {"knn": WeightedNeighbours, "tree": MedianTree, "network": SigmoidNetwork}
SEARCH_SPACES: dict[str, dict[str, list[Any]]] = {
    "knn": {"n_neighbors": [1, 2, 3, 4, 6, 8], "weights": ["inverse", "similarity", "uniform"]},
    "tree": {"max_depth": [4, 6, 8, 10, 12], "min_samples_leaf": [1, 2, 4]},
    "network": {"units": [10, 50], "layers": [1, 2]},
}


class PaperModel(BaseEstimator):
    """One of ESTIMATORS, with the paper's settings or these, applied to curves."""

    def __init__(self, name: str = "knn", settings: dict[str, Any] | None = None) -> None:
        self.name = name
        self.settings = settings

    def fit(self, curves: Sequence[Curve]) -> Self:
        inputs, values, _ = self._training_table(curves)
        self.estimator_ = ESTIMATORS[self.name](**self.settings or {}).fit(inputs, values)
        # As the paper scores: on the readings that were trained on.
        self.in_sample_scores_ = metrics.scores(values, self.estimator_.predict(inputs))
        return self

    def predict(self, curves: Sequence[Curve], days: ArrayLike) -> list[Floats]:
        days = np.atleast_1d(np.asarray(days, dtype=float))
        inputs = np.c_[self._imputed(curves).repeat(len(days), axis=0), np.tile(days, len(curves))]
        return list(self.estimator_.predict(inputs).reshape(len(curves), -1))

    def best_settings(self, curves: Sequence[Curve]) -> dict[str, Any]:
        """The settings among SEARCH_SPACES that do best on held-out products."""
        inputs, values, products = clone(self)._training_table(curves)
        if (count := len(set(products))) < 2:
            raise ValueError("A search needs curves of at least two products.")
        search = GridSearchCV(
            ESTIMATORS[self.name](),
            SEARCH_SPACES[self.name],
            scoring="neg_root_mean_squared_error",
            cv=GroupKFold(min(SEARCH_FOLDS, count)),
            refit=False,
        )
        return search.fit(inputs, values, groups=products).best_params_

    def _training_table(self, curves: Sequence[Curve]) -> tuple[Floats, Floats, NDArray[np.str_]]:
        """X, y and each row's product, for at most MAX_READINGS readings. Fits the encoder and imputer."""
        curve_ids = np.repeat(np.arange(len(curves)), [len(curve.days) for curve in curves])
        if not len(curve_ids):
            raise ValueError("There are no readings to train on.")
        self.vectoriser_ = DictVectorizer(sparse=False).fit([_covariates(curve) for curve in curves])
        self.imputer_ = SimpleImputer(keep_empty_features=True).fit(self._encoded(curves))
        kept = np.sort(np.random.default_rng(0).permutation(len(curve_ids))[:MAX_READINGS])
        days, values = np.hstack([(curve.days, curve.values) for curve in curves])[:, kept]
        products = np.array([curve.product for curve in curves])[curve_ids[kept]]
        return np.column_stack([self._imputed(curves)[curve_ids[kept]], days]), values, products

    def _imputed(self, curves: Sequence[Curve]) -> Floats:
        return self.imputer_.transform(self._encoded(curves))

    def _encoded(self, curves: Sequence[Curve]) -> Floats:
        """Shape (n_curves, n_covariates). An absent category is 0, but an absent number is NaN."""
        missing = {name: np.nan for name in self.vectoriser_.feature_names_ if "=" not in name}
        return self.vectoriser_.transform([missing | _covariates(curve) for curve in curves])


def _covariates(curve: Curve) -> dict[str, float]:
    return curve.covariates | {"thickness": curve.thickness or np.nan}
