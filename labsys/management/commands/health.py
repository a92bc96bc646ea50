from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from specimens.jobqueue import health
from specimens.management.base import LabCommand
from specimens.models.jobs import Queue


class Command(LabCommand):
    help = "Fail if no worker has served this queue lately."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=Queue.values)

    def handle(self, *args: Any, queue: str, **options: Any) -> None:
        found = next(one for one in health.of_queues() if one.queue == queue)
        if found.stalled:
            raise CommandError(f"The {queue} queue is stalled, with {found.waiting} jobs waiting.")
        self.stdout.write(f"The {queue} queue is served, with {found.waiting} jobs waiting.")
