"""Instruments, and the calibrations that say when they can be trusted."""

from datetime import date, datetime, time, timedelta
from functools import cached_property
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format

from specimens.access import Access, Role
from specimens.addresses import page_of
from specimens.models.base import Record
from specimens.models.files import StoredFile
from specimens.models.text_keys import TextKey, UniqueText
from specimens.validators import EARLIEST_YEAR

NOTICE = timedelta(days=30)


def calibration_due() -> Q:
    """Filter for instruments in service whose calibration is invalid or will soon expire."""
    return _not_valid_on(timezone.localdate() + NOTICE)


def calibration_expired() -> Q:
    """Filter for instruments in service whose calibration has expired, failed or never been made."""
    return _not_valid_on(timezone.localdate())


def _not_valid_on(day: date) -> Q:
    return Q(in_service=True) & (Q(valid_until=None) | Q(valid_until__lt=day))


class Period(NamedTuple):
    """A range of days that includes both ends. None leaves that end open."""

    since: date | None
    until: date | None

    def includes(self, day: date) -> bool:
        return (self.since or day) <= day <= (self.until or day)

    def covers(self, field: str) -> Q:
        """Return a filter for the rows whose datetime `field` lies in the period."""
        bounds = {"gte": (self.since, time.min), "lte": (self.until, time.max)}
        zone = timezone.get_current_timezone()
        return Q(
            **{
                f"{field}__{lookup}": datetime.combine(day, clock, zone)
                for lookup, (day, clock) in bounds.items()
                if day
            }
        )


class Instrument(Record):
    access = Access(None, read=Role.TECHNICIAN)
    derived = ("valid_until",)

    class Kind(models.TextChoices):
        GAUGE = "gauge"
        PRESS = "press", "Testing machine"
        HOPKINSON_BAR = "hopkinson_bar", "Hopkinson bar"
        PULL_OFF_TESTER = "pull_off_tester", "Pull-off tester"
        CLIMATE_SENSOR = "climate_sensor", "Climate sensor"
        OTHER = "other"

    code = models.CharField(max_length=50, unique=True)
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.GAUGE)
    description = models.CharField(max_length=200, blank=True, help_text="Maker and model.")
    serial_number = models.CharField(max_length=100, blank=True)
    in_service = models.BooleanField(default=True, help_text="Untick to stop its calibration reminders.")
    valid_until = models.DateField("calibration valid until", null=True, editable=False)

    code_key = TextKey()
    description_key = TextKey()
    serial_number_key = TextKey()

    class Meta:
        ordering = ["code_key"]
        constraints = [UniqueText("code", name="instrument_code_once")]

    def __str__(self) -> str:
        return self.code

    def get_absolute_url(self) -> str:
        return page_of("admin:instrument_page", self.pk)

    def calibration_faults(self, when: datetime) -> list[str]:
        """List the reasons to distrust what it measured at that time. Prefetch `calibrations`."""
        day, calibrations = timezone.localdate(when), self.calibrations.all()
        earlier = [one for one in calibrations if one.calibrated_on <= day]
        faults = []
        if not earlier:
            faults.append(f"{self} has no calibration on record by {date_format(day)}.")
        elif (valid_until := earlier[-1].valid_until) and valid_until < day:
            faults.append(f"The calibration of {self} ran out on {date_format(valid_until)}.")
        return faults + [
            f"{self} failed its calibration on {date_format(one.calibrated_on)}. "
            "What it read since its last good one is in doubt."
            for one in calibrations
            if not one.passed and self.period_around(one).includes(day)
        ]

    def calibration_fault(self, when: datetime | None = None) -> str:
        """Return the calibration faults at that time as one text. The time defaults to now."""
        if when is None and self.valid_until and self.valid_until >= timezone.localdate():
            return ""
        return " ".join(self.calibration_faults(when or timezone.now()))

    @cached_property
    def period(self) -> Period:
        """The period of use that its page lists, by default since the last passed calibration."""
        return self.period_around(self.calibrations.last())

    def period_around(self, calibration: "Calibration | None") -> Period:
        """Return the period from the last passed calibration up to this one to the next passed one."""
        every = list(self.calibrations.all())
        place = every.index(calibration) + 1 if calibration else 0
        before, after = (
            [one.calibrated_on for one in part if one.passed] for part in (every[:place], every[place:])
        )
        return Period(max(before, default=None), min(after, default=None))


class Calibration(Record):
    access = Access(None, read=Role.TECHNICIAN)

    class Outcome(models.TextChoices):
        PASSED = "passed"
        FAILED = "failed"

    instrument = models.ForeignKey(Instrument, models.PROTECT, related_name="calibrations")
    calibrated_on = models.DateField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    valid_until = models.DateField(null=True, blank=True, help_text="Only if it passed.")
    certificate = models.CharField(max_length=200, blank=True, help_text="Its number, and who issued it.")
    file = models.ForeignKey(
        StoredFile,
        models.PROTECT,
        null=True,
        editable=False,
        related_name="+",
        verbose_name="certificate's file",
    )
    remarks = models.CharField(max_length=500, blank=True, help_text="Such as the error that was found.")

    class Meta:
        ordering = ["calibrated_on", "pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["instrument", "calibrated_on", "outcome"],
                name="calibration_once",
            )
        ]

    def __str__(self) -> str:
        return f"Calibration of {self.instrument} on {date_format(self.calibrated_on)}"

    def get_absolute_url(self) -> str:
        return self.instrument.get_absolute_url()

    @property
    def passed(self) -> bool:
        return self.outcome == self.Outcome.PASSED

    def clean(self) -> None:
        if not self.calibrated_on or not self.outcome:
            return
        if self.calibrated_on > timezone.localdate():
            raise ValidationError({"calibrated_on": "This day is in the future."})
        if self.calibrated_on.year < EARLIEST_YEAR:
            raise ValidationError({"calibrated_on": f"The year {self.calibrated_on.year} cannot be meant."})
        if self.passed and not (self.valid_until and self.valid_until >= self.calibrated_on):
            raise ValidationError({"valid_until": "Give the last day on which it is valid."})
        if self.valid_until and not self.passed:
            raise ValidationError({"valid_until": "A failed calibration is not valid. Leave this empty."})

    def after_save(self) -> None:
        latest = Calibration.objects.filter(instrument=self.instrument_id).reverse().values("valid_until")[:1]
        Instrument.objects.filter(pk=self.instrument_id).update(valid_until=latest)
