"""Which inputs matter: to the model (SHAP), and in the results themselves (PAWN)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import shap
from numpy.typing import NDArray

from predictions.science.mixes.encoding import is_number, numbers, words
from predictions.science.mixes.validation import Progress, silent

EXPLAINED_ROWS = 80
BACKGROUND_ROWS = 16
SHAP_EVALUATIONS = 100
INTERVALS = 10
DUMMIES = 60


def shap_values(
    predict: Callable[[pd.DataFrame], NDArray], inputs: pd.DataFrame, progress: Progress = silent
) -> dict[str, Any]:
    """For a sample of rows, each input's part in the prediction. With `base`, a row's parts add up to it."""
    order = np.random.default_rng(0).permutation(len(inputs))
    rows = np.sort(order[:EXPLAINED_ROWS])

    # The explainer swaps numbers only, so it is given row numbers, which serve for words and gaps too.
    def as_cells(picked: NDArray) -> NDArray:
        return np.repeat(picked[:, None], inputs.shape[1], axis=1).astype(float)

    def predict_cells(cells: NDArray) -> NDArray:
        picks = zip(inputs.items(), cells.astype(int).T, strict=True)
        return predict(pd.DataFrame({name: column.array[pick] for (name, column), pick in picks}))

    explainer = shap.PermutationExplainer(predict_cells, as_cells(order[-BACKGROUND_ROWS:]), seed=0)
    evaluations = max(SHAP_EVALUATIONS, 2 * inputs.shape[1] + 1)
    explained = []
    for done, cells in enumerate(as_cells(rows)):
        progress(done / len(rows), "Explaining predictions")
        explained.append(explainer(cells[None], max_evals=evaluations, silent=True))
    parts = np.vstack([one.values for one in explained])
    by_input = [
        {"name": name, "mean_abs": np.abs(part).mean(), "shap": part.tolist(), "values": column.tolist()}
        for (name, column), part in zip(inputs.iloc[rows].items(), parts.T, strict=True)
    ]
    return {
        "base": explained[0].base_values.item(),
        "rows": rows.tolist(),
        "predictions": predict(inputs.iloc[rows]).tolist(),
        "inputs": sorted(by_input, key=lambda found: -found["mean_abs"]),
    }


def pawn(inputs: pd.DataFrame, output: NDArray, mixes: NDArray) -> list[dict[str, Any]]:
    """Each input's PAWN index, highest first, and the `noise` that 95% of dummy inputs stay under.

    A dummy is drawn once for each mix and cut into intervals of the same sizes as the input's, since
    replicates and small intervals both raise the index of pure noise.
    """
    random = np.random.default_rng(0)
    ranks = np.unique(output, return_inverse=True)[1]
    dummies = [np.argsort(random.random(mixes.max() + 1)[mixes], kind="stable") for _ in range(DUMMIES)]
    found = []
    for name, column in inputs.items():
        intervals = _intervals(column)
        index, in_order = _median_distance(intervals, ranks), np.sort(intervals)
        noise = np.quantile([_median_distance(in_order, ranks[dummy]) for dummy in dummies], 0.95)
        found.append({"name": name, "index": index, "noise": noise, "above_noise": bool(index > noise)})
    return sorted(found, key=lambda one: -one["index"])


def _intervals(column: pd.Series) -> NDArray:
    """Each row's interval, counted from 0. An input with few values has one for each, and gaps have one."""
    if not is_number(column):
        text = pd.Series(words(column))
        values = text.where(text.isin(text.value_counts().index[:INTERVALS]))
    else:
        values = pd.Series(numbers(column))
        if values.nunique() > INTERVALS:
            values = np.ceil(values.rank(pct=True) * INTERVALS)
    return pd.factorize(values, use_na_sentinel=False)[0]


def _median_distance(intervals: NDArray, ranks: NDArray) -> float:
    """The median Kolmogorov–Smirnov distance between the output in an interval and in the whole."""
    width = ranks.max() + 1
    counts = np.bincount(intervals * width + ranks, minlength=(intervals.max() + 1) * width)
    below = counts.reshape(-1, width).cumsum(axis=1)
    return float(np.median(np.abs(below / below[:, -1:] - below.sum(axis=0) / len(ranks)).max(axis=1)))
