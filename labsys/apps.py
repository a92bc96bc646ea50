from importlib import import_module

from django.apps import AppConfig
from django.conf import settings


class LabsysConfig(AppConfig):
    name = "labsys"

    def ready(self) -> None:
        if settings.REDIS_URL:
            import_module("labsys.celery")  # Nudges are sent through the default Celery app.
