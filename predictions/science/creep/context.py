"""Features from the rest of the lab, and detection of curves that are unlike the training set."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from predictions.science.creep.curves import Curve, Floats
from predictions.science.creep.trend import N_RATE_FEATURES, Trend

MAX_DESCRIPTORS = 40  # bounds the width of the design matrix
MAX_REFERENCE_POINTS = 1000  # bounds the matrix of pairwise distances
# A weight of t**RECENCY_POWER is exponential smoothing in ln t: an origin at half the age counts a
# sixteenth. It does not depend on the day asked about, so running sums serve every day. Empirical.
RECENCY_POWER = 4
SAME_ROUND = 1.02  # replicates are read one after another, so 2 % later is still the same round of readings
# A curve is novel beyond this multiple of this quantile of the training set's own nearest-neighbour
# distances. The floor keeps a lab of nearly equal curves from calling every other one novel. Empirical.
NOVELTY_MULTIPLE, NOVELTY_QUANTILE, MIN_NOVELTY_DISTANCE = 2, 0.9, 1.5
BEND_WEIGHT = 5  # so that a clear exponent 0.3 away from all others reaches that floor by itself


class Relatives:
    """Group-mean features: how a product's replicates and other loads moved up to the same age.

    Later readings are left out, so that a training example does not see its own future.

    `products` and `days`, shape (n_origins,), list all training origins by product and then by day.
    `totals`, shape (n_origins, 6), holds the running sums of `_weighted` within each product.
    """

    def __init__(self, curves: Sequence[Curve], trends: Sequence[Trend]) -> None:
        products = _for_each_origin([curve.product for curve in curves], trends)
        days = np.concatenate([trend.day for trend in trends])
        order = np.lexsort((days, products))
        self.products, self.days = products[order], days[order]
        weighted = np.concatenate([self._weighted(trend) for trend in trends])[order]
        starts = np.unique(self.products, return_index=True)[1][1:]
        self.totals = np.concatenate([part.cumsum(axis=0) for part in np.split(weighted, starts)])

    def transform(self, curve: Curve, trend: Trend) -> Floats:
        """Shape (n_origins, 6): the product's weighted means, the curve's own values included.

        The columns are the means of the four rate features and of ln(scale), each less the curve's own
        value, and then the mean of ln(slope / scale) itself.
        """
        start, end = (self.products.searchsorted(curve.product, side) for side in ("left", "right"))
        count = self.days[start:end].searchsorted(SAME_ROUND * trend.day)
        own = self._weighted(trend)
        totals = own + np.where(count[:, None] > 0, self.totals[start + count - 1], 0)
        mean = totals[:, 1:] / totals[:, :1]
        return np.column_stack([mean - own[:, 1:] / own[:, :1], mean[:, 0]])

    @staticmethod
    def _weighted(trend: Trend) -> Floats:
        """Shape (n_origins, 6): the weight, then the weighted rate features and ln(scale)."""
        columns = [np.ones_like(trend.day), trend.features[:, :N_RATE_FEATURES], np.log(trend.scale)]
        return np.column_stack(columns) * trend.day[:, None] ** RECENCY_POWER


class Descriptors:
    """The load and descriptors in [0, 1]: a quantile transform of numbers, and one-hot categories.

    `known` maps each column's name to its distinct training values, sorted. A missing number gets 0.5.
    """

    def __init__(self, curves: Sequence[Curve]) -> None:
        values, products = defaultdict(list), defaultdict(set)
        for curve in curves:
            for name, value in curve.covariates.items():
                values[name].append(value)
                products[name].add(curve.product)
        # What describes one product alone says nothing of the next.
        shared = [name for name in values if len(products[name]) > 1]
        varied = [name for name in shared if len(values[name]) < len(curves) or np.ptp(values[name])]
        commonest = sorted(varied, key=lambda name: (-len(values[name]), name))[:MAX_DESCRIPTORS]
        self.known = {name: np.unique(values[name]) for name in commonest}

    def transform(self, curve: Curve) -> Floats:
        """Shape (n_descriptors,)."""
        covariates = curve.covariates
        return np.array([self._rank(covariates.get(name), known) for name, known in self.known.items()])

    @staticmethod
    def _rank(value: float | None, known: Floats) -> float:
        if len(known) == 1:
            return float(value is not None)
        return 0.5 if value is None else float(np.interp(value, known, np.linspace(0, 1, len(known))))


class Familiarity:
    """Novelty detection by the Euclidean distance to the nearest neighbour among other curves.

    `shapes`, shape (n_points, 15), holds the features of evenly sampled training origins, and `codes`
    their curves. `far` is the threshold on the distance.
    """

    def __init__(self, curves: Sequence[Curve], trends: Sequence[Trend]) -> None:
        shapes = np.concatenate([self._features(trend) for trend in trends])
        kept = np.linspace(0, len(shapes) - 1, min(len(shapes), MAX_REFERENCE_POINTS)).astype(int)
        self.shapes = shapes[kept]
        self.codes = _for_each_origin([curve.code for curve in curves], trends)[kept]
        distances = np.where(self.codes[:, None] == self.codes, np.inf, cdist(self.shapes, self.shapes))
        typical = float(np.quantile(distances.min(axis=1), NOVELTY_QUANTILE, method="lower"))
        self.far = max(NOVELTY_MULTIPLE * typical, MIN_NOVELTY_DISTANCE)

    def is_unfamiliar(self, curve: Curve, trend: Trend) -> bool:
        distances = cdist(self._features(trend), self.shapes)[-1, self.codes != curve.code]
        return bool(distances.min(initial=np.inf) > self.far)

    @staticmethod
    def _features(trend: Trend) -> Floats:
        """With a clear bend, and without span and age: being the oldest test does not make a curve novel."""
        return np.column_stack([trend.features[:, :-2], BEND_WEIGHT * trend.law.clarity * trend.law.exponent])


def _for_each_origin(names: Sequence[str], trends: Sequence[Trend]) -> np.ndarray:
    return np.repeat(names, [len(trend.day) for trend in trends])
