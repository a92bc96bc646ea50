import math
import os
import sys
import time
import warnings
from argparse import ArgumentParser
from contextlib import suppress
from importlib import import_module
from threading import Thread
from typing import Any

import psutil
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.management.base import CommandError

from labsys.celery import app
from specimens.jobqueue import broker, runner
from specimens.management.base import LabCommand
from specimens.models.jobs import Queue

# Imported at the start, and not while someone waits for the first forecast or what-if.
QUICK_MODULES = (
    "predictions.jobs.forecasts",
    "predictions.jobs.mix_advice",
    "predictions.jobs.early_strength",
)
# The long queue's worker ends once it has been idle for this long after a job, to give its memory back.
IDLE_SECONDS = 20
PARENT_CHECK_SECONDS = 1


class Command(LabCommand):
    help = "Run a Celery worker for one queue. For more speed, start more of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", type=Queue, choices=Queue.values)
        parser.add_argument(
            "--embedded",
            type=int,
            metavar="PID",
            help="as `labsys up` runs it: with no broker or beat, until that process ends",
        )

    def handle(self, *args: Any, queue: Queue, embedded: int | None, **options: Any) -> None:
        if not (embedded or settings.REDIS_URL):
            raise CommandError("A worker needs REDIS_URL. On one computer, `labsys up` starts its own.")
        if queue == Queue.QUICK:
            for module in QUICK_MODULES:
                import_module(module)
        else:
            _lower_priority()
        if embedded:
            Thread(target=_stop_with, args=[embedded], daemon=True).start()
            _poll(queue)
        else:
            _consume(queue)


def _consume(queue: Queue) -> None:
    warnings.filterwarnings("ignore", category=SecurityWarning)  # Of root with pickle; ours is JSON.
    # With the job in a child, the worker answers `celery inspect` meanwhile. Only Linux forks safely.
    pool = "prefork" if sys.platform == "linux" else "solo"
    flags = [f"--pool={pool}", f"--hostname={queue}-{os.getpid()}@%h", "--without-gossip", "--without-mingle"]
    app.worker_main(["--quiet", "worker", f"--queues={queue}", *flags])


def _poll(queue: Queue) -> None:
    """With no broker, run the tasks straight from the job table. `labsys up` restarts a worker that ends."""
    stop_at = math.inf
    while True:
        if kind := runner.next_kind(queue):
            runner.take_turn(kind)
            stop_at = time.monotonic() + IDLE_SECONDS if queue == Queue.LONG else math.inf
        elif time.monotonic() > stop_at:
            return
        else:
            time.sleep(broker.POLL_SECONDS[queue])


def _lower_priority() -> None:
    """On a busy machine, pages and forecasts go first."""
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(10)


def _stop_with(pid: int) -> None:
    """End once that process has, even if it was killed outright. An unfinished job's lease simply expires.

    Waiting for a pipe to close would be simpler, but on Windows a thread that reads standard input
    deadlocks the import of SciPy (numpy issue 24290).
    """
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(PARENT_CHECK_SECONDS)
    os._exit(0)
