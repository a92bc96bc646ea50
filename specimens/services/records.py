"""Creating, changing and deleting any record: permission, validation, history and owed work."""

from collections.abc import Sequence
from typing import Any, TypeVar

from django.core.exceptions import ValidationError
from django.db import IntegrityError, models, transaction
from django.db.models import F, Q, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete
from django.utils import timezone
from simple_history.utils import bulk_create_with_history

from specimens.access import require_write, visible
from specimens.formatting import moment
from specimens.jobqueue import outbox
from specimens.models.base import Record
from specimens.models.files import StoredFile
from specimens.models.people import User
from specimens.models.specimens import Specimen
from specimens.services import history

R = TypeVar("R", bound=Record)


class Conflict(ValidationError):
    """The record has changed since it was read. The API answers this with 409."""


@transaction.atomic
def save(*, user: User, record: R, reason: str = "") -> R:
    """Store a new or changed record. `record.version` is the version that the change was made to."""
    stored = None if record._state.adding else lock_unchanged(record)
    if stored:
        require_write(user, stored)
    _require_visible_choices(user, record, stored)
    record.full_clean(
        exclude=[field.name for field in record._meta.fields if not field.editable and field.null]
    )
    require_write(user, record)
    for name in record.derived if stored else ():
        setattr(record, name, getattr(stored, name))
    for needed in record.saved_before():
        save(user=user, record=needed, reason=reason)
    record.version += 1
    _set_history_author(record, user, reason)
    try:
        record.save()
    except IntegrityError as error:
        raise Conflict(f"Someone else has just saved such a {record._meta.verbose_name}.") from error
    record.after_save()
    outbox.changed(type(record))
    if affected := record.affected_specimens():
        mark_changed(affected)
    for other in record.saved_after() if stored else ():
        save(user=user, record=other, reason=reason)
    return record


def create_all(*, user: User, model: type[R], new: Sequence[R]) -> None:
    """Store new records in bulk, with their history. Call it within a transaction.

    Constraints are left to the database, which raises IntegrityError. `after_save` and `mark_changed` are
    left to the caller.
    """
    links = [field for field in model._meta.fields if isinstance(field, models.ForeignKey)]
    unchecked = [field.name for field in model._meta.fields if field in links or not field.editable]
    for record in new:
        record.clean_fields(exclude=unchecked)
        record.clean()
        require_write(user, record)
        record.version = 1
    for field in () if user.is_manager else links:
        chosen = {field.value_from_object(record) for record in new} - {None}
        if visible(user, field.related_model).filter(pk__in=chosen).count() != len(chosen):
            raise ValidationError({field.name: f"There is no such {field.verbose_name} in your projects."})
    bulk_create_with_history(new, model, default_user=user)
    outbox.changed(model)


@transaction.atomic
def delete(*, user: User, record: Record, reason: str = "") -> None:
    require_write(user, record)
    if holders := protected_by(record):
        raise Conflict(f"This {record._meta.verbose_name} has {' and '.join(holders)}, so it is kept.")
    if affected := record.affected_specimens():
        mark_changed(affected)
    _set_history_author(record, user, reason)
    record.delete()
    for needless in record.deleted_after():
        delete(user=user, record=needless, reason=reason)


def require_reason(reason: str) -> None:
    if not reason.strip():
        raise ValidationError({"reason": "Give a reason."})


def protected_by(record: models.Model) -> list[str]:
    """Name the models whose rows protect this record from deletion, without loading those rows."""
    holders = set()
    relation: Any
    for relation in get_candidate_relations_to_delete(record._meta):
        model, link = relation.related_model, relation.remote_field
        rows = model._base_manager.filter(**{link.name: record})
        if relation.on_delete is models.PROTECT and rows.exists():
            holders.add(str(model._meta.verbose_name_plural))
        elif relation.on_delete is models.CASCADE:
            holders.update(holder for row in rows for holder in protected_by(row))
    return sorted(holders)


def lock(model: type[R], pk: int) -> R:
    """Lock a record until the transaction ends, and return it as it is stored now."""
    return model._default_manager.select_for_update(no_key=True).get(pk=pk)


def lock_unchanged(record: R) -> R:
    """Lock and return the stored row. Raise Conflict if it has changed since `record` was read."""
    stored = (
        type(record)._default_manager.select_for_update(no_key=True).filter(pk=record.pk).order_by().first()
    )
    if stored is None:
        raise Conflict(f"This {record._meta.verbose_name} has been deleted.")
    require_version(stored, record.version)
    return stored


def require_version(stored: Record, version: int) -> None:
    """Raise a Conflict that says who changed what, if the record is no longer at this version."""
    if stored.version == version:
        return
    # Only labels are named, since an old value may name a project that the reader is not a member of.
    opened, latest = stored.history.filter(version=version).first(), stored.history.latest()
    changes = history.change_between(opened, latest, history.RecordCache()).fields if opened else []
    labels = f" Changed: {', '.join(change.label for change in changes)}." if changes else ""
    raise Conflict(who_changed(stored) + labels)


def who_changed(record: Record) -> str:
    change = record.history.latest()
    who, when = change.history_user or "Someone", moment(change.history_date)
    return f"{who} changed this {record._meta.verbose_name} on {when}, after you had opened it."


def mark_changed(specimens: Q) -> None:
    """Raise the data version of these specimens, and tell the workers that what follows from them is owed."""
    Specimen.objects.filter(pk__in=_for_update(specimens).values("pk")).update(
        data_version=F("data_version") + 1, changed_at=timezone.now()
    )
    outbox.changed(Specimen)


def lock_specimens(specimens: Q) -> dict[int, Specimen]:
    """Lock these specimens and return them by id. Every change to plans or results starts with this."""
    # Not joined: PostgreSQL would give the set as it was before the wait.
    return {specimen.pk: specimen for specimen in _for_update(specimens).prefetch_related("set")}


def _for_update(specimens: Q) -> QuerySet[Specimen]:
    """Select for update in order of id, so that two writers cannot deadlock."""
    return Specimen.objects.filter(specimens).select_for_update(of=["self"], no_key=True).order_by("pk")


def _set_history_author(record: models.Model, user: User, reason: str) -> None:
    vars(record).update(_history_user=user, _change_reason=reason)


def _require_visible_choices(user: User, record: Record, stored: Record | None) -> None:
    """Refuse a foreign key to a record that the user may not see."""
    if user.is_manager:
        return
    for field in record._meta.fields:
        if not isinstance(field, models.ForeignKey) or field.related_model in (User, StoredFile):
            continue
        chosen = field.value_from_object(record)
        if chosen is None or (stored and chosen == field.value_from_object(stored)):
            continue
        if not visible(user, field.related_model).filter(pk=chosen).exists():
            raise ValidationError({field.name: f"There is no such {field.verbose_name} in your projects."})
