"""The field, form and view that ask for the reason of a change, a void or an undo."""

from collections.abc import Callable
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from rest_framework import serializers

from specimens.models.climate import Room
from specimens.models.specimens import Specimen
from specimens.web.forms import errors_on
from specimens.web.idempotency import idempotent
from specimens.web.pages import Request, show

MAX_REASON_LENGTH = 500


class ReasonField(forms.CharField):
    def __init__(self, label: str = "Reason", **options: Any) -> None:
        widget = forms.TextInput({"size": 50})
        super().__init__(label=label, max_length=MAX_REASON_LENGTH, widget=widget, **options)


class ReasonForm(forms.Form):
    reason = ReasonField()


class ReasonSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=MAX_REASON_LENGTH)


def ask_reason(
    request: Request,
    service: Callable[..., None],
    *,
    title: str,
    done: str,
    back: Room | Specimen,
    template: str = "specimens/form.html",
    **context: Any,
) -> HttpResponse:
    """A page that asks for a reason, and calls `service` with it. The title's first word is its button."""

    @idempotent
    def view(request: Request) -> HttpResponse:
        form = ReasonForm(request.POST or None)
        if form.is_valid():
            with errors_on(form):
                service(user=request.user, reason=form.cleaned_data["reason"])
                messages.success(request, done)
                return redirect(back)
        return show(request, template, title, form=form, verb=title.split()[0], back=back, **context)

    return cast(HttpResponse, view(request))
