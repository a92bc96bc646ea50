"""Downloads. Each takes the query string of the list that links to it, and so holds what that list shows."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import BadRequest, PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from labsys.admin.filters import property_asked
from labsys.exports import lists, results, samples, specimens, trails
from labsys.views.clients import progress_sheet
from specimens import sharing
from specimens.access import visible, visible_or_404
from specimens.models.climate import ClimateReading, Room
from specimens.models.creep import CreepTest
from specimens.models.mixes import MixDesign
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import audit
from specimens.views.audit import AuditFilter
from specimens.views.due import tasks_due
from specimens.web import sheets
from specimens.web.pages import Request, View
from specimens.web.sheets import Sheet

# These lists pack several figures into a cell, which a sheet spreads over columns.
OWN_SHEETS: dict[Any, Callable[[Any], Sheet]] = {
    Sample: samples.samples_sheet,
    Result: results.results_sheet,
    MixDesign: results.mixes_sheet,
}


def as_download(make_sheet: Callable[..., Sheet]) -> View:
    """Make a view that sends the sheet as CSV or xlsx, whichever the URL's ending asks for."""

    @wraps(make_sheet)
    def view(request: Request, ending: str, **arguments: Any) -> HttpResponseBase:
        try:
            return sheets.send(sheets.mark_provisional(request, make_sheet(request, **arguments)), ending)
        except sheets.TooLong as error:
            messages.error(request, str(error))
            return redirect("admin:index")

    return view


def export_list(request: Request, name: str) -> Sheet:
    by_name = {model._meta.model_name: one for model, one in admin.site._registry.items()}
    if not (model_admin := by_name.get(name)):
        raise Http404
    sharing.require_shared(request, f"{model_admin.opts.app_label}_{name}_changelist")
    if model_admin.model is Specimen and not request.user.is_technician:
        return progress_sheet(request)
    records = _listed(request, model_admin)
    if model_admin.model is Specimen:
        return specimens.specimens_sheet(records, property_asked(request))
    if own_sheet := OWN_SHEETS.get(model_admin.model):
        return own_sheet(records)
    title = str(model_admin.opts.verbose_name_plural)
    columns = lists.columns_of(request, model_admin)
    if model_admin.model is SpecimenSet:
        columns["Verdict"] = lists.verdict_at("pk", records)
        columns["Deformation limit"] = lists.at("limit_outcome")
    return lists.sheet_of(title, records, columns)


def export_results(request: Request) -> Sheet:
    listed = visible(request.user, Result).exclude(state=Result.State.SUPERSEDED)
    return results.results_sheet(
        listed.filter(specimen__in=_specimen_ids(request)).order_by("specimen__code_key", "pk")
    )


def export_readings(request: Request) -> Sheet:
    return specimens.readings_sheet("readings", CreepTest.objects.filter(specimen__in=_specimen_ids(request)))


def export_curve(request: Request, pk: int) -> Sheet:
    test = get_object_or_404(visible(request.user, CreepTest), specimen=pk)
    return specimens.readings_sheet(f"{test.specimen} readings", CreepTest.objects.filter(pk=test.pk))


def export_climate(request: Request, pk: int) -> Sheet:
    room = visible_or_404(request.user, Room, pk)
    return trails.climate_sheet(f"{room} climate", visible(request.user, ClimateReading).filter(room=room))


def export_due(request: Request) -> Sheet:
    return trails.due_sheet(tasks_due(request.user, request.GET.get("only", "")))


def export_audit(request: Request) -> Sheet:
    return trails.audit_sheet(request.user, AuditFilter(request, audit.of_lab()).filtered())


def export_specimen_audit(request: Request, pk: int) -> Sheet:
    trail = audit.of_specimen(request.user, visible_or_404(request.user, Specimen, pk))
    return trails.audit_sheet(request.user, AuditFilter(request, trail).filtered())


def _listed(request: Request, model_admin: Any) -> QuerySet[Any]:
    if not model_admin.has_view_permission(request):
        raise PermissionDenied
    try:
        return model_admin.get_changelist_instance(request).queryset
    except IncorrectLookupParameters as error:
        raise BadRequest("The list has no such filter.") from error


def _specimen_ids(request: Request) -> QuerySet[Any]:
    return _listed(request, admin.site.get_model_admin(Specimen)).order_by().values("pk")
