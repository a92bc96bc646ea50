"""Parses a number as people type it: with a decimal point or comma, and with thousands separators."""

import math
import re

from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.options import CHOICES

# These cells count as empty, in any case of letters.
NO_VALUE = frozenset({"", "-", "--", "---", "–", "—", "na", "n/a", "n.a.", "#n/a", "null"})

_TO_ASCII = str.maketrans("−–\u00a0\u202f\u2009’０１２３４５６７８９．－", "--   '0123456789.-")
_SPACED_SIGN = re.compile(r"^([+-]) +")
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d*))?", re.ASCII)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_MARK_NAMES = {".": "point", ",": "comma"}
_MAX_LENGTH = 100


def parse_number(text: str, decimal: str | None = None, ask_about: str = "") -> float:
    """`3,21` and `3.21` are both 3.21. Raises TableError, which is a ValueError.

    `decimal` ("point" or "comma") matters only for an ambiguous number such as `1,234`. `ask_about` lists the
    marks for which such a number raises a question. By default that is the comma, if `decimal` is unknown.
    """
    typed = _SPACED_SIGN.sub(r"\1", text.strip().translate(_TO_ASCII))
    if len(typed) > _MAX_LENGTH:
        raise TableError(f"{quoted(text)} is not a number.")
    if has_ambiguous_mark(typed):
        whole, mark, fraction = typed[:-4], typed[-4], typed[-3:]
        if mark in (ask_about or ("" if decimal else ",")):
            either = f"a decimal ({whole}.{fraction}) or thousands ({whole}{fraction})"
            raise Ambiguous(
                f"{quoted(typed)} could be {either}.", option="decimal", choices=CHOICES["decimal"]
            )
        if decimal not in (None, _MARK_NAMES[mark]):
            return float(whole + fraction)
    if _PLAIN.fullmatch(typed):
        value = float(typed.replace(",", "."))
    elif grouped := _GROUPED.fullmatch(typed):
        value = float(f"{grouped[1].replace(grouped[2], '')}.{grouped[4] or 0}")
    else:
        raise TableError(f"{quoted(text)} is not a number.")
    if not math.isfinite(value):
        raise TableError(f"{quoted(text)} is too large a number.")
    return value


def has_ambiguous_mark(text: str) -> bool:
    """In `1,234` and `1.234`, the mark could be a decimal mark or a thousands separator."""
    return bool(_AMBIGUOUS.fullmatch(text.translate(_TO_ASCII)))


def has_thousands_separators(text: str) -> bool:
    """This is true only where there is no doubt, as in `1.234,5`."""
    return not has_ambiguous_mark(text) and bool(_GROUPED.fullmatch(text.translate(_TO_ASCII)))


def infer_decimal_mark(text: str) -> str | None:
    """Returns "point" or "comma" if this number proves which decimal mark its writer uses."""
    typed = text.translate(_TO_ASCII)
    if len(typed) > _MAX_LENGTH or has_ambiguous_mark(typed):
        return None
    if _PLAIN.fullmatch(typed):
        return next((name for mark, name in _MARK_NAMES.items() if mark in typed), None)
    if grouped := _GROUPED.fullmatch(typed):
        return _MARK_NAMES.get(grouped[3]) or {".": "comma", ",": "point"}.get(grouped[2])
    return None
