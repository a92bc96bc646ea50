"""A specimen's page, which keeps itself up to date."""

from http import HTTPStatus
from typing import Any

from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string

from predictions.jobs.creep import FORECAST, THE_MODEL, TRAIN
from specimens.access import Role, visible
from specimens.models.jobs import Job
from specimens.models.specimens import Specimen
from specimens.web.pages import Request, page, panels_of, show

RELATED = (
    "project",
    "set__material",
    "set__mix",
    "creep_test__load_level",
    "creep_test__method",
    "forecast__model",
)


@page("specimen/<int:pk>/", role=Role.CLIENT)
def specimen_page(request: Request, pk: int) -> HttpResponse:
    stamp, specimen = _stamp(request, pk), _specimen(request, pk)
    panels = panels_of(request, specimen)
    return show(request, "labsys/specimen.html", specimen.code, specimen=specimen, panels=panels, stamp=stamp)


@page("specimen/<int:pk>/changes/", role=Role.CLIENT)
def specimen_changes(request: Request, pk: int) -> HttpResponse:
    """Polled by the page: nothing, or its live panels afresh."""
    stamp = _stamp(request, pk)
    if stamp == request.GET.get("stamp"):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    specimen = _specimen(request, pk)
    poll = render_to_string("labsys/poll.html", {"specimen": specimen, "stamp": stamp})
    return HttpResponse(poll + panels_of(request, specimen, only_live=True))


def _specimen(request: Request, pk: int) -> Specimen:
    return get_object_or_404(visible(request.user, Specimen).select_related(*RELATED), pk=pk)


def _stamp(request: Request, pk: int) -> str:
    """Changes whenever the page should. It is read before the panels, so it is never newer than they."""
    specimens = visible(request.user, Specimen).annotate(scored=Q(forecast__model__scores__isnull=False))
    versions: Any = specimens.values_list("data_version", "forecast__computed_at", "scored")
    version, computed_at, backtested = get_object_or_404(versions, pk=pk)
    of_interest = Q(kind=FORECAST.name, subject=pk) | Q(kind=TRAIN.name, subject=THE_MODEL)
    failures = Job.objects.filter(of_interest).exclude(error="").count()
    return f"{version}-{computed_at and computed_at.timestamp()}-{failures}-{backtested}"
