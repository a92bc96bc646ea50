"""Training examples: a curve cut at one reading, and how far it had risen by a later one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from predictions.science.creep.curves import Curve, Floats
from predictions.science.creep.trend import Trend, unbounded

# In ln t before the last reading. Every curve gets the same few cuts, however often it was read.
CUT_AGES = np.array([10, 7.5, 5.5, 4.2, 3.3, 2.6, 2, 1.5, 1.1, 0.8, 0.5, 0.25, 0])
LATER_SHARES = np.array([0.12, 0.3, 0.5, 0.75, 1])  # of the way from a cut to the last reading
MIN_STEP = 0.05  # in ln t, both behind a cut and ahead of it
MAX_EXAMPLES = 10_000

Indices = NDArray[np.intp]


@dataclass(frozen=True)
class Examples:
    """One entry for each example. Rises are on the unbounded scale."""

    curve: Indices
    product: Indices  # numbered from 0 without gaps
    cut: Indices  # among the cuts of all curves
    trend: Trend
    day: Floats  # of the later reading
    rise: Floats

    @property
    def horizon(self) -> Floats:
        return np.log(self.day / self.trend.day)

    @property
    def target(self) -> Floats:
        return np.arcsinh(np.clip(self.rise / (self.trend.slope * self.horizon), -3, 15)).round(5)

    @property
    def relevance(self) -> Floats:
        """Small for what no lab relies on: a far forecast from a short history, or from two readings."""
        history = self.trend.span / (self.trend.span + self.horizon)
        return history**2 * np.where(self.trend.count < 3, 0.1, 1)

    @property
    def weights(self) -> Floats:
        """Larger where a wrong ratio would be a large share of the deformation."""
        rise = self.trend.slope * self.horizon
        return (self.relevance * self.horizon * rise / (self.trend.size + rise)).round(8)

    @property
    def band_weights(self) -> Floats:
        """The same total for each curve."""
        return self.relevance / np.bincount(self.curve, self.relevance)[self.curve]

    @property
    def last_days(self) -> Floats:
        """How long each product was followed, in rising order."""
        days = np.zeros(self.product.max() + 1)
        np.maximum.at(days, self.product, self.day)
        return np.sort(days)


def in_neutral_order(curves: Sequence[Curve]) -> list[Curve]:
    """Sorted by their readings, so that neither their names nor their order shapes a model."""
    return sorted(curves, key=lambda c: (c.values[::-1].tolist(), c.days.tolist(), c.load or 0, c.code))


def cuts_of(curve: Curve) -> Indices:
    time = np.log(curve.days)
    if len(time) <= len(CUT_AGES):
        return np.arange(len(time))
    return np.unique(_nearest(time, time[-1] - CUT_AGES))


def examples_of(curves: Sequence[Curve], trends: Sequence[Trend], random_state: int) -> Examples:
    products: dict[str, int] = {}
    tables, first_cut = [], 0
    for number, (curve, trend) in enumerate(zip(curves, trends, strict=True)):
        cut, later = _pairs(curve, trend)
        rise = unbounded(curve.values[later], curve.bound) - trend.level[cut]
        product = products.setdefault(curve.product, len(products))
        columns = np.broadcast_arrays(number, product, first_cut + cut, curve.days[later], rise)
        tables.append(np.column_stack(columns))
        first_cut += len(trend.day)
    table = np.random.default_rng(random_state).permutation(np.vstack(tables))[:MAX_EXAMPLES]
    numbers, owners, cuts = table[:, :3].astype(np.intp).T
    gapless = np.unique(owners, return_inverse=True)[1]
    return Examples(numbers, gapless, cuts, Trend.joined(trends)[cuts], day=table[:, 3], rise=table[:, 4])


def _pairs(curve: Curve, trend: Trend) -> tuple[Indices, ...]:
    """Cuts, and for each the later readings that it is asked about."""
    time, cut_time = np.log(curve.days), np.log(trend.day)[:, None]
    asked = np.full((len(cut_time), len(time)), len(time) <= len(CUT_AGES))
    np.put_along_axis(asked, _nearest(time, cut_time + LATER_SHARES * (time[-1] - cut_time)), True, axis=1)
    # A curve that has not left zero has no scale to learn in, and a single reading has no shape.
    telling = (trend.size > 0.01 * trend.size[-1]) & (trend.span >= MIN_STEP)
    return np.nonzero(asked & telling[:, None] & (time - cut_time >= MIN_STEP))


def _nearest(time: Floats, wanted: Floats) -> Indices:
    return np.abs(wanted[..., None] - time).argmin(axis=-1)
