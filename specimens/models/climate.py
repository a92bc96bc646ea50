"""Rooms, their climate readings, and the logged spans and excursions that are derived from those."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import chain
from typing import TYPE_CHECKING

from django.db import models
from django.db.models import Max, Min, Q, QuerySet
from django.utils import timezone

from specimens.access import Access, Role
from specimens.addresses import page_of
from specimens.models.base import Record
from specimens.models.instruments import Instrument
from specimens.models.people import User
from specimens.models.text_keys import TextKey, UniqueText

if TYPE_CHECKING:
    from specimens.models.creep_methods import CreepMethod

UNITS = {"temperature_c": "°C", "humidity_pct": "% RH"}


class Room(Record):
    access = Access(None, read=Role.TECHNICIAN)
    derived = ("last_read_at",)

    name = models.CharField(max_length=100, unique=True, help_text="A logger names the room by this.")
    sensor = models.ForeignKey(
        Instrument,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="rooms",
        limit_choices_to={"kind": Instrument.Kind.CLIMATE_SENSOR},
    )
    last_read_at = models.DateTimeField("last read", null=True, editable=False)

    name_key = TextKey()

    class Meta:
        ordering = ["name_key"]
        constraints = [UniqueText("name", name="room_name_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return page_of("admin:room_page", self.pk)

    @classmethod
    def only_one(cls) -> "Room | None":
        """Return the lab's room if it has exactly one."""
        rooms = list(cls.objects.all()[:2])
        return rooms[0] if len(rooms) == 1 else None

    @property
    def climate(self) -> QuerySet["ClimateReading"]:
        return self.climate_readings.filter(voided_at=None).order_by("observed_at")

    def update_summaries(
        self, method: "CreepMethod", changed: tuple[datetime, datetime] | None = None
    ) -> None:
        """Recompute the room's excursions and logged spans for a method.

        With `changed`, only those around that period are recomputed, since readings were added or voided in
        it.
        """
        self._update_excursions(method, changed)
        for quantity in UNITS:
            self._update_spans(method, quantity, changed)

    def excursions_by(self, method: "CreepMethod", since: datetime, until: datetime) -> list["Excursion"]:
        """Those that touch this time, unsaved: for limits that the stored ones no longer follow."""
        found = []
        for quantity, limits in method.climate_limits.items():
            rows = self.climate.exclude(**{quantity: None})
            if before := rows.filter(observed_at__lte=since).last():
                rows = rows.filter(observed_at__gte=before.observed_at)
            if within := rows.filter(observed_at__gt=until, **{f"{quantity}__range": limits}).first():
                rows = rows.filter(observed_at__lte=within.observed_at)
            found += self._find_excursions(
                method, quantity, rows.values_list("observed_at", quantity).iterator(), None
            )
        return sorted(found, key=lambda one: one.starts_at)

    def _update_spans(
        self, method: "CreepMethod", quantity: str, changed: tuple[datetime, datetime] | None
    ) -> None:
        interval = timedelta(hours=method.climate_interval_hours)
        times = self.climate.exclude(**{quantity: None}).values_list("observed_at", flat=True)
        stale, before, after = self.logged_spans.filter(method=method, quantity=quantity), [], []
        if changed:
            # Out to the nearest readings on either side, beyond which the stored spans still hold.
            since, until = changed
            since = times.filter(observed_at__gte=since - interval, observed_at__lt=since).last() or since
            until = times.filter(observed_at__gt=until, observed_at__lte=until + interval).first() or until
            times = times.filter(observed_at__range=(since, until))
            stale = stale.filter(last_at__gte=since, first_at__lte=until)
            before = [(span.first_at, since) for span in stale if span.first_at < since]
            after = [(until, span.last_at) for span in stale if span.last_at > until]
        spans: list[LoggedSpan] = []
        for first_at, last_at in chain(before, ((when, when) for when in times.iterator()), after):
            if not spans or first_at - spans[-1].last_at > interval:
                spans.append(LoggedSpan(room=self, method=method, quantity=quantity, first_at=first_at))
            spans[-1].last_at = last_at
        stale.delete()
        LoggedSpan.objects.bulk_create(spans)

    def _update_excursions(self, method: "CreepMethod", changed: tuple[datetime, datetime] | None) -> None:
        for quantity, limits in method.climate_limits.items():
            rows, begun = self.climate.exclude(**{quantity: None}), None
            stale = self.excursions.filter(method=method, quantity=quantity)
            if changed:
                since, until = changed
                begun = self._open_at(stale, since)
                # The next reading within the limits ends whatever the change can have begun.
                if within := rows.filter(observed_at__gt=until, **{f"{quantity}__range": limits}).first():
                    rows = rows.filter(observed_at__lte=within.observed_at)
                    stale = stale.filter(starts_at__lt=within.observed_at)
                rows = rows.filter(observed_at__gte=since)
                stale = stale.filter(starts_at__gte=begun.starts_at if begun else since)
            stale.delete()
            values = rows.values_list("observed_at", quantity).iterator()
            Excursion.objects.bulk_create(self._find_excursions(method, quantity, values, begun))

    def _open_at(self, known: QuerySet["Excursion"], since: datetime) -> "Excursion | None":
        """Return the excursion that was open at `since`, with the peak that it had reached by then."""
        begun = known.filter(starts_at__lt=since).order_by("starts_at").last()
        if begun is None or (begun.ends_at and begun.ends_at < since):
            return None
        if self.last_read_at and since <= self.last_read_at:
            before = self.climate.filter(observed_at__gte=begun.starts_at, observed_at__lt=since)
            begun.peak = before.aggregate(peak=(Max if begun.too_high else Min)(begun.quantity))["peak"]
        begun.pk = begun.ends_at = None
        return begun

    def _find_excursions(
        self,
        method: "CreepMethod",
        quantity: str,
        values: Iterable[tuple[datetime, float]],
        current: "Excursion | None",
    ) -> list["Excursion"]:
        (low, high), found = method.climate_limits[quantity], [current] if current else []
        for when, value in values:
            if current and (value > high if current.too_high else value < low):
                current.peak = (max if current.too_high else min)(current.peak, value)
                continue
            if current:
                current.ends_at, current = when, None
            if not low <= value <= high:
                current = Excursion(
                    room=self,
                    method=method,
                    quantity=quantity,
                    too_high=value > high,
                    starts_at=when,
                    peak=value,
                )
                found.append(current)
        return found


