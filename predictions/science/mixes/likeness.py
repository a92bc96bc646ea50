"""Which mixes are alike, so that concretes, mortars and resins are each learned from their own kind.

The distance between two mixes is the share of one's mass that is of parts which the other lacks, whichever
way round that is larger. A mortar is about 0.4 from a concrete, by the gravel, and a resin 1. Single-linkage
clustering on that distance gives three nested levels:

    pool     mixes that are near enough to be worth learning together
    kind     like mixes; one that is like none of them gets no prediction
    group    a kind, or a large series within it that records its own set of inputs

All the constants are empirical.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from predictions.science.mixes.limits import MIN_MIXES
from predictions.science.mixes.recipes import Ingredients, Recipes

POOL_DISTANCE, KIND_DISTANCE = 0.5, 0.25
TRACE_SHARE = 0.02  # an admixture does not change what kind of mix it is
MAX_UNTRIED_SHARE = 0.1  # of parts that no two like mixes have held
MIN_SERIES_MIXES = 10
MIN_NAMED_GAP = 0.25  # of the largest, so that a refusal names only the main differences
STRAY = -1  # the group of a training row that has too few like mixes
BATCH_SIZE = 500  # bounds the matrices of distances


class Difference(NamedTuple):
    """The parts that set a mix apart from the nearest kind."""

    holds: list[str]
    lacks: list[str]


class Likeness:
    """Single-linkage clustering of recipes, and the assignment of a new recipe to its nearest cluster.

    A pattern is a set of parts that some mix holds. Patterns are few, so distances are measured to them.

    Attributes
    ----------
    recipes_ : turns a table into shares, (n_rows, n_parts).
    shares_, starts_ : the distinct recipes learned from in order of pattern, and where each pattern starts.
    kinds_ : each pattern's kind, (n_patterns,).
    holders_, sizes_ : how many mixes of a kind hold each part, (n_kinds, n_parts), and how many it has.
    group_kinds_, group_pools_ : each group's kind and pool, (n_groups,).
    recorded_ : which inputs each group's rows have a value for, (n_groups, n_inputs).
    groups_ : each training row's group, or STRAY, (n_rows,).
    """

    def fit(self, inputs: pd.DataFrame, mixes: NDArray, ingredients: Ingredients) -> Self:
        self.recipes_ = Recipes(inputs, ingredients)
        shares = self._shares(inputs)
        kinds = self._clusters(shares, KIND_DISTANCE)
        self._count_holders(shares, kinds, mixes)
        learned = ~np.any(self._untried(shares, kinds), axis=(0, 2))
        learned &= pd.Series(mixes).where(learned).groupby(kinds).transform("nunique").to_numpy() >= MIN_MIXES
        pools = np.zeros(len(inputs), dtype=int)
        if learned.any():
            pools[learned] = self._clusters(shares[learned], POOL_DISTANCE)
        else:  # No kind is large enough yet, so all that can be tried is to learn them as one.
            learned, kinds = ~learned, pools
            self._count_holders(shares, kinds, mixes)

        self.kinds_ = kinds[learned][self._remember(shares[learned])[0]]
        recorded, firsts = inputs.notna().to_numpy(), []
        for kind in np.unique(self.kinds_):
            rows = np.flatnonzero(learned & (kinds == kind))
            firsts += [*rows[_large_series(recorded[rows], mixes[rows])]]
        self.group_kinds_, self.group_pools_, self.recorded_ = kinds[firsts], pools[firsts], recorded[firsts]
        self.groups_ = np.where(learned, self._groups(recorded, kinds), STRAY)
        return self

    def match(self, inputs: pd.DataFrame) -> tuple[NDArray, list[Difference | None]]:
        """Each row's nearest group, and what sets it apart from that if it is unlike it."""
        shares = self._shares(inputs)
        nearest, distance = np.zeros(len(shares), dtype=int), np.zeros(len(shares))
        for start in range(0, len(shares), BATCH_SIZE):
            at = slice(start, start + BATCH_SIZE)
            ours, theirs = self._foreign_shares(shares[at])
            distances = np.maximum(ours, theirs)
            nearest[at] = np.lexsort((ours + theirs, distances))[:, 0]
            distance[at] = distances.min(axis=1)
        kinds, other = self.kinds_[nearest], self.shares_[self.starts_[nearest]]
        gaps = np.array([shares * (other == 0), other * (shares == 0)])
        apart = gaps > MIN_NAMED_GAP * gaps.max(axis=2, keepdims=True)
        holds, lacks = np.where((distance > KIND_DISTANCE)[:, None], apart, self._untried(shares, kinds))
        parts = np.array(self.recipes_.parts, dtype=object)
        differences = [
            Difference(parts[new].tolist(), parts[gone].tolist()) if new.any() or gone.any() else None
            for new, gone in zip(holds, lacks, strict=True)
        ]
        return self._groups(inputs.notna().to_numpy(), kinds), differences

    def _shares(self, inputs: pd.DataFrame) -> NDArray:
        shares = self.recipes_.shares(inputs)
        return np.where(shares > TRACE_SHARE, shares, 0)

    def _count_holders(self, shares: NDArray, kinds: NDArray, mixes: NDArray) -> None:
        held_by_mix = pd.DataFrame(shares > 0).groupby([kinds, mixes]).any().groupby(level=0)
        self.holders_, self.sizes_ = held_by_mix.sum().to_numpy(), held_by_mix.size().to_numpy()

    def _remember(self, shares: NDArray) -> tuple[NDArray, NDArray]:
        """Set `shares_` and `starts_`. Returns a row of each pattern, and each row's pattern."""
        _, rows, patterns = np.unique(shares > 0, axis=0, return_index=True, return_inverse=True)
        distinct = np.unique(np.column_stack([patterns, shares]), axis=0)
        self.shares_, self.starts_ = distinct[:, 1:], np.unique(distinct[:, 0], return_index=True)[1]
        return rows, patterns

    def _foreign_shares(self, shares: NDArray) -> tuple[NDArray, NDArray]:
        """The share of each row that a pattern lacks, and the least share of its mixes that the row lacks.

        Both have shape (n_rows, n_patterns).
        """
        ours = shares @ (self.shares_[self.starts_] == 0).T
        return ours, np.minimum.reduceat((shares == 0) @ self.shares_.T, self.starts_, axis=1)

    def _clusters(self, shares: NDArray, distance: float) -> NDArray:
        """Each row's cluster, (n_rows,): the connected components of patterns within `distance`."""
        rows, patterns = self._remember(shares)
        batches = np.split(shares[rows], range(BATCH_SIZE, len(rows), BATCH_SIZE))
        near = np.vstack([self._foreign_shares(batch)[1] <= distance for batch in batches])
        return connected_components(near & near.T, directed=False)[1][patterns]

    def _untried(self, shares: NDArray, kinds: NDArray) -> NDArray:
        """Mark the rare parts that each outlier holds, and the usual ones it lacks: (2, n_rows, n_parts).

        An outlier has much of something new to its kind, or has swapped a usual part for a rare one.
        Another cement would otherwise be predicted as no cement.
        """
        holders, sizes = self.holders_[kinds], self.sizes_[kinds, None]
        rare = (shares > 0) & (holders < MIN_MIXES)
        missed = (shares == 0) & (holders >= MIN_MIXES) & (sizes - holders < MIN_MIXES)
        is_swap = rare.any(axis=1) & missed.any(axis=1)
        is_new = np.sum(shares, axis=1, where=holders < 2) > MAX_UNTRIED_SHARE
        return np.array([rare, missed]) & (is_swap | is_new)[:, None]

    def _groups(self, recorded: NDArray, kinds: NDArray) -> NDArray:
        """The group of each row's kind that records most nearly the same inputs."""
        mismatch = cdist(recorded, self.recorded_, "hamming")  # At most 1, so adding 2 bars other kinds.
        return np.argmin(mismatch + 2 * (kinds[:, None] != self.group_kinds_), axis=1)


def _large_series(recorded: NDArray, mixes: NDArray) -> NDArray:
    """A row of the largest series, and of each other one that has enough mixes."""
    _, rows, series = np.unique(recorded, axis=0, return_index=True, return_inverse=True)
    counts = pd.Series(mixes).groupby(series).nunique().sort_values(ascending=False, kind="stable")
    return rows[counts.index[: max(1, (counts >= MIN_SERIES_MIXES).sum())]]
