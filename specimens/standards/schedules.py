"""When a creep test is to be read. A schedule is a rising tuple of hours after loading."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import count, takewhile

from specimens.standards.findley import HOURS_PER_YEAR, Rules
from specimens.tables.units import find_time_unit, parse_unit

MAX_TIMES = 1000
MAX_YEARS = 100

# After day 90, about ten readings to a tenfold of time, placed so that one falls on each of the days
# (122, 304, 608) from which 10, 25 and 50 years may be declared.
_STANDARD_DAYS = (1, 2, 4, 7, 9, 11, 14, 18, 24, 32, 42, 53, 65, 80, 90, 122, 153, 193, 242)
_LATE_DAYS = tuple(round(304 * 2 ** (step / 3)) for step in range(13))

STANDARD = (1 / 60, 0.1, 1.0, 5.0, *(24.0 * day for day in _STANDARD_DAYS + _LATE_DAYS))
KOO = (1 / 60, 1 / 6, 0.5, 1.0, 5.0, 10.0, *(24.0 * day for day in (1, 2, *range(3, 31, 3), 40)))


def parse(text: str) -> tuple[float, ...]:
    """Read a lab's own schedule, such as "1 min, 1 h, 1, 2, 7 d". A bare number takes the next unit."""
    if unclear := re.search(r"\d,\d", text):
        raise ValueError(
            f"“{unclear[0]}” could be one time or two. Write 1.5 for a fraction, 1, 5 for a list."
        )
    items = [item.strip() for item in re.split(r"[,;\n]", text.lower().rstrip(".… \r\n")) if item.strip()]
    if not 0 < len(items) <= MAX_TIMES:
        raise ValueError(f"Give 1 to {MAX_TIMES} times after loading, such as: 1 min, 1 h, 2 d.")
    hours, unit = set(), None
    for item in reversed(items):
        match = re.fullmatch(r"(\d+(?:\.\d+)?|\.\d+)\s*([a-z]*)", item)
        if not match or not (unit := find_time_unit(match[2]) if match[2] else unit):
            raise ValueError(f"“{item}” is not a time. Write a number and one of s, min, h, d, weeks, years.")
        hour = float(match[1]) * (unit.size / parse_unit("h").size)
        if not 0 < hour <= MAX_YEARS * HOURS_PER_YEAR:
            raise ValueError(f"“{item}” must be after loading, and within {MAX_YEARS} years.")
        hours.add(hour)
    return tuple(sorted(hours))


def times(schedule: Sequence[float], until_hours: float) -> list[float]:
    """Return the scheduled times up to `until_hours`, continuing after the schedule's end."""
    return list(takewhile(lambda hour: hour <= until_hours, _extended(schedule)))


def next_due_hours(
    schedule: Sequence[float],
    last_read_hours: float | None,
    early_tolerance_hours: float = Rules.early_tolerance_hours,
) -> float:
    """Return the first scheduled time that no reading covers.

    A late reading covers every time before it, and moves none after it. An early reading covers a time if it
    is within the tolerance, and nearer to that time than to the one before.
    """
    if last_read_hours is None:
        return schedule[0]
    previous, upcoming = 0.0, _extended(schedule)
    while last_read_hours >= (due := next(upcoming)) - min(early_tolerance_hours, (due - previous) / 2):
        previous = due
    return due


def _extended(schedule: Sequence[float]) -> Iterator[float]:
    """Yield the schedule, and then repeat its last interval, in whole days to keep the time of day."""
    yield from schedule
    last_interval = schedule[-1] - (schedule[-2] if len(schedule) > 1 else 0)
    step = 24 * max(1, math.floor(last_interval / 24 + 0.5))
    yield from count(schedule[-1] + step, step)
