"""Formatting numbers and times for display."""

from collections.abc import Callable
from datetime import date, datetime, time
from functools import cache, lru_cache

import numpy as np
from django.utils import timezone
from django.utils.formats import date_format, time_format

NO_VALUE = "–"


def first_sentence(warning: str) -> str:
    """Return a warning's first sentence, which says what was found. The rest is advice for the staff."""
    first, stop, _ = warning.partition(". ")
    return first + stop.rstrip()


def shortened(sentences: list[str], most: int) -> list[str]:
    """Return the first few sentences, and one that counts the rest."""
    return sentences[:most] + [f"And {len(sentences) - most} more."] * (len(sentences) > most)


def millimetres(value: float | None) -> str:
    """Format a measured value with all its digits and at least two decimals. 0.026 is not rounded."""
    return NO_VALUE if value is None else np.format_float_positional(value + 0.0, min_digits=2)


def creep_value(deformation_mm: float | None, strain_pct: float | None) -> str:
    """Format a creep reading for a column that is headed mm."""
    return millimetres(deformation_mm) if strain_pct is None else f"{millimetres(strain_pct)} %"


def quantity_label(unit: str) -> str:
    """Name the quantity of a creep curve that has this unit."""
    return "Strain (%)" if unit == "%" else "Deformation (mm)"


def figure(value: float | None, decimals: int = 2) -> str:
    """Format a calculated value, rounded."""
    if value is None:
        return NO_VALUE
    return f"{value:z.{decimals}f}" if abs(value) < 1e6 else f"{value:.2e}"


def day(when: datetime) -> str:
    """Format the local date of a moment."""
    return _date_text(timezone.localdate(when))


@lru_cache(maxsize=1000)
def _date_text(local: date) -> str:
    return date_format(local)


def moment(when: datetime) -> str:
    """As Django's DATETIME_FORMAT, but quicker."""
    local = timezone.localtime(when)
    return f"{_date_text(local.date())}, {_time_text(local.hour, local.minute)}"


@cache
def _time_text(hour: int, minute: int) -> str:
    return time_format(time(hour, minute))


def date_or_moment(when: datetime | None) -> str:
    """Leave out a time of day that was never given."""
    if when is None:
        return NO_VALUE
    return day(when) if timezone.localtime(when).time() == time.min else moment(when)


def elapsed(days: float) -> str:
    if days < 1 / 24:
        return f"{round(days * 1440, 1):g} min"
    return f"{round(days * 24, 1):g} h" if days < 1 else f"{round(days, 1):g} d"


def readings_between(
    count: int, first: datetime, last: datetime, text: Callable[[datetime], str] = moment
) -> str:
    if count == 1:
        return f"1 reading of {text(first)}"
    return f"{count} readings from {text(first)} to {text(last)}"


def years(count: int) -> str:
    return f"{count} year{'' if count == 1 else 's'}"
