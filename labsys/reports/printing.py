"""Making a report's PDF: the job that stores it, and the trial run before approval."""

import hashlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from functools import lru_cache
from typing import Any

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile

from labsys.models.mail import ReportMail
from labsys.models.reports import Report
from labsys.reports import REFUSED
from labsys.reports.kinds import KINDS
from specimens.formatting import moment
from specimens.jobqueue import outbox
from specimens.jobqueue.leases import Lease
from specimens.jobqueue.runner import run_urgent
from specimens.models.files import StoredFile
from specimens.models.people import User
from specimens.services import files
from specimens.services.records import Conflict

TYPESETTER = [sys.executable, "-m", "labsys.reports.typesetter"]
TIMEOUT_SECONDS = 600
POLL_SECONDS = 0.2


def store_pdf(lease: Lease) -> None:
    owed = Report.objects.filter(pk=lease.subjects[0], file=None)
    report = owed.first()
    if report is None:
        return
    with ThreadPoolExecutor(1) as pool:
        typesetting = pool.submit(_typeset, json.dumps(_document(report)))
        while wait([typesetting], POLL_SECONDS).not_done:
            run_urgent(lease.kind)
    noun, ending = "certificate" if report.sample_id else "report", "" if report.is_issued else "-draft"
    name = f"{noun}-{report.number}-rev{report.revision}{ending}.pdf"
    pdf = ContentFile(typesetting.result(), name)
    with lease.finishing():
        # If it was drawn up afresh or approved meanwhile, it stays owed.
        if owed.filter(drawn_up_at=report.drawn_up_at, approved_at=report.approved_at).select_for_update():
            user = report.approved_by or report.author
            owed.update(file=files.store(user=user, project=report.project, file=pdf))
            if report.is_issued:
                outbox.changed(ReportMail)  # Its mails have waited for this.


def stored_pdf(report: Report) -> tuple[StoredFile, bytes]:
    """Return the PDF, after checking it against its recorded hash."""
    if report.file is None:
        raise Conflict("The PDF is being made. Try again in a moment.")
    if hashlib.sha256(pdf := report.file.read()).hexdigest() != report.file.sha256:
        raise Conflict("The stored PDF does not match its hash, so it is withheld. Restore it from a backup.")
    return report.file, pdf


def check_printable(report: Report, approver: User) -> None:
    """Raise ValidationError if its text or the approver's name cannot be printed."""
    signed = {"by": str(approver), "title": approver.title, "on": ""}
    if report.file_id:  # The draft's PDF proves the rest.
        _check_words(" ".join(signed.values()))
        return
    chapters = [  # Charts are slow.
        chapter | {"sections": [section | {"charts": []} for section in chapter["sections"]]}
        for chapter in report.content["chapters"]
    ]
    _typeset(json.dumps(_document(report) | {"chapters": chapters, "approved": signed}))


@lru_cache
def _check_words(words: str) -> None:
    """Cached, so that approving many reports starts the typesetter once. A refusal is not cached."""
    _typeset(json.dumps({"template": "words.typ", "words": words, "chapters": []}))


def _document(report: Report) -> dict[str, Any]:
    kind, logo = KINDS[report.kind], StoredFile.objects.filter(pk=report.content["lab"].get("logo")).first()
    approved = {"by": str(report.approved_by), "title": report.approver_title}
    return report.content | {
        "template": kind.template,
        "heading": kind.heading,
        "name": str(report),
        "interim": report.interim,
        "logo": logo and list(logo.read()),
        "drawn_up": {"by": str(report.author), "title": "", "on": moment(report.drawn_up_at)},
        "approved": report.approved_at and approved | {"on": moment(report.approved_at)},
    }


def _typeset(document: str) -> bytes:
    """Run Typst in a subprocess, so that this worker can go on forecasting and keeps none of its memory."""
    done = subprocess.run(TYPESETTER, input=document.encode(), capture_output=True, timeout=TIMEOUT_SECONDS)
    if done.returncode == REFUSED:
        raise ValidationError(
            f"Typesetting failed: {done.stderr.decode()}. "
            "If a character is missing, replace it, or install a font that has it."
        )
    if done.returncode:
        raise RuntimeError(f"Typesetting failed: {done.stderr.decode(errors='replace')[-500:]}")
    return done.stdout
