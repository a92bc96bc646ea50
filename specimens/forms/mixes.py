"""A mix design, a series of them, and the mass of a batch."""

from collections.abc import Sequence
from typing import Any

from django import forms

from specimens.access import visible
from specimens.form_fields import NumberField, NumbersField
from specimens.models.base import Record
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.services.mixes import MAX_COMPONENTS, Levels
from specimens.services.namesakes import distinct_names
from specimens.validators import MAX_MAGNITUDE, validate_positive
from specimens.web.conflicts import EditForm, merged
from specimens.web.forms import ScopedForm
from specimens.web.reasons import ReasonField

MIN_ROWS, SPARE_ROWS = 6, 2

RecipeValues = dict[str, dict[str, Any]]
"""The values of each row of a recipe, by the id of its ingredient."""


class MixForm(ScopedForm, forms.Form):
    name = forms.CharField(max_length=200, widget=forms.TextInput({"size": 40}))
    project = forms.ModelChoiceField(Project.objects.all())
    instructions = forms.CharField(
        label="How to mix",
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 2, "cols": 60}),
        help_text="Printed on the batch sheet.",
    )
    conditions = forms.JSONField(
        initial=dict,
        required=False,
        widget=forms.Textarea({"rows": 1, "cols": 60}),
        help_text=MixDesign._meta.get_field("conditions").help_text,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.user.is_manager:
            project: Any = self.fields["project"]
            project.required, project.empty_label = False, "None: shared with all staff"

    def fill(self, mix: MixDesign) -> MixDesign:
        for name in MixForm.base_fields:
            setattr(mix, name, self.cleaned_data[name])
        return mix


class ChangeForm(EditForm, MixForm):
    reason = ReasonField("Reason for the change")
    # The rows are forms of their own. This puts them into words for a conflict's message.
    recipe = forms.CharField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, mix: MixDesign, user: User) -> None:
        shown = {"name": mix.name, "project": mix.project_id, "instructions": mix.instructions}
        super().__init__(
            data, user=user, initial=shown | {"conditions": mix.conditions, "recipe": mix.recipe}
        )
        self.mix = mix

    def edited_records(self) -> list[Record]:
        return [self.mix]

    def stored_values(self) -> dict[str, Any]:
        return super().stored_values() | {"rows": _rows_of(self.mix)}

    def rows_to_show(self, sent: "RecipeRows") -> "RecipeRows":
        """Return the posted rows, merged with another user's changes.

        Call this before validating the form.
        """
        opened, stored = self.opened_values()["rows"], _rows_of(self.mix)
        if opened == stored:
            return sent
        rows = merged(opened, sent.typed(), stored)
        return RecipeRows(ComponentForm, None, self.user, self.mix, list(rows.values()))


def _rows_of(mix: MixDesign) -> RecipeValues:
    return {
        str(one.material_id): one.as_given()
        | {"material": str(one.material_id), "amount": f"{one.amount:.15g}"}
        for one in mix.components.all()
    }


class ComponentForm(forms.Form):
    """A row with neither ingredient nor amount is left out."""

    material = forms.TypedChoiceField(label="Ingredient", coerce=int, required=False)
    amount: forms.Field = NumberField(required=False, min_value=0)
    basis = forms.ChoiceField(label="Given as", choices=MixComponent.BASES)
    is_base = forms.BooleanField(label="Base component", required=False)

    def __init__(
        self, *args: Any, ingredients: dict[int, Material], names: dict[int, str], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self.ingredients = ingredients
        self.fields["material"].choices = [("", "–"), *names.items()]  # type: ignore[attr-defined]

    def clean(self) -> None:
        if self.errors:
            return
        has_amount = self.cleaned_data["amount"] not in (None, [])
        if self.cleaned_data["material"] and not has_amount:
            self.add_error("amount", "Give the amount.")
        elif has_amount and not self.cleaned_data["material"]:
            self.add_error("material", "Choose the ingredient.")

    def component(self) -> MixComponent:
        return MixComponent(
            **self.cleaned_data | {"material": self.ingredients[self.cleaned_data["material"]]}
        )


class LevelsForm(ComponentForm):
    amount = NumbersField(
        label="Amount, or several", required=False, max_length=500, widget=forms.TextInput({"size": 26})
    )

    def component(self) -> MixComponent:
        component = super().component()
        component.amount = self.cleaned_data["amount"][0]
        return component


class RecipeRows:
    """A formset for a recipe: the posted or stored rows, followed by some empty ones."""

    def __init__(
        self,
        row: type[ComponentForm],
        data: Any,
        user: User,
        start: MixDesign | None,
        initial: Sequence[Any] = (),
    ) -> None:
        stored = list(start.components.all()) if start else []
        offered = visible(user, Material).filter(kind=Material.Kind.INGREDIENT).in_bulk()
        self.ingredients = offered | {one.material_id: one.material for one in stored}
        names = distinct_names(self.ingredients.values())
        initial = initial or ([*_rows_of(start).values()] if start else [])
        posted = sum(f"{place}-basis" in data for place in range(MAX_COMPONENTS)) if data else 0
        count = posted or max(MIN_ROWS, len(initial) + SPARE_ROWS)
        if data and "more" in data:
            count += MIN_ROWS
        self.forms = [
            row(
                data if place < posted else None,
                prefix=str(place),
                initial=initial[place] if place < len(initial) and not posted else None,
                ingredients=self.ingredients,
                names=names,
            )
            for place in range(min(count, MAX_COMPONENTS))
        ]

    def numbered(self) -> list[tuple[int, ComponentForm]]:
        return list(enumerate(self.forms, start=1))

    def typed(self) -> RecipeValues:
        rows = ({box.name: box.data for box in form} for form in self.forms if form.is_bound)
        return {row["material"]: row for row in rows if row["material"]}

    def is_valid(self) -> bool:
        return not any([form.errors for form in self.forms])  # noqa: C419 (every row shows its errors)

    def components(self) -> list[MixComponent]:
        return [form.component() for form in self._filled()]

    def levels(self) -> Levels:
        amounts = {form.component().material: form.cleaned_data["amount"] for form in self._filled()}
        return {material: levels for material, levels in amounts.items() if len(levels) > 1}

    def _filled(self) -> list[ComponentForm]:
        return [form for form in self.forms if form.is_bound and form.cleaned_data["material"]]


class BatchForm(forms.Form):
    mass = NumberField(max_value=MAX_MAGNITUDE, validators=[validate_positive])
    unit = forms.ChoiceField(choices={"kg": "kg", "g": "g"}, required=False)
    of = forms.TypedChoiceField(coerce=int, required=False, empty_value=None)

    def __init__(self, *args: Any, mix: MixDesign, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.components = {one.material_id: one for one in mix.used}
        names = [(pk, one.material.name) for pk, one in self.components.items()]
        self.fields["of"].choices = [("", "the whole batch"), *names]  # type: ignore[attr-defined]

    def clean_unit(self) -> str:
        return self.cleaned_data["unit"] or "kg"

    def clean_of(self) -> MixComponent | None:
        return self.components.get(self.cleaned_data["of"])
