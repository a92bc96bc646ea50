"""Who changed a record, when and why, with the old and the new values."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

from django.core.exceptions import ObjectDoesNotExist
from django.db import models

from specimens.formatting import NO_VALUE, moment
from specimens.models.base import Record
from specimens.models.people import User
from specimens.models.projects import Project

MAX_SHOWN_LENGTH = 2000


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
    subject: str = ""
    url: str = ""
    is_first: bool = False
    """Whether `fields` are the values that a record began with."""


class RecordCache:
    """A cache of the records that a list of changes refers to, loaded with one query for each model."""

    def __init__(self, reader: User | None = None) -> None:
        self._reader = reader
        self._wanted: dict[Any, set[Any]] = defaultdict(set)
        self._found: dict[tuple[Any, Any], Any] = {}
        self._deleted: dict[tuple[Any, Any], str] = {}

    def expect(self, model: Any, pk: Any) -> None:
        if pk is not None and (model, pk) not in self._found:
            self._wanted[model].add(pk)

    def expect_keys(self, fields: Iterable[Any], row: Any) -> None:
        for field in fields:
            if field.is_relation and row:
                self.expect(field.related_model, getattr(row, field.attname))

    def get(self, model: Any, pk: Any) -> Any:
        """Return the record, or None if it has been deleted."""
        self.expect(model, pk)
        if (model, pk) not in self._found:
            wanted = self._wanted.pop(model)
            joined = _named_after(model)
            rows = (model._base_manager.select_related(*joined) if joined else model._base_manager).in_bulk(
                wanted
            )
            self._found |= {(model, key): rows.get(key) for key in wanted}
        return self._found[model, pk]

    def name(self, model: Any, pk: Any) -> str:
        """Return the record's name, but hide the name of a project that the reader is not a member of."""
        reader = self._reader
        if model is Project and reader and not reader.is_manager and pk not in reader.project_ids:
            return "another project"
        return str(self.get(model, pk) or self._last_name(model, pk))

    def _last_name(self, model: Any, pk: Any) -> str:
        """Name a deleted record from its history. One query serves all that are known to be missing."""
        if (model, pk) not in self._deleted and issubclass(model, Record):
            missing = [key for (one, key), row in self._found.items() if one is model and row is None]
            for state in model.history.filter(id__in=missing, history_type="-"):
                with suppress(ObjectDoesNotExist):  # It is named after another deleted record.
                    self._deleted[model, state.id] = f"{state.instance} (deleted)"
        return self._deleted.setdefault((model, pk), "a deleted record")


@cache
def _named_after(model: Any) -> list[str]:
    """Return the lookups of the records that this one's name may include. A code is a name by itself."""
    if any(field.name == "code" for field in model._meta.fields):
        return []
    links = [one for one in model._meta.fields if one.is_relation and not one.null]
    further = [f"{one.name}__{path}" for one in links for path in _named_after(one.related_model)]
    return [*(one.name for one in links), *further]


def changes_of(record: Record, reader: User) -> list[Change]:
    """Return the record's changes, newest first."""
    states, named = list(record.history.all()), RecordCache(reader)
    for state in states:
        named.expect(User, state.history_user_id)
    return [change_between(earlier, later, named) for later, earlier in zip_longest(states, states[1:])]


def change_between(earlier: Any, later: Any, named: RecordCache) -> Change:
    """Compare two rows of a record's history. `earlier` is None for the first row."""
    fields = [field for field in later.tracked_fields if field.name not in ("id", "version")]
    record = named.get(later.instance_type, later.id)
    return Change(
        later.history_date,
        later.history_user_id and named.get(User, later.history_user_id),
        later.get_history_type_display(),
        later.history_change_reason or "",
        differences(fields, earlier, later, named),
        subject=name_of(record or later.instance),
        url=url_of(record),
        is_first=earlier is None,
    )


def differences(
    fields: Sequence[Any], earlier: Any, later: Any, named: RecordCache | None = None
) -> list[FieldChange]:
    """List the fields that differ. Without `earlier`, list every value that `later` has."""
    named = named or RecordCache()
    pairs = [
        (field, getattr(earlier, field.attname, None), getattr(later, field.attname)) for field in fields
    ]
    return [
        FieldChange(str(field.verbose_name), _as_text(field, old, named), _as_text(field, new, named))
        for field, old, new in pairs
        if old != new and not (_is_empty(old) and _is_empty(new))
    ]


def name_of(record: models.Model) -> str:
    """Return the record's name, after its model's name unless it includes that already."""
    kind, name = str(record._meta.verbose_name), ""
    with suppress(ObjectDoesNotExist):  # A deleted record may be named after another deleted one.
        name = str(record)
    says_kind = name.lower().startswith((kind.lower(), f"{kind.split()[-1]} of "))
    return name if says_kind else f"{kind} {name}".strip()


def url_of(record: Any) -> str:
    return record.get_absolute_url() if hasattr(record, "get_absolute_url") else ""


def _is_empty(value: Any) -> bool:
    return value in (None, "", {}, [])


def _as_text(field: Any, value: Any, named: RecordCache) -> str:
    if _is_empty(value):
        return NO_VALUE
    if field.is_relation:
        return named.name(field.related_model, value)
    if isinstance(value, datetime):
        return moment(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    text = str(dict(field.flatchoices).get(value, value) if field.choices else value)
    is_bulky = isinstance(field, models.JSONField) and len(text) > MAX_SHOWN_LENGTH
    return "(too long to show)" if is_bulky else text
