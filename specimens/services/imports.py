"""The steps that people take on an import: upload, answer, confirm, discard and void."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from specimens.access import Role, require_role, require_write
from specimens.models.files import StoredFile
from specimens.models.imports import Import, Mapping
from specimens.models.people import User
from specimens.models.text_keys import matching
from specimens.services import files, import_options, import_voids, records
from specimens.services.file_questions import Answer
from specimens.services.void_plans import VoidPlan
from specimens.tables import limits
from specimens.tables.errors import TableError
from specimens.validators import as_validation_error

SMALL_BYTES = 300_000
# A workbook spends this many times the bytes of a text file on the same cells.
WORKBOOK_SIZE_FACTOR = 5


def upload(
    *,
    user: User,
    kind: str,
    file: File,
    answers: Sequence[Answer] = (),
    mapping: Mapping | None = None,
    ended: bool = False,
) -> Import:
    """Store a file and start its import. This is not atomic, so that a large file blocks no other writer."""
    require_role(user, Role.TECHNICIAN)
    if mapping and mapping.kind != kind:
        raise ValidationError({"mapping": f"This mapping is for {mapping.get_kind_display().lower()}."})
    if ended:
        answers = [*answers, Answer(option="ended", subject=None, choice="yes")]
    answers = import_options.merged(mapping.answers if mapping else (), answers)
    with as_validation_error(TableError, field="file"):
        limits.check_size(file.size)
        unpacked = limits.check_unpacked_size(file)
    is_large = max(file.size, unpacked / WORKBOOK_SIZE_FACTOR) > SMALL_BYTES
    stored = files.store(user=user, project=None, file=file)
    return create(user=user, kind=kind, file=stored, answers=answers, is_large=is_large)


@transaction.atomic
def create(*, user: User, kind: str, file: StoredFile, answers: Sequence[Answer], is_large: bool) -> Import:
    record = Import(name=file.name, kind=kind, answers=list(answers), uploaded_by=user, is_large=is_large)
    return _save(user, record, "Uploaded", file=file)


@transaction.atomic
def answer(*, user: User, record: Import, answers: Sequence[Answer]) -> Import:
    """Read the file again, with these answers added. With none, it is checked against today's records."""
    _require_state(user, record, Import.DRAFT)
    record.answers, record.confirmed_at = import_options.merged(record.answers, answers), None
    return _save(user, record, "Read again", state=Import.State.READING)


@transaction.atomic
def confirm(*, user: User, record: Import, leave_out_bad_cells: bool = False) -> Import:
    """Start storing the rows, or resume an import that stopped part way."""
    states = [Import.State.READY, Import.State.STOPPED]
    if leave_out_bad_cells:
        agreed = Answer(option="bad_cells", subject=None, choice="leave-out")
        record.answers = import_options.merged(record.answers, [agreed])
        states += [Import.State.REFUSED] if record.preview.get("offers_the_rest") else []
    _require_state(user, record, states)
    record.confirmed_at = timezone.now()
    return _save(user, record, "Confirmed", state=Import.State.STORING)


@transaction.atomic
def retry(*, user: User, record: Import) -> Import:
    """Save a new version, which gets a new job after the last one failed for good or was cancelled."""
    _require_state(user, record, Import.WORKING)
    return _save(user, record, "Tried again")


@transaction.atomic
def discard(*, user: User, record: Import) -> None:
    _require_state(user, record, Import.DRAFT)
    records.delete(user=user, record=record, reason="Discarded before anything was stored")
    if record.file:
        record.file.delete()


@transaction.atomic
def void(*, user: User, record: Import, reason: str) -> Import:
    """Start taking back what the import stored. Voiding it again takes what had to stay the first time."""
    _require_state(user, record, (*Import.VOIDABLE, Import.State.VOID))
    records.require_reason(reason)
    import_voids.require_possible(user, record)
    if record.state == Import.State.VOID and not VoidPlan(user, record).lines_going():
        raise records.Conflict("This import is void already, and nothing more of it can go.")
    record.voided_at, record.void_reason = timezone.now(), reason.strip()
    return _save(user, record, record.void_reason, state=Import.State.VOIDING)


@transaction.atomic
def save_mapping(*, user: User, record: Import, name: str) -> Mapping:
    """Save the import's answers as a mapping, replacing any of the same name."""
    require_write(user, record)
    same = {"owner": user, "kind": record.kind}
    mapping = Mapping.objects.filter(matching("name", name), **same).first()
    mapping = mapping or Mapping(name=name.strip(), **same)
    mapping.answers = import_options.recurring(record.answers)
    return records.save(user=user, record=mapping)


def _require_state(user: User, record: Import, states: Sequence[str]) -> None:
    require_write(user, record)
    if (stored := records.lock_unchanged(record)).state not in states:
        raise records.Conflict(
            f"That cannot be done now. The import's status is: {stored.get_state_display()}."
        )


def _save(user: User, record: Import, reason: str, **derived: Any) -> Import:
    records.save(user=user, record=record, reason=reason)
    Import.objects.filter(pk=record.pk).update(**derived)
    record.refresh_from_db()
    return record
