"""Who changed a record, when and why, with the old and the new values."""

from datetime import datetime
from itertools import zip_longest
from typing import Any, NamedTuple

from django.db import models

from specimens.models.base import Record
from specimens.models.people import User
from specimens.wording import NOTHING, moment


class FieldChange(NamedTuple):
    label: str
    old: str
    new: str

    def __str__(self) -> str:
        return f"{self.label} from {self.old} to {self.new}"


class Change(NamedTuple):
    when: datetime
    who: User | None
    what: str
    why: str
    fields: list[FieldChange]


def changes_of(record: Record) -> list[Change]:
    """Newest first."""
    states = list(record.history.select_related("history_user"))
    return [change_between(earlier, later) for later, earlier in zip_longest(states, states[1:])]


def change_between(earlier: Any, later: Any) -> Change:
    """Both are rows of a record's history; `earlier` is None for the first."""
    fields = [
        FieldChange(str(field.verbose_name), _shown(field, earlier), _shown(field, later))
        for field in later.tracked_fields
        if earlier
        and field.name != "version"
        and getattr(earlier, field.attname) != getattr(later, field.attname)
    ]
    what = later.get_history_type_display()
    return Change(later.history_date, later.history_user, what, later.history_change_reason or "", fields)


def _shown(field: Any, state: Any) -> str:
    value = getattr(state, field.attname)
    if value in (None, ""):
        return NOTHING
    if isinstance(field, models.ForeignKey):
        return str(field.related_model._default_manager.filter(pk=value).first() or "a deleted record")
    if isinstance(value, datetime):
        return moment(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(dict(field.flatchoices).get(value, value) if field.choices else value)
