"""What a room's climate meant for a test. Whether it was within limits is decided here alone.

Excursions and logged spans are stored as the climate comes in, so little of a logger's climate is read.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import floor
from typing import NamedTuple

from django.db.models import Max, Min, Q, QuerySet

from specimens.formatting import elapsed, moment
from specimens.models.climate import UNITS, ClimateReading, Excursion, LoggedSpan
from specimens.models.creep import CreepTest
from specimens.services import calibrations

NAMES = {"temperature_c": "temperature", "humidity_pct": "humidity"}
DAY = timedelta(days=1)

Span = tuple[datetime, datetime]


class ExcursionPeriod(NamedTuple):
    """The part of an excursion that falls within a test."""

    start: datetime
    end: datetime
    what: str
    peak: float
    unit: str
    ongoing: bool
    """True if the room is not yet back within limits. `end` is then its last reading."""

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY

    def __str__(self) -> str:
        lasted = f"for {elapsed(self.days)}" if self.days else "at one reading"
        rest = ", not yet back within limits" if self.ongoing else ""
        return f"{self.what} {lasted} from {moment(self.start)}, reaching {self.peak:g} {self.unit}{rest}"


class Gap(NamedTuple):
    """A part of a test in which the room was not read as often as the method asks."""

    start: datetime
    end: datetime
    quantities: tuple[str, ...]

    @property
    def days(self) -> float:
        return (self.end - self.start) / DAY

    def __str__(self) -> str:
        what = " or ".join(NAMES[name] for name in self.quantities)
        return f"No {what} was logged for {elapsed(self.days)} from {moment(self.start)}"


@dataclass(frozen=True)
class ClimateResult:
    test: CreepTest
    life: Span
    excursions: list[ExcursionPeriod]
    gaps: list[Gap]
    unlogged: list[str]
    """The quantities with no reading at all during the test. No gaps are listed for them."""
    sensor_faults: list[str]

    @property
    def within_limits(self) -> bool | None:
        """Whether the climate stayed within limits, or None if the records cannot show it."""
        if self.test.method.excursions_owed:
            return None
        if self.excursions:
            return False
        return None if self.gaps or self.unlogged or self.sensor_faults else True

    @property
    def never_logged(self) -> str:
        what = " or ".join(NAMES[name] for name in self.unlogged)
        return what and f"No {what} was logged during the test"

    @property
    def coverage(self) -> str:
        return " and ".join(f"{NAMES[name]} for {self._covered_pct(name)} %" for name in UNITS)

    def _covered_pct(self, quantity: str) -> int:
        """Return the share of the test that is logged, rounded down so that 100 means no gap."""
        if quantity in self.unlogged:
            return 0
        missing_days = sum(gap.days for gap in self.gaps if quantity in gap.quantities)
        return floor(100 - 100 * missing_days * DAY / (self.life[1] - self.life[0])) if missing_days else 100


def climate_of(test: CreepTest, until: datetime | None = None) -> ClimateResult:
    """Return the climate of a started test. A running test counts up to `until`, or to its last record."""
    life = period_of(test, until)
    readings = ClimateReading.objects.filter(room=test.room_id, voided_at=None, observed_at__range=life)
    spans = LoggedSpan.objects.filter(
        room=test.room_id, method=test.method_id, last_at__gte=life[0], first_at__lte=life[1]
    ).order_by("first_at")
    interval, unlogged = timedelta(hours=test.method.climate_interval_hours), []
    missing: dict[Span, tuple[str, ...]] = {}
    for name in UNITS:
        own = [span for span in spans if span.quantity == name]
        if not (own and readings.exclude(**{name: None}).exists()):
            unlogged.append(name)
            continue
        starts, ends = [life[0], *(span.last_at for span in own)], [*(span.first_at for span in own), life[1]]
        for start, end in zip(starts, ends, strict=True):
            if end - start > interval:
                missing[start, end] = (*missing.get((start, end), ()), name)
    gaps = [Gap(*span, names) for span, names in sorted(missing.items())]
    return ClimateResult(test, life, excursions_of(test), gaps, unlogged, sensor_faults(test))


def sensor_faults(test: CreepTest) -> list[str]:
    return calibrations.faults_in(calibrations.sensors_of(test.room, period_of(test))) if test.room else []


def period_of(test: CreepTest, until: datetime | None = None) -> Span:
    start = test.moment_at(0)
    recorded = [start, until, test.last_read_at, test.room.last_read_at if test.room else None]
    return start, test.stopped_at or max(filter(None, recorded))


def excursions_of(test: CreepTest) -> list[ExcursionPeriod]:
    """Return the test's excursions in order of time. Only readings taken during the test count."""
    if not (test.room and test.loaded_at):
        return []
    start, end = period_of(test)
    touching: Iterable[Excursion]
    if test.method_as_run.climate_limits == test.method.climate_limits:
        touching = test.room.excursions.filter(
            Q(ends_at=None) | Q(ends_at__gt=start), method=test.method_id, starts_at__lte=end
        ).order_by("starts_at")
    else:
        touching = test.room.excursions_by(test.method_as_run, start, end)
    excursions = []
    for one in touching:
        peak, until = one.peak, one.ends_at
        if one.starts_at < start or until is None or until > end:
            inside = _readings_of(one).filter(observed_at__range=(start, end))
            found = inside.aggregate(
                peak=(Max if one.too_high else Min)(one.quantity), last=Max("observed_at")
            )
            peak, until = found["peak"], until or found["last"]
        if peak is not None and until:
            span, ongoing = (max(one.starts_at, start), min(until, end)), not (one.ends_at or test.stopped_at)
            excursions.append(ExcursionPeriod(*span, one.what, peak, UNITS[one.quantity], ongoing))
    return excursions


def _readings_of(excursion: Excursion) -> QuerySet[ClimateReading]:
    rows = excursion.room.climate.exclude(**{excursion.quantity: None})
    rows = rows.filter(observed_at__gte=excursion.starts_at)
    return rows.filter(observed_at__lt=excursion.ends_at) if excursion.ends_at else rows
