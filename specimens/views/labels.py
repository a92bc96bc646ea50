"""Labels to print, whose QR code opens the specimen's entry form."""

from collections.abc import Iterable
from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.safestring import mark_safe

from specimens.access import visible_or_404
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.views.readings import started_test
from specimens.web.pages import Request, show


def set_labels(request: Request, pk: int) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    return _sheet(
        request, specimen_set, specimen_set.specimens.select_related("project", "creep_test__load_level")
    )


def specimen_label(request: Request, pk: int) -> HttpResponse:
    specimen = visible_or_404(request.user, Specimen, pk)
    return _sheet(request, specimen, [specimen])


def scanned(request: Request, pk: int) -> HttpResponse:
    """Redirect a scanned label to the page that suits the test's current stage."""
    specimen = visible_or_404(request.user, Specimen, pk)
    test = started_test(specimen)
    if test and test.next_due_at and request.user.is_technician:
        return redirect("admin:log_reading", pk)
    return redirect(specimen)


def _sheet(request: Request, of: Specimen | SpecimenSet, specimens: Iterable[Specimen]) -> HttpResponse:
    site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
    labels = [(one, _qr_code(site + reverse("admin:scanned", args=[one.pk]))) for one in specimens]
    is_local = urlsplit(site).hostname in ("localhost", "127.0.0.1", "::1")
    return show(
        request, "specimens/labels.html", f"Labels of {of}", labels=labels, back=of, is_local=is_local
    )


def _qr_code(url: str) -> str:
    # Phones do not read the micro kind.
    return mark_safe(segno.make(url, error="m", micro=False).svg_inline(omitsize=True))