class ClimateReading(models.Model):
    """A room's temperature and humidity at one time. A wrong one is voided, never overwritten."""

    access = Access(None, read=Role.TECHNICIAN)

    # Few indexes, since loggers send millions of rows.
    room = models.ForeignKey(Room, models.PROTECT, related_name="climate_readings", db_index=False)
    observed_at = models.DateTimeField()
    temperature_c = models.FloatField("temperature (°C)", null=True)
    humidity_pct = models.FloatField("relative humidity (%)", null=True)
    entered_at = models.DateTimeField(default=timezone.now)
    entered_by = models.ForeignKey(User, models.PROTECT, related_name="+", db_index=False)
    voided_at = models.DateTimeField(null=True)
    voided_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    void_reason = models.CharField(max_length=500, db_default="")

    class Meta:
        indexes = [
            models.Index(fields=["room", "observed_at"]),
            models.Index(fields=["voided_at"], condition=Q(voided_at__isnull=False), name="voided_climate"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["room", "observed_at"], condition=Q(voided_at=None), name="one_climate_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return f"Climate reading {self.pk}"


class LoggedSpan(models.Model):
    """A run of readings at no more than a method's interval. The time between two spans is a gap."""

    room = models.ForeignKey(Room, models.CASCADE, related_name="logged_spans")
    method = models.ForeignKey("CreepMethod", models.CASCADE, related_name="logged_spans")
    quantity = models.CharField(max_length=20, choices=UNITS)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField()


class Excursion(models.Model):
    """The time from the first reading outside a method's limits to the first one back within them."""

    access = Access(None, read=Role.TECHNICIAN)

    room = models.ForeignKey(Room, models.CASCADE, related_name="excursions", db_index=False)
    method = models.ForeignKey("CreepMethod", models.CASCADE, related_name="excursions")
    quantity = models.CharField(max_length=20, choices=UNITS)
    too_high = models.BooleanField()
    starts_at = models.DateTimeField()
    ends_at = models.DateTimeField(null=True)
    peak = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["room", "method", "quantity", "starts_at"])]

    def __str__(self) -> str:
        return f"{self.what} in {self.room}"

    @property
    def what(self) -> str:
        words = ("cold", "warm") if self.quantity == "temperature_c" else ("dry", "humid")
        return f"Too {words[self.too_high]}"
