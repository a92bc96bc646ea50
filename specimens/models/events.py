"""Events of a creep test other than readings. The test's state and gauge settings follow from them."""

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone

from specimens.access import Access
from specimens.formatting import millimetres
from specimens.models.base import Moment, Quantity, Record
from specimens.models.creep import CreepTest, LoadLevel
from specimens.models.instruments import Instrument
from specimens.models.people import User
from specimens.models.readings import GaugeSegment


class CreepEvent(Record):
    """An event, stored through `services.events`. A mistaken one is marked as undone and stays listed."""

    access = Access("test__specimen__project")

    class Kind(models.TextChoices):
        REZERO = "rezero", "Gauge re-zeroed"
        SWAP = "swap", "Gauge swapped"
        LOAD_CHANGE = "load_change", "Load changed"
        UNLOADING = "unloading", "Unloaded"
        COLLAPSE = "collapse", "Collapsed"
        END = "end", "Test ended"
        VOID = "void", "Test voided"

    DETAILS: dict[str, tuple[str, ...]] = {
        Kind.REZERO: ("gauge_before_mm", "gauge_after_mm"),
        Kind.SWAP: ("gauge_before_mm", "instrument", "direction", "gauge_after_mm"),
        Kind.LOAD_CHANGE: ("load_level",),
    }
    """The extra fields of each kind of event. All are required except the instrument."""
    ALL_DETAILS = (*DETAILS[Kind.SWAP], "load_level")

    test = models.ForeignKey(CreepTest, models.PROTECT, related_name="events")
    kind = models.CharField(max_length=20, choices=Kind)
    happened_at = Moment()
    why = models.CharField("reason", max_length=500)
    gauge_before_mm = Quantity("gauge before (mm)", null=True, blank=True)
    gauge_after_mm = Quantity("gauge after (mm)", null=True, blank=True)
    instrument = models.ForeignKey(
        Instrument, models.PROTECT, null=True, blank=True, related_name="+", verbose_name="new gauge"
    )
    direction = models.SmallIntegerField(choices=GaugeSegment.Direction, null=True, blank=True)
    load_level = models.ForeignKey(
        LoadLevel, models.PROTECT, null=True, blank=True, related_name="+", verbose_name="new load"
    )
    entered_at = models.DateTimeField(default=timezone.now, editable=False)
    entered_by = models.ForeignKey(User, models.PROTECT, related_name="+", editable=False)
    undone = models.BooleanField(default=False, editable=False)
    why_undone = models.CharField(max_length=500, blank=True, editable=False)

    class Meta:
        ordering = ["happened_at", "pk"]
        verbose_name = "event"

    def __str__(self) -> str:
        return f"{self.test.specimen}: {self.get_kind_display().lower()}"

    def get_absolute_url(self) -> str:
        return self.test.get_absolute_url()

    @property
    def sets_gauge(self) -> bool:
        return self.kind in (self.Kind.REZERO, self.Kind.SWAP)

    @property
    def description(self) -> str:
        what = self.get_kind_display()
        if self.instrument or self.load_level:
            what += f" for {self.instrument}" if self.instrument else f" to {self.load_level}"
        if self.sets_gauge:
            what += f", from {millimetres(self.gauge_before_mm)} to {millimetres(self.gauge_after_mm)} mm"
        return what

    def clean(self) -> None:
        own, errors = self.DETAILS.get(self.kind, ()), {}
        for name in self.ALL_DETAILS:
            given = self.serializable_value(name) is not None
            if given and name not in own:
                errors[name] = "This kind of event has no such value."
            elif not given and name in own and name != "instrument":
                errors[name] = "This kind of event needs this value."
        if self.load_level and self.load_level.project_id != self.test.specimen.project_id:
            errors["load_level"] = "This load level belongs to another project."
        if errors:
            raise ValidationError(errors)

    def affected_specimens(self) -> Q:
        return Q(creep_test=self.test_id)
