"""What the audit keeps of readings whose test, or its loading time, went with a void import."""

from django.db import models

from specimens.access import Access, Role
from specimens.models.people import User


class DeletedReading(models.Model):
    """A copy of a void or corrected reading and of its amendment."""

    access = Access(None, read=Role.MANAGER)
    COPIED = {
        "specimen_code": "test__specimen__code",
        "observed_at": "observed_at",
        "value_mm": "value_mm",
        "from_gauge": "from_gauge",
        "is_strain": "is_strain",
        "entered_at": "entered_at",
        "entered_by_id": "entered_by",
        "corrected_to_mm": "amendment__replacement__value_mm",
        "reason": "amendment__reason",
        "voided_at": "amendment__made_at",
        "voided_by_id": "amendment__made_by",
    }
    """Each column, with the lookup from a reading that fills it."""

    specimen_code = models.CharField("specimen", max_length=100)
    observed_at = models.DateTimeField()
    value_mm = models.FloatField("value as read")
    from_gauge = models.BooleanField("is a gauge value")
    is_strain = models.BooleanField("is a strain in %")
    entered_at = models.DateTimeField()
    entered_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    corrected_to_mm = models.FloatField("corrected to", null=True)
    reason = models.CharField(max_length=500)
    voided_at = models.DateTimeField(db_index=True)
    voided_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"Deleted reading of {self.specimen_code}"
