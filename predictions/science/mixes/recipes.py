"""A table's ingredient columns as mass fractions, in which the kinds of one family count as one part."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from predictions.science.mixes.encoding import numbers

Ingredients = Mapping[str, str]
"""For each column that holds an ingredient's amount, the column of its family's amount, or else itself."""

REST = ""  # the part of a recipe that no known column accounts for
MAX_SPREAD_OF_TOTALS = 0.2  # their interquartile range over their median; empirical


def add_up_to_a_recipe(amounts: pd.DataFrame) -> bool:
    """Whether these columns are whole recipes, as kg/m³ or per cent are, and not just some doses."""
    low, median, high = amounts.sum(axis="columns").quantile([0.25, 0.5, 0.75])
    return bool(median > 0 and high - low <= MAX_SPREAD_OF_TOTALS * median)


class Recipes:
    """Amounts are fractions of 1, or else are scaled down to add up to 1.

    Attributes
    ----------
    members : each part's ingredient columns. A part is a family, or an ingredient that has none.
    typical : each column's median, which stands in for a missing amount.
    """

    def __init__(self, inputs: pd.DataFrame, ingredients: Ingredients) -> None:
        self.members: dict[str, list[str]] = {}
        for name in sorted(ingredients):
            self.members.setdefault(ingredients[name], []).append(name)
        columns = sorted({*ingredients, *self.members})
        self.typical = {name: float(pd.Series(numbers(inputs[name])).median()) for name in columns}

    @property
    def parts(self) -> list[str]:
        return [*self.members, REST]

    def shares(self, inputs: pd.DataFrame) -> NDArray:
        """Shape (n_rows, n_parts). Each row adds up to 1."""
        amounts = np.reshape(
            [self._part(inputs, part) for part in self.members], (len(self.members), len(inputs))
        ).T
        totals = amounts.sum(axis=1, keepdims=True)
        return np.hstack([amounts, np.maximum(1 - totals, 0)]) / np.maximum(totals, 1)

    def within_families(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Give each member of a family as its fraction of that family.

        Another gravel then changes which gravel a mix has, but not how much.
        """
        changed = {}
        for part, members in self.members.items():
            if members != [part]:
                changed[part] = total = self._part(inputs, part)
                changed |= {one: self._amount(inputs, one) / np.where(total, total, 1) for one in members}
        return inputs.assign(**changed)

    def _part(self, inputs: pd.DataFrame, part: str) -> NDArray:
        """A family's own column also covers the members that training never saw."""
        known = np.sum([self._amount(inputs, one) for one in self.members[part]], axis=0)
        return np.maximum(known, self._amount(inputs, part))

    def _amount(self, inputs: pd.DataFrame, name: str) -> NDArray:
        values = numbers(inputs[name])
        return np.fmax(np.where(np.isnan(values), self.typical[name], values), 0)
