from typing import Any

from django import forms
from django.contrib import admin
from django.db import models
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.html import format_html

from specimens.breaking.offers import offered_instruments
from specimens.models.instruments import NOTICE, Calibration, Instrument, calibration_due, calibration_expired
from specimens.services import files
from specimens.services.files import MAX_DOCUMENT_MB, validate_document
from specimens.templatetags.lab import badge
from specimens.web.admin import OptionsFilter, RecordAdmin, RecordForm, link_column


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

    def get_form(self, request: Any, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, change, **kwargs)
        if kind := form.base_fields.get("kind"):
            offered = {*offered_instruments(), obj and obj.kind}
            kind.choices = [choice for choice in kind.choices if choice[0] in offered]
        return form

    @admin.display(ordering="valid_until")
    def status(self, instrument: Instrument) -> str:
        today, valid_until = timezone.localdate(), instrument.valid_until
        if not instrument.in_service:
            return badge("info", "Out of service")
        if valid_until is None or valid_until < today:
            return badge("bad", "Run out" if valid_until else "Not calibrated")
        return badge("warn", "Due soon") if valid_until < today + NOTICE else badge("good", "Valid")


class CalibrationForm(RecordForm):
    upload = forms.FileField(
        label="Certificate's file",
        required=False,
        validators=[validate_document],
        help_text=f"A PDF or a photo, up to {MAX_DOCUMENT_MB} MB.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.file:
            self.fields["upload"].help_text += format_html(" Leave it empty to keep {}.", self.instance.file)

    def full_clean(self) -> None:
        super().full_clean()
        if self.files and self.errors and not self.has_error("upload"):
            self.add_error("upload", "Choose the file again: a browser does not keep it.")


@admin.register(Calibration)
class CalibrationAdmin(RecordAdmin):
    """Reached from the instrument's page. A wrong one is corrected, never deleted."""

    form = CalibrationForm
    list_display = ["calibrated_on", "instrument", "outcome", "valid_until"]
    list_select_related = ["instrument"]
    # The browser's own date box, since a typed 03/04 could mean either day.
    formfield_overrides = {models.DateField: {"widget": forms.DateInput({"type": "date"}, "%Y-%m-%d")}}
    when_empty = "Open an instrument to record its calibration."

    def get_readonly_fields(self, request: Any, obj: Any = None) -> list[str]:
        return ["instrument"] if obj else []

    def save_model(self, request: Any, obj: Any, form: Any, change: bool) -> None:
        if upload := form.cleaned_data["upload"]:
            obj.file = files.store(user=request.user, project=None, file=upload)
        super().save_model(request, obj, form, change)

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return False
