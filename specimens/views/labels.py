"""Labels to print, whose QR code opens the specimen's entry form."""

import re
from urllib.parse import urlsplit

import segno
from django.conf import settings
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.safestring import mark_safe

from specimens.access import visible, visible_or_404
from specimens.forms.booking import MAX_ROWS
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.views.readings import started_test
from specimens.web.pages import Request, show


def sample_labels(request: Request) -> HttpResponse:
    """The labels of the samples whose ids the address lists, as `?samples=4,5,6`."""
    ids = re.findall(r"[0-9]{1,18}", request.GET.get("samples", ""))[:MAX_ROWS]
    samples = list(visible(request.user, Sample).filter(pk__in=ids))
    if len(samples) == 1:
        return _sheet(request, Q(set__sample=samples[0]), samples[0])
    return _sheet(request, Q(set__sample__in=samples))


def set_labels(request: Request, pk: int) -> HttpResponse:
    return _sheet(request, Q(set=pk), visible_or_404(request.user, SpecimenSet, pk))


def specimen_label(request: Request, pk: int) -> HttpResponse:
    return _sheet(request, Q(pk=pk), visible_or_404(request.user, Specimen, pk))


def scanned(request: Request, pk: int) -> HttpResponse:
    """Redirect a scanned label to the page that suits the test's current stage."""
    specimen = visible_or_404(request.user, Specimen, pk)
    test = started_test(specimen)
    if test and test.next_due_at and request.user.is_technician:
        return redirect("admin:log_reading", pk)
    return redirect(specimen)


def _sheet(request: Request, which: Q, of: Sample | SpecimenSet | Specimen | None = None) -> HttpResponse:
    joined = ["project", "creep_test__load_level", "set__sample", "set__material", "set__mix"]
    specimens = Specimen.objects.filter(which).select_related(*joined).prefetch_related("planned_tests")
    site = settings.SITE_URL or request.build_absolute_uri("/").rstrip("/")
    labels = [(one, _qr_code(site + reverse("admin:scanned", args=[one.pk]))) for one in specimens]
    is_local = urlsplit(site).hostname in ("localhost", "127.0.0.1", "::1")
    return show(
        request,
        "specimens/labels.html",
        f"Labels of {of}" if of else "Labels",
        labels=labels,
        back=of,
        is_local=is_local,
    )


def _qr_code(url: str) -> str:
    # Phones do not read the micro kind.
    return mark_safe(segno.make(url, error="m", micro=False).svg_inline(omitsize=True))
