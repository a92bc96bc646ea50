"""The filter of a list's search."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db.models import Q
from django.utils.text import smart_split, unescape_string_literal


def with_every_word(model: Any, lookups: Sequence[str], text: str) -> Q:
    """Match the rows in which each word or quoted phrase meets one of the lookups, as Django's admin does."""
    words = (
        unescape_string_literal(word) if word[0] in "\"'" and word[0] == word[-1] else word
        for word in smart_split(text)
    )
    return Q(*(_with_word(model, lookups, word) for word in words))


def _with_word(model: Any, lookups: Sequence[str], word: str) -> Q:
    """Search each related table once, in a subquery. A join would search it again for every row."""
    conditions, related = [], defaultdict(list)
    for lookup in lookups:
        name, _, rest = lookup.partition("__")
        if (field := model._meta.get_field(name)).is_relation:
            related[field].append(rest)
        else:
            conditions.append(Q((lookup, word)))
    for field, its_lookups in related.items():
        rows = field.related_model._base_manager.filter(_with_word(field.related_model, its_lookups, word))
        if field.many_to_one:
            conditions.append(Q((f"{field.name}__in", rows)))
        else:
            conditions.append(Q(pk__in=rows.values(field.remote_field.name)))
    return Q(*conditions, _connector=Q.OR)
