"""Finds the rows that describe each column of a table, such as `Thickness (mm), 50.1, 49.9`.

They stand around the header, and have a label in the column in which the data have their date or time.
"""

import re

import numpy as np

from specimens.tables.cell_types import CellType
from specimens.tables.headers import split_header
from specimens.tables.row_classifier import RowClassifier
from specimens.tables.units import find_unit, looks_like_unit

_CODES = re.compile(r"(specimen|sample|probe)s?([ _](code|id|name|no|nr))?\.?:?|code:?", re.IGNORECASE)
_TIMES = re.compile(
    r"(date|datum|time|zeit|elapsed|days?|hours?|tage|observed|t)(\b|_|stamp).*", re.IGNORECASE
)
_LOADING = re.compile(r"load|cast|start|belast", re.IGNORECASE)
_PROPERTY = re.compile(
    r"(produ[ck]t|material|family|rig|series|thickness|height|length|width|diameter|density|stress|load(ed|ing)?"
    r"|dicke|spannung)\b",
    re.IGNORECASE,
)
_MAX_ROWS = 200


def labelled_rows(rows: RowClassifier) -> list[int]:
    """Returns the unbroken run of rows above the first data that have a label and a cell beside it."""
    if not rows.value_columns[rows.first_column] or rows.width < 2:
        return []
    labels = rows.types[:_MAX_ROWS, rows.first_column]
    is_data = (labels == rows.typical[rows.first_column]) & (rows.used_count[:_MAX_ROWS] > 1)
    found: list[int] = []
    for row in np.flatnonzero(rows.filled_count[: is_data.argmax()])[::-1].tolist():
        is_labelled = labels[row] == CellType.TEXT and rows.used_count[row] > 1
        if is_labelled or (not found and (_labels_times(rows, row) or rows.is_units(row))):
            found.insert(0, row)
        elif found:
            break
    return found


def specimen_header(rows: RowClassifier, labelled: list[int]) -> tuple[int, int | None] | None:
    """If the columns are named only by a row of codes, returns that row, and any that labels the times."""
    codes = [row for row in labelled if _CODES.fullmatch(rows.cells[row, rows.first_column])]
    if not codes or len(labelled) < 2 or not _has_distinct_names(rows, codes[0]):
        return None
    last = labelled[-1]
    is_header = not rows.value_count[last] and _has_distinct_names(rows, last) and not rows.is_units(last)
    if is_header and last != codes[0] and not describes_specimens(rows, last):
        return None  # The codes describe its channels.
    if _labels_times(rows, last) or rows.is_units(last):
        return codes[0], last
    has_dates = rows.typical[rows.first_column] == CellType.DATETIME
    return (codes[0], None) if has_dates or any(describes_specimens(rows, row) for row in labelled) else None


def describes_specimens(rows: RowClassifier, row: int) -> bool:
    """`Thickness (mm)` does. A code among numbered ones, or `start` among times, labels a row of data."""
    label = rows.cells[row, rows.first_column]
    has_unit = (
        label.endswith((")", "]")) and find_unit(split_header(label)[1] or "") and rows.value_count[row]
    )
    return bool(has_unit or _PROPERTY.match(label))


def _labels_times(rows: RowClassifier, row: int) -> bool:
    label = rows.cells[row, rows.first_column]
    is_time = _TIMES.fullmatch(split_header(label)[0]) and not _LOADING.search(label)
    return bool(is_time) and not rows.value_count[row]


def _has_distinct_names(rows: RowClassifier, row: int) -> bool:
    names = rows.cells[row, rows.used_columns].tolist()[1:]
    return len(set(filter(None, names))) == len(names) and not all(map(looks_like_unit, names))
