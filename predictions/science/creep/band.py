"""The 90 % prediction interval: calibrated on held-out products."""

from typing import Self

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from predictions.science.creep.curves import Floats
from predictions.science.creep.trend import DIGITS

COVERAGE = 0.9
# One product's errors are alike, so a few products understate a new one's. The calibration therefore allows
# the share P / (P + PRIOR_PRODUCTS) of the misses to P products: it aims at 94 % for 6, and 91 % for 36.
PRIOR_PRODUCTS = 4
LOG_OFFSET = 0.001  # a negligible share of a curve's scale, which keeps the logarithm of 0 finite
# The model of the error smooths strongly, since single errors are mostly noise. Empirical.
PENALTY, N_TREES, MIN_LEAF, FEATURE_SHARE = 10, 15, 40, 0.5


class Band:
    """A normalised conformal interval: half-width = factor * sigma(x), as a share of the curve's scale.

    sigma is a model of the absolute out-of-fold error e:

        ln sigma = law(ln covariates) + forest(ln covariates, features)

    `law` is a ridge regression, and so a power law in the covariates. `forest` is fitted to its residuals,
    since one law for all curves is too wide for the calm ones. `factor` is a weighted quantile of
    |e| / sigma. The same errors fit sigma and set the factor, so coverage is not guaranteed as in split
    conformal prediction; the backtest measures it.

    `covariates` has shape (n_examples, 7), `features` (n_examples, 16), and all else (n_examples,).
    """

    def fit(
        self, covariates: Floats, features: Floats, errors: Floats, weights: Floats, n_products: int
    ) -> Self:
        logs, log_errors = _log(covariates), _log(np.abs(errors))
        weights = (weights / weights.mean()).round(DIGITS)
        self.law = Ridge(alpha=PENALTY).fit(logs, log_errors, weights)
        trees = ExtraTreesRegressor(
            N_TREES, min_samples_leaf=MIN_LEAF, max_features=FEATURE_SHARE, random_state=0
        )
        self.forest = trees.fit(np.hstack([logs, features]), log_errors - self.law.predict(logs), weights)
        scores = np.abs(errors) / self._sigma(covariates, features)
        level = 1 - (1 - COVERAGE) * n_products / (n_products + PRIOR_PRODUCTS)
        self.factor = np.quantile(scores, level, weights=weights, method="inverted_cdf")
        return self

    def half_width(self, covariates: Floats, features: Floats) -> Floats:
        return self.factor * self._sigma(covariates, features)

    def _sigma(self, covariates: Floats, features: Floats) -> Floats:
        logs = _log(covariates)
        return np.exp(self.law.predict(logs) + self.forest.predict(np.hstack([logs, features])))


def _log(shares: Floats) -> Floats:
    return np.log(shares + LOG_OFFSET).round(DIGITS)
