from importlib import import_module

from django.apps import AppConfig


class LabsysConfig(AppConfig):
    name = "labsys"

    def ready(self) -> None:
        import_module("labsys.celery")  # Nudges are sent through the default Celery app.
