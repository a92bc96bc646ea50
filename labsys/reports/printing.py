"""Making a report's PDF: the job that stores it, and the trial run before approval."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile

from labsys.models.reports import Report
from labsys.reports import REFUSED
from labsys.reports.kinds import KINDS
from specimens.formatting import moment
from specimens.jobqueue.leases import Lease
from specimens.jobqueue.runner import run_urgent
from specimens.models.people import User
from specimens.services import files

TYPESETTER = [sys.executable, "-m", "labsys.reports.typesetter"]
TIMEOUT_SECONDS = 600
POLL_SECONDS = 0.2


def store_pdf(lease: Lease) -> None:
    owed = Report.objects.filter(pk=lease.subjects[0], file=None)
    report = owed.first()
    if report is None:
        return
    with ThreadPoolExecutor(1) as pool:
        typesetting = pool.submit(_typeset, json.dumps(report.content | _signatures(report)))
        while wait([typesetting], POLL_SECONDS).not_done:
            run_urgent(lease.kind)
    name = f"report-{report.number}-rev{report.revision}{'' if report.is_issued else '-draft'}.pdf"
    pdf = ContentFile(typesetting.result(), name)
    with lease.finishing():
        # If it was drawn up afresh or approved meanwhile, it stays owed.
        if owed.filter(drawn_up_at=report.drawn_up_at, approved_at=report.approved_at).select_for_update():
            user = report.approved_by or report.author
            owed.update(file=files.store(user=user, project=report.project, file=pdf))


def check_printable(report: Report, approver: User) -> None:
    """Raise ValidationError if its text or signatures cannot be printed.

    Charts are slow, so they are skipped.
    """
    chapters = [
        chapter | {"sections": [section | {"charts": []} for section in chapter["sections"]]}
        for chapter in report.content["chapters"]
    ]
    signed = {"by": str(approver), "on": ""}
    _typeset(json.dumps(report.content | _signatures(report) | {"chapters": chapters, "approved": signed}))


def _signatures(report: Report) -> dict[str, object]:
    return {
        "heading": KINDS[report.kind].heading,
        "name": str(report),
        "drawn_up": {"by": str(report.author), "on": moment(report.drawn_up_at)},
        "approved": report.approved_at and {"by": str(report.approved_by), "on": moment(report.approved_at)},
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
