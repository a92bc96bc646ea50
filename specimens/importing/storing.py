"""Taking an import one step further. Each step can be cut off anywhere, and taken up again."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from django.core.exceptions import PermissionDenied, ValidationError

from specimens.importing.findings import Findings
from specimens.importing.importer import Made
from specimens.importing.preview import Examination
from specimens.importing.throttling import turn
from specimens.jobqueue import outbox
from specimens.jobqueue.leases import Lease
from specimens.models.imports import Import, ImportedRun
from specimens.progress import Progress
from specimens.services import import_voids

QUICK_CHUNKS = 10  # About two seconds, which is as long as a forecast may have to wait.
REPORT_SECONDS = 0.5


class Overtaken(Exception):
    """Someone has answered, discarded or voided the import since this step began."""


def advance(lease: Lease) -> None:
    one = Import.objects.filter(pk=lease.subjects[0], state__in=Import.WORKING).first()
    with suppress(Overtaken):
        if one and one.state == Import.State.VOIDING:
            _void(one, lease)
        elif one:
            _read(one, lease)


def store(one: Import, examination: Examination, lease: Lease, progress: Progress) -> None:
    """Always from the first chunk: what an earlier attempt stored is already there, and is passed over."""
    importer, chunks = examination.importer, examination.chunks
    assert importer
    try:
        for number, chunk in enumerate(chunks):
            progress(number / len(chunks), "Storing")
            with _step(one, lease):
                made = importer.store(chunk)
                _link(one, made)
                _update(one, stored_count=one.stored_count + made.count)
    except (ValidationError, PermissionDenied) as error:
        # The lab's records have changed since the file was checked.
        examination.findings = Findings()
        examination.check(progress)
        if not examination.findings.fault_count:
            examination.refuse(error)
        _finish_check(one, examination, lease)
    else:
        _finish(one, lease, state=Import.State.DONE)


def reporter(lease: Lease) -> Progress:
    last = time.monotonic()

    def report(share: float, message: str) -> None:
        nonlocal last
        if time.monotonic() - last > REPORT_SECONDS:
            lease.progress(share, message)
            last = time.monotonic()

    return report


def _read(one: Import, lease: Lease) -> None:
    assert one.file
    examination = Examination(one.uploaded_by, one.kind, one.file.read(), one.answers)
    progress = reporter(lease)
    if len(examination.chunks) > QUICK_CHUNKS and not one.is_large:
        with lease.finishing():
            _update(one, is_large=True)
            outbox.changed(Import)
        return
    # Again after the confirmation, since the preview may be days old.
    examination.check(progress)
    if examination.state != Import.State.READY or one.state != Import.State.STORING:
        _finish_check(one, examination, lease)
        return
    if not one.stored_count:
        with lease.holding():
            _update(one, preview=examination.preview())
    store(one, examination, lease, progress)


def _finish_check(one: Import, examination: Examination, lease: Lease) -> None:
    state = Import.State.STOPPED if one.stored_count else examination.state
    _finish(one, lease, state=state, preview=examination.preview())


def _finish(one: Import, lease: Lease, **values: Any) -> None:
    with lease.finishing():
        _update(one, **values)


def _void(one: Import, lease: Lease) -> None:
    runs, progress, kept = import_voids.runs_of(one), reporter(lease), []
    user = one.history.filter(voided_at__isnull=False).earliest().history_user
    for number, run in enumerate(runs):
        progress(number / len(runs), "Voiding")
        with _step(one, lease):
            kept += import_voids.void_run(user=user, run=run, reason=f"Import voided: {one.void_reason}")
    _finish(one, lease, state=Import.State.VOID, preview=one.preview | {"kept": kept[:200]})


@contextmanager
def _step(one: Import, lease: Lease) -> Iterator[None]:
    with turn(), lease.holding():
        _update(one, state=one.state)  # Locks the import first, as a void does.
        yield


def _update(one: Import, **values: Any) -> None:
    if not Import.objects.filter(pk=one.pk, version=one.version, state=one.state).update(**values):
        raise Overtaken
    vars(one).update(values)


def _link(one: Import, made: Made) -> None:
    for model, ids in made.ids.items():
        ordered = np.sort(ids)
        runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1) if ids else []
        ImportedRun.objects.bulk_create(
            ImportedRun(source=one, model=model._meta.label_lower, first_id=run[0], last_id=run[-1])
            for run in runs
        )
    one.specimens.add(*made.specimen_ids)
