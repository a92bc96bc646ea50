"""The lists of specimens and sets, which join what was observed to what is forecast."""

from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.contrib.admin.templatetags.admin_list import result_headers
from django.contrib.admin.views.main import ORDER_VAR, ChangeList
from django.core.paginator import Page, Paginator
from django.db.models import Case, Exists, F, Func, OrderBy, OuterRef, Prefetch, QuerySet, Subquery, When
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import conditional_escape, format_html
from django.utils.safestring import mark_safe

from labsys.admin.filters import (
    ConcernFilter,
    OriginFilter,
    PropertyFilter,
    RangesFilter,
    StatusFilter,
    mean_result,
    measurements_asked,
)
from labsys.concerns import BULKY, DEFORMED_TOO_FAR, OUT_OF_LIMIT, limit_missed
from labsys.summaries import main_result_of, next_due_of, status_of
from predictions.models.forecasts import Forecast, awaiting_forecast, forecast_is_current
from specimens.access import visible_or_404
from specimens.breaking.set_verdicts import verdicts_of
from specimens.formatting import NO_VALUE, figure, millimetres
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.projects import Lab
from specimens.models.specimens import SIZE, Specimen, SpecimenSet
from specimens.templatetags.lab import badge
from specimens.web.admin import RecordAdmin, ScopedFilter, TextKeyChangeList, link_column


class DeferredJoinPaginator(Paginator):
    """Sort and slice the primary keys first, and join the other tables for that one page only."""

    def page(self, number: int | str) -> Page:
        page: Any = super().page(number)
        ids = self.ids_between((page.number - 1) * self.per_page, page.number * self.per_page)
        rows: Any = self.object_list
        rows = rows.order_by()
        rows.query.clear_where()  # The ids have passed the filters, and a search is slow to repeat.
        found = rows.in_bulk(ids)
        page.object_list = [found[pk] for pk in ids if pk in found]
        return page

    def ids_between(self, start: int, stop: int) -> list[int]:
        rows: Any = self.object_list
        return list(rows.values_list("pk", flat=True)[start:stop])


class DueFirstPaginator(DeferredJoinPaginator):
    """For the specimens' default order. Only the few with a due date are sorted; the rest follow by code."""

    def ids_between(self, start: int, stop: int) -> list[int]:
        rows: Any = self.object_list
        creep = CreepTest.objects.filter(next_due_at__isnull=False).order_by().values("specimen")
        planned = PlannedTest.objects.waiting().filter(due_at__isnull=False).order_by().values("specimen")
        ids, with_date = rows.values_list("pk", flat=True), creep.union(planned, all=True)
        due = list(ids.filter(pk__in=with_date)[:stop])
        if len(due) == stop:
            return due[start:]
        rest = ids.exclude(pk__in=with_date).order_by("code_key", "-pk")
        return [*due[start:], *rest[max(start - len(due), 0) : stop - len(due)]]


class RegisteredAdmin(RecordAdmin):
    """The base of the lists whose records are added by the registration form and have their own page."""

    when_empty = "Register a set of specimens, or import them from a file."
    list_display_links = None
    paginator = DeferredJoinPaginator
    set_key: str
    """The attribute that holds the id of a row's set."""

    def get_changelist_instance(self, request: Any) -> Any:
        """Give each row of the page the `verdict` of its set."""
        changelist = super().get_changelist_instance(request)
        judged = {
            getattr(row, self.set_key) for row in changelist.result_list if self.shows_verdict(request, row)
        }
        verdicts = verdicts_of(judged) if judged else {}
        for row in changelist.result_list:
            row.verdict = verdicts.get(getattr(row, self.set_key))
        return changelist

    def shows_verdict(self, request: Any, row: Any) -> bool:
        return True

    link = link_column("code", "code")

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return redirect("admin:register_sets" if Lab.get().does_creep else "admin:book_samples")


