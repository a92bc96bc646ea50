"""The 90 % prediction interval: calibrated on held-out products, and widened where few of them reach."""

from typing import Self

import numpy as np
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import Ridge

from predictions.science.creep.curves import Floats
from predictions.science.creep.trend import DIGITS, Trend

COVERAGE = 0.9
LOG_OFFSET = 0.001  # a negligible share of a curve's scale, which keeps the logarithm of 0 finite
# With n products to validate a horizon, the extrapolation weight is 1 / (1 + FADE_RATE * n**FADE_POWER).
# That is 1, 0.2, 0.03 and 0.01 for n = 0 to 3: two products all but hand over to the model. Empirical.
FADE_RATE, FADE_POWER = 4, 3
# Without validation a forecast keeps this share of the baseline's slope, because a plateau learned from a
# few finished tests would otherwise flatten a 50-year forecast. The share is empirical.
MIN_SLOPE_SHARE = 0.8
# Without validation the upper limit rises by the larger of these multiples of the forecast's and of the
# baseline's steps, times 1 + h / FAST_HORIZON. Assumptions: no readings reach there to check them.
FAST_FORECAST, FAST_BASELINE, FAST_HORIZON = 1.5, 2.5, 4
# Under constant load only the gauge and the room can take a reading below today's, so the lower limit
# falls by at most this multiple of the noise plus this share of the scale. The sizes are empirical.
MAX_FALL_NOISE, MAX_FALL_SCALE = 6, 0.04


class Band:
    """A normalised conformal interval: half-width = factor * sigma(x), as a share of the curve's scale.

    sigma is a model of the absolute out-of-fold error e:

        ln sigma = law(ln covariates) + forest(ln covariates, features)

    `law` is a ridge regression, and so a power law in the covariates. `forest` is fitted to its residuals,
    since one law for all curves is too wide for the calm ones. Their settings are empirical, and smooth
    strongly. `factor` is the weighted COVERAGE quantile of |e| / sigma. The same errors fit sigma and set
    the factor, so coverage is not guaranteed as in split conformal prediction; the backtest measures it.

    `covariates` has shape (n_examples, 7), `features` (n_examples, 16), and all else (n_examples,).
    """

    def fit(self, covariates: Floats, features: Floats, errors: Floats, weights: Floats) -> Self:
        logs, log_errors = _log(covariates), _log(np.abs(errors))
        weights = (weights / weights.mean()).round(DIGITS)
        self.law = Ridge(alpha=10).fit(logs, log_errors, weights)
        self.forest = ExtraTreesRegressor(15, min_samples_leaf=40, max_features=0.5, random_state=0)
        self.forest.fit(np.hstack([logs, features]), log_errors - self.law.predict(logs), weights)
        scores = np.abs(errors) / self._sigma(covariates, features)
        self.factor = np.quantile(scores, COVERAGE, weights=weights, method="inverted_cdf")
        return self

    def half_width(self, covariates: Floats, features: Floats) -> Floats:
        return self.factor * self._sigma(covariates, features)

    def _sigma(self, covariates: Floats, features: Floats) -> Floats:
        logs = _log(covariates)
        return np.exp(self.law.predict(logs) + self.forest.predict(np.hstack([logs, features])))


def _log(shares: Floats) -> Floats:
    return np.log(shares + LOG_OFFSET).round(DIGITS)


def prior_half_width(horizon: Floats, now: Trend) -> Floats:
    """The half-width for a lab with no second product to measure errors on.

    Twice the noise stands for the gauge. The room's drift is taken as 0.5 % of the scale, plus a random walk
    in ln t of 1 % for each unit. These sizes are empirical.
    """
    return 2 * now.noise + 0.01 * now.scale * (0.5 + np.sqrt(horizon))


def rise_with_limits(horizon: Floats, rise: Floats, half: Floats, n_validating: Floats, now: Trend) -> Floats:
    """The forecast rise with its lower and upper limit, shape (3, n_horizons), for one curve.

    `n_validating` counts the held-out products that were read as far as each horizon. Where there are none,
    the extrapolation weight u is 1, and creep may stop or multiply. Between two horizons:

        step        = max(the model's step, MIN_SLOPE_SHARE * u * the baseline's step)
        lower step  = (1 - u) * step
        upper step  = (1 - u) * step + u * the fast step

    The half-width `half` is then added on both sides. It never narrows with the horizon.
    """
    half = np.maximum.accumulate(np.maximum(half, now.noise + 2 * LOG_OFFSET * now.scale))
    extrapolation = 1 / (1 + FADE_RATE * n_validating**FADE_POWER)
    baseline_steps = now.slope * np.diff(horizon, prepend=0)
    steps = np.maximum(np.diff(rise, prepend=0), MIN_SLOPE_SHARE * extrapolation * baseline_steps)
    fast = np.maximum(FAST_FORECAST * steps, FAST_BASELINE * baseline_steps) * (1 + horizon / FAST_HORIZON)
    lower = np.cumsum(steps - extrapolation * steps) - half
    upper = np.cumsum(steps + extrapolation * (fast - steps)) + half
    max_fall = min(np.interp(1, horizon, half), MAX_FALL_NOISE * now.noise[0] + MAX_FALL_SCALE * now.scale[0])
    return np.array([np.cumsum(steps), np.maximum(lower, -max_fall), upper])
