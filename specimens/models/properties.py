"""What the lab measures, the methods that it follows, and the limits that a set must meet."""

from typing import Any

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils.text import slugify

from specimens.access import Access, Role
from specimens.models.base import Quantity, Record, Size
from specimens.models.limits import BaseSpecification
from specimens.models.planning import PlannedTest
from specimens.models.projects import CREEP
from specimens.models.specimens import SpecimenSet
from specimens.models.text_keys import TextKey, UniqueText

KEY_LENGTH = 30


class Property(Record):
    """A measured property. A built-in one comes from a calculated test; any other is typed as measured."""

    access = Access(None, read=Role.CLIENT, write=Role.MANAGER)

    name = models.CharField(max_length=100, help_text="Such as: Slump.")
    unit = models.CharField(max_length=20, blank=True)
    lowest = Quantity("lowest plausible value", null=True, blank=True)
    highest = Quantity(
        "highest plausible value", null=True, blank=True, help_text="A value beyond these is questioned."
    )
    step = Size("report to the nearest", null=True, blank=True, help_text="Unless its test method says.")
    key = models.SlugField(max_length=KEY_LENGTH, unique=True, blank=True, editable=False)
    built_in = models.BooleanField(default=False, editable=False)

    name_key = TextKey()

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "properties"
        constraints = [UniqueText("name", name="property_name_once")]

    def __str__(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    def clean(self) -> None:
        if self.lowest is not None and self.highest is not None and self.lowest >= self.highest:
            raise ValidationError({"highest": "This must be above the lowest plausible value."})
        if not self.pk:
            self.key = self._free_key()
        elif Property.objects.filter(pk=self.pk).exclude(unit=self.unit).exists() and (
            self.is_kept() or self.specifications.exists() or self.project_specifications.exists()
        ):
            raise ValidationError({"unit": "Values are stored in the present unit, so it cannot change."})

    def after_save(self) -> None:
        self._rounded_by_it().update(step=self.step)

    def affected_specimens(self) -> Q:
        return Q(pk__in=self._rounded_by_it().values("specimen"))

    def _rounded_by_it(self) -> models.QuerySet[Any]:
        return self.measurements.exclude(result__limits__has_key="step")

    def delete(self, *args: Any, **kwargs: Any) -> Any:
        if self.is_kept():
            raise ValidationError("This property is built in, or has results or a method, so it is kept.")
        return super().delete(*args, **kwargs)

    def is_kept(self) -> bool:
        """Say whether it is in use. Other records refer to it by key, with no foreign key to guard it."""
        users = (apps.get_model("specimens.Result"), PlannedTest, BreakingMethod)
        return self.built_in or any(model.objects.filter(kind=self.key).exists() for model in users)

    def range_warning(self, value: float) -> str:
        if self.lowest is not None and value < self.lowest:
            return f"{self} is {value:.6g}, below the lowest plausible value of {self.lowest:g}."
        if self.highest is not None and value > self.highest:
            return f"{self} is {value:.6g}, above the highest plausible value of {self.highest:g}."
        return ""

    def _free_key(self) -> str:
        """Return an unused key. The key also names the property's test, so no test may have it either."""
        taken = {CREEP, *Property.objects.values_list("key", flat=True)}
        taken |= {*BreakingMethod.objects.values_list("kind", flat=True)}
        stem = slugify(self.name).replace("-", "_")[: KEY_LENGTH - 5] or "property"
        keys = [stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2))]
        return next(key for key in keys if key not in taken)


class BreakingMethod(Record):
    """The limits of a standard, which a lab checks against its own copy and may edit."""

    access = Access(None, read=Role.CLIENT, write=Role.MANAGER)

    kind = models.SlugField("test", max_length=KEY_LENGTH)
    name = models.CharField(max_length=100)
    limits = models.JSONField(default=dict, blank=True, help_text="Those left out take their defaults.")

    name_key = TextKey()

    class Meta:
        ordering = ["pk"]
        verbose_name = "test method"
        constraints = [UniqueText("name", "kind", name="test_method_name_once")]

    def __str__(self) -> str:
        return self.name


class Specification(BaseSpecification):
    access = Access("set__project")

    set = models.ForeignKey(SpecimenSet, models.CASCADE, related_name="specifications")
    property = models.ForeignKey(Property, models.PROTECT, related_name="specifications")

    class Meta:
        ordering = ["property_id", "age_days"]
        constraints = [
            models.UniqueConstraint(fields=["set", "property", "age_days"], name="specified_once_per_age"),
            models.UniqueConstraint(
                fields=["set", "property"],
                condition=Q(age_days=None),
                name="specified_once_for_any_age",
                violation_error_message="This set has such a specification already.",
            ),
        ]

    def __str__(self) -> str:
        return f"Specification of {self.set}: {self.property}"

    def get_absolute_url(self) -> str:
        return self.set.get_absolute_url()

    def affected_specimens(self) -> Q:
        return Q(set=self.set_id)
