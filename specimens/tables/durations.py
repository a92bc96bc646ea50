"""Parses a time of day such as `15:10`, and a duration such as `36:30:00`. Both are returned in seconds."""

import re

from specimens.tables.errors import Ambiguous, TableError, quoted

CLOCK = re.compile(
    r"(\d{1,6}):(\d\d?)(?::(\d\d?(?:[.,]\d{1,20})?))?[ \xa0\u202f]?(?:([ap])\.?m\.?)?", re.I | re.ASCII
)
# The units that tell whether `36:30` starts with hours or with minutes.
_STARTS_WITH_MINUTES = {"h": False, "hh:mm": False, "h:mm": False, "min": True, "mm:ss": True}


def parse_time_of_day(cell: str) -> float:
    if (clock := CLOCK.fullmatch(cell)) and (seconds := _seconds(clock)) is not None:
        if not clock[4] and seconds < 24 * 3600:  # In a column of its own, 24:00 may be a time since loading.
            return seconds
        if clock[4] and seconds < 13 * 3600:
            return seconds % (12 * 3600) + 12 * 3600 * (clock[4].lower() == "p")
    raise TableError(f"{quoted(cell)} is not a time of day such as 15:10.")


def parse_duration(cell: str, header: str, unit: str | None) -> float:
    if not (clock := CLOCK.fullmatch(cell)) or clock[4] or (seconds := _seconds(clock)) is None:
        raise TableError(f"{quoted(cell)} is not a duration such as 36:30:00.")
    if clock[3]:
        return seconds
    if unit not in _STARTS_WITH_MINUTES:
        question = f"Does {quoted(cell)} start with hours or with minutes?"
        raise Ambiguous(question, option="units", subject=header, choices=["h", "min"])
    return seconds / 60 if _STARTS_WITH_MINUTES[unit] else seconds


def _seconds(clock: re.Match[str]) -> float | None:
    minutes, seconds = int(clock[2]), float((clock[3] or "0").replace(",", "."))
    return int(clock[1]) * 3600 + minutes * 60 + seconds if minutes < 60 and seconds < 60 else None
