"""Splits that keep every mix whole, so that a model is scored only on mixes it never saw."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupKFold

AGE_NAME = re.compile(r"(?<![a-z])(age|days?)(?![a-z])", re.IGNORECASE)

Fold = tuple[NDArray, NDArray]
# Is told the share done and the present step. It may raise to cancel the work.
Progress = Callable[[float, str], None]


def silent(share: float, text: str) -> None:
    """The progress report of a caller who wants none."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Lets a step count from 0 to 1 while the whole goes from `start` to `end`."""
    return lambda share, text: progress(start + share * (end - start), text)


def mix_numbers(inputs: pd.DataFrame, groups: ArrayLike | None) -> NDArray:
    """Each row's mix, counted from 0. Without `groups`, rows that differ only in age are one mix."""
    if groups is not None:
        names = pd.Series(np.asarray(groups, dtype=object))
        if len(names) != len(inputs) or names.isna().any():
            raise ValueError("Every result must name its mix.")
        return pd.factorize(names, sort=True)[0]
    recipe = [name for name in inputs if not AGE_NAME.search(str(name))] or list(inputs)
    return inputs.groupby(recipe, dropna=False, sort=False).ngroup().to_numpy()


def folds_by_mix(mixes: NDArray, count: int = 5) -> list[Fold]:
    """Training rows and held-out rows. The same mixes always give the same folds."""
    splitter = GroupKFold(min(count, len(np.unique(mixes))), shuffle=True, random_state=0)
    return list(splitter.split(mixes, groups=mixes))


def sample_of_mixes(mixes: NDArray, most_rows: int) -> NDArray:
    """The rows of randomly drawn mixes, whole but for the last one, in their own order."""
    draw = np.random.default_rng(0).random(mixes.max() + 1)
    return np.sort(np.argsort(draw[mixes], kind="stable")[:most_rows])


def held_out_mean(measured: NDArray, folds: list[Fold]) -> NDArray:
    """What always answering the mean predicts for each row: the score that a model has to beat."""
    predicted = np.empty(len(measured))
    for train, test in folds:
        predicted[test] = measured[train].mean()
    return predicted
