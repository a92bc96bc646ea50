"""Where the table stands in a grid, found by shape alone.

The grid's most telling pattern of numbers, dates and text is taken as the typical data row. A header has
names where that row has values. Every row below a header belongs to its table, however wrong it looks,
unless it is plainly a remark: a bad row must be reported, not lost.
"""

import re
from dataclasses import dataclass, field

import numpy as np

from specimens.tables.errors import TableError
from specimens.tables.grid import Grid, Kind
from specimens.tables.units import looks_like_unit, split_header

_HEADER_WORD = re.compile(r"specimen|sample|code|date|time|zeit|temps|load|force|kraft|mix", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(totals?|sum|summe|mean|average|avg|mittelwert|median|std\.? ?dev\.?|standard deviation|min(imum)?"
    r"|max(imum)?):?",
    re.IGNORECASE,
)
_SENTENCE = re.compile(r"[^\W\d]{2}\W* .*[^\W\d]{2}|[^\W\d]{2}: |^[-=*_]{3}")
_COMMENT_MARKS = ("#", "//")
_MOST_HEADER_ROWS = 200


@dataclass
class Layout:
    """Rows are indexes into the grid."""

    header: int | None
    units: int | None
    body: np.ndarray
    size: int
    left_out: list[int] = field(default_factory=list)


class _Rows:
    """How each row of the grid compares with the typical data row."""

    def __init__(self, grid: Grid) -> None:
        self.cells, self.kinds = grid.cells, grid.kinds
        filled = grid.kinds != Kind.EMPTY
        self.filled = filled.sum(axis=1)
        self.values = (filled & (grid.kinds != Kind.TEXT)).sum(axis=1)
        self.typical = self._typical()
        self.used = self.typical != Kind.EMPTY
        self.valued = self.used & (self.typical != Kind.TEXT)
        under = grid.kinds[:, self.valued]
        self.agreeing = (under == self.typical[self.valued]).sum(axis=1)
        self.naming = (under == Kind.TEXT).sum(axis=1)
        self.covering = filled[:, self.used].sum(axis=1)
        self.exact = (grid.kinds[:, self.used] == self.typical[self.used]).all(axis=1)
        self.data = self.agreeing > self.naming

    def _typical(self) -> np.ndarray:
        patterns = np.ascontiguousarray(self.kinds).view(f"V{self.kinds.shape[1]}").ravel()
        _, pattern = np.unique(patterns, return_inverse=True)
        weights = np.bincount(pattern, (self.values + 1e-9) * self.filled**2)[pattern]
        return self.kinds[len(weights) - 1 - weights[::-1].argmax()]

    def headers(self) -> np.ndarray:
        """Rows that could be one."""
        full = self.covering == self.used.sum()
        if not self.valued.any():
            return np.flatnonzero(full)[:1]
        named = (self.naming * 2 > self.valued.sum()) & (self.covering * 2 > self.used.sum())
        # `day, 101, 102`: specimens with numbers for names.
        numbered = full & (self.kinds[:, self.used.argmax()] == Kind.TEXT) & (self.naming > 0)
        first_data = self.exact.argmax()
        numbered[0 if named[:first_data].any() else first_data :] = False
        return np.flatnonzero(named | numbered)

    def merit(self, row: int) -> tuple[bool, int, bool, int, int]:
        names = {cell for cell in self.cells[row, self.used].tolist() if cell}
        telling = sum(bool(_HEADER_WORD.search(name) or split_header(name)[1]) for name in names)
        return not self.is_units(row), len(names), self.units_below(row) is not None, telling, row

    def is_units(self, row: int) -> bool:
        cells = self.cells[row, self.kinds[row] != Kind.EMPTY].tolist()
        in_numbers = self.cells[row, (self.kinds[row] == Kind.TEXT) & (self.typical == Kind.NUMBER)].tolist()
        units = sum(map(looks_like_unit, in_numbers))
        numbers = [cell for cell in self.cells[row, self.kinds[row] == Kind.NUMBER].tolist() if cell != "1"]
        return bool(cells) and not numbers and units > 0 and units * 3 >= len(in_numbers)

    def units_below(self, header: int) -> int | None:
        for row in [row for row in range(header + 1, min(header + 5, len(self.cells))) if self.filled[row]][
            :2
        ]:
            if self.is_units(row):
                return row
            if self.agreeing[row]:
                break
        return None

    def heading(self, header: int) -> list[str]:
        units = self.units_below(header)
        return self.cells[[header] if units is None else [header, units]].ravel().tolist()

    def is_detail(self, row: int) -> bool:
        """A further line of an instrument's header, as opposed to a first data row that is wrong."""
        labelled = (self.kinds[row, self.typical == Kind.TEXT] != Kind.EMPTY).any()
        return not self.agreeing[row] and not labelled and self.covering[row] > 0

    def is_remark(self, row: int) -> bool:
        first = next(filter(None, self.cells[row].tolist()), "")
        if first.startswith(_COMMENT_MARKS) and not self.agreeing[row]:
            return True
        return self.filled[row] == 1 < self.used.sum() and bool(_SENTENCE.search(first[:200]))

    def is_footer(self, row: int) -> bool:
        first = next(filter(None, self.cells[row].tolist()), "")
        if _SUMMARY.fullmatch(first) or first.endswith(":"):
            return True
        lone_word = self.filled[row] == self.naming[row] == 1 < self.used.sum() and not re.search(
            r"\d", first
        )
        return lone_word or self.is_remark(row)


def find_tables(grid: Grid, header_row: int | None = None) -> list[Layout]:
    """Every table of the typical shape, top to bottom; or the one whose header is on the given row."""
    if not grid.kinds.any():
        return []
    if header_row is not None and not (
        0 < header_row <= len(grid.cells) and grid.kinds[header_row - 1].any()
    ):
        raise TableError("There is no header here.", row=header_row)
    rows = _Rows(grid)
    starts, repeats = _table_starts(rows)
    if header_row is not None:
        later = [start for start in starts if start is not None and start > header_row + 1]
        return [_layout(rows, header_row - 1, [*later, len(grid.cells)][0], repeats)]
    ends = [*(start or 0 for start in starts[1:]), len(grid.cells)]
    return [_layout(rows, start, end, repeats) for start, end in zip(starts, ends, strict=True)]


def _table_starts(rows: _Rows) -> tuple[list[int | None], list[int]]:
    """The header of each table (None if the first has none), and the places where one is merely repeated."""
    candidates = rows.headers()
    data = rows.data.copy()
    data[candidates] = False
    data_above = np.cumsum(data)
    starts: list[int | None] = []
    repeats: list[int] = []
    for stack in np.split(candidates, np.flatnonzero(np.diff(data_above[candidates])) + 1):
        if not len(stack):
            continue
        header = max(stack[:_MOST_HEADER_ROWS].tolist(), key=rows.merit)
        previous = starts[-1] if starts else None
        if previous is not None and rows.heading(header) == rows.heading(previous):
            repeats.append(header)
        elif not rows.exact[(previous or 0) : header].any() or not rows.valued.any():
            starts[-1:] = [header]  # All above it was the title block.
        elif data_above[header] < data_above[-1] and not _is_bad_row(rows, header, previous):
            is_title = previous is None and rows.exact[:header].sum() < rows.exact[header:].sum()
            starts += [header] if starts or is_title else [None, header]
    return starts or [None], repeats


def _is_bad_row(rows: _Rows, row: int, header: int | None) -> bool:
    """Text in the midst of data, where a new header would have more to say for itself."""
    return header is not None and bool(rows.data[row - 1]) and not any(rows.merit(row)[2:4])


def _layout(rows: _Rows, header: int | None, end: int, repeats: list[int]) -> Layout:
    start = int(rows.data.argmax()) if header is None else header + 1
    keep = np.zeros(len(rows.cells), bool)
    keep[start:end] = rows.filled[start:end] > 0
    below = keep.copy()
    units = None if header is None else rows.units_below(header)
    for heading in [] if header is None else [header, *(row for row in repeats if header < row < end)]:
        _drop_heading(rows, keep, heading)
    for row in np.flatnonzero(keep & (rows.agreeing == 0)):
        keep[row] = not rows.is_remark(row)
    for row in np.flatnonzero(keep)[:0:-1]:
        if not (rows.is_footer(row) or _is_set_apart(rows, row)):
            break
        keep[row] = False
    if units is not None:
        below[units] = False
    body = np.flatnonzero(keep)
    return Layout(header, units, body, int(rows.values[body].sum()), np.flatnonzero(below & ~keep).tolist())


def _drop_heading(rows: _Rows, keep: np.ndarray, header: int) -> None:
    units = rows.units_below(header)
    last = header if units is None else units
    keep[header : last + 1] = False
    for row in range(last + 1, min(last + _MOST_HEADER_ROWS, len(keep))):
        if rows.filled[row] and not (rows.valued.any() and rows.is_detail(row)):
            break
        keep[row] = False
    for row in range(header - 1, max(header - 5, -1), -1):  # A repeated header brings its title along.
        if rows.agreeing[row] or rows.covering[row] > 1:
            break
        keep[row] = False


def _is_set_apart(rows: _Rows, row: int) -> bool:
    """Words without a value, a few rows under the empty line that ends the data."""
    if not rows.valued.any() or rows.covering[row] == rows.used.sum() > 2:
        return False
    for above in range(row, max(row - 20, 0), -1):
        if rows.agreeing[above]:
            return False
        if not rows.filled[above]:
            return True
    return False
