"""A Gaussian process for results that come in mixes.

Its covariance adds up a smooth surface and a rough one (Matérn 5/2 and 1/2, each with a length for every
input), a plane, an offset shared by all results of a mix, and the scatter of replicates. scikit-learn's
has no such offset, without which ages of one mix pass for evidence about other mixes, and it needs
rows × rows × inputs numbers for each gradient.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from predictions.science.mixes.validation import sample_of_mixes

# The work grows with the cube of the points, so a large table is sampled by mix.
MOST_POINTS = 3000
MOST_TUNING_POINTS = 1000


class Points(NamedTuple):
    """Replicates averaged into one point each, which loses nothing and saves much."""

    inputs: NDArray
    mixes: NDArray
    means: NDArray
    counts: NDArray
    squares: NDArray  # of the replicates about their mean

    @classmethod
    def of(cls, inputs: NDArray, values: NDArray, mixes: NDArray) -> Self:
        rows, point, counts = np.unique(
            np.column_stack([mixes, inputs]), axis=0, return_inverse=True, return_counts=True
        )
        means = np.bincount(point, values) / counts
        squares = np.bincount(point, (values - means[point]) ** 2)
        return cls(rows[:, 1:], rows[:, 0].astype(int), means, counts, squares)

    def sample(self, most: int) -> "Points":
        rows = sample_of_mixes(self.mixes, most)
        return Points(*(field[rows] for field in self))


def smooth(distance: NDArray) -> tuple[NDArray, NDArray]:
    """Matérn 5/2: the correlation, and minus its slope over the distance."""
    decay = np.exp(-distance)
    slope = (1 + distance) * decay
    return slope + distance**2 * decay / 3, slope / 3


def rough(distance: NDArray) -> tuple[NDArray, NDArray]:
    """Matérn 1/2, likewise."""
    decay = np.exp(-distance)
    return decay, np.divide(decay, distance, out=np.zeros_like(decay), where=distance > 1e-9)


SURFACES = (smooth, rough)


class Kernel:
    """The covariance, from the logarithms of its lengths and then of its five variances."""

    def __init__(self, logarithms: NDArray) -> None:
        values = np.exp(logarithms)
        self.lengths = values[:-5].reshape(2, -1)
        self.heights = values[-5:-3]
        self.plane, self.mix, self.scatter = values[-3:].tolist()

    def between(self, a: NDArray, b: NDArray) -> NDArray:
        """The covariance of results of different mixes."""
        total = self.plane / a.shape[1] * a @ b.T
        for surface, lengths, height in zip(SURFACES, self.lengths, self.heights, strict=True):
            total += height * surface(cdist(a / lengths, b / lengths))[0]
        return total

    def variance(self, inputs: NDArray) -> NDArray:
        return self.plane * np.mean(inputs**2, axis=1) + self.heights.sum() + self.mix + self.scatter

    def cholesky(self, points: Points) -> NDArray:
        total = self.between(points.inputs, points.inputs)
        total += self.mix * (points.mixes[:, None] == points.mixes)
        total[np.diag_indices_from(total)] += self.scatter / points.counts
        return np.tril(cho_factor(total, lower=True, overwrite_a=True, check_finite=False)[0])

    def misfit(self, points: Points) -> tuple[float, NDArray]:
        """Minus the log likelihood of the points, and its gradient in the logarithms."""
        factor = self.cholesky(points)
        weights = cho_solve((factor, True), points.means, check_finite=False)
        inverse = lapack.dpotri(factor, lower=True)[0]
        # The slope in any parameter is half the sum of this times the covariance's own slope.
        pull = inverse + np.tril(inverse, -1).T - np.outer(weights, weights)
        by_length, by_variance = [], []
        for surface, lengths, height in zip(SURFACES, self.lengths, self.heights, strict=True):
            scaled = points.inputs / lengths
            correlation, slope = surface(cdist(scaled, scaled))
            slope *= pull
            by_length.append(
                height * (slope.sum(axis=1) @ scaled**2 - np.sum(slope @ scaled * scaled, axis=0))
            )
            by_variance.append(height * np.vdot(pull, correlation))
        repeats, squares = np.sum(points.counts - 1), points.squares.sum() / self.scatter
        by_variance += [
            self.plane * np.vdot(pull @ points.inputs, points.inputs) / points.inputs.shape[1],
            self.mix * pull[points.mixes[:, None] == points.mixes].sum(),
            self.scatter * np.sum(pull.diagonal() / points.counts) + repeats - squares,
        ]
        twice = points.means @ weights + repeats * np.log(self.scatter) + squares
        gradient = np.concatenate([*by_length, np.array(by_variance) / 2])
        return twice / 2 + np.log(factor.diagonal()).sum(), gradient


def likeliest_kernel(points: Points) -> Kernel:
    """The most probable kernel under log-normal priors, which keep a small table from being overfitted."""
    width = points.inputs.shape[1]
    lengths = np.log(width) / 2 + np.repeat([0.5, -0.5], width)
    usual = np.concatenate([lengths, [0, -2, -1, -3, -3]])
    leeway = np.concatenate([np.ones(2 * width), np.full(5, 2)])

    def cost(steps: NDArray) -> tuple[float, NDArray]:
        misfit, gradient = Kernel(usual + steps * leeway).misfit(points)
        return misfit + steps @ steps / 2, gradient * leeway + steps

    start = np.zeros(len(usual))
    options = {"maxiter": 30, "ftol": 1e-4}
    best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=[(-4, 4)] * len(start), options=options)
    return Kernel(usual + best.x * leeway)


class GaussianProcess:
    """Takes standardised inputs and values, and predicts one result of a new mix."""

    def fit(self, inputs: NDArray, values: NDArray, mixes: NDArray) -> Self:
        points = Points.of(inputs, values, mixes).sample(MOST_POINTS)
        few = points.sample(MOST_TUNING_POINTS)
        self.kernel_ = likeliest_kernel(few)
        self.inputs_, self.few_inputs_ = points.inputs, few.inputs
        self.weights_ = cho_solve((self.kernel_.cholesky(points), True), points.means)
        self.whitener_ = lapack.dtrtri(self.kernel_.cholesky(few), lower=True)[0]
        return self

    def predict(self, inputs: NDArray) -> NDArray:
        return self.kernel_.between(inputs, self.inputs_) @ self.weights_

    def variance(self, inputs: NDArray) -> NDArray:
        explained = self.kernel_.between(inputs, self.few_inputs_) @ self.whitener_.T
        return self.kernel_.variance(inputs) - np.sum(explained**2, axis=1)
