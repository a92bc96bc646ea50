"""`read_table`, the entry point for every file and for cells pasted from a spreadsheet."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from specimens.tables import limits
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.delimited import read_text
from specimens.tables.errors import Ambiguous, Problem, TableError, listed, quoted
from specimens.tables.grid import Grid
from specimens.tables.header_groups import join_header_rows
from specimens.tables.headers import chosen_unit, make_unique, name_and_unit
from specimens.tables.layout import Layout, find_tables
from specimens.tables.options import Options
from specimens.tables.table import Table
from specimens.tables.title import Title
from specimens.tables.units import QUANTITIES
from specimens.tables.workbook import is_workbook, read_workbook

# The user is asked about a second table that has more than this share of the largest one's values.
_RIVAL_SHARE = 0.1
_TITLE_ROWS = 50
_TITLE_CHARACTERS = 300


def read_table(source: Path | bytes, options: Options | None = None) -> Table:
    """Raises TableError, and nothing else, for whatever is wrong with the file."""
    options = options or Options()
    data = source if isinstance(source, bytes) else _read_bytes(source)
    limits.check_size(len(data))
    grids = read_workbook(data, options) if is_workbook(data) else [read_text(data, options)]
    del data
    for grid in grids:
        join_header_rows(grid, options.header_row)
    found = [(grid, layout) for grid in grids for layout in find_tables(grid, options.header_row)]
    if not found:
        message = "There is no header here." if options.header_row else "The file is empty."
        raise TableError(message, row=options.header_row)
    grid, layout = _choose_table(found)
    _check_row_widths(grid, layout)
    header = layout.header or 0
    if grid.delimiter == " " and layout.units and grid.widths[layout.units] != grid.widths[header]:
        # Spaces do not show which column goes without a unit, so none of them can be trusted.
        layout.left_out.insert(0, layout.units)
        layout.units = None
    table = _build_table(grid, layout, options)
    table.notes = [*grid.notes, *_notes(grid, layout, found)]
    if unit := table.title.unit(QUANTITIES, *(column.name for column in table.columns[:20])):
        table.notes.append(f"The title gives the unit {quoted(unit)}.")
    if layout.details and len(table.columns) > 1:
        details = _build_table(grid, replace(layout, units=None, body=np.array(layout.details)), options)
        columns = [replace(column, unit=None) for column in details.columns[1:]]
        if columns:
            table.column_details = details.transposed(replace(details.columns[0], header="Specimen"), columns)
            table.column_details.notes = table.notes
            for column in table.column_details.columns:
                column.file_decimal = table.columns[-1].file_decimal
    return table


def _build_table(grid: Grid, layout: Layout, options: Options) -> Table:
    header = layout.header or 0
    above = grid.cells[max(0, header - _TITLE_ROWS) : header].tolist()
    lines = (" ".join(dict.fromkeys(filter(None, row))) for row in above)  # A merged cell counts once.
    title = Title(tuple(line[:_TITLE_CHARACTERS] for line in lines if line))
    widths = grid.widths[layout.body]
    return Table(
        columns=_build_columns(grid, layout, options, title),
        rows=layout.body + 1,
        options=options,
        is_short_row=widths < np.median(widths if len(widths) else 0),
        header_row=None if layout.header is None else layout.header + 1,
        sheet=grid.sheet,
        title=title,
        notes=[],
        encoding=grid.encoding,
    )


def _read_bytes(path: Path) -> bytes:
    try:
        limits.check_size(size := path.stat().st_size)
        with path.open("rb") as file:
            return file.read(size or limits.MAX_BYTES + 1)  # A pipe does not know its size.
    except OSError as error:
        raise TableError(f"The file cannot be read: {error.strerror}.") from None


def _headers(grid: Grid, layout: Layout) -> list[str]:
    if layout.header is None:
        return [""] * grid.cells.shape[1]
    headers = [" ".join(cell.split()) for cell in grid.cells[layout.header].tolist()]
    headers[0] = re.sub(r"^(#+ |##+)(?=.)", "", headers[0])  # The header may be written as a comment.
    if layout.time_label:
        headers[next(place for place, header in enumerate(headers) if header)] = layout.time_label
    return headers


def _choose_table(found: list[tuple[Grid, Layout]]) -> tuple[Grid, Layout]:
    largest = max(found, key=lambda table: (table[1].value_count, len(table[1].body)))
    rivals = [table for table in found if table is largest or _is_rival(*table, *largest)]
    if len(sheets := list(dict.fromkeys(str(grid.sheet) for grid, _ in rivals))) > 1:
        raise Ambiguous("Several sheets hold a table. Which is meant?", option="sheet", choices=sheets)
    if len(rivals) > 1:
        question = "There are several tables, one below the other. On which row is the right one's header?"
        rows = [str(layout.header + 1) for _, layout in rivals if layout.header is not None]
        raise Ambiguous(question, option="header_row", choices=rows)
    return largest


def _is_rival(grid: Grid, layout: Layout, largest_grid: Grid, largest: Layout) -> bool:
    """A rival may be the table that is meant. A cover sheet or a short list of results is no rival."""
    if layout.header is None or not layout.value_count:
        return False
    headers, largest_headers = _headers(grid, layout), _headers(largest_grid, largest)
    follows = grid is largest_grid and layout.header > (largest.header or 0)
    continues = follows and list(map(bool, headers)) == list(map(bool, largest_headers))
    is_large = layout.value_count > max(2, largest.value_count * _RIVAL_SHARE)
    return headers == largest_headers or continues or is_large


def _check_row_widths(grid: Grid, layout: Layout) -> None:
    """In a text file, a delimiter too many or too few moves values under the wrong header."""
    if grid.delimiter is None or layout.header is None or not len(layout.body):
        return
    width = grid.widths[layout.header]
    wrong = grid.types[layout.body, width:].any(axis=1)
    if grid.delimiter == " ":
        wrong |= grid.widths[layout.body] < width
    elif grid.delimiter == ",":
        # `A,2,5,2,`: the decimals land in a last column that is otherwise empty or text.
        too_long = grid.widths[layout.body] > width
        ends_in_number = grid.types[layout.body, width - 1] == CellType.NUMBER
        if not too_long.all() and not ends_in_number[~too_long].any():
            wrong |= too_long & ends_in_number
    elif wrong.all():
        return
    hint = " Numbers with a decimal comma need quotation marks here." if grid.delimiter == "," else ""
    if len(rows := layout.body[wrong]):
        cause = f"cells, but the header has {width}.{hint}"
        problems = (Problem(f"There are {grid.widths[row]} {cause}", int(row) + 1) for row in rows)
        raise TableError(problems, count=len(rows))


def _build_columns(grid: Grid, layout: Layout, options: Options, title: Title) -> list[Column]:
    body: slice | np.ndarray = layout.body
    if len(layout.body) and layout.body[-1] - layout.body[0] + 1 == len(layout.body):
        body = slice(layout.body[0], layout.body[-1] + 1)  # A view, where picking rows would copy them.
    typed = _headers(grid, layout)
    headers = make_unique([header or f"Column {place}" for place, header in enumerate(typed, start=1)])
    used = [place for place, header in enumerate(typed) if header or grid.types[body, place].any()]
    rows = layout.body + 1

    def build(place: int) -> Column:
        header = headers[place]
        name, unit = name_and_unit(typed[place], grid.cells[layout.units, place] if layout.units else "")
        return Column(
            header=header,
            name=name or header,
            unit=chosen_unit(options.units, header, name or header) or unit,
            rows=rows,
            cells=grid.cells[body, place],
            cell_types=grid.types[body, place],
            options=options,
            stored_numbers=None if grid.stored_numbers is None else grid.stored_numbers[body, place],
            may_be_percent=grid.has_percent_format,
            title=title,
            comments=grid.comments.get(place, {}),
        )

    columns = list(map(build, range(max(used, default=-1) + 1) if layout.header is None else used))
    # A column whose own numbers do not show their decimal mark follows the rest of the file.
    marks = {mark for column in columns if column.type == CellType.NUMBER for mark in column.decimal_marks}
    for column in columns:
        if len(marks) == 1:
            column.file_decimal = next(iter(marks))
        elif not marks and grid.delimiter == "," and not (np.strings.find(column.cells, ",") >= 0).any():
            column.file_decimal = "point"
    return columns


def _notes(grid: Grid, layout: Layout, found: list[tuple[Grid, Layout]]) -> list[str]:
    """Tells the user which rows and sheets were left out."""
    notes = []
    first = layout.body[0] if layout.header is None and len(layout.body) else layout.header or 0
    last = max([layout.units or first, *layout.body[-1:], *layout.left_out[-1:]])
    filled = np.flatnonzero(grid.types.any(axis=1))
    for place, rows in (("above", filled[filled < first]), ("below", filled[filled > last])):
        if len(rows):
            notes.append(f"Left out, {place} the table: {_rows_in_words([(rows[0], rows[-1])])}.")
    details = set(layout.details)
    for words, listed_rows in (
        ("Read as details of the columns", [row for row in layout.left_out if row in details]),
        ("Left out, as headings, remarks or totals", [row for row in layout.left_out if row not in details]),
    ):
        if listed_rows:
            runs = np.split(listed_rows, np.flatnonzero(np.diff(listed_rows) > 1) + 1)
            notes.append(f"{words}: {_rows_in_words([(run[0], run[-1]) for run in runs])}.")
    if sheets := dict.fromkeys(quoted(str(other.sheet)) for other, _ in found if other is not grid):
        notes.append(f"Read sheet {quoted(str(grid.sheet))}, and not {', '.join(sheets)}.")
    return notes


def _rows_in_words(runs: list[tuple[int, int]]) -> str:
    ranges = [f"{first + 1}" if first == last else f"{first + 1}–{last + 1}" for first, last in runs]
    return f"{'row' if runs[0][0] == runs[-1][1] else 'rows'} {listed(ranges)}"
