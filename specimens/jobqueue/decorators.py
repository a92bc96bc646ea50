"""Declaring a Celery task that runs the jobs of one kind."""

from collections.abc import Callable
from typing import Any

from celery import shared_task
from django.db import models

from specimens.jobqueue import runner
from specimens.jobqueue.kinds import KINDS, Finder, JobKind
from specimens.jobqueue.leases import Lease
from specimens.models.jobs import Queue


def job(
    label: str,
    queue: Queue,
    find: Finder | None = None,
    follows: tuple[type[models.Model], ...] = (),
    *,
    priority: int = 5,
    batch: int = 1,
) -> Callable[[Callable[[Lease], Any]], JobKind]:
    """`shared_task` for a function that works under a lease. `JobKind` describes the arguments.

    The task's message carries no arguments, since the job table says what there is to do. Start one with
    `.enqueue()`, which commits with the caller's transaction, in place of `.delay()`.
    """

    def register(function: Callable[[Lease], Any]) -> JobKind:
        kind = JobKind(function, label, queue, find, follows, priority, batch)

        @shared_task(name=kind.task_name, queue=queue.value)
        def task() -> None:
            runner.run_task(kind)

        KINDS[kind.name] = kind
        return kind

    return register
