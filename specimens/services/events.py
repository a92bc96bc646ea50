"""Recording and undoing the events of a creep test.

The test's state and gauge settings are recomputed from all events, so an event that is entered late has the
same effect as one that is entered at once.
"""

from collections.abc import Sequence
from copy import copy
from datetime import timedelta
from itertools import pairwise
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet

from specimens.access import require_write
from specimens.formatting import millimetres, moment
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.people import User
from specimens.models.readings import GaugeSegment
from specimens.services import authorisations, curves, gauges, readings, records

Kind, State = CreepEvent.Kind, CreepTest.State

# A collapse is recorded just after the reading that showed it, and that reading must enter no fit.
COLLAPSE_MARGIN = timedelta(hours=1)
# The kinds that can be recorded for several tests at once, since they hold no gauge values.
SHARED_KINDS = (Kind.LOAD_CHANGE, Kind.UNLOADING, Kind.COLLAPSE, Kind.END, Kind.VOID)


class Recovery(NamedTuple):
    loaded: float
    left: float
    unit: str = "mm"

    def __str__(self) -> str:
        return f"from {millimetres(self.loaded)} to {millimetres(self.left)} {self.unit}"


@transaction.atomic
def record(*, user: User, event: CreepEvent, last_gauge_mm: float | None = None) -> CreepEvent:
    """Store an event, and log `last_gauge_mm` as the last reading before it.

    A retry returns the event that is stored already.
    """
    require_write(user, event)
    test = event.test = records.lock(CreepTest, event.test_id)
    authorisations.require_for_creep(user, test)
    if test.is_undated:
        raise ValidationError(f"The test of {test.specimen} has no loading date, so it takes no events.")
    if test.loaded_at is None:
        raise ValidationError(f"The test of {test.specimen} has not been started.")
    if test.is_strain and event.sets_gauge:
        raise ValidationError(f"The test of {test.specimen} is read as strain, and not from a gauge.")
    if last_gauge_mm is None and (stored := _already_recorded(event)):
        return stored
    if error := readings.time_error(test, event.happened_at) or _order_error(event):
        raise ValidationError({"happened_at": error})
    event.entered_by, event.why = user, event.why.strip()
    records.save(user=user, record=event, reason=event.why)
    if last_gauge_mm is not None:
        entry = readings.ReadingEntry(
            test.specimen.code, event.happened_at, last_gauge_mm, not test.is_strain, test.is_strain
        )
        readings.log(user=user, entries=[entry], typed=True)
    _apply(user, event, f"{event.get_kind_display()}: {event.why}")
    if event.sets_gauge:
        _require_within_thickness(test)
    return event


@transaction.atomic
def record_for_all(*, user: User, event: CreepEvent, tests: Sequence[CreepTest]) -> list[CreepEvent]:
    """Store a copy of an event for each of the tests, or for none. The error names each that refused it."""
    if event.kind not in SHARED_KINDS:
        raise ValidationError({"kind": "This kind of event has values of its own for each test."})
    if not tests:
        raise ValidationError("There is no test to record this for.")
    recorded, errors = [], []
    for test in sorted(tests, key=lambda one: one.pk):  # In order of id, so that two writers cannot deadlock.
        own = copy(event)
        own.test = test
        try:
            recorded.append(record(user=user, event=own))
        except ValidationError as error:
            errors += [f"{test.specimen}: {message}" for message in error.messages]
    if errors:
        raise ValidationError(errors)
    return recorded


def open_tests(tests: QuerySet[CreepTest], kind: str) -> QuerySet[CreepTest]:
    """Return the tests that an event of their whole set applies to."""
    states = {
        Kind.UNLOADING: [State.RUNNING],
        Kind.END: [State.RUNNING, State.RECOVERING, State.COLLAPSED],
        Kind.VOID: [State.RUNNING, State.RECOVERING, State.COLLAPSED, State.ENDED],
    }.get(Kind(kind), [State.RUNNING, State.RECOVERING])
    tests = tests.filter(state__in=states, loaded_at__isnull=False)
    return tests if kind == Kind.VOID else tests.filter(ended_at=None, is_past=False)


@transaction.atomic
def undo(*, user: User, event: CreepEvent, reason: str) -> None:
    require_write(user, event)
    records.require_reason(reason)
    event.test = records.lock(CreepTest, event.test_id)
    if event.undone:
        raise records.Conflict("This event has been undone already.")
    event.undone, event.why_undone = True, reason.strip()
    records.save(user=user, record=event, reason=reason)
    _apply(user, event, f"Undone: {event.get_kind_display().lower()}. {reason}")


@transaction.atomic
def correct_first_gauge(*, user: User, gauge: GaugeSegment, reason: str) -> None:
    """Correct the gauge setting at loading, and recompute the later settings that build on it."""
    gauge.test = records.lock(CreepTest, gauge.test_id)
    stored = records.lock_unchanged(gauge)
    records.save(user=user, record=gauge, reason=reason)
    gauges.rebuild(user, gauge.test, reason)
    _require_within_thickness(gauge.test)
    if (gauge.direction, gauge.zero_mm) != (stored.direction, stored.zero_mm):
        _require_compression(gauge)


