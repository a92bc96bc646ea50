from datetime import timedelta
from smtplib import SMTPRecipientsRefused

import pytest
from django.core.mail.backends.locmem import EmailBackend
from django.utils import timezone

from labsys.models.mail import DailyMail
from labsys.tasks import daily_mail
from specimens.jobqueue import scheduling
from specimens.models.jobs import Job, Queue
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.services import records
from tests import making
from tests.making import make_test, run_jobs


@pytest.fixture(autouse=True)
def _readers(settings, manager, technician, customer):
    settings.MAIL_IS_SET_UP, settings.SITE_URL = True, "https://lab.example"
    Lab.get()
    Lab.objects.update(created_at=timezone.now() - timedelta(days=2))
    for user in (manager, technician, customer):
        User.objects.filter(pk=user.pk).update(email=f"{user.username}@lab.example")


def work():
    """No write asks for the mail: the sweep finds that it is time."""
    scheduling.sweep(Queue.LONG)
    making.work()


def readers(outbox):
    return sorted(address.split("@")[0] for mail in outbox for address in mail.recipients())


def test_each_reader_hears_of_their_own_projects(mailoutbox, manager, project, other_project):
    project.deformation_limit_pct = 10
    records.save(user=manager, record=project)
    make_test(project, "Łódź <b>\nBcc: x@lab.example", {7: 3.5}, days_ago=7.5)
    make_test(other_project, "SECRET-1")
    work()

    assert readers(mailoutbox) == ["manager", "technician"]
    to_manager, to_technician = mailoutbox
    assert to_manager.subject == "labsys: 1 overdue, 1 out of limit"
    assert "SECRET-1: A reading was due on" in to_manager.body
    assert to_technician.subject == "labsys: 1 out of limit"
    assert "Łódź <b>" in to_technician.body
    assert "3.50 mm, against a limit of 2.98 mm (10 %)" in to_technician.body
    assert "https://lab.example/admin/specimens/specimen/?show=limit" in to_technician.body
    assert "SECRET" not in to_technician.body
    assert to_technician.message()["Bcc"] is None


def test_it_arrives_through_a_real_mail_server(smtp, project):
    make_test(project, "Łódź 1")
    work()
    assert smtp.recipients == ["manager@lab.example", "technician@lab.example"]
    assert smtp.messages[0]["Subject"] == "labsys: 1 overdue"
    assert "Łódź 1: A reading was due on" in smtp.messages[0].get_content()


def test_nothing_to_tell_is_no_mail(mailoutbox, project):
    make_test(project, curve={7: 1}, days_ago=7.5)
    work()
    assert Job.objects.filter(kind=daily_mail.name, state="done").exists()
    assert not mailoutbox


def test_nothing_is_sent_until_mail_is_set_up_or_to_those_who_left(mailoutbox, settings, project):
    make_test(project)
    User.objects.filter(username="technician").update(is_active=False)
    settings.MAIL_IS_SET_UP = False
    work()
    assert not mailoutbox
    settings.MAIL_IS_SET_UP = True
    work()
    assert readers(mailoutbox) == ["manager"]


def test_once_a_day(mailoutbox, project):
    make_test(project)
    work()
    daily_mail.enqueue()
    work()
    assert readers(mailoutbox) == ["manager", "technician"]

    DailyMail.objects.update(day=timezone.localdate() - timedelta(days=1))
    Job.objects.update(version="yesterday")
    work()
    assert len(mailoutbox) == 4


def test_a_second_worker_during_the_sending_repeats_nothing(mailoutbox, monkeypatch, project):
    make_test(project)
    send = EmailBackend.send_messages

    def slowly(self, messages):
        monkeypatch.setattr(EmailBackend, "send_messages", send)
        daily_mail.enqueue()
        run_jobs(daily_mail.queue)
        return send(self, messages)

    monkeypatch.setattr(EmailBackend, "send_messages", slowly)
    work()
    assert readers(mailoutbox) == ["manager", "technician"]


def test_a_refused_address_holds_up_no_other_and_is_retried_alone(mailoutbox, monkeypatch, project):
    make_test(project)
    send = EmailBackend.send_messages

    def refuse_once(self, messages):
        monkeypatch.setattr(EmailBackend, "send_messages", send)
        raise SMTPRecipientsRefused({messages[0].to[0]: (450, b"Try later")})

    monkeypatch.setattr(EmailBackend, "send_messages", refuse_once)
    work()
    assert [mail.to for mail in mailoutbox] == [["technician@lab.example"], ["manager@lab.example"]]
