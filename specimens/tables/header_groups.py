"""Joins a header of two rows into one, before the table is looked for.

    Mix | Binder (kg/m³)   | Strength (MPa)
        | Cement | Fly ash | 7 d   | 28 d

gives `Mix`, `Cement (kg/m³)`, `Fly ash (kg/m³)`, `Strength 7 d (MPa)` and `Strength 28 d (MPa)`. A merged
cell has its text in each of its columns by now; in a CSV file, it has it only in the first.
"""

from itertools import pairwise

import numpy as np

from specimens.tables.cell_types import CellType
from specimens.tables.grid import Grid
from specimens.tables.headers import split_header
from specimens.tables.units import find_unit, looks_like_unit

_SEARCHED_ROWS = 30


def join_header_rows(grid: Grid, header_row: int | None) -> None:
    if grid.delimiter == " ":  # Spaces do not show under which group a name stands.
        return
    types = grid.types[: _SEARCHED_ROWS + 3]
    has_values = np.count_nonzero((types > CellType.EMPTY) & (types < CellType.TEXT), axis=1) > 0
    for row in np.flatnonzero(types.any(axis=1) & ~has_values)[:_SEARCHED_ROWS].tolist():
        if header_row in (None, row + 2) and has_values[row + 2 : row + 4].any() and _join(grid, row):
            grid.notes.append(f"Rows {row + 1} and {row + 2} together are the header.")
            return


def _join(grid: Grid, row: int) -> bool:
    used = np.flatnonzero(grid.types[row + 1 : row + 4].any(axis=0))
    upper, lower = grid.cells[row, used].tolist(), grid.cells[row + 1, used].tolist()
    if row and (grid.types[row - 1, used] == CellType.TEXT).all():  # The header is above these rows.
        return False
    groups = _groups(upper, lower)
    if not _is_one_header(upper, lower, groups, grid.types[row + 1, used]):
        return False
    for place, above, name, group in zip(used.tolist(), upper, lower, groups, strict=True):
        if name in ("", above):
            name = above
        elif group and (lower.count(name) > 1 or not _stands_alone(name)):
            name = _joined(group, name)
        elif above and not split_header(name)[1] and find_unit(unit := split_header(above)[1] or ""):
            name = f"{name} ({unit})"
        grid.put(row + 1, place, name, CellType.TEXT if name else CellType.EMPTY)
    grid.types[row] = CellType.EMPTY  # Its text stays, as part of the title.
    grid.widths[row + 1] = grid.widths[row : row + 2].max()
    return True


def _groups(upper: list[str], lower: list[str]) -> list[str]:
    """Returns the heading under which each column stands, or "" if it has only one name."""
    groups = [""]
    for above, name in zip(upper, lower, strict=True):
        groups.append("" if name in ("", above) else above or groups[-1])
    return groups[1:]


def _is_one_header(upper: list[str], lower: list[str], groups: list[str], lower_types: np.ndarray) -> bool:
    """A title above a header, a header above its units, and a header above its data are none."""
    grouped = [name for name, group in zip(lower, groups, strict=True) if group]
    spans = any(group and group == before for before, group in pairwise(groups[1:]))
    headings = list(filter(None, upper))
    if (
        not spans
        or all(map(looks_like_unit, grouped))
        or sum(map(looks_like_unit, headings)) * 2 > len(headings)
    ):
        return False
    if not all(above or name for above, name in zip(upper, lower, strict=True)):
        return False
    for name, cell_type in zip(lower, lower_types, strict=True):  # A number can name only an age or a code.
        if CellType.EMPTY < cell_type < CellType.TEXT and not name.split()[0].isdigit():
            return False
    is_merged = any(above and above == before for before, above in pairwise(upper))
    return not groups[0] or (
        is_merged and len(set(headings)) > 1 and bool((lower_types == CellType.TEXT).all())
    )


def _stands_alone(name: str) -> bool:
    return name[0].isalpha() and not find_unit(name)


def _joined(group: str, name: str) -> str:
    subject, unit = split_header(group)
    if find_unit(name):
        return f"{subject} ({name})"
    return f"{subject} {name} ({unit})" if unit and find_unit(unit) else f"{group} {name}"
