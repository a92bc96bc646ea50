"""Every setting is checked at the start, by a message that names it and shows no secret."""

import os
import re
import runpy
import smtplib
import sqlite3
import ssl
from contextlib import closing
from pathlib import Path
from unittest import mock
from urllib.parse import quote

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from django.core.mail import get_connection, send_mail
from hypothesis import given
from hypothesis import strategies as st

import labsys.settings
from labsys import environment
from tests.mail_server import MailServer
from tests.processes import Lab, self_signed


def settings_with(**variables):
    with mock.patch.dict(os.environ, variables):
        return runpy.run_path(labsys.settings.__file__)


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("LABSYS_URL", "labpc:8000", "http://labpc:8000"),
        ("LABSYS_URL", "http://labpc:8000/admin/", "only the site's name and port"),
        ("LABSYS_URL", "https://me:hunter2@labpc", "only the site's name and port"),
        ("LABSYS_URL", "http://labpc:80000", "a number for its port"),
        ("LABSYS_OIDC_ISSUER", "http://login.example.org", "https address"),
        ("LABSYS_OIDC_CLIENT_SECRET", "hunter2", "LABSYS_OIDC_CLIENT_ID, LABSYS_URL"),
        ("LABSYS_TIME_ZONE", "Europe/Warshaw", "Europe/Warsaw"),
        ("LABSYS_TIME_ZONE", "/etc/localtime", "a time zone"),
        ("LABSYS_CODE_PAGE", "base64", "cp1250"),
        ("LABSYS_DEMO", "yes", "0, 1"),
        ("LABSYS_LOG_LEVEL", "loud", "INFO"),
        ("LABSYS_NIGHTLY_AT", "25:00", "03:15"),
        ("LABSYS_BACKUP_DIR", "nightly", "whole path"),
        ("LABSYS_PROXIES", "-1", "whole number"),
        ("LABSYS_LEASE_SECONDS", "0", "above 0"),
        ("LABSYS_SWEEP_SECONDS", "nan", "seconds"),
        ("LABSYS_RETRAIN_QUIET_SECONDS", "1 min", "seconds"),
        ("LABSYS_EMAIL_FROM", "the lab", "e-mail address"),
        ("LABSYS_EMAIL_URL", "me:hunter2@mail:587", "smtp+tls://"),
        ("LABSYS_EMAIL_URL", "smtp+tls://me:hunter2", "a number for its port"),
        ("LABSYS_EMAIL_URL", "smtp+tls://me:hunter2@", "the mail server"),
        ("LABSYS_EMAIL_URL", "smtp+tls://me:hunter2@mail:465", "smtps://"),
        ("LABSYS_EMAIL_URL", "smtps://me:hunter2@mail:587", "smtp+tls://"),
        ("DATABASE_URL", "postgres://me:hunter2#x@db/lab", "%23"),
        ("DATABASE_URL", "postgres://me:12/hunter2@db/lab", "%2F"),
        ("DATABASE_URL", "mysql://me:hunter2@db/lab", "postgres://"),
        ("REDIS_URL", "localhost:6379", "redis://"),
    ],
)
def test_a_wrong_setting_is_named(name, value, advice):
    with pytest.raises(SystemExit, match=f"The setting {name} must .*{re.escape(advice)}") as stopped:
        settings_with(**{name: value})
    assert "hunter2" not in str(stopped.value)


def test_a_command_stops_with_that_message_alone(tmp_path):
    lab = Lab(tmp_path)
    lab.env["LABSYS_EMAIL_URL"] = "smtp://me:hunter2"
    stopped = lab.run("prepare", check=False)
    assert stopped.returncode == 1
    assert re.fullmatch("The setting LABSYS_EMAIL_URL must [^\n]*\n", stopped.stderr)


def test_settings_are_taken_as_people_type_them():
    typed = {"LABSYS_URL": "HTTP://LabPC:8000/ ", "LABSYS_NIGHTLY_AT": "3:15", "LABSYS_LOG_LEVEL": "info"}
    found = settings_with(**typed, LABSYS_EMAIL_FROM="Test lab <lab@example.org>", LABSYS_CODE_PAGE="")
    assert found["CSRF_TRUSTED_ORIGINS"] == ["http://labpc:8000"]
    assert (str(found["NIGHTLY_AT"]), found["CODE_PAGE"], found["PROXY_COUNT"]) == ("03:15:00", "cp1252", 0)


def test_a_misspelt_name_is_pointed_out(monkeypatch, capsys):
    monkeypatch.setenv("LABSYS_TIMEZONE", "Asia/Seoul")
    environment.warn_of_unknown_names()
    assert (
        "LABSYS_TIMEZONE is no setting of labsys, and is ignored. Is LABSYS_TIME_ZONE"
        in capsys.readouterr().err
    )


def test_the_manual_lists_every_setting():
    manual = Path(__file__).parents[2].joinpath("docs", "server.md").read_text(encoding="utf-8")
    assert not [name for name in environment.known_names if name not in manual]


@given(st.text("aZ09#/?@:+&=[] \\'é", min_size=1), st.booleans())
def test_any_mail_password_arrives_whole(password, encoded):
    typed = quote(password, safe="") if encoded else password
    found = environment.mail_url(f"smtp+tls://lab@example.org:{typed}@mail.example.org:587")
    login = [found[f"EMAIL_{name}"] for name in ("HOST_USER", "HOST_PASSWORD", "HOST", "PORT", "USE_TLS")]
    assert login == ["lab@example.org", password, "mail.example.org", 587, True]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(("scheme", "option"), [("smtps", "ssl_context"), ("smtp+tls", "tls_context")])
def test_mail_is_sent_over_tls_with_such_a_password(scheme, option, settings, tmp_path, monkeypatch):
    certificate, key = self_signed(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    (context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    inbox = MailServer()
    inbox.controller = Controller(
        inbox,
        "127.0.0.1",
        inbox.port,
        ready_timeout=60,
        auth_require_tls=False,
        authenticator=lambda *login: AuthResult(success=login[-1].password == b"a#b/c", handled=False),
        **{option: context},
    )

    def send(password):
        for name, value in environment.mail_url(f"{scheme}://lab:{password}@127.0.0.1:{inbox.port}").items():
            setattr(settings, name, value)
        with closing(get_connection()) as connection:  # Django leaves it open if its sign-in is refused.
            send_mail("Subject", "Text", None, ["someone@example.org"], connection=connection)

    inbox.controller.start()
    try:
        send("a#b/c")
        with pytest.raises(smtplib.SMTPAuthenticationError):
            send("a")
    finally:
        inbox.stop()
    assert inbox.recipients == ["someone@example.org"]


def test_sqlite_waits_for_the_disk_on_macos_too():
    options = settings_with(DATABASE_URL="")["DATABASES"]["default"]["OPTIONS"]
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(options["init_command"])
        assert database.execute("PRAGMA fullfsync").fetchone() == (1,)
