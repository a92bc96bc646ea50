"""What the lab's forms share."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db import transaction

from specimens.access import visible
from specimens.models.people import User
from specimens.services.refusals import faults_of


def scope_choices(fields: Mapping[str, forms.Field], user: User) -> None:
    """Offer in each drop-down only what this person may see."""
    for field in fields.values():
        if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
            field.queryset &= visible(user, field.queryset.model)


def send_back(form: Any, name: str, value: Any) -> None:
    """Give a submitted form's field another value, for when the form is shown again."""
    form.data = form.data.copy()
    form.data[form.add_prefix(name)] = value


class ScopedForm(forms.BaseForm):
    """Mix into a form to give it its `user`, and scoped drop-downs."""

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        scope_choices(self.fields, user)


@contextmanager
def errors_on(form: forms.BaseForm, renamed: Mapping[str, str] | None = None) -> Iterator[None]:
    """Call services in one transaction. What they refuse appears beside its field, and nothing is stored."""
    with refusal_on(form, renamed), transaction.atomic():
        yield


@contextmanager
def refusal_on(form: forms.BaseForm, renamed: Mapping[str, str] | None = None) -> Iterator[None]:
    """`errors_on` for a single service, which keeps its own transaction short."""
    try:
        yield
    except ValidationError as error:
        for name, message in faults_of(error):
            name = (renamed or {}).get(name, name)
            form.add_error(name if name in form.fields else None, message)
