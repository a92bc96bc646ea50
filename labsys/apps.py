from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class LabsysConfig(AppConfig):
    name = "labsys"

    def ready(self) -> None:
        import_module("labsys.celery")
        autodiscover_modules("tasks")  # In every process, since a write names the tasks that follow from it.
