"""Registering sets of specimens for creep tests, and starting those."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from specimens.form_fields import GaugeField, LocalTimeField, NumberField, NumbersField
from specimens.models.climate import Room
from specimens.models.creep import LoadLevel
from specimens.models.creep_methods import CreepMethod
from specimens.models.instruments import Instrument
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.readings import GaugeSegment
from specimens.models.specimens import SIZE, Specimen
from specimens.web.forms import ConfirmingForm, ScopedForm

MAX_LOADS, MAX_REPLICATES = 12, 20
GAUGES = Instrument.objects.filter(kind=Instrument.Kind.GAUGE)


class SetsForm(ScopedForm, forms.Form):
    """The fields that all of the new sets share. Each load makes one set."""

    project = forms.ModelChoiceField(Project.objects.all())
    material = forms.ModelChoiceField(Material.objects.filter(kind=Material.Kind.PRODUCT), required=False)
    mix = forms.ModelChoiceField(MixDesign.objects.all(), required=False, label="or mix design")
    method = forms.ModelChoiceField(CreepMethod.objects.all(), empty_label=None)
    loads = NumbersField(help_text="One set for each, with spaces between them: 5 10 15", max_length=200)
    unit = forms.ChoiceField(
        label="Loads are",
        choices={"stress_kpa": "stresses in kPa", "force_n": "forces in N", "weights_kg": "weights in kg"},
    )
    plate_kg = NumberField(label="Plate (kg)", required=False, min_value=0, help_text="Added to weights.")
    replicates = forms.IntegerField(label="Specimens for each load", min_value=1, max_value=MAX_REPLICATES)

    def clean_loads(self) -> list[float]:
        loads = self.cleaned_data["loads"]
        if not 0 < len(loads) <= MAX_LOADS or min(loads) <= 0:
            raise ValidationError(f"Give 1 to {MAX_LOADS} loads, each above zero.")
        return loads

    def clean(self) -> None:
        data = self.cleaned_data
        if "material" in data and "mix" in data and bool(data["material"]) == bool(data["mix"]):
            self.add_error("material", "Choose either a material or a mix design.")

    def load_levels(self) -> list[LoadLevel]:
        data = self.cleaned_data
        shared = {"project": data["project"], "plate_kg": data["plate_kg"]}
        return [LoadLevel(**shared, **{data["unit"]: load}) for load in data["loads"]]


class SpecimenForm(ConfirmingForm, forms.ModelForm):
    """One specimen's measurements. The first row's size is copied to rows that give none."""

    class Meta:
        model = Specimen
        fields = ["code", *SIZE, "mass_g"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["code"].required = False
        self.fields["code"].widget.attrs |= {"placeholder": "automatic", "size": 14}


class StartForm(ScopedForm, ConfirmingForm):
    """One specimen's loading. A row without a time is left for later."""

    loaded_at = LocalTimeField(required=False)
    rig = forms.CharField(max_length=30, required=False, widget=forms.TextInput({"size": 5}))
    room = forms.ModelChoiceField(Room.objects.all(), required=False)
    instrument = forms.ModelChoiceField(GAUGES.filter(in_service=True), required=False, label="Gauge")
    direction = forms.TypedChoiceField(choices=GaugeSegment.Direction.choices, coerce=int)
    zero_mm = GaugeField(label="Gauge unloaded (mm)", initial=0)
    value_mm = GaugeField(label="Gauge at 60 s (mm)", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if Room.objects.count() < 2:
            del self.fields["room"]
        if not GAUGES.exists():
            self.fields["instrument"].widget = forms.HiddenInput()

    def clean(self) -> None:
        data = self.cleaned_data
        is_begun = set(self.changed_data) - {"direction", "questioned"}
        if is_begun and "loaded_at" in data and not data["loaded_at"]:
            self.add_error("loaded_at", "Give the time of loading, or empty this row.")

    def gauge(self) -> GaugeSegment:
        return GaugeSegment(
            **{name: self.cleaned_data[name] for name in ("instrument", "direction", "zero_mm")}
        )
