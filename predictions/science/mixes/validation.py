"""Group k-fold splits that keep every mix whole, so that a model is scored only on mixes it never saw."""

import re

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupKFold

AGE_NAME = re.compile(r"(?<![a-z])(age|days?)(?![a-z])", re.IGNORECASE)

Fold = tuple[NDArray, NDArray]  # the positions of the training rows and of the held-out rows


def mix_numbers(inputs: pd.DataFrame, groups: ArrayLike | None) -> NDArray:
    """Each row's mix, counted from 0. Without `groups`, rows that differ only in age are one mix."""
    if groups is not None:
        names = pd.Series(np.asarray(groups, dtype=object))
        if len(names) != len(inputs) or names.isna().any():
            raise ValueError("Every result must name its mix.")
        return pd.factorize(names, sort=True)[0]
    recipe = [name for name in inputs if not AGE_NAME.search(str(name))] or list(inputs)
    return inputs.groupby(recipe, dropna=False, sort=False).ngroup().to_numpy()


def folds_by_mix(mixes: NDArray, n_splits: int = 5) -> list[Fold]:
    """`mixes` has shape (n_rows,). The same mixes always give the same folds."""
    splitter = GroupKFold(min(n_splits, len(np.unique(mixes))), shuffle=True, random_state=0)
    return list(splitter.split(mixes, groups=mixes))


def sample_of_mixes(mixes: NDArray, max_rows: int) -> NDArray:
    """Cluster sampling: the sorted positions of the rows of random mixes, all whole but the last drawn."""
    draw = np.random.default_rng(0).random(mixes.max() + 1)
    return np.sort(np.argsort(draw[mixes], kind="stable")[:max_rows])


def held_out_mean(measured: NDArray, folds: list[Fold]) -> NDArray:
    """The baseline that a model has to beat: each row's prediction by its training fold's mean."""
    predicted = np.empty(len(measured))
    for train, test in folds:
        predicted[test] = measured[train].mean()
    return predicted
