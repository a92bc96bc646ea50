"""Changing people and the members of projects, with an entry in the audit trail."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from specimens.access import require_write
from specimens.models.access_changes import AccessChange
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.text_keys import own_fields_of
from specimens.services.history import differences

RECORDED = [field for field in own_fields_of(User) if field.name not in ("id", "password", "last_login")]


@transaction.atomic
def save(*, user: User, person: User, reason: str = "") -> User:
    require_write(user, person)
    stored = User.objects.select_for_update(no_key=True).filter(pk=person.pk).first()
    person.save()
    if stored and not (stored.is_active and person.is_active):
        # Someone who comes back must not bring back the programs that still hold their old tokens.
        person.tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
    AccessChange.objects.bulk_create(
        AccessChange(person=person, reason=reason, made_by=user, **change._asdict())
        for change in differences(RECORDED, stored, person)
    )
    return person


@contextmanager
def log_password_change(*, user: User, person_id: int) -> Iterator[None]:
    """Wrap one of Django's password forms, and log that the password changed."""
    stored = User.objects.filter(pk=person_id).values_list("password", flat=True)
    with transaction.atomic():
        before = stored.first()
        yield
        if stored.first() != before:
            AccessChange.objects.create(
                person_id=person_id, label="password", old="old", new="new", made_by=user
            )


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
