"""The pages on which people look after their own second factor, and their account at the provider."""

from typing import Any

import pyotp
import segno
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect

from labsys.views.signin import provider
from labsys.views.signin.login import CodeForm, next_url_of
from specimens.models.credentials import SecondFactor
from specimens.models.projects import Lab
from specimens.services import provider_accounts, second_factors
from specimens.web.forms import errors_on
from specimens.web.idempotency import is_repeat
from specimens.web.identity import SignedForm
from specimens.web.pages import Request, lab_of, show

NEW_SECRET = "new_second_factor"


class SetUpForm(SignedForm, CodeForm):
    pass


class ChangeForm(SignedForm):
    action = forms.ChoiceField(choices=[(name, name) for name in ("renew", "remove", "link", "unlink")])


def own_sign_in(request: Request) -> HttpResponse:
    if request.POST and is_repeat(request):
        messages.warning(
            request, "That form was sent before. If your recovery codes are lost, make new ones."
        )
        return redirect(request.path)
    user, form = request.user, ChangeForm(request.POST or None, request=request)
    if form.is_valid():
        with errors_on(form, atomic=False):
            return _change(request, form.cleaned_data["action"])
    factor = SecondFactor.objects.filter(person=user).first()
    return show(
        request,
        "labsys/signin/own.html",
        "Your sign-in",
        form=form,
        has_factor=bool(factor),
        codes_left=len(factor.recovery_digests) if factor else 0,
        is_required=second_factors.is_required(user, lab_of(request)),
        provider=settings.OIDC_ISSUER and settings.OIDC_NAME,
        is_linked=provider_accounts.is_linked(user),
    )


def set_up_second_factor(request: Request) -> HttpResponse:
    user = request.user
    if second_factors.is_set_up(user):
        return HttpResponseRedirect(next_url_of(request))
    secret = request.session.setdefault(NEW_SECRET, pyotp.random_base32())
    form = SetUpForm(request.POST or None, request=request)
    if form.is_valid():
        with errors_on(form, atomic=False):
            codes = second_factors.set_up(user=user, secret=secret, code=form.cleaned_data["code"])
            del request.session[NEW_SECRET]
            update_session_auth_hash(request, user)
            return _show_codes(request, codes)
    issuer = f"labsys {Lab.get().name}".replace(":", " ").strip()  # A colon would end the name in the app.
    qr_code = segno.make_qr(pyotp.TOTP(secret, name=user.username, issuer=issuer).provisioning_uri())
    return show(
        request,
        "labsys/signin/set_up.html",
        "Set up your second factor",
        form=form,
        secret=secret,
        qr_code=qr_code.svg_data_uri(scale=5, light="white"),
        is_required=second_factors.is_required(user, lab_of(request)),
    )


def _change(request: Request, action: str) -> HttpResponse:
    user = request.user
    if action == "renew":
        return _show_codes(request, second_factors.renew_recovery_codes(user=user))
    if action == "link":
        return provider.start_linking(request)
    if action == "remove":
        second_factors.remove(user=user, person=user)
        messages.success(request, "Your second factor is removed.")
    elif user.has_usable_password():
        provider_accounts.unlink(user=user, person=user)
        messages.success(request, f"Your account at {settings.OIDC_NAME} is unlinked.")
    else:
        raise forms.ValidationError("You have no password, so you could not sign in any more.")
    update_session_auth_hash(request, user)
    return redirect(request.path)


def _show_codes(request: Any, codes: list[str]) -> HttpResponse:
    """They are shown in the answer itself, so that they are never stored, not even in the session."""
    return show(
        request, "labsys/signin/codes.html", "Your recovery codes", codes=codes, next=next_url_of(request)
    )
