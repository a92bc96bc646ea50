"""Parses a column's header into a name and a unit, and normalises headers so that they can be compared."""

import re
import unicodedata
from collections import Counter

from specimens.tables.numbers import NO_VALUE
from specimens.tables.units import find_unit, parse_unit

_BRACKETED = re.compile(r"(.*?\S)\s*(?:\(([^()]*)\)|\[([^\[\]]*)\])")
_WORD_BREAK = re.compile(r"\s+in\s+|[\s_,/]+|(?<=[A-Za-z]{2}[a-z\d])-|(?<=[a-z\d])(?=[A-Z])|(?<=\d)-(?=mm$)")
_MAX_LENGTH = 200


def split_header(header: str) -> tuple[str, str | None]:
    """`Load (kN)`, `load_kn`, `Load, kN` and `Load in kN` are all ("Load", "kN")."""
    if len(header) > _MAX_LENGTH:
        return header, None
    header = header.replace("（", "(").replace("）", ")")
    if unit := find_unit(header):
        return header, unit.symbol if len(header) > 1 or header in "dhs%" else None
    if bracketed := _BRACKETED.fullmatch(header):
        name, inside = bracketed[1].rstrip("_ /"), (bracketed[2] or bracketed[3] or "").strip()
        if unit := find_unit(inside):
            return name, unit.symbol
        if "," in name and (before := _split_suffix(name))[1]:  # Temp, °C (serial number)
            return before
        if header[len(name)] in " /":
            return name, inside or None
    return _split_suffix(header)


def _split_suffix(header: str) -> tuple[str, str | None]:
    for word_break in _WORD_BREAK.finditer(header, 1):
        if unit := find_unit(header[word_break.end() :]):
            return header[: word_break.start()], unit.symbol
    return header, None


def normalize_header(header: str) -> str:
    """Removes the differences of case, spacing and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", header).casefold())


def chosen_unit(units: dict[str, str], header: str, name: str) -> str | None:
    """Returns the unit that the user gave for a column, by its header or by its name."""
    chosen = {normalize_header(subject): unit for subject, unit in units.items()}
    unit = chosen.get(normalize_header(header)) or chosen.get(normalize_header(name))
    return parse_unit(unit).symbol if unit else None


def make_unique(headers: list[str]) -> list[str]:
    """The second `Load` becomes `Load #2`."""
    seen: Counter[str] = Counter()
    result = []
    for header in headers:
        while seen[header]:
            seen[header] += 1
            header = f"{header} #{seen[header]}"
        seen[header] += 1
        result.append(header)
    return result


def name_and_unit(header: str, below: str) -> tuple[str, str | None]:
    """`below` is the column's cell in the row of units. It overrides a unit in the header."""
    name, unit = split_header(header)
    below = below[1:-1].strip() if below[:1] + below[-1:] in ("()", "[]") else below
    if below.lower() in NO_VALUE:
        return name, unit
    known = find_unit(below)
    symbol = known.symbol if known else below
    return name if unit == symbol else header, symbol
