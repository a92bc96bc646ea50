"""Case-insensitive comparison and natural sorting of text, in Python so that both databases agree."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

# Control characters are kept out of folded text, so that keys can use them: they sort before all else.
SEPARATOR = "\x01"
CONTROL = re.compile(r"[\x00-\x1f]")
NUMBER = re.compile(r"0(?P<fraction>[.,][0-9]+)|[0-9]+")
MOST_DIGITS = 29
ORDERED_CHARACTERS = 200  # With more, a key could outgrow an entry of a PostgreSQL index.


def fold(text: str) -> str:
    """Normalise a text's case, spacing and Unicode form."""
    return CONTROL.sub("\ufffd", unicodedata.normalize("NFC", " ".join(text.casefold().split())))


def sort_key(text: str) -> str:
    """Return a natural sort key, which puts A-2 before a-10 and Łódź among the Ls.

    Two texts have the same key if they fold alike.
    """
    folded = fold(text)
    plain = folded if folded.isascii() else "".join(map(_without_accent, folded))
    return NUMBER.sub(_by_value, plain)[:ORDERED_CHARACTERS] + SEPARATOR + folded


def in_order(items: Iterable[Any]) -> list[Any]:
    """Sort items naturally by their text."""
    return sorted(items, key=lambda item: (sort_key(str(item)), str(item)))


def as_listed(typed: Iterable[str], listed: Collection[str]) -> list[str]:
    """Replace each text by the list's spelling of it, if any. An exact match is preferred."""
    typed, exact, folded = list(typed), set(listed), {fold(text): text for text in listed}
    spellings = {text: text if text in exact else folded.get(fold(text), text) for text in set(typed)}
    return [spellings[text] for text in typed]


@cache
def _without_accent(letter: str) -> str:
    # By name, since Ł and Ø do not decompose.
    base, has_accent, _ = unicodedata.name(letter, "").partition(" WITH ")
    try:
        return unicodedata.lookup(base) if has_accent else letter
    except KeyError:
        return letter


def _by_value(number: re.Match[str]) -> str:
    """Encode a number so that it sorts by value. A fraction keeps its digits, so 0.45 is before 0.5."""
    digits = "" if number["fraction"] else number[0].lstrip("0")
    return chr(ord(SEPARATOR) + 1 + min(len(digits), MOST_DIGITS)) + (number["fraction"] or digits)
