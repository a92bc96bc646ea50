"""The morning's e-mail of what is overdue or out of limit, and the administrator's test message."""

from datetime import time
from smtplib import SMTPAuthenticationError, SMTPException, SMTPRecipientsRefused, SMTPResponseException
from typing import Any

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django.utils import timezone

from labsys.concerns import OUT_OF_LIMIT, OVERDUE, with_details
from labsys.models.mail import DailyMail
from labsys.reports.mailing import server_answer
from specimens.access import Role, visible
from specimens.jobqueue.leases import Lease
from specimens.models.people import User
from specimens.models.specimens import Specimen

SENT_AT = time(7)
LISTED = 50


def send_all(lease: Lease) -> None:
    """Send each member of staff their mail.

    A rejected address does not stop the others: the job fails at the end, and its retry sends what is
    missing.
    """
    today, failures = timezone.localdate(), []
    DailyMail.objects.filter(day__lt=today).delete()
    for reader in User.objects.filter(is_active=True).exclude(role=Role.CLIENT).exclude(email=""):
        if not (mail := _mail_for(reader)):
            continue
        with lease.holding():
            claim, is_first = DailyMail.objects.get_or_create(reader=reader, day=today)
        try:
            if is_first:
                send_mail(*mail, from_email=None, recipient_list=[reader.email])
        except (OSError, ValueError) as error:
            claim.delete()
            failures.append(f"{reader.email}: {error}")
    if failures:
        raise SMTPException("; ".join(failures))


def _mail_for(reader: User) -> tuple[str, str] | None:
    """Return the subject and body. The subject holds only counts, so no user's text enters a header."""
    parts: list[dict[str, Any]] = []
    for concern in (OVERDUE, OUT_OF_LIMIT):
        condition, detail = concern.find()
        specimens = with_details(visible(reader, Specimen).filter(condition))
        if total := specimens.count():
            lines = [f"{specimen}: {detail(specimen)}" for specimen in specimens[:LISTED]]
            parts.append({"concern": concern, "total": total, "lines": lines, "more": total - len(lines)})
    if not parts:
        return None
    counts = ", ".join(f"{part['total']} {part['concern'].label.lower()}" for part in parts)
    body = render_to_string("labsys/daily_mail.txt", {"parts": parts, "site": settings.SITE_URL})
    return f"labsys: {counts}", body


def route() -> str:
    """Say how mail leaves the lab, without the sign-in. It is empty if no SMTP server gets the mail."""
    if not (settings.MAIL_IS_SET_UP and settings.EMAIL_BACKEND.endswith(".smtp.EmailBackend")):
        return ""
    security = "TLS" if settings.EMAIL_USE_SSL else "STARTTLS" if settings.EMAIL_USE_TLS else "no encryption"
    server = f"{settings.EMAIL_HOST}:{settings.EMAIL_PORT}"
    return f"from {settings.DEFAULT_FROM_EMAIL} through {server}, with {security}"


def send_test(to: str) -> str:
    """Send a test message, and return what went wrong, if anything did."""
    if not route():
        return "The worker has no mail server."
    try:
        send_mail("labsys: a test message", "Mail from your lab arrives.\n", None, [to])
    # The texts of these two errors can hold a part of the password.
    except SMTPAuthenticationError as error:
        return f"The mail server refused the user name or password, with code {error.smtp_code}."
    except UnicodeError:
        return "The user name, password or an address has a character that cannot be sent."
    except SMTPRecipientsRefused as error:
        return server_answer(*next(iter(error.recipients.values())))
    except SMTPResponseException as error:
        return server_answer(error.smtp_code, error.smtp_error)
    except (OSError, ValueError) as error:
        return f"It could not be handed to the mail server: {error}"
    return ""
