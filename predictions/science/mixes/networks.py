"""The two networks of the papers that scikit-learn lacks.

Both expect scaled X of shape (n_rows, n_features), and y of shape (n_rows,).
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

# Marquardt's schedule: the damping falls after a step that lowers the loss, and rises after one that does
# not, until steps are too short to matter. The factors are empirical.
DAMPING_DOWN, DAMPING_UP, MAX_DAMPING = 3, 5, 1e10


def _with_bias(values: NDArray) -> NDArray:
    return np.column_stack([values, np.ones(len(values))])


class ExtremeLearningMachine(RegressorMixin, BaseEstimator):
    """A random sigmoid layer H, whose output weights are the least-squares solution pinv(H) y.

    `hidden_weights_` has shape (n_features + 1, units), and `output_weights_` (units,).
    """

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
    """One layer of tanh units, fitted by Levenberg–Marquardt to the loss |e|^2 + decay |w|^2.

    With J the Jacobian of the residuals e, each step is

        w <- w - (J'J + (decay + damping) I)^-1 (J'e + decay w)

    The weight decay allows more weights than rows, which SciPy's `lm` refuses. At these sizes the normal
    equations are also far quicker. `weights_` has shape ((n_features + 2) * units + 1,).
    """

    def __init__(self, units: int = 15, decay: float = 0.1, steps: int = 40, random_state: int = 0) -> None:
        self.units = units
        self.decay = decay
        self.steps = steps
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        inputs, measured = validate_data(self, X, y, y_numeric=True)
        self.mean_, self.scale_ = measured.mean(), measured.std() or 1
        inputs, target = _with_bias(inputs), (measured - self.mean_) / self.scale_
        n_weights = (inputs.shape[1] + 1) * self.units + 1
        weights = np.random.default_rng(self.random_state).normal(0, inputs.shape[1] ** -0.5, n_weights)

        def loss(trial: NDArray) -> float:
            return np.sum((self._output(inputs, trial) - target) ** 2) + self.decay * trial @ trial

        damping = 1.0
        for _ in range(self.steps):
            J = self._jacobian(inputs, weights)
            gradient = J.T @ (self._output(inputs, weights) - target) + self.decay * weights
            hessian, current = J.T @ J, loss(weights)
            while damping < MAX_DAMPING:
                damped = cho_factor(hessian + (self.decay + damping) * np.eye(n_weights))
                trial = weights - cho_solve(damped, gradient)
                if loss(trial) < current:
                    weights, damping = trial, damping / DAMPING_DOWN
                    break
                damping *= DAMPING_UP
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

    def _jacobian(self, inputs: NDArray, weights: NDArray) -> NDArray:
        """The output's derivative in each weight, shape (n_rows, n_weights)."""
        hidden, output = self._layers(inputs, weights)
        by_hidden = inputs[:, :, None] * ((1 - hidden**2) * output[:-1])[:, None, :]
        return np.hstack([by_hidden.reshape(len(inputs), -1), _with_bias(hidden)])
