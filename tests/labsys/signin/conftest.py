import pytest

from specimens.models.people import User
from tests.labsys.signin.steps import SITE
from tests.making import PASSWORD


@pytest.fixture
def person(db, settings):
    settings.SITE_URL = SITE
    return User.objects.create_user("ana", PASSWORD, role="manager", email="Ana@lab.example")
