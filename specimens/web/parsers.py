"""Reading a request's JSON within limits, before any field looks at it."""

import math
from itertools import chain
from typing import Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

MAX_DEPTH = 10
TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep."


class JSONParser(parsers.JSONParser):
    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            body = super().parse(stream, media_type, {"encoding": "utf-8"})
        except RecursionError:
            raise ParseError(TOO_DEEP) from None
        _check(body)
        return body


def _of_type(values: list[Any], kind: type) -> list[Any]:
    return [one for one in values if type(one) is kind]


def _is_storable(text: str) -> bool:
    """JSON can spell both, but PostgreSQL cannot store a NUL, nor UTF-8 half of a surrogate pair."""
    return "\0" not in text and text.encode(errors="ignore").decode() == text


def _check(body: Any) -> None:
    """Go level by level, since a call for each value of a large batch takes longer than parsing it."""
    level = [body]
    for _ in range(MAX_DEPTH + 1):
        kinds = set(map(type, level))
        texts, lists, objects = (_of_type(level, kind) if kind in kinds else [] for kind in (str, list, dict))
        if not _is_storable("".join(texts)):
            raise ParseError("A text holds a NUL character, or half of a surrogate pair.")
        if math.inf in level or -math.inf in level:
            raise ParseError("A number is too large.")
        if not (lists or objects):
            return
        names: set[str] = set().union(*objects)
        level = [*chain(*lists), *names, *chain(*map(dict.values, objects))]
    raise ParseError(TOO_DEEP)
