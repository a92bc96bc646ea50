"""The reading round, which shows every rig that is due on one page."""

import re
from http import HTTPStatus

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django_htmx.http import HttpResponseClientRefresh

from specimens.access import visible
from specimens.collation import sort_key
from specimens.forms.readings import ReadingForm, RoundForm, log_valid, validate_rows
from specimens.models.climate import Room
from specimens.models.creep import CreepTest, reading_due
from specimens.services import climate
from specimens.web.forms import set_bound_value
from specimens.web.pages import Panel, Request, paginate, render_panels, show

RIGS_A_PAGE = 50
VALUE_NAME = re.compile(r"([0-9]{1,18})-value_mm")


def reading_round(request: Request, panels: list[Panel]) -> HttpResponse:
    shared = RoundForm(request.POST or None)
    left = _typed(request, request.POST, shared)
    if gone := len(_typed_ids(request.POST)) - len(left):
        messages.error(request, f"Not stored: {gone} value{pluralize(gone)} outside your projects.")
    if shared.is_valid():
        if good := log_valid(request.user, left):
            messages.success(request, f"Logged {len(good)} reading{pluralize(len(good))}.")
            # The page keeps what is typed in the browser, until it learns here that it is stored.
            request.session["round_stored"] = [form.test.pk for form in good]
        left = [form for form in left if form not in good]
        if not left:
            return redirect(request.path + _without_also(request))
    running = _started(request).filter(next_due_at__isnull=False)
    if room := _numbers(request.GET.get("room", "")):
        running = running.filter(room=room[0])
    listed = running if "all" in request.GET else running.filter(reading_due())
    if request.htmx:
        return HttpResponseClientRefresh() if listed.exists() else HttpResponse(status=HTTPStatus.NO_CONTENT)
    places = sorted(listed.values_list("rig", "specimen__code", "pk"), key=lambda row: rig_order(*row[:2]))
    sheet = paginate(request, places, RIGS_A_PAGE)
    forms = {form.test.pk: form for form in left}
    shown = Q(pk__in=[*forms, *_numbers(request.GET.get("also", "")), *(pk for _, _, pk in sheet)])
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
        script={
            "user": request.user.pk,
            "now": timezone.now().timestamp() * 1000,
            "stored": request.session.pop("round_stored", []),
        },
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


def _typed_ids(data: QueryDict) -> set[int]:
    return {
        int(found[1])
        for name, value in data.items()
        if (found := VALUE_NAME.fullmatch(name)) and str(value).strip()
    }


def _typed(request: Request, data: QueryDict, shared: RoundForm) -> list[ReadingForm]:
    """A form for each row that has a value, whether or not its test is still due."""
    all_read_at = shared.cleaned_data["observed_at"] if shared.is_valid() else None
    rows = []
    for test in _started(request).filter(pk__in=_typed_ids(data)).prefetch_related("segments"):
        own = {name: data.get(name) for name in (f"{test.pk}-{field}" for field in ReadingForm.base_fields)}
        rows.append(ReadingForm(own, prefix=str(test.pk), test=test))
        # A row that is left from an earlier round on paper keeps the time of that round.
        if read_at := data.get(f"{test.pk}-paper_time") or (all_read_at and all_read_at.isoformat()):
            set_bound_value(rows[-1], "observed_at", read_at)
    return rows


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"[0-9]{1,18}", text)[: 5 * RIGS_A_PAGE]]


def _without_also(request: Request) -> str:
    query = request.GET.copy()
    query.pop("also", None)
    return f"?{query.urlencode()}" if query else ""
