"""Several regressors of a curve's further rise, blended by how they do on products that they never saw."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import nnls
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import Ridge

from predictions.science.creep.curves import Floats

FOLDS = 5
LANDMARKS = 200
# The target is asinh(rise / rise of the unlearned continuation), which tames the few huge ratios.
UNLEARNED = float(np.arcsinh(1))
# Each member's share of the blend until held-out products say otherwise.
FIRST_SHARES = {
    "unlearned": 0.1,
    "trees": 0.4,
    "kernel": 0.2,
    "kernel with relatives": 0.15,
    "line with relatives": 0.15,
    "kernel with descriptors": 0.0,
}


@dataclass
class Members:
    """Inputs are the horizon and the curve's shape, then its relatives' columns, then its descriptors."""

    shape_end: int
    relatives_end: int
    n_trees: int
    max_leaves: int
    kernel_width: float
    penalty: float
    random_state: int

    def fit(self, inputs: Floats, target: Floats, weights: Floats) -> Self:
        weights = weights / weights.mean()
        self.lowest, self.highest = inputs.min(axis=0), inputs.max(axis=0)
        self.centre, self.scale = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.05)
        self.scale[0] /= 2  # the horizon counts double
        scaled = self._scaled(inputs)
        self.forest = ExtraTreesRegressor(
            self.n_trees,
            min_samples_leaf=1 + len(target) // self.max_leaves,
            max_features=0.7,
            random_state=self.random_state,
        ).fit(scaled[:, : self.shape_end], target, weights)
        self.ridges = []
        for end, basis, alpha in (
            (self.shape_end, self._kernel(self.shape_end, len(target)), self.penalty),
            (self.relatives_end, self._kernel(self.relatives_end, len(target)), self.penalty),
            (self.relatives_end, None, 0.1 * self.penalty * len(target)),
            (inputs.shape[1], self._kernel(inputs.shape[1], len(target)), self.penalty),
        ):
            expanded = basis.fit_transform(scaled[:, :end]) if basis else _by_horizon(scaled[:, :end])
            self.ridges.append((end, basis, _robust_ridge(expanded, target, weights, alpha)))
        return self

    def predict(self, inputs: Floats) -> tuple[Floats, Floats]:
        """A column for each of FIRST_SHARES, and how far the trees differ among themselves."""
        scaled = self._scaled(inputs)
        shapes = np.ascontiguousarray(scaled[:, : self.shape_end], dtype=np.float32)
        trees = np.sort([tree.predict(shapes, check_input=False) for tree in self.forest], axis=0)
        middle_half = trees[len(trees) // 4 : len(trees) - len(trees) // 4]
        ridges = [
            ridge.predict(basis.transform(scaled[:, :end]) if basis else _by_horizon(scaled[:, :end]))
            for end, basis, ridge in self.ridges
        ]
        answers = np.column_stack([np.full(len(inputs), UNLEARNED), middle_half.mean(axis=0), *ridges])
        return answers, trees.std(axis=0)

    def _scaled(self, inputs: Floats) -> Floats:
        """Held to the range learned from, so that past it the last answer stands."""
        return (np.clip(inputs, self.lowest, self.highest) - self.centre) / self.scale

    def _kernel(self, columns: int, rows: int) -> Nystroem:
        gamma = 1 / (columns * self.kernel_width**2)
        return Nystroem(gamma=gamma, n_components=min(LANDMARKS, rows), random_state=self.random_state)


def held_out_answers(
    members: Members, inputs: Floats, target: Floats, weights: Floats, products: NDArray[np.intp]
) -> tuple[Floats, Floats]:
    """What `members.predict` says of each row when trained without that row's product."""
    answers, doubt = np.empty((len(target), len(FIRST_SHARES))), np.empty(len(target))
    for fold in np.unique(products % FOLDS):
        held = products % FOLDS == fold
        members.fit(inputs[~held], target[~held], weights[~held])
        answers[held], doubt[held] = members.predict(inputs[held])
    return answers, doubt


def best_shares(answers: Floats, target: Floats, weights: Floats) -> Floats:
    """The shares, summing to one, whose blend has the least typical error."""
    errors = (answers - target[:, None]) * np.sqrt(weights)[:, None]
    shares = np.array(list(FIRST_SHARES.values()))
    for _ in range(5):
        rows = errors * np.sqrt(_outlier_discount(errors @ shares))[:, None]
        rows /= np.linalg.norm(rows) + 1e-12
        shares = nnls(np.vstack([rows, np.ones(len(shares))]), np.append(np.zeros(len(rows)), 1))[0]
        shares /= shares.sum()
    return shares


def _by_horizon(scaled: Floats) -> Floats:
    return np.hstack([scaled, scaled * scaled[:, :1] / 2])


def _robust_ridge(inputs: Floats, target: Floats, weights: Floats, alpha: float) -> Ridge:
    ridge = Ridge(alpha).fit(inputs, target, weights)
    for _ in range(2):
        robust = weights * _outlier_discount((ridge.predict(inputs) - target) * np.sqrt(weights))
        ridge.fit(inputs, target, robust / robust.mean())
    return ridge


def _outlier_discount(errors: Floats) -> Floats:
    """Cauchy's weights: the typical curve decides, not the few that nothing could foretell."""
    return 1 / (1 + (errors / (np.median(np.abs(errors)) + 1e-6)) ** 2)
