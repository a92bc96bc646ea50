"""The lists of specimens and sets, which join what was observed to what is forecast."""

from typing import Any

from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from predictions.models.forecasts import Forecast
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.templatetags.lab import badge
from specimens.web.admin import RecordAdmin, ScopedFilter
from specimens.web.pages import Menu
from specimens.wording import NOTHING, figure, millimetres, moment


class RegisteredAdmin(RecordAdmin):
    """Made by the registration form, and opened on a page of its own."""

    when_empty = "Register a set of specimens, or import them from a file."
    list_display_links = None

    @admin.display(ordering="code", description="code")
    def link(self, record: Specimen | SpecimenSet) -> str:
        return format_html('<a class="code" href="{}">{}</a>', record.get_absolute_url(), record.code)

    def add_view(self, request: Any, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        return redirect("admin:register_sets")


@admin.register(Specimen)
class SpecimenAdmin(RegisteredAdmin):
    menu = Menu("Results", 10, "Specimens")
    list_display = ["link", "made_of", "load", "status", "last_reading", "iso", "ml"]
    list_filter = ["creep_test__state", ("project", ScopedFilter)]
    list_select_related = ["set__material", "set__mix", "creep_test__load_level", "forecast"]
    search_fields = ["code", "set__material__name", "set__mix__name", "creep_test__rig"]
    readonly_fields = ["project", "set"]

    def get_queryset(self, request: Any) -> QuerySet[Specimen]:
        return super().get_queryset(request).defer(*(f"forecast__{name}" for name in Forecast.BULKY))

    @admin.display(ordering="set__material__name", description="material")
    def made_of(self, specimen: Specimen) -> str:
        return str(specimen.set.made_of)

    def load(self, specimen: Specimen) -> str:
        test = getattr(specimen, "creep_test", None)
        return str(test.load_level) if test and test.load_level else NOTHING

    @admin.display(ordering="creep_test__state")
    def status(self, specimen: Specimen) -> str:
        test = getattr(specimen, "creep_test", None)
        return test.get_state_display() if test else NOTHING

    @admin.display(ordering="creep_test__last_deformation_mm", description="last reading (mm)")
    def last_reading(self, specimen: Specimen) -> str:
        test = getattr(specimen, "creep_test", None)
        if not test or not test.last_read_at:
            return NOTHING
        return _with_note(millimetres(test.last_deformation_mm), moment(test.last_read_at))

    @admin.display(ordering="forecast__iso_mm", description="ISO, 10 years (mm)")
    def iso(self, specimen: Specimen) -> str:
        forecast = getattr(specimen, "forecast", None)
        if not forecast or forecast.iso_mm is None:
            return NOTHING
        note = "valid" if forecast.iso_valid else badge("warn", "Not valid")
        return _with_note(figure(forecast.iso_mm), _updating(forecast) or note)

    @admin.display(ordering="forecast__ml_mm", description="ML, 10 years (mm)")
    def ml(self, specimen: Specimen) -> str:
        forecast = getattr(specimen, "forecast", None)
        if not forecast or forecast.ml_mm is None:
            return NOTHING
        band = f"{figure(forecast.ml_lower_mm)} to {figure(forecast.ml_upper_mm)}"
        note = band if forecast.learned else f"{band}, not learned"
        return _with_note(figure(forecast.ml_mm), _updating(forecast) or note)


@admin.register(SpecimenSet)
class SetAdmin(RegisteredAdmin):
    menu = Menu("Results", 20, "Sets")
    list_display = ["link", "project", "made_of", "specimen_count"]
    list_filter = [("project", ScopedFilter)]
    list_select_related = ["project", "material", "mix"]
    search_fields = ["code", "material__name", "mix__name"]
    readonly_fields = ["project"]
    ordering = ["code"]

    def get_queryset(self, request: Any) -> QuerySet[SpecimenSet]:
        return super().get_queryset(request).annotate(specimen_count=Count("specimens"))

    @admin.display(description="specimens")
    def specimen_count(self, specimen_set: Any) -> int:
        return specimen_set.specimen_count


def _with_note(value: str, note: str) -> str:
    return format_html('<span class="key">{}</span> <small class="note">{}</small>', value, note)


def _updating(forecast: Forecast) -> str:
    return badge("wait", "Updating") if forecast.data_version != forecast.specimen.data_version else ""
