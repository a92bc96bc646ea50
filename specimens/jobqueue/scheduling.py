"""Turning what is owed into jobs, and choosing the most urgent."""

from datetime import datetime, time, timedelta

from django.conf import settings
from django.utils import timezone

from specimens.jobqueue.kinds import Finder, JobKind, Owed, kinds_of
from specimens.models.jobs import Job, Queue
from specimens.models.projects import Lab

ENTRIES_AT_ONCE = 10_000  # The databases limit a query's parameters.


def most_urgent(kinds: list[JobKind]) -> JobKind | None:
    """The first of these kinds that has a job to run. With nothing to do, this is one query."""
    entries, due = Job.outbox.values_list("kind", "state"), Job.objects.due().values_list("kind", "state")
    pending = set(entries.union(due))
    for kind in kinds:
        if (kind.name, Job.OUTBOX_ENTRY) in pending:
            _settle_entries(kind)
            if Job.objects.due().filter(kind=kind.name).exists():
                return kind
        elif (kind.name, Job.State.WAITING) in pending:
            return kind
    return None


def _settle_entries(kind: JobKind) -> None:
    """Turn a kind's outbox entries into jobs. An entry that commits meanwhile stays for the next pass."""
    read = list(Job.outbox.filter(kind=kind.name).values_list("pk", flat=True)[:ENTRIES_AT_ONCE])
    enqueue_owed(kind)
    Job.outbox.filter(pk__in=read).delete()


def sweep(queue: Queue) -> None:
    """Find what no write announced: the daily jobs, and work owed after an upgrade or a restore."""
    for kind in kinds_of(queue):
        enqueue_owed(kind)


def enqueue_owed(kind: JobKind) -> None:
    if kind.find is None:
        return
    unsettled = Job.objects.filter(
        kind=kind.name, state__in=[*Job.OPEN, Job.State.FAILED, Job.State.CANCELLED]
    )
    if kind.batch > 1 and unsettled.filter(state=Job.State.WAITING, attempts=0).exists():
        return  # The end of each batch asks again.
    # Read before the versions: a job that ends in between must not be owed again.
    known = list(unsettled.only("subject", "version", "state", "awaits_quiet", "created_at", "run_after"))
    open_jobs = {job.subject: job for job in known if job.is_open}
    given_up = {(job.subject, job.version) for job in known if not job.is_open}
    now, new = timezone.now(), []
    for owed in kind.find():
        if job := open_jobs.get(owed.subject):
            _wait_for_quiet(job, owed)
        elif (owed.subject, owed.version) not in given_up:
            job = Job(kind=kind.name, subject=owed.subject, version=owed.version, run_after=now)
            if owed.changed_at:
                job.awaits_quiet, job.run_after = True, _quiet_at(owed.changed_at, now)
            new.append(job)
    Job.objects.bulk_create(new, ignore_conflicts=True)


def _quiet_at(changed_at: datetime, owed_since: datetime) -> datetime:
    return min(changed_at + settings.RETRAIN_QUIET, owed_since + settings.RETRAIN_AT_LATEST)


def _wait_for_quiet(job: Job, owed: Owed) -> None:
    if job.awaits_quiet and job.state == Job.State.WAITING and job.version != owed.version:
        start = _quiet_at(owed.changed_at, job.created_at) if owed.changed_at else timezone.now()
        waiting = Job.objects.filter(pk=job.pk, state=Job.State.WAITING, awaits_quiet=True)
        waiting.update(version=owed.version, run_after=start)


def daily(kind_name: str, at: time | None = None) -> Finder:
    """A `find` that owes one job a day, by default at night.

    The day is recorded in the job, so a computer that was off catches up, and two beats start one job.
    """

    def find() -> list[Owed]:
        now = timezone.localtime()
        last = datetime.combine(now.date(), at or settings.NIGHTLY_AT, now.tzinfo)
        last -= timedelta(days=last > now)
        day = last.date().isoformat()
        if Job.objects.filter(kind=kind_name, subject=0, version=day).exists():
            return []
        return [Owed(0, day)] if Lab.get().created_at < last else []

    return find
