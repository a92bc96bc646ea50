"""Classifies the rows of a grid as header, units, data, remark or footer.

Each row is compared with the typical data row, by the types of its cells. A value is a cell that holds a
number, a datetime or a time, and a value column is one in which the typical row has a value.
"""

import re
from typing import NamedTuple

import numpy as np

from specimens.tables.cell_types import CellType
from specimens.tables.grid import Grid
from specimens.tables.headers import split_header
from specimens.tables.units import looks_like_unit

_NAME_WORD = re.compile(r"specimen|sample|code|mix|probe", re.IGNORECASE)
_HEADER_WORD = re.compile(rf"{_NAME_WORD.pattern}|date|time|zeit|temps|load|force|kraft", re.IGNORECASE)
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|summe|mean|average|avg|mittelwert|median|std\.?( ?dev\.?)?|standard deviation|cov"
    r"|range|count|min(imum)?|max(imum)?):?",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[^\W\d]{2}\W* .*[^\W\d]{2}|[^\W\d]{2}: |^[-=*_`]{3}")
_COMMENT = re.compile(r"#(?![\dA-Z])|//")
_MAX_SUMMARY_ROWS = 50


class HeaderRank(NamedTuple):
    """How good a header a row would make. Ranks compare field by field, so the first matters most."""

    holds_names: bool  # It is not itself a row of units.
    name_count: int
    has_units_row: bool
    known_name_count: int  # Names with a unit, or with a word that is common in headers.
    row: int


class RowClassifier:
    """The typical row has the pattern of types that covers most values, among rows with `min_values`."""

    def __init__(self, grid: Grid, min_values: int = 0) -> None:
        self.cells, self.types = grid.cells, grid.types
        filled = grid.types != CellType.EMPTY
        self.filled_count = filled.sum(axis=1, dtype=np.int16)
        self.value_count = (filled & (grid.types != CellType.TEXT)).sum(axis=1, dtype=np.int16)

        # These have one item for each column.
        self.typical = self._typical(min_values)
        self.used_columns = self.typical != CellType.EMPTY
        self.value_columns = self.used_columns & (self.typical != CellType.TEXT)
        self.width, self.first_column = int(self.used_columns.sum()), int(self.used_columns.argmax())

        # For each row: how many value columns hold the typical type, how many hold text instead, and how
        # many used columns hold anything.
        types = grid.types[:, self.value_columns]
        self.match_count = (types == self.typical[self.value_columns]).sum(axis=1, dtype=np.int16)
        self.name_count = (types == CellType.TEXT).sum(axis=1, dtype=np.int16)
        self.used_count = filled[:, self.used_columns].sum(axis=1, dtype=np.int16)
        self.is_typical = (grid.types[:, self.used_columns] == self.typical[self.used_columns]).all(axis=1)
        self.is_data = self.match_count > self.name_count

    def __len__(self) -> int:
        return len(self.cells)

    def _typical(self, min_values: int) -> np.ndarray:
        patterns = np.ascontiguousarray(self.types).view(f"S{self.types.shape[1]}").ravel()
        _, pattern = np.unique(patterns, return_inverse=True)
        # The tiny term lets a table of nothing but text have a typical row. The last row wins a tie.
        worth = (self.value_count * (self.value_count >= min_values) + 1e-9) * self.filled_count.astype(float)
        weights = np.bincount(pattern, worth)[pattern]
        return self.types[len(weights) - 1 - weights[::-1].argmax()]

    def header_candidates(self) -> np.ndarray:
        """Returns the rows that could be a header, mainly those with text in most value columns."""
        full = self.used_count == self.width
        values = int(self.value_columns.sum())
        if not values:
            return np.flatnonzero(full)[:1]
        first_type = self.types[:, self.first_column]
        named = (self.name_count * 2 > values) & (self.used_count * 2 > self.width)
        # The first column may be an index without a name.
        only_names = (self.value_count == 0) & (self.name_count > 0)
        named |= only_names & (first_type == CellType.EMPTY) & (self.used_count == self.width - 1)
        first_data = int(self.is_typical.argmax())
        above_data = np.roll(self.is_data | (self.filled_count == 0), -1)
        # Settings such as `Size, 10, mg` or `Signal 3, Weight` are no header.
        reaches_the_end = self.types[:, np.flatnonzero(self.value_columns)[-1]] != CellType.EMPTY
        named &= above_data | ((self.name_count > 2 * self.value_count) & reaches_the_end)
        # Names may be numbers, as in `day, 101, 102` or `specimen, 7, 28`.
        numbered = (full & (first_type == CellType.TEXT) & (self.name_count > 0))[:first_data]
        if not named[:first_data].any():
            named[:first_data] = numbered & above_data[:first_data]
            named[first_data] = not named.any() and bool(_NAME_WORD.fullmatch(self.first_cell(first_data)))
        for row in np.flatnonzero(numbered & (self.width > 2))[-10:]:
            named[row] |= self.is_units(row + 1)
        # A table of another shape may start below an empty line.
        apart = only_names & np.roll(self.filled_count == 0, 1) & (self.filled_count > 1)
        apart[:first_data] = False
        return np.flatnonzero(named | apart)

    def header_rank(self, row: int) -> HeaderRank:
        names = {cell for cell in self.cells[row, self.used_columns].tolist() if cell}
        known = sum(bool(_HEADER_WORD.search(name) or split_header(name)[1]) for name in names)
        has_units_row = self.units_row_below(row) is not None
        return HeaderRank(has_units_row or not self.is_units(row), len(names), has_units_row, known, row)

    def is_units(self, row: int) -> bool:
        cells, types = self.cells[row], self.types[row]
        if (cells[self.used_columns & (types == CellType.NUMBER)] != "1").any():  # 1 is the unit of a ratio.
            return False
        if self.typical[self.first_column] == CellType.TEXT and _NAME_WORD.match(cells[self.first_column]):
            return False
        cells = cells[(types == CellType.TEXT) & (self.typical == CellType.NUMBER)].tolist()
        units = sum(map(looks_like_unit, cells))
        return units > 0 and (units * 2 >= len(cells) or len(set(cells)) < len(cells))

    def units_row_below(self, header: int) -> int | None:
        below = [row for row in range(header + 1, min(header + 5, len(self))) if self.filled_count[row]]
        for row in below[:2]:
            if self.is_units(row):
                return row
            if self.match_count[row]:
                break
        return None

    def header_cells(self, header: int) -> list[str]:
        units = self.units_row_below(header)
        return self.cells[[header] if units is None else [header, units]].ravel().tolist()

    def first_cell(self, row: int) -> str:
        return next(filter(None, self.cells[row].tolist()), "")[:200]

    def is_header_detail(self, row: int) -> bool:
        """Tells a further line of an instrument's header from a first data row that is invalid."""
        if not self.value_columns.any() or self.types[row, self.typical == CellType.TEXT].any():
            return False
        among_settings = self._is_setting(row) and (self._is_setting(row - 1) or self._is_setting(row + 1))
        return among_settings or (not self.match_count[row] and self.used_count[row] > 0)

    def _is_setting(self, row: int) -> bool:
        """A setting such as `Gain, 1, 1` has a word in the first column, and a number for each channel."""
        labelled = row < len(self) and self.types[row, self.first_column] == CellType.TEXT
        return bool(labelled and self.match_count[row] and self.first_cell(row)[:3].isalpha())

    def is_remark(self, row: int) -> bool:
        first = self.first_cell(row)
        is_lone_sentence = self.filled_count[row] == 1 < self.width and _SENTENCE.search(first)
        return not self.match_count[row] and bool(is_lone_sentence or _COMMENT.match(first))

    def summaries(self, among: np.ndarray) -> np.ndarray:
        """Returns the rows such as `Max, 577.5` whose label stands where the data have a value."""
        at = np.flatnonzero(among & (self.name_count == 1) & (self.filled_count - self.value_count == 1))
        labels = self.cells[at, (self.types[at] != CellType.EMPTY).argmax(axis=1)].tolist()
        return at[[bool(_SUMMARY.fullmatch(label)) for label in labels]]

    def summary_start(self, header: int, end: int) -> int:
        """Returns where a summary starts that follows an empty line and runs up to `end`, or else `end`.

        It is a list of labelled figures, or a small table with fewer columns than the data.
        """
        start = end
        if not self.value_columns[self.first_column]:
            return start
        for row in range(end - 1, max(header + 1, end - _MAX_SUMMARY_ROWS), -1):
            if self.is_typical[row]:
                break
            if (
                self.filled_count[row]
                and not self.filled_count[row - 1]
                and self.first_cell(row)[:3].isalpha()
            ):
                has_names = ((self.name_count[row:end] > 1) & (self.value_count[row:end] == 0)).any()
                has_data = (self.types[row:end, self.first_column] == self.typical[self.first_column]).any()
                start = row if has_names or not has_data else start
        return start if self.is_data[header:start].any() else end

    def is_footer(self, row: int) -> bool:
        first, words = self.first_cell(row), self.filled_count[row] - self.value_count[row]
        if (words == 1 and _SUMMARY.fullmatch(first)) or (first.endswith(":") and not self.is_typical[row]):
            return True
        is_lone_text = self.filled_count[row] == self.name_count[row] == 1 < self.width
        is_end_mark = is_lone_text and not re.search(r"\d", first)
        return is_end_mark or self.is_remark(row) or self._is_set_apart(row)

    def _is_set_apart(self, row: int) -> bool:
        """Tells whether the row has no values, and is a few rows below the empty line that ends the data."""
        if not self.value_columns.any() or self.used_count[row] == self.width > 2:
            return False
        for above in range(row, max(row - 20, 0), -1):
            if self.match_count[above]:
                return False
            if not self.filled_count[above]:
                return True
        return False
