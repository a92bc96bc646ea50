"""Loading a test's creep curve, and checking a new reading for plausibility against it."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from numpy.typing import NDArray

from specimens.formatting import millimetres
from specimens.models.creep import CreepTest
from specimens.models.creep_methods import CreepMethod
from specimens.models.readings import DECIMALS, EpochSeconds, Reading
from specimens.standards import findley, plausibility

Floats = NDArray[np.float64]


def curve_of(test: CreepTest) -> tuple[Floats, Floats]:
    """Return the days under load and the values of all live readings, in the test's unit and by time."""
    return curves_of([test])[test] if test.is_started else (np.empty(0), np.empty(0))


def curves_of(tests: Sequence[CreepTest]) -> dict[CreepTest, tuple[Floats, Floats]]:
    """Return the `curve_of` each of these started tests, in one query."""
    if not tests:
        return {}
    rows = Reading.objects.filter(test__in=tests).live().with_deformation().order_by("test_id", "observed_at")
    query = rows.values_list("test", EpochSeconds("observed_at"), "deformation").query
    with connection.cursor() as cursor:  # Straight into the array, with no list of a logger's rows between.
        cursor.execute(*query.sql_with_params())
        ids, seconds, deformation_mm = np.fromiter(cursor, np.dtype((float, 3))).T
    curves = {}
    for test in tests:
        own = slice(*np.searchsorted(ids, [test.pk, test.pk + 1]))
        # SQLite gives milliseconds; rounding on both databases makes them agree, and whole days whole.
        days = np.round(seconds[own] - test.origin.timestamp(), 2) / 86400
        curves[test] = days, deformation_mm[own].round(DECIMALS)
    return curves


def under_constant_load(test: CreepTest, days: Floats) -> NDArray[np.bool_]:
    """Return a mask of the readings that may enter fits and training."""
    return days <= ((test.hours_at(test.constant_until) + 1e-5) / 24 if test.constant_until else np.inf)


def x0_of(test: CreepTest, days: Floats, deformation_mm: Floats) -> float | None:
    given = test.in_unit(test.x0_mm)
    return findley.x0_from(days * 24, deformation_mm) if given is None else given


def division_of(test: CreepTest, method: CreepMethod) -> float:
    """Return the gauge's division in the test's unit. With no thickness, its number is taken as per cent."""
    return test.in_unit(method.gauge_division_mm) or method.gauge_division_mm


def rules_of(test: CreepTest, method: CreepMethod) -> findley.Rules:
    return replace(method.rules, gauge_division_mm=division_of(test, method), unit=test.unit)


def direction_error(test: CreepTest, first_mm: float, unit: str = "mm") -> str:
    """Return an error if the first deformation is negative beyond gauge noise, or else an empty text."""
    if first_mm >= -2 * division_of(test, test.method):
        return ""
    return (
        f"That is a deformation of {millimetres(first_mm)} {unit}. "
        "Check whether the gauge counts up or down, and what it showed unloaded."
    )


def warning_for(test: CreepTest, observed_at: datetime, deformation_mm: float, unit: str = "mm") -> str:
    """Return a warning if a value does not fit the specimen's curve, or else an empty text."""
    readings = test.readings.live().select_related("segment").order_by("observed_at")
    if not readings.filter(observed_at__lt=observed_at).exists() and (
        error := direction_error(test, deformation_mm, unit)
    ):
        return error
    return _warning_from_earlier(test, readings, observed_at, deformation_mm) or _warning_from_next(
        test, readings.filter(observed_at__gt=observed_at).first(), deformation_mm
    )


def _warning_from_next(test: CreepTest, following: Reading | None, deformation_mm: float) -> str:
    """Compare a corrected or late value with the reading that follows it."""
    if following is None or following.phase:
        return ""
    pair_mm = [deformation_mm, following.curve_value]
    if not plausibility.falls(pair_mm, division_of(test, test.method)).any():
        return ""
    new, later = millimetres(deformation_mm), millimetres(following.curve_value)
    return (
        f"A deformation of {new} {following.unit} is more than the next reading's {later} {following.unit}."
    )


def _warning_from_earlier(
    test: CreepTest, readings: QuerySet[Reading], observed_at: datetime, deformation_mm: float
) -> str:
    last = readings.filter(observed_at__lt=observed_at).last()
    if last is None:
        return ""
    if test.constant_until and observed_at > test.constant_until:
        return _warning_after_load_change(test, observed_at, deformation_mm, last)
    halfway = test.moment_at(test.hours_at(last.observed_at) / 2)
    earlier = readings.filter(observed_at__lte=halfway).last() or readings[0]
    expected = plausibility.expected(
        [test.hours_at(reading.observed_at) for reading in (earlier, last)],
        [earlier.curve_value, last.curve_value],
        test.hours_at(observed_at),
        division_of(test, test.method),
    )
    if expected is None or expected[0] <= deformation_mm <= expected[1]:
        return ""
    change = "less than" if deformation_mm < expected[0] else "an unusual rise from"
    return _compared(deformation_mm, change, last)


def _warning_after_load_change(test: CreepTest, when: datetime, deformation_mm: float, last: Reading) -> str:
    """Check a value after the constant load, where no trend applies.

    A recovering specimen should not compress further, and a loaded one should not jump.
    """
    step_mm = deformation_mm - last.curve_value
    noise_mm = plausibility.RISE_DIVISIONS * division_of(test, test.method)
    if test.unloaded_at and when > test.unloaded_at:
        odd = step_mm > noise_mm or deformation_mm < -noise_mm
        return _compared(deformation_mm, "no likely recovery from", last) if odd else ""
    changed = test.events.filter(
        undone=False, kind="load_change", happened_at__range=(last.observed_at, when)
    )
    leaps = abs(step_mm) > plausibility.FIRST_RISE_SHARE * abs(last.curve_value) + noise_mm
    odd = leaps and test.state != CreepTest.State.COLLAPSED and not changed.exists()
    return _compared(deformation_mm, "far from", last) if odd else ""


def _compared(deformation_mm: float, change: str, last: Reading) -> str:
    new, old = millimetres(deformation_mm), millimetres(last.curve_value)
    return f"A deformation of {new} {last.unit} is {change} the last {old} {last.unit}."
