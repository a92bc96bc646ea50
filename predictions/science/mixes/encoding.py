"""From a table of numbers, categories and missing values to a design matrix."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MAX_CATEGORIES = 20  # of one input; bounds the width of the design matrix
NUMBER_TYPES = {"floating", "integer", "mixed-integer-float", "decimal", "boolean"}


def is_number(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in NUMBER_TYPES


def numbers(column: pd.Series) -> NDArray:
    """The column as floats, with NaN where a value is missing."""
    try:
        values = pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise ValueError(f"“{column.name}” must hold numbers: {error}.") from error
    if np.isinf(values).any():
        raise ValueError(f"“{column.name}” holds an infinite number.")
    return values


def labels(column: pd.Series) -> NDArray:
    """The column as text, empty where a value is missing. Case and outer spaces make no new category."""
    return np.array(["" if pd.isna(cell) else str(cell).strip().casefold() for cell in column], dtype=object)


class NumberInput:
    """A numeric input, optionally as ln(x + offset), with median imputation and a missing indicator.

    On logarithms a ratio such as water to cement is linear, and so is much of ageing. The offset is a
    hundredth of the median. For an ingredient that some mixes lack it is the mean of the amounts present, or
    its absence would dwarf all else. Both offsets are empirical.
    """

    def __init__(self, column: pd.Series, logarithm: bool) -> None:
        values = numbers(column)
        known = values[~np.isnan(values)]
        self.has_gaps = len(known) < len(values)
        self.low, self.median, self.high = np.quantile(known, [0, 0.5, 1]).tolist()
        self.offset = None
        if logarithm and self.low >= 0 and self.high > 0:
            self.offset = self.median / 100 if self.low > 0 else float(known[known > 0].mean())

    def encode(self, column: pd.Series) -> NDArray:
        """Shape (n_rows, 1), or (n_rows, 2) with the indicator if training values were missing."""
        values = numbers(column)
        missing = np.isnan(values)
        if self.has_gaps:
            values = np.where(missing, self.median, values)
        if self.offset:
            values = np.log(np.maximum(values, 0) + self.offset)
        return np.column_stack([values, missing] if self.has_gaps else [values])

    def outside(self, column: pd.Series) -> NDArray:
        """Whether each value is beyond the training range, or missing where none was."""
        values, tolerance = numbers(column), 1e-9 * max(abs(self.low), abs(self.high))
        beyond = (values < self.low - tolerance) | (values > self.high + tolerance)
        return beyond | (np.isnan(values) & (not self.has_gaps))

    def seen(self) -> dict[str, Any]:
        return {"low": self.low, "median": self.median, "high": self.high}


class CategoryInput:
    """A categorical input, one-hot encoded for its commonest categories. Missing is a category too."""

    def __init__(self, column: pd.Series) -> None:
        self.categories = pd.Series(labels(column)).value_counts().index.tolist()

    def encode(self, column: pd.Series) -> NDArray:
        """Shape (n_rows, n_categories). The row of an unseen category is NaN."""
        flags = labels(column)[:, None] == np.array(self.categories[:MAX_CATEGORIES], dtype=object)
        return np.where(self.outside(column)[:, None], np.nan, flags)

    def outside(self, column: pd.Series) -> NDArray:
        return ~pd.Index(labels(column)).isin(self.categories)

    def seen(self) -> dict[str, Any]:
        return {"categories": sorted(filter(None, self.categories))}


class Encoder:
    """Encodes every input, and standardises the result to shape (n_rows, n_features).

    NaN stands for what training gave no meaning: an unseen category, or a missing value where none was.
    """

    def __init__(self, logarithms: bool = True) -> None:
        self.logarithms = logarithms

    def fit(self, inputs: pd.DataFrame) -> Self:
        # In order of name, since the trees' random draws would otherwise depend on a sheet's layout.
        self.inputs_: dict[str, NumberInput | CategoryInput] = {
            name: NumberInput(column, self.logarithms) if is_number(column) else CategoryInput(column)
            for name, column in inputs.sort_index(axis="columns").items()
            if column.notna().any()
        }
        encoded = self._encode(inputs)
        self.varies_ = np.ptp(encoded, axis=0) > 0
        self.mean_, self.scale_ = encoded.mean(axis=0), np.where(self.varies_, encoded.std(axis=0), 1)
        return self

    def transform(self, inputs: pd.DataFrame) -> NDArray:
        """A feature that never varied is left out. If none is left, there is one of zeros."""
        X = ((self._encode(inputs) - self.mean_) / self.scale_)[:, self.varies_]
        return X if self.varies_.any() else np.zeros((len(inputs), 1))

    def outside(self, inputs: pd.DataFrame) -> list[list[str]]:
        """For each row, the inputs whose values lie outside those of training."""
        flags = {name: known.outside(inputs[name]) for name, known in self.inputs_.items()}
        return [[name for name in flags if flags[name][row]] for row in range(len(inputs))]

    def _encode(self, inputs: pd.DataFrame) -> NDArray:
        blocks = [known.encode(inputs[name]) for name, known in self.inputs_.items()]
        return np.hstack(blocks or [np.zeros((len(inputs), 1))])
