"""Where a curve stands and how it is moving, judged from the readings up to a given one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from predictions.science.creep.curves import Curve, Floats

# Three lines are fitted against ln t. Their weights fall to about a quarter over these spans.
SPANS = np.array([0.25, 0.7, 2.0])
LOOK_BACK = np.array([0.5, 1.0, 2.0, 4.0])
MIN_SLOPE = 0.005  # of the curve's size, per unit of ln t
FIRST_SLOPE = 0.05  # likewise, until the readings span enough time to show one
SURPRISE_SHARE = 0.2  # of a jump that no later reading has confirmed yet
PACE = 4
DIGITS = 5  # a change of unit alters an input's last digits, which must not alter a tree's split


def unbounded(values: Floats, bound: float | None) -> Floats:
    """Deformation over the share of the bound that is left, as the gas in a closed cell is pressed.

    Forecasts are made on this scale. It has no ceiling, so none comes back past the bound.
    """
    return values / (1 - np.clip(values / bound, 0, 0.999)) if bound else values


def bounded(levels: Floats, bound: float | None) -> Floats:
    return levels / (1 + np.maximum(levels, 0) / bound) if bound else levels


@dataclass(frozen=True)
class Trend:
    """One entry for each cut of a curve, on the unbounded scale."""

    day: Floats
    level: Floats  # the smoothed reading
    slope: Floats  # against ln t; never zero, since rises are measured in it
    size: Floats  # the largest reading so far
    noise: Floats  # the readings' scatter
    count: NDArray[np.intp]  # of readings
    span: Floats  # in ln t, since the first reading
    exponent: Floats  # of the power law that has this level and slope
    shape: Floats  # a row of figures that are free of the unit; the first PACE say how fast it moves

    def __getitem__(self, cuts: slice | NDArray[np.intp]) -> "Trend":
        return Trend(**{name: entries[cuts] for name, entries in vars(self).items()})

    @staticmethod
    def joined(trends: Sequence["Trend"]) -> "Trend":
        return Trend(**{name: np.concatenate([vars(t)[name] for t in trends]) for name in vars(trends[0])})


def trend(curve: Curve, cuts: NDArray[np.intp]) -> Trend:
    """The trend at each of these readings, as if it were the last."""
    time = np.log(curve.days)
    raw = unbounded(curve.values, curve.bound)
    size = np.maximum(np.maximum.accumulate(np.abs(raw))[cuts], 1e-30)
    steady = _without_spikes(raw)
    age = time[cuts, None] - time
    known = np.arange(len(time)) <= cuts[:, None]
    weights = known[:, None] / (1 + np.abs(age[:, None]) / (3 * SPANS[:, None])) ** 5
    weights /= weights.sum(axis=2, keepdims=True)
    # Whether the latest reading is a spike is not known yet.
    earlier = np.arange(len(time)) < cuts[:, None]
    noise = np.sqrt((weights[:, -1] * earlier) @ (raw - steady) ** 2)
    latest = _tempered(time, raw, steady, cuts, tolerance=3 * noise + 0.01 * size)
    levels, slopes = _lines(age, np.where(earlier, steady, latest[:, None]), weights)

    level, span = levels[:, 0], age[:, 0]
    floor = size * (MIN_SLOPE + FIRST_SLOPE * np.exp(-5 * span))
    slope = np.hypot(np.maximum(slopes[:, :2].mean(axis=1), 0), floor)
    creep = level - unbounded(np.array(curve.x0 or 0.0), curve.bound)
    before = np.interp(time[cuts, None] - LOOK_BACK, time, steady)
    in_slopes = [slopes, levels[:, 1:] - level[:, None], latest - level, level[:, None] - before, 3 * noise]
    shape = [
        np.log(slope / size),
        np.arcsinh(np.column_stack([*in_slopes, creep]) / slope[:, None]),
        curve.values[cuts] / (curve.bound or np.inf),
        np.log1p(span),
        time[cuts],
    ]
    exponent = slope / np.maximum(creep, slope)
    return Trend(
        curve.days[cuts], level, slope, size, noise, cuts + 1, span, exponent, np.column_stack(shape)
    )


def _without_spikes(values: Floats) -> Floats:
    """A running median of three, which leaves a rising curve as it is."""
    before, after = values[:-2], values[2:]
    steady = values.copy()
    steady[1:-1] = np.clip(values[1:-1], np.minimum(before, after), np.maximum(before, after))
    return steady


def _tempered(time: Floats, raw: Floats, steady: Floats, cuts: NDArray[np.intp], tolerance: Floats) -> Floats:
    """The reading at each cut, believed only in part where it falls or far outruns those before it."""
    previous = np.maximum(cuts - 1, 0)
    start = np.maximum(time[previous] - 1, time[0])
    pace = (steady[previous] - np.interp(start, time, steady)) / np.maximum(time[previous] - start, 1e-6)
    step = time[cuts] - time[previous]
    most = steady[previous] + 3 * np.maximum(pace, 0) * np.expm1(step)
    expected = np.clip(raw[cuts], steady[previous] - tolerance, most + tolerance)
    return np.where(cuts < 3, raw[cuts], expected + SURPRISE_SHARE * (raw[cuts] - expected))


def _lines(age: Floats, values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weighted least squares for each cut and span: the line's value at the cut, and its slope."""
    mean_age, mean_value = (np.einsum("csr,cr->cs", weights, a) for a in (age, values))
    offset = mean_age[..., None] - age[:, None]
    # The constant keeps two readings taken minutes apart from setting a slope.
    variance = np.sum(weights * offset**2, axis=2) + 1e-4
    slope = np.einsum("csr,cr->cs", weights * offset, values) / variance
    return mean_value + slope * mean_age, slope
