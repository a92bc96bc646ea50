from datetime import timedelta

import pytest
import time_machine
from django.core.exceptions import ValidationError
from django.core.mail.backends.smtp import EmailBackend
from django.urls import reverse
from django.utils import timezone

from labsys.models.mail import ReportMail
from labsys.models.reports import Report
from labsys.reports import workflow
from labsys.tasks import mail_reports, print_report
from specimens.jobqueue import scheduling
from specimens.jobqueue.leases import reclaim_expired
from specimens.models.files import FilePart
from specimens.models.projects import Lab, Project
from specimens.services import records
from tests.labsys.certified import approved, awaiting_approval, no_typesetter, told  # noqa: F401
from tests.labsys.test_backup import labsys
from tests.labsys.test_report_mishaps import approve_unchecked
from tests.making import run_due_jobs

pytestmark = pytest.mark.usefixtures("no_typesetter")
SITE, OFFICE = BOTH = ["site@client.example", "office@client.example"]


@pytest.fixture(autouse=True)
def contacts(manager, project):
    project.contacts = f"{SITE.upper()}\n{SITE}; {OFFICE}"
    records.save(user=manager, record=project)


@pytest.fixture
def report(technician, manager, project):
    return approved(technician, manager, project)


def work():
    run_due_jobs([mail_reports, print_report])


def sweep(**later):
    with time_machine.travel(timezone.now() + timedelta(**later)):
        reclaim_expired(mail_reports.queue)
        scheduling.enqueue_owed(mail_reports)
        work()


def states():
    return [one.state for one in ReportMail.objects.all()]


def send(client, report):
    return client.post(reverse("admin:send_report", args=[report.pk]), {"to": BOTH}, follow=True)


def home(client):
    return client.get("/", follow=True).text


def test_each_contact_gets_the_approved_pdf_once(smtp, web, api, technician, customer, report):
    Lab.objects.update(email="desk@lab.example")
    Report.objects.update(title="Łódź\nBcc: other@client.example")
    work()
    sweep(days=1)
    assert "Nothing more is sent" in told(send(web(technician), report))
    work()

    assert smtp.recipients == BOTH
    message, report = smtp.messages[0], Report.objects.get()
    assert message["Subject"].strip() == f"Test certificate {report}: Łódź Bcc: other@client.example"
    assert message["Reply-To"] == "desk@lab.example"
    assert [one.get_content() for one in message.iter_attachments()] == [report.file.read()]
    assert b'"approved": {"by": "manager"' in report.file.read()
    url = f"/api/v1/reports/{report.pk}/"
    assert [one["state"] for one in api(technician).get(url).data["mails"]] == ["sent"] * 2
    assert SITE in web(technician).get(report.get_absolute_url()).text
    assert SITE not in web(customer).get(report.get_absolute_url()).text + api(customer).get(url).text


def test_a_revision_is_sent_and_what_it_supersedes_no_longer_is(smtp, technician, manager, report):
    revision = workflow.revise(user=technician, report=report, reason="Wrong ticket")
    workflow.approve(user=manager, report=workflow.submit(user=technician, report=revision))
    work()

    assert states() == ["skipped", "skipped", "sent", "sent"]
    assert all("Wrong ticket" in one.get_body().get_content() for one in smtp.messages)


def test_mail_waits_for_a_server_that_is_down(smtp, web, manager, report):
    smtp.stop()
    work()
    assert "could not be reached" in home(web(manager))
    Project.objects.update(contacts=SITE)
    smtp.start()
    sweep(minutes=5)

    assert (smtp.recipients, states()) == ([SITE], ["sent", "skipped"])
    assert "have not reached" not in home(web(manager))


def test_it_does_not_wait_for_ever(smtp, report):
    smtp.refusals[SITE] = "451 Try later"
    work()
    assert states() == ["waiting", "sent"]
    sweep(days=3)
    assert states() == ["failed", "sent"]


def test_a_refused_address_holds_up_no_other_and_can_be_sent_again(smtp, web, api, manager, report):
    smtp.refusals[SITE] = "550 Mailbox full"
    work()
    assert "550 Mailbox full" in home(web(manager))
    smtp.refusals.clear()
    sweep(hours=1)
    assert smtp.recipients == [OFFICE]

    url = f"/api/v1/reports/{report.pk}/send/"
    assert api(manager).post(url, {"to": ["other@client.example"]}).status_code == 400
    api(manager).post(url, {})
    work()
    assert smtp.recipients == [OFFICE, SITE]
    assert "have not reached" not in home(web(manager))


def test_a_worker_killed_while_sending_leaves_a_doubt_and_no_second_mail(
    smtp, web, manager, report, monkeypatch
):
    def send_and_die(self, messages):
        really_send(self, messages)
        monkeypatch.setattr(EmailBackend, "send_messages", really_send)
        raise SystemExit

    really_send = EmailBackend.send_messages
    monkeypatch.setattr(EmailBackend, "send_messages", send_and_die)
    with pytest.raises(SystemExit):
        work()
    sweep(minutes=5)

    assert (smtp.recipients, states()) == (BOTH, ["unknown", "sent"])
    assert "may not have arrived" in home(web(manager))


def test_nor_does_a_server_that_hangs_up(smtp, report):
    smtp.hangs_up = True
    work()
    sweep(minutes=5)
    assert (smtp.recipients, states()) == (BOTH, ["unknown"] * 2)


def test_a_mail_that_never_gets_its_pdf_is_noticed(web, manager, report):
    assert "have not reached" not in home(web(manager))
    with time_machine.travel(timezone.now() + timedelta(hours=2)):
        assert "have not reached" in home(web(manager))


def test_a_pdf_that_fails_its_hash_is_not_sent(smtp, report):
    run_due_jobs([print_report])
    FilePart.objects.update(content=b"damaged")
    work()
    assert (smtp.recipients, states()) == ([], ["failed"] * 2)


def test_setting_mail_up_later_sends_nothing_by_itself(
    smtp, settings, web, technician, manager, project, report
):
    settings.MAIL_IS_SET_UP = False
    approve_unchecked(manager, before_the_upgrade := awaiting_approval(technician, project))
    work()
    assert "Mail is not set up" in home(web(manager))
    settings.MAIL_IS_SET_UP = True
    sweep(days=1)
    assert not smtp.messages

    assert "is being sent" in told(send(web(technician), before_the_upgrade))
    work()
    assert smtp.recipients == BOTH


def test_the_demo_sends_nothing(smtp, report):
    Lab.objects.update(is_demo=True)
    work()
    assert (smtp.recipients, states()) == ([], ["skipped"] * 2)


def test_a_draft_is_not_sent(web, technician, project):
    assert "Only a report that is approved" in told(
        send(web(technician), awaiting_approval(technician, project))
    )


@pytest.mark.django_db(transaction=True)
def test_a_restored_backup_sends_nothing_again(smtp, report, tmp_path):
    labsys("backup", tmp_path / "lab.zip")
    work()
    labsys("flush", "--no-input")
    labsys("restore", tmp_path / "lab.zip")
    sweep(minutes=5)
    assert (smtp.recipients, states()) == (BOTH, ["unknown"] * 2)


def test_a_contact_is_an_address(manager, project):
    project.contacts = "Site office <site@client.example>"
    with pytest.raises(ValidationError, match="“Site” is no e-mail address"):
        records.save(user=manager, record=project)
