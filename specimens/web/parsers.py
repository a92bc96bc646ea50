"""Reading a request's JSON within limits, before any field looks at it."""

import math
import re
from itertools import chain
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
        _check(body)
        return body


def _check(body: Any) -> None:
    """Go level by level, since a call for each value of a large batch takes longer than parsing it."""
    level = [body]
    for _ in range(MAX_DEPTH + 1):
        if _UNSTORABLE.search("".join({one for one in level if type(one) is str})):
            raise ParseError("A text holds a NUL character, or half of a surrogate pair.")
        if any(map(math.isinf, [one for one in level if type(one) is float])):
            raise ParseError("A number is too large.")
        lists = [one for one in level if type(one) is list]
        objects = [one for one in level if type(one) is dict]
        if not (lists or objects):
            return
        names: set[str] = set().union(*objects)
        level = [*chain(*lists), *names, *chain(*map(dict.values, objects))]
    raise ParseError(TOO_DEEP)
