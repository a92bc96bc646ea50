"""Writing text into CSV so that it stays text. The reader takes the guard off again."""

import re
from functools import lru_cache

_FORMULA = re.compile(r"'*(?:[=@]|[-+](?![\d.,]*$))")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@lru_cache(maxsize=4096)
def guarded(text: str) -> str:
    """Text that neither a spreadsheet nor a terminal will act on."""
    text = _CONTROL.sub(" ", text)
    return f"'{text}" if _FORMULA.match(text) and text.strip("-") else text
