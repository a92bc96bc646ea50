"""Parses a column of dates and times, and asks about the order of day and month where it is ambiguous.

Cells with the same mask have the same format, and go to `pandas.to_datetime` together. ISO 8601 is parsed
in one call. pandas is many times slower on other formats, so their dates, times and offsets are parsed
apart: dates and offsets repeat, and a time alone is usually ISO 8601 again.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from specimens.tables.bad_cells import Cause
from specimens.tables.cell_types import masks_of
from specimens.tables.datetime_formats import MONTHS, ZONE_HOURS, match_datetime, strptime_format
from specimens.tables.errors import Ambiguous, quoted
from specimens.tables.timezones import MAX_OFFSET, to_utc

if TYPE_CHECKING:
    from specimens.tables.column import Column

DAY_START = "at the start of the day"
_ORDER_WORDS = {"dmy": "day-month-year", "mdy": "month-day-year", "ymd": "year-month-day"}
# These turn a day-first format, such as %d/%m/%y, into that of each order.
_REORDER = {"dmy": {}, "mdy": str.maketrans("dm", "md"), "ymd": str.maketrans("dyY", "ydd")}
_ISO_8601 = re.compile(r"9999-99-99[T ]99:99(:99(\.9{1,6})?)?(?P<offset>Z|[+-]99:?99)?")
_EXCEL_SERIAL = re.compile(r"99999(?:[.,]9+)?")
_CHUNK_ROWS = 50_000  # Only this many cells are held as Python strings at once.
_HOUR = np.timedelta64(1, "h")
_NO_DATE = np.datetime64("NaT", "us")
_NO_TIME = np.timedelta64("NaT", "us")


@dataclass
class ParsedDatetimes:
    utc: pd.DatetimeIndex
    description: str  # How they were understood, in words for the user.


def parse_datetimes(column: "Column", times: np.ndarray | None = None) -> ParsedDatetimes:
    """Empty cells become NaT. `times` holds the times of day, if they have a column of their own.

    An offset in the cell overrides `Column.time_zone`.
    """
    parts = _DatetimeParts(column.cells)
    order, dates = _choose_date_order(parts, column)
    local = dates + (parts.times if times is None else times)
    in_order = f" in {_ORDER_WORDS[order]} order" if parts.styles else ""
    column.reject_where(column.filled & np.isnat(local), f"{{}} is not a date{in_order}.", Cause.NOT_A_DATE)
    utc, naive = local - parts.offsets, ~np.isnat(local) & np.isnat(parts.offsets)
    zone = column.time_zone if naive.any() else UTC
    utc[naive] = to_utc(local[naive], zone, column.options, column.rows[naive], column.header)
    description = [
        _ORDER_WORDS[order] if parts.styles else "",
        "" if parts.has_times else DAY_START,
        f"in {zone}" if naive.any() else "each with its own offset",
    ]
    return ParsedDatetimes(pd.DatetimeIndex(utc, tz=UTC), ", ".join(filter(None, description)))


class _DatetimeParts:
    """The date, time of day and UTC offset of each cell. An invalid date or time, or no offset, is NaT."""

    def __init__(self, cells: np.ndarray) -> None:
        self._dates = np.full(len(cells), _NO_DATE)
        # For each mask of unknown order: its positions, its factorized dates and their day-first format.
        self._unordered: list[tuple[np.ndarray, np.ndarray, np.ndarray, str]] = []
        self.times = np.zeros(len(cells), "m8[us]")
        self.offsets = np.full(len(cells), _NO_TIME)
        self.styles: set[str] = set()  # How the dates of unknown order end: `/99` or `.9999`.
        self.has_times = False
        for mask, at, texts in _group_by_mask(cells):
            iso = _ISO_8601.fullmatch(mask)
            if iso and not np.isnat(parsed := _to_datetime(texts, "ISO8601")).any():
                self._add_datetimes(at, parsed)
                self.offsets[at] = 0 if iso["offset"] else _NO_TIME  # pandas has applied any offset.
                self.has_times = True
            elif _EXCEL_SERIAL.fullmatch(mask):
                self._add_datetimes(at, _parse_excel_serials(texts))
            elif match := match_datetime(mask):
                self._add_dates(match, at, texts := texts.astype(f"U{len(mask)}"))  # These slice quickly.
                if match["time"]:
                    self._add_times(match, at, texts)

    def dates(self, order: str) -> np.ndarray:
        dates = self._dates.copy()
        for at, codes, distinct, day_first in self._unordered:
            dates[at] = _to_datetime(distinct, day_first.translate(_REORDER[order]))[codes]
        return dates

    def _add_dates(self, match: re.Match[str], at: np.ndarray, texts: np.ndarray) -> None:
        (start, end), rest = match.span("date"), match.end("after_date")  # C's ctime has the year at the end.
        dates = np.strings.slice(texts, start, end) + np.strings.slice(texts, rest, None)
        is_new = np.append(True, dates[1:] != dates[:-1])  # A logger writes one date many times in a row.
        codes, distinct = pd.factorize(dates[is_new].astype(object))
        codes = codes[is_new.cumsum() - 1]
        date_format = strptime_format(match, start, end) + strptime_format(match, rest)
        if separator := match.groupdict().get("separator"):
            self.styles.add(separator + (match["year_Y"] or match["year_y"]))
            self._unordered.append((at, codes, distinct, date_format))
            return
        if month := match.groupdict().get("month"):  # %B knows only the names of one language.
            distinct, date_format = f"{MONTHS[month]} " + distinct, f"%m {date_format}"
        self._dates[at] = _to_datetime(distinct, date_format)[codes]

    def _add_times(self, match: re.Match[str], at: np.ndarray, texts: np.ndarray) -> None:
        times = _parse_clock(match, "time", texts)
        if match["am_pm"]:
            times = np.where(times < 13 * _HOUR, times % (12 * _HOUR), _NO_TIME)
            times += 12 * _HOUR * (match["am_pm"] == "p")
        if match["offset"]:
            offsets = _parse_clock(match, "offset", texts)
            times = np.where(offsets <= np.timedelta64(MAX_OFFSET), times, _NO_TIME)
            self.offsets[at] = -offsets if match["sign"] == "-" else offsets
        elif match["zone"]:
            self.offsets[at] = ZONE_HOURS[match["zone"]] * _HOUR
        self.times[at], self.has_times = times, True

    def _add_datetimes(self, at: np.ndarray, datetimes: np.ndarray) -> None:
        self._dates[at] = dates = datetimes.astype("M8[D]")
        self.times[at] = datetimes - dates
        self.has_times |= bool(self.times[at].any())


def _parse_excel_serials(texts: np.ndarray) -> np.ndarray:
    """A spreadsheet counts days from 30 December 1899. Those of 1954 to 2119 are accepted."""
    days = np.array([float(text.replace(",", ".")) for text in texts])
    days[(days <= 20_000) | (days >= 80_000)] = np.nan
    return np.datetime64("1899-12-30") + np.round(days * 86400).astype("m8[s]")


def _group_by_mask(cells: np.ndarray) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yields a mask, the positions of cells that have it, and those cells."""
    for start in range(0, len(cells), _CHUNK_ROWS):
        texts = cells[start : start + _CHUNK_ROWS].astype(object)
        codes, masks = pd.factorize(np.array(masks_of(texts.tolist()), object))
        groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        yield from ((mask, at + start, texts[at]) for mask, at in zip(masks, groups, strict=True))


