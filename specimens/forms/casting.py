"""Casting specimens, measuring them, and changing their plan."""

import re
from operator import attrgetter
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from specimens.form_fields import LocalTimeField, NumbersField
from specimens.models.base import Record
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.planning import MAX_AGE_DAYS, PlannedTest
from specimens.models.projects import Project
from specimens.models.specimens import SIZE, Specimen, SpecimenSet
from specimens.services.casting import MAX_SPECIMENS, Plan
from specimens.web.conflicts import EditForm
from specimens.web.forms import ScopedForm
from specimens.web.reasons import ReasonField


class CastForm(ScopedForm, forms.Form):
    """The fields that all of the new sets share."""

    project = forms.ModelChoiceField(Project.objects.all())
    mix = forms.ModelChoiceField(MixDesign.objects.all(), required=False, label="Mix design")
    material = forms.ModelChoiceField(
        Material.objects.filter(kind=Material.Kind.PRODUCT),
        required=False,
        label="or material",
        help_text="For cores, coated slabs and the like.",
    )
    cast_at = LocalTimeField(
        label="Cast or made at", required=False, help_text="Ages count from this moment."
    )
    curing = forms.CharField(
        max_length=200,
        required=False,
        widget=forms.TextInput({"size": 36}),
        help_text="Such as: in water at 20 °C.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A recipe that has been replaced is cast only from its own page.
        mix: Any = self.fields["mix"]
        mix.queryset &= MixDesign.objects.newest() | MixDesign.objects.filter(pk=self.initial.get("mix", 0))

    def clean(self) -> None:
        data = self.cleaned_data
        if "material" in data and "mix" in data and bool(data["material"]) == bool(data["mix"]):
            self.add_error("mix", "Choose either a mix design or a material.")

    def like(self) -> SpecimenSet:
        return SpecimenSet(**self.cleaned_data)


class PlanForm(forms.ModelForm):
    """The specimens for one kind of test. A row with none is left out."""

    ages = NumbersField(
        label="Ages (days)", required=False, max_length=1000, widget=forms.TextInput({"size": 18})
    )
    count = forms.IntegerField(
        label="Specimens at any age", required=False, min_value=0, max_value=MAX_SPECIMENS
    )
    field_order = ["ages", "count", "diameter_mm", "thickness_mm"]

    class Meta:
        model = Specimen
        fields = SIZE

    def clean_ages(self) -> list[float]:
        if any(not 0 < age <= MAX_AGE_DAYS for age in self.cleaned_data["ages"]):
            raise ValidationError(f"An age is above zero, and {MAX_AGE_DAYS} days at most.")
        # "7,28" is meant as two ages far more often than as 7.28 days.
        if re.search(r"\d,\d", self["ages"].data or ""):
            raise ValidationError("Put a space between ages, and write part of a day with a point: 0.5 7 28")
        return self.cleaned_data["ages"]

    def clean(self) -> None:
        if not self.errors and not self.plan().ages_days and any(self.plan().size.values()):
            self.add_error("ages", "Give an age for each specimen, or empty this row.")

    def plan(self) -> Plan:
        data = self.cleaned_data
        ages = [*data["ages"], *[None] * (data["count"] or 0)]
        return Plan(str(self.prefix), ages, {name: data[name] for name in SIZE})


class MeasureForm(EditForm):
    """One specimen's measurements.

    A nominal size is only a placeholder, so that it is not saved as measured.
    """

    confirmed = forms.BooleanField(label="Yes, this is right", required=False)

    def __init__(self, data: Any, specimen: Specimen, sizes: list[str]) -> None:
        super().__init__(data, prefix=str(specimen.pk))
        self.specimen, self.sizes, self.questioned = specimen, sizes, False
        for name, field in forms.fields_for_model(Specimen, ["mass_g", *sizes]).items():
            self.fields[name], value = field, getattr(specimen, name)
            if name in SIZE and specimen.size_is_nominal:
                field.widget.attrs["placeholder"] = f"{value:g}" if value else ""
            else:
                field.initial = value

    def edited_records(self) -> list[Record]:
        return [self.specimen]

    def boxes(self) -> list[forms.BoundField]:
        return [self[name] for name in ["mass_g", *self.sizes]]

    def measured(self) -> dict[str, float | None]:
        """Return the values that were typed or changed."""
        return {
            box.name: self.cleaned_data[box.name] for box in self.boxes() if box.name in self.changed_data
        }

    def overwrites(self) -> bool:
        return any(self.fields[name].initial for name in self.measured())


class RemeasuringForm(forms.Form):
    reason = ReasonField(required=False, help_text="Needed only to change a value that was measured before.")


class PlanChangeForm(EditForm):
    age_days = forms.fields_for_model(PlannedTest, ["age_days"])["age_days"]
    cancelled = forms.ModelMultipleChoiceField(
        PlannedTest.objects.none(),
        label="Will not be tested",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Such as a specimen that broke in its mould. It is kept, but leaves the due list.",
    )
    reason = ReasonField()

    def __init__(self, data: Any, specimen_set: SpecimenSet) -> None:
        tests = PlannedTest.objects.filter(specimen__set=specimen_set).select_related("specimen")
        super().__init__(data, initial={"age_days": tests.values_list("age_days", flat=True).first()})
        cancelled: Any = self.fields["cancelled"]
        cancelled.queryset, cancelled.label_from_instance = tests.waiting(), attrgetter("specimen.code")
        self.tests = tests

    def edited_records(self) -> list[Record]:
        return [*self.tests]
