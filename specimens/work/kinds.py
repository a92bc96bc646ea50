"""Declaring a kind of job, and asking for one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from specimens.models.jobs import Job, Queue
from specimens.models.people import User
from specimens.work.broker import nudge

KINDS: dict[str, "JobKind"] = {}


class Owed(NamedTuple):
    subject: int
    version: str
    changed_at: datetime | None = None
    """Given when the job should wait for the data to fall quiet."""


@dataclass(frozen=True)
class JobKind:
    name: str
    label: str
    queue: Queue
    run: str
    """The dotted path of `function(lease) -> result`, so that only workers import what it needs."""
    find: Callable[[], Iterable[Owed]] | None = None
    """Compares versions to say what is owed. Every sweep calls it, so it must be cheap."""
    priority: int = 5
    """The lowest goes first."""
    batch: int = 1
    """Above one, jobs are routine: they are claimed together, and forgotten once done."""

    def __post_init__(self) -> None:
        KINDS[self.name] = self

    @transaction.atomic
    def request(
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
        nudge(self.queue)
        return job

    def latest(self, subject: int) -> Job | None:
        return Job.objects.filter(kind=self.name, subject=subject).order_by("pk").last()


def cancel(job: Job) -> None:
    """A running job stops at its next report of progress, and stores nothing more."""
    Job.objects.filter(pk=job.pk, state__in=Job.OPEN).update(
        state=Job.State.CANCELLED, lease=None, finished_at=timezone.now()
    )
