"""The two networks of the papers that scikit-learn lacks. Both expect scaled inputs."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data


def _with_bias(values: NDArray) -> NDArray:
    return np.column_stack([values, np.ones(len(values))])


class ExtremeLearningMachine(RegressorMixin, BaseEstimator):
    """A random sigmoid layer, whose output weights come from the pseudo-inverse."""

    def __init__(self, units: int = 40, random_state: int = 0) -> None:
        self.units = units
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, measured = validate_data(self, X, y, y_numeric=True)
        random = np.random.default_rng(self.random_state)
        self.hidden_weights_ = random.uniform(-1, 1, (self.n_features_in_ + 1, self.units))
        self.output_weights_ = np.linalg.pinv(self._hidden(inputs)) @ measured
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self)
        return self._hidden(validate_data(self, X, reset=False)) @ self.output_weights_

    def _hidden(self, inputs: NDArray) -> NDArray:
        return expit(_with_bias(inputs) @ self.hidden_weights_)


class LevenbergMarquardtNetwork(RegressorMixin, BaseEstimator):
    """One layer of tanh units. Weight decay lets it have more weights than there are rows.

    The steps solve the normal equations, which at these sizes is far quicker than SciPy's `lm`.
    """

    def __init__(self, units: int = 15, decay: float = 0.1, steps: int = 40, random_state: int = 0) -> None:
        self.units = units
        self.decay = decay
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, measured = validate_data(self, X, y, y_numeric=True)
        self.mean_, self.scale_ = measured.mean(), measured.std() or 1
        inputs, wanted = _with_bias(inputs), (measured - self.mean_) / self.scale_
        count = (inputs.shape[1] + 1) * self.units + 1
        weights = np.random.default_rng(self.random_state).normal(0, inputs.shape[1] ** -0.5, count)

        def cost(tried: NDArray) -> float:
            return np.sum((self._output(inputs, tried) - wanted) ** 2) + self.decay * tried @ tried

        damping = 1.0
        for _ in range(self.steps):
            slopes = self._slopes(inputs, weights)
            gradient = slopes.T @ (self._output(inputs, weights) - wanted) + self.decay * weights
            curvature, present = slopes.T @ slopes, cost(weights)
            while damping < 1e10:
                damped = cho_factor(curvature + (self.decay + damping) * np.eye(count))
                tried = weights - cho_solve(damped, gradient)
                if cost(tried) < present:
                    weights, damping = tried, damping / 3
                    break
                damping *= 5
        self.weights_ = weights
        return self

    def predict(self, X: ArrayLike) -> NDArray:
        check_is_fitted(self)
        inputs = _with_bias(validate_data(self, X, reset=False))
        return self.mean_ + self.scale_ * self._output(inputs, self.weights_)

    def _layers(self, inputs: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
        """The hidden units' values, and the output weights with the bias last."""
        hidden, output = np.split(weights, [inputs.shape[1] * self.units])
        return np.tanh(inputs @ hidden.reshape(-1, self.units)), output

    def _output(self, inputs: NDArray, weights: NDArray) -> NDArray:
        hidden, output = self._layers(inputs, weights)
        return _with_bias(hidden) @ output

    def _slopes(self, inputs: NDArray, weights: NDArray) -> NDArray:
        hidden, output = self._layers(inputs, weights)
        by_hidden = inputs[:, :, None] * ((1 - hidden**2) * output[:-1])[:, None, :]
        return np.hstack([by_hidden.reshape(len(inputs), -1), _with_bias(hidden)])
