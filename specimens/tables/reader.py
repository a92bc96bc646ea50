"""The one way from a user's file, or cells pasted from a spreadsheet, to a table."""

from itertools import groupby
from pathlib import Path

import numpy as np

from specimens.tables import limits
from specimens.tables.column import Column
from specimens.tables.delimited import text_grid
from specimens.tables.errors import Ambiguous, Problem, TableError, quoted
from specimens.tables.grid import Grid, Kind
from specimens.tables.layout import Layout, find_tables
from specimens.tables.numbers import NO_VALUE
from specimens.tables.options import Options
from specimens.tables.table import Table, distinct
from specimens.tables.units import header_key, known_unit, split_header, unit_named
from specimens.tables.workbook import is_workbook, sheet_grids

# A second table of at least this share of the largest one's values may as well be the one that is meant.
_RIVAL_SHARE = 0.1


def read_table(source: Path | bytes, options: Options | None = None) -> Table:
    """Raises TableError, and nothing else, for whatever is wrong with the file."""
    options = options or Options()
    data = _content(source)
    grids = sheet_grids(data, options) if is_workbook(data) else [text_grid(data, options)]
    del data
    found = [(grid, layout) for grid in grids for layout in find_tables(grid, options.header_row)]
    if not found:
        raise TableError("The file is empty.")
    grid, layout = _choose(found)
    _check_widths(grid, layout)
    columns = _columns(grid, layout, options)
    header_row = None if layout.header is None else layout.header + 1
    return Table(columns, layout.body + 1, options, header_row, grid.sheet, _notes(grid, layout, found))


def _content(source: Path | bytes) -> bytes:
    try:
        size = len(source) if isinstance(source, bytes) else source.stat().st_size
        if size <= limits.MAX_BYTES and not isinstance(source, bytes):
            with source.open("rb") as file:  # A pipe does not know its size.
                source = file.read(size or limits.MAX_BYTES + 1)
    except OSError as error:
        raise TableError(f"The file cannot be read: {error.strerror}.") from None
    if not isinstance(source, bytes) or len(source) > limits.MAX_BYTES:
        raise TableError(
            f"The file is larger than {limits.MAX_BYTES // 10**6} MB. Split it into smaller files."
        )
    return source


def _headers(grid: Grid, layout: Layout) -> list[str]:
    if layout.header is None:
        return [""] * grid.cells.shape[1]
    headers = [" ".join(cell.split()) for cell in grid.cells[layout.header].tolist()]
    headers[0] = headers[0].removeprefix("# ")
    return headers


def _choose(found: list[tuple[Grid, Layout]]) -> tuple[Grid, Layout]:
    grid, layout = max(found, key=lambda table: (table[1].size, len(table[1].body)))
    headers = _headers(grid, layout)
    rivals = [
        (other_grid, other)
        for other_grid, other in found
        if other is layout
        or (other.size and _headers(other_grid, other) == headers)
        or (other.header is not None and other.size > max(2, layout.size * _RIVAL_SHARE))
    ]
    if len(sheets := list(dict.fromkeys(str(rival.sheet) for rival, _ in rivals))) > 1:
        raise Ambiguous("Several sheets hold a table. Which is meant?", option="sheet", choices=sheets)
    if len(rivals) > 1:
        rows = [str(rival.header + 1) for _, rival in rivals if rival.header is not None]
        question = (
            "There are several tables, one below the other. On which row is the header of the one meant?"
        )
        raise Ambiguous(question, option="header_row", choices=rows)
    return grid, layout


