"""Whether the workers are keeping up."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Count, Min, Q
from django.utils import timezone

from specimens.jobqueue.kinds import kinds_of
from specimens.models.jobs import Heartbeat, Job, Queue

MAX_WAIT = {Queue.QUICK.value: timedelta(minutes=2), Queue.LONG.value: timedelta(hours=1)}


@dataclass(frozen=True)
class QueueHealth:
    queue: str
    seen_at: datetime | None
    waiting: int
    failed: int
    waiting_since: datetime | None

    @property
    def stalled(self) -> bool:
        return self.seen_at is None or abs(timezone.now() - self.seen_at) > settings.JOB_LEASE

    @property
    def behind(self) -> bool:
        return self.waiting_since is not None and timezone.now() - self.waiting_since > MAX_WAIT[self.queue]


def send_heartbeat(queue: Queue) -> None:
    Heartbeat.objects.update_or_create(queue=queue, defaults={"seen_at": timezone.now()})


def of_queues() -> list[QueueHealth]:
    seen = dict(Heartbeat.objects.values_list("queue", "seen_at"))
    jobs = Job._base_manager.filter(state__in=[Job.OUTBOX_ENTRY, Job.State.WAITING, Job.State.FAILED])
    ready = Q(state=Job.State.WAITING, run_after__lte=timezone.now())
    # An outbox entry is no job yet, but its age shows a worker that is alive and gets nowhere.
    oldest = Min("run_after", filter=ready | Q(state=Job.OUTBOX_ENTRY))
    failed = Count("pk", filter=Q(state=Job.State.FAILED))
    return [
        QueueHealth(
            queue.value,
            seen.get(queue),
            **jobs.filter(kind__in=[kind.name for kind in kinds_of(queue)]).aggregate(
                waiting=Count("pk", filter=ready), failed=failed, waiting_since=oldest
            ),
        )
        for queue in Queue
    ]
