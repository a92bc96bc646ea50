"""Collects the cells that cannot be read, so that a few of them need not block a file."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from specimens.tables.cell_types import ERROR_VALUE

_NOT_MEASURED = re.compile(r"[+-]?(nan|inf(inity)?|over(flow| ?range)?|under(flow| ?range)?|ovf|ol)", re.I)
# A remark is set off by brackets or punctuation. After decimals a space will do, but not in `3 gauges stuck`.
_REMARKS = (
    re.compile(r"(?P<value>.*?\S)\s*[(\[](?P<remark>[^()\[\]]*[^\W\d]{2}[^()\[\]]*)[)\]]"),
    re.compile(r"(?P<value>.*?\S)(?:\s*[;*]|,? [-–—]|,)\s+(?P<remark>[^\W\d]{2}.*)"),
    re.compile(r"(?P<value>[+-]?\d*[.,]\d+)\s+(?P<remark>[^\W\d]{2,} \D+)"),
)
_MAX_LENGTH = 500


class Cause(StrEnum):
    """Each value can head a list of such cells."""

    NOT_MEASURED = "The logger recorded no value"
    ERROR_VALUE = "The spreadsheet shows an error"
    UNSAVED_FORMULA = "A formula has no saved result"
    TEXT = "Text stands in place of a value"
    EMPTY = "A cell that is needed is empty"
    NOT_A_DATE = "The date is not valid"
    BEFORE_LOADING = "Read before the specimen was loaded"
    INVALID = "The value is not valid"


class BadCell(NamedTuple):
    row: int
    column: str
    text: str
    cause: Cause
    message: str


class Remark(NamedTuple):
    """Words in a cell of numbers, or a workbook's comment on it."""

    row: int
    column: str
    text: str


@dataclass
class CellReport:
    """The keys are a column's header and a position in it, so that a cell read twice is listed once."""

    _bad_cells: dict[tuple[str, int], BadCell] = field(default_factory=dict)
    _remarks: dict[tuple[str, int, str], Remark] = field(default_factory=dict)

    def add_bad_cell(self, position: int, cell: BadCell) -> None:
        self._bad_cells.setdefault((cell.column, position), cell)
        if cell.cause == Cause.TEXT:
            self.add_remark(position, Remark(cell.row, cell.column, cell.text))

    def add_remark(self, position: int, remark: Remark) -> None:
        self._remarks[remark.column, position, remark.text] = remark

    @property
    def bad_cells(self) -> list[BadCell]:
        return sorted(self._bad_cells.values())

    @property
    def remarks(self) -> list[Remark]:
        return sorted(self._remarks.values())

    def by_cause(self) -> dict[Cause, list[BadCell]]:
        groups: dict[Cause, list[BadCell]] = {}
        for cell in self.bad_cells:
            groups.setdefault(cell.cause, []).append(cell)
        return groups

    def positions(self, header: str) -> list[int]:
        """Returns the indexes of a column's bad cells."""
        return [position for column, position in self._bad_cells if column == header]


def cause_of(cell: str, otherwise: Cause | None = None) -> Cause:
    """Without `otherwise`, the cell failed as a number, so words in it stand in place of its value."""
    if not cell:
        return Cause.EMPTY
    if _NOT_MEASURED.fullmatch(cell):
        return Cause.NOT_MEASURED
    if ERROR_VALUE.fullmatch(cell):
        return Cause.ERROR_VALUE
    if cell.startswith("="):
        return Cause.UNSAVED_FORMULA
    return otherwise or (Cause.TEXT if re.match(r"(\d+ +)?[^\W\d]{3}", cell) else Cause.INVALID)


def split_remark(cell: str) -> tuple[str, str] | None:
    """`3.21 (gauge knocked)` is ("3.21", "gauge knocked")."""
    if len(cell) > _MAX_LENGTH:
        return None
    found = next(filter(None, (pattern.fullmatch(cell) for pattern in _REMARKS)), None)
    return (found["value"], found["remark"].strip()) if found else None
