"""The steps of signing in."""

import re
from datetime import timedelta

import pyotp
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from specimens.models.access_changes import AccessChange
from tests.browser_forms import submit
from tests.making import PASSWORD

SITE = "http://localhost:8000"
NEW = "a long way from guessable"


def sign_in(username, password=PASSWORD, client=None, **form):
    return (client or Client()).post("/admin/login/", {"username": username, "password": password, **form})


def is_in(client):
    """Pages and the API must agree."""
    statuses = [client.get(url).status_code for url in ("/admin/signed-in/", "/api/v1/projects/")]
    assert statuses in ([200, 200], [302, 401])
    return statuses[0] == 200


def lock_out(username):
    assert [sign_in(username, "wrong").status_code for _ in range(5)][-1] == 429


def links_in(mail):
    return re.findall(r"http\S+", mail.get_content())


def choose(link, password=NEW, client=None):
    return (client or Client()).post(link, {"new_password1": password, "new_password2": password})


def page_of(client, person):
    return client.get(reverse("admin:person_sign_in", args=[person.pk]))


def code_of(secret, steps_ahead=0):
    return pyotp.TOTP(secret).at(timezone.now() + timedelta(seconds=30 * steps_ahead))


def set_up_factor(client, password=PASSWORD):
    """Return the app's secret, and the recovery codes."""
    page = client.get(reverse("admin:set_up_second_factor"))
    secret = page.context["secret"]
    return secret, submit(page, code=code_of(secret), password=password).context["codes"]


def enter_code(client, code):
    return client.post(reverse("admin:enter_code"), {"code": code})


def audited(label):
    changes = AccessChange.objects.filter(label=label).order_by("pk")
    return [(one.made_by and one.made_by.username, one.new, one.reason) for one in changes]
