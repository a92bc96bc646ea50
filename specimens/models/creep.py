"""A specimen under load, and that load."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING

from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from specimens.access import Access
from specimens.formatting import creep_value, elapsed, moment
from specimens.models.base import Moment, Quantity, Record, Size
from specimens.models.climate import Room
from specimens.models.creep_methods import CreepMethod
from specimens.models.projects import Project
from specimens.models.specimens import Specimen
from specimens.models.text_keys import TextKey
from specimens.standards import loads, schedules
from specimens.validators import validate_not_future

if TYPE_CHECKING:
    from specimens.models.readings import GaugeSegment

# A reading is overdue once it is late by a tenth of its time under load, within these bounds.
GRACE_SHARE, LEAST_GRACE_HOURS, MOST_GRACE_HOURS = 0.1, 5 / 60, 24
# The readings of a test with no loading date are stored as times after this one. Those times are never shown.
UNDATED_ORIGIN = datetime(1970, 1, 1, tzinfo=UTC)
# Descriptors that start so are conditions of the test, so specimens that differ in them are no replicates.
CONDITION_DESCRIPTORS = ("temperature", "humidity", "conditioning")


def started(through: str = "") -> Q:
    """Filter for tests that are or were under load. A past one may have no loading time."""
    return Q(**{f"{through}loaded_at__isnull": False}) | Q(**{f"{through}is_past": True})


def reading_due(through: str = "") -> Q:
    """Filter for tests that are due or overdue. `through` is a lookup prefix such as "creep_test__"."""
    return Q(**{f"{through}due_from__lte": timezone.now()})


def reading_overdue(through: str = "") -> Q:
    return Q(**{f"{through}overdue_at__lt": timezone.now()})


class StopStatus(models.TextChoices):
    """Whether a set's tests have run long enough for the design life."""

    NOW = "now", "Can stop now"
    LATER = "later", "Can stop"
    BLOCKED = "blocked", "Not reportable as it stands"
    NEVER = "never", "Never reportable"
    UNKNOWN = "unknown", "No date to stop"


class LoadLevel(Record):
    """A load as the lab states it: a stress, a force, or the masses on the rig."""

    access = Access("project")

    project = models.ForeignKey(Project, models.PROTECT, related_name="load_levels")
    stress_kpa = Size("stress (kPa)", null=True, blank=True)
    force_n = Size("or force (N)", null=True, blank=True)
    weights_kg = Size("or weights (kg)", null=True, blank=True)
    plate_kg = Quantity("with a plate of (kg)", null=True, blank=True, validators=[MinValueValidator(0)])

    class Meta:
        ordering = ["project_id", "stress_kpa", "force_n", "weights_kg"]

    def __str__(self) -> str:
        return f"{self.stress_kpa:g} kPa" if self.stress_kpa else f"{round(self.total_n or 0, 1):g} N"

    @property
    def total_n(self) -> float | None:
        return loads.force_n(self.weights_kg + (self.plate_kg or 0)) if self.weights_kg else self.force_n

    def stress_on(self, specimen: Specimen) -> float | None:
        if self.total_n and specimen.area_mm2:
            return loads.stress_kpa(self.total_n, specimen.area_mm2)
        return self.stress_kpa

    def clean(self) -> None:
        if sum(value is not None for value in (self.stress_kpa, self.force_n, self.weights_kg)) != 1:
            raise ValidationError("State the load in one way: as a stress, a force, or weights.")
        if self.plate_kg and self.weights_kg is None:
            raise ValidationError({"plate_kg": "A plate counts only together with weights."})
        if self.pk and not LoadLevel.objects.filter(pk=self.pk, project=self.project_id).exists():
            raise ValidationError({"project": "A load level stays in its project."})

    def affected_specimens(self) -> Q:
        return Q(creep_test__load_level=self)


