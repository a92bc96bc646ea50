from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import QuerySet
from django.utils import timezone

from specimens.models.instruments import NOTICE, Calibration, Instrument, calibration_due, calibration_expired
from specimens.templatetags.lab import badge
from specimens.web.admin import OptionsFilter, RecordAdmin, link_column


class CalibrationFilter(OptionsFilter):
    title = parameter_name = "calibration"
    options = {"due": f"Due within {NOTICE.days} days", "expired": "Not valid"}

    def queryset(self, request: Any, queryset: QuerySet[Any]) -> QuerySet[Any]:
        chosen = {"due": calibration_due, "expired": calibration_expired}.get(self.value() or "")
        return queryset.filter(chosen()) if chosen else queryset


@admin.register(Instrument)
class InstrumentAdmin(RecordAdmin):
    when_empty = "Add your gauges, testing machines and climate sensors. Then record their calibrations."
    list_display = ["instrument", "kind", "description", "valid_until", "status"]
    list_display_links = None
    list_filter = [CalibrationFilter, "kind", "in_service"]
    search_fields = ["code", "description", "serial_number"]

    instrument = link_column("instrument", "code")

    @admin.display(ordering="valid_until")
    def status(self, instrument: Instrument) -> str:
        today, valid_until = timezone.localdate(), instrument.valid_until
        if not instrument.in_service:
            return badge("info", "Out of service")
        if valid_until is None or valid_until < today:
            return badge("bad", "Run out" if valid_until else "Not calibrated")
        return badge("warn", "Due soon") if valid_until < today + NOTICE else badge("good", "Valid")


@admin.register(Calibration)
class CalibrationAdmin(RecordAdmin):
    """Reached from the instrument's page. A wrong one is corrected, never deleted."""

    list_display = ["calibrated_on", "instrument", "outcome", "valid_until"]
    list_select_related = ["instrument"]
    # The browser's own date box, since a typed 03/04 could mean either day.
    formfield_overrides = {models.DateField: {"widget": forms.DateInput({"type": "date"}, "%Y-%m-%d")}}
    when_empty = "Open an instrument to record its calibration."

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return ["instrument"] if obj else []

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False
