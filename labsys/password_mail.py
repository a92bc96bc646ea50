"""Mailing the links by which people choose a password."""

from django.conf import settings
from django.core.mail import get_connection, send_mail
from django.template.loader import render_to_string

from labsys.reports.mailing import why_mail_is_off
from specimens.jobqueue.leases import Lease
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.services import password_links

TIMEOUT_SECONDS = 10  # A page, or the queue of forecasts, waits meanwhile.


def url_of(key: str) -> str:
    """Never from a request's Host header, which its sender chooses. A worker cannot call `reverse`."""
    return f"{settings.SITE_URL}/admin/password/{key}/"


def why_links_are_not_mailed() -> str:
    return why_mail_is_off() or ("" if settings.SITE_URL else "The lab's address, LABSYS_URL, is not set.")


def send_invitation(*, user: User, person: User, key: str) -> None:
    context = {
        "user": user,
        "person": person,
        "url": url_of(key),
        "days": password_links.INVITATION_LASTS.days,
    }
    _send(person.email, "choose your password", "invitation.txt", context)


def answer_reset(lease: Lease) -> None:
    """Send one mail for all who share the address, and none if nobody has it."""
    asked = password_links.unanswered().filter(pk__in=lease.subjects)
    for request in asked:
        with lease.holding():
            keys = password_links.issue_resets(request.address)
        if keys:
            links = [(person, url_of(key)) for person, key in keys.items()]
            _send(links[0][0].email, "your forgotten password", "reset.txt", {"links": links})
    with lease.finishing():
        asked.update(is_answered=True)


def _send(address: str, subject: str, template: str, context: dict[str, object]) -> None:
    body = render_to_string(f"labsys/signin/{template}", context | {"lab": Lab.get()})
    send_mail(f"labsys: {subject}", body, None, [address], connection=get_connection(timeout=TIMEOUT_SECONDS))
