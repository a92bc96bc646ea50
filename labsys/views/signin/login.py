"""The sign-in page, and what follows every way of signing in: the lock-out and the second factor."""

import time
from http import HTTPStatus
from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from axes.helpers import get_lockout_response
from django import forms
from django.conf import settings
from django.contrib import auth
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.views import LoginView, RedirectURLMixin
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from specimens.models.people import User
from specimens.services import second_factors

BACKEND = "django.contrib.auth.backends.ModelBackend"
AWAITS_CODE = "awaits_code"
CODE_WITHIN_SECONDS = 600


class SignInForm(AdminAuthenticationForm):
    error_messages = AdminAuthenticationForm.error_messages | {
        "invalid_login": "Wrong user name or password."
    }


class CodeForm(forms.Form):
    code = forms.CharField(max_length=40, widget=forms.TextInput({"autocomplete": "one-time-code"}))


class SignInView(LoginView):
    form_class = SignInForm
    template_name = "labsys/signin/login.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        provider = settings.OIDC_ISSUER and settings.OIDC_NAME
        return super().get_context_data(provider=provider, own_url=settings.SITE_URL, **context)

    def form_valid(self, form: Any) -> HttpResponse:
        return complete_login(self.request, form.get_user(), self.get_success_url())


def complete_login(request: Any, person: User, next_url: str) -> HttpResponse:
    """Sign in someone who has shown who they are. With a second factor, that waits for its code."""
    if paused := lock_out(request, person):
        return paused
    if not second_factors.is_set_up(person):
        return _start_session(request, person, next_url)
    request.session.cycle_key()
    request.session[AWAITS_CODE] = {
        "person": person.pk,
        "hash": person.get_session_auth_hash(),
        "until": time.time() + CODE_WITHIN_SECONDS,
        "next": next_url,
    }
    return redirect("admin:enter_code")


@never_cache
def enter_code(request: Any) -> HttpResponse:
    if not (person := _awaited(request)):
        return refuse(request, "Please sign in again", "This sign-in was left too long, or is finished.")
    form = CodeForm(request.POST or None)
    if form.is_valid():
        if paused := lock_out(request, person):
            return paused
        if second_factors.use_code(person=person, code=form.cleaned_data["code"]):
            return _start_session(request, person, request.session.pop(AWAITS_CODE)["next"])
        # django-axes counts it like a wrong password.
        auth.user_login_failed.send(__name__, credentials={"username": person.username}, request=request)
        form.add_error("code", second_factors.WRONG_CODE)
    form.fields["code"].widget.attrs["autofocus"] = True
    intro = "Enter the code from your authenticator app, or one of your recovery codes."
    return signed_out_page(request, "Your second factor", intro, form=form, verb="Log in")


def next_url_of(request: Any) -> str:
    """Return the request's `next` if it is a page of this site, or else the home page."""
    view: Any = RedirectURLMixin()
    view.request, view.next_page = request, "admin:index"
    return view.get_success_url()


def signed_out_page(
    request: Any, title: str, intro: str, status: int = HTTPStatus.OK, **context: Any
) -> HttpResponse:
    """Render a page for someone who is not signed in. The context may hold a `form`, and its `verb`."""
    return render(
        request, "labsys/signin/signed_out.html", {"title": title, "intro": intro, **context}, status=status
    )


def refuse(request: Any, title: str, why: str) -> HttpResponse:
    return signed_out_page(request, title, why, HTTPStatus.BAD_REQUEST)


def _start_session(request: Any, person: User, next_url: str) -> HttpResponse:
    auth.login(request, person, BACKEND)
    return HttpResponseRedirect(next_url)  # `redirect` would take a bare word for the name of a route.


def _awaited(request: Any) -> User | None:
    """Return whose code is awaited, unless they have left or their password has changed meanwhile."""
    awaited = request.session.get(AWAITS_CODE)
    if not awaited or awaited["until"] < time.time():
        return None
    person = User.objects.filter(pk=awaited["person"], is_active=True).first()
    return person if person and person.get_session_auth_hash() == awaited["hash"] else None


def lock_out(request: Any, person: User) -> HttpResponse | None:
    """Return the page that says so, if this person is locked out at this address."""
    credentials = {"username": person.username}
    if AxesProxyHandler.is_allowed(request, credentials):
        return None
    return get_lockout_response(request, credentials=credentials)
