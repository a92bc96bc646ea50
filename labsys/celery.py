"""The Celery app. Beat's only duty is to wake each queue; the database says what is due."""

from celery import Celery
from django.conf import settings

from specimens.models.jobs import Queue
from specimens.work.broker import WORK_TASK

app = Celery("labsys", include=["specimens.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()


def sweep(queues: list[Queue]) -> None:
    """Make a beat in this process wake these queues. A wake-up that has to wait is not worth keeping."""
    options = {"expires": 2 * settings.SWEEP_SECONDS}
    app.conf.beat_scheduler = "celery.beat:Scheduler"
    app.conf.beat_schedule = {
        f"sweep {queue}": {
            "task": WORK_TASK,
            "schedule": settings.SWEEP_SECONDS,
            "args": [str(queue)],
            "options": options | {"queue": str(queue)},
        }
        for queue in queues
    }
