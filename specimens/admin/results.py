from copy import deepcopy
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import F, QuerySet
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.utils.html import format_html, format_html_join

from specimens.breaking.fields import labelled
from specimens.breaking.kind import Fields
from specimens.breaking.listing import for_listing, result_lines
from specimens.breaking.registry import all_kinds, kind_of, limits_of
from specimens.models.bars import BarSetup
from specimens.models.properties import BreakingMethod, Property, Specification
from specimens.models.results import Measurement, Result
from specimens.models.specimens import SpecimenSet
from specimens.web.admin import ListAdmin, OptionsFilter, RecordAdmin, RecordForm, ScopedFilter
from specimens.web.grids import ids_in


class KindFilter(admin.SimpleListFilter):
    title, parameter_name = "test", "test"

    def lookups(self, request: Any, model_admin: Any) -> list[tuple[str, str]]:
        return [(key, kind.label) for key, kind in all_kinds().items()]

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(kind=self.value()) if self.value() else queryset


class StatusFilter(OptionsFilter):
    title, parameter_name = "status", "status"
    options = {"counts": "Counts", "flagged": "Departs from its method", "none": "Void, or no result"}

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        counting = Measurement.objects.values("result")
        return {
            "counts": queryset.filter(pk__in=counting),
            "flagged": queryset.filter(pk__in=counting.filter(flagged=True)),
            "none": queryset.exclude(pk__in=counting),
        }.get(self.value() or "", queryset)


@admin.register(Result)
class ResultAdmin(ListAdmin):
    title = "Test results"
    when_empty = "Open a set and choose its test to enter results."
    list_display = ["name", "test", "tested_at", "age", "value", "status"]
    list_display_links = None
    list_filter = [
        KindFilter,
        StatusFilter,
        ("specimen__project", ScopedFilter),
        "specimen__set__simulated",
        "tested_at",
    ]
    search_fields = ["specimen__code", "specimen__set__code", "specimen__set__mix__name", "instrument__code"]
    ordering = [F("tested_at").desc(nulls_last=True), "-pk"]

    def get_queryset(self, request: Any) -> QuerySet[Any]:
        return for_listing(super().get_queryset(request).exclude(state=Result.State.SUPERSEDED))

    def get_rows(self, request: Any, ids: list[Any]) -> list[Any]:
        rows = super().get_rows(request, ids)
        for line in result_lines(rows):
            vars(line.result)["line"] = line
        return rows

    def change_view(self, request: Any, object_id: str, *args: Any, **kwargs: Any) -> Any:
        return redirect("admin:result_page", int(object_id) if object_id.isdecimal() else 0)

    @admin.display(description="Specimen", ordering="specimen__code")
    def name(self, result: Any) -> str:
        return format_html('<a href="{}">{}</a>', result.get_absolute_url(), result.line.name)

    @admin.display(ordering="kind")
    def test(self, result: Any) -> str:
        return result.line.kind.label

    @admin.display(ordering="age_days")
    def age(self, result: Any) -> str:
        return result.line.age

    def value(self, result: Any) -> str:
        return format_html("<del>{}</del>" if result.line.is_struck_out else "{}", result.line.main_value)

    def status(self, result: Any) -> str:
        return render_to_string("specimens/results/status.html", {"line": result.line})


@admin.register(Property)
class PropertyAdmin(RecordAdmin):
    list_display = ["name", "unit", "lowest", "highest", "built_in"]

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and obj.is_kept())


class MethodForm(RecordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**limits_of(self.instance), **self.initial}

    def clean(self) -> dict[str, Any] | None:
        data = self.cleaned_data
        self.instance.limits |= {
            name: data[name]
            for name in self.declared_fields.keys() - RecordForm.declared_fields.keys()
            if name in data
        }
        return super().clean()


@admin.register(BreakingMethod)
class MethodAdmin(RecordAdmin):
    """A new method is named first; its limits depend on the test, and follow on the next form."""

    list_display = ["name", "test"]
    exclude = ["limits"]

    def test(self, method: BreakingMethod) -> str:
        return kind_of(method.kind).label

    @admin.display(description="Limits")
    def worded_limits(self, method: BreakingMethod) -> str:
        limits = labelled(kind_of(method.kind).limits, limits_of(method))
        return format_html_join("", "<div>{}: {}</div>", limits.items())

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return [] if self.has_change_permission(request, obj) else ["worded_limits"]

    def get_exclude(self, request: Any, obj: Any = None) -> list[str]:
        return ["limits", "kind"] if obj else ["limits"]

    def get_form(self, request: Any, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        kinds = all_kinds()
        fields: Fields = {}
        if obj is None:
            fields = {
                "kind": forms.ChoiceField(
                    label="Test", choices={key: one.label for key, one in kinds.items()}
                )
            }
        elif self.has_change_permission(request, obj):
            fields = deepcopy(kinds[obj.kind].limits)
        form = type("MethodForm", (MethodForm if obj else RecordForm,), dict(fields))
        return super().get_form(request, obj, change, form=form, **kwargs)

    def response_post_save_add(self, request: Any, obj: Any) -> Any:
        return redirect("admin:specimens_breakingmethod_change", obj.pk)


@admin.register(Specification)
class SpecificationAdmin(RecordAdmin):
    """Reached from the set's page."""

    fields = ["set", "property", "age_days", *Specification.LIMITS]
    list_display = ["set", "property", "age_days", *Specification.LIMITS]
    list_select_related = ["set", "property"]

    def get_readonly_fields(self, request: Any, obj: Any = None) -> Any:
        return ["set"] if obj else []

    def formfield_for_dbfield(self, db_field: Any, request: Any, **kwargs: Any) -> Any:
        """Offer only the set that the address or the form names, since a lab has thousands."""
        if db_field.name != "set":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        named = SpecimenSet.objects.filter(
            pk__in=ids_in(request.POST.get("set") or request.GET.get("set", ""))
        )
        hint = "" if named.exists() else "Open a set's page, and add its specification from there."
        return forms.ModelChoiceField(named, empty_label=None, help_text=hint)


@admin.register(BarSetup)
class BarSetupAdmin(RecordAdmin):
    """Reached from the instrument's page."""

    list_display = ["instrument", "diameter_mm", "modulus_gpa"]
    list_select_related = ["instrument"]
