"""What each row of a grid looks like beside the typical data row: a header, units, data or a remark."""

import re
from typing import NamedTuple

import numpy as np

from specimens.tables.grid import Grid, Kind
from specimens.tables.units import looks_like_unit, split_header

_NAME_WORD = re.compile(r"specimen|sample|code|mix|probe", re.IGNORECASE)
_HEADER_WORD = re.compile(rf"{_NAME_WORD.pattern}|date|time|zeit|temps|load|force|kraft", re.IGNORECASE)
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|summe|mean|average|avg|mittelwert|median|std\.?( ?dev\.?)?|standard deviation|cov"
    r"|range|count|min(imum)?|max(imum)?):?",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[^\W\d]{2}\W* .*[^\W\d]{2}|[^\W\d]{2}: |^[-=*_`]{3}")
_COMMENT = re.compile(r"#(?![\dA-Z])|//")


class Merit(NamedTuple):
    """How good a header a row would make. The fields are in order of weight."""

    is_names: bool
    names: int
    has_units_row: bool
    telling_names: int
    row: int


class RowShapes:
    """The typical row is the pattern of kinds with most values, among rows of at least `min_values`."""

    def __init__(self, grid: Grid, min_values: int = 0) -> None:
        self.cells, self.kinds = grid.cells, grid.kinds
        filled = grid.kinds != Kind.EMPTY
        self.filled = filled.sum(axis=1, dtype=np.int16)
        self.values = (filled & (grid.kinds != Kind.TEXT)).sum(axis=1, dtype=np.int16)
        self.typical = self._typical(min_values)
        self.used = self.typical != Kind.EMPTY
        self.valued = self.used & (self.typical != Kind.TEXT)
        self.width, self.first_used = int(self.used.sum()), int(self.used.argmax())
        under_values = grid.kinds[:, self.valued]
        self.agreeing = (under_values == self.typical[self.valued]).sum(axis=1, dtype=np.int16)
        self.naming = (under_values == Kind.TEXT).sum(axis=1, dtype=np.int16)
        self.covering = filled[:, self.used].sum(axis=1, dtype=np.int16)
        self.exact = (grid.kinds[:, self.used] == self.typical[self.used]).all(axis=1)
        self.data = self.agreeing > self.naming

    def __len__(self) -> int:
        return len(self.cells)

    def _typical(self, min_values: int) -> np.ndarray:
        patterns = np.ascontiguousarray(self.kinds).view(f"V{self.kinds.shape[1]}").ravel()
        _, pattern = np.unique(patterns, return_inverse=True)
        worth = (self.values * (self.values >= min_values) + 1e-9) * self.filled.astype(float)
        weights = np.bincount(pattern, worth)[pattern]
        return self.kinds[len(weights) - 1 - weights[::-1].argmax()]

    def possible_headers(self) -> np.ndarray:
        full = self.covering == self.width
        values = int(self.valued.sum())
        if not values:
            return np.flatnonzero(full)[:1]
        first_kind = self.kinds[:, self.first_used]
        named = (self.naming * 2 > values) & (self.covering * 2 > self.width)
        named |= (
            (first_kind == Kind.EMPTY)
            & (self.covering == self.width - 1)
            & (self.values == 0)
            & (self.naming > 0)
        )
        first_data = int(self.exact.argmax())
        above_data = np.roll(self.data | (self.filled == 0), -1)
        # Not `Size, 10, mg` or `Signal 3, Weight` among other settings.
        reaches_the_end = self.kinds[:, np.flatnonzero(self.valued)[-1]] != Kind.EMPTY
        named &= above_data | ((self.naming > 2 * self.values) & reaches_the_end)
        # Numbers for names: `day, 101, 102` or `specimen, 7, 28`.
        numbered = (full & (first_kind == Kind.TEXT) & (self.naming > 0))[:first_data]
        if not named[:first_data].any():
            named[:first_data] = numbered & above_data[:first_data]
            named[first_data] = not named.any() and bool(_NAME_WORD.fullmatch(self.first_cell(first_data)))
        for row in np.flatnonzero(numbered & (self.width > 2))[-10:]:
            named[row] |= self.is_units(row + 1)
        # The header of a table of another shape, below an empty line.
        apart = np.roll(self.filled == 0, 1) & (self.values == 0) & (self.filled > 1) & (self.naming > 0)
        apart[:first_data] = False
        return np.flatnonzero(named | apart)

    def merit(self, row: int) -> Merit:
        names = {cell for cell in self.cells[row, self.used].tolist() if cell}
        telling = sum(bool(_HEADER_WORD.search(name) or split_header(name)[1]) for name in names)
        has_units_row = self.units_below(row) is not None
        return Merit(has_units_row or not self.is_units(row), len(names), has_units_row, telling, row)

    def is_units(self, row: int) -> bool:
        if any(cell != "1" for cell in self.cells[row, self.used & (self.kinds[row] == Kind.NUMBER)]):
            return False
        if self.typical[self.first_used] == Kind.TEXT and _NAME_WORD.match(self.cells[row, self.first_used]):
            return False
        cells = self.cells[row, (self.kinds[row] == Kind.TEXT) & (self.typical == Kind.NUMBER)].tolist()
        units = sum(map(looks_like_unit, cells))
        return units > 0 and (units * 2 >= len(cells) or len(set(cells)) < len(cells))

    def units_below(self, header: int) -> int | None:
        below = [row for row in range(header + 1, min(header + 5, len(self))) if self.filled[row]]
        for row in below[:2]:
            if self.is_units(row):
                return row
            if self.agreeing[row]:
                break
        return None

    def heading(self, header: int) -> list[str]:
        units = self.units_below(header)
        return self.cells[[header] if units is None else [header, units]].ravel().tolist()

    def first_cell(self, row: int) -> str:
        return next(filter(None, self.cells[row].tolist()), "")[:200]

    def is_detail(self, row: int) -> bool:
        """A further line of an instrument's header, as opposed to a first data row that is wrong."""
        if not self.valued.any() or self.kinds[row, self.typical == Kind.TEXT].any():
            return False
        return (not self.agreeing[row] and self.covering[row] > 0) or (
            self._is_setting(row) and (self._is_setting(row - 1) or self._is_setting(row + 1))
        )

    def _is_setting(self, row: int) -> bool:
        """`Gain, 1, 1`: a word where the data have their first value, and a number for each channel."""
        labelled = row < len(self) and self.kinds[row, self.first_used] == Kind.TEXT
        return bool(labelled and self.agreeing[row] and self.first_cell(row)[:3].isalpha())

    def is_remark(self, row: int) -> bool:
        if self.agreeing[row]:
            return False
        first = self.first_cell(row)
        return bool(_COMMENT.match(first) or (self.filled[row] == 1 < self.width and _SENTENCE.search(first)))

    def is_footer(self, row: int) -> bool:
        first, words = self.first_cell(row), self.filled[row] - self.values[row]
        if (words == 1 and _SUMMARY.fullmatch(first)) or (first.endswith(":") and not self.exact[row]):
            return True
        lone_word = self.filled[row] == self.naming[row] == 1 < self.width and not re.search(r"\d", first)
        return lone_word or self.is_remark(row) or self._is_set_apart(row)

    def _is_set_apart(self, row: int) -> bool:
        """Words without a value, a few rows under the empty line that ends the data."""
        if not self.valued.any() or self.covering[row] == self.width > 2:
            return False
        for above in range(row, max(row - 20, 0), -1):
            if self.agreeing[above]:
                return False
            if not self.filled[above]:
                return True
        return False
