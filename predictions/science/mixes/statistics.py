"""Descriptive statistics of a table of results, and screening of its inputs by correlation."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from predictions.science.mixes.encoding import is_number, labels, numbers

REDUNDANT_R = 0.9  # of two inputs with a larger |r|, one says nearly all that the other does
VIOLIN_POINTS = 40
MAX_LISTED_CATEGORIES = 12
MAX_SHAPIRO_VALUES = 5000  # Past this its p-value is not reliable.
SIGNIFICANCE = 0.05  # the customary level, for the test of normality


def describe(column: pd.Series) -> dict[str, Any]:
    """A column's counts, then its commonest categories, or its statistics, violin and test of normality."""
    known = column.dropna()
    counts = {"name": column.name, "count": len(known), "missing": len(column) - len(known)}
    if not is_number(known):
        common = pd.Series(labels(known)).value_counts().head(MAX_LISTED_CATEGORIES)
        return counts | {"categories": common.to_dict()}
    values = pd.Series(numbers(known))
    quartiles = values.quantile([0, 0.25, 0.5, 0.75, 1])
    varies = values.nunique() > 1
    return counts | {
        "mean": values.mean(),
        "sd": values.std(),
        **dict(zip(("min", "q1", "median", "q3", "max"), quartiles, strict=True)),
        "violin": _violin(values) if varies else [],
        "shapiro": _shapiro(values) if varies and len(values) >= 3 else None,
    }


def _violin(values: pd.Series) -> list[dict[str, float]]:
    """A Gaussian kernel density estimate, with Scott's bandwidth, over the range of the values."""
    grid = np.linspace(values.min(), values.max(), VIOLIN_POINTS)
    return pd.DataFrame({"value": grid, "density": stats.gaussian_kde(values)(grid)}).to_dict("records")


def _shapiro(values: pd.Series) -> dict[str, Any]:
    """The Shapiro–Wilk test of normality."""
    w, p = stats.shapiro(values.sample(min(len(values), MAX_SHAPIRO_VALUES), random_state=0))
    return {"w": w, "p": p, "normal": bool(p >= SIGNIFICANCE)}


def screen(inputs: pd.DataFrame, measured: NDArray) -> tuple[list[Any], list[dict[str, Any]]]:
    """A greedy correlation filter: the inputs kept, by falling |r| with the result, and those dropped.

    An input is dropped if it is constant (`repeats` is None), or collinear with one that is already kept.
    """
    r = np.asarray(pd.DataFrame(np.column_stack([inputs, measured])).corr())
    kept: list[int] = []
    dropped = []
    for column_id in np.argsort(-np.nan_to_num(np.abs(r[-1, :-1])), kind="stable"):
        name = inputs.columns[column_id]
        collinear = next((other for other in kept if abs(r[column_id, other]) > REDUNDANT_R), None)
        if inputs[name].nunique() < 2:
            dropped.append({"input": name, "repeats": None, "r": None})
        elif collinear is not None:
            dropped.append(
                {"input": name, "repeats": inputs.columns[collinear], "r": r[column_id, collinear]}
            )
        else:
            kept.append(column_id)
    return inputs.columns[kept].tolist(), dropped


def correlations(inputs: pd.DataFrame, measured: pd.Series) -> dict[str, Any]:
    """Pearson's r among the numeric inputs and the result, which comes last, and what screening drops."""
    numeric = pd.DataFrame(
        {name: numbers(column) for name, column in inputs.items() if is_number(column)},
        index=range(len(inputs)),
    )
    kept, dropped = screen(numeric, measured.to_numpy())
    return {
        "names": [*numeric, measured.name],
        "r": pd.DataFrame(np.column_stack([numeric, measured])).corr().to_numpy().tolist(),
        "kept": kept,
        "dropped": dropped,
        "limit": REDUNDANT_R,
    }
