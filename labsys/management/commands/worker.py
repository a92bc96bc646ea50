import os
import sys
import warnings
from argparse import ArgumentParser
from threading import Thread
from typing import Any

from celery.beat import EmbeddedService
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.utils.module_loading import import_string

from labsys.celery import app, sweep
from specimens.models.jobs import Queue
from specimens.work.runner import kinds_of


class Command(BaseCommand):
    help = "Run a Celery worker for one queue. For more speed, start more of them."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", type=Queue, choices=Queue.values)
        parser.add_argument(
            "--embedded",
            action="store_true",
            help="sweep without a beat, and stop when standard input closes",
        )

    def handle(self, *args: Any, queue: Queue, embedded: bool, **options: Any) -> None:
        if not (embedded or settings.REDIS_URL):
            raise CommandError("A worker needs REDIS_URL. On one computer, `labsys up` starts its own.")
        if embedded:
            Thread(target=_stop_with_parent, daemon=True).start()
            sweep([queue])
            EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler).start()
        if queue == Queue.LONG and hasattr(os, "nice"):
            os.nice(10)  # On a busy machine, pages and forecasts go first.
        for kind in kinds_of(queue):
            import_string(kind.run)  # Now, and not while someone waits for the first forecast.
        warnings.filterwarnings("ignore", category=SecurityWarning)  # Of root with pickle; ours is JSON.
        flags = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
        app.worker_main(["--quiet", "worker", f"--queues={queue}", *flags])


def _stop_with_parent() -> None:
    """The pipe closes even if the parent is killed outright. An unfinished job's lease simply expires."""
    sys.stdin.read()
    os._exit(0)
