"""OpenID Connect, by Authlib: signing in, linking an account, and confirming in place of a password."""

import logging
import time
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from labsys.views.signin.login import complete_login, lock_out, next_url_of, refuse, signed_out_page
from specimens.services import provider_accounts
from specimens.web import identity
from specimens.web.pages import Request, show

log = logging.getLogger(__name__)
TIMEOUT_SECONDS = 10
CLOCK_SKEW_SECONDS = 60
# The provider must ask who is at the keyboard, though it may remember someone.
AFRESH = {"prompt": "login", "max_age": "0"}
Claims = dict[str, Any]


@never_cache
def provider_sign_in(request: Any) -> HttpResponse:
    return _leave(request, {"purpose": "sign in", "next": next_url_of(request)})


def provider_confirm(request: Request) -> HttpResponse:
    return _leave(
        request, {"purpose": "confirm", "person": request.user.pk, "left_at": time.time()}, **AFRESH
    )


def start_linking(request: Request) -> HttpResponse:
    return _leave(request, {"purpose": "link", "person": request.user.pk}, **AFRESH)


@never_cache
def provider_return(request: Any) -> HttpResponse:
    client = _client()
    stored = client.framework.get_state_data(request.session, request.GET.get("state"))
    # What one person began must not be finished for another, who has signed in on this device since.
    if not stored or stored["errand"].get("person") not in (None, request.user.pk):
        return refuse(request, "Please start again", "This sign-in was left too long, or is finished.")
    errand = stored["errand"]
    try:
        claims = _claims(client, request, errand["purpose"])
    except _failures() as error:
        return _failed(request, error)
    try:
        finish = {"sign in": _sign_in, "link": _link, "confirm": _confirm}[errand["purpose"]]
        return finish(request, claims, errand)
    except ValidationError as error:
        return signed_out_page(request, "Refused", " ".join(error.messages), HTTPStatus.FORBIDDEN)


def _sign_in(request: Any, claims: Claims, errand: dict[str, Any]) -> HttpResponse:
    person = provider_accounts.owner_of(claims["sub"])
    if not person and claims.get("email_verified") is True and claims.get("email"):
        person = provider_accounts.link_by_address(subject=claims["sub"], verified_address=claims["email"])
    if not (person and person.is_active):
        raise ValidationError(
            f"Your account at {settings.OIDC_NAME} is not linked to anyone who may sign in here. If you have "
            "a password, sign in with it and link the account under “Your sign-in”. Otherwise ask the lab's "
            "administrator."
        )
    return complete_login(request, person, errand["next"])


def _link(request: Request, claims: Claims, errand: dict[str, Any]) -> HttpResponse:
    provider_accounts.link(person=request.user, subject=claims["sub"])
    messages.success(request, f"You can now sign in with {settings.OIDC_NAME}.")
    return redirect("admin:own_sign_in")


def _confirm(request: Request, claims: Claims, errand: dict[str, Any]) -> HttpResponse:
    if provider_accounts.owner_of(claims["sub"]) != request.user:
        raise ValidationError(f"That account at {settings.OIDC_NAME} is not the one of {request.user}.")
    if (claims.get("auth_time") or 0) < errand["left_at"] - CLOCK_SKEW_SECONDS:
        raise ValidationError(
            f"{settings.OIDC_NAME} does not say that you signed in just now, so nothing is confirmed. "
            "The administrator can check it and the server's clock, or invite you to choose a password."
        )
    if paused := lock_out(request, request.user):
        return paused
    identity.note_confirmation(request)
    return show(request, "labsys/signed_in.html", "It is you")


def _leave(request: Any, errand: dict[str, Any], **parameters: str) -> HttpResponse:
    """Send the browser to the provider. The errand is kept with this trip's state, so tabs do not mix."""
    client, back = _client(), settings.SITE_URL + reverse("admin:provider_return")
    try:
        trip = client.create_authorization_url(back, **parameters)
    except _failures() as error:
        return _failed(request, error)
    client.save_authorize_data(request, redirect_uri=back, errand=errand, **trip)
    return redirect(trip["url"])


def _claims(client: Any, request: Any, purpose: str) -> Claims:
    """Authlib checks the state, and the ID token's signature, issuer, audience, nonce and expiry."""
    token = client.authorize_access_token(request)
    claims = token["userinfo"]
    if purpose != "sign in" or "email_verified" in claims or provider_accounts.owner_of(claims["sub"]):
        return claims
    details = client.userinfo(token=token)  # Some leave the address out of the ID token.
    return details if details["sub"] == claims["sub"] else claims


def _client() -> Any:
    if not settings.OIDC_ISSUER:
        raise Http404
    from authlib.integrations.django_client import OAuth  # Only a lab with a provider pays for its memory.

    return OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{settings.OIDC_ISSUER}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


def _failures() -> tuple[type[Exception], ...]:
    """A refusal, no connection, or an answer that is not OpenID's."""
    from authlib.common.errors import AuthlibBaseError

    return AuthlibBaseError, OSError, ValueError, KeyError, RuntimeError


def _failed(request: Any, error: Exception) -> HttpResponse:
    log.warning("Signing in at the OpenID provider failed: %r", error)
    why = f"{settings.OIDC_NAME} refused, or could not be reached. The server's log has the cause."
    return signed_out_page(request, "That did not work", why, HTTPStatus.BAD_GATEWAY)
