"""Creep readings, and the gauge settings that convert gauge values to deformations."""

from datetime import datetime
from typing import Any, Self

from django.db import models
from django.db.models import Case, F, Func, Q, When
from django.utils import timezone

from specimens.access import Access
from specimens.formatting import elapsed
from specimens.models.base import Moment, Quantity, Record
from specimens.models.creep import CreepTest
from specimens.models.instruments import Instrument
from specimens.models.people import User

# Enough for any gauge, and few enough to hide that 20 − 16.76 is not exactly 3.24 in binary.
DECIMALS = 9


class GaugeSegment(Record):
    """A gauge's setting from one moment on. A re-zero or a swap starts a new segment."""

    access = Access("test__specimen__project")

    class Direction(models.IntegerChoices):
        UP = 1, "Counts up"
        DOWN = -1, "Counts down"

    test = models.ForeignKey(CreepTest, models.CASCADE, related_name="segments")
    starts_at = Moment(null=True, blank=True, help_text="Empty for the setting at loading.")
    instrument = models.ForeignKey(
        Instrument, models.PROTECT, null=True, blank=True, related_name="segments", verbose_name="gauge"
    )
    direction = models.SmallIntegerField(choices=Direction, default=Direction.UP)
    zero_mm = Quantity("gauge value at the start (mm)", default=0)
    base_mm = Quantity("deformation at the start (mm)", default=0)

    class Meta:
        ordering = [F("starts_at").asc(nulls_first=True)]
        verbose_name = "gauge setting"
        constraints = [
            models.UniqueConstraint(fields=["test", "starts_at"], name="one_gauge_at_a_time"),
            models.UniqueConstraint(fields=["test"], condition=Q(starts_at=None), name="one_first_gauge"),
        ]

    def __str__(self) -> str:
        return f"Gauge setting of {self.test.specimen}"

    def deformation_of(self, gauge_mm: float) -> float:
        return round(self.base_mm + self.direction * (gauge_mm - self.zero_mm), DECIMALS)

    def gauge_value_of(self, deformation_mm: float) -> float:
        return round(self.zero_mm + self.direction * (deformation_mm - self.base_mm), DECIMALS)

    @property
    def last_shown_mm(self) -> float:
        """What the gauge showed at the test's last reading, or when it was set, if that was later.

        For a test that is read as strain, this is the last strain.
        """
        when, deformation_mm = self.test.last_read_at, self.test.last_deformation_mm
        if self.test.last_strain_pct is not None:
            return self.test.last_strain_pct
        if when is None or deformation_mm is None or (self.starts_at and when <= self.starts_at):
            return self.zero_mm
        return self.gauge_value_of(deformation_mm)

    def affected_specimens(self) -> Q:
        return Q(creep_test=self.test_id)

    def after_save(self) -> None:
        self.test.summarise()


class EpochSeconds(Func):
    """A datetime as Unix time. A long curve loads several times faster as numbers than as datetimes."""

    output_field = models.FloatField()
    template = "date_part('epoch', %(expressions)s)"

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, template="(julianday(%(expressions)s) - 2440587.5) * 86400")


class ReadingQuerySet(models.QuerySet["Reading"]):
    def live(self) -> Self:
        return self.filter(state=Reading.State.LIVE)

    def with_deformation(self) -> Self:
        """Annotate `deformation`, which is `GaugeSegment.deformation_of` computed in SQL."""
        from_gauge = F("segment__base_mm") + F("segment__direction") * (F("value_mm") - F("segment__zero_mm"))
        return self.annotate(
            deformation=Case(
                When(from_gauge=True, then=from_gauge), default="value_mm", output_field=models.FloatField()
            )
        )


class Reading(models.Model):
    """One creep reading. It is never overwritten: a correction supersedes it, and a void hides it."""

    access = Access("test__specimen__project")

    class State(models.TextChoices):
        LIVE = "live"
        SUPERSEDED = "superseded", "Corrected"
        VOID = "void"
        WITHDRAWN = "withdrawn", "Void with its import"

    # Few indexes, since this table takes millions of rows.
    test = models.ForeignKey(CreepTest, models.PROTECT, related_name="readings", db_index=False)
    segment = models.ForeignKey(GaugeSegment, models.PROTECT, related_name="readings", db_index=False)
    observed_at = models.DateTimeField()
    value_mm = models.FloatField("value as read (mm)")
    from_gauge = models.BooleanField(help_text="Whether the value is the gauge's, or already a deformation.")
    is_strain = models.BooleanField(db_default=False, default=False, help_text="The value is in %, not mm.")
    from_elapsed = models.BooleanField(
        db_default=False,
        default=False,
        help_text="It was given as a time under load, so it moves with the loading.",
    )
    entered_at = models.DateTimeField(default=timezone.now)
    entered_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.LIVE)

    objects = ReadingQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["test", "observed_at"])]
        constraints = [
            models.UniqueConstraint(
                fields=["test", "observed_at"], condition=Q(state="live"), name="one_live_reading_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Reading {self.pk}"

    @property
    def read_at(self) -> datetime | None:
        """The time to show. `observed_at` is no real date in a test that has no loading date."""
        return None if self.test.is_undated else self.observed_at

    @property
    def time_text(self) -> str:
        return self.test.time_text(self.observed_at)

    @property
    def unit(self) -> str:
        return "%" if self.is_strain else "mm"

    @property
    def curve_value(self) -> float:
        """The deformation or the strain, in `unit`."""
        return self.segment.deformation_of(self.value_mm) if self.from_gauge else self.value_mm

    @property
    def deformation_mm(self) -> float | None:
        return None if self.is_strain else self.curve_value

    @property
    def strain_pct(self) -> float | None:
        return self.value_mm if self.is_strain else None

    @property
    def gauge_mm(self) -> float:
        return self.value_mm if self.from_gauge else self.segment.gauge_value_of(self.value_mm)

    @property
    def gauge_fault(self) -> str:
        instrument = self.segment.instrument
        return instrument.calibration_fault(self.observed_at) if instrument else ""

    @property
    def phase(self) -> str:
        """The reason why it enters no fit. This is empty for a reading under the constant load."""
        test = self.test
        if test.unloaded_at and self.observed_at > test.unloaded_at:
            return f"Recovery, {elapsed(self.elapsed_days - test.hours_at(test.unloaded_at) / 24)}"
        return (
            "After the constant load" if self.observed_at > (test.constant_until or self.observed_at) else ""
        )

    @property
    def elapsed_days(self) -> float:
        return self.test.hours_at(self.observed_at) / 24


class Amendment(models.Model):
    """Who corrected or voided a reading, when, and why."""

    access = Access("reading__test__specimen__project")

    reading = models.OneToOneField(Reading, models.PROTECT, related_name="amendment")
    replacement = models.OneToOneField(Reading, models.PROTECT, null=True, related_name="corrects")
    reason = models.CharField(max_length=500)
    made_at = models.DateTimeField(default=timezone.now, db_index=True)
    made_by = models.ForeignKey(User, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return f"{'Correction' if self.replacement_id else 'Void'} of {self.reading}"
