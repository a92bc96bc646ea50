"""The questions of the what-if and of proposals."""

from collections import defaultdict
from typing import Any
from zlib import crc32

from django import forms
from django.utils.text import slugify

from predictions.conditions import Conditions
from predictions.services import mix_advice
from predictions.staleness.properties import conditions_in_use
from specimens.form_fields import NumberField
from specimens.models.jobs import Job
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.planning import MAX_AGE_DAYS
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.services.mix_inputs import family_of
from specimens.services.namesakes import distinct_names
from specimens.validators import MAX_MAGNITUDE, validate_positive
from specimens.web.forms import ScopedForm

RATIO_ROWS = 3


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

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["mix"]
        field.widget.choices = [("", "–"), *distinct_names(field.queryset.prefetch_related(None)).items()]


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


class RatioForm(forms.Form):
    """An empty row is left out. With one number only, the ratio is held at that."""

    material = forms.TypedChoiceField(label="Of", coerce=int, required=False)
    to = forms.ChoiceField(label="To", required=False)
    low = NumberField(label="From", required=False, min_value=0, max_value=mix_advice.MAX_RATIO)
    high = NumberField(label="Up to", required=False, min_value=0, max_value=mix_advice.MAX_RATIO)

    def __init__(self, *args: Any, materials: list[Material], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.materials, names = {one.pk: one for one in materials}, distinct_names(materials)
        families = defaultdict(list)
        for one in materials:
            families[family_of(one)].append(one.pk)
        sums = {_key(pks): f"All {name}" for name, pks in families.items() if name and len(pks) > 1}
        self.fields["material"].choices = {"": "–"} | names  # type: ignore[attr-defined]
        self.fields["to"].choices = {"": "–"} | names | sums  # type: ignore[attr-defined]

    def clean(self) -> None:
        given = {name for name, value in self.cleaned_data.items() if value not in (None, "")}
        if given and not self.errors and not ({"material", "to"} < given):
            raise forms.ValidationError("Choose both ingredients, and give their ratio or its range.")

    def ratio(self) -> mix_advice.HeldRatio | None:
        typed = self.cleaned_data
        if not typed["material"]:
            return None
        ends = [typed[end] for end in ("low", "high") if typed[end] is not None]
        to = [self.materials[int(pk)] for pk in typed["to"].split("+")]
        return mix_advice.HeldRatio(self.materials[typed["material"]], to, ends[0], ends[-1])


def _key(pks: list[int]) -> str:
    return "+".join(map(str, pks))


class ProposalForms:
    """A row for each property and for each ingredient that the project has cast, and what they share.

    They start from the question of the job `asked`, if there is one.
    """

    def __init__(self, data: Any, project: Project, properties: list[Property], asked: Job | None) -> None:
        cast, before = mix_advice.bounds_cast(project), asked.payload if asked else {}
        limits = {key: {"at_least": low, "at_most": high} for key, low, high in before.get("targets", [])}
        self.targets = [
            (one, TargetForm(data, prefix=one.key, initial=limits.get(one.key))) for one in properties
        ]
        names, allowed = distinct_names(cast), {pk: ends for pk, *ends in before.get("bounds", [])}
        self.materials, self.bounds = [*cast], []
        for one in cast:
            low, high = allowed.get(one.pk, (0, 0)) if asked else cast[one]
            row = BoundsForm(data, prefix=str(one.pk), initial={"low": low, "high": high})
            self.bounds.append((names[one.pk], row))
        held = {
            number: {"material": of, "to": _key(to), "low": low, "high": high}
            for number, (of, to, low, high) in enumerate(before.get("ratios", []), start=1)
        }
        self.ratios = [
            (number, RatioForm(data, prefix=f"ratio-{number}", initial=held.get(number), materials=[*cast]))
            for number in range(1, RATIO_ROWS + 1)
        ]
        self.conditions = ConditionsForm(data, initial=before.get("conditions"))
        goal = before.get("objective") or {}
        self.goal = GoalForm(
            data, initial={"objective": goal.get("key"), "most": "most" if goal.get("most") else "least"}
        )
        choices = {"": "Nothing: only meet the targets", **mix_advice.objectives(properties, [*cast])}
        self.goal.fields["objective"].choices = choices  # type: ignore[attr-defined]

    def is_valid(self) -> bool:
        rows: list[tuple[Any, forms.Form]] = [*self.targets, *self.bounds, *self.ratios]
        return all(form.is_valid() for form in [self.conditions, self.goal, *(row for _, row in rows)])

    def question(self) -> dict[str, Any]:
        return {
            "targets": {
                one: (row.cleaned_data["at_least"], row.cleaned_data["at_most"]) for one, row in self.targets
            },
            "bounds": {
                one: (row.cleaned_data["low"], row.cleaned_data["high"])
                for one, (_, row) in zip(self.materials, self.bounds, strict=True)
            },
            "ratios": [ratio for _, row in self.ratios if (ratio := row.ratio())],
            "conditions": self.conditions.conditions(),
            **self.goal.cleaned_data,
        }
