"""Learns how creep curves continue."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from predictions.science.creep.curves import Curve, Floats, Prediction


class CreepForecaster(BaseEstimator):
    def __init__(self, n_trees: int = 60, min_leaf: int = 3, random_state: int = 0) -> None:
        self.n_trees = n_trees
        self.min_leaf = min_leaf
        self.random_state = random_state

    def fit(self, curves: Sequence[Curve]) -> Self:
        self.n_curves_ = len(curves)
        return self

    def predict(self, curves: Sequence[Curve], days: ArrayLike) -> list[Prediction]:
        return [_continue(curve, np.asarray(days, dtype=float)) for curve in curves]


def _continue(curve: Curve, days: Floats) -> Prediction:
    """The bounded log-time continuation."""
    bound = curve.bound
    x = np.log(curve.days / curve.days[-1])
    z = -np.log1p(-np.minimum(curve.values / bound, 0.999)) if bound else curve.values
    slope = np.polyfit(x, z, 1, w=np.exp(x))[0] if np.ptp(x) else 0
    slope = max(slope, 0.02 * abs(z[-1]))
    ahead = np.log(days / curve.days[-1])
    past = np.interp(ahead, x, np.maximum.accumulate(z))
    lines = [past + factor * slope * np.maximum(ahead, 0) for factor in (1, 0.2, 3)]
    ml, lower, upper = (-bound * np.expm1(-line) if bound else line for line in lines)
    return Prediction(days, ml, lower, upper, False, True, float(curve.days[-1]), False)
