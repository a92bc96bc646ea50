"""The questions of the what-if and of proposals."""

from typing import Any
from zlib import crc32

from django import forms
from django.utils.text import slugify

from predictions.conditions import Conditions
from predictions.services import mix_advice
from predictions.staleness.properties import conditions_in_use
from specimens.form_fields import NumberField
from specimens.models.mixes import MixDesign
from specimens.models.planning import MAX_AGE_DAYS
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.validators import MAX_MAGNITUDE, validate_positive
from specimens.web.forms import ScopedForm


def _size(label: str, most: float = MAX_MAGNITUDE) -> NumberField:
    return NumberField(label=label, required=False, max_value=most, validators=[validate_positive])


class ConditionsForm(forms.Form):
    age_days = _size("Age (days)", MAX_AGE_DAYS)
    shape = forms.TypedChoiceField(
        choices={"": "As usual", "cylinder": "Cylinder", "prism": "Cube or prism"},
        required=False,
        empty_value=None,
    )
    width_mm = _size("Diameter or width (mm)")
    height_mm = _size("Height (mm)")

    def conditions(self) -> Conditions:
        return Conditions.nominal(**self.cleaned_data)


class MixConditionsForm(forms.Form):
    """A field for each condition of a mix that the models learned from, such as w/c."""

    def __init__(self, data: Any, start: MixDesign | None) -> None:
        super().__init__(data, prefix="condition")
        field: forms.Field
        for name, seen in conditions_in_use().items():
            value = start.conditions.get(name) if start else None
            if "categories" in seen:
                field = forms.ChoiceField(choices={"": "–"} | {one: one for one in seen["categories"]})
                value = None if value is None else str(value).casefold()
            else:
                field = NumberField(min_value=-MAX_MAGNITUDE, max_value=MAX_MAGNITUDE)
                field.help_text = f"Seen from {seen['low']:g} to {seen['high']:g}."
            field.label, field.required, field.initial = name, False, value
            self.fields[f"{slugify(name)}-{crc32(name.encode()):x}"] = field  # A slug alone is not unique.

    def conditions(self) -> dict[str, float | str]:
        given = {key: value for key, value in self.cleaned_data.items() if value not in (None, "")}
        return {str(self.fields[key].label): value for key, value in given.items()}


class MixChoiceForm(ScopedForm, forms.Form):
    mix = forms.ModelChoiceField(MixDesign.objects.with_recipes(), label="Start from", required=False)


class ProjectChoiceForm(ScopedForm, forms.Form):
    project = forms.ModelChoiceField(
        Project.objects.filter(pk__in=Project.objects.filter(sets__mix__isnull=False)), empty_label=None
    )


class TargetForm(forms.Form):
    at_least = NumberField(required=False, min_value=-MAX_MAGNITUDE, max_value=MAX_MAGNITUDE)
    at_most = NumberField(required=False, min_value=-MAX_MAGNITUDE, max_value=MAX_MAGNITUDE)


class BoundsForm(forms.Form):
    low = NumberField(label="From (%)", min_value=0, max_value=100)
    high = NumberField(label="To (%)", min_value=0, max_value=100)


class GoalForm(forms.Form):
    most = forms.TypedChoiceField(
        label="With the", choices={"least": "least", "most": "most"}, coerce=lambda word: word == "most"
    )
    objective = forms.ChoiceField(label="Of", required=False)


class ProposalForms:
    """A row for each property and for each ingredient that the project has cast, and what they share."""

    def __init__(self, data: Any, project: Project, properties: list[Property]) -> None:
        cast = mix_advice.bounds_cast(project)
        self.targets = [(one, TargetForm(data, prefix=one.key)) for one in properties]
        self.bounds = [
            (one, BoundsForm(data, prefix=str(one.pk), initial={"low": low, "high": high}))
            for one, (low, high) in cast.items()
        ]
        self.conditions, self.goal = ConditionsForm(data), GoalForm(data)
        choices = {"": "Nothing: only meet the targets", **mix_advice.objectives(properties, [*cast])}
        self.goal.fields["objective"].choices = choices  # type: ignore[attr-defined]

    def is_valid(self) -> bool:
        rows: list[tuple[Any, forms.Form]] = [*self.targets, *self.bounds]
        return all(form.is_valid() for form in [self.conditions, self.goal, *dict(rows).values()])

    def question(self) -> dict[str, Any]:
        return {
            "targets": {
                one: (row.cleaned_data["at_least"], row.cleaned_data["at_most"]) for one, row in self.targets
            },
            "bounds": {one: (row.cleaned_data["low"], row.cleaned_data["high"]) for one, row in self.bounds},
            "conditions": self.conditions.conditions(),
            **self.goal.cleaned_data,
        }
