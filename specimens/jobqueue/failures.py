"""What a manager can do about a job that has failed for good."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from specimens.models.jobs import Job


def retry(job: Job) -> None:
    """Put it back in its queue, with all of its attempts ahead of it."""
    afresh = {"attempts": 0, "error": "", "progress": 0, "finished_at": None, "awaits_quiet": False}
    try:
        with transaction.atomic():
            _if_failed(job).update(state=Job.State.WAITING, run_after=timezone.now(), **afresh)
    except IntegrityError:
        dismiss(job)  # A newer job is already at the same work.


def dismiss(job: Job) -> None:
    _if_failed(job).update(state=Job.State.CANCELLED)


def _if_failed(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.FAILED)