class NullsLastChangeList(TextKeyChangeList):
    """Sort empty values last, in both directions and on both databases."""

    def get_ordering(self, request: Any, queryset: Any) -> list[Any]:
        names: Any = super().get_ordering(request, queryset)
        return [OrderBy(F(name.lstrip("-")), descending=name[0] == "-", nulls_last=True) for name in names]

    def get_ordering_field_columns(self) -> Any:
        """Mark no column as sorted until a heading has been clicked."""
        return super().get_ordering_field_columns() if ORDER_VAR in self.params else {}

    def table(self) -> dict[str, Any]:
        """Return what the admin's table shows. Its own tag, made for any kind of cell, is twice as slow."""
        columns = [
            (f"field-{name}", method)
            if (method := getattr(self.model_admin, name, None))
            else (f"field-{name} nowrap", attrgetter(name))
            for name in map(str, self.list_display)
        ]
        rows = [
            [
                mark_safe(f'<td class="{css}">{conditional_escape(cell(row) or NO_VALUE)}</td>')
                for css, cell in columns
            ]
            for row in self.result_list
        ]
        return {
            "headers": list(result_headers(self)),
            "sorted_count": len(self.get_ordering_field_columns()),
            "rows": rows,
        }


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
    list_select_related = ["project", "set__material", "set__mix", "creep_test__load_level", "forecast"]
    search_fields = ["code", "set__code", "set__material__name", "set__mix__name", "creep_test__rig"]
    readonly_fields = ["project", "set"]
    set_key = "set_id"

    def warnings_for(self, user: User, record: Specimen, changed: set[str]) -> list[str]:
        doubts = [record.size_warning] if changed & {*SIZE, "mass_g"} else []
        last_mm = record.creep_test.last_deformation_mm if hasattr(record, "creep_test") else None
        if "thickness_mm" in changed and last_mm and record.thickness_mm and last_mm > record.thickness_mm:
            doubts.append(f"The last reading, {millimetres(last_mm)} mm, is more than this thickness.")
        return doubts

    def get_ordering(self, request: Any) -> list[Any]:
        """List the specimens that are still being tested before the finished ones."""
        return ["next_due", "code_key"]

    def get_paginator(self, request: Any, queryset: Any, per_page: int, *args: Any, **kwargs: Any) -> Any:
        return (self.paginator if ORDER_VAR in request.GET else DueFirstPaginator)(queryset, per_page)

    def get_list_display(self, request: Any) -> Any:
        if request.GET.get(ConcernFilter.parameter_name) == OUT_OF_LIMIT.key:
            return ["tick", "link", "project", "made_of", "status", "limit", "result"]
        return self.list_display

    def shows_verdict(self, request: Any, row: Any) -> bool:
        return not hasattr(row, "creep_test") or "limit" in self.get_list_display(request)

    def get_changelist(self, request: Any, **kwargs: Any) -> type[ChangeList]:
        return NullsLastChangeList

    def get_queryset(self, request: Any) -> QuerySet[Specimen]:
        measured = measurements_asked(request).order_by("property_id")
        waiting = PlannedTest.objects.waiting().order_by()
        soonest = waiting.filter(specimen=OuterRef("pk")).values(at=Func("due_at", function="MIN"))
        # Most specimens are finished, and the test spares them the subquery.
        test_due = Case(When(pk__in=waiting.values("specimen"), then=Subquery(soonest)))
        rows = super().get_queryset(request).defer(*BULKY).annotate(forecast_is_current=forecast_is_current())
        if "limit" in self.get_list_display(request):
            rows = rows.annotate(deformed_too_far=DEFORMED_TOO_FAR)
        return rows.alias(
            result=mean_result(request),
            next_due=Coalesce("creep_test__next_due_at", test_due),
        ).prefetch_related(
            Prefetch("planned_tests", to_attr="plans"),
            Prefetch("measurements", measured.select_related("property"), "measured"),
        )

    def history_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        specimen = visible_or_404(request.user, Specimen, object_id if object_id.isdecimal() else None)
        return redirect("admin:specimen_audit", specimen.pk)

    @admin.display(description="chart")
    def tick(self, specimen: Specimen) -> str:
        test = getattr(specimen, "creep_test", None)
        box = '<input type="checkbox" form="compare" name="specimen" value="{}" aria-label="Chart {}">'
        return format_html(box, specimen.pk, specimen.code) if test and test.is_started else NO_VALUE

    @admin.display(ordering="set__material__name", description="material and load")
    def made_of(self, specimen: Specimen) -> str:
        return format_html(
            '{} <small class="note">{} {}</small>',
            specimen.set.made_of,
            _load(specimen),
            _origin(specimen.set),
        )

    @admin.display(ordering="creep_test__state")
    def status(self, specimen: Any) -> str:
        status, verdict = status_of(specimen), specimen.verdict
        if hasattr(specimen, "creep_test"):
            return _noted(status, format_html("{} {}", _warnings(specimen), _set_exceeds_limit(specimen)))
        return _noted(status, badge(verdict.tone, f"Set: {verdict.outcome}")) if verdict else status

    def limit(self, specimen: Any) -> str:
        return limit_missed(specimen, specimen.verdict)

    @admin.display(ordering="next_due")
    def next_due(self, specimen: Specimen) -> str:
        if not (due := next_due_of(specimen)):
            return NO_VALUE
        mark = due.status and badge("bad" if due.status == "Overdue" else "info", due.status)
        return _noted(
            format_html('<span class="nowrap">{}</span>', date_format(timezone.localdate(due.at))), mark
        )

    @admin.display(ordering="result")
    def result(self, specimen: Specimen) -> str:
        if not (main := main_result_of(specimen)):
            return NO_VALUE
        name = main.property.name + (f", mean of {main.averaged}" if main.averaged > 1 else "")
        flag = badge("warn", "Flagged") if main.flagged else ""
        return _key_figure(format_html("{} {} {}", main.reported, main.property.unit, flag), name)

    @admin.display(ordering="creep_test__last_deformation_mm", description="last reading (mm)")
    def last_reading(self, specimen: Specimen) -> str:
        test = getattr(specimen, "creep_test", None)
        if not test or test.last_value is None:
            return NO_VALUE
        return _key_figure(
            test.last_value_text,
            date_format(timezone.localdate(test.last_read_at)) if test.last_read_at else "",
        )

    @admin.display(ordering="forecast__iso_mm", description="ISO, 10 years (mm)")
    def iso(self, specimen: Specimen) -> str:
        forecast = getattr(specimen, "forecast", None)
        if not forecast or forecast.iso_mm is None:
            return NO_VALUE
        note = "valid" if forecast.iso_valid else badge("warn", "Not valid")
        return _key_figure(figure(forecast.iso_mm), _updating(specimen) or note)

    @admin.display(ordering="forecast__ml_mm", description="ML, 10 years (mm)")
    def ml(self, specimen: Specimen) -> str:
        forecast = getattr(specimen, "forecast", None)
        if not forecast or forecast.ml_mm is None:
            return NO_VALUE
        band = f"{figure(forecast.ml_lower_mm)} to {figure(forecast.ml_upper_mm)}"
        note = band if forecast.learned else f"{band}, not learned"
        return _key_figure(figure(forecast.ml_mm), _updating(specimen) or note)


