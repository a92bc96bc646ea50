"""The base class and the fields of all edited records, which have a history and a version."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from django.db import models
from django.db.models import Q
from simple_history.manager import HistoryManager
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
    """A date and time. Its form field asks which is meant when a clock change repeats it."""

    def formfield(self, **kwargs: Any) -> Any:
        kwargs.update(form_class=LocalTimeField, widget=None)  # In place of the admin's two boxes.
        return super().formfield(**kwargs)


class Descriptors(models.JSONField):
    """A flat JSON object of numbers and short texts, which serve as features for the models."""

    default_validators = [validate_descriptors]

    def pre_save(self, model_instance: models.Model, add: bool) -> dict[str, Any]:
        return super().pre_save(model_instance, add) or {}  # An emptied form field gives None.


class CachedHistoryManager(HistoryManager):
    """simple_history would make a new class each time that `history` is read."""

    @classmethod
    @cache
    def from_queryset(cls, queryset_class: Any, class_name: str | None = None) -> Any:
        return super().from_queryset(queryset_class, class_name)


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
    """A row with a history and a version for optimistic locking.

    Save it with `services.records.save`, never with its own `save()`.
    """

    access: ClassVar[Access]
    derived: ClassVar[tuple[str, ...]] = ()
    """The fields that services compute. An edit never writes them, and the history omits them."""
    notices: Sequence[str] = ()
    """Messages about the side effects of a save, for the person who saved it."""

    version = models.PositiveIntegerField(default=0, editable=False)
    history = History(inherit=True, history_manager=CachedHistoryManager)

    class Meta:
        abstract = True

    def affected_specimens(self) -> Q | None:
        """Return a filter for the specimens whose verdicts, forecasts or predictions depend on this record.

        Saving or deleting the record raises their `data_version`, through `records.mark_changed`.
        """
        return None

    def saved_before(self) -> Iterable["Record"]:
        """Return the new records that this one needs, which `records.save` stores first."""
        return ()

    def saved_after(self) -> Iterable["Record"]:
        """Return the records that repeat some of this one's values, changed so that they agree with it."""
        return ()

    def deleted_after(self) -> Iterable["Record"]:
        """Return the records that are needless now that this one has been deleted."""
        return ()

    def after_save(self) -> None:
        """Bring derived fields up to date, within the transaction that saved the record."""
