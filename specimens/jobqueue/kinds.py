"""What the queue knows of each kind of job."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from django.db import models, transaction
from django.utils import timezone

from specimens.jobqueue.broker import wake
from specimens.models.jobs import Job, Queue
from specimens.models.people import User

if TYPE_CHECKING:
    from specimens.jobqueue.leases import Lease

KINDS: dict[str, "JobKind"] = {}
"""By name. `decorators.job` fills it from each app's tasks.py."""


class Owed(NamedTuple):
    """A job that is needed, because what is stored for its subject is older than the subject's data."""

    subject: int
    version: str
    changed_at: datetime | None = None
    """Given when the job is debounced: it then waits until the data have stopped changing."""


Finder = Callable[[], list[Owed]]


def owed_for(records: models.QuerySet[Any]) -> list[Owed]:
    """Return a job for each of these records, at its present version."""
    return [Owed(pk, str(version)) for pk, version in records.values_list("pk", "version")]


@dataclass(frozen=True)
class JobKind:
    run: Callable[["Lease"], Any]
    """The task's function. What it returns is stored as the job's result."""
    label: str
    queue: Queue
    find: Finder | None
    """Compares versions to list the jobs that are owed. Without it, a job runs only when it is enqueued."""
    follows: tuple[type[models.Model], ...]
    """The models whose changes can alter what `find` lists."""
    priority: int
    """The kind with the lowest number runs first."""
    batch: int
    """The number of jobs in a lease. If it is above one, finished jobs are deleted."""

    @property
    def name(self) -> str:
        """The name that `Job.kind` stores."""
        return self.run.__name__

    @property
    def task_name(self) -> str:
        return f"{self.run.__module__}.{self.name}"

    @transaction.atomic
    def enqueue(
        self, subject: int | None = None, *, user: User | None = None, payload: dict[str, Any] | None = None
    ) -> Job:
        """Ask for the job now. A subject has one open job at a time, which a new request joins."""
        fields = {"requested_by": user, "payload": payload or {}, "run_after": timezone.now()}
        if subject is None:
            job = Job.objects.create(kind=self.name, **fields)
        else:
            jobs = Job.objects.filter(state__in=Job.OPEN)
            job, _ = jobs.get_or_create(kind=self.name, subject=subject, defaults=fields)
            jobs.filter(pk=job.pk, state=Job.State.WAITING).update(awaits_quiet=False, **fields)
        wake(self.queue)
        return job

    def latest(self, subject: int) -> Job | None:
        return Job.objects.filter(kind=self.name, subject=subject).order_by("pk").last()


def kinds_of(queue: Queue) -> list[JobKind]:
    """Return the queue's kinds of job, the most urgent first."""
    return sorted((kind for kind in KINDS.values() if kind.queue == queue), key=lambda kind: kind.priority)


def cancel(job: Job) -> None:
    """Cancel a job. A running one stops at its next progress report, and stores nothing more."""
    Job.objects.filter(pk=job.pk, state__in=Job.OPEN).update(
        state=Job.State.CANCELLED, lease=None, finished_at=timezone.now()
    )
