"""Form fields for numbers and times as people type them."""

from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils import timezone

from specimens.tables.errors import TableError
from specimens.tables.numbers import has_ambiguous_mark, parse_number
from specimens.validators import EARLIEST_YEAR, LATEST_YEAR, as_validation_error


class NumberInput(forms.TextInput):
    """A text input for numbers, because browsers' number inputs drop or misread a decimal comma."""

    def __init__(self, attrs: dict[str, Any] | None = None) -> None:
        super().__init__({"inputmode": "decimal", "autocomplete": "off", "class": "number", **(attrs or {})})

    def format_value(self, value: Any) -> str | None:
        return repr(value).removesuffix(".0") if isinstance(value, float) else super().format_value(value)


class NumberField(forms.FloatField):
    widget = NumberInput

    def to_python(self, value: Any) -> Any:
        if value is None or not str(value).strip():
            return None
        with as_validation_error(TableError):
            return parse_number(str(value))


class GaugeField(NumberField):
    """A gauge value. No gauge shows thousands of millimetres, so the comma in 3,215 is a decimal mark."""

    def to_python(self, value: Any) -> Any:
        typed = str(value)
        return super().to_python(typed.replace(",", ".") if has_ambiguous_mark(typed.strip()) else value)


class NumbersField(forms.CharField):
    """A list of numbers, separated by spaces or semicolons.

    A comma after a number is ignored, and a comma within one is its decimal mark.
    """

    def clean(self, value: Any) -> list[float]:
        words = super().clean(value).replace(";", " ").split()
        return [NumberField().clean(word.rstrip(",")) for word in words if word != ","]


def instants_of(local: datetime) -> list[datetime]:
    """Return the instants that a local time can mean. A clock change can make them two, or none."""
    zone = timezone.get_current_timezone()
    moments = {local.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1)}
    return [
        one.astimezone(zone) for one in sorted(moments) if one.astimezone(zone).replace(tzinfo=None) == local
    ]


class LocalTimeInput(forms.Widget):
    """A date and time, with a choice beside it only when the clock change makes it mean two."""

    template_name = "specimens/widgets/moment.html"

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        typed, chosen = data.get(name), data.get(f"{name}_offset")
        return f"{typed}{chosen}" if chosen in self._offsets(typed) else typed

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        chosen = ""
        with suppress(ValueError, OverflowError):
            when = value if isinstance(value, datetime) else datetime.fromisoformat(value or "")
            if when.tzinfo:
                when = timezone.localtime(when)
                chosen = when.isoformat()[-6:]
            value = when.replace(tzinfo=None).isoformat(timespec="seconds")
        context = super().get_context(name, value, attrs)
        context["widget"] |= {"offsets": self._offsets(value), "chosen": chosen}
        return context

    @staticmethod
    def _offsets(typed: str | None) -> list[str]:
        with suppress(ValueError, OverflowError):
            if len(meanings := instants_of(datetime.fromisoformat(typed or ""))) == 2:
                return [meaning.isoformat()[-6:] for meaning in meanings]
        return []


class LocalTimeField(forms.Field):
    widget = LocalTimeInput

    def to_python(self, value: Any) -> datetime | None:
        if value in self.empty_values:
            return None
        try:
            when = value if isinstance(value, datetime) else datetime.fromisoformat(value.strip())
        except ValueError as error:
            raise ValidationError("Enter a date and a time, such as 2027-03-22 10:00.") from error
        if not EARLIEST_YEAR <= when.year <= LATEST_YEAR:
            raise ValidationError(f"The year {when.year} cannot be meant.")
        meanings = [when] if when.tzinfo else instants_of(when)
        if not meanings:
            raise ValidationError("The clocks went forward that night and skipped this time.")
        if len(meanings) > 1:
            raise ValidationError("The clocks went back that night, so this time came twice. Which is meant?")
        return meanings[0].astimezone(UTC)

    @classmethod
    def parsed_or_none(cls, text: str) -> datetime | None:
        """Return a stored answer as a form's initial value. What is wrong with it is said elsewhere."""
        try:
            return cls().to_python(text)
        except ValidationError:
            return None

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(initial and initial.replace(microsecond=0), data)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    default_validators = [
        MinValueValidator(date(EARLIEST_YEAR, 1, 1)),
        MaxValueValidator(date(LATEST_YEAR, 1, 1)),
    ]
