"""Waking workers through Redis. A lost message costs only the time to beat's next one."""

import logging
import time
from functools import cache
from threading import Event, Thread

from celery import current_app
from django.conf import settings
from django.db import transaction

from specimens.models.jobs import Queue

DISPATCH_TASK = "specimens.tasks.dispatch"
# A queue is woken at most this often. Without a broker, its worker looks at the job table this often.
POLL_SECONDS = {Queue.QUICK: 0.1, Queue.LONG: 1.0}
# The job table holds the work, so a message that has waited this long is not worth delivering.
EXPIRES_SECONDS = 10

logger = logging.getLogger(__name__)


def wake(queue: Queue) -> None:
    """Have a worker look at the job table, once the present transaction has committed."""
    if settings.REDIS_URL:
        transaction.on_commit(lambda: _sender(queue).set(), robust=True)


def send(task_name: str, queue: Queue, *args: str) -> None:
    current_app.send_task(task_name, args, queue=queue.value, expires=EXPIRES_SECONDS)


@cache
def _sender(queue: Queue) -> Event:
    """Start a thread that sends wake-up messages, and return the event that triggers it.

    No request then waits for a broker that is down, and a burst of writes sends few messages.
    """
    wanted = Event()

    def deliver() -> None:
        while wanted.wait():
            wanted.clear()
            try:
                send(DISPATCH_TASK, queue, queue.value)
            except Exception as error:
                logger.warning("The broker cannot be reached; work waits until it can: %s", error)
            time.sleep(POLL_SECONDS[queue])

    Thread(target=deliver, daemon=True).start()
    return wanted
