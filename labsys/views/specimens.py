"""A specimen's page, which keeps itself up to date."""

from http import HTTPStatus
from typing import Any

from django.db.models import BooleanField, Count, ExpressionWrapper, Max, Q, Sum
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone

from labsys.views.panels import SPECIMEN_PANELS
from predictions import tasks
from predictions.staleness.creep import THE_MODEL
from specimens.access import visible
from specimens.models.climate import LoggedSpan
from specimens.models.creep import reading_due, reading_overdue
from specimens.models.instruments import Calibration
from specimens.models.jobs import Job
from specimens.models.specimens import Specimen
from specimens.web.pages import Request, render_panels, show

RELATED = (
    "project",
    "set__material",
    "set__mix",
    "creep_test__load_level",
    "creep_test__method",
    "forecast__model",
)


def specimen_page(request: Request, pk: int) -> HttpResponse:
    stamp, specimen = _page_version(request, pk), _specimen(request, pk)
    panels = render_panels(request, SPECIMEN_PANELS, specimen)
    return show(request, "labsys/specimen.html", specimen.code, specimen=specimen, panels=panels, stamp=stamp)


def specimen_changes(request: Request, pk: int) -> HttpResponse:
    """Answer the page's poll with 204, or with the summary and live panels if anything has changed."""
    stamp = _page_version(request, pk)
    if stamp == request.GET.get("stamp"):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    specimen = _specimen(request, pk)
    context = {"specimen": specimen, "stamp": stamp, "refreshing": True}
    poll = render_to_string("labsys/poll.html", context)
    summary = render_to_string("labsys/specimen_summary.html", context, request)
    return HttpResponse(poll + summary + render_panels(request, SPECIMEN_PANELS, specimen, only_live=True))


def _specimen(request: Request, pk: int) -> Specimen:
    return get_object_or_404(visible(request.user, Specimen).select_related(*RELATED), pk=pk)


def _page_version(request: Request, pk: int) -> str:
    """Return a string that changes whenever the page should, like an ETag.

    It is read before the panels, so it is never newer than they are.
    """
    specimens = visible(request.user, Specimen).annotate(
        scored=Q(forecast__model__scores__isnull=False),
        due=ExpressionWrapper(reading_due("creep_test__"), BooleanField()),
        overdue=ExpressionWrapper(reading_overdue("creep_test__"), BooleanField()),
    )
    states: Any = specimens.values_list(
        *("data_version", "forecast__computed_at", "scored", "due", "overdue"),
        *("creep_test__room__version", "creep_test__method__excursions_owed"),
    )
    state = get_object_or_404(states, pk=pk)
    # The verdict is its set's, which changes with any replicate.
    replicates = Specimen.objects.filter(set__specimens=pk).aggregate(Count("pk"), Sum("data_version"))
    calibrations = Calibration.history.aggregate(Max("pk"))
    # Each climate reading that comes or goes replaces a span.
    climate = LoggedSpan.objects.filter(room__tests__specimen=pk).aggregate(Count("pk"), Max("pk"))
    of_interest = Q(kind=tasks.forecast.name, subject=pk) | Q(kind=tasks.train_creep.name, subject=THE_MODEL)
    failures = Job.objects.filter(of_interest).exclude(error="").count()
    # Time alone opens a gap in the climate, and ends a calibration.
    hour = f"{timezone.localtime():%F %H}"
    counts = (*replicates.values(), *calibrations.values(), *climate.values(), failures)
    return "-".join(map(str, (*state, *counts, hour)))
