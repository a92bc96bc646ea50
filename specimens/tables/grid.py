"""A sheet or a text file as a rectangle of cells, before anything is known of the table in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import chain, islice

import numpy as np

from specimens.tables import limits
from specimens.tables.clocks import CLOCK
from specimens.tables.errors import TableError
from specimens.tables.moments import date_spelling, shapes_of
from specimens.tables.numbers import NO_VALUE, parse_number
from specimens.tables.units import unit_named

TEXT = np.dtypes.StringDType()
WITH_UNIT = re.compile(r"(.{0,40}?\d)\s*([^\d\s.,].{0,12})")
_CHUNK_CELLS = 2000  # Larger chunks live long enough to wake the garbage collector.


class Kind(IntEnum):
    EMPTY = 0
    NUMBER = 1
    MOMENT = 2
    CLOCK = 3
    TEXT = 4


@dataclass
class Grid:
    cells: np.ndarray  # Stripped text. Row i is the file's row i + 1.
    kinds: np.ndarray
    widths: np.ndarray  # How many cells each row had before it was padded.
    separator: str | None = None
    sheet: str | None = None
    stored_numbers: np.ndarray | None = None  # A workbook's number cells: their point is a decimal point.
    has_percent_format: bool = False


@lru_cache(maxsize=65536)
def kind_of(shape: str) -> int:
    if shape.lower() in NO_VALUE:
        return Kind.EMPTY
    if _is_number(shape) or shape.lower() in ("nan", "inf", "-inf"):
        return Kind.NUMBER
    if CLOCK.fullmatch(shape):
        return Kind.CLOCK
    if date_spelling(shape):
        return Kind.MOMENT
    # Without the space, `7d` and `250N` are as likely to be names.
    measure = WITH_UNIT.fullmatch(shape)
    if measure and (" " in shape or measure[2] in ("%", "mm")) and unit_named(measure[2]):
        return Kind.NUMBER if _is_number(measure[1]) else Kind.TEXT
    return Kind.TEXT


def _is_number(shape: str) -> bool:
    try:
        parse_number(shape.replace("9", "1"), "point")
    except TableError:
        return False
    return True


def check_extent(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, limits.MAX_ROWS, "rows"),
        (columns, limits.MAX_COLUMNS, "columns"),
        (rows * columns, limits.MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise TableError(f"The table has more than {limit:,} {what}. Split it into smaller files.")


def grid_of(rows: Iterable[list[str]]) -> Grid:
    """Packs the rows a few at a time: as Python strings they would take four times the memory."""
    remaining = iter(rows)
    blocks: list[tuple[np.ndarray, np.ndarray]] = []
    widths: list[int] = []
    width = 1
    while chunk := list(islice(remaining, min(len(widths) + 1, _CHUNK_CELLS // width + 1))):
        lengths = list(map(len, chunk))
        widths += lengths
        width = max(width, *lengths)
        check_extent(len(widths), width)
        if min(lengths) < width:
            chunk = [row + [""] * (width - len(row)) for row in chunk]
        texts = list(map(str.strip, chain.from_iterable(chunk)))
        kinds = np.frombuffer(bytes(map(kind_of, shapes_of(texts))), np.uint8)
        blocks.append((np.array(texts, TEXT).reshape(-1, width), kinds.reshape(-1, width)))
    grid = Grid(
        np.empty((len(widths), width), TEXT), np.zeros((len(widths), width), np.uint8), np.array(widths)
    )
    end = len(widths)
    while blocks:
        cells, kinds = blocks.pop()
        place = np.s_[end - len(cells) : end, : cells.shape[1]]
        grid.cells[place], grid.kinds[place] = cells, kinds
        end -= len(cells)
    return grid
