"""Signing in through a real OpenID provider, on loopback."""

import time
from datetime import timedelta

import pytest
import requests
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from labsys.models.reports import Report
from specimens.models.credentials import ProviderAccount
from specimens.models.people import User
from specimens.models.projects import Lab
from tests.browser_forms import submit
from tests.labsys.certified import awaiting_approval, no_typesetter, told  # noqa: F401
from tests.labsys.signin import openid_provider
from tests.labsys.signin.steps import SITE, audited, enter_code, is_in, lock_out, page_of, set_up_factor
from tests.labsys.test_reports import press
from tests.making import PASSWORD
from tests.processes import free_port

# The provider's own.
pytestmark = pytest.mark.filterwarnings("ignore::authlib.deprecate.AuthlibDeprecationWarning")
START, CONFIRM, OWN = "/admin/provider/", "/admin/provider/confirm/", "/admin/your-sign-in/"
ANA = {"email": "ana@lab.example", "email_verified": True}


@pytest.fixture(scope="module")
def issuer():
    """Its address, and the lab's registration there."""
    with openid_provider.running() as url:
        lab = {"redirect_uris": [f"{SITE}{START}return/"]}
        yield url, requests.post(f"{url}/oauth2/clients", json=lab, timeout=60).json()


@pytest.fixture(autouse=True)
def visit(issuer, settings, person, monkeypatch):
    """`visit(redirect, subject, **claims)` signs in at the provider, and returns the lab's answer."""
    url, registration = issuer
    settings.OIDC_ISSUER, settings.OIDC_NAME = url, "Example ID"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = (
        registration["client_id"],
        registration["client_secret"],
    )
    monkeypatch.setattr("labsys.views.signin.provider.TIMEOUT_SECONDS", 60)

    def at_provider(sent, subject="s-1", back_in=None, **claims):
        requests.put(f"{url}/users/{subject}", json=claims, timeout=60).raise_for_status()
        back = requests.post(sent.url, {"sub": subject}, allow_redirects=False, timeout=60)
        return (back_in or sent.client).get(back.headers["Location"])

    return at_provider


def start(**query):
    return Client().get(START, query)


def test_a_verified_address_links_once_and_then_only_the_subject_counts(visit):
    assert (
        f'href="{SITE}{START}?next=%2Fadmin%2Fdue%2F"' in Client().get("/admin/login/?next=/admin/due/").text
    )
    first = visit(start(next="/admin/due/"), **ANA, roles=["administrator"])
    assert (first.url, is_in(first.client)) == ("/admin/due/", True)

    User.objects.create_user("bo", role="administrator", email="bo@lab.example")
    renamed = visit(start(next="https://elsewhere.example/"), email="bo@lab.example", email_verified=True)
    assert renamed.url == "/admin/"
    assert renamed.client.get(OWN).context["user"].username == "ana"
    assert visit(start(), "has-her-old-address", **ANA).status_code == 403
    assert User.objects.values_list("role", "email").first() == ("manager", "Ana@lab.example")
    assert audited("account at the provider") == [("ana", "s-1", "By the verified address ana@lab.example")]


@pytest.mark.parametrize(
    "claims",
    [
        {"email": "stranger@lab.example", "email_verified": True},
        {"email": "ana@lab.example", "email_verified": False},
        {"email": "ana@lab.example", "email_verified": "false"},
        {"email": "ana@lab.example", "preferred_username": "ana"},
        {"email": "äna@lab.example", "email_verified": True},
        {"email": "", "email_verified": True},
        {},
    ],
)
def test_nobody_gets_an_account_by_signing_in_elsewhere(visit, administrator, claims):
    answer = visit(start(), **claims)
    assert (answer.status_code, is_in(answer.client)) == (403, False)
    assert (User.objects.count(), ProviderAccount.objects.count()) == (2, 0)


@pytest.mark.parametrize("is_active", [True, False])
def test_an_address_that_two_people_have_links_neither(visit, is_active):
    User.objects.create_user("bo", email="ANA@lab.example", is_active=is_active)
    assert visit(start(), **ANA).status_code == 403


