"""Which inputs matter: to the model (SHAP), and in the results themselves (PAWN)."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import shap
from numpy.typing import NDArray

from predictions.science.mixes.encoding import is_number, labels, numbers
from specimens.progress import Progress

# SHAP's time grows with the product of these three, so they are kept small.
EXPLAINED_ROWS = 80
BACKGROUND_ROWS = 16
SHAP_EVALUATIONS = 100
N_INTERVALS = 10  # PAWN's conditioning intervals
N_DUMMIES, NOISE_QUANTILE = 60, 0.95  # a permutation test of each PAWN index at the 5 % level


def shap_values(predict: Callable[..., NDArray], inputs: pd.DataFrame, progress: Progress) -> dict[str, Any]:
    """Permutation SHAP: each input's Shapley value for a sample of rows, the largest mean |value| first.

    A row's values and `base`, the mean prediction over the background rows, add up to its prediction.
    """
    order = np.random.default_rng(0).permutation(len(inputs))
    rows = np.sort(order[:EXPLAINED_ROWS])

    # The explainer swaps numbers only, so it is given row numbers, which serve for any kind of cell.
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
    values = np.vstack([one.values for one in explained])
    by_input = [
        {"name": name, "mean_abs": np.abs(own).mean(), "shap": own.tolist(), "values": column.tolist()}
        for (name, column), own in zip(inputs.iloc[rows].items(), values.T, strict=True)
    ]
    return {
        "base": explained[0].base_values.item(),
        "rows": rows.tolist(),
        "predictions": predict(inputs.iloc[rows]).tolist(),
        "inputs": sorted(by_input, key=lambda found: -found["mean_abs"]),
    }


def pawn(inputs: pd.DataFrame, output: NDArray, mixes: NDArray) -> list[dict[str, Any]]:
    """PAWN sensitivity indices (Pianosi and Wagener), highest first. `output` and `mixes` are (n_rows,).

    An input's index is the median, over its intervals, of the Kolmogorov–Smirnov distance
    max|F(y | interval) - F(y)|. `noise` is the NOISE_QUANTILE of the indices of random dummy inputs. A dummy
    is drawn once for each mix and cut into intervals of the same sizes as the input's, since replicates and
    small intervals both raise the index of pure noise.
    """
    random = np.random.default_rng(0)
    ranks = np.unique(output, return_inverse=True)[1]
    dummies = [np.argsort(random.random(mixes.max() + 1)[mixes], kind="stable") for _ in range(N_DUMMIES)]
    found = []
    for name, column in inputs.items():
        intervals = _intervals(column)
        index, in_order = _median_ks(intervals, ranks), np.sort(intervals)
        noise = np.quantile([_median_ks(in_order, ranks[dummy]) for dummy in dummies], NOISE_QUANTILE)
        found.append({"name": name, "index": index, "noise": noise, "above_noise": bool(index > noise)})
    return sorted(found, key=lambda one: -one["index"])


def _intervals(column: pd.Series) -> NDArray:
    """Each row's quantile bin, from 0. An input with few values has one for each; missing ones share one."""
    if not is_number(column):
        text = pd.Series(labels(column))
        values = text.where(text.isin(text.value_counts().index[:N_INTERVALS]))
    else:
        values = pd.Series(numbers(column))
        if values.nunique() > N_INTERVALS:
            values = np.ceil(values.rank(pct=True) * N_INTERVALS)
    return pd.factorize(values, use_na_sentinel=False)[0]


def _median_ks(intervals: NDArray, ranks: NDArray) -> float:
    """The median Kolmogorov–Smirnov distance between the output in an interval and in the whole."""
    width = ranks.max() + 1
    counts = np.bincount(intervals * width + ranks, minlength=(intervals.max() + 1) * width)
    cumulative = counts.reshape(-1, width).cumsum(axis=1)
    return float(
        np.median(np.abs(cumulative / cumulative[:, -1:] - cumulative.sum(axis=0) / len(ranks)).max(axis=1))
    )
