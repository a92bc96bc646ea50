import shutil
from smtplib import SMTP, SMTPAuthenticationError

import pytest
from django.db import connection
from django.urls import reverse

from labsys.tasks import send_test_mail
from specimens.jobqueue import health
from specimens.models.credentials import ProviderAccount, SecondFactor
from specimens.models.jobs import Job, Queue
from specimens.models.projects import Lab
from tests.making import run_due_jobs


@pytest.fixture
def admin(web, administrator):
    return web(administrator)


def checks(client, **request):
    return {
        check.label: check for check in client.get(reverse("admin:lab_status"), **request).context["checks"]
    }


def send_test(client, to="it@lab.example"):
    page = client.post(reverse("admin:lab_status"), {"to": to}, follow=True)
    run_due_jobs([send_test_mail])
    return page


def test_a_lab_that_has_shown_nothing_has_nothing_green_but_its_disk(admin):
    found = checks(admin)
    assert {label for label, check in found.items() if check.tone == "good"} <= {"Disk"}
    assert (found["Version"].finding[:9], found["Time zone"].finding) == ("labsys 0.", "Europe/Berlin")
    assert "Needs attention" in admin.get(reverse("admin:lab_status")).text
    health.send_heartbeat(Queue.QUICK)
    assert checks(admin)["Forecasts and other quick jobs"].tone == "good"


@pytest.mark.parametrize(("free", "tone"), [(10**8, "bad"), (10**9, "warn"), (10**10, "good")])
def test_the_disk_is_judged_only_where_it_can_be_seen(admin, monkeypatch, free, tone):
    usage = shutil.disk_usage(".")._replace(free=free)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert checks(admin)["Disk"].tone == (tone if connection.vendor == "sqlite" else "info")


@pytest.mark.parametrize(
    ("url", "host", "tone"),
    [
        ("", "localhost:8000", "info"),
        ("http://labpc:8000", "LabPC:8000", "good"),
        ("http://labpc:80", "labpc", "good"),
        ("http://labpc:8000", "localhost:8000", "warn"),
        ("http://labpc", "labpc:8000", "warn"),
    ],
)
def test_the_address_in_use_is_compared_with_the_setting(admin, settings, url, host, tone):
    settings.SITE_URL, settings.ALLOWED_HOSTS = url, ["labpc", "localhost"]
    assert checks(admin, headers={"Host": host})["Address"].tone == tone


@pytest.mark.parametrize(
    ("expected", "passed", "tone"),
    [(0, 0, "info"), (0, 1, "warn"), (1, 0, "bad"), (1, 1, "good"), (2, 1, "warn")],
)
def test_the_proxies_are_compared_with_the_setting(admin, settings, expected, passed, tone):
    settings.PROXY_COUNT = expected
    headers = {"X-Forwarded-For": "127.0.0.2"} if passed else {}
    assert checks(admin, headers=headers)["Proxy"].tone == tone


def test_the_ways_of_signing_in_are_stated_without_the_secret(admin, administrator, manager, settings):
    found = checks(admin)
    assert (found["Single sign-on"].finding, found["Second factor"].finding) == ("Off", "Not required")
    settings.OIDC_ISSUER, settings.OIDC_CLIENT_SECRET = "https://login.example", "hush"
    ProviderAccount.objects.create(person=manager, issuer="https://former.example", subject="1")
    assert checks(admin)["Single sign-on"].needs_attention

    ProviderAccount.objects.create(person=manager, issuer=settings.OIDC_ISSUER, subject="1")
    SecondFactor.objects.create(person=administrator, last_step=0)
    Lab.objects.update(second_factor="staff")
    page = admin.get(reverse("admin:lab_status")).text
    assert all(text in page for text in ("1 linked", "/provider/return/", "Required of staff", "1 of the 2"))
    assert "hush" not in page


def test_mail_is_green_once_the_server_has_taken_a_message_and_until_it_is_changed(admin, smtp, settings):
    assert checks(admin)["Mail"].tone == "info"
    admin.post(reverse("admin:lab_status"), {"to": "it@lab.example"})  # A double click.
    assert "Being tested" in send_test(admin).text
    assert smtp.recipients == ["it@lab.example"]
    assert checks(admin)["Mail"].tone == "good"
    settings.EMAIL_HOST = "localhost"
    assert checks(admin)["Mail"].finding == "Not tested"


def test_a_failed_test_gives_its_cause(admin, smtp):
    smtp.refusals["it@lab.example"] = "550 No <such> user"
    send_test(admin)
    assert "550 No &lt;such&gt; user" in admin.get(reverse("admin:lab_status")).text
    smtp.stop()
    send_test(admin)
    assert checks(admin)["Mail"].tone == "bad"
    assert "refused" in checks(admin)["Mail"].detail


def test_no_test_is_sent_to_a_bad_address_or_without_mail(admin, smtp, settings):
    assert 'value="it@"' in send_test(admin, "it@").text
    Lab.objects.update(is_demo=True)
    assert "The demo sends no mail" in send_test(admin).text
    assert not smtp.messages


def test_mail_that_goes_to_no_server_is_never_green(admin, settings):
    settings.MAIL_IS_SET_UP = True
    send_test(admin)
    assert checks(admin)["Mail"].finding == "Not delivered"


def test_it_shows_no_secret(admin, smtp, settings, monkeypatch):
    def login(server, user, password):
        raise SMTPAuthenticationError(535, f"Wrong: {user} {password}")

    monkeypatch.setattr(SMTP, "login", login)
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "lab", "hunter2"
    send_test(admin)
    shown = admin.get(reverse("admin:lab_status")).text + str(Job.objects.values().get(kind="send_test_mail"))
    assert "refused the user name or password" in shown
    assert "hunter2" not in shown
    assert str(settings.SECRET_KEY) not in shown
