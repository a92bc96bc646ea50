"""The rows of the booking grid."""

from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from django import forms
from django.utils import timezone

from specimens.breaking.offers import is_concrete
from specimens.form_fields import DayField, instants_of
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.presets import Preset
from specimens.models.projects import Project
from specimens.models.samples import Sample
from specimens.services import casting, samples
from specimens.standards import strength_classes
from specimens.validators import as_validation_error
from specimens.web.forms import ConfirmingForm, ScopedForm

MAX_ROWS = 50
UNNAMED = "Concrete"
# Whatever belongs to one load alone is typed afresh in each row.
NEVER_COPIED = ("reference", "cast_time", *Sample.FRESH)
LATE_DAYS = 2


class DeliveryForm(ScopedForm, forms.Form):
    project = forms.ModelChoiceField(Project.objects.all())


def _of_sample(name: str, label: str) -> forms.Field:
    field: Any = Sample._meta.get_field(name)
    box = field.formfield(label=label)
    box.validators += field.validators if name in Sample.FRESH else []
    return box


class SampleRowForm(ConfirmingForm):
    """One sample of a delivery."""

    reference = _of_sample("reference", "Ticket")
    place = _of_sample("place", "Place")
    cast_on = DayField(label="Sampled and cast on")
    cast_time = forms.TimeField(label="At", required=False, widget=forms.TimeInput({"type": "time"}))
    slump_mm = _of_sample("slump_mm", "Slump (mm)")
    air_pct = _of_sample("air_pct", "Air (%)")
    temperature_c = _of_sample("temperature_c", "Temp. (°C)")
    strength_class = _of_sample("strength_class", "Class")
    product = forms.CharField(label="Concrete or product", max_length=200, required=False)
    preset = forms.TypedChoiceField(label="Specimens", coerce=int)
    sampled_by = _of_sample("sampled_by", "Sampled by")
    received_on = DayField(label="Received on", required=False)
    condition = _of_sample("condition", "State on receipt")

    def __init__(self, data: Any, number: str, presets: dict[int, Preset]) -> None:
        initial = {"received_on": timezone.localdate(), "preset": next(iter(presets), None)}
        super().__init__(data, prefix=number, initial=initial, use_required_attribute=False)
        self.presets = presets
        choice: Any = self.fields["preset"]
        choice.choices = [(pk, str(one)) for pk, one in presets.items()]
        self.fields["strength_class"].widget.attrs["list"] = "classes"
        self.fields["product"].widget.attrs |= {"list": "products", "placeholder": UNNAMED}
        for name, field in self.fields.items():
            field.help_text = ""
            if name not in NEVER_COPIED and not field.widget.is_hidden:
                field.widget.attrs["data-copies"] = True

    def clean_strength_class(self) -> str:
        typed = self.cleaned_data["strength_class"]
        with as_validation_error(ValueError):
            return typed and str(strength_classes.parse(typed))

    def clean(self) -> None:
        data = self.cleaned_data
        if "cast_on" not in data or "cast_time" not in data:
            return
        # Of an hour that the clocks repeat, the first is taken. On some nights they skip midnight itself.
        times = [data["cast_time"]] if data["cast_time"] else [time.min, time(1)]
        instants = [one for at in times for one in instants_of(datetime.combine(data["cast_on"], at))]
        if instants:
            data["cast_at"] = instants[0]
        else:
            self.add_error("cast_time", "The clocks went forward that night and skipped this time.")

    @property
    def chosen_preset(self) -> Preset:
        return self.presets[self.cleaned_data["preset"]]

    def sample(self, project: Project) -> Sample:
        """Return the new sample. Its material is new too, if the project has nothing of that name."""
        data = self.cleaned_data
        sample = Sample(
            project=project,
            **{name: data[name] for name in ("cast_at", *Sample.PARTICULARS) if name in data},
        )
        made_of = samples.product_named(project, data["product"] or UNNAMED)
        if isinstance(made_of, MixDesign):
            sample.mix = made_of
        else:
            sample.material = made_of
        return sample

    def plan(self) -> casting.Plan:
        preset = self.chosen_preset
        return casting.Plan(preset.kind, preset.ages_days, preset.size)

    def warnings(self, sample: Sample) -> Iterator[str]:
        preset, wanted = self.chosen_preset, sample.parsed_class
        yield from samples.warnings_of(sample).values()
        is_fresh = any(getattr(sample, name) is not None for name in ("slump_mm", "air_pct"))
        if is_fresh and sample.material and sample.material.pk and not is_concrete(sample):
            yield f"Slump and air are measured on fresh concrete. Is {sample.material} one?"
        days_old = (timezone.localdate() - self.cleaned_data["cast_on"]).days
        if days_old > max(preset.ages_days) + LATE_DAYS:
            yield f"It was cast {days_old} days ago, so all its tests are overdue."
        if wanted and (preset.kind != "compression" or wanted.age_days not in preset.ages_days):
            yield f"No specimen is crushed at {wanted.age_days:g} d, so {wanted.name} will not be checked."
        elif wanted and wanted.fck_on(strength_classes.shape_of(*preset.size.values())) is None:
            yield f"{wanted.name} cannot be checked on {preset.name}."

    def new_product_warning(self, sample: Sample) -> str:
        """A slip in a concrete's name would split its results between two concretes."""
        if not isinstance(sample.made_of, Material) or sample.made_of.pk or not sample.strength_class:
            return ""
        earlier = sample.project.samples.filter(strength_class=sample.strength_class).order_by("pk").last()
        if not earlier:
            return ""
        last = f"last {sample.strength_class} was “{earlier.made_of}”"
        return f"“{sample.made_of}” is new to this project, whose {last}."
