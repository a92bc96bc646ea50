import pytest
from django.db import transaction

from specimens.models.projects import Project
from tests.labsys.access import two_projects


@pytest.fixture(scope="package")
def lab(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield two_projects.build()
        transaction.set_rollback(True)


@pytest.fixture
def provisional_results(request, lab, db):
    """For the insider, in both projects."""
    if "role" in request.fixturenames and request.getfixturevalue("role") == "insider":
        Project.objects.update(provisional_results=True)
