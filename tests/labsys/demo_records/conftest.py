"""The demo's records, of which there are some of every kind."""

import pytest
from django.db import transaction

from labsys.demo import lab as demo
from specimens.models.jobs import Queue
from specimens.models.people import User
from tests.making import run_jobs


@pytest.fixture(scope="package")
def lab(django_db_setup, django_db_blocker):
    """The demo's administrator."""
    with django_db_blocker.unblock(), transaction.atomic():
        demo.load(user := User.objects.create_superuser("admin"))
        run_jobs(Queue.QUICK)  # Forecasts, but no trainings: those take most of a minute.
        yield user
        transaction.set_rollback(True)
