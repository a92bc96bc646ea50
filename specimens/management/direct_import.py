"""Running a whole import in this process, without a worker, for commands and the demo."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.utils import timezone

from specimens.access import Role, require_role
from specimens.importing import storing
from specimens.importing.findings import CONFLICT, INVALID, NEW
from specimens.importing.preview import Preview
from specimens.jobqueue.leases import Lease
from specimens.models.imports import Import
from specimens.models.jobs import Job
from specimens.models.people import User
from specimens.progress import Progress, no_progress, throttled
from specimens.services import files, imports
from specimens.services.file_questions import Answer
from specimens.tables.errors import TableError
from specimens.tasks import import_large


def import_file(
    *,
    user: User,
    kind: str,
    path: Path,
    answers: Sequence[Answer] = (),
    progress: Progress = no_progress,
    dry_run: bool = False,
) -> Preview:
    """Import a file, or raise TableError for a question or an error.

    A file with nothing new is not stored.
    """
    require_role(user, Role.TECHNICIAN)
    preview = Preview(user, kind, path, answers, path.name, in_command=True)
    preview.check(progress)
    _raise_errors(preview)
    if dry_run or not preview.findings.counts[NEW]:
        return preview
    with path.open("rb") as content:
        file = files.store(user=user, project=None, file=File(content, path.name))
    with transaction.atomic():
        one = imports.create(user=user, kind=kind, file=file, answers=answers, is_large=True)
        Import.objects.filter(pk=one.pk).update(state=Import.State.READY, preview=preview.as_json())
        one.refresh_from_db()
        imports.confirm(user=user, record=one)
        lease = _lease_on(one)
    report = throttled(lease.progress, storing.REPORT_SECONDS)

    def both(share: float, message: str) -> None:
        report(share, message)
        progress(share, message)

    with lease.kept_alive():
        storing.store(one, preview, lease, both)
    _raise_errors(preview, f"{one.stored_count:,} were stored before this.")
    return preview


def _raise_errors(preview: Preview, remark: str = "") -> None:
    findings = preview.findings
    if preview.question:
        raise preview.question
    if preview.offers_the_rest and not remark:
        remark = "To import the rest without these, add --bad-cells leave-out."
    if findings.error_count:
        error = TableError(findings.in_order(CONFLICT, INVALID), count=findings.error_count)
        raise TableError(f"{error}\n{remark}") if remark else error


def _lease_on(one: Import) -> Lease:
    """Create the import's job with a lease, so that a worker takes over if this process dies."""
    token = uuid.uuid4()
    held = {"state": Job.State.RUNNING, "lease": token, "lease_until": timezone.now() + settings.JOB_LEASE}
    job = Job.objects.create(kind=import_large.name, subject=one.pk, version=str(one.version), **held)
    return Lease(import_large, token, [job])
