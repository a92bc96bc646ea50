"""Finds the header row and the data rows of each table in a grid, by the types of the cells alone.

A header has names where the typical data row has values. Every row below it belongs to its table, however
wrong it looks, unless it is plainly a remark: a bad row must be reported, not lost.
"""

from dataclasses import dataclass, field

import numpy as np

from specimens.tables.errors import TableError
from specimens.tables.grid import Grid
from specimens.tables.labelled_rows import describes_specimens, labelled_rows, specimen_header
from specimens.tables.row_classifier import RowClassifier

_MAX_HEADER_ROWS = 200
_MAX_TABLES = 1000


@dataclass
class Layout:
    """Where one table stands. Its rows are given as indexes into the grid."""

    header: int | None
    units: int | None
    body: np.ndarray  # The data rows.
    value_count: int
    left_out: list[int]  # Rows below the header that are not data.
    details: list[int] = field(default_factory=list)  # See `labelled_rows`.
    time_label: str = ""  # The first column's name, where the header has a word such as `Specimen` for it.


def find_tables(grid: Grid, header_row: int | None = None) -> list[Layout]:
    """Returns the grid's tables from top to bottom, or the one whose header is on the given row."""
    filled_rows = np.flatnonzero(grid.types.any(axis=1)) + 1
    if not len(filled_rows) or (header_row is not None and header_row not in filled_rows):
        return []
    rows = RowClassifier(grid)
    starts, repeats = _table_starts(rows)
    is_doubtful = starts == [None] or rows.is_typical[-50:].sum() < 50
    if is_doubtful and rows.value_columns.sum() == 1 and rows.value_count.max() > 1:
        # `Width, 5.96, mm` many times over may be settings that outnumber a short table below them.
        wider = RowClassifier(grid, min_values=2)
        is_below = wider.is_typical.argmax() > np.flatnonzero(rows.is_typical)[-1]
        if is_below and (found := _table_starts(wider))[0][-1]:
            rows, (starts, repeats) = wider, found
    labelled = labelled_rows(rows)
    codes, below = specimen_header(rows, labelled) or (None, None)
    if codes is not None and header_row in (None, codes + 1):
        starts = [codes, *(start for start in starts if start is not None and start > labelled[-1])]
    elif header_row is not None:
        starts = [
            header_row - 1,
            *(start for start in starts if start is not None and start > header_row + 1),
        ]
    ends = [*(start or 0 for start in starts[1:]), len(rows)]
    layouts = [_layout(rows, start, end, repeats) for start, end in zip(starts, ends, strict=True)]
    if (first := layouts[0]).header is not None and first.header in labelled:
        inside = (row for row in labelled if row > first.header and row != first.units)
        if first.header == codes or any(describes_specimens(rows, row) for row in inside):
            _start_below(rows, first, labelled[-1], below)
        others = (first.header, first.units, below, *first.body[: len(labelled)])
        first.details = [row for row in labelled if row not in others]
    return _join_blocks(rows, layouts)[: None if header_row is None else 1]


def _start_below(rows: RowClassifier, layout: Layout, last: int, time_label: int | None) -> None:
    """In a sheet with a column for each specimen, the readings start below the last labelled row."""
    layout.left_out = sorted([*layout.left_out, *layout.body[layout.body <= last].tolist()])
    layout.body = layout.body[layout.body > last]
    if time_label is not None:
        layout.time_label = rows.cells[time_label, rows.first_column]
        layout.units = time_label if rows.is_units(time_label) else layout.units


def _join_blocks(rows: RowClassifier, layouts: list[Layout]) -> list[Layout]:
    """An instrument may break off its table for a summary, and go on under the same header."""
    tables: list[Layout] = []
    latest: dict[tuple[str, ...], Layout] = {}
    for block in layouts:
        key = () if block.header is None else tuple(rows.header_cells(block.header))
        table = latest.get(key)
        if table is None or not len(table.body) or not len(block.body) or _starts_anew(rows, table, block):
            tables.append(block)
            latest[key] = block
            continue
        between = np.arange(table.body[-1] + 1, block.body[0])
        table.left_out = sorted(
            {*table.left_out, *between[rows.filled_count[between] > 0].tolist(), *block.left_out}
        )
        table.body = np.concatenate([table.body, block.body])
        table.value_count += block.value_count
    return tables


