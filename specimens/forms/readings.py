from typing import Any

from django import forms
from django.utils import timezone

from specimens.models.creep import CreepTest
from specimens.models.readings import Reading
from specimens.services import curves, readings
from specimens.web.forms import send_back
from specimens.web.inputs import GaugeField, MomentField


class ReadingForm(forms.Form):
    """A gauge's value. One that the specimen's curve does not expect is questioned, once."""

    value_mm = GaugeField(label="Gauge value (mm)")
    observed_at = MomentField(label="Read at", required=False, help_text="Empty means now.")
    questioned = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, test: CreepTest, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.test, self.question = test, ""

    def entry(self) -> readings.Entry:
        observed_at = self.cleaned_data["observed_at"] or timezone.now().replace(microsecond=0)
        return readings.Entry(self.test.specimen.code, observed_at, self.cleaned_data["value_mm"], True)

    def ask_if_doubtful(self, entry: readings.Entry) -> bool:
        """The answer holds for that very value: one that is typed anew is judged anew."""
        if self.cleaned_data["questioned"] != repr(entry.value_mm):
            segment = readings.segment_at(list(self.test.segments.all()), entry.observed_at)
            self.question = curves.doubt(self.test, entry.observed_at, segment.deformation_of(entry.value_mm))
            send_back(self, "questioned", repr(entry.value_mm))
        return bool(self.question)


class VoidForm(forms.Form):
    reason = forms.CharField(max_length=500, widget=forms.TextInput({"size": 50}))


class CorrectionForm(VoidForm):
    value_mm = GaugeField()
    observed_at = MomentField(label="Read at")
    field_order = ["value_mm", "observed_at", "reason"]

    def __init__(self, *args: Any, reading: Reading) -> None:
        super().__init__(*args)
        self.initial = {"value_mm": reading.value_mm, "observed_at": reading.observed_at}
        self.reading = reading
        self.fields["value_mm"].label = "Gauge value (mm)" if reading.from_gauge else "Deformation (mm)"

    def entry(self) -> readings.Entry:
        old, new = self.reading, self.cleaned_data
        observed_at = new["observed_at"] if "observed_at" in self.changed_data else old.observed_at
        return readings.Entry(old.test.specimen.code, observed_at, new["value_mm"], old.from_gauge)
