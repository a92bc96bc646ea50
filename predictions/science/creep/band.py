"""The 90 % band: measured on held-out products, and widened wherever few of them reach."""

from typing import Self

import numpy as np
from sklearn.linear_model import Ridge

from predictions.science.creep.curves import Floats

COVERAGE = 0.9
SMALLEST = 0.001  # of a curve's size: no amount below it tells anything, and no band is narrower


class Band:
    """An error's likely size as a product of powers of its warning signs, scaled to hold 90 % of errors.

    Errors, signs and half-widths are shares of the curve's size.
    """

    def fit(self, signs: Floats, errors: Floats, weights: Floats, n_products: int) -> Self:
        weights = weights / weights.mean()
        self.lowest, self.highest = signs.min(axis=0), signs.max(axis=0)
        self.law = Ridge(10).fit(self._logs(signs), np.log(np.abs(errors) + SMALLEST), weights)
        self.factor = 1.0
        self.factor = np.quantile(
            np.abs(errors) / self.half_width(signs), COVERAGE, weights=weights, method="inverted_cdf"
        )
        return self

    def half_width(self, signs: Floats) -> Floats:
        return self.factor * np.exp(self.law.predict(self._logs(signs)))

    def _logs(self, signs: Floats) -> Floats:
        return np.log(signs + SMALLEST)


def unchecked_margins(horizon: Floats, rate: Floats, witnesses: Floats) -> tuple[Floats, Floats]:
    """How much further down and up the band goes, given how many products were read that far out.

    With none, the creep may stop or may speed up severalfold.
    """
    steps = np.diff(horizon, prepend=0) * rate / (1 + witnesses**3)
    return np.cumsum(steps), np.cumsum(steps * (1 + horizon))
