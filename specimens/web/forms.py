"""Base classes and helpers for forms."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest

from specimens.access import visible
from specimens.models.people import User
from specimens.services.errors import field_errors
from specimens.services.file_questions import LEAVE_OUT, Answer, Question, choices_in_words


def scope_choices(fields: Mapping[str, forms.Field], user: User) -> None:
    """Offer in each drop-down only what this person may see."""
    for field in fields.values():
        if isinstance(field, forms.ModelChoiceField) and field.queryset is not None:
            field.queryset &= visible(user, field.queryset.model)


def set_bound_value(form: Any, name: str, value: Any) -> None:
    """Give a submitted form's field another value, for when the form is shown again."""
    form.data = form.data.copy()
    form.data[form.add_prefix(name)] = value


class ConfirmingForm(forms.Form):
    """A form that warns once about an implausible value. Sending it again unchanged confirms the value."""

    questioned = forms.CharField(widget=forms.HiddenInput, required=False)
    question = ""

    def accepts(self, *warnings: str, about: str = "") -> bool:
        """Return whether there are no warnings, or the person has confirmed them.

        A confirmation holds only for what it was `about`, which by default is the text of the warnings.
        """
        question = " ".join(filter(None, warnings))
        if question and self.cleaned_data["questioned"] != (about or question):
            self.question = question
            set_bound_value(self, "questioned", about or question)
        return not self.question

    def confirm(self, *warnings: str, about: str = "") -> None:
        """Raise ValidationError unless `accepts`. Inside `errors_on`, this rolls back what was stored."""
        if not self.accepts(*warnings, about=about):
            raise ValidationError([])  # The question is shown in place of an error.


class ScopedForm(forms.BaseForm):
    """Mix into a form to give it its `user`, and scoped drop-downs."""

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        scope_choices(self.fields, user)


@contextmanager
def errors_on(
    form: forms.BaseForm, renamed: dict[str, str] | None = None, atomic: bool = True
) -> Iterator[None]:
    """Call services in one transaction. A ValidationError rolls it back, and is shown on the form.

    Pass `atomic=False` for a single service that keeps its own transactions short.
    """
    try:
        with transaction.atomic() if atomic else nullcontext():
            yield
    except ValidationError as error:
        for name, message in field_errors(error):
            name = (renamed or {}).get(name, name)
            form.add_error(name if name in form.fields else None, message)


@contextmanager
def errors_as_message(request: HttpRequest) -> Iterator[None]:
    """Show a service's ValidationError as a message, for a button that has no form to show it on."""
    try:
        yield
    except ValidationError as error:
        messages.error(request, " ".join(error.messages))


class QuestionForm(forms.Form):
    def __init__(self, *args: Any, question: Question, may_leave_out: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.question = question
        self.column = question.get("column") if may_leave_out else None
        if not question["choices"]:
            self.fields["choice"] = forms.CharField(label=question["text"], max_length=100)
            return
        words = choices_in_words(question["option"])
        choices = {"": "–"} | {choice: words.get(choice, choice) for choice in question["choices"]}
        if self.column:
            choices[LEAVE_OUT] = "Leave this column out"
        self.fields["choice"] = forms.ChoiceField(label=question["text"], choices=choices)

    def answer(self) -> Answer:
        question = self.question
        if self.column and self.cleaned_data["choice"] == LEAVE_OUT:
            return Answer(option=LEAVE_OUT, subject=self.column, choice="yes")
        return Answer(
            option=question["option"], subject=question["subject"], choice=self.cleaned_data["choice"]
        )