@admin.register(SpecimenSet)
class SetAdmin(RegisteredAdmin):
    list_display = ["link", "project", "made_of", "load", "specimen_count", "verdict", "origin"]
    list_filter = [("project", ScopedFilter)]
    list_select_related = ["project", "material", "mix"]
    search_fields = ["code", "material__name", "mix__name"]
    readonly_fields = ["project"]
    set_key = "pk"

    def get_queryset(self, request: Any) -> QuerySet[SpecimenSet]:
        first = Specimen.objects.select_related("creep_test__load_level")[:1]
        members = (
            Specimen.objects.filter(set=OuterRef("pk")).order_by().values(count=Func("pk", function="COUNT"))
        )
        planned = members.filter(creep_test__state=CreepTest.State.PLANNED)
        rows = super().get_queryset(request).prefetch_related(Prefetch("specimens", first, "first"))
        judged = Forecast.objects.filter(specimen__set=OuterRef("pk")).exclude(
            Exists(awaiting_forecast().filter(set=OuterRef("specimen__set")))
        )
        return rows.annotate(
            specimen_count=Subquery(members),
            unstarted=Subquery(planned),
            within_limit=Subquery(judged.values("within_limit")[:1]),
            limit_outcome=Subquery(judged.values("limit_outcome")[:1]),
        )

    def get_list_display(self, request: Any) -> Any:
        return [*self.list_display, *(["to_do"] if request.user.is_technician else [])]

    def load(self, specimen_set: Any) -> str:
        return "".join(map(_load, specimen_set.first)) or NO_VALUE

    def verdict(self, specimen_set: Any) -> str:
        verdict = specimen_set.verdict
        if specimen_set.limit_outcome and not verdict:
            tone = {True: "good", False: "bad", None: "wait"}[specimen_set.within_limit]
            return format_html('<span class="wraps">{}</span>', badge(tone, specimen_set.limit_outcome))
        return badge(verdict.tone, verdict.outcome) if verdict else NO_VALUE

    def to_do(self, specimen_set: Any) -> str:
        count, url = specimen_set.unstarted, reverse("admin:start_tests", args=[specimen_set.pk])
        return (
            format_html('<a href="{}">Start {} test{}</a>', url, count, pluralize(count))
            if count
            else NO_VALUE
        )

    @admin.display(description="specimens")
    def specimen_count(self, specimen_set: Any) -> int:
        return specimen_set.specimen_count

    @admin.display(ordering="simulated", description="data")
    def origin(self, specimen_set: SpecimenSet) -> str:
        return _origin(specimen_set) or specimen_set.source or "Measured"


def _noted(text: str, note: str) -> str:
    return format_html('{} <small class="note">{}</small>', text, note)


def _key_figure(value: str, note: str) -> str:
    return _noted(format_html('<span class="key">{}</span>', value), note)


def _load(specimen: Specimen) -> str:
    test = getattr(specimen, "creep_test", None)
    return str(test.load_level) if test and test.load_level else ""


def _origin(specimen_set: SpecimenSet) -> str:
    return badge("warn", "Simulated") if specimen_set.simulated else ""


def _warnings(specimen: Specimen) -> str:
    forecast = getattr(specimen, "forecast", None)
    if not (forecast and forecast.warnings):
        return ""
    count, titles = len(forecast.warnings), "; ".join(title for title, _ in forecast.titled_warnings)
    return format_html(
        '<span title="{}">{}</span>', titles, badge("warn", f"{count} warning{pluralize(count)}")
    )


def _set_exceeds_limit(specimen: Any) -> str:
    forecast = getattr(specimen, "forecast", None)
    if not (forecast and forecast.within_limit is False and specimen.forecast_is_current):
        return ""
    return format_html('<div title="{}">{}</div>', forecast.limit_outcome, badge("bad", "Set: Exceeds"))


def _updating(specimen: Any) -> str:
    return "" if specimen.forecast_is_current else badge("wait", "Updating")
