from django.utils import timezone

from specimens.form_fields import LocalTimeField, NumberField
from specimens.models.climate import UNITS, Room
from specimens.services import climate
from specimens.web.forms import ConfirmingForm


class ClimateForm(ConfirmingForm):
    temperature_c = NumberField(label="Temperature (°C)", required=False)
    humidity_pct = NumberField(label="Humidity (% RH)", required=False)
    observed_at = LocalTimeField(label="Read at", required=False, help_text="Empty means now.")

    def entry(self, room: Room) -> climate.ClimateEntry:
        when = self.cleaned_data["observed_at"] or timezone.now().replace(microsecond=0)
        return climate.ClimateEntry(room.name, when, **{name: self.cleaned_data[name] for name in UNITS})
