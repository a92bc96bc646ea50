"""Parses time zones, and converts local times to UTC across the changes of daylight saving time (DST)."""

import re
from datetime import UTC, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.options import CHOICES, Options

MAX_OFFSET = timedelta(hours=14)
_OFFSET = re.compile(r"(?<![a-z])(?:utc|gmt) ?(?:([+-])(\d\d?)(?::?(\d\d))?)?(?![a-z])", re.IGNORECASE)


def find_utc_offset(text: str) -> tzinfo | None:
    """Returns the fixed offset in a text such as `Date Time, GMT-04:00`, if there is one."""
    if not (found := _OFFSET.search(text)):
        return None
    offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
    if offset > MAX_OFFSET:
        raise TableError(f"{quoted(found[0])} is not a time zone.")
    return timezone(-offset if found[1] == "-" else offset)


def parse_time_zone(name: str) -> tzinfo:
    """Accepts a name such as `Europe/Berlin`, or a fixed offset such as `UTC+01:00`."""
    if _OFFSET.fullmatch(name):
        return find_utc_offset(name) or UTC
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise TableError(f"{quoted(name)} is not a time zone such as Europe/Berlin or UTC+01:00.") from None


def to_utc(times: np.ndarray, zone: tzinfo, options: Options, rows: np.ndarray, header: str) -> np.ndarray:
    """Asks about a time that the clocks skipped, and about a repeated one unless the options settle it."""
    local, repeated_time = pd.DatetimeIndex(times), options.repeated_time

    def localize(ambiguous: np.ndarray | str) -> np.ndarray:
        return local.tz_localize(zone, ambiguous=ambiguous, nonexistent="NaT").tz_convert(None).to_numpy()

    if not np.isnat(utc := localize("NaT")).any():
        return utc
    summer, winter = (localize(np.full(len(local), is_dst)) for is_dst in (True, False))
    first, second = np.minimum(summer, winter), np.maximum(summer, winter)
    if len(skipped := np.flatnonzero(np.isnat(first))):
        time = local[skipped[0]].to_pydatetime()
        offsets = [zone.utcoffset(time + timedelta(days=days)) for days in (-1, 1)]
        raise Ambiguous(
            f"The clocks in {zone} skipped {time:%Y-%m-%d %H:%M}. Correct it, or say which fixed offset "
            "the whole file keeps to.",
            option="time_zone",
            choices=[str(timezone(offset or timedelta())) for offset in offsets],
        ).at(rows[skipped[0]], header)
    repeated = np.flatnonzero(first != second)
    if repeated_time in ("first", "second"):
        return second if repeated_time == "second" else first
    if repeated_time is None:
        raise Ambiguous(
            f"{local[repeated[0]]:%Y-%m-%d %H:%M} came twice in {zone}, as the clocks went back. "
            "Is it the first, the second, or do the rows run through both in order?",
            option="repeated_time",
            choices=CHOICES["repeated_time"],
        ).at(rows[repeated[0]], header)
    try:
        return localize("infer")
    except ValueError:
        message = "The order of the rows does not show when the clocks went back."
        raise TableError(message, row=int(rows[repeated[0]]), column=header) from None
