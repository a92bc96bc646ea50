"""The default predictor's ensemble: a linear trend, refined by a Gaussian process and by extra trees."""

from collections.abc import Callable
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import RidgeCV

from predictions.science.mixes.encoding import Encoder
from predictions.science.mixes.gaussian_process import GaussianProcess

# Trees that are given part of the trend follow it past their data, yet can still overrule it. Empirical.
TREND_SHARE = 0.5
N_DONORS = 24  # training rows whose values fill in an unknown input; empirical
ROWS_PER_SPLIT = 700  # a node needs one more row to split for each this many, which keeps a saved model small
# A trend is followed this many times a feature's range beyond that range, and then held. Empirical.
MAX_EXTRAPOLATION = 1
BATCH_SIZE = 500  # bounds the kernel matrix of a prediction


class Blend:
    """A weighted mean of a Gaussian process and extremely randomised trees, on a standardised target.

    With t = x . slopes a ridge regression, whose penalty is chosen by leave-one-out, and w = `tree_share`:

        f(x) = (1 - w) * process(x, t) + w * (forest(x, t) + TREND_SHARE * t)

    `inputs` has n_rows rows; y, `mixes` and every result have shape (n_rows,).

    Attributes
    ----------
    encoder_ : makes the design matrix, of shape (n_rows, n_features).
    mean_, scale_ : the target's mean and standard deviation.
    slopes_, trend_scale_ : the ridge coefficients, (n_features,), and the standard deviation of t.
    process_, forest_ : the two regressors. The forest is fitted to y - TREND_SHARE * t.
    limits_ : the lowest and highest value to which each feature is followed, (2, n_features).
    stand_ins_ : the donor rows for imputation, at most (N_DONORS, n_features).
    """

    def __init__(self, trees: int, tree_share: float, random_state: int) -> None:
        self.trees = trees
        self.tree_share = tree_share
        self.random_state = random_state

    def fit(self, inputs: pd.DataFrame, y: NDArray, mixes: NDArray) -> Self:
        self.encoder_ = Encoder().fit(inputs)
        X = self.encoder_.transform(inputs)
        margin = MAX_EXTRAPOLATION * np.ptp(X, axis=0)
        self.limits_ = np.array([X.min(axis=0) - margin, X.max(axis=0) + margin])
        self.mean_, self.scale_ = float(y.mean()), float(y.std()) if np.ptp(y) else 0.0
        y = (y - self.mean_) / (self.scale_ or 1)
        self.stand_ins_ = np.random.default_rng(self.random_state).permutation(X)[:N_DONORS]

        # The trend is one more input, so that both models can bend it as a whole.
        self.slopes_ = RidgeCV(alphas=np.logspace(0, 3, 7)).fit(X, y).coef_
        trend = X @ self.slopes_
        self.trend_scale_ = max(float(trend.std()), 1e-6)
        self.process_ = GaussianProcess().fit(self._with_trend(X), y, mixes)
        min_split = 2 + len(y) // ROWS_PER_SPLIT
        forest = ExtraTreesRegressor(self.trees, min_samples_split=min_split, random_state=self.random_state)
        self.forest_ = forest.fit(self._with_trend(X), y - TREND_SHARE * trend)
        return self

    def predict(self, inputs: pd.DataFrame) -> NDArray:
        X, row = self._impute(inputs)
        return self.mean_ + self.scale_ * _group_mean(row, _in_batches(self._predict, X.clip(*self.limits_)))

    def predict_smooth(self, inputs: pd.DataFrame) -> NDArray:
        """The process alone, for differences between rows, which the forest's steps would blur."""
        X, row = self._impute(inputs)
        extended = self._with_trend(X.clip(*self.limits_))
        return self.mean_ + self.scale_ * _group_mean(row, self.process_.predict(extended))

    def predict_with_std(self, inputs: pd.DataFrame) -> tuple[NDArray, NDArray]:
        """The predictive mean and standard deviation, before calibration.

        By the law of total variance, a row's variance is the mean of the process's variance over its
        imputations, plus the variance of their predictions. Beyond `limits_` it is at least that of the
        results themselves.
        """
        given, row = self._impute(inputs)
        X = given.clip(*self.limits_)
        imputed = _in_batches(self._predict, X)
        mean = _group_mean(row, imputed)
        variance = _in_batches(self.process_.variance, self._with_trend(X)) + (imputed - mean[row]) ** 2
        variance = np.maximum(variance, (given != X).any(axis=1))
        std = np.maximum(self.scale_ * np.sqrt(_group_mean(row, variance)), 1e-12)
        return self.mean_ + self.scale_ * mean, std

    def nearest_distance(self, inputs: pd.DataFrame) -> NDArray:
        """Each row's distance from the nearest training row, in standard deviations of the inputs."""
        X, row = self._impute(inputs)
        known = self.process_.inputs_[:, :-1]
        distances = _in_batches(lambda batch: cdist(batch, known).min(axis=1), X)
        return pd.Series(distances).groupby(row).min().to_numpy()

    def _impute(self, inputs: pd.DataFrame) -> tuple[NDArray, NDArray]:
        """Multiple hot-deck imputation: a row with an unknown input is copied once for each donor.

        Its interval then widens by as much as that input matters. Returns the complete rows, of shape
        (n_copies, n_features), and for each the position of the input row that it stands for.
        """
        X = self.encoder_.transform(inputs)
        n_copies = np.where(np.isnan(X).any(axis=1), len(self.stand_ins_), 1)
        row = np.repeat(np.arange(len(X)), n_copies)
        donors = self.stand_ins_[np.arange(len(row)) - (n_copies.cumsum() - n_copies)[row]]
        return np.where(np.isnan(X[row]), donors, X[row]), row

    def _with_trend(self, X: NDArray) -> NDArray:
        return np.column_stack([X, X @ self.slopes_ / self.trend_scale_])

    def _predict(self, X: NDArray) -> NDArray:
        extended = self._with_trend(X)
        by_trees = self.forest_.predict(extended) + TREND_SHARE * X @ self.slopes_
        return self.tree_share * by_trees + (1 - self.tree_share) * self.process_.predict(extended)


def _in_batches(function: Callable[[NDArray], NDArray], rows: NDArray) -> NDArray:
    starts = range(0, len(rows), BATCH_SIZE)
    return np.concatenate([[], *(function(rows[start : start + BATCH_SIZE]) for start in starts)])


def _group_mean(row: NDArray, y: NDArray) -> NDArray:
    return np.bincount(row, y) / np.bincount(row)
