"""The background steps of an import: check, store and void. Each can be interrupted and resumed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError

from specimens.importing.importer import Created
from specimens.importing.preview import Preview
from specimens.importing.throttling import dry_run, throttled_atomic
from specimens.jobqueue import outbox
from specimens.jobqueue.leases import Lease
from specimens.models.imports import Import, ImportedRun
from specimens.progress import Progress, throttled
from specimens.services import import_voids, provenance
from specimens.services.void_plans import VoidPlan

QUICK_CHUNKS = 10  # About two seconds, which is as long as a forecast may have to wait.
REPORT_SECONDS = 0.5


class ImportChanged(Exception):
    """Someone has answered, discarded or voided the import since this step began."""


def advance(lease: Lease) -> None:
    record = Import.objects.filter(pk=lease.subjects[0], state__in=Import.WORKING).first()
    with suppress(ImportChanged):
        if record and record.state == Import.State.VOIDING:
            _void(record, lease)
        elif record:
            _read(record, lease)


def store(record: Import, preview: Preview, lease: Lease, progress: Progress) -> None:
    """Store all chunks. A retry starts at the first chunk too, and skips the rows that are stored already."""
    importer, chunks = preview.importer, preview.chunks
    assert importer
    try:
        for number, chunk in enumerate(chunks):
            progress(number / len(chunks), "Storing")
            with _step(record, lease):
                with provenance.recording(record):
                    made = importer.store(chunk)
                _link(record, made)
                _update(record, stored_count=record.stored_count + made.count)
    except (ValidationError, PermissionDenied) as error:
        # The lab's records have changed since the file was checked.
        preview.check(progress)
        if not preview.findings.error_count:
            preview.refuse(error)
        _finish_check(record, preview, lease)
    else:
        _finish(record, lease, state=Import.State.DONE)


def link_found(lease: Lease) -> None:
    """Read a stored import's file again, to record which of its rows earlier imports had brought."""
    record = Import.objects.get(pk=lease.subjects[0])
    assert record.file
    preview = Preview(record.uploaded_by, record.kind, record.file.read(), record.answers, record.name)
    for chunk in preview.chunks:
        assert preview.importer
        with suppress(ValidationError, PermissionDenied):  # Its rows have been edited since.
            with dry_run():
                found = preview.importer.store(chunk).found
            with lease.holding():
                provenance.link(record, ImportedRun.Role.FOUND, found)
    with lease.finishing():
        Import.objects.filter(pk=record.pk).update(links_owed=False)


def _read(record: Import, lease: Lease) -> None:
    assert record.file
    preview = Preview(record.uploaded_by, record.kind, record.file.read(), record.answers, record.name)
    progress = throttled(lease.progress, REPORT_SECONDS)
    if len(preview.chunks) > QUICK_CHUNKS and not record.is_large:
        with lease.finishing():
            _update(record, is_large=True)
            outbox.changed(Import)
        return
    # Again after the confirmation, since the preview may be days old.
    preview.check(progress)
    leaves_out_more = preview.left_out.count > record.preview.get("left_out_count", 0)
    if preview.state != Import.State.READY or record.state != Import.State.STORING or leaves_out_more:
        _finish_check(record, preview, lease)
        return
    if not record.stored_count:
        with lease.holding():
            _update(record, preview=preview.as_json())
    store(record, preview, lease, progress)


def _finish_check(record: Import, preview: Preview, lease: Lease) -> None:
    state = Import.State.STOPPED if record.stored_count else preview.state
    _finish(record, lease, state=state, preview=preview.as_json())


def _finish(record: Import, lease: Lease, **values: Any) -> None:
    with lease.finishing():
        _update(record, **values)


def _void(record: Import, lease: Lease) -> None:
    user = record.history.filter(voided_at=record.voided_at).earliest().history_user
    progress = throttled(lease.progress, REPORT_SECONDS)
    for steps_of in (import_voids.observation_steps, import_voids.record_steps):
        steps = steps_of(user, record)
        for number, step in enumerate(steps):
            progress(number / len(steps), "Voiding")
            with _step(record, lease):
                step()
    kept = [str(line) for line in VoidPlan(user, record).lines_staying()]
    _finish(record, lease, state=Import.State.VOID, preview=record.preview | {"kept": kept})


@contextmanager
def _step(record: Import, lease: Lease) -> Iterator[None]:
    with throttled_atomic(), lease.holding():
        _update(record, state=record.state)  # Locks the import first, as a void does.
        yield


def _update(record: Import, **values: Any) -> None:
    if not Import.objects.filter(pk=record.pk, version=record.version, state=record.state).update(**values):
        raise ImportChanged
    vars(record).update(values)


def _link(record: Import, made: Created) -> None:
    provenance.link(record, ImportedRun.Role.MADE, made.ids)
    provenance.link(record, ImportedRun.Role.FOUND, made.found)
    record.specimens.add(*made.specimen_ids)
