"""The clients' pages. They have the same URLs as the staff's, and show only progress."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from django import forms
from django.core.paginator import Paginator
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect

from labsys.models.reports import Report
from labsys.reports import conformity
from labsys.sample_progress import UNDER_LOAD, newest_first, progress_of, quoted, with_verdicts
from labsys.views.panels import SET_PANELS, SPECIMEN_PANELS
from specimens import sharing
from specimens.access import visible, visible_or_404
from specimens.breaking.registry import all_kinds
from specimens.collation import fold
from specimens.formatting import day
from specimens.models.creep import CreepTest
from specimens.models.planning import PlannedTest
from specimens.models.projects import Project
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import matching
from specimens.web.admin import MAX_SEARCH_LENGTH
from specimens.web.forms import ScopedForm
from specimens.web.pages import Request, View, paginate, render_panels, show
from specimens.web.sheets import CHUNK_ROWS, Sheet

LATEST, PER_PAGE = 10, 50
LATEST_ON_HOME, SAMPLES_PER_PAGE = 5, 15


class Stage(NamedTuple):
    test: str
    status: str
    detail: str = ""


class ProgressRow(NamedTuple):
    specimen: Specimen
    stages: list[Stage]
    reports: list[Report]


class SpecimenFilter(ScopedForm, forms.Form):
    q = forms.CharField(label="Code, ticket or product", max_length=MAX_SEARCH_LENGTH, required=False)
    project = forms.ModelChoiceField(Project.objects.all(), required=False, empty_label="All")
    status = forms.ChoiceField(
        choices={"": "All", "open": "In progress", "done": "Testing finished"}, required=False
    )

    def specimens(self) -> QuerySet[Specimen]:
        rows = _specimens(self.user)
        if not self.is_valid():
            return rows.none()
        data = self.cleaned_data
        names = ("code", "set__code", "set__sample__reference", "set__material__name", "set__mix__name")
        rows = rows.filter(_containing(data["q"], names))
        if data["project"]:
            rows = rows.filter(project=data["project"])
        return {"open": rows.filter(_in_progress()), "done": rows.exclude(_in_progress())}.get(
            data["status"], rows
        )


class SampleFilter(ScopedForm, forms.Form):
    q = forms.CharField(label="Ticket, place or code", max_length=MAX_SEARCH_LENGTH, required=False)
    project = forms.ModelChoiceField(Project.objects.all(), required=False, empty_label="All")

    def samples(self) -> QuerySet[Sample]:
        rows = newest_first(visible(self.user, Sample))
        if not self.is_valid():
            return rows.none()
        names = ("code", "reference", "place", "material__name", "mix__name")
        rows = rows.filter(_containing(self.cleaned_data["q"], names))
        return rows.filter(project=project) if (project := self.cleaned_data["project"]) else rows


def _containing(words: str, names: Iterable[str]) -> Q:
    """Match the rows that have each word in any of these fields."""
    return Q(
        *(
            Q(*((f"{name}_key__contains", word) for name in names), _connector=Q.OR)
            for word in fold(words).split()
        )
    )


def home(request: Request) -> HttpResponse:
    user = request.user
    form = SampleFilter(request.GET, user=user)
    sheet = paginate(request, form.samples(), SAMPLES_PER_PAGE)
    latest = with_verdicts(_approved(user)).order_by("-approved_at")
    return show(
        request,
        "labsys/clients/home.html",
        "Your samples and reports",
        projects=list(visible(user, Project)),
        form=form,
        sheet=sheet,
        rows=progress_of(user, sheet),
        reports=latest.exclude(kind=conformity.KIND)[:LATEST_ON_HOME],
        summaries=[
            (report, [quoted(one["set"], one) for one in report.printed])
            for report in latest.filter(kind=conformity.KIND)[:LATEST_ON_HOME]
        ],
    )


def specimen_list(request: Request) -> HttpResponse:
    form = SpecimenFilter(request.GET, user=request.user)
    sheet = paginate(request, form.specimens().values_list("pk", flat=True), PER_PAGE)
    words = fold(form.cleaned_data.get("q", ""))
    named = Q(number__contains=words) | Q(title_key__contains=words)
    return show(
        request,
        "labsys/clients/specimens.html",
        "Specimens",
        form=form,
        sheet=sheet,
        rows=_rows(request.user, _specimens(request.user).filter(pk__in=list(sheet))),
        reports=_approved(request.user).filter(named)[:LATEST] if words else [],
    )


def search(request: Request) -> HttpResponse:
    form, own = SpecimenFilter(request.GET, user=request.user), visible(request.user, Specimen)
    named = form.is_valid() and own.filter(matching("code", form.cleaned_data["q"])).first()
    return redirect(named) if named else specimen_list(request)


def specimen_page(request: Request, pk: int) -> HttpResponse:
    specimen = visible_or_404(request.user, Specimen, pk)
    return _record_page(request, specimen.code, specimen, specimen.set, Q(pk=pk))


def set_page(request: Request, pk: int) -> HttpResponse:
    specimen_set = visible_or_404(request.user, SpecimenSet, pk)
    return _record_page(request, f"Set {specimen_set}", specimen_set, specimen_set, Q(set=pk))


def sample_page(request: Request, pk: int) -> HttpResponse:
    sample = visible_or_404(request.user, Sample, pk)
    [progress] = progress_of(request.user, [sample])
    specimens = _specimens(request.user).filter(set__sample=sample).order_by("code_key")
    context = {"sample": sample, "progress": progress, "rows": _rows(request.user, specimens)}
    return show(request, "labsys/clients/sample.html", f"Sample {sample}", **context)


CLIENT_VIEWS: dict[str, View] = {
    "index": home,
    "search": search,
    "sample_page": sample_page,
    "specimen_page": specimen_page,
    "set_page": set_page,
    "specimens_specimen_changelist": specimen_list,
}
"""The views that clients get instead of the staff's, by URL name."""


