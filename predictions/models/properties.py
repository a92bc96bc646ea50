"""The stored output of the properties' models: predictions for specimens, and studies."""

from django.db import models
from django.utils import timezone

from specimens.access import Access, Role
from specimens.models.properties import Property
from specimens.models.specimens import Specimen


class Prediction(models.Model):
    """A specimen's predictions. Anyone who sees the specimen sees these, so they name no training data."""

    access = Access("specimen__project")

    specimen = models.OneToOneField(Specimen, models.CASCADE, primary_key=True, related_name="prediction")
    data_version = models.PositiveBigIntegerField()
    models_used = models.CharField(max_length=32, help_text="A digest of the versions that were in use.")
    final = models.BooleanField(
        default=False, help_text="Its tests are done and checked, so a new model does not renew it."
    )
    computed_at = models.DateTimeField(default=timezone.now)
    planned = models.JSONField(default=list, help_text="What its planned tests should give.")
    surprises = models.JSONField(default=list, help_text="Its results that lie far outside their band.")

    def __str__(self) -> str:
        return f"Prediction for {self.specimen}"


class PropertyStudy(models.Model):
    """The latest study of a property."""

    access = Access(None, read=Role.MANAGER, write=Role.MANAGER)

    property = models.OneToOneField(Property, models.CASCADE, primary_key=True, related_name="study")
    made_at = models.DateTimeField(default=timezone.now)
    data_version = models.CharField(max_length=100)
    summary = models.JSONField(help_text="What it learned from.")
    content = models.JSONField(help_text="Its tables and the data of its charts.")

    class Meta:
        verbose_name_plural = "property studies"

    def __str__(self) -> str:
        return f"Study of {self.property}"
