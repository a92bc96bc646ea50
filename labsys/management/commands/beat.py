from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from labsys.celery import app, sweep
from specimens.models.jobs import Queue


class Command(BaseCommand):
    help = "Run Celery beat, which wakes the workers for whatever is owed or scheduled."
    requires_system_checks: list[str] = []

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Beat needs REDIS_URL. On one computer, `labsys up` starts its own.")
        sweep(list(Queue))
        app.start(["--quiet", "beat"])
