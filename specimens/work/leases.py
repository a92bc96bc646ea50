"""A worker's hold on its jobs. Whoever has lost the hold stores nothing."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from threading import Event, Thread
from typing import Any

from django.conf import settings
from django.db import Error, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from specimens.models.jobs import Job
from specimens.work import health
from specimens.work.kinds import JobKind

MAX_ATTEMPTS = 6


class LeaseLost(Exception):
    """The job was cancelled, or has passed to another worker."""


@dataclass
class Lease:
    kind: JobKind
    token: uuid.UUID
    jobs: list[Job]
    finished: bool = False

    @classmethod
    def take(cls, kind: JobKind) -> "Lease | None":
        now, token = timezone.now(), uuid.uuid4()
        due = Job.objects.filter(kind=kind.name, state=Job.State.WAITING, run_after__lte=now)
        with transaction.atomic():
            jobs = list(due.select_for_update(skip_locked=True).order_by("attempts", "pk")[: kind.batch])
            if not jobs:
                return None
            # A job that has failed is retried alone, so that it cannot take a batch down with it.
            jobs = [job for job in jobs if not job.attempts] or jobs[:1]
            due.filter(pk__in=[job.pk for job in jobs]).update(
                state=Job.State.RUNNING,
                attempts=F("attempts") + 1,
                lease=token,
                lease_until=now + settings.JOB_LEASE,
            )
        return cls(kind, token, jobs)

    @property
    def job(self) -> Job:
        return self.jobs[0]

    @property
    def subjects(self) -> list[int]:
        return [job.subject for job in self.jobs if job.subject is not None]

    def progress(self, share: float, message: str = "") -> None:
        self._update(progress=share, message=message[:200])

    @contextmanager
    def holding(self) -> Iterator[None]:
        """A transaction for one part of the result, which commits only while the lease is held."""
        with transaction.atomic():
            self._renew()
            yield

    @contextmanager
    def finishing(self, result: Any = None) -> Iterator[None]:
        """A transaction that stores the result and ends the job, or does neither. It settles old failures."""
        with self.holding():
            yield
            Job.objects.filter(
                kind=self.kind.name, subject__in=self.subjects, state=Job.State.FAILED
            ).delete()
            if self.kind.batch > 1:
                self._held().delete()
            else:
                self._end(Job.State.DONE, progress=1, error="", result=result)
        self.finished = True

    def fail(self, error: str, *, retry: bool) -> None:
        attempts = self.job.attempts + 1
        if retry and attempts < MAX_ATTEMPTS:
            again = timezone.now() + timedelta(seconds=2 ** (attempts - 1) - 1)
            self._held().update(
                state=Job.State.WAITING, lease=None, error=error, run_after=again, awaits_quiet=False
            )
        else:
            self._end(Job.State.FAILED, error=error)

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        done = Event()

        def beat() -> None:
            while not done.wait(settings.JOB_LEASE.total_seconds() / 4):
                with suppress(Error, LeaseLost):
                    self._renew()
                    health.show_life(self.kind.queue)
                connection.close()

        Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk__in=[job.pk for job in self.jobs], lease=self.token)

    def _update(self, **fields: Any) -> None:
        if self._held().update(**fields) < len(self.jobs):
            raise LeaseLost

    def _renew(self) -> None:
        self._update(lease_until=timezone.now() + settings.JOB_LEASE)

    def _end(self, state: Job.State, **fields: Any) -> None:
        self._held().update(state=state, lease=None, finished_at=timezone.now(), **fields)


def reclaim_expired() -> None:
    """Hand the jobs of dead workers back to the queue."""
    now = timezone.now()
    expired = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=now)
    if expired.exists():
        lost = {"lease": None, "error": "The worker stopped before it had finished."}
        expired.filter(attempts__gte=MAX_ATTEMPTS).update(state=Job.State.FAILED, finished_at=now, **lost)
        expired.update(state=Job.State.WAITING, awaits_quiet=False, **lost)
