"""Which breaking test each specimen is meant for, and when."""

from datetime import UTC, datetime, timedelta
from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q

from specimens.access import Access
from specimens.models.base import Record, Size
from specimens.models.specimens import Specimen
from specimens.standards.compression import age_window_hours

MAX_AGE_DAYS = 36_500


class PlannedTests(models.QuerySet["PlannedTest"]):
    def waiting(self) -> Self:
        return self.filter(done=False)

    def overdue(self, now: datetime) -> Self:
        """The age window has closed."""
        return self.waiting().filter(closes_at__lt=now)

    def due(self, now: datetime, until: datetime | None = None) -> Self:
        """The age window is open now, or opens by `until`."""
        return self.waiting().filter(opens_at__lte=until or now, closes_at__gte=now)


class PlannedTest(Record):
    access = Access("specimen__project")
    derived = ("due_at", "opens_at", "closes_at", "done")

    specimen = models.ForeignKey(Specimen, models.CASCADE, related_name="planned_tests")
    kind = models.SlugField("test", max_length=30, db_index=False)
    age_days = Size(
        "planned age (days)",
        null=True,
        blank=True,
        validators=[MaxValueValidator(MAX_AGE_DAYS)],
        help_text="Empty if it may be tested at any time.",
    )

    due_at = models.DateTimeField(null=True, editable=False)
    opens_at = models.DateTimeField(null=True, editable=False)
    closes_at = models.DateTimeField(null=True, editable=False)
    done = models.BooleanField(default=False, editable=False)

    objects = PlannedTests.as_manager()

    class Meta:
        ordering = ["due_at", "pk"]
        indexes = [models.Index(fields=["done", "opens_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["specimen", "kind"],
                name="test_planned_once",
                violation_error_message="This test is planned for this specimen already.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.specimen}: {self.kind}"

    def clean(self) -> None:
        if self.age_days and self.specimen_id and not self.specimen.set.cast_at:
            raise ValidationError({"age_days": "An age needs the time at which the set was cast or made."})

    def affected_specimens(self) -> Q:
        return Q(pk=self.specimen_id)

    def after_save(self) -> None:
        self.due_at = self.opens_at = self.closes_at = None
        if self.age_days and (cast_at := self.specimen.set.cast_at):
            # In UTC, so that a change of the clocks does not move an age by an hour.
            self.due_at = cast_at.astimezone(UTC) + timedelta(days=self.age_days)
            window = timedelta(hours=age_window_hours(self.age_days))
            self.opens_at, self.closes_at = self.due_at - window, self.due_at + window
        PlannedTest.objects.filter(pk=self.pk).update(
            due_at=self.due_at, opens_at=self.opens_at, closes_at=self.closes_at
        )
