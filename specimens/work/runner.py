"""What a worker does when it is woken: find what is owed, and run it, most urgent first."""

import logging
from time import perf_counter

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.module_loading import import_string

from specimens.models.jobs import Job, Queue
from specimens.work import health
from specimens.work.broker import nudge
from specimens.work.kinds import KINDS, JobKind
from specimens.work.leases import Lease, LeaseLost, reclaim_expired
from specimens.work.sweeps import enqueue_owed

logger = logging.getLogger(__name__)


def kinds_of(queue: Queue) -> list[JobKind]:
    return sorted((kind for kind in KINDS.values() if kind.queue == queue), key=lambda kind: kind.priority)


def work(queue: Queue) -> None:
    reclaim_expired()
    _work_off(queue, kinds_of(queue))


def give_way(waiting: JobKind) -> None:
    """For a job that waits on another process: do meanwhile what is more urgent in its queue."""
    _work_off(waiting.queue, [kind for kind in kinds_of(waiting.queue) if kind.priority < waiting.priority])


def _work_off(queue: Queue, kinds: list[JobKind]) -> None:
    while lease := _next(queue, kinds):
        if len(lease.jobs) == lease.kind.batch > 1:
            nudge(queue)  # There may be enough for another worker.
        _run(lease)


def _next(queue: Queue, kinds: list[JobKind]) -> Lease | None:
    health.show_life(queue)
    for kind in kinds:
        enqueue_owed(kind)
        due = Job.objects.filter(kind=kind.name, state=Job.State.WAITING, run_after__lte=timezone.now())
        # Looking first spares SQLite a write lock on every idle sweep.
        if due.exists() and (lease := Lease.take(kind)):
            return lease
    return None


def _run(lease: Lease) -> None:
    started = perf_counter()
    try:
        with lease.kept_alive():
            result = import_string(lease.kind.run)(lease)
            if not lease.finished:
                with lease.finishing(result):
                    pass
        logger.info("%s: %d in %.3f s", lease.kind.label, len(lease.jobs), perf_counter() - started)
    except LeaseLost:
        lease.fail("Another job of its batch was cancelled or taken over.", retry=True)
    except ValidationError as error:
        lease.fail(" ".join(error.messages), retry=False)
    except Exception as error:
        logger.exception("%s failed", lease.kind.label)
        lease.fail(f"{type(error).__name__}: {error}"[:2000], retry=True)
