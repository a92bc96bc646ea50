from django.core.exceptions import ValidationError

from specimens.models.base import Quantity, Record, Size


class BaseSpecification(Record):
    """Limits on a property, which a set or a project can have."""

    LIMITS = ("min_mean", "min_single", "max_mean", "max_single")

    age_days = Size("at the age of (days)", null=True, blank=True, help_text="Empty for any age.")
    min_mean = Quantity("mean at least", null=True, blank=True)
    min_single = Quantity("each result at least", null=True, blank=True)
    max_mean = Quantity("mean at most", null=True, blank=True)
    max_single = Quantity("each result at most", null=True, blank=True)

    class Meta:
        abstract = True

    def limits(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in self.LIMITS if getattr(self, name) is not None}

    def clean(self) -> None:
        lower = [limit for name, limit in self.limits().items() if name.startswith("min")]
        upper = [limit for name, limit in self.limits().items() if name.startswith("max")]
        if not lower + upper:
            raise ValidationError("Give at least one limit.")
        if lower and upper and max(lower) > min(upper):
            raise ValidationError("A lower limit is above an upper one, so no set could pass.")
