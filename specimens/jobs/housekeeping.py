from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore
from django.utils import timezone

from specimens.models.idempotency import IdempotencyKey
from specimens.models.jobs import Job, Queue
from specimens.models.sent_forms import SentForm
from specimens.work.kinds import JobKind
from specimens.work.leases import Lease
from specimens.work.sweeps import daily

TIDY = JobKind("tidy", "Forget old jobs", Queue.LONG, f"{__name__}.tidy", find=daily("tidy"))


def tidy(lease: Lease) -> None:
    """Forgetting a failed job also lets it be tried afresh, if it is still owed."""
    week_ago = timezone.now() - timedelta(days=7)
    Job.objects.filter(finished_at__lt=week_ago).delete()
    SentForm.objects.filter(sent_at__lt=week_ago).delete()
    IdempotencyKey.objects.filter(sent_at__lt=week_ago).delete()
    SessionStore.clear_expired()
