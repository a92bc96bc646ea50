import math
import os
import sys
import time
import warnings
from argparse import ArgumentParser
from importlib import import_module
from threading import Thread
from typing import Any

from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.management.base import CommandError

from labsys.celery import app
from specimens.jobqueue import broker, runner
from specimens.management.base import LabCommand
from specimens.models.jobs import Queue

# Imported at the start, and not while someone waits for the first forecast or what-if.
QUICK_MODULES = ("predictions.jobs.forecasts", "predictions.jobs.mix_advice")
# The long queue's worker ends once it has been idle for this long after a job, to give its memory back.
IDLE_SECONDS = 20


class Command(LabCommand):
    help = "Run a Celery worker for one queue. For more speed, start more of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", type=Queue, choices=Queue.values)
        parser.add_argument(
            "--embedded",
            action="store_true",
            help="as `labsys up` runs it: with no broker or beat, until standard input closes",
        )

    def handle(self, *args: Any, queue: Queue, embedded: bool, **options: Any) -> None:
        if not (embedded or settings.REDIS_URL):
            raise CommandError("A worker needs REDIS_URL. On one computer, `labsys up` starts its own.")
        if queue == Queue.QUICK:
            for module in QUICK_MODULES:
                import_module(module)
        elif hasattr(os, "nice"):
            os.nice(10)  # On a busy machine, pages and forecasts go first.
        if embedded:
            Thread(target=_stop_with_parent, daemon=True).start()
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


def _stop_with_parent() -> None:
    """The pipe closes even if the parent is killed outright. An unfinished job's lease simply expires."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)
