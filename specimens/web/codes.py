"""The API takes a project or a set by its code or by its id, in filters and in bodies."""

import re
from typing import Any

from django.db.models import Model, Q, QuerySet
from rest_framework.exceptions import ValidationError

from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet
from specimens.models.text_keys import matching

NAMED_BY_CODE = (Project, SpecimenSet)
HELP = "Its code or its id. Where a number could be either, write `code:12` or `id:12`."


def find_by_code_or_id(rows: QuerySet[Any], text: str) -> Model | None:
    """Return the row that the text names. Refuse a number that is one row's code and another's id."""
    condition = matching("code", text, text.removeprefix("code:"))
    if number := re.fullmatch(r"(?:id:)?([1-9][0-9]{0,17})", text):
        condition |= Q(pk=number[1])
    found = rows.filter(condition)[:2]
    if len(found) > 1:
        raise ValidationError(
            f"{text} is the code of one {rows.model._meta.verbose_name} and the id of another. "
            f"Write code:{text} or id:{text}."
        )
    return found[0] if found else None
