"""Gaussian process regression with a random effect for each mix.

The covariance of two results with standardised inputs x and x', each of d features, is

    k = s1 M52(r1) + s2 M12(r2) + s3 x.x' / d + s4 [same mix] + s5 [same result]

M52 and M12 are the Matérn correlations of smoothness 5/2 and 1/2. Each has a length scale for every feature
(automatic relevance determination), and r1 and r2 are the distances in those lengths. s3 is the variance of
a linear term, s4 of a mix's random intercept, and s5 of the noise between replicates.

Equations are cited from Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), as GPML.
scikit-learn's regressor does not serve. It has no random intercept, without which the ages of one mix pass
for independent evidence, and its gradient needs an array of shape (n_points, n_points, n_features).
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve, lapack
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from predictions.science.mixes.validation import sample_of_mixes

# The work grows with the cube of the points, so a large table is sampled by mix.
MAX_POINTS = 3000
MAX_TUNING_POINTS = 1000
# Normal priors on the logarithms of the hyperparameters; all empirical. Distances grow as sqrt(d), so the
# prior mean of a length is ln sqrt(d), plus an offset for the smooth and for the rough term.
LENGTH_PRIOR_OFFSETS, LENGTH_PRIOR_STD = (0.5, -0.5), 1
VARIANCE_PRIOR_MEANS, VARIANCE_PRIOR_STD = (0, -2, -1, -3, -3), 2  # of ln s1 to ln s5
MAX_PRIOR_STDS = 4  # how far the optimiser may move from the prior mean


class Points(NamedTuple):
    """The sufficient statistics of each group of replicates, which lose nothing and make K smaller.

    `inputs` has shape (n_points, n_features), and the others (n_points,).
    """

    inputs: NDArray
    mixes: NDArray
    means: NDArray
    counts: NDArray
    sums_of_squares: NDArray  # of the replicates about their mean

    @classmethod
    def of(cls, X: NDArray, y: NDArray, mixes: NDArray) -> Self:
        rows, point, counts = np.unique(np.c_[mixes, X], axis=0, return_inverse=True, return_counts=True)
        means = np.bincount(point, y) / counts
        sums_of_squares = np.bincount(point, (y - means[point]) ** 2)
        return cls(rows[:, 1:], rows[:, 0].astype(int), means, counts, sums_of_squares)

    def sample(self, max_points: int) -> "Points":
        rows = sample_of_mixes(self.mixes, max_points)
        return Points(*(field[rows] for field in self))


def matern52(r: NDArray) -> tuple[NDArray, NDArray]:
    """M(r) = (1 + r + r^2 / 3) exp(-r), and -M'(r) / r. The customary sqrt(5) is part of the length scale."""
    decay = np.exp(-r)
    first_terms = (1 + r) * decay
    return first_terms + r**2 * decay / 3, first_terms / 3


def matern12(r: NDArray) -> tuple[NDArray, NDArray]:
    """M(r) = exp(-r), and -M'(r) / r. The latter is set to 0 at r = 0, where the gradient has no term."""
    decay = np.exp(-r)
    return decay, np.divide(decay, r, out=np.zeros_like(decay), where=r > 1e-9)


MATERNS = (matern52, matern12)


