from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.core.management import CommandError, call_command
from django.urls import reverse
from django.utils import timezone

from labsys.backup import withdrawals
from specimens.models.access_changes import AccessChange
from specimens.models.credentials import SecondFactor
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.services import people, tokens
from tests.browser_forms import submit
from tests.labsys.signin.steps import (
    NEW,
    audited,
    choose,
    code_of,
    enter_code,
    is_in,
    page_of,
    set_up_factor,
    sign_in,
)
from tests.making import PASSWORD

OWN = "/admin/your-sign-in/"


@pytest.fixture(autouse=True)
def _still_clock(time_machine):
    time_machine.move_to(timezone.now(), tick=False)


@pytest.fixture
def factor(person, web):
    return set_up_factor(web(person))


def require_of(group, office):
    page = office.get(reverse("admin:specimens_lab_changelist"), follow=True)
    assert submit(page, second_factor=group, reason="Our policy").status_code == 302


def test_setting_up_needs_the_password_and_a_code_and_ends_other_sessions(person, web):
    here, elsewhere = web(person), web(person)
    page = here.get(reverse("admin:set_up_second_factor"))
    code = code_of(page.context["secret"])
    assert "not your password" in submit(page, code=code, password="wrong").text
    assert "code is wrong" in submit(page, code="१२३", password=PASSWORD).text
    assert not SecondFactor.objects.exists()

    assert len({*submit(page, code=code, password=PASSWORD).context["codes"]}) == 10
    assert [is_in(here), is_in(elsewhere)] == [True, False]
    assert audited("second factor") == [("ana", "yes", "")]


def test_a_password_opens_nothing_until_the_code_and_each_code_works_once(factor):
    secret, _ = factor
    client = sign_in("ana", next="/admin/signed-in/").client
    assert not is_in(client)
    for refused in (code_of(secret), code_of(secret, 2)):  # Used at the set-up; too far ahead.
        assert "code is wrong" in enter_code(client, refused).text
    code = code_of(secret, 1)
    assert enter_code(client, f"{code[:3]} {code[3:]}").url == "/admin/signed-in/"
    assert is_in(client)
    assert not is_in(enter_code(sign_in("ana").client, code).client)


def test_wrong_codes_lock_out_though_the_password_is_given_again(factor):
    secret, codes = factor
    waiting, typo = sign_in("ana").client, codes[0] + "x"
    assert [enter_code(sign_in("ana").client, typo).status_code for _ in range(5)] == [200] * 4 + [429]
    assert enter_code(waiting, code_of(secret, 1)).status_code == 429
    assert not is_in(waiting)
    assert codes[0] not in str(list(AccessAttempt.objects.values()))


@pytest.mark.parametrize("meanwhile", ["leaves", "new password", "waits"])
def test_a_sign_in_that_is_half_done_lapses(factor, meanwhile, time_machine):
    client = sign_in("ana").client
    if meanwhile == "waits":
        time_machine.shift(timedelta(minutes=11))
    else:
        User.objects.update(**{"is_active": False} if meanwhile == "leaves" else {"password": "other"})
    assert enter_code(client, factor[1][0]).status_code == 400


def test_a_new_password_is_no_way_past_it(factor, person, administrator, web):
    client = choose(submit(page_of(web(administrator), person), action="show").context["link"]).client
    assert sign_in("ana", NEW, client).url == reverse("admin:enter_code")
    assert not is_in(client)


def test_recovery_codes_work_once_and_can_be_renewed(factor):
    _, codes = factor
    client = enter_code(sign_in("ana").client, codes[0].upper()).client
    page = client.get(OWN)
    assert "9 recovery codes left" in page.text
    assert not is_in(enter_code(sign_in("ana").client, codes[0]).client)

    new = submit(page, action="renew", password=PASSWORD).context["codes"]
    assert submit(page, action="renew", password=PASSWORD).status_code == 302  # A reload makes no others.
    assert [is_in(enter_code(sign_in("ana").client, code).client) for code in (codes[1], new[0])] == [
        False,
        True,
    ]
    assert [count for _, count, _ in audited("recovery codes")] == ["9", "10", "9"]


def test_removing_ones_own_needs_the_password(factor):
    client = enter_code(sign_in("ana").client, factor[1][0]).client
    assert "not your password" in submit(client.get(OWN), action="remove", password="wrong").text
    submit(client.get(OWN), action="remove", password=PASSWORD)
    assert is_in(client)
    assert is_in(sign_in("ana").client)


