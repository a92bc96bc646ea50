"""The list of specimens, which joins what was observed to what is forecast."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ORDER_VAR, ChangeList
from django.db.models import F, Func, OrderBy, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.utils.html import format_html
from django.utils.safestring import SafeString

from labsys.admin.filters import (
    ConcernFilter,
    OriginFilter,
    PropertyFilter,
    RangesFilter,
    StatusFilter,
    mean_result,
    property_asked,
)
from labsys.concerns import OUT_OF_LIMIT, limit_missed, with_details
from labsys.specimen_rows import ListedSpecimen, rows_of
from predictions.models.forecasts import WARNING_TITLES
from specimens.access import visible_or_404
from specimens.addresses import page_of
from specimens.breaking.set_verdicts import verdicts_of
from specimens.formatting import NO_VALUE, creep_value, day, figure, millimetres
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.specimens import SIZE, Specimen
from specimens.templatetags.lab import badge
from specimens.web.admin import RecordAdmin, ScopedFilter
from specimens.web.changelists import RecordChangeList, as_html
from specimens.web.pages import lab_of

WAITING = PlannedTest.objects.waiting().filter(due_at__isnull=False).order_by()
READ_NEXT = CreepTest.objects.filter(next_due_at__isnull=False).order_by()
HAVE_DUE_DATE = READ_NEXT.values("specimen").union(WAITING.values("specimen"), all=True)
SOONEST = WAITING.filter(specimen=OuterRef("pk")).values(at=Func("due_at", function="MIN"))
NEXT_DUE = Coalesce("creep_test__next_due_at", Subquery(SOONEST))


class RegisteredAdmin(RecordAdmin):
    """The base of the lists whose records are added by the registration form and have their own page."""

    when_empty = "Register a set of specimens, or import them from a file."
    list_display_links = None
    preserve_filters = False

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return redirect("admin:register_sets" if lab_of(request).does_creep else "admin:book_samples")


class SpecimenChangeList(RecordChangeList):
    def get_ordering(self, request: Any, queryset: Any) -> list[Any]:
        """Sort empty values last, in both directions and on both databases."""
        names: Any = super().get_ordering(request, queryset)
        return [
            OrderBy(_sorted_by(request, name.lstrip("-")), name[0] == "-", nulls_last=True) for name in names
        ]

    def get_ordering_field_columns(self) -> Any:
        """Mark no column as sorted until a heading has been clicked."""
        return super().get_ordering_field_columns() if ORDER_VAR in self.params else {}

    def ids_between(self, start: int, stop: int) -> list[int]:
        """In the default order, only the few with a due date are sorted. The rest follow by their index."""
        if ORDER_VAR in self.params or not self.multi_page:
            return super().ids_between(start, stop)
        ids = self.queryset.values_list("pk", flat=True)
        due = list(ids.filter(pk__in=HAVE_DUE_DATE)[:stop])
        if len(due) == stop:
            return due[start:]
        rest = ids.exclude(pk__in=HAVE_DUE_DATE).order_by("code_key", "-pk")
        return [*due[start:], *rest[max(start - len(due), 0) : stop - len(due)]]


def _sorted_by(request: Any, name: str) -> Any:
    """Two columns are sorted by expressions. As annotations, they would slow every query of the list."""
    if name == "result":
        return mean_result(request)
    return NEXT_DUE if name == "next_due" else F(name)


@admin.register(Specimen)
class SpecimenAdmin(RegisteredAdmin):
    change_list_template = "labsys/specimen_list.html"
    list_display = ["tick", "link", "made_of", "status", "next_due", "last_reading", "iso", "ml", "result"]
    list_filter = [
        ConcernFilter,
        StatusFilter,
        ("project", ScopedFilter),
        PropertyFilter,
        OriginFilter,
        RangesFilter,
    ]
    search_fields = ["code", "set__code", "set__material__name", "set__mix__name", "creep_test__rig"]
    readonly_fields = ["project", "set"]

    def warnings_for(self, user: User, record: Specimen, changed: set[str]) -> list[str]:
        doubts = [record.size_warning] if changed & {*SIZE, "mass_g"} else []
        last_mm = record.creep_test.last_deformation_mm if hasattr(record, "creep_test") else None
        if "thickness_mm" in changed and last_mm and record.thickness_mm and last_mm > record.thickness_mm:
            doubts.append(f"The last reading, {millimetres(last_mm)} mm, is more than this thickness.")
        return doubts

    def get_ordering(self, request: Any) -> list[Any]:
        """List the specimens that are still being tested before the finished ones."""
        return ["next_due", "code_key"]

    def get_list_display(self, request: Any) -> Any:
        if request.GET.get(ConcernFilter.parameter_name) == OUT_OF_LIMIT.key:
            return ["tick", "link", "its_project", "made_of", "status", "limit", "result"]
        return self.list_display

    def get_changelist(self, request: Any, **kwargs: Any) -> type[ChangeList]:
        return SpecimenChangeList

    def get_rows(self, request: Any, ids: list[int]) -> list[ListedSpecimen]:
        rows = rows_of(ids, property_asked(request))
        shows_limit = "limit" in self.get_list_display(request)
        judged = {row.set_id for row in rows if shows_limit or not row.test}
        verdicts = verdicts_of(judged) if judged else {}
        details = with_details(Specimen.objects.all()).in_bulk(ids) if shows_limit else {}
        for row in rows:
            row.verdict = verdicts.get(row.set_id)
            if specimen := details.get(row.pk):
                row.project, row.limit = str(specimen.project), limit_missed(specimen, row.verdict)
        return rows

    def history_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        specimen = visible_or_404(request.user, Specimen, object_id if object_id.isdecimal() else None)
        return redirect("admin:specimen_audit", specimen.pk)

    @admin.display(description="chart")
    def tick(self, row: ListedSpecimen) -> str:
        if not row.test or row.test.state == CreepTest.State.PLANNED:
            return NO_VALUE
        box = '<input type="checkbox" form="compare" name="specimen" value="{}" aria-label="Chart {}">'
        return format_html(box, row.pk, row.code)

    @admin.display(ordering="code", description="code")
    def link(self, row: ListedSpecimen) -> str:
        return format_html(
            '<a class="code" href="{}">{}</a>', page_of("admin:specimen_page", row.pk), row.code
        )

    @admin.display(ordering="project__code", description="project")
    def its_project(self, row: ListedSpecimen) -> str:
        return row.project

    @admin.display(ordering="set__material__name", description="material and load")
    def made_of(self, row: ListedSpecimen) -> str:
        return _noted(row.made_of, row.load, badge("warn", "Simulated") if row.simulated else "")

    @admin.display(ordering="creep_test__state")
    def status(self, row: ListedSpecimen) -> str:
        if row.test:
            return _noted(row.status, _warnings(row), _set_exceeds_limit(row))
        if row.verdict:
            return _noted(row.status, badge(row.verdict.tone, f"Set: {row.verdict.outcome}"))
        return row.status

    def limit(self, row: ListedSpecimen) -> str:
        return row.limit

    @admin.display(ordering="next_due")
    def next_due(self, row: ListedSpecimen) -> str:
        if not (due := row.due):
            return NO_VALUE
        mark = due.status and badge("bad" if due.status == "Overdue" else "info", due.status)
        return _noted(day(due.at), mark, css="nowrap")

    @admin.display(ordering="result")
    def result(self, row: ListedSpecimen) -> str:
        if not (main := row.main):
            return NO_VALUE
        name = main.name + (f", mean of {main.averaged}" if main.averaged > 1 else "")
        flag = badge("warn", "Flagged") if main.flagged else ""
        return _noted(format_html("{} {} {}", main.reported, main.unit, flag), name, css="key")

    @admin.display(ordering="creep_test__last_deformation_mm", description="last reading (mm)")
    def last_reading(self, row: ListedSpecimen) -> str:
        if not (test := row.test) or (test.last_deformation_mm is None and test.last_strain_pct is None):
            return NO_VALUE
        value = creep_value(test.last_deformation_mm, test.last_strain_pct)
        return _noted(value, day(test.last_read_at) if test.last_read_at else "", css="key")

    @admin.display(ordering="forecast__iso_mm", description="ISO, 10 years (mm)")
    def iso(self, row: ListedSpecimen) -> str:
        if not (forecast := row.forecast) or forecast.iso_mm is None:
            return NO_VALUE
        note = "valid" if forecast.iso_valid else badge("warn", "Not valid")
        return _noted(figure(forecast.iso_mm), _updating(row) or note, css="key")

    @admin.display(ordering="forecast__ml_mm", description="ML, 10 years (mm)")
    def ml(self, row: ListedSpecimen) -> str:
        if not (forecast := row.forecast) or forecast.ml_mm is None:
            return NO_VALUE
        band = f"{figure(forecast.ml_lower_mm)} to {figure(forecast.ml_upper_mm)}"
        note = band if forecast.learned else f"{band}, not learned"
        return _noted(figure(forecast.ml_mm), _updating(row) or note, css="key")


def _noted(text: str, *notes: str, css: str = "") -> str:
    """A cell with small print below it."""
    main = f'<span class="{css}">{as_html(text)}</span>' if css else as_html(text)
    return SafeString(f'{main} <small class="note">{" ".join(map(as_html, notes))}</small>')


def _warnings(row: ListedSpecimen) -> str:
    if not (row.forecast and (warnings := row.forecast.warnings)):
        return ""
    titles = "; ".join(WARNING_TITLES[one["kind"]] for one in warnings)
    mark = badge("warn", f"{len(warnings)} warning{pluralize(warnings)}")
    return format_html('<span title="{}">{}</span>', titles, mark)


def _set_exceeds_limit(row: ListedSpecimen) -> str:
    if not (row.forecast and row.forecast.within_limit is False and row.forecast_is_current):
        return ""
    return format_html('<div title="{}">{}</div>', row.forecast.limit_outcome, badge("bad", "Set: Exceeds"))


def _updating(row: ListedSpecimen) -> str:
    return "" if row.forecast_is_current else badge("wait", "Updating")
