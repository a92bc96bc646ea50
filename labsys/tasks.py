"""The Celery tasks for reports, mail and backups."""

from django.conf import settings
from django.utils import timezone

from labsys import mail, password_mail
from labsys.backup import nightly
from labsys.models.mail import ReportMail
from labsys.models.reports import Report
from labsys.reports import mailing, printing
from specimens.jobqueue.decorators import job
from specimens.jobqueue.kinds import Owed, owed_for
from specimens.jobqueue.leases import Lease
from specimens.jobqueue.scheduling import daily
from specimens.models.credentials import ResetRequest
from specimens.models.jobs import Job, Queue
from specimens.services import password_links


def reports_without_pdf() -> list[Owed]:
    return owed_for(Report.objects.filter(file=None))


# On the quick queue, since someone is waiting and a training may take minutes. It gives way to forecasts.
@job("Make a report's PDF", Queue.QUICK, reports_without_pdf, (Report,), priority=6)
def print_report(lease: Lease) -> None:
    printing.store_pdf(lease)


def failure_of(report: Report) -> Job | None:
    """The job that gave up on its PDF as it reads now, if one did."""
    last = None if report.file_id else print_report.latest(report.pk)
    if last is None or last.state not in (Job.State.FAILED, Job.State.CANCELLED) or last.finished_at is None:
        return None
    return last if last.finished_at >= (report.approved_at or report.drawn_up_at) else None


def reports_to_mail() -> list[Owed]:
    last = mailing.due().last()
    return [Owed(0, str(last.pk))] if last else []


@job("Mail approved reports", Queue.LONG, reports_to_mail, (ReportMail,), priority=1)
def mail_reports(lease: Lease) -> None:
    mailing.send_due(lease)


def resets_asked_for() -> list[Owed]:
    return [Owed(pk, "") for pk in password_links.unanswered().values_list("pk", flat=True)]


# On the quick queue, since someone is waiting for it.
@job("Mail a link for a forgotten password", Queue.QUICK, resets_asked_for, (ResetRequest,))
def mail_reset_link(lease: Lease) -> None:
    password_mail.answer_reset(lease)


def mail_due() -> list[Owed]:
    return daily("daily_mail", mail.SENT_AT)() if settings.MAIL_IS_SET_UP else []


@job("Send the daily e-mail", Queue.LONG, mail_due)
def daily_mail(lease: Lease) -> None:
    mail.send_all(lease)


# On the queue that sends the real mail, so that it tests that worker's settings and network.
@job("Send a test message", Queue.LONG, priority=0)
def send_test_mail(lease: Lease) -> dict[str, str]:
    return {"route": mail.route(), "error": mail.send_test(lease.job.payload["to"])}


def backup_due() -> list[Owed]:
    """The version is the hour, so that a job which has failed for good is followed by another."""
    return [Owed(0, f"{timezone.now():%Y-%m-%d %H}")] if nightly.has_work() else []


# Ahead of the night's trainings, since the computer may not be on for long.
@job("Back up the lab", Queue.LONG, backup_due, priority=2)
def back_up(lease: Lease) -> None:
    nightly.run(lease)
