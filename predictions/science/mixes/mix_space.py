"""The mixes that keep a proposal's bounds, total and ratios, and a random walk among them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import linprog

Bounds = Mapping[str, tuple[float, float]]

BURN_IN_MOVES = 15  # for each ingredient, so that a random walk forgets its start; empirical
# Two proposals differ by at least this share of some ingredient's range.
MIN_DISTANCE = 0.1
TOLERANCE = 1e-6  # of a step


class Ratio(NamedTuple):
    """low <= (the amount `of` one ingredient) / (the sum of those that it is compared `to`) <= high."""

    of: str
    to: Sequence[str]
    low: float
    high: float


class MixSpace:
    """A convex polytope, since a limit on a ratio is linear too. Amounts are counted in steps.

    An array of `steps` has shape (n_mixes, n_ingredients).

    Attributes
    ----------
    A, b : the bounds and the ratios, as the inequalities A x <= b.
    corners : some of the polytope's vertices, shape (n_corners, n_ingredients).
    """

    def __init__(
        self, bounds: Bounds, total: float | None, step: float, ratios: Sequence[Ratio] = ()
    ) -> None:
        if not bounds:
            raise ValueError("Give the bounds of at least one ingredient.")
        for name, (low, high) in bounds.items():
            if not 0 <= low <= high < 1e9 * step:
                raise ValueError(f"The bounds of “{name}” must run upwards from zero or more.")
        self.names, self.step = list(bounds), step
        lows, highs = np.round(np.array(list(bounds.values()), dtype=float).T / step, 6)
        self.low, self.high = np.ceil(lows), np.floor(highs)
        if (self.low > self.high).any():
            name = self.names[np.argmax(self.low > self.high)]
            raise ValueError(f"No multiple of {step:g} lies within the bounds of “{name}”.")
        self.total = None if total is None else round(total / step)
        if self.total is not None and not self.low.sum() <= self.total <= self.high.sum():
            raise ValueError(
                f"Within these bounds the ingredients add up to between {self.low.sum() * step:g} and "
                f"{self.high.sum() * step:g}, never to {total:g}."
            )
        identity = np.eye(len(bounds))
        self.A = np.vstack([identity, -identity, *map(self._inequalities, ratios)])
        self.b = np.concatenate([self.high, -self.low, np.zeros(2 * len(ratios))])
        self.ranged_ratios = [ratio for ratio in ratios if ratio.low < ratio.high]
        self.random = np.random.default_rng(0)
        slopes = self.random.normal(size=identity.shape) / np.maximum(self.high - self.low, 1)
        self.corners = np.array([self._corner(one) for one in (*identity, *-identity, *slopes, *-slopes)])

    def sample(self, count: int) -> NDArray:
        """Mixes spread about uniformly over the space: the ends of random walks from its middle."""
        steps = np.tile(self.corners.mean(axis=0), (count, 1))
        for _ in range(BURN_IN_MOVES * len(self.names)):
            direction, back, forth = self._chords(steps)
            steps = steps + self.random.uniform(back, forth)[:, None] * direction
        return steps

    def neighbours(self, steps: NDArray, radius: float) -> NDArray:
        """Move each mix a few times by up to `radius` of the space's width.

        A move stops at a limit, since the best mixes mostly lie on one.
        """
        for _ in self.names:
            direction, back, forth = self._chords(steps)
            length = self.random.uniform(-radius, radius, len(steps))
            steps = steps + np.clip(length, back, forth)[:, None] * direction
        return steps

    def keeps_ratios(self, steps: NDArray) -> NDArray:
        """Whether each mix is still within its ratios' ranges once rounded. No step suits an exact ratio."""
        whole, kept = self._rounded(steps), np.ones(len(steps), dtype=bool)
        for ratio in self.ranged_ratios:
            kept &= (whole @ self._inequalities(ratio).T <= TOLERANCE).all(axis=1)
        return kept

    def distinct(self, steps: NDArray, count: int) -> NDArray:
        """The first `count` mixes that are not much like an earlier one."""
        chosen: list[NDArray] = []
        steps, least = self._rounded(steps), MIN_DISTANCE * (self.high - self.low)
        while len(steps) and len(chosen) < count:
            chosen.append(steps[0])
            steps = steps[(np.abs(steps - steps[0]) > least).any(axis=1)]
        return np.array(chosen)

    def amounts(self, steps: NDArray) -> pd.DataFrame:
        return pd.DataFrame(np.round(self._rounded(steps) * self.step, 9), columns=self.names)

    def _inequalities(self, ratio: Ratio) -> NDArray:
        of, to = np.isin(self.names, [ratio.of]), np.isin(self.names, ratio.to)
        return np.array([ratio.low * to - 1.0 * of, 1.0 * of - ratio.high * to])

    def _corner(self, slopes: NDArray) -> NDArray:
        total = {} if self.total is None else {"A_eq": np.ones((1, len(slopes))), "b_eq": [self.total]}
        found = linprog(slopes, self.A, self.b, **total)
        if not found.success:
            raise ValueError("No mix within these bounds holds the ratios. Widen the bounds or the ratios.")
        return np.asarray(found.x)

    def _chords(self, steps: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """For hit-and-run sampling: a random direction for each mix, and how far back and forth it may go.

        A direction joins two corners, so it keeps the total and any exact ratio, and suits a thin space.
        """
        first, second = self.corners[self.random.integers(len(self.corners), size=(2, len(steps)))]
        rate, slack = (first - second) @ self.A.T, np.maximum(self.b - steps @ self.A.T, 0)
        reach = slack / np.maximum(np.abs(rate), TOLERANCE)
        back, forth = (reach.min(axis=1, where=sign * rate > TOLERANCE, initial=1) for sign in (-1, 1))
        return first - second, -back, forth

    def _rounded(self, steps: NDArray) -> NDArray:
        """Whole steps. The largest remainders are rounded up, so that the total holds exactly."""
        if self.total is None:
            return np.round(steps)
        whole = np.floor(np.clip(steps + TOLERANCE, self.low, self.high))
        place = np.argsort(np.argsort(whole - steps, axis=1), axis=1)
        return whole + (place < self.total - whole.sum(axis=1, keepdims=True))
