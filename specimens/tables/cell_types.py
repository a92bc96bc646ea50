"""Infers the type of a cell from its mask: its text with a 9 for every digit.

A large file has few masks, so each is examined once. The type says only what a cell looks like. Its value
is parsed and validated later, by `Column`.
"""

import re
from enum import IntEnum
from functools import lru_cache

from specimens.tables.datetime_formats import match_datetime
from specimens.tables.durations import CLOCK
from specimens.tables.errors import TableError
from specimens.tables.numbers import NO_VALUE, parse_number
from specimens.tables.units import find_unit

NUMBER_WITH_UNIT = re.compile(r"(.{0,40}?\d)\s*([^\d\s.,].{0,12})")
ERROR_VALUE = re.compile(r"#(N/A|[A-Z][A-Z/0_]+[!?])")  # A spreadsheet's, such as #DIV/0!
_MASK_DIGITS = bytes.maketrans(b"012345678", b"999999999")


class CellType(IntEnum):
    """The types between EMPTY and TEXT are called values."""

    EMPTY = 0
    NUMBER = 1
    DATETIME = 2
    TIME = 3  # A time of day or a duration, written with colons.
    TEXT = 4


def masks_of(cells: list[str]) -> list[str]:
    # Translating bytes is many times as fast as translating text that is not all ASCII.
    masked = "\0".join(cells).encode(errors="replace").translate(_MASK_DIGITS).decode()
    return masked.replace("\u00a0", " ").replace("\u202f", " ").split("\0")


@lru_cache(maxsize=65536)
def infer_type(mask: str) -> int:
    if mask.lower() in NO_VALUE:
        return CellType.EMPTY
    if _is_number(mask) or mask.lower() in ("nan", "inf", "-inf"):
        return CellType.NUMBER
    if CLOCK.fullmatch(mask):
        return CellType.TIME
    if match_datetime(mask):
        return CellType.DATETIME
    # Without the space, `7d` and `250N` are as likely to be names.
    measure = NUMBER_WITH_UNIT.fullmatch(mask)
    if measure and (" " in mask or measure[2] in ("%", "mm")) and find_unit(measure[2]):
        return CellType.NUMBER if _is_number(measure[1]) else CellType.TEXT
    return CellType.TEXT


def _is_number(mask: str) -> bool:
    try:
        parse_number(mask.replace("9", "1"), "point")  # With nines, an exponent would overflow.
    except TableError:
        return False
    return True
