"""Access that a lab has withdrawn, which must not come back when an earlier backup replaces that lab."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Model, QuerySet

from labsys.backup import tables
from specimens.models.access_changes import AccessChange
from specimens.models.credentials import SecondFactor
from specimens.models.people import Token, User
from specimens.services import people

REASON = "Had left before the command restore"


@dataclass(frozen=True)
class Withdrawals:
    leavers: list[str]
    revoked_at_by_digest: dict[str, datetime]
    recovery_digests_by_secret: dict[str, list[str]]


def read(since: datetime) -> Withdrawals:
    """Only a change after the backup counts, since the lab may be the older of the two."""
    changed = {pk for (pk,) in _rows(AccessChange.objects.filter(made_at__gte=since), "person")}
    return Withdrawals(
        [name for (name,) in _rows(User.objects.filter(pk__in=changed, is_active=False), "username")],
        dict(_rows(Token.objects.exclude(revoked_at=None), "digest", "revoked_at")),
        dict(_rows(SecondFactor.objects.filter(person__in=changed), "secret", "recovery_digests")),
    )


def repeat(withdrawn: Withdrawals) -> list[str]:
    """Withdraw the same in the restored lab. Return a line for each person and token that this affects."""
    notes = []
    for person in User.objects.filter(is_active=True, username__in=withdrawn.leavers):
        User.objects.filter(pk=person.pk).update(is_active=False)
        people.log(user=None, person=person, label="may sign in", old="yes", new="no", reason=REASON)
        notes.append(f"{person.username} has left since, and still may not sign in.")
    for token in Token.objects.filter(revoked_at=None, digest__in=withdrawn.revoked_at_by_digest):
        token.revoked_at = withdrawn.revoked_at_by_digest[token.digest]
        token.save()
        notes.append(f"The API token “{token}” of {token.user.username} stays revoked.")
    for secret, digests in withdrawn.recovery_digests_by_secret.items():
        SecondFactor.objects.filter(secret=secret).update(recovery_digests=digests)
    return notes


def _rows(records: QuerySet[Model], *columns: str) -> list[Any]:
    """The database may be empty, or of an earlier release, so only these columns are read."""
    is_there = records.model._meta.db_table in tables.names()
    return list(records.order_by().values_list(*columns)) if is_there else []
