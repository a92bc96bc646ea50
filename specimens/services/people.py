"""Changing people and the members of projects, with an entry in the audit trail."""

from collections.abc import Iterable

from axes.utils import reset
from django.db import transaction
from django.utils import timezone

from specimens.access import require_write
from specimens.models.access_changes import AccessChange
from specimens.models.credentials import PasswordLink
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.text_keys import own_fields_of
from specimens.services.history import differences

UNRECORDED = ("id", "password", "last_login", "session_version")
RECORDED = [field for field in own_fields_of(User) if field.name not in UNRECORDED]


@transaction.atomic
def save(*, user: User, person: User, reason: str = "") -> User:
    require_write(user, person)
    stored = User.objects.select_for_update(no_key=True).filter(pk=person.pk).first()
    person.save()
    if stored and not (stored.is_active and person.is_active):
        # Someone who comes back must not bring back the programs that still hold their old tokens.
        person.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        end_sessions(person)
    if stored and (stored.email != person.email or not person.is_active):
        PasswordLink.objects.filter(person=person).delete()
    AccessChange.objects.bulk_create(
        AccessChange(person=person, reason=reason, made_by=user, **change._asdict())
        for change in differences(RECORDED, stored, person)
    )
    return person


def lock(person: User) -> User:
    """Return the person as stored. Changes to how they sign in then happen one after another."""
    return User.objects.select_for_update(no_key=True).get(pk=person.pk)


def log(*, user: User | None, person: User, label: str, old: str, new: str, reason: str = "") -> None:
    """`user` is None for a command, which anyone at the lab's computer can run."""
    AccessChange.objects.create(person=person, label=label, old=old, new=new, reason=reason, made_by=user)


def with_address(address: str) -> list[User]:
    """Only the case of ASCII letters is ignored: an address that merely looks alike is someone else's."""
    alike = User.objects.filter(email__iexact=address).exclude(email="")
    return [person for person in alike if person.email.encode().lower() == address.encode().lower()]


def end_sessions(person: User) -> None:
    person.session_version = lock(person).session_version + 1
    person.save(update_fields=["session_version"])


def lift_lock_out(person: User) -> None:
    reset(username=person.username)


@transaction.atomic
def set_password(*, user: User | None, person: User, password: str, reason: str = "") -> None:
    person.set_password(password)
    person.save(update_fields=["password"])
    log(user=user, person=person, label="password", old="old", new="new", reason=reason)
    PasswordLink.objects.filter(person=person).delete()
    lift_lock_out(person)


@transaction.atomic
def set_members(*, user: User, project: Project, members: Iterable[User], reason: str = "") -> None:
    require_write(user, project)
    before, after = set(project.members.all()), set(members)
    project.members.set(after)
    AccessChange.objects.bulk_create(
        AccessChange(
            person=person,
            label=f"member of {project.code}",
            old="yes" if person in before else "no",
            new="yes" if person in after else "no",
            reason=reason,
            made_by=user,
        )
        for person in before ^ after
    )
