"""A sheet or a text file as a rectangle of cells, before anything is known of the table in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain, islice

import numpy as np

from specimens.tables import limits
from specimens.tables.cell_types import CellType, infer_type, masks_of

_STRING = np.dtypes.StringDType()
_CHUNK_CELLS = 2000  # Larger chunks live long enough to wake the garbage collector.


@dataclass
class Grid:
    """Row i of each array is the file's row i + 1."""

    cells: np.ndarray  # Stripped text, of shape (rows, columns).
    types: np.ndarray  # The CellType of each cell.
    widths: np.ndarray  # How many cells each row had before it was padded.
    delimiter: str | None = None
    sheet: str | None = None
    stored_numbers: np.ndarray | None = None  # True for a workbook's number cells, whose point is decimal.
    has_percent_format: bool = False  # Some cells may be shown as per cent, but which is unknown.
    encoding: str | None = None
    comments: dict[int, dict[int, str]] = field(default_factory=dict)  # By column, then by row number.
    notes: list[str] = field(default_factory=list)

    def put(self, row: int, column: int, text: str, cell_type: CellType = CellType.TEXT) -> None:
        self.cells[row, column], self.types[row, column] = text, cell_type
        if self.stored_numbers is not None:
            self.stored_numbers[row, column] = False


def build_grid(rows: Iterable[list[str]]) -> Grid:
    """Packs the rows a few at a time, because as Python strings they would take four times the memory."""
    remaining = iter(rows)
    blocks: list[tuple[np.ndarray, np.ndarray]] = []
    widths: list[int] = []
    width = 1
    while chunk := list(islice(remaining, min(len(widths) + 1, _CHUNK_CELLS // width + 1))):
        lengths = list(map(len, chunk))
        widths += lengths
        width = max(width, *lengths)
        limits.check_dimensions(len(widths), width)
        if min(lengths) < width:
            chunk = [row + [""] * (width - len(row)) for row in chunk]
        texts = list(map(str.strip, chain.from_iterable(chunk)))
        types = np.frombuffer(bytes(map(infer_type, masks_of(texts))), np.uint8)
        blocks.append((np.array(texts, _STRING).reshape(-1, width), types.reshape(-1, width)))
    end = len(widths)
    # Column-major order makes it fast both to read a column and to count across each of many short rows.
    grid = Grid(np.empty((end, width), _STRING, "F"), np.zeros((end, width), np.uint8, "F"), np.array(widths))
    while blocks:  # Each block is freed as soon as it is copied.
        cells, types = blocks.pop()
        place = np.s_[end - len(cells) : end, : cells.shape[1]]
        grid.cells[place], grid.types[place] = cells, types
        end -= len(cells)
    return grid
