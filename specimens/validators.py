"""Validators that models, forms and services share."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from specimens.standards import schedules

EARLIEST_YEAR, LATEST_YEAR = 1900, 2200
MAX_MAGNITUDE = 1e12
MIN_POSITIVE = 1e-9
MAX_DESCRIPTORS = 100
# The clocks of a tablet or a logger and of the server never agree exactly.
MAX_CLOCK_SKEW = timedelta(minutes=2)


def validate_finite(value: float) -> None:
    if not abs(value) <= MAX_MAGNITUDE:
        raise ValidationError("Enter an ordinary, finite number.")


def validate_positive(value: float) -> None:
    if value < MIN_POSITIVE:
        raise ValidationError("Enter a number above zero.")


def future_error(when: datetime, now: datetime | None = None) -> str:
    """Return the message for a time in the future, or else an empty text."""
    return "This time is in the future." if when > (now or timezone.now()) + MAX_CLOCK_SKEW else ""


def validate_not_future(when: datetime) -> None:
    if error := future_error(when):
        raise ValidationError(error)


def validate_descriptors(value: Any) -> None:
    def is_plain(item: Any) -> bool:
        if isinstance(item, str):
            return len(item) <= 200 and item.isprintable()
        return isinstance(item, int | float) and abs(item) < math.inf

    if not isinstance(value, dict) or not all(map(is_plain, [*value, *value.values()])):
        raise ValidationError('Give names with numbers or short texts, such as {"cell_size_mm": 0.4}.')
    if len(value) > MAX_DESCRIPTORS:
        raise ValidationError(f"Give at most {MAX_DESCRIPTORS} descriptors.")


def validate_schedule(text: str) -> None:
    with as_validation_error(ValueError):
        schedules.parse(text)


@contextmanager
def as_validation_error(expected: type[Exception], field: str = "") -> Iterator[None]:
    """Raise an error of the calculations or the table reader as Django's, with the same message."""
    try:
        yield
    except expected as error:
        raise ValidationError({field: str(error)} if field else str(error)) from error
