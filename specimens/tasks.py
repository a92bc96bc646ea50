from celery import shared_task
from django.db import close_old_connections

from specimens.models.jobs import Queue
from specimens.work import runner
from specimens.work.broker import WORK_TASK


@shared_task(name=WORK_TASK)
def work(queue: str) -> None:
    close_old_connections()
    runner.work(Queue(queue))
