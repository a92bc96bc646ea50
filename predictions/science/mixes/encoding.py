"""A table of inputs, with its gaps and its words, as the numbers that a model needs."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MOST_CATEGORIES = 20
NUMBER_TYPES = {"floating", "integer", "mixed-integer-float", "decimal", "boolean"}


def is_number(column: pd.Series) -> bool:
    return pd.api.types.infer_dtype(column) in NUMBER_TYPES


def numbers(column: pd.Series) -> NDArray:
    """The column as floats, with NaN in its gaps."""
    try:
        values = pd.to_numeric(column).to_numpy(dtype=float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise ValueError(f"“{column.name}” must hold numbers: {error}.") from error
    if np.isinf(values).any():
        raise ValueError(f"“{column.name}” holds an infinite number.")
    return values


def words(column: pd.Series) -> NDArray:
    """The column as text, empty in its gaps. Case and outer spaces make no new category."""
    return np.array(["" if pd.isna(cell) else str(cell).strip().casefold() for cell in column], dtype=object)


class NumberInput:
    """An amount. Where it has gaps, they take the median and a second column marks them."""

    def __init__(self, column: pd.Series, logarithm: bool) -> None:
        values = numbers(column)
        known = values[~np.isnan(values)]
        self.has_gaps = len(known) < len(values)
        self.low, self.median, self.high = np.quantile(known, [0, 0.5, 1]).tolist()
        # On logarithms a ratio such as water to cement is a straight line, and so is much of ageing.
        # An ingredient that some mixes lack is bent more gently, or its absence would dwarf all else.
        self.offset = None
        if logarithm and self.low >= 0 and self.high > 0:
            self.offset = self.median / 100 if self.low > 0 else float(known[known > 0].mean())

    def encode(self, column: pd.Series) -> NDArray:
        values = numbers(column)
        gaps = np.isnan(values)
        if self.has_gaps:
            values = np.where(gaps, self.median, values)
        if self.offset:
            values = np.log(np.maximum(values, 0) + self.offset)
        return np.column_stack([values, gaps] if self.has_gaps else [values])

    def outside(self, column: pd.Series) -> NDArray:
        values, rounding = numbers(column), 1e-9 * max(abs(self.low), abs(self.high))
        beyond = (values < self.low - rounding) | (values > self.high + rounding)
        return beyond | (np.isnan(values) & (not self.has_gaps))

    def seen(self) -> dict[str, Any]:
        return {"low": self.low, "median": self.median, "high": self.high}


class CategoryInput:
    """A word, as one column of 0 and 1 for each common category. A gap is a category too."""

    def __init__(self, column: pd.Series) -> None:
        self.categories = pd.Series(words(column)).value_counts().index.tolist()

    def encode(self, column: pd.Series) -> NDArray:
        marks = words(column)[:, None] == np.array(self.categories[:MOST_CATEGORIES], dtype=object)
        return np.where(self.outside(column)[:, None], np.nan, marks)

    def outside(self, column: pd.Series) -> NDArray:
        return ~pd.Index(words(column)).isin(self.categories)

    def seen(self) -> dict[str, Any]:
        return {"categories": sorted(filter(None, self.categories))}


class Encoder:
    """Standardised columns. NaN stands for what training gave no meaning: a new word or a new gap."""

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
        # An input that never varied says nothing, but keeps its column so that there always is one.
        return np.where(self.varies_, (self._encode(inputs) - self.mean_) / self.scale_, 0)

    def outside(self, inputs: pd.DataFrame) -> list[list[str]]:
        """For each row, the inputs whose values lie outside those of training."""
        marks = {name: known.outside(inputs[name]) for name, known in self.inputs_.items()}
        return [[name for name in marks if marks[name][row]] for row in range(len(inputs))]

    def _encode(self, inputs: pd.DataFrame) -> NDArray:
        blocks = [known.encode(inputs[name]) for name, known in self.inputs_.items()]
        return np.hstack(blocks or [np.zeros((len(inputs), 1))])
