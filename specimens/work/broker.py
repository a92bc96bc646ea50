"""Telling workers that there is work. A lost message costs only the time to the next sweep."""

import logging
import time
from functools import cache
from threading import Event, Thread

from django.conf import settings
from django.db import transaction

from specimens.models.jobs import Queue

WORK_TASK = "specimens.work"
PAUSE_SECONDS = 0.1

logger = logging.getLogger(__name__)


def nudge(queue: Queue) -> None:
    if settings.REDIS_URL:
        transaction.on_commit(lambda: _messenger(queue).set(), robust=True)


def send(queue: Queue) -> None:
    from celery import current_app  # A web process without a broker is spared its memory.

    current_app.send_task(WORK_TASK, args=[queue], queue=queue, expires=5 * settings.SWEEP_SECONDS)


@cache
def _messenger(queue: Queue) -> Event:
    """Sends from a thread, so that no reading waits for a broker that is down, and a burst sends few."""
    wanted = Event()

    def deliver() -> None:
        while wanted.wait():
            wanted.clear()
            try:
                send(queue)
            except Exception as error:
                logger.warning("The broker cannot be reached; work waits for the next sweep: %s", error)
            time.sleep(PAUSE_SECONDS)

    Thread(target=deliver, daemon=True).start()
    return wanted
