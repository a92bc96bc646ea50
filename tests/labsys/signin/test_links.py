"""Invitations and forgotten passwords, against a real mail server."""

import logging
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from specimens.access import Role
from specimens.models.credentials import PasswordLink
from specimens.models.jobs import Job, Queue
from specimens.models.people import User
from specimens.services import password_links
from tests.browser_forms import submit
from tests.labsys.signin.steps import NEW, SITE, audited, choose, is_in, links_in, lock_out, page_of, sign_in
from tests.making import PASSWORD, run_jobs, work

FORGOT = "/admin/forgotten-password/"


def forget(address="ana@lab.example", **meta):
    return Client().post(FORGOT, {"address": address}, follow=True, **meta)


def reset_link(smtp):
    forget()
    work()
    (link,) = links_in(smtp.messages[-1])
    return link


def edit(client, person, **typed):
    page = client.get(reverse("admin:specimens_user_change", args=[person.pk]))
    assert submit(page, reason="Asked for", **typed).status_code == 302


def test_a_forgotten_password_is_reset_once_and_that_lifts_a_lock_out(smtp, person, web):
    elsewhere = web(person)
    lock_out("ana")
    assert FORGOT in Client().get("/admin/login/").text
    earlier, link = reset_link(smtp), reset_link(smtp)
    assert smtp.recipients == ["Ana@lab.example"] * 2

    assert Client().get(link).status_code == 200  # A mail scanner's visit uses nothing up.
    assert "too common" in choose(link, "password").text
    assert not is_in(choose(link).client)
    assert [choose(one, NEW * 2).status_code for one in (link, earlier)] == [410, 410]
    assert is_in(sign_in("ana", NEW).client)
    assert not is_in(elsewhere)
    assert audited("password") == [("ana", "new", "By a link for a forgotten password")]


def test_of_two_tabs_that_have_passed_the_check_one_sets_the_password(smtp, person):
    link = password_links.find(reset_link(smtp).split("/")[-2])
    assert [password_links.use(link=link, password=one) for one in (NEW, "other")] == [True, False]


def test_links_expire(smtp, person, administrator, web, time_machine):
    submit(page_of(web(administrator), person), action="mail")
    (invitation,), reset = links_in(smtp.messages[0]), reset_link(smtp)
    start = timezone.now()
    for later, statuses in [(0.9, [200, 200]), (1.1, [200, 410]), (167, [200, 410]), (169, [410, 410])]:
        time_machine.move_to(start + timedelta(hours=later))
        assert [Client().get(link).status_code for link in (invitation, reset)] == statuses
    assert choose(invitation).status_code == 410


def test_a_link_has_the_labs_address_whatever_the_host_header_says(
    smtp, person, administrator, web, settings
):
    settings.ALLOWED_HOSTS = ["*"]
    forget(HTTP_HOST="elsewhere.example")
    work()
    url = reverse("admin:person_sign_in", args=[person.pk])
    web(administrator).post(url, {"action": "mail"}, HTTP_HOST="elsewhere.example")
    assert [links_in(mail)[0].startswith(f"{SITE}/admin/") for mail in smtp.messages] == [True, True]


def test_the_page_tells_nobody_who_has_an_account(smtp, person):
    User.objects.create_user("left", PASSWORD, email="left@lab.example", is_active=False)
    User.objects.create_user("no-password", email="provider@lab.example")
    answers = set()
    for name in ("ana", "left", "provider", "nobody"):
        with CaptureQueriesContext(connection) as queries:
            page = forget(f"{name}@lab.example")
        assert not any("specimens_user" in query["sql"] for query in queries)
        answers.add((page.status_code, *map(str, page.context["messages"])))
    work()
    assert len(answers) == 1
    assert smtp.recipients == ["Ana@lab.example"]


def test_requests_are_limited_for_an_address_and_for_a_visitor(smtp, person, time_machine):
    for name in ("ana", "nobody"):
        asked = [
            forget(f"{name}@{'LAB' if n else 'lab'}.example", REMOTE_ADDR=f"127.0.0.{n + 2}")
            for n in range(4)
        ]
        assert [page.status_code for page in asked] == [200, 200, 200, 429]
    assert [forget(f"{n}@lab.example").status_code for n in range(21)] == [200] * 20 + [429]
    time_machine.move_to(timezone.now() + timedelta(minutes=61))
    assert forget().status_code == 200
    work()
    assert len(smtp.messages) == 1  # Nobody still waits for what was asked an hour ago.


def test_two_people_with_one_address_get_a_link_each(smtp, person):
    User.objects.create_user("bo", PASSWORD, email="ana@lab.example")
    forget()
    work()
    (mail,) = smtp.messages
    choose(links_in(mail)[1])
    assert [one.check_password(NEW) for one in User.objects.all()] == [False, True]


