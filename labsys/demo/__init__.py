"""The demo lab. Each module here adds its part with `load(admin)`, in the order of its `ORDER`."""

from django.db import transaction

from specimens.discovery import import_modules_of
from specimens.models.people import User
from specimens.models.projects import Lab


@transaction.atomic
def load(admin: User) -> None:
    Lab.get()
    Lab.objects.update(is_demo=True, name="Demo lab")
    for part in sorted(import_modules_of(__name__), key=lambda module: module.ORDER):
        part.load(admin)
