"""Training examples by a rolling origin: a curve up to one reading, and its rise to a later one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from predictions.science.creep.curves import Curve, Floats, Indices
from predictions.science.creep.trend import DIGITS, Trend, unbounded

# In ln t before the last reading. Every curve gets the same few origins, however often it was read, so
# that a logger does not outweigh the rest. This spacing and the next are empirical.
ORIGIN_LAGS = np.array([10, 7.5, 5.5, 4.2, 3.3, 2.6, 2, 1.5, 1.1, 0.8, 0.5, 0.25, 0])
TARGET_SHARES = np.array([0.12, 0.3, 0.5, 0.75, 1])  # of the way in ln t from an origin to the last reading
MIN_STEP = 0.05  # in ln t, both behind an origin and ahead of it: about 5 % of its age
MAX_EXAMPLES = 10_000  # a random sample of a larger lab's, which keeps training to seconds
MIN_RATIO, MAX_RATIO = -3, 15  # the target is winsorised at these multiples of the baseline's rise; empirical
TWO_READINGS_WEIGHT = 0.1  # for an origin whose slope rests on two readings; empirical
MIN_SCALE_SHARE = 0.01  # of the final scale; a curve below it has not left zero, and has no scale to learn in


@dataclass(frozen=True)
class Examples:
    """Each array has shape (n_examples,). Rises are in z, the scale of `trend.unbounded`."""

    curve: Indices
    product: Indices  # numbered from 0 without gaps
    origin: Indices  # among the origins of all curves
    trend: Trend
    day: Floats  # of the later reading
    rise: Floats

    @property
    def horizon(self) -> Floats:
        return np.log(self.day / self.trend.day)

    @property
    def target(self) -> Floats:
        """y = asinh(rise / baseline's rise). The ratio has no unit, and asinh tames the few huge ones."""
        ratio = self.rise / (self.trend.slope * self.horizon)
        return np.arcsinh(np.clip(ratio, MIN_RATIO, MAX_RATIO)).round(DIGITS)

    @property
    def relevance(self) -> Floats:
        """(span / (span + h))^2, which is small for a far forecast from a short history.

        No lab relies on such forecasts, yet their large errors would decide the stacking and the interval.
        """
        history = self.trend.span / (self.trend.span + self.horizon)
        return history**2 * np.where(self.trend.count < 3, TWO_READINGS_WEIGHT, 1)

    @property
    def weights(self) -> Floats:
        """The regressors' sample weights: relevance * h * r / (scale + r), with r the baseline's rise.

        They are larger where a wrong ratio would be a large share of the deformation.
        """
        rise = self.trend.slope * self.horizon
        return (self.relevance * self.horizon * rise / (self.trend.scale + rise)).round(8)

    @property
    def band_weights(self) -> Floats:
        """The interval's sample weights: the relevance, normalised to sum to 1 over each curve."""
        return self.relevance / np.bincount(self.curve, self.relevance)[self.curve]

    @property
    def last_days(self) -> Floats:
        """How long each product was followed, in rising order. Shape (n_products,)."""
        days = np.zeros(self.product.max() + 1)
        np.maximum.at(days, self.product, self.day)
        return np.sort(days)


def in_canonical_order(curves: Sequence[Curve]) -> list[Curve]:
    """Sorted by their readings, so that neither their names nor their order shapes a model."""
    return sorted(curves, key=lambda c: (c.values[::-1].tolist(), c.days.tolist(), c.load or 0, c.code))


def origins_of(curve: Curve) -> Indices:
    """The positions of the readings that serve as origins: all of a short curve's, else one per lag."""
    time = np.log(curve.days)
    if len(time) <= len(ORIGIN_LAGS):
        return np.arange(len(time))
    return np.unique(_nearest(time, time[-1] - ORIGIN_LAGS))


def examples_of(curves: Sequence[Curve], trends: Sequence[Trend], random_state: int) -> Examples:
    """The examples of all curves, shuffled. `trends` holds each curve's trend at its `origins_of`."""
    products: dict[str, int] = {}
    tables, first = [], 0
    for number, (curve, trend) in enumerate(zip(curves, trends, strict=True)):
        origin, later = _pairs(curve, trend)
        rise = unbounded(curve.values[later], curve.bound) - trend.level[origin]
        product = products.setdefault(curve.product, len(products))
        columns = np.broadcast_arrays(number, product, first + origin, curve.days[later], rise)
        tables.append(np.column_stack(columns))
        first += len(trend.day)
    table = np.random.default_rng(random_state).permutation(np.vstack(tables))[:MAX_EXAMPLES]
    curve_ids, product_ids, origins = table[:, :3].astype(np.intp).T
    product_ids = np.unique(product_ids, return_inverse=True)[1]
    return Examples(curve_ids, product_ids, origins, Trend.concatenate(trends)[origins], *table[:, 3:].T)


def _pairs(curve: Curve, trend: Trend) -> tuple[Indices, ...]:
    """For each example, the position of its origin in `trend` and of its later reading in `curve`."""
    time, start = np.log(curve.days), np.log(trend.day)[:, None]
    paired = np.full((len(start), len(time)), len(time) <= len(ORIGIN_LAGS))
    np.put_along_axis(paired, _nearest(time, start + TARGET_SHARES * (time[-1] - start)), True, axis=1)
    usable = (trend.scale > MIN_SCALE_SHARE * trend.scale[-1]) & (trend.span >= MIN_STEP)
    return np.nonzero(paired & usable[:, None] & (time - start >= MIN_STEP))


def _nearest(time: Floats, wanted: Floats) -> Indices:
    return np.abs(wanted[..., None] - time).argmin(axis=-1)
