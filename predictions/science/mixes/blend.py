"""The default predictor's model: a straight trend, refined by a Gaussian process and by extra trees."""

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

# Trees that are given part of the trend follow it past their data, yet can still overrule it.
TREND_SHARE = 0.5
STAND_INS = 24
ROWS_AT_ONCE = 500


class Blend:
    def __init__(self, trees: int, tree_share: float, random_state: int) -> None:
        self.trees = trees
        self.tree_share = tree_share
        self.random_state = random_state

    def fit(self, inputs: pd.DataFrame, values: NDArray, mixes: NDArray) -> Self:
        self.encoder_ = Encoder().fit(inputs)
        encoded = self.encoder_.transform(inputs)
        self.mean_, self.scale_ = float(values.mean()), float(values.std()) if np.ptp(values) else 0.0
        values = (values - self.mean_) / (self.scale_ or 1)
        self.stand_ins_ = np.random.default_rng(self.random_state).permutation(encoded)[:STAND_INS]

        # The trend is one more input, so that both models can bend it as a whole.
        self.slopes_ = RidgeCV(alphas=np.logspace(0, 3, 7)).fit(encoded, values).coef_
        trend = encoded @ self.slopes_
        self.trend_scale_ = max(float(trend.std()), 1e-6)
        self.process_ = GaussianProcess().fit(self._with_trend(encoded), values, mixes)
        # Larger leaves keep the saved model of a large table small.
        self.forest_ = ExtraTreesRegressor(
            self.trees, min_samples_split=2 + len(values) // 700, random_state=self.random_state
        ).fit(self._with_trend(encoded), values - TREND_SHARE * trend)
        return self

    def predict(self, inputs: pd.DataFrame) -> NDArray:
        encoded, row = self._completed(inputs)
        return self.mean_ + self.scale_ * _mean_by(row, _in_batches(self._predict, encoded))

    def predict_with_spread(self, inputs: pd.DataFrame) -> tuple[NDArray, NDArray]:
        """Also the standard deviation that the model expects of its error, before any calibration."""
        encoded, row = self._completed(inputs)
        each = _in_batches(self._predict, encoded)
        centre = _mean_by(row, each)
        variance = _in_batches(self.process_.variance, self._with_trend(encoded)) + (each - centre[row]) ** 2
        spread = np.maximum(self.scale_ * np.sqrt(_mean_by(row, variance)), 1e-12)
        return self.mean_ + self.scale_ * centre, spread

    def remoteness(self, inputs: pd.DataFrame) -> NDArray:
        """Each row's distance from the nearest training row, in standard deviations of the inputs."""
        encoded, row = self._completed(inputs)
        known = self.process_.inputs_[:, :-1]
        distances = _in_batches(lambda batch: cdist(batch, known).min(axis=1), encoded)
        return pd.Series(distances).groupby(row).min().to_numpy()

    def _completed(self, inputs: pd.DataFrame) -> tuple[NDArray, NDArray]:
        """Rows without gaps, and which input row each stands for.

        A row with an unknown input is tried with the values of several training rows, so that its band
        widens by as much as that input matters.
        """
        encoded = self.encoder_.transform(inputs)
        tries = np.where(np.isnan(encoded).any(axis=1), len(self.stand_ins_), 1)
        row = np.repeat(np.arange(len(encoded)), tries)
        stand_ins = self.stand_ins_[np.arange(len(row)) - (tries.cumsum() - tries)[row]]
        return np.where(np.isnan(encoded[row]), stand_ins, encoded[row]), row

    def _with_trend(self, encoded: NDArray) -> NDArray:
        return np.column_stack([encoded, encoded @ self.slopes_ / self.trend_scale_])

    def _predict(self, encoded: NDArray) -> NDArray:
        extended = self._with_trend(encoded)
        by_trees = self.forest_.predict(extended) + TREND_SHARE * encoded @ self.slopes_
        return self.tree_share * by_trees + (1 - self.tree_share) * self.process_.predict(extended)


def _in_batches(function: Callable[[NDArray], NDArray], rows: NDArray) -> NDArray:
    starts = range(0, len(rows), ROWS_AT_ONCE)
    return np.concatenate([[], *(function(rows[start : start + ROWS_AT_ONCE]) for start in starts)])


def _mean_by(row: NDArray, values: NDArray) -> NDArray:
    return np.bincount(row, values) / np.bincount(row)
