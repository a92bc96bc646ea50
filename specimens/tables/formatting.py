"""Makes a sheet's grid show what its author sees, and says in the grid's notes what that took."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from specimens.tables.cell_types import ERROR_VALUE, CellType
from specimens.tables.errors import listed, quoted
from specimens.tables.grid import Grid
from specimens.tables.units import find_unit

_LITERAL = re.compile(r'"([^"]*)"|\\(.)|_.|\*.|\[[^\]]*\]')
_THREAD_PREAMBLE = re.compile(r"\[Threaded comment\].*?Comment:", re.DOTALL)
_UNKNOWN = (
    "Hidden rows and columns, struck-through values, number formats, comments and, in ods, merged cells "
    "cannot be seen in this file. If it has any, save it anew as xlsx."
)


@dataclass
class Formatting:
    """Rows and columns count from 0."""

    is_known: bool = True
    merged: list[tuple[list[int], list[int]]] = field(default_factory=list)  # The first and the last cell.
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)
    struck: list[tuple[int, int]] = field(default_factory=list)
    # Each of these holds a row, a column and a text.
    unsaved: list[tuple[int, int, str]] = field(default_factory=list)  # Formulas without a result.
    number_formats: list[tuple[int, int, str]] = field(default_factory=list)
    comments: list[tuple[int, int, str]] = field(default_factory=list)


def apply_formatting(grid: Grid, formatting: Formatting) -> None:
    if not formatting.is_known:
        grid.notes.append(_UNKNOWN)
    _show_number_formats(grid, formatting.number_formats)
    for row, column, formula in formatting.unsaved:
        grid.put(row, column, f"={formula}")
    unsaved = [_cell_name(row, column) for row, column, _ in formatting.unsaved]
    _note(grid, "Formulas without a saved result, until a spreadsheet saves the workbook again", unsaved)
    at = np.argwhere(np.strings.startswith(grid.cells, "#")).tolist()
    errors = [_cell_name(*place) for place in at if ERROR_VALUE.fullmatch(grid.cells[*place])]
    _note(grid, "Cells that show an error", errors)
    struck = [place for place in formatting.struck if _clear(grid, *place)]
    _note(grid, "Left out, as struck through", [_cell_name(*place) for place in struck])
    _fill_merged(grid, formatting.merged)
    rows = [str(row + 1) for row in formatting.hidden_rows if _clear(grid, row, slice(None))]
    _note(grid, "Left out hidden rows", rows)
    columns = [_letters(column) for column in formatting.hidden_columns if _clear(grid, slice(None), column)]
    _note(grid, "Left out hidden columns", columns)
    for row, column, text in formatting.comments:
        grid.comments.setdefault(column, {})[row + 1] = " ".join(_THREAD_PREAMBLE.sub("", text).split())
    comments = [f"{_cell_name(r, c)} {quoted(grid.comments[c][r + 1])}" for r, c, _ in formatting.comments]
    _note(grid, "Comments", comments)


def _show_number_formats(grid: Grid, number_formats: list[tuple[int, int, str]]) -> None:
    """A number keeps all of its digits, however few are shown."""
    is_percent = np.zeros(grid.cells.shape, bool)
    for row, column, code in number_formats:
        if grid.stored_numbers is not None and grid.stored_numbers[row, column]:
            factor, digits, unit = _parse_number_format(code)
            number = f"{float(grid.cells[row, column]) * factor:0{digits}.15g}"
            grid.cells[row, column], is_percent[row, column] = f"{number} {unit}".strip(), factor == 100
    is_plain = ~is_percent & (grid.types == CellType.NUMBER) & np.asarray(grid.stored_numbers)
    mixed = list(map(_letters, np.flatnonzero(is_percent.any(axis=0) & is_plain.any(axis=0)).tolist()))
    _note(grid, "Read as shown, though only some numbers are formatted as per cent, in columns", mixed)


@lru_cache(maxsize=256)
def _parse_number_format(code: str) -> tuple[float, int, str]:
    """Returns the factor by which a format shows a number, its least count of digits, and its unit."""
    code = code.split(";")[0]
    pattern = _LITERAL.sub("", code).strip()
    if "%" in pattern:
        return 100, 1, "%"
    unit = find_unit("".join(text or letter for text, letter in _LITERAL.findall(code)))
    thousands = len(pattern) - len(pattern.rstrip(","))
    return 1000.0**-thousands, len(pattern) if set(pattern) == {"0"} else 1, unit.symbol if unit else ""


def _fill_merged(grid: Grid, merged: list[tuple[list[int], list[int]]]) -> None:
    """A merged cell's value holds for each row and column that it covers, unless it is a title."""
    filled, (height, width) = [], grid.cells.shape
    first_column = grid.types.any(axis=0).argmax()
    for (top, left), (bottom, right) in sorted(merged):
        if top >= height or left >= width or not grid.types[top, left]:
            continue
        if left == first_column and np.count_nonzero(grid.types[top]) == 1:
            continue
        for array in (grid.cells, grid.types, np.asarray(grid.stored_numbers)):
            array[top : bottom + 1, left : right + 1] = array[top, left]
        filled.append(f"{_cell_name(top, left)}:{_cell_name(bottom, right)}")
    _note(grid, "Merged cells, whose value holds for each cell that they cover", filled)


def _clear(grid: Grid, row: int | slice, column: int | slice) -> bool:
    """Empties the cells, and tells whether they held anything."""
    place = tuple(slice(index, index + 1) if isinstance(index, int) else index for index in (row, column))
    was_filled = bool(grid.types[place].any())
    grid.cells[place], grid.types[place] = "", CellType.EMPTY
    np.asarray(grid.stored_numbers)[place] = False
    return was_filled


def _note(grid: Grid, subject: str, places: list[str]) -> None:
    if places:
        grid.notes.append(f"{subject}: {listed(places)}.")


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def _cell_name(row: int, column: int) -> str:
    return f"{_letters(column)}{row + 1}"