def progress_sheet(request: Request) -> Sheet:
    """Export the client's list of specimens, with its filters applied."""
    specimens = SpecimenFilter(request.GET, user=request.user).specimens()
    chunks = Paginator(specimens, CHUNK_ROWS)

    def cells(row: ProgressRow) -> list[Any]:
        one, reports = row.specimen, "; ".join(map(str, row.reports))
        stages = ("; ".join(filter(None, column)) for column in zip(*row.stages, strict=True))
        return [
            one.code,
            one.project.code,
            one.set.code,
            one.set.made_of,
            one.set.simulated,
            *stages,
            reports,
        ]

    headings = ["Specimen", "Project", "Set", "Product", "Simulated", "Test", "Status", "When", "Reports"]
    rows = (cells(row) for chunk in chunks for row in _rows(request.user, chunk))
    return Sheet("specimens", headings, rows, chunks.count)


def _record_page(
    request: Request, title: str, record: Specimen | SpecimenSet, specimen_set: SpecimenSet, members: Q
) -> HttpResponse:
    rows = _rows(request.user, _specimens(request.user).filter(members))
    if record.project_id in sharing.provisional_projects(request.user):
        sharing.show_provisional(request)
    panels = render_panels(request, SET_PANELS if record is specimen_set else SPECIMEN_PANELS, record)
    context = {"set": specimen_set, "of_set": record is specimen_set, "rows": rows, "panels": panels}
    return show(request, "labsys/clients/record.html", title, **context)


def _specimens(user: Any) -> QuerySet[Specimen]:
    """Return the user's specimens, with the newest set first."""
    rows = visible(user, Specimen).select_related("project", "set__material", "set__mix", "creep_test")
    return rows.prefetch_related("planned_tests").order_by("-set_id", "code_key")


def _approved(user: Any) -> QuerySet[Report]:
    return (
        visible(user, Report).filter(state=Report.State.APPROVED).select_related("project").defer("content")
    )


def _in_progress() -> Q:
    """Match specimens whose test is planned or running, or has not been chosen yet."""
    plans = PlannedTest.objects.filter(specimen=OuterRef("pk"))
    creep = CreepTest.objects.filter(specimen=OuterRef("pk"))
    results = Result.objects.filter(specimen=OuterRef("pk"))
    is_open = Exists(plans.waiting()) | Exists(creep.filter(state__in=[CreepTest.State.PLANNED, *UNDER_LOAD]))
    return Q(is_open | ~(Exists(plans) | Exists(creep) | Exists(results)))


def _rows(user: Any, specimens: Iterable[Specimen]) -> list[ProgressRow]:
    specimens = list(specimens)
    labels = {key: kind.label for key, kind in all_kinds().items()}
    tested: dict[int, dict[str, datetime | None]] = defaultdict(dict)
    results = Result.objects.live().filter(specimen__in=specimens).order_by("tested_at")
    for pk, kind, tested_at in results.values_list("specimen", "kind", "tested_at"):
        tested[pk][kind] = tested_at
    reports: dict[int, list[Report]] = defaultdict(list)
    of_sets = _approved(user).filter(bases__set__in={one.set_id for one in specimens})
    for report in of_sets.annotate(of_set=F("bases__set")):
        reports[report.of_set].append(report)
    return [ProgressRow(one, _stages(one, tested[one.pk], labels), reports[one.set_id]) for one in specimens]


def _stages(specimen: Specimen, tested: dict[str, datetime | None], labels: dict[str, str]) -> list[Stage]:
    stages = [_creep_stage(specimen.creep_test)] if hasattr(specimen, "creep_test") else []
    plans = {plan.kind: plan for plan in specimen.planned_tests.all()}
    for kind in {**plans, **tested}:
        plan, name = plans.get(kind), labels.get(kind, kind)
        name += f" at {plan.age_days:g} d" if plan and plan.age_days else ""
        if plan and not plan.done:
            stages.append(Stage(name, "Planned", _dated("for", plan.due_at)))
        else:
            stages.append(Stage(name, "Tested", _dated("on", tested.get(kind))))
    return stages or [Stage("", "Registered")]


def _creep_stage(test: CreepTest) -> Stage:
    """Describe a creep test's progress. A collapse is a result, so it is shown only as an ended test."""
    if test.state == CreepTest.State.PLANNED:
        return Stage("Creep", "Planned")
    if test.state in UNDER_LOAD:
        dates = [_dated("since", test.loaded_at), _dated("last read on", test.last_read_at)]
        return Stage("Creep", "Running", ", ".join(filter(None, dates)))
    if test.is_past:
        return Stage("Creep", "Ended", "past test")
    return Stage("Creep", "Ended", _dated("on", test.stopped_at))


def _dated(word: str, when: datetime | None) -> str:
    return f"{word} {day(when)}" if when else ""
