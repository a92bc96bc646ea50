"""Regression metrics, by the textbook formulas.

Each takes the measured values y and then the predictions, both of shape (n_samples,). Below, e is the
prediction less y. A score that the data leave undefined is NaN.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray


def r(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Pearson's correlation coefficient."""
    a, b = _centred(measured), _centred(predicted)
    return _ratio(np.sum(a * b), np.sqrt(np.sum(a**2) * np.sum(b**2)))


def r2(measured: ArrayLike, predicted: ArrayLike) -> float:
    """The coefficient of determination, 1 - sum(e^2) / sum((y - mean y)^2). Unlike r^2, a bias lowers it."""
    return 1 - rrse(measured, predicted) ** 2


def vaf(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Variance accounted for, 100 * (1 - var e / var y)."""
    return 100 * (1 - _ratio(np.var(_errors(measured, predicted)), np.mean(_centred(measured) ** 2)))


def rmse(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Root mean squared error, sqrt(mean(e^2))."""
    return float(np.sqrt(np.mean(_errors(measured, predicted) ** 2)))


def mae(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Mean absolute error, mean|e|."""
    return float(np.mean(np.abs(_errors(measured, predicted))))


def mape(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Mean absolute percentage error, 100 * mean|e / y|, over the y that are not zero."""
    values = np.asarray(measured, dtype=float)
    shares = _errors(values, predicted)[values != 0] / values[values != 0]
    return 100 * _ratio(np.sum(np.abs(shares)), len(shares))


def rae(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Relative absolute error, mean|e| / mean|y - mean y|. Always predicting the mean scores 1."""
    return _ratio(mae(measured, predicted), np.mean(np.abs(_centred(measured))))


def rrse(measured: ArrayLike, predicted: ArrayLike) -> float:
    """Root relative squared error, RMSE / std y. Always predicting the mean scores 1."""
    return _ratio(rmse(measured, predicted), np.sqrt(np.mean(_centred(measured) ** 2)))


METRICS: dict[str, Callable[[ArrayLike, ArrayLike], float]] = {
    metric.__name__: metric for metric in (r, r2, vaf, rmse, mae, mape, rae, rrse)
}


def scores(measured: ArrayLike, predicted: ArrayLike) -> dict[str, float | None]:
    """Every metric by its name, ready for JSON: None where it is undefined."""
    values = {name: metric(measured, predicted) for name, metric in METRICS.items()}
    return {name: value if np.isfinite(value) else None for name, value in values.items()}


def _errors(measured: ArrayLike, predicted: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(predicted, dtype=float) - np.asarray(measured, dtype=float)


def _centred(values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values, dtype=float)
    # The mean of equal values can differ from them by a rounding error.
    return array - array.mean() if np.ptp(array) else np.zeros_like(array)


def _ratio(numerator: float | np.floating, denominator: float | np.floating) -> float:
    return float(numerator / denominator) if denominator else float("nan")
