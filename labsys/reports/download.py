import hashlib

from django.http import StreamingHttpResponse

from labsys.models.reports import Report
from specimens.services.records import Conflict
from specimens.web.downloads import download


def pdf_response(report: Report) -> StreamingHttpResponse:
    """Send the stored PDF, after checking it against its recorded hash."""
    if report.file is None:
        raise Conflict("The PDF is being made. Try again in a moment.")
    if hashlib.sha256(report.file.read()).hexdigest() != report.file.sha256:
        raise Conflict("The stored PDF does not match its hash, so it is withheld. Restore it from a backup.")
    return download(report.file)
