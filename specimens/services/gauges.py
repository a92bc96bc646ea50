"""A test's gauge settings, which follow from its re-zeroes and swaps."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import zip_longest

from django.db.models import F, Q

from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.people import User
from specimens.models.readings import GaugeSegment, Reading
from specimens.services import records

Kind = CreepEvent.Kind


def rebuild(user: User, test: CreepTest, reason: str) -> None:
    """Recompute the setting of each re-zero and swap, and link each reading to the setting of its time."""
    unused = {segment.starts_at: segment for segment in GaugeSegment.objects.filter(test=test)}
    chain = [unused.pop(None)]
    for event in _gauge_events(test):
        previous = chain[-1]
        gauge = event if event.kind == Kind.SWAP else previous
        setting = {
            "instrument_id": gauge.instrument_id,
            "direction": gauge.direction,
            "zero_mm": event.gauge_after_mm,
            "base_mm": previous.deformation_of(event.gauge_before_mm),
        }
        segment = unused.pop(event.happened_at, None) or GaugeSegment(test=test, starts_at=event.happened_at)
        if segment.pk is None or not setting.items() <= vars(segment).items():
            vars(segment).update(setting)
            records.save(user=user, record=segment, reason=reason)
        chain.append(segment)
    for segment, following in zip_longest(chain, chain[1:]):
        own = Q(observed_at__gt=segment.starts_at) if segment.starts_at else Q()
        own &= Q(observed_at__lte=following.starts_at) if following else Q()
        test.readings.filter(own).exclude(segment=segment).update(segment=segment)
    for segment in unused.values():
        records.delete(user=user, record=segment, reason=reason)
    test.summarise()


def resting_on_readings(test: CreepTest) -> dict[CreepEvent, Reading]:
    """Return the re-zeroes and swaps whose "gauge before" equals the last reading, as their form suggests."""
    last = {event: _last_reading_before(event) for event in _gauge_events(test)}
    return {event: one for event, one in last.items() if one and one.gauge_mm == event.gauge_before_mm}


def left_behind(test: CreepTest) -> list[CreepEvent]:
    """The re-zeroes and swaps that still repeat a last reading which was amended after them.

    Each puts a step in the curve. It had no other reading to follow, or dates from the first release.
    """
    found = []
    for event in _gauge_events(test):
        last = _last_reading_before(event)
        if last and last.gauge_mm != event.gauge_before_mm:
            amended = test.readings.filter(
                observed_at__range=(last.observed_at, event.happened_at),
                amendment__made_at__gt=event.history.latest().history_date,
            ).exclude(amendment__replacement__value_mm=F("value_mm"))
            if any(one.gauge_mm == event.gauge_before_mm for one in amended.select_related("segment")):
                found.append(event)
    return found


@contextmanager
def following_readings(user: User, test: CreepTest, reason: str) -> Iterator[None]:
    """Wrap a change to a locked test's readings, and update the events that copied a changed reading.

    Such an event would otherwise keep the old value, and every later deformation would have a step.
    """
    resting = resting_on_readings(test)
    yield
    for event in resting:
        last = _last_reading_before(event)
        if last and last.gauge_mm != event.gauge_before_mm:
            event.gauge_before_mm = last.gauge_mm
            why = f"Follows the last reading before it. {reason}".strip()
            records.save(user=user, record=event, reason=why)
            rebuild(user, test, why)


def _gauge_events(test: CreepTest) -> list[CreepEvent]:
    """Filtered here, so that a reader of many tests can prefetch their `events`."""
    return [one for one in test.events.all() if not one.undone and one.kind in (Kind.REZERO, Kind.SWAP)]


def _last_reading_before(event: CreepEvent) -> Reading | None:
    """Return the last reading of the gauge setting that the event ended."""
    ended = event.test.segments.filter(Q(starts_at=None) | Q(starts_at__lt=event.happened_at)).last()
    earlier = event.test.readings.live().filter(observed_at__lte=event.happened_at)
    last = earlier.select_related("segment").order_by("observed_at").last()
    return last if last and last.segment == ended else None
