"""Calibration faults of the gauges and sensors behind a test's readings, at any time in the test."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import dropwhile, groupby, zip_longest
from typing import Any

from django.db.models import Q, QuerySet, prefetch_related_objects
from django.utils import timezone

from specimens.models.climate import ClimateReading, Room
from specimens.models.creep import CreepTest
from specimens.models.instruments import Instrument, Period
from specimens.models.readings import Reading


def faults_in(uses: Mapping[Instrument, QuerySet[Any]]) -> list[str]:
    return [fault for instrument, readings in uses.items() for fault in _faults_during(instrument, readings)]


def _faults_during(instrument: Instrument, readings: QuerySet[Any]) -> list[str]:
    """List the instrument's calibration faults at the times of these readings.

    The faults change only on the day of a calibration or an expiry, so one reading of each period is checked.
    """
    prefetch_related_objects([instrument], "calibrations")
    calibrations, today = instrument.calibrations.all(), timezone.localdate()
    changes = {one.calibrated_on for one in calibrations}
    changes |= {
        one.valid_until + timedelta(days=1)
        for one in calibrations
        if one.valid_until and one.valid_until < today
    }
    times, faults = readings.order_by("observed_at").values_list("observed_at", flat=True), []
    when = times.first()
    while when:
        faults += instrument.calibration_faults(when)
        following = min((day for day in changes if day > timezone.localdate(when)), default=None)
        when = following and times.filter(Period(following, None).covers("observed_at")).first()
    return list(dict.fromkeys(faults))


def gauges_of(test: CreepTest) -> dict[Instrument, QuerySet[Reading]]:
    """Return the test's gauges, each with its live readings in order of time."""
    readings = test.readings.live().order_by("observed_at")
    gauges = Instrument.objects.filter(segments__test=test).distinct()
    return {gauge: readings.filter(segment__instrument=gauge) for gauge in gauges}


def sensors_of(room: Room, span: tuple[datetime, datetime]) -> dict[Instrument, QuerySet[ClimateReading]]:
    """Return the room's sensors, each with its readings in that period.

    The room's history says which sensor was used when. The first one counts from the beginning.
    """
    history = room.history.order_by("history_date").values_list("sensor", "history_date")
    named = dropwhile(lambda row: row[0] is None, history)
    changes = [next(rows) for _, rows in groupby(named, key=lambda row: row[0])]
    periods: dict[int, Q] = {}
    for change, following in zip_longest(changes, changes[1:]):
        since = span[0] if change == changes[0] else max(span[0], change[1])
        until = min(span[1], following[1]) if following else span[1]
        periods[change[0]] = periods.get(change[0], Q()) | Q(observed_at__range=(since, until))
    read = {one: room.climate.filter(periods[one.pk]) for one in Instrument.objects.filter(pk__in=periods)}
    return {sensor: readings for sensor, readings in read.items() if readings.exists()}
