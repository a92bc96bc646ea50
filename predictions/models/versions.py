from collections.abc import Iterable
from typing import Self

from django.db import models
from django.utils import timezone

from specimens.access import Access, Role
from specimens.models.people import User

CREEP = "creep"


class ModelVersionQuerySet(models.QuerySet["ModelVersion"]):
    def in_order_of_use(self, *topics: str) -> Self:
        """Order the usable versions so that the current one is first.

        That is the pinned one, or else the newest that loads and was not rolled back.
        """
        usable = self.filter(models.Q(pinned=True) | models.Q(withdrawn=False), topic__in=topics, fault="")
        return usable.order_by("-pinned", "-pk")


class ModelVersion(models.Model):
    """One training's result, with all that is needed to rebuild it."""

    access = Access(None, read=Role.MANAGER, write=Role.MANAGER)

    topic = models.CharField(max_length=50, help_text="What it predicts.")
    number = models.PositiveIntegerField()
    trained_at = models.DateTimeField(default=timezone.now)
    rebuilt_at = models.DateTimeField(null=True)
    data_version = models.CharField(max_length=100)
    settings = models.JSONField(help_text="The estimator's parameters, its seed among them.")
    libraries = models.JSONField()
    summary = models.JSONField(default=dict, help_text="What it learned from.")
    scores = models.JSONField(null=True, help_text="On products that it never saw; null until measured.")
    pinned = models.BooleanField(default=False)
    withdrawn = models.BooleanField(default=False, help_text="A manager has rolled back to an earlier one.")
    fault = models.TextField(blank=True, help_text="Why it cannot be loaded.")
    erased = models.BooleanField(default=False, help_text="It learned from a project that has opted out.")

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

    @classmethod
    def current_ids(cls, topics: Iterable[str]) -> dict[str, int]:
        """For those of the topics that have a version to use."""
        return dict(reversed(cls.objects.in_order_of_use(*topics).values_list("topic", "pk")))


class ModelContent(models.Model):
    """The large fields of a version, in their own table so that no page loads them."""

    version = models.OneToOneField(ModelVersion, models.CASCADE, primary_key=True, related_name="content")
    estimator = models.BinaryField()
    training_data = models.JSONField()


class ModelDecision(models.Model):
    """A log entry of a decision by a manager or a hyperparameter search. It outlives its version."""

    access = Access(None, read=Role.MANAGER, write=Role.MANAGER)

    class Kind(models.TextChoices):
        PIN = "pin", "Pinned"
        UNPIN = "unpin", "Unpinned"
        ROLL_BACK = "roll_back", "Rolled back to"
        ERASE = "erase", "A project opted out of learning, which erased"
        PROMOTE = "promote", "New settings were no worse, and replace the old"
        KEEP = "keep", "The settings stay: no others were as good"

    topic = models.CharField(max_length=50)
    kind = models.CharField(max_length=10, choices=Kind)
    number = models.PositiveIntegerField(null=True, help_text="Of the version that it is about.")
    settings = models.JSONField(null=True, help_text="Those that trainings use from now on, if it sets any.")
    trials = models.JSONField(default=list, help_text="The settings that a search tried, with their scores.")
    made_at = models.DateTimeField(default=timezone.now)
    made_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    def __str__(self) -> str:
        return self.get_kind_display() + (f" model {self.number}" if self.number else "")


class CreepComparison(models.Model):
    """The latest backtest that includes the models of Koo et al., which take too long for every training."""

    access = Access(None, read=Role.MANAGER, write=Role.MANAGER)

    made_at = models.DateTimeField(default=timezone.now)
    data_version = models.CharField(max_length=100)
    settings = models.JSONField(help_text="Those of our forecaster.")
    scores = models.JSONField(help_text="Every method, on the same held-out products.")
    in_sample = models.JSONField(help_text="The paper's models, on the readings that they were trained on.")
    best_settings = models.JSONField(help_text="For each of the paper's models, by held-out products.")

    def __str__(self) -> str:
        return f"Comparison {self.pk}"
