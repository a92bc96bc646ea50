"""Fields for the inputs and limits of a kind of test. They check the form, the API and imports alike."""

import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator

from specimens.breaking.kind import Fields, Values
from specimens.form_fields import NumberField
from specimens.formatting import NO_VALUE
from specimens.standards.uncertainty import DECISION_RULES, SIMPLE
from specimens.validators import validate_finite, validate_positive


def number(label: str, initial: float | None = None, **options: Any) -> NumberField:
    return NumberField(label=label, initial=initial, validators=[validate_finite], **options)


def size(label: str, initial: float | None = None, **options: Any) -> NumberField:
    """Return a field for a number above zero."""
    return NumberField(
        label=label, initial=initial, validators=[validate_finite, validate_positive], **options
    )


def count(label: str, initial: int) -> forms.IntegerField:
    return forms.IntegerField(label=label, initial=initial, min_value=1, max_value=30)


def choice(label: str, choices: dict[str, str]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices={"": NO_VALUE, **choices}, required=False)


def text(label: str, help_text: str = "") -> forms.CharField:
    # JSON can spell half a character, which no database stores.
    whole = RegexValidator("[\ud800-\udfff]", "This text is damaged.", inverse_match=True)
    return forms.CharField(
        label=label, help_text=help_text, max_length=200, required=False, validators=[whole]
    )


def set_limits(*, step: float, min_results: int, max_range_pct: float | None) -> Fields:
    """Return the fields of the limits by which a set is summarised and judged."""
    return {
        "edition": text("Edition", "Such as 2019. Reports print it after the method's name."),
        "step": size("Report to the nearest", step),
        "min_results": count("Valid results that a verdict needs", min_results),
        "max_range_pct": size("Flag a range above (% of the mean)", max_range_pct, required=False),
        **uncertainty_limits(),
    }


def uncertainty_limits(absolute: bool = True) -> Fields:
    """Return the fields of a method's uncertainty and decision rule."""
    in_unit = size("Expanded uncertainty U (in the result's unit)", required=False, max_value=1e6)
    return {
        **({"uncertainty": in_unit} if absolute else {}),
        "uncertainty_pct": size(
            "Expanded uncertainty U (% of the result)",
            required=False,
            max_value=100,
            help_text="If both are given, the larger holds." * absolute,
        ),
        "coverage_factor": number("Coverage factor k", 2, min_value=1, max_value=15),
        "decision_rule": forms.ChoiceField(
            label="Decision rule",
            choices=DECISION_RULES,
            initial=SIMPLE,
            help_text="Under guarded acceptance, a value nearer to its limit than U is conditional.",
        ),
    }


class PairsField(forms.Field):
    """A small table, typed as `1: 0.87; 1.25: 0.93`."""

    widget = forms.TextInput({"size": 50})

    def prepare_value(self, value: Any) -> Any:
        return "; ".join(f"{a:g}: {b:g}" for a, b in value) if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> list[list[float]]:
        rows = value or []
        if isinstance(rows, str):
            rows = [part.split(":") for part in re.split(r"[;\n]", rows) if part.strip()]
        if not isinstance(rows, list | tuple) or not all(
            isinstance(row, list | tuple) and len(row) == 2 for row in rows
        ):
            raise ValidationError("Give pairs of numbers, such as 1: 0.87; 1.25: 0.93.")
        pairs = sorted([size("").clean(cell) for cell in row] for row in rows)
        if len({first for first, _ in pairs}) < len(pairs):
            raise ValidationError("Two pairs begin with the same number.")
        return pairs


def clean_values(fields: Fields, given: Any, defaults: Values | None = None) -> Values:
    """Validate values against the fields, and return them cleaned. A missing one takes its default."""
    if not isinstance(given, dict):
        raise ValidationError("Give names with their values.")
    values, errors, given = {}, {}, (defaults or {}) | given
    for name in given.keys() - fields.keys():
        errors[name] = [f"There is no {name!r} here, only {', '.join(fields)}."]
    for name, field in fields.items():
        try:
            values[name] = field.clean(given.get(name, field.initial))
        except ValidationError as error:
            errors[name] = error.messages
    if errors:
        raise ValidationError(errors)
    return values


def is_given(value: Any) -> bool:
    return value not in (None, "", [])


def only_given(values: Values) -> Values:
    """Drop the empty values, so that results compare alike whichever optional fields their test then had."""
    return {name: value for name, value in values.items() if is_given(value)}


def labelled(fields: Fields, values: Values) -> dict[str, str]:
    """Return the given values as text, by the labels of their fields."""
    return {
        str(field.label): _as_text(field, values[name])
        for name, field in fields.items()
        if is_given(values.get(name))
    }


def _as_text(field: Any, value: Any) -> str:
    if isinstance(field, forms.ChoiceField):
        return str(dict(field.widget.choices).get(value, value))
    if isinstance(value, float):  # A program's arithmetic leaves digits such as 692.9999999999999.
        value = float(f"{value:.12g}")
    return field.widget.format_value(field.prepare_value(value))
