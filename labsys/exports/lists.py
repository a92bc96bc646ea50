"""Exporting any admin list: its columns, followed by the other plain fields of its form."""

import json
import re
from collections.abc import Callable
from functools import partial
from html import unescape
from typing import Any

from django.contrib.admin.utils import flatten_fieldsets, label_for_field, lookup_field
from django.db.models import Field, JSONField, QuerySet
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django.utils.text import capfirst

from specimens.breaking.set_verdicts import verdicts_of
from specimens.formatting import NO_VALUE
from specimens.web.admin import RecordAdmin
from specimens.web.pages import Request
from specimens.web.sheets import CHUNK_ROWS, Sheet

Columns = dict[str, Callable[[Any], Any]]
"""Maps each heading to the function that gets its cell from a record."""
_SIGN = re.compile(r'<b aria-hidden="true">.*?</b>')


def sheet_of(name: str, records: QuerySet[Any], columns: Columns) -> Sheet:
    rows = ([cell(record) for cell in columns.values()] for record in records.iterator(CHUNK_ROWS))
    return Sheet(name, list(columns), rows, records.count())


def at(path: str) -> Callable[[Any], Any]:
    """Make a getter for a lookup such as `set__material`. It returns None if a step is missing."""

    def follow(value: Any) -> Any:
        for step in steps:
            value = getattr(value, step, None)
        return value() if callable(value) else value

    steps = path.split("__")
    return follow


def verdict_at(path: str, records: QuerySet[Any]) -> Callable[[Any], Any]:
    """Make a getter for the verdict of a record's set. `path` is the lookup to the set's id."""
    verdicts, set_id = verdicts_of(records.order_by().values(path)), at(path)
    return lambda record: verdict.outcome if (verdict := verdicts.get(set_id(record))) else None


def columns_of(request: Request, model_admin: Any) -> Columns:
    fields = {field.name: field for field in model_admin.opts.fields}
    names = list(model_admin.get_list_display(request))
    if isinstance(model_admin, RecordAdmin):
        on_form = flatten_fieldsets(model_admin.get_fieldsets(request))
        names += [name for name in on_form if name in fields and not fields[name].is_relation]
    columns: Columns = {}
    for name in names:
        heading = capfirst(str(label_for_field(name, model_admin.model, model_admin)))
        cell = partial(_stored, fields[name]) if name in fields else partial(_shown, model_admin, name)
        columns.setdefault(heading, cell)
    return columns


def _stored(field: Field, record: Any) -> Any:
    value = getattr(record, field.name)
    if isinstance(field, JSONField):
        return json.dumps(value, ensure_ascii=False) if value else None
    return getattr(record, f"get_{field.name}_display")() if field.choices else value


def _shown(model_admin: Any, name: str, record: Any) -> Any:
    """Return a computed column's text, or the exact number that it is sorted by if it has one."""
    _, method, shown = lookup_field(name, record, model_admin)
    sorted_by = getattr(method, "admin_order_field", None)
    figure = at(sorted_by)(record) if isinstance(sorted_by, str) else None
    if isinstance(figure, float) or (sorted_by == name and figure is not None):
        return figure
    if isinstance(shown, SafeString):
        shown = "" if "<button" in shown else " ".join(unescape(strip_tags(_SIGN.sub(" ", shown))).split())
    return None if shown == NO_VALUE else shown
