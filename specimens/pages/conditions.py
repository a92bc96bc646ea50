"""What a report says of the conditions of a set's creep tests: climate, events and gauges."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from django.db.models import Avg, Count, Max, Min, QuerySet
from django.utils import timezone
from django.utils.formats import date_format

from specimens.models.climate import UNITS, Room
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.instruments import Instrument, Period
from specimens.models.specimens import SpecimenSet
from specimens.sections import NotReady, Section, Table, section
from specimens.services import climate, events
from specimens.wording import moment

LONGEST_EXCURSIONS = 10


@section(20)
def conditions(specimen_set: SpecimenSet) -> Section | None:
    started = CreepTest.objects.filter(specimen__set=specimen_set, loaded_at__isnull=False)
    tests = list(started.select_related("specimen", "method", "room__sensor").order_by("specimen__code"))
    if not tests:
        return None
    part, rooms = Section("Conditions and events"), defaultdict(list)
    part.facts.append(("Required climate", "; ".join(sorted({test.method.climate_text for test in tests}))))
    for test in tests:
        rooms[test.room].append(test)
    for room, standing in rooms.items():
        _add_climate(part, room, standing)
    _add_excursions(part, tests)
    for test in tests:
        _add_events(part, test)
    _add_gauges(part, tests)
    part.deviations = list(dict.fromkeys(part.deviations))
    part.instrument_ids = sorted(set(part.instrument_ids))
    return part


def _codes(tests: list[CreepTest]) -> str:
    return ", ".join(test.specimen.code for test in tests)


def _add_climate(part: Section, room: Room | None, tests: list[CreepTest]) -> None:
    if room is None:
        part.facts.append(("Climate", f"Not recorded for {_codes(tests)}"))
        return
    start = min(test.moment_at(0) for test in tests)
    end = max(test.stopped_at or timezone.now() for test in tests)
    rows, ranges = room.climate.filter(observed_at__range=(start, end)), []
    for name, unit in UNITS.items():
        found = rows.aggregate(low=Min(name), high=Max(name), mean=Avg(name), count=Count(name))
        if found["count"]:
            ranges.append("{low:g} to {high:g} {unit}, mean {mean:.1f}".format(unit=unit, **found))
    part.facts.append((f"Climate in {room}", "; ".join(ranges) or "Not recorded"))
    if room.sensor and ranges:
        _add_instrument(part, room.sensor, rows)


def _add_excursions(part: Section, tests: list[CreepTest]) -> None:
    touched = defaultdict(list)
    for test in tests:
        if test.room and test.method.excursions_owed:
            raise NotReady(f"The climate is being judged by the new limits of {test.method}. Try again soon.")
        for spell in climate.excursions_of(test):
            touched[spell].append(test)
    longest = sorted(touched, key=lambda spell: spell.days, reverse=True)
    for spell in sorted(longest[:LONGEST_EXCURSIONS]):
        part.deviations.append(f"Climate: {spell} ({_codes(touched[spell])}).")
    if rest := longest[LONGEST_EXCURSIONS:]:
        hours = 24 * sum(spell.days for spell in rest)
        part.deviations.append(f"Climate: {len(rest)} shorter excursions, of {hours:.1f} h in all.")


def _add_events(part: Section, test: CreepTest) -> None:
    for event in test.events.select_related("instrument", "load_level"):
        said = f"{test.specimen}: {event.description}, on {moment(event.happened_at)}"
        cuts_off_readings = test.last_read_at and test.last_read_at > event.happened_at
        if event.undone:
            part.deviations.append(f"{said}, was undone. Reason: {event.why_undone.rstrip('.')}.")
        elif event.kind == CreepEvent.Kind.END and not cuts_off_readings:
            part.facts.append((f"{test.specimen} ended", moment(event.happened_at)))
        else:
            part.deviations.append(f"{said}. Reason: {event.why.rstrip('.')}.")
    if recovery := events.recovery_of(test):
        assert test.last_read_at is not None
        part.facts.append((f"{test.specimen} recovered", f"{recovery}, by {moment(test.last_read_at)}"))


def _add_gauges(part: Section, tests: list[CreepTest]) -> None:
    rows = []
    for test in tests:
        for gauge in (
            Instrument.objects.filter(segments__test=test).distinct().prefetch_related("calibrations")
        ):
            readings = test.readings.live().filter(segment__instrument=gauge).order_by("observed_at")
            if (first := readings.first()) and (last := readings.last()):
                rows.append(
                    [test.specimen.code, gauge.code, moment(first.observed_at), moment(last.observed_at)]
                )
                _add_instrument(part, gauge, readings)
    if rows:
        part.tables.append(Table("Gauges used", ["Specimen", "Gauge", "First reading", "Last reading"], rows))


def _add_instrument(part: Section, instrument: Instrument, readings: QuerySet[Any]) -> None:
    """Name it, and say if any of these readings, in order of time, lacked a good calibration."""
    part.instrument_ids.append(instrument.pk)
    calibrations = instrument.calibrations.all()
    # A fault can only begin with the first reading, or with the first after a calibration has run out.
    lapses = [
        one.valid_until + timedelta(days=1)
        for one in calibrations
        if one.valid_until and one.valid_until < timezone.localdate()
    ]
    for day in [None, *lapses]:
        reading = readings.filter(Period(day, None).covers("observed_at")).first()
        if reading and (fault := instrument.calibration_fault(reading.observed_at)):
            part.deviations.append(f"{fault} It was used all the same.")
    for failed in (one for one in calibrations if not one.passed):
        if readings.filter(instrument.period_around(failed).covers("observed_at")).exists():
            part.deviations.append(
                f"{instrument} failed its calibration on {date_format(failed.calibrated_on)}. "
                "What it read since its last good one is in doubt."
            )
