"""The reading round, which shows every rig that is due on one page."""

from http import HTTPStatus

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django_htmx.http import HttpResponseClientRefresh

from specimens.access import visible
from specimens.collation import sort_key
from specimens.forms.readings import ReadingForm, RoundForm, log_valid, validate_rows
from specimens.models.climate import Room
from specimens.models.creep import CreepTest, reading_due
from specimens.services import climate
from specimens.web import grids
from specimens.web.pages import Panel, Request, paginate, render_panels, show

GRID = "round"
TYPED = ["value_mm"]


def reading_round(request: Request, panels: list[Panel]) -> HttpResponse:
    shared = RoundForm(request.POST or None)
    left = _typed(request, request.POST, shared)
    grids.report_missing(request, len(grids.typed_ids(request.POST, TYPED)) - len(left))
    if shared.is_valid():
        if good := log_valid(request.user, left):
            messages.success(request, f"Logged {len(good)} reading{pluralize(len(good))}.")
            grids.mark_stored(request, GRID, [form.test.pk for form in good])
        left = [form for form in left if form not in good]
        if not left:
            return grids.start_afresh(request)
    running = _started(request).filter(next_due_at__isnull=False)
    if room := grids.ids_in(request.GET.get("room", "")):
        running = running.filter(room=room[0])
    listed = running if "all" in request.GET else running.filter(reading_due())
    if request.htmx:
        return HttpResponseClientRefresh() if listed.exists() else HttpResponse(status=HTTPStatus.NO_CONTENT)
    places = sorted(listed.values_list("rig", "specimen__code", "pk"), key=lambda row: rig_order(*row[:2]))
    sheet = paginate(request, places, grids.ROWS_A_PAGE)
    forms = {form.test.pk: form for form in left}
    shown = Q(pk__in=[*forms, *grids.ids_in(request.GET.get("also", "")), *(pk for _, _, pk in sheet)])
    tests = _started(request).filter(shown).prefetch_related("segments__instrument__calibrations")
    return show(
        request,
        "specimens/round.html",
        "Reading round",
        rows=[
            (test, forms.get(test.pk))
            for test in sorted(tests, key=lambda one: rig_order(one.rig, one.specimen.code))
        ],
        panels=render_panels(request, panels, request.user),
        sheet=sheet,
        shared=shared,
        left=len(left),
        running=running.count(),
        next_up=None if places else running.order_by("next_due_at").first(),
        rooms=visible(request.user, Room),
        excursions=climate.open_excursions(request.user),
        script=grids.state_for_script(request, GRID),
    )


def check_reading(request: Request) -> HttpResponse:
    """Validate one row as saving would, but store nothing."""
    rows = _typed(request, request.GET, RoundForm(request.GET))[:1]
    if not rows:
        raise Http404
    validate_rows(request.user, rows)
    return render(request, "specimens/round_verdict.html", {"form": rows[0]})


def rig_order(rig: str, code: str) -> tuple[bool, str, str]:
    """Return a natural sort key: rig 2 comes before rig 10, and specimens without a rig come last."""
    return not rig, sort_key(rig), sort_key(code)


def _started(request: Request) -> QuerySet[CreepTest]:
    return (
        visible(request.user, CreepTest)
        .filter(loaded_at__isnull=False)
        .select_related("specimen__set", "method")
    )


def _typed(request: Request, data: QueryDict, shared: RoundForm) -> list[ReadingForm]:
    """A form for each row that has a value, whether or not its test is still due."""
    tests = _started(request).filter(pk__in=grids.typed_ids(data, TYPED)).prefetch_related("segments")
    return [
        ReadingForm(
            grids.row_data(data, one.pk, ReadingForm.base_fields, shared), prefix=str(one.pk), test=one
        )
        for one in tests
    ]
