"""The 90 % band: measured on held-out products, and widened wherever few of them reach."""

from typing import Self

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from predictions.science.creep.curves import Floats
from predictions.science.creep.trend import DIGITS, Trend

COVERAGE = 0.9
NEGLIGIBLE = 0.001  # of a curve's size


class Band:
    """An error's likely size, scaled to hold 90 % of the errors. All are shares of the curve's size.

    It is a product of powers of the error's warning signs, which a few trees correct for the curve's shape.
    """

    def fit(self, signs: Floats, shapes: Floats, errors: Floats, weights: Floats) -> Self:
        logs, sizes = _logs(signs), _logs(np.abs(errors))
        weights = (weights / weights.mean()).round(DIGITS)
        self.law = Ridge(10).fit(logs, sizes, weights)
        self.forest = ExtraTreesRegressor(15, min_samples_leaf=40, max_features=0.5, random_state=0)
        self.forest.fit(np.hstack([logs, shapes]), sizes - self.law.predict(logs), weights)
        ratios = np.abs(errors) / self._likely_error(signs, shapes)
        self.factor = np.quantile(ratios, COVERAGE, weights=weights, method="inverted_cdf")
        return self

    def half_width(self, signs: Floats, shapes: Floats) -> Floats:
        return self.factor * self._likely_error(signs, shapes)

    def _likely_error(self, signs: Floats, shapes: Floats) -> Floats:
        logs = _logs(signs)
        return np.exp(self.law.predict(logs) + self.forest.predict(np.hstack([logs, shapes])))


def _logs(shares: Floats) -> Floats:
    return np.log(shares + NEGLIGIBLE).round(DIGITS)


def guessed_half_width(horizon: Floats, now: Trend) -> Floats:
    """The gauge and the room's drift, for a lab with no second product to measure errors on."""
    return 2 * now.noise + 0.01 * now.size * (0.5 + np.sqrt(horizon))


def with_edges(horizon: Floats, rise: Floats, half: Floats, witnesses: Floats, now: Trend) -> Floats:
    """The forecast, lowest and highest rise, given how many products were read as far as each horizon."""
    half = np.maximum.accumulate(np.maximum(half, now.noise + 2 * NEGLIGIBLE * now.size))
    unchecked = 1 / (1 + 4 * witnesses**3)
    unlearned = now.slope * np.diff(horizon, prepend=0)
    # Where nobody has looked, creep is not assumed to die down, but it may stop or multiply.
    gains = np.maximum(np.diff(rise, prepend=0), 0.8 * unchecked * unlearned)
    fastest = np.maximum(1.5 * gains, 2.5 * unlearned) * (1 + horizon / 4)
    lower = np.cumsum(gains - unchecked * gains) - half
    upper = np.cumsum(gains + unchecked * (fastest - gains)) + half
    # Under constant load only the gauge and the room can take a reading below today's.
    sag = min(np.interp(1, horizon, half), 6 * now.noise[0] + 0.04 * now.size[0])
    return np.array([np.cumsum(gains), np.maximum(lower, -sag), upper])
