"""Confirming that the person at the keyboard is the one who is signed in."""

import time
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import authenticate

from specimens.services import provider_accounts
from specimens.web.pages import Request

CONFIRMED_AT = "confirmed_at_provider"
CONFIRMATION_LASTS_SECONDS = 300


def note_confirmation(request: Request) -> None:
    """Note that they have just signed in afresh at the provider, which stands for their password once."""
    request.session[CONFIRMED_AT] = time.time()


def confirms_sign_in(request: Request, password: str) -> bool:
    """A wrong password counts towards the lockout, as it does on the sign-in page."""
    if 0 <= time.time() - request.session.pop(CONFIRMED_AT, 0) < CONFIRMATION_LASTS_SECONDS:
        return True
    name = request.user.get_username()
    return bool(password) and authenticate(request, username=name, password=password) == request.user


class ConfirmationInput(forms.PasswordInput):
    """The box for a password, the link to the provider, or both."""

    template_name = "specimens/widgets/confirmation.html"
    has_password, provider = True, ""

    def get_context(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        ways = {"has_password": self.has_password, "provider": self.provider}
        return super().get_context(*args, **kwargs) | ways


class SignedForm(forms.Form):
    """A form that is valid only once its sender has confirmed their sign-in."""

    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=ConfirmationInput({"autocomplete": "current-password"}),
        error_messages={"required": "Enter your password, to confirm that this is you."},
    )

    def __init__(self, *args: Any, request: Request, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request
        if provider_accounts.is_linked(request.user):
            field = self.fields["password"]
            field.required, field.widget.provider = False, settings.OIDC_NAME
            if not request.user.has_usable_password():
                field.label, field.widget.has_password = "First show that this is you", False

    def clean_password(self) -> None:
        password = self.cleaned_data["password"]
        if confirms_sign_in(self.request, password):
            return
        if password:
            raise forms.ValidationError("That is not your password. Nothing was changed.")
        raise forms.ValidationError(
            f"First confirm with {settings.OIDC_NAME} that this is you. Nothing was changed."
        )
