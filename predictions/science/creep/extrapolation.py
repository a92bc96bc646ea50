"""A forecast and its limits where no finished test reaches: the curve's own continuation takes over.

Each function is for one curve. `horizon` rises from 0 and has shape (n_horizons,), as have the rises.
Margins are the distances to the lower and the upper limit, shape (2, n_horizons). A result holds the rise
and its lower and upper limit, shape (3, n_horizons).
"""

import numpy as np

from predictions.science.creep.curves import Floats
from predictions.science.creep.power_law import SHARPNESS
from predictions.science.creep.trend import Trend

# With n products to validate a horizon, the extrapolation weight is 1 / (1 + FADE_RATE * n**FADE_POWER).
# That is 1, 0.2, 0.03 and 0.01 for n = 0 to 3: two products all but hand over to the model. Empirical.
FADE_RATE, FADE_POWER = 4, 3
# Without validation a forecast keeps this share of the baseline's slope, because a plateau learned from a
# few finished tests would otherwise flatten a 50-year forecast. The share is empirical.
MIN_SLOPE_SHARE = 0.8
# Without validation, a clear power law gets this share of the forecast, and the curve's own margins this
# share of the band. The rest stays with the model, which has seen the lab's earlier readings. Empirical.
LAW_SHARE, OWN_MARGIN_SHARE = 0.75, 2 / 3
# The rate is taken to wander as a random walk in ln t, so a rise is uncertain by a factor exp(w sqrt(h)).
# w grows with the doubt in the exponent and with the exponent itself, as a bend need not last. Empirical.
WANDER_PER_SD, WANDER_PER_EXPONENT, MIN_WANDER = 3, 0.6, 0.1
# Primary creep hides part of a steady rate, so the upper limit allows this multiple of the exponent, up to 1.
FAST_EXPONENT = 2
SMOOTH_SCATTER = 0.02  # in slopes: a scatter that may be the first sign of a plateau; empirical
# The error of the gauge and the room, in multiples of the scatter and as a share of the scale. The multiple
# is large because a local fit to filtered readings understates their scatter. Empirical.
SCATTER_MULTIPLE, DRIFT = 5, 0.003
UNSEEN_SCATTER = 0.7  # in slopes: what three readings may hide, since any three fit a power law; empirical
MIN_HALF_WIDTH = 0.002  # of the scale, on top of the noise; empirical
# Under constant load only the gauge and the room can take a reading below today's, so the lower limit
# falls by at most this multiple of the noise plus this share of the scale. The sizes are empirical.
MAX_FALL_NOISE, MAX_FALL_SCALE = 6, 0.04


def continuation(horizon: Floats, now: Trend) -> Floats:
    """The unlearned forecast: the baseline, bent into the curve's power law as far as that is clear."""
    baseline = now.slope * horizon
    rise = baseline + now.law.clarity * (now.law.rise(horizon) - baseline)
    return _with_limits(horizon, now, rise, _own_margins(horizon, now, rise, alone=True))


def extrapolated(
    horizon: Floats, now: Trend, rise: Floats, half: Floats | None, n_validating: Floats
) -> Floats:
    """The model's `rise` and `half`-width, handed over to the continuation where they are not validated.

    `n_validating` counts the held-out products that were read as far as each horizon. Where there are none,
    the extrapolation weight u is 1, and the model's steps move towards the law's by clarity * LAW_SHARE.
    Even one finished product is a better guide than the law. The margins move towards the curve's own by
    OWN_MARGIN_SHARE times the mean of u so far. `half` is None if no product could be held out.
    """
    weight = 1 / (1 + FADE_RATE * n_validating**FADE_POWER)
    steps, law_steps = _steps(rise), _steps(now.law.rise(horizon))
    last_validated = np.flatnonzero(n_validating).max(initial=0)
    if last_validated and law_steps[last_validated] > steps[last_validated]:
        # Finished tests fell behind the law, so it goes on from their rate.
        law_steps *= steps[last_validated] / law_steps[last_validated]
    steps += (n_validating == 0) * now.law.clarity * LAW_SHARE * (law_steps - steps)
    rise = np.cumsum(np.maximum(steps, MIN_SLOPE_SHARE * weight * now.slope * _steps(horizon)))

    margins = _own_margins(horizon, now, rise, alone=half is None)
    if half is not None:
        half = np.maximum.accumulate(np.maximum(half, now.noise + MIN_HALF_WIDTH * now.scale))
        mean_weight = np.cumsum(weight * _steps(horizon))[1:] / horizon[1:]
        margins = half + OWN_MARGIN_SHARE * np.append(mean_weight[0], mean_weight) * (margins - half)
    return _with_limits(horizon, now, rise, margins)


def _own_margins(horizon: Floats, now: Trend, rise: Floats, *, alone: bool) -> Floats:
    """The margins that the curve's own readings suggest. It is `alone` if the lab has measured no errors.

    Unless the readings keep closely to their law, creep may be coming to a stop, and the lower limit's
    slope decays as exp(-h).
    """
    law = now.law
    wander = np.maximum(WANDER_PER_SD * law.exponent_sd + WANDER_PER_EXPONENT * law.exponent, MIN_WANDER)
    factor = np.exp(wander * np.sqrt(horizon))
    stopping = now.slope * -np.expm1(-horizon)
    lasting = 1 / (1 + (law.scatter / (SMOOTH_SCATTER * now.slope)) ** SHARPNESS)
    lower = (stopping + lasting * (rise - stopping)) / factor
    upper = np.maximum(rise * factor, law.rise_at(np.minimum(FAST_EXPONENT * law.exponent, 1), horizon))
    noise = SCATTER_MULTIPLE * law.scatter + DRIFT * now.scale
    unseen = UNSEEN_SCATTER * now.slope * np.sqrt(horizon) / np.maximum(now.count - 2, 1) if alone else 0
    return np.array([rise - lower, upper - rise]) + noise + unseen


def _with_limits(horizon: Floats, now: Trend, rise: Floats, margins: Floats) -> Floats:
    """The margins never narrow with the horizon."""
    below, above = np.maximum.accumulate(margins, axis=1)
    drift = MAX_FALL_NOISE * now.noise[0] + MAX_FALL_SCALE * now.scale[0]
    max_fall = min(np.interp(1, horizon, below), drift)
    return np.array([rise, np.maximum(rise - below, -max_fall), rise + above])


def _steps(values: Floats) -> Floats:
    return np.diff(values, prepend=0)
