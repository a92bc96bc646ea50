"""A worker's lease on its jobs. A worker that has lost its lease stores nothing."""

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

from specimens.jobqueue import health, outbox
from specimens.jobqueue.kinds import JobKind, kinds_of
from specimens.models.jobs import Job, Queue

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
        due = Job.objects.due().filter(kind=kind.name)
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
            outbox.owe([self.kind])  # The data may have changed while it ran.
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
            outbox.owe([self.kind])

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        done = Event()

        def renew_until_done() -> None:
            while not done.wait(settings.JOB_LEASE.total_seconds() / 4):
                with suppress(Error, LeaseLost):
                    self._renew()
                    health.send_heartbeat(self.kind.queue)
                connection.close()

        Thread(target=renew_until_done, daemon=True).start()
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


def reclaim_expired(queue: Queue) -> None:
    """Hand the jobs of dead workers back. A lease that ends too far ahead was taken before a clock change."""
    now = timezone.now()
    running = Job.objects.filter(state=Job.State.RUNNING, kind__in=[kind.name for kind in kinds_of(queue)])
    expired = running.exclude(lease_until__range=(now, now + 2 * settings.JOB_LEASE))
    if expired.exists():
        lost = {"lease": None, "error": "The worker stopped before it had finished."}
        expired.filter(attempts__gte=MAX_ATTEMPTS).update(state=Job.State.FAILED, finished_at=now, **lost)
        expired.update(state=Job.State.WAITING, awaits_quiet=False, **lost)
