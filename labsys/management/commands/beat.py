from typing import Any

from celery.beat import Scheduler
from django.conf import settings
from django.core.management.base import CommandError

from labsys.celery import app
from specimens.jobqueue import broker
from specimens.management.base import LabCommand
from specimens.models.jobs import Queue

BEAT_SECONDS = 2


class Command(LabCommand):
    help = "Run Celery beat, which wakes the workers for whatever is owed or scheduled."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Beat needs REDIS_URL. On one computer, `labsys up` starts its own workers.")
        app.Beat(scheduler=MonotonicScheduler, quiet=True).run()


class MonotonicScheduler(Scheduler):
    """Celery's own scheduler compares wall-clock times, so it pauses for as long as a clock is set back."""

    def tick(self, *args: Any, **kwargs: Any) -> float:
        """Wake each queue, and return how long beat sleeps."""
        for queue in Queue:
            broker.wake(queue)
        return BEAT_SECONDS
