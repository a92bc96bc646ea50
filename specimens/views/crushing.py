"""Today's tests: every specimen that is due at the press, from all sets, in one grid."""

from datetime import datetime, time
from functools import lru_cache
from typing import NamedTuple

from django.contrib import messages
from django.db.models import Prefetch, Q, QuerySet
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.utils.html import format_html_join

from specimens.access import visible
from specimens.breaking.doubts import KIND
from specimens.breaking.kinds.compression import FAILURES
from specimens.breaking.listing import ResultLine, for_listing, result_lines
from specimens.formatting import NO_VALUE
from specimens.forms.crushing import TYPED, CrushingForm, PressForm, store_valid, validate_rows
from specimens.models.planning import PlannedTest
from specimens.models.properties import BreakingMethod
from specimens.models.results import Result
from specimens.models.specimens import SIZE, Specimen
from specimens.models.text_keys import matching
from specimens.services.authorisations import Authority
from specimens.web import grids
from specimens.web.pages import Panel, Request, paginate, render_panels, show

GRID = "crushing"
LATEST_RESULTS = 20
BOXES = dict(zip(["mass_g", *SIZE], ["Mass", "Length", "Width", "Diameter", "Height"], strict=True))


class Box(NamedTuple):
    name: str
    label: str
    typed: str
    stored: str


class Row(NamedTuple):
    specimen: Specimen
    form: CrushingForm | None = None

    @property
    def plan(self) -> PlannedTest | None:
        return next(iter(self.specimen.plans), None)  # type: ignore[attr-defined]

    @property
    def status(self) -> tuple[str, str] | None:
        plan, now = self.plan, timezone.now()
        if not (plan and plan.opens_at and plan.closes_at):
            return None
        if plan.closes_at < now:
            return "bad", "Overdue"
        return ("wait", "Not due yet") if now < plan.opens_at else None

    @property
    def mass(self) -> Box:
        return self._box("mass_g")

    @property
    def sizes(self) -> list[Box]:
        """A cylinder is not asked for its width, nor a cube for its diameter."""
        specimen = self.specimen
        unasked = ["length_mm", "width_mm"] * bool(specimen.diameter_mm)
        unasked += ["diameter_mm"] * bool(specimen.length_mm)
        return [self._box(name) for name in SIZE if name not in unasked]

    @property
    def failure_options(self) -> str:
        return _failure_options((self.form and self.form["failure"].value()) or "")

    def _box(self, name: str) -> Box:
        typed, stored = self.form and self.form[name].value(), getattr(self.specimen, name)
        return Box(f"{self.specimen.pk}-{name}", BOXES[name], typed or "", f"{stored:g}" if stored else "")


@lru_cache(len(FAILURES) + 1)
def _failure_options(chosen: str) -> str:
    """Cached, since a page has the same options in each of its rows."""
    options = (
        (key, " selected" * (key == chosen), label) for key, label in {"": NO_VALUE, **FAILURES}.items()
    )
    return format_html_join("", '<option value="{}"{}>{}</option>', options)


def todays_tests(request: Request, panels: list[Panel]) -> HttpResponse:
    press = PressForm(request.POST or None)
    left = _typed(request, request.POST, press)
    grids.report_missing(request, len(grids.typed_ids(request.POST, TYPED)) - len(left))
    if press.is_valid():
        if good := store_valid(request.user, press, left):
            messages.success(request, _summary_of(good))
            grids.mark_stored(request, GRID, [form.specimen.pk for form in good])
        left = [form for form in left if form not in good]
        if not left:
            return grids.start_afresh(request)
    due = list(_due_today(request).order_by("due_at", "specimen__code_key").values_list("specimen", "kind"))
    sheet = paginate(request, [pk for pk, kind in due if kind == KIND.key], grids.ROWS_A_PAGE)
    forms = {form.specimen.pk: form for form in left}
    ids = dict.fromkeys([*sheet, *forms, *grids.ids_in(request.GET.get("also", ""))])
    specimens = _for_rows(request).in_bulk(ids)
    return show(
        request,
        "specimens/crushing/grid.html",
        "Today's tests",
        rows=[Row(specimens[pk], forms.get(pk)) for pk in ids if pk in specimens],
        panels=render_panels(request, panels, request.user),
        sheet=sheet,
        press=press,
        objections=_objections(request),
        left=len(left),
        other_tests=len(due) - sheet.paginator.count,
        entered=_entered_today(request),
        script=grids.state_for_script(request, GRID),
    )