@pytest.mark.parametrize("was_linked", [True, False])
def test_a_leaver_is_refused(visit, was_linked):
    if was_linked:
        visit(start(), **ANA)
    User.objects.update(is_active=False)
    answer = visit(start(), **ANA)
    assert (answer.status_code, "_auth_user_id" in answer.client.session) == (403, False)
    assert ProviderAccount.objects.count() == was_linked


def test_the_lock_out_and_the_second_factor_hold_here_too(visit, person, web):
    _, codes = set_up_factor(web(person))
    client = visit(start(), **ANA).client
    assert not is_in(client)
    assert is_in(enter_code(client, codes[0]).client)
    lock_out("ana")
    assert visit(start(), **ANA).status_code == 429


def test_an_answer_works_once_and_only_in_the_browser_that_asked(visit):
    assert visit(start(), back_in=Client(), **ANA).status_code == 400
    client = (answer := visit(start(), **ANA)).client
    assert client.get(answer.wsgi_request.get_full_path()).status_code == 400


def test_a_provider_that_refuses_or_is_down_is_named_and_passwords_still_work(visit, settings, caplog):
    settings.OIDC_CLIENT_SECRET = "not the secret"
    assert "Example ID refused" in visit(start(), **ANA).text
    assert ("invalid_client" in caplog.text, "not the secret" in caplog.text) == (True, False)
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert start().status_code == 502
    assert is_in(submit(Client().get("/admin/login/"), username="ana", password=PASSWORD).client)
    settings.OIDC_ISSUER = ""
    assert start().status_code == 404


def test_people_link_their_own_account_and_an_administrator_unlinks_it(visit, person, administrator, web):
    own, office = web(person), web(administrator)
    assert "not your password" in submit(own.get(OWN), action="link", password="wrong").text
    visit(submit(own.get(OWN), action="link", password=PASSWORD))
    assert is_in(session := visit(start()).client)
    assert "belongs to someone else" in visit(submit(office.get(OWN), action="link", password=PASSWORD)).text

    submit(page_of(office, person), action="unlink")
    assert not is_in(session)
    assert visit(start()).status_code == 403


def test_linking_by_hand_needs_only_the_id_token(visit, person, web, monkeypatch):
    monkeypatch.setattr("authlib.integrations.django_client.DjangoOAuth2App.userinfo", None)
    visit(submit(web(person).get(OWN), action="link", password=PASSWORD))
    assert is_in(visit(start()).client)


@pytest.fixture
def without_password(visit, person):
    person.set_unusable_password()
    person.save()
    return visit(start(), **ANA).client


@pytest.mark.usefixtures("no_typesetter")
def test_someone_without_a_password_approves_by_signing_in_afresh(
    visit, without_password, technician, project, time_machine
):
    client, (first, second) = without_password, (awaiting_approval(technician, project) for _ in range(2))

    def approves(report):
        press(client, "approve", report, password="")
        return Report.objects.get(pk=report.pk).is_issued

    page = client.get(first.get_absolute_url()).text
    assert (CONFIRM in page, 'type="password"' in page) == (True, False)
    assert "First confirm with Example ID" in told(press(client, "approve", first, password=""))
    assert "prompt=login&max_age=0" in client.get(CONFIRM).url
    now = int(time.time())
    for subject, claims in [("s-1", {}), ("s-1", {"auth_time": now - 600}), ("other", {"auth_time": now})]:
        assert visit(client.get(CONFIRM), subject, **claims).status_code == 403
    assert not approves(first)

    visit(client.get(CONFIRM), auth_time=int(time.time()))
    assert [approves(first), approves(second)] == [True, False]
    visit(client.get(CONFIRM), auth_time=int(time.time()))
    time_machine.move_to(timezone.now() + timedelta(minutes=6))
    assert not approves(second)


def test_someone_without_a_password_sets_up_a_required_factor_and_cannot_unlink(visit, without_password):
    client = without_password
    Lab.get()
    Lab.objects.update(second_factor="staff")
    assert client.get("/admin/").url.startswith(reverse("admin:set_up_second_factor"))
    visit(client.get(CONFIRM), auth_time=int(time.time()))
    set_up_factor(client, password="")
    assert is_in(client)
    visit(client.get(CONFIRM), auth_time=int(time.time()))
    assert "You have no password" in submit(client.get(OWN), action="unlink").text
