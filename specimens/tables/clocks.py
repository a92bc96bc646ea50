"""`15:10` as a time of day, and `36:30:00` as a duration; both in seconds."""

import re

from specimens.tables.errors import Ambiguous, TableError, quoted

CLOCK = re.compile(r"(\d{1,6}):(\d\d?)(?::(\d\d?(?:[.,]\d{1,20})?))? ?([ap]m)?", re.I | re.ASCII)
_FIRST_PART_SECONDS = {"h": 3600, "hh:mm": 3600, "h:mm": 3600, "min": 60, "mm:ss": 60}


def _parts(cell: str) -> tuple[int, int, float | None, str] | None:
    if not (clock := CLOCK.fullmatch(cell)):
        return None
    seconds = float(clock[3].replace(",", ".")) if clock[3] else None
    sound = int(clock[2]) < 60 and (seconds or 0) < 60
    return (int(clock[1]), int(clock[2]), seconds, (clock[4] or "").lower()) if sound else None


def time_of_day(cell: str) -> float:
    if parts := _parts(cell):
        hour, minute, second, half = parts
        if hour <= (12 if half else 23):
            hour = hour % 12 + 12 * (half == "pm") if half else hour
            return hour * 3600 + minute * 60 + (second or 0)
    raise TableError(f"{quoted(cell)} is not a time of day such as 15:10.")


def duration(cell: str, header: str, unit: str | None) -> float:
    parts = _parts(cell)
    if not parts or parts[3]:
        raise TableError(f"{quoted(cell)} is not a duration such as 36:30:00.")
    first, second, third, _ = parts
    if third is not None:
        return first * 3600 + second * 60 + third
    if unit not in _FIRST_PART_SECONDS:
        question = f"Does {quoted(cell)} start with hours or with minutes?"
        raise Ambiguous(question, option="units", subject=header, choices=["h", "min"])
    return (first + second / 60) * _FIRST_PART_SECONDS[unit]
