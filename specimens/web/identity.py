"""Confirming that the person at the keyboard is the one who is signed in."""

from typing import Any

from django import forms
from django.contrib.auth import authenticate

from specimens.web.pages import Request


def confirms_sign_in(request: Request, password: str) -> bool:
    """A wrong password counts towards the lockout, as it does on the sign-in page."""
    return authenticate(request, username=request.user.get_username(), password=password) == request.user


class SignedForm(forms.Form):
    """A form that is valid only once its sender has confirmed their sign-in."""

    password = forms.CharField(
        label="Your password",
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
        error_messages={"required": "Enter your password, to confirm that this is you."},
    )

    def __init__(self, *args: Any, request: Request, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.request = request

    def clean_password(self) -> None:
        if not confirms_sign_in(self.request, self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password. Nothing was changed.")
