"""How a curve bends in log time: a Bayesian local fit of the power law z = a + m t^b, with a free offset.

With s the slope against ln t at the origin, the law rises by s (exp(b h) - 1) / b. So b = 0 is a straight
line in ln t, and b = 1 a steady rate in t.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import exprel, softmax

from predictions.science.creep.curves import Floats, Indices

EXPONENTS = np.linspace(0.01, 1, 100)  # creep that is faster than steady is a warning, not a forecast
PRIOR_EXPONENT = 0.2  # the mean of an exponential prior on b: the usual size of Findley's exponent
# The prior on the scatter counts as one reading that is off by this share of the slope. Without it, three
# readings would fix b exactly. Empirical.
PRIOR_SCATTER = 0.0025
# Two windows, in ln t. The long one has `heavy_tailed_kernel`. The recent one is Gaussian, so that it
# forgets primary creep altogether, and it needs one reading more than the law has parameters.
LONG_BANDWIDTH, RECENT_BANDWIDTH, MIN_RECENT_READINGS = 1.0, 0.5, 4
MIN_EARLIER_READINGS = 6  # twice its parameters, for a law to stay clear against the last reading
# A bend is half clear if the scatter is CLEAR_SCATTER * b**BEND_POWER of the scale: 3 % at a steady rate,
# and 0.3 % at b = 0.2. A slight bend in rough readings seldom lasts. Empirical.
CLEAR_SCATTER, BEND_POWER = 0.03, 1.5
SHARPNESS = 4  # the power of a ratio in a soft choice: twice the evidence gets 16 times the weight
DAMPING = 1.5  # how fast an uncertain exponent fades ahead, per standard deviation and unit of h; empirical


@dataclass(frozen=True)
class PowerLaw:
    """The posterior at each origin. Arrays have shape (n_origins,), and amounts are in z."""

    offset: Floats  # the law's value at t0, less the trend's level
    slope: Floats  # against ln t, at t0
    exponent: Floats  # the posterior mean of b
    exponent_sd: Floats
    scatter: Floats  # of the readings about the law
    clarity: Floats  # from 0 to 1: how far a forecast may follow the law

    def __getitem__(self, origins: slice | Indices) -> "PowerLaw":
        return PowerLaw(*(entries[origins] for entries in vars(self).values()))

    def rise(self, horizon: Floats) -> Floats:
        """The forecast above the trend's level, as a damped trend: only a certain exponent lasts for ever."""
        return self.rise_at(self.exponent / (1 + DAMPING * self.exponent_sd * horizon), horizon)

    def rise_at(self, exponent: Floats, horizon: Floats) -> Floats:
        return self.offset + self.slope * horizon * exprel(exponent * horizon)


def heavy_tailed_kernel(lag: Floats, bandwidth: float | Floats) -> Floats:
    """The weight (1 + a / (3 b))^-5 of a reading at the lag a = ln(t0 / t), for the bandwidth b.

    The form is empirical. It falls to about a quarter at a = b, and never to zero, so that even a sparse
    curve has a slope.
    """
    return (1 + lag / (3 * bandwidth)) ** -5


def fit_power_law(days: Floats, origins: Indices, values: Floats, slope: Floats, scale: Floats) -> PowerLaw:
    """The mean of both windows' fits, weighted towards the one that shows the stronger and surer bend.

    A third fit leaves out the last reading, and only sets a floor to the clarity. Otherwise one high reading
    would blur a clear law, and so lower the forecast.

    `values`, shape (n_origins, n_readings), holds the readings less the trend's level at each origin.
    `slope` and `scale`, shape (n_origins,), are the trend's.
    """
    lag = np.abs(np.log(days[origins, None] / days))
    long, recent = heavy_tailed_kernel(lag, LONG_BANDWIDTH), np.exp(-((lag / RECENT_BANDWIDTH) ** 2) / 2)
    ends = np.array([origins, origins, origins - (origins >= MIN_EARLIER_READINGS)])
    weights = np.array([long, recent, long]) * (np.arange(len(days)) <= ends[..., None])
    weights /= weights.sum(axis=2, keepdims=True)  # (n_windows, n_origins, n_readings)
    n_effective = 1 / np.sum(weights**2, axis=2)
    powers = (days[:, None] / days[-1]) ** EXPONENTS
    fits = _posterior(powers, origins, values / scale[:, None], weights, n_effective, slope / scale)
    offset, law_slope, exponent, exponent_sd, scatter = fits
    bend = exponent**BEND_POWER
    clarity = 1 / (1 + (scatter / (CLEAR_SCATTER * bend)) ** SHARPNESS)
    evidence = (bend / exponent_sd) ** SHARPNESS
    evidence[1] *= n_effective[1] >= MIN_RECENT_READINGS
    evidence[2] = 0
    clarity = np.maximum(clarity, clarity[2])
    fields = [scale * offset, scale * law_slope, exponent, exponent_sd, scale * scatter, clarity]
    return PowerLaw(*np.sum(fields * (evidence / evidence.sum(axis=0)), axis=1))


def _posterior(
    powers: Floats, origins: Indices, values: Floats, weights: Floats, n_effective: Floats, slope: Floats
) -> tuple[Floats, ...]:
    """The first five fields of `PowerLaw`, as shares of the scale, each of shape (n_windows, n_origins).

    For each of EXPONENTS, a and m come from weighted least squares on `powers`, which holds t^b and has
    shape (n_readings, n_exponents). With n Kish's effective number of readings and MSE the weighted mean
    square residual, integrating out the scatter leaves

        p(b | readings) ~ exp(-b / PRIOR_EXPONENT) * (n MSE(b) + (PRIOR_SCATTER * slope)^2)^(-(n + 1) / 2)
    """
    n, now = n_effective[..., None], powers[origins]
    mean_value, mean_power = np.sum(weights * values, axis=2, keepdims=True), weights @ powers
    centred = values - mean_value
    # The small ridge penalty keeps the amplitude finite if all readings are of one moment.
    variance = weights @ powers**2 - mean_power**2 + 1e-8 * (EXPONENTS * now) ** 2
    covariance = (weights * centred) @ powers
    amplitude = covariance / variance
    mse = np.maximum(np.sum(weights * centred**2, axis=2, keepdims=True) - amplitude * covariance, 0)
    squares = n * mse + (PRIOR_SCATTER * slope[:, None]) ** 2
    posterior = softmax(-EXPONENTS / PRIOR_EXPONENT - (n + 1) / 2 * np.log(squares), axis=2)

    def mean(amounts: Floats) -> Floats:
        return np.sum(posterior * amounts, axis=2)

    exponent = mean(EXPONENTS)
    rounding = (EXPONENTS[1] - EXPONENTS[0]) ** 2 / 12  # the variance that the grid cannot show
    return (
        mean(mean_value + amplitude * (now - mean_power)),
        np.maximum(mean(amplitude * EXPONENTS * now), 0),
        exponent,
        np.sqrt(mean((EXPONENTS - exponent[..., None]) ** 2) + rounding),
        np.sqrt(mean(squares / (n + 1))),
    )
