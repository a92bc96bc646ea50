"""Results of breaking tests and other measurements."""

from datetime import datetime
from typing import Self

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format

from specimens.access import Access
from specimens.addresses import page_of
from specimens.formatting import NO_VALUE, moment
from specimens.models.base import Moment, Record
from specimens.models.files import StoredFile
from specimens.models.imports import VOID_REASON
from specimens.models.instruments import Instrument
from specimens.models.people import User
from specimens.models.properties import KEY_LENGTH, BreakingMethod, Property
from specimens.models.specimens import Specimen
from specimens.standards import ages
from specimens.standards.reporting import reported
from specimens.standards.uncertainty import Uncertainty

NOTE_LENGTH = 500


def age_between(cast_at: datetime | None, tested_at: datetime | None) -> ages.Age | None:
    zone = timezone.get_default_timezone()
    return (
        ages.between(cast_at.astimezone(zone), tested_at.astimezone(zone)) if cast_at and tested_at else None
    )


class ResultQuerySet(models.QuerySet["Result"]):
    def live(self) -> Self:
        return self.filter(state=Result.State.LIVE)

    def listed(self) -> Self:
        """Exclude corrected results, which are reached through their corrections. Void ones stay listed."""
        return self.exclude(state=Result.State.SUPERSEDED)


class Result(Record):
    """One test of one specimen. Never overwritten: a correction supersedes it, and a void takes it out.

    A past result has a value that was reported elsewhere and its source, in place of what was observed.
    """

    access = Access("specimen__project")
    derived = ("unread", "digest", "question", "outcome", "outcome_owed", "age_days", "nominal_age_days")

    class State(models.TextChoices):
        LIVE = "live"
        SUPERSEDED = "superseded", "Corrected"
        VOID = "void"

    specimen = models.ForeignKey(Specimen, models.PROTECT, related_name="results")
    kind = models.SlugField("test", max_length=KEY_LENGTH, db_index=False)
    number = models.PositiveIntegerField(default=1, help_text="Counts the results of a test on a specimen.")
    tested_at = Moment(null=True, blank=True, db_index=True)
    inputs = models.JSONField(default=dict)
    note = models.CharField(max_length=NOTE_LENGTH, blank=True)
    file = models.ForeignKey(StoredFile, models.PROTECT, null=True, blank=True, related_name="results")
    answers = models.JSONField(default=list, blank=True, help_text="To questions on how to read the file.")
    reported_property = models.SlugField(
        max_length=KEY_LENGTH, blank=True, db_index=False, help_text="The key of a past result's property."
    )
    source = models.CharField(max_length=500, blank=True, help_text="Where a past result comes from.")

    method = models.ForeignKey(BreakingMethod, models.PROTECT, null=True, blank=True, related_name="results")
    method_name = models.CharField(max_length=100, blank=True)
    limits = models.JSONField(default=dict, blank=True, help_text="The method's, as they then were.")
    instrument = models.ForeignKey(Instrument, models.PROTECT, null=True, blank=True, related_name="results")
    setup = models.JSONField(default=dict, blank=True, help_text="The instrument's, as it then was.")

    entered_at = models.DateTimeField(default=timezone.now)
    entered_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.LIVE)
    corrects = models.OneToOneField("self", models.PROTECT, null=True, blank=True, related_name="correction")
    retired_for = models.CharField("why it was corrected or voided", max_length=500, blank=True)

    unread = models.BooleanField(default=False, help_text="A worker has yet to read the file.")
    digest = models.JSONField(null=True, blank=True)
    question = models.JSONField(null=True, blank=True)
    outcome = models.JSONField(default=dict, blank=True)
    outcome_owed = models.BooleanField(
        default=False, db_default=False, help_text="An upgrade has outdated the outcome."
    )
    age_days = models.FloatField(null=True, blank=True)
    nominal_age_days = models.FloatField(null=True, blank=True)

    objects = ResultQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=Q(unread=True), name="unread_results"),
            # A list then counts and sorts without reading the wide rows.
            models.Index(fields=["specimen", "state", "tested_at", "instrument"], name="listed_results"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["specimen", "kind", "number"], condition=Q(state="live"), name="one_live_result"
            ),
            models.CheckConstraint(
                condition=Q(reported_property="", tested_at__isnull=False)
                | (~Q(reported_property="") & ~Q(source="")),
                name="result_is_dated_or_past",
            ),
        ]

    def __str__(self) -> str:
        return f"Result {self.pk} of {self.specimen}"

    def get_absolute_url(self) -> str:
        return page_of("admin:result_page", self.pk)

    @property
    def is_live(self) -> bool:
        return self.state == self.State.LIVE

    @property
    def tested_text(self) -> str:
        """The time of the test, with no time of day if none was given."""
        if self.tested_at is None:
            return NO_VALUE
        local = timezone.localtime(self.tested_at)
        return date_format(local, "DATE_FORMAT") if ages.is_date_alone(local) else moment(local)

    @property
    def is_amended(self) -> bool:
        """Whether someone corrected or voided this result by itself, and not with its import."""
        return not (self.is_live or self.retired_for.startswith(VOID_REASON))

    @property
    def is_past(self) -> bool:
        return bool(self.reported_property)

    def rounding_step(self, measured: Property) -> float | None:
        """Return the step to which a value is reported: the method's, or else the property's.

        It is no finer than the method's uncertainty.
        """
        step, stated = self.limits.get("step") or measured.step, Uncertainty.stated_in(self.limits)
        return stated.coarsened(step, self.outcome["values"][measured.key]) if stated else step

    def affected_specimens(self) -> Q:
        return Q(pk=self.specimen_id)


class Measurement(models.Model):
    """One valid value of any kind of test. `services.outcomes` derives these rows from the results."""

    access = Access("specimen__project")

    result = models.ForeignKey(Result, models.CASCADE, related_name="measurements")
    specimen = models.ForeignKey(Specimen, models.CASCADE, related_name="measurements")
    property = models.ForeignKey(Property, models.PROTECT, related_name="measurements")
    value = models.FloatField(help_text="Unrounded, in the property's unit.")
    step = models.FloatField(null=True, help_text="What it is reported to.")
    lower_bound = models.BooleanField(help_text="The true value is at least this.")
    flagged = models.BooleanField(help_text="The test departed from its method, or the value is in doubt.")
    past = models.BooleanField(default=False, help_text="The value was reported elsewhere, not observed.")
    age_days = models.FloatField(null=True, help_text="When it was tested; empty if the set has no date.")
    nominal_age_days = models.FloatField(null=True, help_text="The planned age, or else the age rounded.")

    def __str__(self) -> str:
        return reported(self.value, self.step, self.lower_bound)
