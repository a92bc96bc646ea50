"""Where the table stands in a grid, found by shape alone.

A header has names where the typical data row has values. Every row below it belongs to its table, however
wrong it looks, unless it is plainly a remark: a bad row must be reported, not lost.
"""

from dataclasses import dataclass

import numpy as np

from specimens.tables.errors import TableError
from specimens.tables.grid import Grid
from specimens.tables.row_shapes import RowShapes

_MOST_HEADER_ROWS = 200
_MOST_TABLES = 1000


@dataclass
class Layout:
    """Rows are indexes into the grid."""

    header: int | None
    units: int | None
    body: np.ndarray
    value_count: int
    left_out: list[int]


def find_tables(grid: Grid, header_row: int | None = None) -> list[Layout]:
    """The grid's tables from top to bottom, or the one whose header is on the given row."""
    if not grid.kinds.any():
        return []
    if header_row is not None and not (
        0 < header_row <= len(grid.cells) and grid.kinds[header_row - 1].any()
    ):
        return []
    rows = RowShapes(grid)
    starts, repeats = _table_starts(rows)
    if rows.valued.sum() == 1 and rows.values.max() > 1 and (starts == [None] or rows.exact[-50:].sum() < 50):
        # `Width, 5.96, mm` many times over may be settings that outnumber a short table below them.
        wider = RowShapes(grid, min_values=2)
        if wider.exact.argmax() > np.flatnonzero(rows.exact)[-1] and (found := _table_starts(wider))[0][-1]:
            rows, (starts, repeats) = wider, found
    if header_row is not None:
        later = [start for start in starts if start is not None and start > header_row + 1]
        return [_layout(rows, header_row - 1, [*later, len(rows)][0], repeats)]
    ends = [*(start or 0 for start in starts[1:]), len(rows)]
    return [_layout(rows, start, end, repeats) for start, end in zip(starts, ends, strict=True)]


def _table_starts(rows: RowShapes) -> tuple[list[int | None], list[int]]:
    """The header of each table (None if the first has none), and the places where one is merely repeated."""
    candidates = rows.possible_headers()
    if not len(candidates):
        return [None], []
    is_other = np.ones(len(rows), bool)
    is_other[candidates] = False
    data_above, exact_above = np.cumsum(rows.data & is_other), np.cumsum(rows.exact & is_other)
    valued_above = np.cumsum((rows.values > 0) & is_other)
    starts: list[int | None] = []
    repeats: list[int] = []
    for stack in np.split(candidates, np.flatnonzero(np.diff(data_above[candidates])) + 1):
        header = max(stack[:_MOST_HEADER_ROWS].tolist(), key=rows.merit)
        previous = starts[-1] if starts else None
        data_between = exact_above[header] - (0 if previous is None else exact_above[previous])
        if previous is not None and rows.heading(header) == rows.heading(previous):
            repeats.append(header)
        elif not (data_between and rows.valued.any()):
            starts[-1:] = [header]  # All above it was the title block.
        elif valued_above[header] == valued_above[-1] or _is_bad_row(rows, header, previous):
            continue
        elif previous is None and data_between > _MOST_HEADER_ROWS:
            starts += [None, header]
        else:
            starts.append(header)
        if len(starts) > _MOST_TABLES:
            raise TableError(f"There are more than {_MOST_TABLES:,} tables in it, one below the other.")
    return starts or [None], repeats


def _is_bad_row(rows: RowShapes, row: int, header: int | None) -> bool:
    """Text in the midst of data, where a new header would have more to say for itself."""
    merit = rows.merit(row)
    if not rows.data[row - 1] or merit.has_units_row:
        return False
    if header is None:  # Settings above a header also look like data, but they do not start with a value.
        return not merit.telling_names and bool(rows.valued[rows.first_used] and rows.exact[row - 1])
    return merit.telling_names < max(1, rows.merit(header).telling_names)


def _layout(rows: RowShapes, header: int | None, end: int, repeats: list[int]) -> Layout:
    start = int(rows.data.argmax()) if header is None else header + 1
    keep = np.zeros(len(rows), bool)
    keep[start:end] = rows.filled[start:end] > 0
    units = None if header is None else rows.units_below(header)
    if units is not None:
        keep[units] = False
    below = keep.copy()
    if header is not None:
        for heading in [header, *(row for row in repeats if header < row < end)]:
            _drop_heading(rows, keep, heading)
    for row in np.flatnonzero(keep & (rows.agreeing == 0)).tolist():
        keep[row] = not rows.is_remark(row)
    for row in np.flatnonzero(keep)[:0:-1]:
        if not rows.is_footer(row):
            break
        keep[row] = False
    body = np.flatnonzero(keep)
    return Layout(header, units, body, int(rows.values[body].sum()), np.flatnonzero(below & ~keep).tolist())


def _drop_heading(rows: RowShapes, keep: np.ndarray, header: int) -> None:
    last = rows.units_below(header) or header
    keep[header : last + 1] = False
    for row in range(last + 1, min(last + _MOST_HEADER_ROWS, len(keep))):
        if rows.filled[row] and not rows.is_detail(row):
            break
        keep[row] = False
    for row in range(header - 1, max(header - 5, -1), -1):  # A repeated header brings its title along.
        if rows.agreeing[row] or rows.covering[row] > 1:
            break
        keep[row] = False
