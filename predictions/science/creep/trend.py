"""Local linear regression of a curve against ln t, from the readings up to a forecast origin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.ndimage import median_filter

from predictions.science.creep.curves import Curve, Floats, Indices
from predictions.science.creep.power_law import PowerLaw, fit_power_law, heavy_tailed_kernel

# In ln t. A short, a medium and a long memory, whose differences show the curvature. Empirical.
BANDWIDTHS = np.array([0.25, 0.7, 2.0])
LAGS = np.array([0.5, 1.0, 2.0, 4.0])  # in ln t: the past rises that become features; empirical
# Rises are measured in units of the slope, so it has a floor. As a share of the curve's scale, the floor
# is MIN_SLOPE + PRIOR_SLOPE * exp(-PRIOR_DECAY * span): high until the readings show a slope. Empirical.
MIN_SLOPE, PRIOR_SLOPE, PRIOR_DECAY = 0.005, 0.05, 5
SLOPE_PENALTY = 1e-4  # a ridge penalty, which keeps two readings taken minutes apart from setting a slope
# A last reading may fall by NOISE_MULTIPLE * noise + SCALE_TOLERANCE * scale, or rise at MAX_RATE_RATIO
# times the recent rate plus as much. Of any excess, OUTLIER_WEIGHT is kept. Empirical.
NOISE_MULTIPLE, SCALE_TOLERANCE, MAX_RATE_RATIO, OUTLIER_WEIGHT = 3, 0.01, 3, 0.2
N_RATE_FEATURES = 4  # the first columns of `Trend.features`, which say how fast the curve moves
DIGITS = 5  # a change of unit alters a feature's last digits, which must not alter a tree's split


def unbounded(values: Floats, bound: float | None) -> Floats:
    """The link function z = x / (1 - x / L), which maps deformations below the bound L to [0, inf).

    Forecasts are made in z, so none comes back past the bound. The form is that of the pressure of the gas
    in a closed cell. x / L is clipped just under 1, so that a reading at the bound stays finite.
    """
    return values / (1 - np.clip(values / bound, 0, 0.999)) if bound else values


def bounded(levels: Floats, bound: float | None) -> Floats:
    """The inverse link, x = z / (1 + z / L)."""
    return levels / (1 + np.maximum(levels, 0) / bound) if bound else levels


@dataclass(frozen=True)
class Trend:
    """A curve's state at each origin, in z. Arrays have shape (n_origins,), but for `features` and `law`.

    `features` has shape (n_origins, 16) and is free of the unit of deformation. Columns 1 to 12 are
    asinh(value / slope).

        0       ln(slope / scale)
        1-3     the slope at each of BANDWIDTHS
        4-5     the level at the two longer bandwidths, less `level`
        6       the last reading, less `level`
        7-10    the rise over each of LAGS
        11      the noise
        12      the creep so far, `level` - X0
        13      the reading's share of the bound
        14, 15  ln(1 + span) and ln t0
    """

    day: Floats  # t0
    level: Floats  # the fitted value at t0
    slope: Floats  # against ln t; always positive
    scale: Floats  # the largest absolute reading so far
    noise: Floats  # the root mean square residual of the median filter
    count: Indices  # of readings
    span: Floats  # ln(t0 / time of the first reading)
    exponent: Floats  # of the power law from X0 that has this creep and slope, at most 1
    features: Floats
    law: PowerLaw

    def __getitem__(self, origins: slice | Indices) -> "Trend":
        return Trend(**{name: entries[origins] for name, entries in vars(self).items()})

    @staticmethod
    def concatenate(trends: Sequence["Trend"]) -> "Trend":
        return _joined(trends)


def _joined(parts: Sequence[Any]) -> Any:
    """Concatenate arrays, or dataclasses field by field."""
    if isinstance(parts[0], np.ndarray):
        return np.concatenate(parts)
    return type(parts[0])(*map(_joined, zip(*(vars(part).values() for part in parts), strict=True)))


def trend(curve: Curve, origins: Indices) -> Trend:
    """The trend at each of these readings, shape (n_origins,), as if it were the last.

    Earlier readings are weighted by `heavy_tailed_kernel`, once for each bandwidth. The level is that of the
    shortest bandwidth. The slope is the mean of the two shortest, joined in quadrature with its floor.
    """
    time = np.log(curve.days)
    raw = unbounded(curve.values, curve.bound)
    scale = np.maximum(np.maximum.accumulate(np.abs(raw))[origins], 1e-30)
    filtered = median_filter(raw, size=3, mode="nearest")  # removes single spikes; keeps a rising curve
    lag = time[origins, None] - time  # (n_origins, n_readings)
    known = np.arange(len(time)) <= origins[:, None]
    weights = known[:, None] * heavy_tailed_kernel(np.abs(lag[:, None]), BANDWIDTHS[:, None])
    weights /= weights.sum(axis=2, keepdims=True)  # (n_origins, n_bandwidths, n_readings)
    # The median filter looks one reading ahead, so it must not be used at the origin itself.
    earlier = np.arange(len(time)) < origins[:, None]
    noise = np.sqrt((weights[:, -1] * earlier) @ (raw - filtered) ** 2)
    last = _shrink_outlier(time, raw, filtered, origins, NOISE_MULTIPLE * noise + SCALE_TOLERANCE * scale)
    values = np.where(earlier, filtered, last[:, None])
    levels, slopes = _local_linear_fit(lag, values, weights)

    level, span = levels[:, 0], lag[:, 0]
    floor = scale * (MIN_SLOPE + PRIOR_SLOPE * np.exp(-PRIOR_DECAY * span))
    slope = np.hypot(np.maximum(slopes[:, :2].mean(axis=1), 0), floor)
    creep = level - unbounded(np.array(curve.x0 or 0.0), curve.bound)
    past_rises = level[:, None] - np.interp(time[origins, None] - LAGS, time, filtered)
    amounts = [slopes, levels[:, 1:] - level[:, None], last - level, past_rises, NOISE_MULTIPLE * noise]
    in_slopes = np.arcsinh(np.column_stack([*amounts, creep]) / slope[:, None])
    of_bound = curve.values[origins] / (curve.bound or np.inf)
    features = np.column_stack([np.log(slope / scale), in_slopes, of_bound, np.log1p(span), time[origins]])
    exponent = slope / np.maximum(creep, slope)
    law = fit_power_law(curve.days, origins, values - level[:, None], slope, scale)
    return Trend(curve.days[origins], level, slope, scale, noise, origins + 1, span, exponent, features, law)


def _shrink_outlier(time: Floats, raw: Floats, filtered: Floats, at: Indices, tolerance: Floats) -> Floats:
    """The reading z at each origin `at`, softly winsorised, since no later reading has confirmed it yet.

    With c the reading clipped to its plausible range, the result is c + OUTLIER_WEIGHT * (z - c). The range
    starts at the previous reading. Its top assumes that the slope of the last unit of ln t goes on at a
    constant rate in t. The first three readings have too little before them to be judged.
    """
    previous = np.maximum(at - 1, 0)
    start = np.maximum(time[previous] - 1, time[0])
    slope = (filtered[previous] - np.interp(start, time, filtered)) / np.maximum(time[previous] - start, 1e-6)
    highest = filtered[previous] + MAX_RATE_RATIO * np.maximum(slope, 0) * np.expm1(time[at] - time[previous])
    clipped = np.clip(raw[at], filtered[previous] - tolerance, highest + tolerance)
    return np.where(at < 3, raw[at], clipped + OUTLIER_WEIGHT * (raw[at] - clipped))


def _local_linear_fit(lag: Floats, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted least squares: slope = cov(ln t, z) / (var(ln t) + SLOPE_PENALTY).

    `lag` and `values` have shape (n_origins, n_readings), and `weights` (n_origins, n_bandwidths,
    n_readings). Returns each line's value at its origin and its slope, both (n_origins, n_bandwidths).
    """
    mean_lag, mean_value = (np.einsum("obr,or->ob", weights, a) for a in (lag, values))
    centred = mean_lag[..., None] - lag[:, None]
    variance = np.sum(weights * centred**2, axis=2) + SLOPE_PENALTY
    slope = np.einsum("obr,or->ob", weights * centred, values) / variance
    return mean_value + slope * mean_lag, slope
