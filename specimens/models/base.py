"""What all edited records share: history, a version against stale forms, and sound numbers."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from django.db import models
from django.db.models import Q
from simple_history.models import HistoricalRecords

from specimens.access import Access
from specimens.form_fields import LocalTimeField, NumberField
from specimens.models.text_keys import own_fields_of
from specimens.validators import validate_descriptors, validate_finite, validate_positive

if TYPE_CHECKING:
    _Float = models.FloatField[Any, Any]
else:
    _Float = models.FloatField


class Quantity(_Float):
    """A finite number, which people may type with a decimal comma."""

    default_validators = [validate_finite]

    def formfield(self, **kwargs: Any) -> Any:
        return super().formfield(**{"form_class": NumberField, **kwargs})


class Size(Quantity):
    """A quantity above zero."""

    default_validators = [validate_finite, validate_positive]


class Moment(models.DateTimeField):
    """A time that people type, and are asked about when the clock change repeats it."""

    def formfield(self, **kwargs: Any) -> Any:
        kwargs.update(form_class=LocalTimeField, widget=None)  # In place of the admin's two boxes.
        return super().formfield(**kwargs)


class Descriptors(models.JSONField):
    """Names with numbers or short texts, for models to learn from."""

    default_validators = [validate_descriptors]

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
