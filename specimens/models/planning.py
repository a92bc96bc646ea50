"""Which breaking test each specimen is meant for, and when."""

from datetime import UTC, datetime, timedelta
from typing import Self

from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models, transaction
from django.db.models import Q

from specimens.access import Access
from specimens.models.base import Record, Size
from specimens.models.specimens import Specimen
from specimens.standards.compression import AGE_WINDOWS, Pairs, age_window_hours

MAX_AGE_DAYS = 36_500
TIMES = ["due_at", "opens_at", "closes_at"]


def age_windows() -> dict[str, Pairs]:
    """Return the age windows of each kind of test, taken from its default (first) method."""
    methods = apps.get_model("specimens.BreakingMethod").objects.order_by("-pk")
    return {method.kind: method.limits.get("age_windows", AGE_WINDOWS) for method in methods}


class PlannedTestQuerySet(models.QuerySet["PlannedTest"]):
    def waiting(self) -> Self:
        return self.filter(done=False)

    def overdue(self, now: datetime) -> Self:
        """Filter for waiting tests whose age window has closed."""
        return self.waiting().filter(closes_at__lt=now)

    def due(self, now: datetime) -> Self:
        """Filter for waiting tests whose age window has opened, including overdue ones."""
        return self.waiting().filter(opens_at__lte=now)

    @transaction.atomic
    def reschedule(self) -> None:
        """Recompute the due times, after a change to the casting time or to a method's age windows."""
        locked = self.select_for_update(of=["self"], no_key=True).order_by("specimen_id", "pk")
        tests, windows = list(locked.prefetch_related("specimen__set")), age_windows()
        for test in tests:
            test.set_times(windows.get(test.kind, AGE_WINDOWS))
        PlannedTest.objects.bulk_update(tests, TIMES, batch_size=200)


class PlannedTest(Record):
    access = Access("specimen__project")
    derived = (*TIMES, "done")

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

    objects = PlannedTestQuerySet.as_manager()

    class Meta:
        ordering = ["due_at", "pk"]
        indexes = [models.Index(fields=["opens_at"], condition=Q(done=False), name="waiting_tests")]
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
        self.set_times(age_windows().get(self.kind, AGE_WINDOWS))
        PlannedTest.objects.filter(pk=self.pk).update(**{name: getattr(self, name) for name in TIMES})

    def set_times(self, windows: Pairs) -> None:
        self.due_at = self.opens_at = self.closes_at = None
        if self.age_days and (cast_at := self.specimen.set.cast_at):
            # In UTC, so that a change of the clocks does not move an age by an hour.
            self.due_at = cast_at.astimezone(UTC) + timedelta(days=self.age_days)
            window = timedelta(hours=min(age_window_hours(self.age_days, windows), 24 * self.age_days))
            self.opens_at, self.closes_at = self.due_at - window, self.due_at + window
