"""Stacked regression: the ensemble's members, and their weights from cross-validation by product."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import nnls
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge

from predictions.science.creep.curves import Floats, Indices

N_FOLDS = 5
N_LANDMARKS = 200  # of the Nystroem approximation, which makes kernel ridge linear in the number of examples
BASELINE = float(np.arcsinh(1))  # the target of a curve that rises just as the baseline does
MIN_STD = 0.05  # keeps standardising from magnifying a feature that hardly varies; empirical
FEATURE_SHARE = 0.7  # tried at each split of a tree, so that the trees differ; empirical
HORIZON_WEIGHT = 2  # in the kernels' distance, against 1 for each other feature; empirical
LINEAR_PENALTY = 0.1  # the linear member's penalty for each example, as a multiple of `penalty`; empirical
RIDGE_REFITS, STACKING_REFITS = 2, 5  # steps of iteratively reweighted least squares (IRLS); empirical
# The stacking weights until held-out products say otherwise. Empirical.
PRIOR_WEIGHTS = {
    "baseline": 0.1,
    "trees": 0.4,
    "kernel": 0.2,
    "kernel with relatives": 0.15,
    "line with relatives": 0.15,
    "kernel with descriptors": 0.0,
}


@dataclass
class Members:
    """The base regressors of the ensemble, in the order of PRIOR_WEIGHTS.

    X has shape (n_examples, n_features). Its columns up to `shape_end` are the curve's own features, the
    horizon first. Those up to `relatives_end` add the features of `Relatives`, and the rest are
    `Descriptors`. y and the sample weights have shape (n_examples,). The members are:

    1. the baseline, a constant;
    2. extremely randomised trees on the curve's own features, joined by their interquartile mean;
    3. kernel ridge regression on the same features;
    4. kernel ridge regression that also sees the relatives;
    5. linear ridge regression on those features and their interactions with the horizon;
    6. kernel ridge regression on all features.

    The kernel is exp(-|x - x'|^2 / (n_features * kernel_width^2)), on standardised features. The trees'
    `max_features` is empirical. `ridges` holds each ridge's last column, feature map and regressor.
    """

    shape_end: int
    relatives_end: int
    n_trees: int
    max_leaves: int
    kernel_width: float
    penalty: float
    random_state: int

    def fit(self, X: Floats, y: Floats, weights: Floats) -> Self:
        weights = weights / weights.mean()
        self.lowest, self.highest = X.min(axis=0), X.max(axis=0)
        self.centre, self.scale = X.mean(axis=0), np.maximum(X.std(axis=0), MIN_STD)
        self.scale[0] /= HORIZON_WEIGHT
        scaled = self._scaled(X)
        self.forest = ExtraTreesRegressor(
            self.n_trees,
            min_samples_leaf=1 + len(y) // self.max_leaves,
            max_features=FEATURE_SHARE,
            random_state=self.random_state,
        ).fit(scaled[:, : self.shape_end], y, weights)
        self.ridges = []
        for end, basis, alpha in (
            (self.shape_end, self._nystroem(self.shape_end, len(y)), self.penalty),
            (self.relatives_end, self._nystroem(self.relatives_end, len(y)), self.penalty),
            (self.relatives_end, None, LINEAR_PENALTY * self.penalty * len(y)),
            (X.shape[1], self._nystroem(X.shape[1], len(y)), self.penalty),
        ):
            expanded = basis.fit_transform(scaled[:, :end]) if basis else _with_interactions(scaled[:, :end])
            self.ridges.append((end, basis, _robust_ridge(expanded, y, weights, alpha)))
        return self

    def predict(self, X: Floats) -> tuple[Floats, Floats]:
        """Predictions, shape (n_examples, n_members), and the trees' standard deviation, (n_examples,)."""
        scaled = self._scaled(X)
        own = np.ascontiguousarray(scaled[:, : self.shape_end], dtype=np.float32)
        trees = np.sort([tree.predict(own, check_input=False) for tree in self.forest], axis=0)
        interquartile = trees[len(trees) // 4 : len(trees) - len(trees) // 4]
        ridges = [
            ridge.predict(basis.transform(scaled[:, :end]) if basis else _with_interactions(scaled[:, :end]))
            for end, basis, ridge in self.ridges
        ]
        predictions = np.column_stack([np.full(len(X), BASELINE), interquartile.mean(axis=0), *ridges])
        return predictions, trees.std(axis=0)

    def _scaled(self, X: Floats) -> Floats:
        """Standardised, and clipped to the training range so that no member extrapolates."""
        return (np.clip(X, self.lowest, self.highest) - self.centre) / self.scale

    def _nystroem(self, n_features: int, n_rows: int) -> Nystroem:
        gamma = 1 / (n_features * self.kernel_width**2)
        return Nystroem(gamma=gamma, n_components=min(N_LANDMARKS, n_rows), random_state=self.random_state)


def out_of_fold(
    members: Members, X: Floats, y: Floats, weights: Floats, products: Indices
) -> tuple[Floats, Floats]:
    """`members.predict` of each example, by group k-fold with the products as groups. Refits `members`."""
    predictions, tree_std = np.empty((len(y), len(PRIOR_WEIGHTS))), np.empty(len(y))
    for fold in np.unique(products % N_FOLDS):
        held = products % N_FOLDS == fold
        members.fit(X[~held], y[~held], weights[~held])
        predictions[held], tree_std[held] = members.predict(X[held])
    return predictions, tree_std


def stacking_weights(predictions: Floats, y: Floats, weights: Floats) -> Floats:
    """The w >= 0 with sum(w) = 1 that minimises the Cauchy loss of predictions @ w - y. Shape (n_members,).

    As the weights sum to 1, the ensemble's error is E @ w, where E holds the members' errors. Each IRLS step
    minimises |E w|^2 + (sum(w) - 1)^2 by non-negative least squares, and normalises w.
    """
    errors = (predictions - y[:, None]) * np.sqrt(weights)[:, None]
    stacking = np.array(list(PRIOR_WEIGHTS.values()))
    for _ in range(STACKING_REFITS):
        rows = errors * np.sqrt(_cauchy_weights(errors @ stacking))[:, None]
        rows /= np.linalg.norm(rows) + 1e-12
        stacking = nnls(np.vstack([rows, np.ones(len(stacking))]), np.append(np.zeros(len(rows)), 1))[0]
        stacking /= stacking.sum()
    return stacking


def _with_interactions(scaled: Floats) -> Floats:
    """The features, and each times the standardised horizon. Shape (n_examples, 2 * n_features)."""
    return np.hstack([scaled, scaled * scaled[:, :1] / HORIZON_WEIGHT])


def _robust_ridge(X: Floats, y: Floats, weights: Floats, alpha: float) -> Ridge:
    """Ridge regression under the Cauchy loss, by IRLS."""
    ridge = Ridge(alpha).fit(X, y, weights)
    for _ in range(RIDGE_REFITS):
        robust = weights * _cauchy_weights((ridge.predict(X) - y) * np.sqrt(weights))
        ridge.fit(X, y, robust / robust.mean())
    return ridge


def _cauchy_weights(errors: Floats) -> Floats:
    """1 / (1 + (e / median|e|)^2), so that the typical curve decides and a few outliers do not."""
    return 1 / (1 + (errors / (np.median(np.abs(errors)) + 1e-6)) ** 2)
