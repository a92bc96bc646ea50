"""List filters for specimens: by what needs attention, by status, and by value. The API offers them too."""

from functools import cached_property
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Avg, OuterRef, Q, QuerySet, Subquery
from django_filters import rest_framework as filters

from labsys.concerns import CONCERNS
from specimens.access import visible
from specimens.form_fields import NumberField
from specimens.models.creep import CreepTest
from specimens.models.planning import PlannedTest
from specimens.models.properties import Property
from specimens.models.results import Measurement, Result
from specimens.web.admin import OptionsFilter
from specimens.web.filters import FilterSet
from specimens.web.pages import lab_of

VALUES = {
    "last": ("Last reading (mm)", "creep_test__last_deformation_mm"),
    "iso": ("ISO, 10 years (mm)", "forecast__iso_mm"),
    "ml": ("ML, 10 years (mm)", "forecast__ml_mm"),
    "result": ("Result, of the property chosen", "result"),
}
BOUNDS = {"from": "gte", "to": "lte"}


def _shows_creep(request: Any) -> bool:
    """A lab that has given up creep can still filter the tests that it made."""
    return lab_of(request).does_creep or CreepTest.objects.exists()


class ConcernFilter(OptionsFilter):
    title, parameter_name = "attention", "show"
    options = {key: concern.label for key, concern in CONCERNS.items()}

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        concern = CONCERNS.get(self.value() or "")
        return queryset.filter(concern.find().condition) if concern else queryset


class StatusFilter(OptionsFilter):
    title = parameter_name = "status"
    options = {**dict(CreepTest.State.choices), "waiting": "To be tested", "tested": "Tested"}

    def choices(self, changelist: Any) -> Any:
        if not _shows_creep(self.request):
            self.lookup_choices = [one for one in self.lookup_choices if one[0] not in CreepTest.State.values]
        return super().choices(changelist)

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        waiting = Q(pk__in=PlannedTest.objects.waiting().values("specimen"))
        if self.value() == "waiting":
            return queryset.filter(waiting)
        if self.value() == "tested":
            return queryset.filter(~waiting, pk__in=Result.objects.live().values("specimen"))
        is_state = self.value() in CreepTest.State.values
        return queryset.filter(creep_test__state=self.value()) if is_state else queryset


class PropertyFilter(admin.SimpleListFilter):
    title = parameter_name = "property"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return list(visible(request.user, Property).values_list("key", "name"))

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.value():
            return queryset
        return queryset.filter(pk__in=measurements_asked(request).values("specimen"))


def property_asked(request: Any) -> str:
    return request.GET.get(PropertyFilter.parameter_name, "")


def measurements_asked(request: Any) -> QuerySet[Measurement]:
    key = property_asked(request)
    return Measurement.objects.filter(property__key=key) if key else Measurement.objects.all()


def mean_result(request: Any) -> Subquery:
    """Return a specimen's mean of the property that is filtered by, or else of its first one."""
    measured = measurements_asked(request).filter(specimen=OuterRef("pk")).order_by("property_id")
    return Subquery(measured.values("property_id").annotate(mean=Avg("value")).values("mean")[:1])


class OriginFilter(OptionsFilter):
    title = parameter_name = "data"
    options = {"measured": "Measured", "simulated": "Simulated"}

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(set__simulated=self.value() == "simulated") if self.value() else queryset


class BoundFilter(filters.NumberFilter):
    field_class = NumberField

    def filter(self, rows: Any, value: float | None) -> Any:
        if value is not None and self.field_name == "result":
            rows = rows.alias(result=mean_result(self.parent.request))
        return super().filter(rows, value)


class Ranges(FilterSet):
    @classmethod
    def get_filters(cls) -> dict[str, filters.Filter]:
        return {
            f"{name}_{bound}": BoundFilter(path, lookup, label=f"{label} {bound}")
            for name, (label, path) in VALUES.items()
            for bound, lookup in BOUNDS.items()
        }


class RangesFilter(admin.ListFilter):
    """Filter by ranges of values. An invalid number shows its error and an empty list."""

    title = "values"
    template = "labsys/ranges_filter.html"
    filterset_class = Ranges

    def __init__(self, request: Any, params: dict[str, Any], model: Any, model_admin: Any) -> None:
        super().__init__(request, params, model, model_admin)
        self.model, self.names = model, list(VALUES) if _shows_creep(request) else ["result"]
        self.typed = {name: params.pop(name)[-1] for name in Ranges.base_filters if name in params}
        self.in_use = any(self.typed.values())

    @cached_property
    def ranges(self) -> Ranges:
        return Ranges(self.typed, self.model.objects.none(), request=self.request)

    def rows(self) -> list[tuple[str, list[forms.BoundField]]]:
        form = self.ranges.form
        return [(VALUES[name][0], [form[f"{name}_{bound}"] for bound in BOUNDS]) for name in self.names]

    def expected_parameters(self) -> list[str | None]:
        return list(Ranges.base_filters)

    def has_output(self) -> bool:
        return True

    def choices(self, changelist: Any) -> Any:
        """Return the list's other query parameters, which the form keeps as hidden fields."""
        return [(name, value) for name, value in changelist.params.items() if name not in self.typed]

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        if not self.in_use:
            return queryset
        return self.ranges.filter_queryset(queryset) if self.ranges.form.is_valid() else queryset.none()
