"""The 90 % band: measured on held-out products, and widened wherever few of them reach."""

from typing import Self

import numpy as np
from sklearn.linear_model import Ridge

from predictions.science.creep.curves import Floats
from predictions.science.creep.trend import Trend

COVERAGE = 0.9
NEGLIGIBLE = 0.002  # of a curve's size


class Band:
    """An error's likely size as a product of powers of its warning signs, scaled to hold 90 % of errors.

    Errors, signs and half-widths are shares of the curve's size.
    """

    def fit(self, signs: Floats, errors: Floats, weights: Floats) -> Self:
        logs = np.log(signs + NEGLIGIBLE)
        self.law = Ridge(10).fit(logs, np.log(np.abs(errors) + NEGLIGIBLE), weights / weights.mean())
        ratios = np.abs(errors) / np.exp(self.law.predict(logs))
        self.factor = np.quantile(ratios, COVERAGE, weights=weights, method="inverted_cdf")
        return self

    def half_width(self, signs: Floats) -> Floats:
        return self.factor * np.exp(self.law.predict(np.log(signs + NEGLIGIBLE)))


def guessed_half_width(horizon: Floats, now: Trend) -> Floats:
    """The gauge and the room's drift, for a lab with no second product to measure errors on."""
    return 2 * now.noise + 0.01 * now.size * (0.5 + np.sqrt(horizon))


def edges(
    horizon: Floats, rise: Floats, half: Floats, witnesses: Floats, now: Trend
) -> tuple[Floats, Floats]:
    """The lowest and highest rise. Where no product was read that far out, creep may stop or multiply."""
    half = np.maximum.accumulate(np.maximum(half, now.noise + NEGLIGIBLE * now.size))
    steps, unchecked = np.diff(horizon, prepend=0), 1 / (1 + 2 * witnesses**3)
    gains = np.diff(rise, prepend=0)
    fastest = np.maximum(1.5 * gains, 2.5 * now.slope * steps) * (1 + horizon / 4)
    lower = rise - half - np.cumsum(unchecked * gains)
    upper = rise + half + np.cumsum(unchecked * (fastest - gains))
    # Under constant load only the gauge and the room can take a reading below today's.
    return np.maximum(lower, -np.interp(1, horizon, half)), upper
