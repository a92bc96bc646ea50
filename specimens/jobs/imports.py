"""Imports. A small one is a quick job, and a large one stays out of the forecasts' way."""

from collections.abc import Iterable
from datetime import timedelta
from functools import partial

from django.utils import timezone

from specimens.models.files import StoredFile
from specimens.models.imports import Import
from specimens.models.jobs import Job, Queue
from specimens.work.kinds import JobKind, Owed
from specimens.work.leases import Lease
from specimens.work.sweeps import daily

KEEP_DRAFTS = timedelta(days=30)
RUN = "specimens.importing.storing.advance"


def owed(is_large: bool) -> Iterable[Owed]:
    working = Import.objects.filter(state__in=Import.WORKING, is_large=is_large)
    return [Owed(pk, str(version)) for pk, version in working.values_list("pk", "version")]


SMALL = JobKind("import_small", "Import a file", Queue.QUICK, RUN, find=partial(owed, False), priority=1)
LARGE = JobKind("import_large", "Import a large file", Queue.LONG, RUN, find=partial(owed, True), priority=1)
FORGET = JobKind(
    "forget_uploads",
    "Forget abandoned uploads",
    Queue.LONG,
    f"{__name__}.forget",
    find=daily("forget_uploads"),
)


def job_of(one: Import) -> Job | None:
    """The one at its present step, which may be open, or have been given up."""
    job = (LARGE if one.is_large else SMALL).latest(one.pk)
    return (
        job
        if job and one.state in Import.WORKING and (job.is_open or job.version == str(one.version))
        else None
    )


def forget(lease: Lease) -> None:
    """Files that nobody confirmed, and those whose upload broke off."""
    long_ago = timezone.now() - KEEP_DRAFTS
    for one in Import.objects.filter(state__in=Import.DRAFT, uploaded_at__lt=long_ago):
        with lease.holding():
            if Import.objects.filter(pk=one.pk, version=one.version).delete()[0] and one.file:
                one.file.delete()
    StoredFile.objects.filter(sha256="", stored_at__lt=long_ago).delete()
