"""What the rest of the lab says about a curve: its product's other curves, its descriptors, its likes."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from predictions.science.creep.curves import Curve, Floats
from predictions.science.creep.trend import PACE, Trend

MAX_DESCRIPTORS = 40
MAX_REMEMBERED_CUTS = 1000


class Relatives:
    """How the replicates and other loads of a product were moving at the same age, and no later."""

    def __init__(self, curves: Sequence[Curve], trends: Sequence[Trend]) -> None:
        products = _for_each_cut([curve.product for curve in curves], trends)
        days = np.concatenate([trend.day for trend in trends])
        order = np.lexsort((days, products))
        self.products, self.days = products[order], days[order]
        # Running totals, so that the recent mean up to any day is one look-up.
        weighted = np.concatenate([self._weighted(trend) for trend in trends])[order]
        starts = np.unique(self.products, return_index=True)[1][1:]
        self.totals = np.concatenate([part.cumsum(axis=0) for part in np.split(weighted, starts)])

    def columns(self, curve: Curve, trend: Trend) -> Floats:
        """The product's pace and size against the curve's own, and its pace."""
        start, end = (self.products.searchsorted(curve.product, side) for side in ("left", "right"))
        # Replicates are read one after another, so a little later is still the same reading.
        count = self.days[start:end].searchsorted(1.02 * trend.day)
        own = self._weighted(trend)
        totals = own + np.where(count[:, None] > 0, self.totals[start + count - 1], 0)
        mean = totals[:, 1:] / totals[:, :1]
        return np.column_stack([mean - own[:, 1:] / own[:, :1], mean[:, 0]])

    @staticmethod
    def _weighted(trend: Trend) -> Floats:
        figures = np.column_stack([np.ones_like(trend.day), trend.shape[:, :PACE], np.log(trend.size)])
        return figures * trend.day[:, None] ** 4


class Descriptors:
    """The load and the descriptors as numbers from 0 to 1: a quantity by its rank, a word by its presence."""

    def __init__(self, curves: Sequence[Curve]) -> None:
        values, products = defaultdict(list), defaultdict(set)
        for curve in curves:
            for name, value in curve.figures.items():
                values[name].append(value)
                products[name].add(curve.product)
        # What describes one product alone says nothing of the next.
        shared = [name for name in values if len(products[name]) > 1]
        varied = [name for name in shared if len(values[name]) < len(curves) or np.ptp(values[name])]
        commonest = sorted(varied, key=lambda name: (-len(values[name]), name))[:MAX_DESCRIPTORS]
        self.known = {name: np.unique(values[name]) for name in commonest}

    def columns(self, curve: Curve) -> Floats:
        figures = curve.figures
        return np.array([self._rank(figures.get(name), known) for name, known in self.known.items()])

    @staticmethod
    def _rank(value: float | None, known: Floats) -> float:
        if len(known) == 1:
            return float(value is not None)
        return 0.5 if value is None else float(np.interp(value, known, np.linspace(0, 1, len(known))))


class Familiarity:
    """Tells a curve whose shape is far from that of every other curve learned from."""

    def __init__(self, curves: Sequence[Curve], trends: Sequence[Trend]) -> None:
        shapes = np.concatenate([self._shape(trend) for trend in trends])
        kept = np.linspace(0, len(shapes) - 1, min(len(shapes), MAX_REMEMBERED_CUTS)).astype(int)
        self.shapes = shapes[kept]
        self.codes = _for_each_cut([curve.code for curve in curves], trends)[kept]
        distances = np.where(self.codes[:, None] == self.codes, np.inf, cdist(self.shapes, self.shapes))
        self.far = max(2 * float(np.quantile(distances.min(axis=1), 0.9, method="lower")), 1.5)

    def is_unfamiliar(self, curve: Curve, trend: Trend) -> bool:
        distances = cdist(self._shape(trend), self.shapes)[-1, self.codes != curve.code]
        return bool(distances.min(initial=np.inf) > self.far)

    @staticmethod
    def _shape(trend: Trend) -> Floats:
        """Without the curve's span and age: being the oldest test does not make it strange."""
        return trend.shape[:, :-2]


def _for_each_cut(names: Sequence[str], trends: Sequence[Trend]) -> np.ndarray:
    return np.repeat(names, [len(trend.day) for trend in trends])
