"""The cast, and the labs that they work in."""

import gc
import os

import pytest
from _pytest import runner
from django.test import Client
from hypothesis import settings
from rest_framework.test import APIClient

from labsys import schema
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.services import records, tokens
from tests import processes
from tests.mail_server import MailServer
from tests.making import PASSWORD
from tests.shared_data import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

LAB_FIXTURES = {"demo_lab", "server_lab", "new_lab", "servers"}


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if LAB_FIXTURES.intersection(item.fixturenames):
            item.add_marker("processes")
        if {"db", "transactional_db"}.intersection(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
        if item.get_closest_marker("processes") and os.name != "posix":
            item.add_marker(pytest.mark.skip(reason="it steers its lab by POSIX signals"))
        if group := group_of(item):
            item.add_marker(pytest.mark.xdist_group(group))
    yield
    # The long tests go first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: not item.get_closest_marker("processes"))


def group_of(item):
    """Tests that share a costly fixture go to one worker, which makes it once."""
    if shared := {"demo_lab", "server_lab"}.intersection(item.fixturenames):
        return shared.pop()
    database = item.get_closest_marker("django_db")
    # A test that commits keeps its place after those that do not.
    if item.get_closest_marker("processes") or (database and database.kwargs.get("transaction")):
        return None
    folder = item.path.parent  # The files of a package share its fixtures.
    return folder.name if (folder / "__init__.py").exists() else f"{folder.name}.{item.path.stem}"


def pytest_runtest_protocol(item, nextitem):
    """pytest's own, called from one very large frame.

    CPython keeps frames in chunks of 16 kB, and maps and unmaps one for each call that crosses a chunk's end
    (its issue 142183). Django under pytest does so all the time. This frame's chunk has room for all.
    """
    return runner.pytest_runtest_protocol(item, nextitem)


pytest_runtest_protocol.__code__ = pytest_runtest_protocol.__code__.replace(co_stacksize=2**15)


def pytest_collection_finish():
    gc.freeze()  # The collector need not search the libraries again and again.


@pytest.fixture
def shared_data():
    if not DATA.is_dir():
        processes.skip_outside_ci("the third-party data sets of ../shared are not here")


@pytest.fixture
def administrator(db):
    return User.objects.create_user("admin", PASSWORD, role="administrator")


@pytest.fixture
def manager(db):
    return User.objects.create_user("manager", PASSWORD, role="manager")


@pytest.fixture
def project(manager):
    return records.save(user=manager, record=Project(code="P1", name="Floors"))


@pytest.fixture
def other_project(manager):
    """One that the technician and the customer are not members of."""
    return records.save(user=manager, record=Project(code="SECRET", name="Secret"))


@pytest.fixture
def technician(project):
    user = User.objects.create_user("technician", role="technician")
    project.members.add(user)
    return user


@pytest.fixture
def customer(project):
    """A client who sees as much as a client can: provisional results. `client` is Django's test client."""
    project.provisional_results = True
    Project.objects.filter(pk=project.pk).update(provisional_results=True)
    user = User.objects.create_user("client", role="client")
    project.members.add(user)
    return user


@pytest.fixture
def web():
    """`web(user)` is a signed-in test client."""

    def sign_in(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def api():
    """`api(user)` is an API client with that user's token."""
    return lambda user: APIClient(headers={"Authorization": f"Token {tokens.issue(user=user)}"})


@pytest.fixture
def mail_server():
    """For a lab of real processes, set LABSYS_EMAIL_URL to its `url`."""
    (server := MailServer()).start()
    yield server
    server.stop()


@pytest.fixture
def smtp(mail_server, settings):
    """The mail server, with this process set up to send to it."""
    settings.MAIL_IS_SET_UP, settings.EMAIL_BACKEND = True, "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", mail_server.port
    return mail_server


@pytest.fixture(scope="session")
def demo_lab(tmp_path_factory):
    """`labsys up --demo`, shared by the tests that only add to it."""
    with processes.Lab(tmp_path_factory.mktemp("demo")) as lab:
        # Its first models serve every test. It would otherwise train again after each minute of quiet.
        lab.env |= {"LABSYS_RETRAIN_QUIET_SECONDS": "3600", "LABSYS_RETRAIN_LATEST_SECONDS": "3600"}
        lab.up("--demo")
        lab.cancel("study_property")  # It takes minutes. test_mix_models.py runs a smaller one.
        lab.skip_backtests()
        lab.add_cast()
        yield lab


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    """Its tables come from the models, as those of a new lab do. test_upgrade.py runs the migrations."""
    with django_db_blocker.unblock():
        schema.mark_migrated()


@pytest.fixture
def new_lab(tmp_path):
    """A lab of the test's own, not started yet."""
    with processes.Lab(tmp_path) as lab:
        yield lab


@pytest.fixture
def servers():
    with processes.Servers() as started:
        yield started