def _starts_anew(rows: RowClassifier, table: Layout, block: Layout) -> bool:
    """A column that counts from the same start again, such as the time, shows that this is another run."""
    earlier, later = rows.cells[table.body[:2]], rows.cells[block.body[:2]]
    return len(earlier) == len(later) == 2 and ((earlier == later).all(0) & (later[0] != later[1])).any()


def _table_starts(rows: RowClassifier) -> tuple[list[int | None], list[int]]:
    """Returns each table's header row (None if the first has none), and the rows that repeat a header."""
    candidates = rows.header_candidates()
    if not len(candidates):
        return [None], []
    is_other = np.ones(len(rows), bool)
    is_other[candidates] = False
    data_above, typical_above = np.cumsum(rows.is_data & is_other), np.cumsum(rows.is_typical & is_other)
    values_above = np.cumsum((rows.value_count > 0) & is_other)
    starts: list[int | None] = []
    repeats: list[int] = []
    # Candidates with no data between them compete, and the one of the highest rank is the header.
    for stack in np.split(candidates, np.flatnonzero(np.diff(data_above[candidates])) + 1):
        header = max(stack[:_MAX_HEADER_ROWS].tolist(), key=rows.header_rank)
        previous = starts[-1] if starts else None
        data_between = typical_above[header] - (0 if previous is None else typical_above[previous])
        if previous is not None and rows.header_cells(header) == rows.header_cells(previous):
            repeats.append(header)
        elif not (data_between and rows.value_columns.any()):
            starts[-1:] = [header]  # All above it was the title block.
        elif values_above[header] == values_above[-1] or _is_invalid_data_row(rows, header, previous):
            continue
        elif previous is None and data_between > _MAX_HEADER_ROWS:
            starts += [None, header]
        else:
            starts.append(header)
        if len(starts) > _MAX_TABLES:
            raise TableError(f"There are more than {_MAX_TABLES:,} tables in it, one below the other.")
    return starts or [None], repeats


def _is_invalid_data_row(rows: RowClassifier, row: int, header: int | None) -> bool:
    """Text amid the data is an invalid row, unless it looks as much like a header as the last one did."""
    rank = rows.header_rank(row)
    if not rows.is_data[row - 1] or rank.has_units_row:
        return False
    if header is None:  # Settings above a header also look like data, but they do not start with a value.
        follows_data = rows.value_columns[rows.first_column] and rows.is_typical[row - 1]
        return bool(follows_data) and not rank.known_name_count
    return rank.known_name_count < max(1, rows.header_rank(header).known_name_count)


def _layout(rows: RowClassifier, header: int | None, end: int, repeats: list[int]) -> Layout:
    start = int(rows.is_data.argmax()) if header is None else header + 1
    keep = np.zeros(len(rows), bool)
    keep[start:end] = rows.filled_count[start:end] > 0
    units = None if header is None else rows.units_row_below(header)
    if units is not None:
        keep[units] = False
    below = keep.copy()
    if header is not None:
        for heading in [header, *(row for row in repeats if header < row < end)]:
            _drop_header_block(rows, keep, heading)
        for block_end in [*(row for row in repeats if header < row < end), end]:
            keep[rows.summary_start(header, block_end) : block_end] = False
    for row in np.flatnonzero(keep & (rows.match_count == 0)).tolist():
        keep[row] = not rows.is_remark(row)
    keep[rows.summaries(keep)] = False
    for row in np.flatnonzero(keep)[:0:-1]:
        if not rows.is_footer(row):
            break
        keep[row] = False
    body, left_out = np.flatnonzero(keep), np.flatnonzero(below & ~keep).tolist()
    return Layout(header, units, body, int(rows.value_count[body].sum()), left_out)


def _drop_header_block(rows: RowClassifier, keep: np.ndarray, header: int) -> None:
    """Clears `keep` for a header, its units, the further lines below it and the title above it."""
    last = rows.units_row_below(header) or header
    keep[header : last + 1] = False
    for row in range(last + 1, min(last + _MAX_HEADER_ROWS, len(keep))):
        if rows.filled_count[row] and not rows.is_header_detail(row):
            break
        keep[row] = False
    for row in range(header - 1, max(header - 5, -1), -1):  # A repeated header brings its title along.
        if rows.match_count[row] or rows.used_count[row] > 1:
            break
        keep[row] = False
