"""One number, as people type it."""

import math
import re

from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.options import CHOICES

# Cells that say "no value" in so many words.
NO_VALUE = frozenset({"", "-", "--", "---", "–", "—", "na", "n/a", "n.a.", "#n/a", "null"})

_SPELLINGS = str.maketrans("−–\u00a0\u202f\u2009’０１２３４５６７８９．－", "--   '0123456789.-")
_SPACED_SIGN = re.compile(r"^([+-]) +")
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d*))?", re.ASCII)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
MARKS = {".": "point", ",": "comma"}
_LONGEST = 100


def parse_number(text: str, decimal: str | None = None) -> float:
    """`3,21` and `3.21` are both 3.21. Raises TableError, which is a ValueError.

    `decimal` ("point" or "comma") matters only for the likes of `1,234`, which is otherwise asked about.
    """
    typed = _SPACED_SIGN.sub(r"\1", text.strip().translate(_SPELLINGS))
    if len(typed) > _LONGEST:
        raise TableError(f"{quoted(text)} is not a number.")
    if reads_either_way(typed):
        mark = MARKS[typed[-4]]
        if decimal is None and mark == "comma":
            raise which_mark(typed)
        if decimal not in (None, mark):
            return float(typed[:-4] + typed[-3:])
    if _PLAIN.fullmatch(typed):
        value = float(typed.replace(",", "."))
    elif grouped := _GROUPED.fullmatch(typed):
        value = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or 0}")
    else:
        raise TableError(f"{quoted(text)} is not a number.")
    if not math.isfinite(value):
        raise TableError(f"{quoted(text)} is too large a number.")
    return value


def reads_either_way(text: str) -> bool:
    """Whether the one mark in it could be a decimal mark or a thousands mark."""
    return bool(_EITHER_WAY.fullmatch(text.translate(_SPELLINGS)))


def is_grouped(text: str) -> bool:
    """Whether it has thousands marks beyond doubt, as `1.234,5` does."""
    return not reads_either_way(text) and bool(_GROUPED.fullmatch(text.translate(_SPELLINGS)))


def which_mark(text: str) -> Ambiguous:
    whole, fraction = text[:-4], text[-3:]
    return Ambiguous(
        f"{quoted(text)} could be a decimal ({whole}.{fraction}) or thousands ({whole}{fraction}).",
        option="decimal",
        choices=CHOICES["decimal"],
    )


def decimal_mark_of(text: str) -> str | None:
    """The decimal mark that this number proves its writer to use, if any."""
    typed = text.translate(_SPELLINGS)
    if len(typed) > _LONGEST or reads_either_way(typed):
        return None
    if _PLAIN.fullmatch(typed):
        return next((name for mark, name in MARKS.items() if mark in typed), None)
    if grouped := _GROUPED.fullmatch(typed):
        return MARKS.get(grouped[3]) or {".": "comma", ",": "point"}.get(grouped[2])
    return None