class CreepTest(Record):
    access = Access("specimen__project")
    derived = (
        "reading_count",
        "last_read_at",
        "last_deformation_mm",
        "last_strain_pct",
        "next_due_at",
        "due_from",
        "overdue_at",
    )

    class State(models.TextChoices):
        PLANNED = "planned", "Not started"
        RUNNING = "running"
        RECOVERING = "recovering"
        COLLAPSED = "collapsed"
        ENDED = "ended"
        VOID = "void"

    OVER = (State.COLLAPSED, State.ENDED, State.VOID)
    WITHOUT_RESULT = (State.COLLAPSED, State.VOID)

    specimen = models.OneToOneField(Specimen, models.PROTECT, related_name="creep_test")
    load_level = models.ForeignKey(LoadLevel, models.PROTECT, null=True, blank=True, related_name="tests")
    method = models.ForeignKey(CreepMethod, models.PROTECT, related_name="tests")
    rig = models.CharField(max_length=30, blank=True)
    rig_key = TextKey()
    room = models.ForeignKey(
        Room,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="tests",
        help_text="Whose climate it stands in.",
    )
    state = models.CharField("status", max_length=12, choices=State, default=State.PLANNED, editable=False)
    is_past = models.BooleanField(
        "past test",
        db_default=False,
        default=False,
        editable=False,
        help_text="It had ended when it was entered.",
    )
    loaded_at = Moment(null=True, blank=True, validators=[validate_not_future])
    constant_until = Moment(null=True, editable=False, help_text="Later readings enter no fit or training.")
    unloaded_at = Moment(null=True, editable=False, help_text="Later readings are of its recovery.")
    ended_at = Moment(null=True, editable=False, help_text="Later readings are refused.")
    x0_mm = Quantity(
        "X0 (mm)",
        null=True,
        blank=True,
        help_text="Only if the reading at 60 s was not logged as a reading.",
    )
    x0_derived = models.BooleanField("X0 is derived, not measured", default=False)
    limit_mm = Size(
        "compression limit (mm)", null=True, blank=True, help_text="If it differs from the material's."
    )

    reading_count = models.PositiveIntegerField(default=0, editable=False)
    last_read_at = models.DateTimeField(null=True, editable=False)
    last_deformation_mm = models.FloatField(null=True, editable=False)
    last_strain_pct = models.FloatField(null=True, editable=False)
    next_due_at = models.DateTimeField(null=True, editable=False)
    due_from = models.DateTimeField(null=True, editable=False)
    overdue_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.CheckConstraint(
                condition=Q(state="planned", loaded_at=None, is_past=False) | ~Q(state="planned") & started(),
                name="started_test_has_loading_time",
                violation_error_message="A test has a loading time once it is started, and only then.",
            )
        ]

    def __str__(self) -> str:
        return f"Creep test of {self.specimen}"

    def get_absolute_url(self) -> str:
        return self.specimen.get_absolute_url()

    @property
    def is_started(self) -> bool:
        return self.is_past or self.loaded_at is not None

    @property
    def is_undated(self) -> bool:
        return self.is_past and self.loaded_at is None

    @property
    def origin(self) -> datetime:
        """The moment from which a started test's time under load counts."""
        assert self.is_started
        return self.loaded_at or UNDATED_ORIGIN

    @property
    def status(self) -> str:
        return f"{self.get_state_display()} (past test)" if self.is_past else self.get_state_display()

    @property
    def is_strain(self) -> bool:
        """Whether its curve is in per cent. All of a test's live readings have the unit of its first."""
        return self.last_strain_pct is not None

    @property
    def unit(self) -> str:
        return "%" if self.is_strain else "mm"

    @property
    def last_value(self) -> float | None:
        """The last reading, in the test's unit."""
        return self.last_strain_pct if self.is_strain else self.last_deformation_mm

    @property
    def last_value_text(self) -> str:
        return creep_value(self.last_deformation_mm, self.last_strain_pct)

    def in_unit(self, length_mm: float | None) -> float | None:
        """Convert a length to the test's unit. With no thickness, a length has no strain."""
        if length_mm is None or not self.is_strain:
            return length_mm
        return 100 * (length_mm / self.specimen.thickness_mm) if self.specimen.thickness_mm else None

    @property
    def stress_kpa(self) -> float | None:
        return self.load_level.stress_on(self.specimen) if self.load_level else None

    @property
    def declared_limit_mm(self) -> float | None:
        material, thickness_mm = self.specimen.set.material, self.specimen.thickness_mm
        if self.limit_mm is None and material and material.limit_pct and thickness_mm:
            return thickness_mm * material.limit_pct / 100
        return self.limit_mm

    @property
    def is_due(self) -> bool:
        return self.due_from is not None and self.due_from <= timezone.now()

    @property
    def is_overdue(self) -> bool:
        return self.overdue_at is not None and self.overdue_at < timezone.now()

    @property
    def stopped_at(self) -> datetime | None:
        """The time after which the room's climate no longer affects the test."""
        if (self.is_past or self.state == self.State.COLLAPSED) and not self.ended_at:
            return max(filter(None, [self.loaded_at, self.constant_until, self.last_read_at]), default=None)
        return self.ended_at

    @cached_property
    def method_as_run(self) -> CreepMethod:
        """What it is judged by. Once it is over, later edits of its method do not reach it."""
        return methods_as_run([self])[self]

    @property
    def gauge(self) -> "GaugeSegment":
        """The present gauge setting of a started test. Prefetch `segments`."""
        return list(self.segments.all())[-1]

    def hours_at(self, when: datetime) -> float:
        # Timestamps, because two local times subtract as if the clocks had not changed between them.
        return (when.timestamp() - self.origin.timestamp()) / 3600

    def moment_at(self, hours: float) -> datetime:
        return datetime.fromtimestamp(self.origin.timestamp() + 3600 * hours, UTC)

    def time_text(self, when: datetime) -> str:
        """Format a reading's time: its date, or its time under load if the test has no dates."""
        return f"{elapsed(self.hours_at(when) / 24)} after loading" if self.is_undated else moment(when)

    def clean(self) -> None:
        if (
            self.pk
            and self.loaded_at
            and self.readings.live().filter(observed_at__lt=self.loaded_at).exists()
        ):
            raise ValidationError({"loaded_at": "There are readings from before this time."})
        if self.pk and self.loaded_at and self.events.filter(undone=False, happened_at__lt=self.loaded_at):
            raise ValidationError({"loaded_at": "There are events from before this time."})
        if self.is_undated and self.room_id:
            raise ValidationError(
                {"room": "With no loading date, the room's climate says nothing of this test."}
            )
        if self.load_level and self.specimen_id and self.load_level.project_id != self.specimen.project_id:
            raise ValidationError({"load_level": "This load level belongs to another project."})
        thickness_mm = self.specimen.thickness_mm if self.specimen_id else None
        if thickness_mm and isinstance(self.x0_mm, float) and abs(self.x0_mm) > thickness_mm:
            raise ValidationError({"x0_mm": f"This is more than the thickness of {thickness_mm:g} mm."})

    def affected_specimens(self) -> Q:
        # Once a test is deleted, only its replicates are left to say that their set has changed.
        return Q(set=self.specimen.set_id)

    def after_save(self) -> None:
        self.summarise()

    def summarise(self, added: int = 0) -> None:
        """Update the denormalised summary of the readings, so that lists need not query them."""
        last = self.readings.live().select_related("segment").order_by("observed_at").last()
        self.last_read_at = last.observed_at if last and self.loaded_at else None
        self.last_deformation_mm = last.deformation_mm if last else None
        self.last_strain_pct = last.strain_pct if last else None
        self.due_from, self.next_due_at, self.overdue_at = self._next_window()
        summary = {name: getattr(self, name) for name in self.derived}
        summary["reading_count"] = models.F("reading_count") + added
        CreepTest.objects.filter(pk=self.pk).update(**summary)

    def _next_window(self) -> list[datetime] | list[None]:
        """Return when the next reading starts to count, is due and is overdue.

        The schedule starts again when the specimen is unloaded.
        """
        if self.state not in (self.State.RUNNING, self.State.RECOVERING):
            return [None] * 3
        origin = self.hours_at(self.unloaded_at) if self.unloaded_at else 0
        last = self.hours_at(self.last_read_at) - origin if self.last_read_at else None
        schedule, tolerance = self.method.schedule_hours, self.method.early_tolerance_hours
        due = schedules.next_due_hours(schedule, last, tolerance)
        previous = [0, *schedules.times(schedule, due)][-2]
        early = min(tolerance, (due - previous) / 2)
        grace = min(max(GRACE_SHARE * due, LEAST_GRACE_HOURS), MOST_GRACE_HOURS)
        return [self.moment_at(origin + hours) for hours in (due - early, due, due + grace)]


def methods_as_run(tests: Iterable[CreepTest]) -> dict[CreepTest, CreepMethod]:
    """Return each test's method as it was when the test ended, in two queries at most."""
    methods = {test: test.method for test in tests}
    over = [test for test in methods if test.state in CreepTest.OVER]
    changes = defaultdict(list)  # Both histories come newest first.
    rows = CreepTest.history.filter(id__in=[test.pk for test in over])
    for row in rows.values_list("id", "history_date", "state", "method", named=True):
        changes[row.id].append(row)
    editions = list(CreepMethod.history.filter(id__in={test.method_id for test in over}))
    for test in over:
        ended_at = None
        for row in changes[test.pk]:
            if row.state not in CreepTest.OVER or row.method != test.method_id:
                break
            ended_at = row.history_date
        own = (one for one in editions if one.id == test.method_id)
        then = ended_at and next((one for one in own if one.history_date <= ended_at), None)
        if then and then.version != test.method.version:
            methods[test] = then.instance
    return methods