def check_crushing(request: Request) -> HttpResponse:
    """Validate the row `?row=` as saving would, beside the others that are sent, but store nothing."""
    press = PressForm(request.GET)
    rows = _typed(request, request.GET, press)
    form = next((one for one in rows if one.prefix == request.GET.get("row")), None)
    if form is None:
        raise Http404
    if press.is_valid():
        validate_rows(request.user, press, rows)
    return render(request, "specimens/crushing/verdict.html", {"form": form, "press": press})


def find_specimen(request: Request) -> HttpResponse:
    """Answer a scanned `?id=` or a typed `?code=` with the specimen's row, or with why it gets none."""
    code = request.GET.get("code", "")[:200]
    named = matching("code", code) if code else Q(pk__in=grids.ids_in(request.GET.get("id", "")))
    specimen = _for_rows(request).filter(named).first()
    lines = result_lines(_results(request).filter(specimen=specimen)) if specimen else []
    if specimen and not lines and (Row(specimen).plan or not hasattr(specimen, "creep_test")):
        return render(request, "specimens/crushing/row.html", {"row": Row(specimen)})
    context = {"code": code, "specimen": specimen, "lines": lines}
    return render(request, "specimens/crushing/refusal.html", context)


def _objections(request: Request) -> list[str]:
    """Said before a specimen is crushed, since afterwards it is too late."""
    methods = BreakingMethod.objects.filter(kind=KIND.key).values_list("pk", flat=True)
    return list(filter(None, map(Authority(request.user).objection_to_result, methods)))


def _due_today(request: Request) -> QuerySet[PlannedTest]:
    """Filter for the tests whose age window is open or has passed, or whose age is reached later today."""
    midnight = datetime.combine(timezone.localdate(), time.max, timezone.get_current_timezone())
    opened = PlannedTest.objects.due(midnight) & visible(request.user, PlannedTest)
    return opened.filter(Q(opens_at__lte=timezone.now()) | Q(due_at__lte=midnight))


def _for_rows(request: Request) -> QuerySet[Specimen]:
    plans = Prefetch("planned_tests", PlannedTest.objects.filter(kind=KIND.key), to_attr="plans")
    return visible(request.user, Specimen).select_related("set__sample").prefetch_related(plans)


def _results(request: Request) -> QuerySet[Result]:
    found = visible(request.user, Result).filter(state=Result.State.LIVE, kind=KIND.key)
    return for_listing(found).select_related("entered_by")


def _entered_today(request: Request) -> list[ResultLine]:
    """Looks among the lab's newest results only, since the time of entry has no index."""
    newest = Result.objects.order_by("-pk").values_list("specimen", "entered_at")[: 10 * LATEST_RESULTS]
    midnight = datetime.combine(timezone.localdate(), time.min, timezone.get_current_timezone())
    specimens = {pk for pk, entered_at in newest if entered_at >= midnight}
    of_today = _results(request).filter(
        specimen__in=specimens, entered_at__gte=midnight, reported_property=""
    )
    return result_lines(of_today.order_by("-pk")[:LATEST_RESULTS])


def _typed(request: Request, data: QueryDict, press: PressForm) -> list[CrushingForm]:
    """A form for each row that has a value, whether or not its test is due."""
    names = [*TYPED, *CrushingForm.base_fields]
    specimens = visible(request.user, Specimen).filter(pk__in=grids.typed_ids(data, TYPED))
    return [
        CrushingForm(grids.row_data(data, one.pk, names, press), one)
        for one in specimens.select_related("set__sample")
    ]


def _summary_of(stored: list[CrushingForm]) -> str:
    crushed = sum(form.line is not None for form in stored)
    measured = len(stored) - crushed
    parts = [f"{crushed} result{pluralize(crushed)}"] * bool(crushed)
    parts += [f"the mass or size of {measured} specimen{pluralize(measured)}"] * bool(measured)
    return f"Saved {', and '.join(parts)}."
