"""Which person an account at the OpenID provider belongs to. Nothing here makes a person or gives a role."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from specimens.access import require_write
from specimens.models.credentials import ProviderAccount
from specimens.models.people import User
from specimens.services import people

LABEL = "account at the provider"


def is_linked(person: User) -> bool:
    return bool(settings.OIDC_ISSUER) and _accounts().filter(person=person).exists()


def owner_of(subject: str) -> User | None:
    account = _accounts().select_related("person").filter(subject=subject).first()
    return account.person if account else None


def link_by_address(*, subject: str, verified_address: str) -> User | None:
    """Link a new subject to the one person who has this address, unless they are linked already.

    Leavers count, or one could sign in as the successor who took over their address.
    """
    found = people.with_address(verified_address)
    if len(found) != 1 or not found[0].is_active or is_linked(found[0]):
        return None
    link(person=found[0], subject=subject, reason=f"By the verified address {verified_address}")
    return found[0]


@transaction.atomic
def link(*, person: User, subject: str, reason: str = "") -> None:
    people.lock(person)
    if owner := owner_of(subject):
        if owner == person:
            return
        raise ValidationError(f"That account at {settings.OIDC_NAME} belongs to someone else in this lab.")
    if is_linked(person):
        raise ValidationError(f"You are linked to another account at {settings.OIDC_NAME} already.")
    ProviderAccount.objects.create(person=person, issuer=settings.OIDC_ISSUER, subject=subject)
    people.log(user=person, person=person, label=LABEL, old="none", new=subject, reason=reason)


@transaction.atomic
def unlink(*, user: User, person: User) -> None:
    if user != person:
        require_write(user, person)
    people.lock(person)
    for account in _accounts().filter(person=person):
        account.delete()
        people.log(user=user, person=person, label=LABEL, old=account.subject, new="none")
        people.end_sessions(person)


def _accounts() -> QuerySet[ProviderAccount]:
    return ProviderAccount.objects.filter(issuer=settings.OIDC_ISSUER)
