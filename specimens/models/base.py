"""What all edited records share: history, a version against stale forms, and sound numbers."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, ClassVar

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone
from simple_history.models import HistoricalRecords

from specimens.access import Access
from specimens.models.text_keys import own_fields_of
from specimens.web.inputs import MomentField, NumberField

LARGEST = 1e12
SMALLEST = 1e-9
MAX_DESCRIPTORS = 100
# The clocks of a tablet or a logger and of the server never agree exactly.
CLOCK_SLACK = timedelta(minutes=2)


def sound(value: float) -> None:
    if not abs(value) <= LARGEST:
        raise ValidationError("Enter an ordinary, finite number.")


def positive(value: float) -> None:
    if value < SMALLEST:
        raise ValidationError("Enter a number above zero.")


def future_error(when: datetime, now: datetime | None = None) -> str:
    """Return the message for a time in the future, or else an empty text."""
    return "This time is in the future." if when > (now or timezone.now()) + CLOCK_SLACK else ""


def past(when: datetime) -> None:
    if error := future_error(when):
        raise ValidationError(error)


def flat_descriptors(value: Any) -> None:
    def is_plain(item: Any) -> bool:
        if isinstance(item, str):
            return len(item) <= 200 and item.isprintable()
        return isinstance(item, int | float) and abs(item) < math.inf

    if not isinstance(value, dict) or not all(map(is_plain, [*value, *value.values()])):
        raise ValidationError('Give names with numbers or short texts, such as {"cell_size_mm": 0.4}.')
    if len(value) > MAX_DESCRIPTORS:
        raise ValidationError(f"Give at most {MAX_DESCRIPTORS} descriptors.")


if TYPE_CHECKING:
    _Float = models.FloatField[Any, Any]
else:
    _Float = models.FloatField


class Quantity(_Float):
    """A finite number, which people may type with a decimal comma."""

    default_validators = [sound]

    def formfield(self, **kwargs: Any) -> Any:
        return super().formfield(**{"form_class": NumberField, **kwargs})


class Size(Quantity):
    """A quantity above zero."""

    default_validators = [sound, positive]


class Moment(models.DateTimeField):
    """A time that people type, and are asked about when the clock change repeats it."""

    def formfield(self, **kwargs: Any) -> Any:
        kwargs.update(form_class=MomentField, widget=None)  # In place of the admin's two boxes.
        return super().formfield(**kwargs)


class Descriptors(models.JSONField):
    """Names with numbers or short texts, for models to learn from."""

    default_validators = [flat_descriptors]

    def pre_save(self, model_instance: models.Model, add: bool) -> dict[str, Any]:
        return super().pre_save(model_instance, add) or {}  # An emptied form field gives None.


class History(HistoricalRecords):
    def fields_included(self, model: type["Record"]) -> list[models.Field]:
        return [field for field in own_fields_of(model) if field.name not in model.derived]

    def create_history_model(self, model: type["Record"], inherited: bool) -> Any:
        history = super().create_history_model(model, inherited)
        history._history_excluded_fields = [
            field.name for field in model._meta.fields if field not in self.fields_included(model)
        ]
        return history


class Record(models.Model):
    """Saved through `services.records.save`, never by its own `save()`."""

    access: ClassVar[Access]
    derived: ClassVar[tuple[str, ...]] = ()
    """Fields that services keep up to date: an edit never writes them, and history leaves them out."""
    notices: Sequence[str] = ()
    """What a save has set off that the person who saved it must be told."""

    version = models.PositiveIntegerField(default=0, editable=False)
    history = History(inherit=True)

    class Meta:
        abstract = True

    def affected_specimens(self) -> Q | None:
        """The specimens whose forecasts or predictions a change of this record outdates."""
        return None

    def after_save(self) -> None:
        """Bring derived fields up to date, within the transaction that saved the record."""
