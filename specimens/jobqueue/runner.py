"""What a worker does: choose the most urgent job of its queue, and run it under a lease."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.core.exceptions import ValidationError

from specimens.jobqueue import broker, health, scheduling
from specimens.jobqueue.kinds import JobKind, kinds_of
from specimens.jobqueue.leases import Lease, LeaseLost, reclaim_expired
from specimens.models.jobs import Job, Queue

logger = logging.getLogger(__name__)
_last_done: dict[tuple[Callable[[Queue], None], Queue], float] = {}


def next_kind(queue: Queue) -> JobKind | None:
    """Do the upkeep that is due, then name the most urgent kind with a job to run.

    The upkeep goes by the monotonic clock, so it goes on when the computer's clock is set back.
    """
    often = settings.JOB_LEASE.total_seconds() / 6
    upkeep = {health.send_heartbeat: often, reclaim_expired: often, scheduling.sweep: settings.SWEEP_SECONDS}
    for chore, seconds in upkeep.items():
        if (last := _last_done.get((chore, queue))) is None or time.monotonic() - last >= seconds:
            chore(queue)
            _last_done[chore, queue] = time.monotonic()
    return scheduling.most_urgent(kinds_of(queue))


def dispatch(queue: Queue) -> None:
    """Send one task, for the most urgent job. A broker delivers in order, so a backlog stays in the table."""
    if kind := next_kind(queue):
        broker.send(kind.task_name, queue)


def run_task(kind: JobKind) -> None:
    """Run a Celery task's job and send the next, unless a more urgent job has come since it was sent."""
    overtaken = Job.objects.due().filter(kind__in=[one.name for one in _more_urgent(kind)]).exists()
    if not overtaken and take_turn(kind):
        dispatch(kind.queue)


def take_turn(kind: JobKind) -> bool:
    """As `run`. Under a steady logger the next batch is always due, so one other job then goes before it."""
    if not run(kind):
        return False
    others = [other for other in kinds_of(kind.queue) if other is not kind]
    if kind.batch > 1 and scheduling.most_urgent([kind]) and (other := scheduling.most_urgent(others)):
        run(other)
    return True


def run_urgent(waiting: JobKind) -> None:
    """Run the more urgent jobs of the queue, from within a job that takes long or waits for a process."""
    kinds = _more_urgent(waiting)
    while kind := scheduling.most_urgent(kinds):
        run(kind)
        if kind.batch > 1:
            kinds.remove(kind)  # Its batches may never end.


def run(kind: JobKind) -> bool:
    """Run one job, or one batch. False if another worker was quicker."""
    if (lease := Lease.take(kind)) is None:
        return False
    if len(lease.jobs) == kind.batch > 1:
        broker.wake(kind.queue)  # There may be enough for another worker.
    started = time.perf_counter()
    try:
        with lease.kept_alive():
            result = kind.run(lease)
            if not lease.finished:
                with lease.finishing(result):
                    pass
        logger.info("%s: %d in %.3f s", kind.label, len(lease.jobs), time.perf_counter() - started)
    except LeaseLost:
        lease.fail("Another job of its batch was cancelled or taken over.", retry=True)
    except ValidationError as error:
        lease.fail(" ".join(error.messages), retry=False)
    except Exception as error:
        logger.exception("%s failed", kind.label)
        lease.fail(f"{type(error).__name__}: {error}"[:2000], retry=True)
    return True


def _more_urgent(kind: JobKind) -> list[JobKind]:
    return [other for other in kinds_of(kind.queue) if other.priority < kind.priority]
