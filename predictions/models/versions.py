from typing import Self

from django.db import models
from django.utils import timezone

from specimens.access import Access, Role

CREEP = "creep"


class ModelVersionQuerySet(models.QuerySet["ModelVersion"]):
    def in_order_of_use(self, topic: str) -> Self:
        """The first is the one in use: the pinned one, else the newest that still loads."""
        return self.filter(topic=topic, fault="").order_by("-pinned", "-pk")


class ModelVersion(models.Model):
    """One training's result, with all that is needed to rebuild it."""

    access = Access(None, read=Role.MANAGER, write=Role.MANAGER)

    topic = models.CharField(max_length=50, help_text="What it predicts.")
    number = models.PositiveIntegerField()
    trained_at = models.DateTimeField(default=timezone.now)
    data_version = models.CharField(max_length=100)
    settings = models.JSONField(help_text="The estimator's parameters, its seed among them.")
    libraries = models.JSONField()
    summary = models.JSONField(default=dict, help_text="What it learned from, and how it scored.")
    pinned = models.BooleanField(default=False)
    fault = models.TextField(blank=True, help_text="Why it cannot be loaded.")

    objects = ModelVersionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["topic", "number"], name="model_number_once"),
            models.UniqueConstraint(
                fields=["topic"], condition=models.Q(pinned=True), name="one_pinned_model"
            ),
        ]

    def __str__(self) -> str:
        return f"model {self.number}"

    @classmethod
    def current(cls, topic: str) -> "ModelVersion | None":
        return cls.objects.in_order_of_use(topic).first()

    @classmethod
    def current_id(cls, topic: str) -> int | None:
        return cls.objects.in_order_of_use(topic).values_list("pk", flat=True).first()


class ModelContent(models.Model):
    """The large parts of a version, apart so that no page loads them."""

    version = models.OneToOneField(ModelVersion, models.CASCADE, primary_key=True, related_name="content")
    estimator = models.BinaryField()
    training_data = models.JSONField()
