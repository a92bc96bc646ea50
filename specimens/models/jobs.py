from datetime import timedelta

from django.conf import settings
from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone

from specimens.access import Access, Role
from specimens.models.people import User


class Queue(models.TextChoices):
    QUICK = "quick"
    LONG = "long"


class JobManager(models.Manager["Job"]):
    def get_queryset(self) -> QuerySet["Job"]:
        return super().get_queryset().exclude(state=Job.OUTBOX_ENTRY)

    def due(self) -> QuerySet["Job"]:
        """Return the jobs that are ready to run.

        A job that starts later than any delay allows was scheduled before a clock change, and counts as due.
        """
        now = timezone.now()
        longest_wait = max(settings.RETRAIN_QUIET, timedelta(minutes=1))
        return self.filter(
            Q(run_after__lte=now) | Q(run_after__gt=now + longest_wait), state=Job.State.WAITING
        )


class OutboxManager(models.Manager["Job"]):
    def get_queryset(self) -> QuerySet["Job"]:
        return super().get_queryset().filter(state=Job.OUTBOX_ENTRY)


class Job(models.Model):
    access = Access(None, read=Role.MANAGER, write=Role.MANAGER)

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.WAITING, State.RUNNING)
    OUTBOX_ENTRY = "owed"
    """The state of an outbox entry, which is no job yet: it tells a worker to look for jobs of its kind."""

    kind = models.CharField(max_length=50)
    subject = models.BigIntegerField(null=True, help_text="The id of what it works on.")
    version = models.CharField(max_length=100, blank=True, help_text="The state of the data that it is for.")
    payload = models.JSONField(default=dict)
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    run_after = models.DateTimeField(default=timezone.now)
    awaits_quiet = models.BooleanField(default=False)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    message = models.CharField(max_length=200, blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)
    finished_at = models.DateTimeField(null=True)

    objects = JobManager()
    outbox = OutboxManager()

    class Meta:
        verbose_name = "background job"
        indexes = [models.Index(fields=["state", "kind"]), models.Index(fields=["kind", "subject"])]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "subject"],
                condition=Q(state__in=["waiting", "running"]),
                name="one_open_job_per_subject",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN


class Heartbeat(models.Model):
    """When a worker of a queue was last known to be alive."""

    queue = models.CharField(max_length=10, choices=Queue, primary_key=True)
    seen_at = models.DateTimeField()

    class Meta:
        db_table = "specimens_pulse"
