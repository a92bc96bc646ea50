"""The list of sets, which joins what was observed to what is forecast."""

from typing import Any

from django.contrib import admin
from django.db.models import Exists, Func, OuterRef, Prefetch, QuerySet, Subquery
from django.template.defaultfilters import pluralize
from django.utils.html import format_html

from labsys.admin.specimens import RegisteredAdmin
from predictions.models.forecasts import Forecast, awaiting_forecast
from specimens.addresses import page_of
from specimens.breaking.set_verdicts import verdicts_of
from specimens.formatting import NO_VALUE
from specimens.models.creep import CreepTest
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.templatetags.lab import badge
from specimens.web.admin import ScopedFilter, link_column

MEMBERS = Specimen.objects.filter(set=OuterRef("pk")).order_by().values(count=Func("pk", function="COUNT"))
JUDGED = Forecast.objects.filter(specimen__set=OuterRef("pk")).exclude(
    Exists(awaiting_forecast().filter(set=OuterRef("specimen__set")))
)
PROGRESS = {
    "specimen_count": Subquery(MEMBERS),
    "unstarted": Subquery(MEMBERS.filter(creep_test__state=CreepTest.State.PLANNED)),
    "within_limit": Subquery(JUDGED.values("within_limit")[:1]),
    "limit_outcome": Subquery(JUDGED.values("limit_outcome")[:1]),
}


@admin.register(SpecimenSet)
class SetAdmin(RegisteredAdmin):
    list_display = ["link", "project", "made_of", "load", "specimen_count", "verdict", "origin"]
    list_filter = [("project", ScopedFilter)]
    list_select_related = ["project", "material", "mix"]
    search_fields = ["code", "material__name", "mix__name"]
    readonly_fields = ["project"]

    link = link_column("code", "code")

    def get_queryset(self, request: Any) -> QuerySet[SpecimenSet]:
        first = Specimen.objects.select_related("creep_test__load_level")[:1]
        rows = super().get_queryset(request).prefetch_related(Prefetch("specimens", first, "first"))
        return rows.annotate(**PROGRESS)

    def get_rows(self, request: Any, ids: list[Any]) -> list[Any]:
        rows, verdicts = super().get_rows(request, ids), verdicts_of(ids)
        for row in rows:
            row.verdict = verdicts.get(row.pk)
        return rows

    def get_list_display(self, request: Any) -> Any:
        return [*self.list_display, *(["to_do"] if request.user.is_technician else [])]

    def made_of(self, specimen_set: SpecimenSet) -> str:
        return str(specimen_set.made_of)

    def load(self, specimen_set: Any) -> str:
        tests = [one.creep_test for one in specimen_set.first if hasattr(one, "creep_test")]
        return str(tests[0].load_level or NO_VALUE) if tests else NO_VALUE

    def verdict(self, specimen_set: Any) -> str:
        verdict = specimen_set.verdict
        if specimen_set.limit_outcome and not verdict:
            tone = {True: "good", False: "bad", None: "wait"}[specimen_set.within_limit]
            return format_html('<span class="wraps">{}</span>', badge(tone, specimen_set.limit_outcome))
        return badge(verdict.tone, verdict.outcome) if verdict else NO_VALUE

    def to_do(self, specimen_set: Any) -> str:
        count, url = specimen_set.unstarted, page_of("admin:start_tests", specimen_set.pk)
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
        return badge("warn", "Simulated") if specimen_set.simulated else specimen_set.source or "Measured"