def test_an_administrator_or_the_command_removes_a_lost_one(factor, person, administrator, web):
    phone, office = enter_code(sign_in("ana").client, factor[1][0]).client, web(administrator)
    submit(page_of(office, person), action="reset")
    assert not is_in(phone)
    assert is_in(sign_in("ana").client)

    set_up_factor(office)
    assert (
        office.post(reverse("admin:person_sign_in", args=[administrator.pk]), {"action": "reset"}).url == OWN
    )
    call_command("reset_second_factor", "admin", stdout=StringIO())
    with pytest.raises(CommandError, match="has no second factor"):
        call_command("reset_second_factor", "admin")
    assert is_in(sign_in("admin").client)
    removals = [(who, why) for who, new, why in audited("second factor") if new == "no"]
    assert removals == [("admin", ""), (None, "By the command reset_second_factor")]


def test_requiring_it_holds_up_those_who_are_signed_in_but_no_token(
    person, administrator, customer, web, api
):
    office, bench, visitor = web(administrator), web(person), web(customer)
    set_up_factor(office)
    require_of("staff", office)
    assert [is_in(client) for client in (office, bench, visitor)] == [True, False, True]
    assert not is_in(sign_in("ana").client)
    assert api(person).get("/api/v1/projects/").status_code == 200
    assert bench.post(reverse("admin:api_tokens"), {"name": "x", "password": PASSWORD}).status_code == 302

    # As connection.js does: it holds the form back, and its link opens a second tab.
    assert bench.get("/admin/signed-in/", headers={"HX-Request": "true"}).status_code == 401
    url = bench.get("/admin/signed-in/").url
    page = bench.get(url)
    assert "connection.js" not in page.text  # It would hold this form back too.
    code = code_of(page.context["secret"])
    assert bench.post(url, {"code": code, "password": PASSWORD}).context["next"] == "/admin/signed-in/"
    assert is_in(bench)

    require_of("everyone", office)
    assert not is_in(visitor)
    assert visitor.get("/admin/", follow=True).context["secret"]
    assert Lab.history.latest().second_factor == "everyone"


def test_no_page_or_export_shows_a_secret(factor, person, administrator, web):
    stored, office = SecondFactor.objects.get(), web(administrator)
    urls = [
        "/admin/export/audit.csv",
        "/admin/export/list/user.csv",
        "/api/v1/people/",
        "/api/v1/access-changes/",
    ]
    urls += [
        reverse(f"admin:{name}", args=[person.pk]) for name in ("person_sign_in", "specimens_user_change")
    ]
    everything = b"".join(office.get(url).getvalue() for url in urls).decode()
    assert "second factor" in everything
    assert not [one for one in (stored.secret, *factor[1], *stored.recovery_digests) if one in everything]
    assert factor[1][0].replace("-", "") not in str(stored.recovery_digests)


@pytest.mark.django_db(transaction=True)
def test_it_survives_a_restore_under_another_secret_key(factor, tmp_path, settings):
    call_command("backup", tmp_path / "lab.zip", stdout=StringIO())
    SecondFactor.objects.all().delete()
    settings.DATA_DIR, settings.BACKUP_DIR = tmp_path, tmp_path / "backups"
    settings.SECRET_KEY = "that of another computer"
    call_command("restore", tmp_path / "lab.zip", "--replace", stdout=StringIO())
    for code in (code_of(factor[0], 1), factor[1][0]):
        client = sign_in("ana").client
        assert not is_in(client)
        assert is_in(enter_code(client, code).client)


@pytest.mark.django_db(transaction=True)
def test_a_restore_brings_back_no_leaver_token_link_or_code(
    factor, person, technician, administrator, web, api, tmp_path, settings
):
    settings.DATA_DIR, office, said = tmp_path, web(administrator), StringIO()
    link = submit(page_of(office, technician), action="show").context["link"]
    programs = [api(person), api(technician), api(administrator)]
    call_command("backup", tmp_path / "lab.zip", stdout=StringIO())
    choose(link)
    enter_code(sign_in("ana").client, factor[1][0])
    tokens.revoke(user=person, token_id=person.tokens.get().pk)
    technician.is_active = False
    people.save(user=administrator, person=technician)
    by_the_form = AccessChange.objects.values_list("label", "old", "new").latest("pk")

    call_command("restore", tmp_path / "lab.zip", "--replace", stdout=said, stderr=StringIO())
    assert f"{technician.username} has left since" in said.getvalue()
    assert AccessChange.objects.values_list("label", "old", "new").latest("pk") == by_the_form
    assert not is_in(sign_in(technician.username).client)
    User.objects.update(is_active=True)
    assert [program.get("/api/v1/projects/").status_code for program in programs] == [401, 401, 200]
    assert choose(link).status_code == 410
    assert [is_in(enter_code(sign_in("ana").client, code).client) for code in factor[1][:2]] == [False, True]


def test_a_lab_that_is_older_than_the_backup_overrules_nothing_in_it(factor, person, administrator):
    person.is_active = False
    people.save(user=administrator, person=person)
    assert withdrawals.read(since=timezone.now()).leavers == ["ana"]
    assert withdrawals.read(since=timezone.now() + timedelta(seconds=1)) == withdrawals.Withdrawals(
        [], {}, {}
    )