def _check_widths(grid: Grid, layout: Layout) -> None:
    """In a text file, a separator too many or too few moves values under the wrong header."""
    if grid.separator is None or layout.header is None or not len(layout.body):
        return
    width = grid.widths[layout.header]
    wrong = grid.kinds[layout.body, width:].any(axis=1)
    if grid.separator == " ":
        wrong |= grid.widths[layout.body] < width
    elif grid.separator != "," and wrong.all():
        return
    hint = " Numbers with a decimal comma need quotation marks here." if grid.separator == "," else ""
    if len(rows := layout.body[wrong]):
        problems = (
            Problem(f"There are {grid.widths[row]} cells, but the header has {width}.{hint}", int(row) + 1)
            for row in rows
        )
        raise TableError(problems, count=len(rows))


def _columns(grid: Grid, layout: Layout, options: Options) -> list[Column]:
    body: slice | np.ndarray = layout.body
    if len(layout.body) and layout.body[-1] - layout.body[0] + 1 == len(layout.body):
        body = slice(layout.body[0], layout.body[-1] + 1)  # A view, where picking rows would copy them.
    typed = _headers(grid, layout)
    headers = distinct([header or f"Column {place}" for place, header in enumerate(typed, start=1)])
    used = [place for place, header in enumerate(typed) if header or grid.kinds[body, place].any()]
    chosen_units = {header_key(header): known_unit(unit).symbol for header, unit in options.units.items()}
    rows = layout.body + 1
    columns = []
    for place in range(max(used, default=-1) + 1) if layout.header is None else used:
        name, unit = _name_and_unit(
            typed[place], "" if layout.units is None else grid.cells[layout.units, place]
        )
        name = name or headers[place]
        columns.append(
            Column(
                header=headers[place],
                name=name,
                unit=chosen_units.get(header_key(headers[place]))
                or chosen_units.get(header_key(name))
                or unit,
                rows=rows,
                cells=grid.cells[body, place],
                kinds=grid.kinds[body, place],
                options=options,
                stored_numbers=None if grid.stored_numbers is None else grid.stored_numbers[body, place],
            )
        )
    marks = {mark for column in columns if column.kind == Kind.NUMBER for mark in column.decimal_marks}
    if not marks and grid.separator == ",":
        marks = {"point"}
    for column in columns:
        column.file_decimal = next(iter(marks)) if len(marks) == 1 else None
    return columns


def _name_and_unit(header: str, below: str) -> tuple[str, str | None]:
    name, unit = split_header(header)
    below = below[1:-1].strip() if below[:1] + below[-1:] in ("()", "[]") else below
    if below.lower() in NO_VALUE:
        return name, unit
    known = unit_named(below)
    symbol = known.symbol if known else below
    return name if unit == symbol else header, symbol


def _notes(grid: Grid, layout: Layout, found: list[tuple[Grid, Layout]]) -> list[str]:
    notes = []
    first = layout.body[0] if layout.header is None and len(layout.body) else layout.header
    if first and len(above := np.flatnonzero(grid.kinds[:first].any(axis=1))):
        notes.append(f"Left out, above the table: {_row_ranges([above[0], above[-1]], whole=True)}.")
    if layout.left_out:
        notes.append(f"Left out, as headings, remarks or totals: {_row_ranges(layout.left_out)}.")
    if sheets := dict.fromkeys(quoted(str(other.sheet)) for other, _ in found if other is not grid):
        notes.append(f"Read sheet {quoted(str(grid.sheet))}, and not {', '.join(sheets)}.")
    below = [
        other.header for at, other in found if at is grid and other.header and other.header > (first or 0)
    ]
    if below:
        notes.append(f"Left out, as another table: row {below[0] + 1} and those below it.")
    return notes


def _row_ranges(rows: list[int], *, whole: bool = False) -> str:
    runs = (
        [rows]
        if whole
        else [[row for _, row in run] for _, run in groupby(enumerate(rows), lambda at: at[1] - at[0])]
    )
    ranges = [f"{run[0] + 1}–{run[-1] + 1}" if run[0] != run[-1] else f"{run[0] + 1}" for run in runs]
    return f"{'row' if rows[0] == rows[-1] else 'rows'} {', '.join(ranges[:20])}{', …' * (len(ranges) > 20)}"
