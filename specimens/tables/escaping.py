"""Escapes text for CSV against formula injection, and unescapes it when such a file is read again."""

import re
from functools import lru_cache

_FORMULA = re.compile(r"'*(?:[=@]|[-+](?![\d.,]*$))")
_ESCAPED = re.compile(r"""'('*[-=+@].*)|="([^"]*)\"""", re.DOTALL)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@lru_cache(maxsize=4096)
def escape_formula(text: str) -> str:
    """Returns text that neither a spreadsheet nor a terminal will act on."""
    text = _CONTROL.sub(" ", text)
    return f"'{text}" if _FORMULA.match(text) and text.strip("-") else text


def unescape_formula(text: str) -> str:
    """Undoes the two ways to tell a spreadsheet that a cell is text: `'=1+1` and `="007"`."""
    escaped = _ESCAPED.fullmatch(text)
    return (escaped[1] or escaped[2]) if escaped else text
