from django import forms
from django.utils import timezone

from specimens.models.climate import UNITS, Room
from specimens.services import climate
from specimens.services.readings import DOUBLE_TAP
from specimens.web.inputs import MomentField, NumberField


class ClimateForm(forms.Form):
    temperature_c = NumberField(label="Temperature (°C)", required=False)
    humidity_pct = NumberField(label="Humidity (% RH)", required=False)
    observed_at = MomentField(label="Read at", required=False, help_text="Empty means now.")

    def entry(self, room: Room) -> climate.Entry:
        """A repeat gets the time of the first, and so is passed over."""
        values, now = {name: self.cleaned_data[name] for name in UNITS}, timezone.now().replace(microsecond=0)
        same = room.climate.filter(observed_at__gte=now - DOUBLE_TAP, **values)
        when = self.cleaned_data["observed_at"] or same.values_list("observed_at", flat=True).first() or now
        return climate.Entry(room.name, when, **values)
