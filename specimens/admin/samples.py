from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Func, OuterRef, Q, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html, format_html_join

from specimens.breaking.offers import is_concrete
from specimens.breaking.registry import all_kinds
from specimens.breaking.sample_summaries import NOTHING, summaries_of
from specimens.formatting import NO_VALUE, date_or_moment
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.presets import Preset
from specimens.models.project_limits import ProjectSpecification
from specimens.models.samples import Sample
from specimens.services import samples
from specimens.templatetags.lab import badge
from specimens.web.admin import OptionsFilter, RecordAdmin, ScopedFilter, link_column


class ProgressFilter(OptionsFilter):
    title = "progress"
    parameter_name = "progress"
    options = {"open": "Tests to come", "done": "No tests to come"}

    def queryset(self, request: Any, queryset: Any) -> Any:
        is_open = Q(pk__in=PlannedTest.objects.waiting().values("specimen__set__sample"))
        return queryset.filter(is_open if self.value() == "open" else ~is_open) if self.value() else queryset


@admin.register(Sample)
class SampleAdmin(RecordAdmin):
    when_empty = "Book the first delivery with Add sample."
    list_display = [
        *("link", "reference", "project_code", "material_or_mix", "strength_class", "place", "cast"),
        *("results", "verdict"),
    ]
    list_display_links = None
    sortable_by = ["link", "reference", "project_code", "place", "cast"]
    list_filter = [("project", ScopedFilter), ProgressFilter]
    list_select_related = ["project", "material", "mix"]
    search_fields = ["code", "reference", "place"]
    readonly_fields = ["project"]
    ordering = ["-pk"]

    link = link_column("code", "code")

    def get_queryset(self, request: Any) -> QuerySet[Sample]:
        plans = PlannedTest.objects.filter(specimen__set__sample=OuterRef("pk")).order_by()
        planned = plans.values(count=Func("pk", function="COUNT"))
        counts = {"planned": Subquery(planned), "done": Subquery(planned.filter(done=True))}
        return super().get_queryset(request).annotate(**counts)

    def get_rows(self, request: Any, ids: list[Any]) -> list[Any]:
        rows, summaries = super().get_rows(request, ids), summaries_of(ids)
        for row in rows:
            row.summary = summaries.get(row.pk, NOTHING)
        return rows

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return redirect("admin:book_samples")

    def delete_view(self, request: Any, object_id: str, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:remove_sample", self.get_object(request, object_id).pk)

    def needless_fields(self, record: Any) -> Sequence[str]:
        return () if is_concrete(record) else (*Sample.FRESH, "cement_class")

    def warnings_for(self, user: User, record: Any, changed: set[str]) -> list[str]:
        return [text for name, text in samples.warnings_of(record).items() if name in changed]

    @admin.display(description="project", ordering="project__code")
    def project_code(self, sample: Sample) -> str:
        return sample.project.code

    def material_or_mix(self, sample: Sample) -> str:
        return format_html("{} {}", sample.made_of, badge("warn", "Simulated") if sample.simulated else "")

    @admin.display(ordering="cast_at")
    def cast(self, sample: Sample) -> str:
        return date_or_moment(sample.cast_at)

    def results(self, sample: Any) -> str:
        rows = (
            (one.title, f"{one.age_days:g} d: " if one.age_days else "", one.reported, one.unit)
            for one in sample.summary.means
        )
        means = format_html_join(
            "", '<div class="nowrap" title="{}">{}<span class="key">{}</span> {}</div>', rows
        )
        if sample.done == sample.planned:
            return means or NO_VALUE
        return format_html(
            '{}<small class="note">{} of {} tested</small>', means, sample.done, sample.planned
        )

    def verdict(self, sample: Any) -> str:
        verdict = sample.summary.verdict
        return badge(verdict.outcome.tone, verdict.outcome) if verdict else NO_VALUE


@admin.register(Preset)
class PresetAdmin(RecordAdmin):
    when_empty = "A preset names the specimens of a sample, such as three 150 mm cubes. A manager adds it."
    list_display = ["name", "ages", "kind", "curing"]
    sortable_by = ["name", "kind"]

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        if db_field.name == "kind":
            tests = {key: kind.label for key, kind in all_kinds().items()}
            return forms.ChoiceField(label="Test", choices=tests, initial=db_field.default)
        return super().formfield_for_dbfield(db_field, request, **kwargs)


@admin.register(ProjectSpecification)
class ProjectSpecificationAdmin(RecordAdmin):
    when_empty = "Limits that are given here hold for every set of a project, or of one of its mixes."
    fields = ["project", "mix", "material", "property", "age_days", *ProjectSpecification.LIMITS]
    list_display = ["project", "only_for", "property", "age_days", *ProjectSpecification.LIMITS]
    list_filter = [("project", ScopedFilter)]
    list_select_related = ["project", "mix", "material", "property"]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> Any:
        return ["project"] if obj else []

    def only_for(self, limits: ProjectSpecification) -> str:
        return str(limits.mix or limits.material or NO_VALUE)
