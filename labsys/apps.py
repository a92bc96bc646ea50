from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

from labsys import sqlite_lock


class LabsysConfig(AppConfig):
    name = "labsys"

    def ready(self) -> None:
        connection_created.connect(sqlite_lock.install)
        import_module("labsys.celery")
        autodiscover_modules("tasks")  # In every process, since a write names the tasks that follow from it.