def test_a_reset_waits_for_a_mail_server_that_is_down(smtp, person):
    smtp.stop()
    assert forget().status_code == 200
    run_jobs(Queue.QUICK)
    smtp.start()
    Job.objects.update(run_after=timezone.now())
    run_jobs(Queue.QUICK)
    (mail,) = smtp.messages
    assert choose(links_in(mail)[0]).status_code == 302


def test_leaving_or_a_new_address_withdraws_a_link_for_good(smtp, person, administrator, web):
    office, session, link = web(administrator), web(person), reset_link(smtp)
    edit(office, person, is_active=[])
    assert "cannot be invited" in office.get(submit(page_of(office, person), action="show").url).text
    edit(office, person, is_active="on")
    assert choose(link).status_code == 410
    assert not is_in(session)

    link = reset_link(smtp)
    edit(office, person, email="new@lab.example")
    assert choose(link).status_code == 410


def test_a_new_person_is_invited_and_chooses_their_own_password(smtp, person, administrator, web):
    form = web(administrator).get(reverse("admin:specimens_user_add"))
    assert 'type="password"' not in form.text
    page = form.client.get(submit(form, username="bo", email="bo@lab.example").url)
    assert not is_in(sign_in("bo", "").client)
    submit(page, action="mail")
    submit(page, action="mail")  # A double click.

    (mail,) = smtp.messages
    (link,) = links_in(mail)
    assert (mail["To"], "Your user name is bo." in mail.get_content()) == ("bo@lab.example", True)
    assert link.split("/")[-2] not in str(list(PasswordLink.objects.values()))
    assert [choose(link).status_code for _ in range(2)] == [302, 410]
    assert is_in(sign_in("bo", NEW).client)
    assert audited("invitation") == [("admin", "for bo@lab.example", "")]


def test_without_mail_the_administrator_hands_a_link_over(person, administrator, web, settings):
    settings.SITE_URL, office = "", web(administrator)
    assert "administrator can give you a link" in forget().text
    assert 'value="mail"' not in page_of(office, person).text
    replaced, link = (submit(page_of(office, person), action="show").context["link"] for _ in range(2))
    assert link not in page_of(office, person).text + office.get(reverse("admin:lab_audit")).text
    assert choose(replaced).status_code == 410
    assert link.startswith("http://testserver/admin/password/")

    choose(link, client=office)
    assert not is_in(office)
    assert is_in(sign_in("ana", NEW).client)


def test_an_invitation_that_cannot_be_mailed_is_shown_instead(smtp, person, administrator, web):
    smtp.stop()
    page = submit(page_of(web(administrator), person), action="mail")
    assert "could not be mailed" in page.text
    assert choose(page.context["link"]).status_code == 302


def test_the_command_is_audited_and_lifts_a_lock_out(person, monkeypatch, web):
    def change(*typed):
        answers = iter(typed)
        monkeypatch.setattr("labsys.management.commands.changepassword.getpass", lambda _: next(answers))
        call_command("changepassword", "ana", stdout=StringIO())

    lock_out("ana")
    with pytest.raises(CommandError, match="match"):
        change(NEW, "mistyped")
    change(NEW, NEW)
    assert audited("password") == [(None, "new", "By the command changepassword")]
    client = sign_in("ana", NEW).client
    for url in (reverse("admin:lab_audit"), "/admin/export/audit.csv", "/api/v1/access-changes/"):
        assert b"By the command changepassword" in client.get(url).getvalue()


def test_an_administrator_made_by_a_command_is_audited(db, web):
    call_command("createsuperuser", "--no-input", username="it", email="it@lab.example", stdout=StringIO())
    assert audited("role") == [(None, Role.ADMINISTRATOR.label, "By the command createsuperuser")]
    assert "createsuperuser" in web(User.objects.get()).get(reverse("admin:lab_audit")).text


def test_the_log_holds_no_key_of_a_link_whose_form_was_refused(smtp, person, caplog):
    link = reset_link(smtp)
    assert choose(link, client=Client(enforce_csrf_checks=True)).status_code == 403
    (stderr,) = (handler for handler in logging.root.handlers if handler.name == "stderr")
    assert stderr.format(caplog.records[-1]).endswith(": /admin/password/KEY/")


@pytest.mark.parametrize(
    ("asked", "given"),
    [("due", "due"), ("//elsewhere.example/", "/admin/"), ("javascript:alert(1)", "/admin/")],
)
def test_signing_in_leads_to_an_address_on_the_site(person, asked, given):
    assert sign_in("ana", next=asked).url == given
