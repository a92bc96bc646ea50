"""The page on which an administrator invites someone, or helps them back in."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect

from labsys import password_mail
from specimens.access import visible_or_404
from specimens.models.people import User
from specimens.services import password_links, provider_accounts, second_factors
from specimens.web.forms import errors_as_message
from specimens.web.idempotency import is_repeat
from specimens.web.pages import Request, show


def person_sign_in(request: Request, pk: int) -> HttpResponse:
    person = visible_or_404(request.user, User, pk)
    if person == request.user:  # That page asks for the password.
        return redirect("admin:own_sign_in")
    link = ""
    if request.method == "POST":
        with errors_as_message(request):
            link = _act(request, person, request.POST.get("action", ""))
        if not link:
            return redirect(request.path)
    return show(
        request,
        "labsys/signin/person.html",
        f"How {person} signs in",
        person=person,
        link=link,
        invitation=password_links.live().filter(person=person, is_invitation=True).first(),
        why_no_mail=_why_no_mail(person),
        has_factor=second_factors.is_set_up(person),
        provider=settings.OIDC_ISSUER and settings.OIDC_NAME,
        is_linked=provider_accounts.is_linked(person),
    )


def _act(request: Request, person: User, action: str) -> str:
    """Return a link if there is one to hand over. It is shown in the answer itself, and never stored."""
    if is_repeat(request):
        messages.warning(
            request, "That was done already. A link is shown only once: if it is lost, make another."
        )
    elif action == "mail":
        return _mail_invitation(request, person)
    elif action == "show":
        key = password_links.invite(user=request.user, person=person, how="to hand over")
        return request.build_absolute_uri(password_mail.url_of(key))  # A bare path without LABSYS_URL.
    elif action == "reset":
        second_factors.remove(user=request.user, person=person)
        messages.success(request, f"{person} has no second factor now.")
    elif action == "unlink":
        provider_accounts.unlink(user=request.user, person=person)
        messages.success(request, f"{person} is no longer linked to an account at {settings.OIDC_NAME}.")
    return ""


def _mail_invitation(request: Request, person: User) -> str:
    """Send it now, and not by a worker, so that the administrator learns of a failure and gets the link."""
    if why := _why_no_mail(person):
        raise ValidationError(why)
    key = password_links.invite(user=request.user, person=person, how=f"for {person.email}")
    try:
        password_mail.send_invitation(user=request.user, person=person, key=key)
    except (OSError, ValueError) as error:
        messages.error(request, f"The invitation could not be mailed: {error}. Hand the link over yourself.")
        return password_mail.url_of(key)
    messages.success(request, f"The invitation is on its way to {person.email}.")
    return ""


def _why_no_mail(person: User) -> str:
    return password_mail.why_links_are_not_mailed() or (
        "" if person.email else "They have no e-mail address."
    )
