"""The report section with the conditions of a set's creep tests: climate, events and gauges."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TypeVar

from django.db.models import Avg, Count, Max, Min
from django.utils import timezone
from django.utils.text import capfirst

from specimens.formatting import moment, readings_between
from specimens.models.climate import UNITS, Room
from specimens.models.creep import CreepTest
from specimens.models.events import CreepEvent
from specimens.models.specimens import SpecimenSet
from specimens.reporting.sections import NotReady, ReportTable, Section
from specimens.services import calibrations, events
from specimens.services.climate_results import ClimateResult, ExcursionPeriod, Gap, climate_of
from specimens.services.creep_results import started_tests

LONGEST_LISTED = 10

T = TypeVar("T")
Stretch = TypeVar("Stretch", ExcursionPeriod, Gap)


def conditions(specimen_set: SpecimenSet) -> Section | None:
    tests = list(started_tests(specimen_set).select_related("room"))
    if not tests:
        return None
    part, rooms = Section("Conditions and events"), defaultdict(list)
    part.facts.append(
        ("Required climate", "; ".join(sorted({test.method_as_run.climate_text for test in tests})))
    )
    for test in tests:
        if test.room and test.method.excursions_owed:
            raise NotReady(f"The climate is being judged by the new limits of {test.method}. Try again soon.")
        rooms[test.room].append(climate_of(test))
    for room, results in rooms.items():
        _add_climate(part, room, results)
    for test in tests:
        _add_events(part, test)
    _add_gauges(part, tests)
    part.deviations = list(dict.fromkeys(part.deviations))
    part.instrument_ids = sorted(set(part.instrument_ids))
    return part


def _codes(results: Iterable[ClimateResult]) -> str:
    return ", ".join(result.test.specimen.code for result in results)


def _add_climate(part: Section, room: Room | None, results: list[ClimateResult]) -> None:
    if room is None:
        part.facts.append(("Climate", f"Not recorded for {_codes(results)}"))
        part.deviations.append(f"Climate: Not recorded, since no room is named ({_codes(results)}).")
        return
    life = min(result.life[0] for result in results), max(result.life[1] for result in results)
    rows, ranges = room.climate.filter(observed_at__range=life), []
    for name, unit in UNITS.items():
        found = rows.aggregate(low=Min(name), high=Max(name), mean=Avg(name), count=Count(name))
        if found["count"]:
            ranges.append("{low:g} to {high:g} {unit}, mean {mean:.1f}".format(unit=unit, **found))
    part.facts.append((f"Climate in {room}", "; ".join(ranges) or "Not recorded"))
    covered = _shared_by(results, lambda result: [result.coverage])
    logged = "; ".join(f"{coverage} of the test ({codes})" for coverage, codes in covered.items())
    part.facts.append((f"Logged in {room}", capfirst(logged)))
    part.instrument_ids += [sensor.pk for sensor in calibrations.sensors_of(room, life)]

    unlogged = _shared_by(results, lambda result: filter(None, [result.never_logged]))
    part.deviations += [f"Climate: {text} ({codes})." for text, codes in unlogged.items()]
    _add_longest(part, "excursions", _shared_by(results, lambda result: result.excursions))
    _add_longest(part, "gaps", _shared_by(results, lambda result: result.gaps))
    part.deviations += [fault for result in results for fault in result.sensor_faults]
    # Up to now for a running test, since voiding the room's last reading takes back the end of `life`.
    until = max(result.test.stopped_at or timezone.now() for result in results)
    voids = room.climate_readings.filter(observed_at__range=(life[0], until), voided_at__isnull=False)
    spans = voids.values_list("void_reason").annotate(
        Count("pk"), first=Min("observed_at"), last=Max("observed_at")
    )
    for reason, *span in spans.order_by("first", "void_reason"):
        part.deviations.append(f"Climate: {readings_between(*span)} voided. Reason: {reason.rstrip('.')}.")


def _shared_by(
    results: list[ClimateResult], items_of: Callable[[ClimateResult], Iterable[T]]
) -> dict[T, str]:
    """Map each distinct item to the codes of the specimens that have it."""
    found = defaultdict(list)
    for result in results:
        for item in items_of(result):
            found[item].append(result)
    return {item: _codes(sharing) for item, sharing in found.items()}


def _add_longest(part: Section, what: str, codes: dict[Stretch, str]) -> None:
    longest = sorted(codes.items(), key=lambda pair: pair[0].days, reverse=True)
    part.deviations += [f"Climate: {one} ({whose})." for one, whose in sorted(longest[:LONGEST_LISTED])]
    if rest := longest[LONGEST_LISTED:]:
        hours = 24 * sum(one.days for one, _ in rest)
        part.deviations.append(f"Climate: {len(rest)} shorter {what}, of {hours:.1f} h in all.")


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
        gauges = calibrations.gauges_of(test)
        for gauge, readings in gauges.items():
            if (first := readings.first()) and (last := readings.last()):
                rows.append(
                    [test.specimen.code, gauge.code, moment(first.observed_at), moment(last.observed_at)]
                )
                part.instrument_ids.append(gauge.pk)
        part.deviations += calibrations.faults_in(gauges)
    if rows:
        part.tables.append(
            ReportTable("Gauges used", ["Specimen", "Gauge", "First reading", "Last reading"], rows)
        )
