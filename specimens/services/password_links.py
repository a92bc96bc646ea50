"""Links by which people choose their own password: invitations, and resets of a forgotten one."""

import secrets
from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from specimens.access import require_write
from specimens.jobqueue import outbox
from specimens.models.credentials import PasswordLink, ResetRequest
from specimens.models.people import Token, User
from specimens.services import people

INVITATION_LASTS = timedelta(days=7)
RESET_LASTS = timedelta(hours=1)
RESETS_FOR_AN_ADDRESS = 3
RESETS_FROM_A_VISITOR = 20  # A whole lab may share one IP address.


@transaction.atomic
def invite(*, user: User, person: User, how: str) -> str:
    """Withdraw the person's earlier links, and return the key of a new one."""
    require_write(user, person)
    if not people.lock(person).is_active:
        raise ValidationError(f"{person} may not sign in, so they cannot be invited.")
    person.password_links.all().delete()
    people.log(user=user, person=person, label="invitation", old="", new=how)
    return _issue(person, INVITATION_LASTS, is_invitation=True)


@transaction.atomic
def ask_for_reset(*, address: str, ip_address: str) -> bool:
    """Store the request for a worker, and return False if there have been too many in the last hour.

    Nobody is looked up here, so neither the answer nor its time tells who has an account.
    """
    ResetRequest.objects.filter(asked_at__lt=timezone.now() - RESET_LASTS).delete()
    if (
        ResetRequest.objects.filter(address__iexact=address).count() >= RESETS_FOR_AN_ADDRESS
        or ResetRequest.objects.filter(ip_address=ip_address).count() >= RESETS_FROM_A_VISITOR
    ):
        return False
    ResetRequest.objects.create(address=address, ip_address=ip_address)
    outbox.changed(ResetRequest)
    return True


def unanswered() -> QuerySet[ResetRequest]:
    return ResetRequest.objects.filter(is_answered=False, asked_at__gte=timezone.now() - RESET_LASTS)


def issue_resets(address: str) -> dict[User, str]:
    """Return a key for each person with this address and a password.

    Someone who has only the provider must not get past it by giving themselves a password.
    """
    return {
        person: _issue(person, RESET_LASTS, is_invitation=False)
        for person in people.with_address(address)
        if person.is_active and person.has_usable_password()
    }


def live() -> QuerySet[PasswordLink]:
    return PasswordLink.objects.filter(expires_at__gt=timezone.now(), person__is_active=True)


def find(key: str) -> PasswordLink | None:
    return live().select_related("person").filter(digest=Token.digest_of(key)).first()


@transaction.atomic
def use(*, link: PasswordLink, password: str) -> bool:
    """Set the password, and return False if the link has been used or withdrawn meanwhile."""
    person = people.lock(link.person)
    if not live().filter(pk=link.pk).exists():
        return False
    reason = "By an invitation" if link.is_invitation else "By a link for a forgotten password"
    people.set_password(user=person, person=person, password=password, reason=reason)
    return True


def _issue(person: User, lasts: timedelta, *, is_invitation: bool) -> str:
    key, now = secrets.token_hex(20), timezone.now()
    PasswordLink.objects.filter(expires_at__lt=now).delete()
    PasswordLink.objects.create(
        person=person, digest=Token.digest_of(key), expires_at=now + lasts, is_invitation=is_invitation
    )
    return key