def recovery_of(test: CreepTest) -> Recovery | None:
    """Return the last deformation under load and the latest since unloading, if both exist."""
    if not (test.unloaded_at and test.last_read_at and test.last_read_at > test.unloaded_at):
        return None
    loaded = test.readings.live().filter(observed_at__lte=test.unloaded_at).order_by("observed_at").last()
    return Recovery(loaded.curve_value, test.last_value or 0, test.unit) if loaded else None


def _already_recorded(event: CreepEvent) -> CreepEvent | None:
    """Find a stored event of the same kind, time and values, as a program's retry would repeat it."""
    same = {name: event.serializable_value(name) for name in ("kind", "happened_at", *event.ALL_DETAILS)}
    return event.test.events.filter(undone=False, **same).first()


def _order_error(new: CreepEvent) -> str:
    """Return an error if the event contradicts the test's other events, or else an empty text."""
    # A void stands in no order with the rest, since a mishap may come to light at any time.
    is_void = new.kind == Kind.VOID
    others = [one for one in new.test.events.filter(undone=False) if (one.kind == Kind.VOID) == is_void]
    for other in others:
        said = f"“{other.get_kind_display()}” is recorded for {moment(other.happened_at)}."
        if other.kind == new.kind and new.kind in (Kind.COLLAPSE, Kind.END, Kind.VOID):
            return f"{said} Undo that first, if it is wrong."
        if other.kind == Kind.END and other.happened_at < new.happened_at:
            return f"{said} Nothing can happen after that."
        if new.kind == Kind.END and new.happened_at < other.happened_at:
            return f"{said} The test cannot have ended before that."
        if other.happened_at == new.happened_at:
            if other.sets_gauge and new.sets_gauge:
                return f"{said} A gauge has one setting at a time."
            if other.kind == new.kind:
                return f"{said} Undo that first, if it is wrong."
    loads = [one for one in (*others, new) if one.kind in (Kind.UNLOADING, Kind.LOAD_CHANGE)]
    for pair in pairwise(sorted(loads, key=lambda one: one.happened_at)):
        if new in pair and pair[0].kind == pair[1].kind == Kind.UNLOADING:
            return "The specimen is recorded as unloaded already. Undo that first, if it is wrong."
    return ""


def _apply(user: User, changed: CreepEvent, reason: str) -> None:
    (gauges.rebuild if changed.sets_gauge else _set_state)(user, changed.test, reason)


def _set_state(user: User, test: CreepTest, reason: str) -> None:
    assert test.loaded_at is not None
    events = [event for event in test.events.filter(undone=False) if not event.sets_gauge]
    times = {event.kind: event.happened_at for event in events}
    loads = [event for event in events if event.kind in (Kind.UNLOADING, Kind.LOAD_CHANGE)]
    test.unloaded_at = loads[-1].happened_at if loads and loads[-1].kind == Kind.UNLOADING else None
    test.ended_at = times.get(Kind.END) or times.get(Kind.VOID)
    stops = [event.happened_at for event in events]
    if Kind.COLLAPSE in times:
        # Also once it has been ended, so that it never returns to its set's mean.
        test.state = State.COLLAPSED
        stops.append(max(times[Kind.COLLAPSE] - COLLAPSE_MARGIN, test.loaded_at))
    elif test.ended_at or test.is_past:
        test.state = State.ENDED
    else:
        test.state = State.RECOVERING if test.unloaded_at else State.RUNNING
    if Kind.VOID in times:
        test.state = State.VOID
    test.constant_until = min(stops, default=None)
    records.save(user=user, record=test, reason=reason)


def _require_within_thickness(test: CreepTest) -> None:
    if test.is_strain or not (limit_mm := test.specimen.thickness_mm):
        return
    beyond = Q(deformation__gt=limit_mm + 1e-9) | Q(deformation__lt=-limit_mm - 1e-9)
    reading = test.readings.live().with_deformation().filter(beyond).order_by("observed_at").first()
    found = [(one.starts_at, one.base_mm) for one in test.segments.all() if one.starts_at]
    for when, value_mm in found + ([(reading.observed_at, reading.curve_value)] if reading else []):
        if abs(value_mm) > limit_mm:
            raise ValidationError(
                f"With these values the deformation on {moment(when)} would be {millimetres(value_mm)} mm, "
                f"which is more than the specimen's thickness of {limit_mm:g} mm."
            )


def _require_compression(gauge: GaugeSegment) -> None:
    """Refuse a setting that makes deformations negative.

    The first reading may be close to zero, so the middle one is checked too.
    """
    read = gauge.test.readings.live().filter(segment=gauge, from_gauge=True).order_by("observed_at")
    middle = read.count() // 2
    for reading in (*read[:1], *read[middle : middle + 1]):
        if error := curves.direction_error(gauge.test, reading.curve_value):
            shown = f"The gauge showed {millimetres(reading.value_mm)} on {moment(reading.observed_at)}."
            raise ValidationError(f"{shown} {error}")
