import stat

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from labsys import datadir
from specimens.models.people import User


def sign_in(client, username, password):
    return client.post("/admin/login/", {"username": username, "password": password}).status_code


def test_guessing_locks_one_name_and_not_the_whole_lab(client, db):
    for name in ("one", "other"):
        User.objects.create_user(name, "right")

    assert [sign_in(client, "one", "wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert sign_in(client, "one", "right") == 429
    assert sign_in(client, "other", "right") == 302


def test_the_secret_is_generated_and_private():
    assert str(settings.SECRET_KEY) == datadir.secret_key()
    assert len(datadir.secret_key()) == 50
    assert stat.S_IMODE((settings.DATA_DIR / "secret-key").stat().st_mode) == 0o600


def test_the_demo_refuses_a_database_with_real_work(project):
    with pytest.raises(CommandError, match="real lab"):
        call_command("prepare", "--demo")