class Kernel:
    """The covariance function k.

    `theta`, shape (2 * n_features + 5,), holds the logarithms of the length scales and then of s1 to s5.

    Attributes
    ----------
    lengths : the length scales of the two Matérn terms, shape (2, n_features).
    heights : their signal variances s1 and s2.
    plane, mix, scatter : the variances s3, s4 and s5 of the linear term, the random intercept and the noise.
    """

    def __init__(self, theta: NDArray) -> None:
        values = np.exp(theta)
        self.lengths, self.heights = values[:-5].reshape(2, -1), values[-5:-3]
        self.plane, self.mix, self.scatter = values[-3:].tolist()

    def __call__(self, X: NDArray, Y: NDArray) -> NDArray:
        """The covariance of results of different mixes, shape (len(X), len(Y))."""
        K = self.plane / X.shape[1] * X @ Y.T
        for matern, lengths, variance in zip(MATERNS, self.lengths, self.heights, strict=True):
            K += variance * matern(cdist(X / lengths, Y / lengths))[0]
        return K

    def diag(self, X: NDArray) -> NDArray:
        """The prior variance of one result, with the random intercept and the noise. Shape (len(X),)."""
        return self.plane * np.mean(X**2, axis=1) + self.heights.sum() + self.mix + self.scatter

    def cholesky(self, points: Points) -> NDArray:
        """The lower triangular L, shape (n_points, n_points), where K = L L' is the means' covariance."""
        K = self(points.inputs, points.inputs)
        K += self.mix * (points.mixes[:, None] == points.mixes)
        K[np.diag_indices_from(K)] += self.scatter / points.counts
        return np.tril(cho_factor(K, lower=True, overwrite_a=True, check_finite=False)[0])

    def negative_log_likelihood(self, points: Points) -> tuple[float, NDArray]:
        """The negative log marginal likelihood, up to a constant, and its gradient in `theta`.

        With y the means, alpha = K^-1 y, and S the replicates' sum of squares on m degrees of freedom:

            value    = (y' alpha + ln det K + m ln s5 + S / s5) / 2        GPML (5.8), plus the replicates
            gradient = sum(W * dK/dtheta) / 2, W = K^-1 - alpha alpha'     GPML (5.9)

        For the length of feature j, dK/dtheta is s * (-M'(r) / r) * (u_j - u'_j)^2, with u = x / lengths.
        Expanding the square turns its sum into matrix products, so no array has three axes.
        """
        L = self.cholesky(points)
        alpha = cho_solve((L, True), points.means, check_finite=False)
        K_inv = lapack.dpotri(L, lower=True)[0]  # its lower triangle only
        W = K_inv + np.tril(K_inv, -1).T - np.outer(alpha, alpha)
        by_length, by_variance = [], []
        for matern, lengths, variance in zip(MATERNS, self.lengths, self.heights, strict=True):
            U = points.inputs / lengths
            correlation, G = matern(cdist(U, U))
            G *= W
            by_length.append(variance * (G.sum(axis=1) @ U**2 - np.sum(G @ U * U, axis=0)))
            by_variance.append(variance * np.vdot(W, correlation))
        dof, scaled_squares = np.sum(points.counts - 1), points.sums_of_squares.sum() / self.scatter
        by_variance += [
            self.plane * np.vdot(W @ points.inputs, points.inputs) / points.inputs.shape[1],
            self.mix * W[points.mixes[:, None] == points.mixes].sum(),
            self.scatter * np.sum(W.diagonal() / points.counts) + dof - scaled_squares,
        ]
        value = (points.means @ alpha + dof * np.log(self.scatter) + scaled_squares) / 2
        return value + np.log(L.diagonal()).sum(), np.concatenate([*by_length, np.array(by_variance) / 2])


def fit_kernel(points: Points) -> Kernel:
    """The maximum a posteriori (MAP) hyperparameters. The priors keep a small table from being overfitted.

    L-BFGS-B works on z = (theta - prior mean) / prior std, whose negative log prior is z.z / 2. The
    objective is the negative log posterior. The stopping rule is empirical.
    """
    d = points.inputs.shape[1]
    prior_mean = np.concatenate([np.log(d) / 2 + np.repeat(LENGTH_PRIOR_OFFSETS, d), VARIANCE_PRIOR_MEANS])
    prior_std = np.repeat([LENGTH_PRIOR_STD, VARIANCE_PRIOR_STD], [2 * d, len(VARIANCE_PRIOR_MEANS)])

    def objective(z: NDArray) -> tuple[float, NDArray]:
        value, gradient = Kernel(prior_mean + z * prior_std).negative_log_likelihood(points)
        return value + z @ z / 2, gradient * prior_std + z

    start, options = np.zeros(len(prior_mean)), {"maxiter": 30, "ftol": 1e-4}
    bounds = [(-MAX_PRIOR_STDS, MAX_PRIOR_STDS)] * len(start)
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return Kernel(prior_mean + best.x * prior_std)


class GaussianProcess:
    """Predicts one result of a new mix, by GPML's Algorithm 2.1.

    X has shape (n_rows, n_features), and y and `mixes` (n_rows,). X and y must be standardised.

    Attributes
    ----------
    kernel_ : the fitted covariance function.
    inputs_, weights_ : the points behind the mean, (n_points, n_features), and alpha = K^-1 y, (n_points,).
    few_inputs_ : the subset behind the hyperparameters and the variance, (n_subset, n_features).
    whitener_ : L^-1 of that subset, (n_subset, n_subset). A subset can only overstate the variance.
    """

    def fit(self, X: NDArray, y: NDArray, mixes: NDArray) -> Self:
        points = Points.of(X, y, mixes).sample(MAX_POINTS)
        subset = points.sample(MAX_TUNING_POINTS)
        self.kernel_ = fit_kernel(subset)
        self.inputs_, self.few_inputs_ = points.inputs, subset.inputs
        self.weights_ = cho_solve((self.kernel_.cholesky(points), True), points.means)
        self.whitener_ = lapack.dtrtri(self.kernel_.cholesky(subset), lower=True)[0]
        return self

    def predict(self, X: NDArray) -> NDArray:
        """The posterior mean k*' alpha, shape (n_rows,). GPML (2.25)."""
        return self.kernel_(X, self.inputs_) @ self.weights_

    def variance(self, X: NDArray) -> NDArray:
        """The predictive variance k(x, x) - |L^-1 k*|^2, shape (n_rows,). GPML (2.26)."""
        V = self.kernel_(X, self.few_inputs_) @ self.whitener_.T
        return self.kernel_.diag(X) - np.sum(V**2, axis=1)
