from collections.abc import Sequence
from typing import Any

from django import forms
from django.db import transaction

from specimens.form_fields import GaugeField, LocalTimeField
from specimens.formatting import millimetres, quantity_label
from specimens.models.creep import CreepTest
from specimens.models.people import User
from specimens.models.readings import Reading
from specimens.services import curves, readings
from specimens.web.forms import ConfirmingForm
from specimens.web.reasons import ReasonForm


class ReadingForm(ConfirmingForm):
    """One gauge value or strain: the form on a specimen's page, and a row of the round."""

    value_mm = GaugeField(label="Gauge value (mm)")
    observed_at = LocalTimeField(label="Read at", required=False, help_text="Empty means now.")

    def __init__(self, *args: Any, test: CreepTest, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.test = test
        self.understood = ""
        """The deformation or strain that the value gives, with its unit."""
        if test.is_strain:
            self.fields["value_mm"].label = "Strain (%)"
        elif test.last_value is None and not self.prefix:
            self.fields["is_strain"] = forms.BooleanField(label="This is a strain, in %", required=False)

    def entry(self) -> readings.ReadingEntry:
        observed_at = self.cleaned_data["observed_at"] or readings.default_time(self.test)
        is_strain = self.test.is_strain or self.cleaned_data.get("is_strain", False)
        return readings.ReadingEntry(
            self.test.specimen.code, observed_at, self.cleaned_data["value_mm"], not is_strain, is_strain
        )

    def accepts_entry(self, entry: readings.ReadingEntry) -> bool:
        segment = readings.segment_at(list(self.test.segments.all()), entry.observed_at)
        value, unit = (
            (entry.value_mm, "%") if entry.is_strain else (segment.deformation_of(entry.value_mm), "mm")
        )
        self.understood = f"{millimetres(value)} {unit}"
        doubt = curves.warning_for(self.test, entry.observed_at, value, unit)
        return self.accepts(doubt, about=repr(entry.value_mm))


def validate_rows(user: User, rows: Sequence[ReadingForm]) -> dict[ReadingForm, readings.ReadingEntry]:
    """Validate the forms, and return the entries of those that have no error and need no confirmation."""
    entries = {form: form.entry() for form in rows if form.is_valid()}
    valid = list(entries)
    # What cannot be is refused before what is merely odd is questioned.
    for problem in readings.check(user=user, entries=list(entries.values()), typed=True).problems:
        valid[problem.position].add_error(
            "observed_at" if problem.field == "observed_at" else "value_mm", problem.message
        )
    return {form: entry for form, entry in entries.items() if not form.errors and form.accepts_entry(entry)}


@transaction.atomic
def log_valid(user: User, rows: Sequence[ReadingForm]) -> dict[ReadingForm, readings.ReadingEntry]:
    """Store the readings that pass `validate_rows`, and return them."""
    # Locked first, so that the second of two taps sees what the first has stored.
    list(CreepTest.objects.filter(pk__in=[form.test.pk for form in rows]).select_for_update(no_key=True))
    good = validate_rows(user, rows)
    readings.log(user=user, entries=list(good.values()), typed=True)
    return good


class RoundForm(forms.Form):
    observed_at = LocalTimeField(
        label="All read at", required=False, help_text="Empty gives each value the time at which you type it."
    )


class CorrectionForm(ConfirmingForm, ReasonForm):
    value_mm = GaugeField()
    observed_at = LocalTimeField(label="Read at")
    field_order = ["value_mm", "observed_at", "reason"]

    def __init__(self, *args: Any, reading: Reading) -> None:
        super().__init__(*args)
        self.initial = {"value_mm": reading.value_mm, "observed_at": reading.observed_at}
        self.reading = reading
        self.fields["value_mm"].label = (
            "Gauge value (mm)" if reading.from_gauge else quantity_label(reading.unit)
        )
        if not reading.read_at:
            del self.fields["observed_at"]

    def save(self, user: User) -> None:
        old, data = self.reading, self.cleaned_data
        observed_at = data["observed_at"] if "observed_at" in self.changed_data else old.observed_at
        entry = readings.ReadingEntry(
            old.test.specimen.code, observed_at, data["value_mm"], old.from_gauge, old.is_strain
        )
        new = readings.correct(user=user, reading=old, entry=entry, reason=data["reason"])
        self.confirm(curves.warning_for(new.test, new.observed_at, new.curve_value, new.unit))
