"""Making and revoking API tokens."""

from functools import partial

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from specimens.services import tokens
from specimens.web.idempotency import is_repeat
from specimens.web.identity import SignedForm
from specimens.web.pages import Request, show

MADE_ALREADY = (
    "That token was made already, and is shown only once. If it is lost, revoke it and make another."
)


class TokenForm(forms.Form):
    name = forms.CharField(label="What will use it", max_length=100, help_text="Such as: logger of rig 4.")


class ManagersTokenForm(SignedForm, TokenForm):
    """A manager's token approves reports, so making one needs the confirmation that approving does."""

    field_order = ["name"]


def api_tokens(request: Request) -> HttpResponse:
    """The key is shown in the answer itself, so that it is never stored, not even in the session."""
    new_form = partial(ManagersTokenForm, request=request) if request.user.is_manager else TokenForm
    form, key = new_form(request.POST or None), None
    if form.is_valid():
        if is_repeat(request):
            messages.warning(request, MADE_ALREADY)
            return redirect(request.path)
        form, key = new_form(), tokens.issue(user=request.user, name=form.cleaned_data["name"])
    listed = tokens.revocable_by(request.user)
    return show(request, "specimens/tokens.html", "API tokens", form=form, key=key, tokens=listed)


def revoke_token(request: Request, pk: int) -> HttpResponse:
    if tokens.revoke(user=request.user, token_id=pk):
        messages.success(request, "The token is revoked. Whatever used it is refused from now on.")
    else:
        messages.warning(request, "You have no such token. It may have been revoked already.")
    return redirect("admin:api_tokens")
