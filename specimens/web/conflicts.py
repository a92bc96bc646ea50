"""Edit conflicts: a three-way merge of a form as it was opened, as it was sent, and as it is stored now."""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils import timezone

from specimens.formatting import NO_VALUE, moment
from specimens.models.base import Record
from specimens.services import records


def merged(opened: Mapping[str, Any], mine: Mapping[str, Any], theirs: Mapping[str, Any]) -> dict[str, Any]:
    """For each key, my value if I changed it and theirs if I did not. A key can be added or removed too."""
    chosen = {
        key: (theirs if mine.get(key) == opened.get(key) else mine).get(key) for key in {**theirs, **mine}
    }
    return {key: value for key, value in chosen.items() if value is not None}


class EditForm(forms.Form):
    """The base of every form that changes stored values. Build it with those values as its `initial`.

    It carries the values that it was opened with, so the check covers whatever it shows, in any table. If
    they have changed since, it is invalid, and comes back with both people's changes, to be saved again.
    """

    opened = forms.CharField(widget=forms.HiddenInput, required=False)

    def edited_records(self) -> list[Record]:
        """Return the edited records. Their history says who made the other change."""
        return []

    def conflict_heading(self) -> str:
        latest = max(self.edited_records(), key=lambda one: one.history.latest().history_date, default=None)
        return records.who_changed(latest) if latest else "Someone changed this after you had opened it."

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        if field_name == "opened":
            return json.dumps(self.stored_values())
        return super().get_initial_for_field(field, field_name)

    def stored_values(self) -> dict[str, Any]:
        return {box.name: _form_value(box.field, box.initial) for box in self._editable()}

    def opened_values(self) -> dict[str, Any]:
        """Return the values that the form was opened with. A field that it lacked counts as unchanged."""
        stored = self.stored_values()
        with suppress(TypeError, ValueError):
            return stored | json.loads(self["opened"].data)
        return stored

    def full_clean(self) -> None:
        changes = self._merge() if self.is_bound else []
        super().full_clean()
        if changes:
            advice = "The form now holds their changes and yours. Check it, and save again."
            self.add_error(None, f"{self.conflict_heading()} Changed: {'; '.join(changes)}. {advice}")

    def _editable(self) -> list[forms.BoundField]:
        return [self[name] for name, field in self.fields.items() if name != "opened" and not field.disabled]

    def _merge(self) -> list[str]:
        """Take the other person's changes into the form's data, and describe each."""
        opened, stored = self.opened_values(), self.stored_values()
        changed = [box for box in self._editable() if opened[box.name] != stored[box.name]]
        if not changed:
            return []
        data: Any = self.data
        assert isinstance(data, QueryDict)
        self.data = data = data.copy()
        data[self["opened"].html_name] = json.dumps(stored)
        changes = []
        for box in changed:
            old, mine, new = opened[box.name], _sent(box), stored[box.name]
            changes.append(_describe_change(box, old, new))
            if isinstance(new, list):
                data.setlist(
                    box.html_name, [*merged(*(dict.fromkeys(one, True) for one in (old, mine, new)))]
                )
            elif mine == old:
                data[box.html_name] = new
            elif mine != new and not box.is_hidden:
                changes[-1] += f" (yours, {_as_text(box, mine)}, would replace that)"
        return changes


def _form_value(field: forms.Field, value: Any) -> str | list[str]:
    """Return a value as a browser would send it."""
    value = field.prepare_value(value)
    if isinstance(field, forms.BooleanField):
        return "on" if value else ""
    if isinstance(field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField):
        return sorted(map(str, value or ()))
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(timespec="seconds")
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _sent(box: forms.BoundField) -> str | list[str]:
    """Return the submitted value in normal form, so that 30,10 is no change from 30.1."""
    with suppress(ValidationError):
        return _form_value(box.field, box.field.to_python(box.data))
    return box.data


def _describe_change(box: forms.BoundField, old: Any, new: Any) -> str:
    if isinstance(new, list):
        added = [f"{_as_text(box, key)} added" for key in new if key not in old]
        removed = [f"{_as_text(box, key)} removed" for key in old if key not in new]
        return f"{box.label}: {', '.join(added + removed)}"
    return f"{box.label} from {_as_text(box, old)} to {_as_text(box, new)}"


def _as_text(box: forms.BoundField, value: Any) -> str:
    field = box.field
    if isinstance(field, forms.BooleanField):
        return "yes" if value else "no"
    if not value:
        return NO_VALUE
    if isinstance(field, forms.ChoiceField):
        choices: Any = field.choices
        return next((str(label) for key, label in choices if str(key) == value), "one no longer offered")
    with suppress(ValidationError):
        if isinstance(when := field.to_python(value), datetime):
            return moment(when)
    return str(value)