def _to_datetime(texts: np.ndarray, strptime: str) -> np.ndarray:
    """An invalid text gives NaT, and so does a year that can only be a typing error."""
    parsed = pd.to_datetime(texts, format=strptime, errors="coerce", utc=True, cache=False).to_numpy("M8[us]")
    return np.where((parsed >= np.datetime64("1901")) & (parsed < np.datetime64("2200")), parsed, _NO_DATE)


def _parse_clock(match: re.Match[str], group: str, texts: np.ndarray) -> np.ndarray:
    """Parses the hours, minutes and seconds that stand in a group of the mask, as timedeltas."""
    start, end = match.span(group)
    prefix = "1970-01-01 " if len(match[f"{group}_H"]) == 2 else "1970-01-01 0"  # 130 is 01:30, not 13:00.
    time_format = f"%Y-%m-%d {strptime_format(match, start, end)}"
    clocks = prefix + np.strings.slice(texts, start, end)
    times = _to_datetime(clocks.astype(object), time_format) - np.datetime64("1970-01-01")
    if group == "time" and (tens := match.start("time_S")) > 0:  # %S would take 61 for a minute and a second.
        times[np.strings.startswith(texts, "6", tens)] = _NO_TIME
    for i in np.flatnonzero(np.isnat(times)):
        if re.fullmatch(r"24[0\D]*", texts[i][start:end]):  # Some loggers end the day at 24:00.
            times[i] = 24 * _HOUR
    return times


def _choose_date_order(parts: _DatetimeParts, column: "Column") -> tuple[str, np.ndarray]:
    """Returns the order that fits most cells, with its dates. Asks if two fit all, and give other dates."""
    if (given := column.options.date_order) or not parts.styles:
        return given or "dmy", parts.dates(given or "dmy")
    # 24/03/04 for 2024 is too rare to hold up every American logger's file with a question.
    may_be_year_first = "-99" in parts.styles and parts.styles <= {"-99", "/99"}
    dates = {order: parts.dates(order) for order in _ORDER_WORDS if order != "ymd" or may_be_year_first}
    failures = {order: np.isnat(dates[order]).sum() for order in dates}
    best, *rivals = [order for order in dates if failures[order] == min(failures.values())]
    # Invalid cells are an error, and come before any question, unless they are to be left out.
    has_invalid_cells = failures[best] > (~column.filled).sum() and column.report is None
    has_dots = parts.styles <= {".99", ".9999"}  # Nobody writes the month first with dots.
    for rival in [] if has_invalid_cells or has_dots else rivals:
        if len(differing := np.flatnonzero((dates[best] != dates[rival]) & ~np.isnat(dates[best]))):
            cell, row = column.cells[differing[0]], column.rows[differing[0]]
            question = f"Is {quoted(cell)} {_ORDER_WORDS[best]} or {_ORDER_WORDS[rival]}?"
            raise Ambiguous(question, option="date_order", choices=[best, *rivals]).at(row, column.header)
    return best, dates[best]
