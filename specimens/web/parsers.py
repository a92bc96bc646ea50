"""Reading a request's JSON within limits, before any field looks at it."""

import math
import re
from typing import Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError

MAX_DEPTH = 10
TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep."
# JSON can spell these, but PostgreSQL cannot store a NUL, nor UTF-8 half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class JSONParser(parsers.JSONParser):
    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            body = super().parse(stream, media_type, {"encoding": "utf-8"})
        except RecursionError:
            raise ParseError(TOO_DEEP) from None
        _check(body, depth=0)
        return body


def _check(value: Any, depth: int) -> None:
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise ParseError("A text holds a NUL character, or half of a surrogate pair.")
    elif isinstance(value, float):
        if math.isinf(value):
            raise ParseError("A number is too large.")
    elif isinstance(value, list | dict):
        if depth == MAX_DEPTH:
            raise ParseError(TOO_DEEP)
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(item, depth + 1)
