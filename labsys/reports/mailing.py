"""Sending approved reports to their project's contacts.

A mail is owed only because an approval, or a person, has stored a `ReportMail`. It is marked as being sent
before the mail server gets it, so a worker that dies leaves a doubt on record, and never a second mail.
"""

from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import timedelta
from smtplib import SMTPRecipientsRefused, SMTPResponseException
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage, get_connection
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from labsys.models.mail import ReportMail
from labsys.models.reports import Report
from labsys.reports.kinds import KINDS
from labsys.reports.printing import stored_pdf
from specimens.access import require_write, visible
from specimens.jobqueue import outbox
from specimens.jobqueue.leases import Lease
from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.services import records

RETRY_AFTER = timedelta(minutes=4)  # The sweep, which comes every five minutes, then finds it.
LATE_AFTER = timedelta(hours=1)  # As when its PDF cannot be made.
GIVE_UP_AFTER = timedelta(days=2)
TROUBLE_SHOWN_FOR = timedelta(days=30)
State = ReportMail.State


def unserved(report: Report) -> list[str]:
    """Return the contacts to whom this report has not been sent, and is not on its way."""
    served = report.mails.filter(state__in=[State.WAITING, State.SENDING, State.SENT])
    known = {address.lower() for address in served.values_list("address", flat=True)}
    return [address for address in report.project.contact_list if address.lower() not in known]


@transaction.atomic
def send(*, user: User, report: Report, addresses: Sequence[str]) -> list[str]:
    """Have it sent to those of these contacts who do not have it yet, and return them."""
    require_write(user, report)
    stored = records.lock(Report, report.pk)
    if stored.state != Report.State.APPROVED:
        raise records.Conflict("Only a report that is approved, and still in force, is sent.")
    owed, now = [address for address in unserved(stored) if address in addresses], timezone.now()
    ReportMail.objects.bulk_create(
        ReportMail(report=report, address=address, asked_by=user, asked_at=now) for address in owed
    )
    outbox.changed(ReportMail)
    return owed


def why_mail_is_off() -> str:
    if Lab.get().is_demo:
        return "The demo sends no mail."
    return "" if settings.MAIL_IS_SET_UP else "Mail is not set up in this lab."


def undelivered(user: User) -> QuerySet[ReportMail]:
    """Return the recent mails that have failed or are held up, unless someone has sent the report since."""
    later = ReportMail.objects.filter(report=OuterRef("report"), asked_at__gt=OuterRef("asked_at"))
    is_held_up = Q(state=State.WAITING) & (~Q(reason="") | Q(asked_at__lt=timezone.now() - LATE_AFTER))
    return ReportMail.objects.filter(
        is_held_up | Q(state__in=[State.FAILED, State.UNKNOWN]) & ~Exists(later),
        report__in=visible(user, Report).filter(state=Report.State.APPROVED),
        asked_at__gt=timezone.now() - TROUBLE_SHOWN_FOR,
    )


def hold_restored() -> None:
    """Send nothing that a backup holds as owed, since the lab may have sent it after the backup was made."""
    ReportMail.objects.filter(state__in=[State.WAITING, State.SENDING]).update(
        state=State.UNKNOWN, reason="The lab was restored from a backup that was made before this was sent."
    )


def due() -> QuerySet[ReportMail]:
    rested = Q(tried_at=None) | Q(tried_at__lt=timezone.now() - RETRY_AFTER)
    ready = Q(rested, state=State.WAITING, report__file__isnull=False)
    return ReportMail.objects.filter(ready | Q(state=State.SENDING))


def send_due(lease: Lease) -> None:
    # One job sends them all, so a mail that is being sent when it starts was left by a worker that died.
    with lease.holding():
        _record(due().filter(state=State.SENDING), State.UNKNOWN, "The worker stopped while it was sending.")
    while mail := due().select_related("report__project", "report__file").first():
        row = ReportMail.objects.filter(pk=mail.pk)
        if reason := _why_needless(mail):
            _record(row, State.SKIPPED, reason)
        elif reason := why_mail_is_off():
            _record(row, State.FAILED, reason)
        else:
            _deliver(lease, mail, row)


def _why_needless(mail: ReportMail) -> str:
    if Lab.get().is_demo:
        return why_mail_is_off()
    if mail.report.state != Report.State.APPROVED:
        return "The report was superseded first."
    if mail.address.lower() not in map(str.lower, mail.report.project.contact_list):
        return "This address is no longer one of the project's contacts."
    return ""


def _deliver(lease: Lease, mail: ReportMail, row: QuerySet[ReportMail]) -> None:
    try:
        message, server = _message(mail), get_connection()
        message.message()  # Raises now, while it is certain that nothing has been sent.
        server.open()
    except (ValidationError, ValueError) as error:
        _record(row, State.FAILED, " ".join(getattr(error, "messages", [str(error)])))
        return
    except OSError as error:  # Each of the others would wait as long to learn the same.
        _postpone(due(), f"The mail server could not be reached, or refused the lab's sign-in: {error}")
        return
    with suppress(OSError), closing(server):  # A failed goodbye changes nothing.
        with lease.holding():
            _record(row, State.SENDING)
        _hand_over(server, message, row)


def _hand_over(server: Any, message: EmailMessage, row: QuerySet[ReportMail]) -> None:
    try:
        server.send_messages([message])
    except SMTPRecipientsRefused as error:
        _refused(row, *next(iter(error.recipients.values())))
    except SMTPResponseException as error:
        _refused(row, error.smtp_code, error.smtp_error)
    except OSError as error:
        _record(row, State.UNKNOWN, f"The connection to the mail server broke: {error}")
    else:
        _record(row, State.SENT)


def server_answer(code: int, text: bytes | str) -> str:
    answer = text.decode(errors="replace") if isinstance(text, bytes) else text
    return f"The mail server answered: {code} {answer}"


def _refused(row: QuerySet[ReportMail], code: int, text: bytes | str) -> None:
    reason = server_answer(code, text)
    if code < 500:  # SMTP's "try again later".
        _postpone(row, reason)
    else:
        _record(row, State.FAILED, reason)


def _postpone(rows: QuerySet[ReportMail], reason: str) -> None:
    _record(rows.filter(asked_at__lt=timezone.now() - GIVE_UP_AFTER), State.FAILED, reason)
    _record(rows.exclude(state=State.FAILED), State.WAITING, reason)


def _record(rows: QuerySet[ReportMail], state: ReportMail.State, reason: str = "") -> None:
    rows.update(state=state, reason=reason[:500], tried_at=timezone.now())


def _message(mail: ReportMail) -> EmailMessage:
    report, lab = mail.report, Lab.get()
    name = f"{KINDS[report.kind].heading} {report}{' (interim)' * report.interim}"
    context = {"name": name, "report": report, "content": report.content, "lab": lab}
    file, pdf = stored_pdf(report)
    return EmailMessage(
        subject=" ".join(f"{name}: {report.title}".split()),
        body=render_to_string("labsys/reports/mail.txt", context),
        to=[mail.address],
        reply_to=[lab.email] if lab.email else [],
        attachments=[(file.name, pdf, "application/pdf")],
    )
