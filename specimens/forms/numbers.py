"""Several numbers in one box."""

from typing import Any

from django import forms

from specimens.web.inputs import NumberField


class NumbersField(forms.CharField):
    """Separated by spaces or semicolons. A comma may follow a number; within one it is the decimal mark."""

    def clean(self, value: Any) -> list[float]:
        words = super().clean(value).replace(";", " ").split()
        return [NumberField().clean(word.rstrip(",")) for word in words if word != ","]
