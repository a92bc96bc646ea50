"""Dates and times in their usual spellings.

Cells are grouped by shape (`21.06.2016` is `99.99.9999`). A shape is parsed once, and says at which
positions the year, the month and so on stand; a million cells are then read as arrays of digits.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from specimens.tables.errors import Ambiguous, Problem, TableError, quoted
from specimens.tables.options import CHOICES, Options

_MONTHS = {
    name: number
    for number, names in enumerate(
        [
            "jan january januar janv janvier",
            "feb february februar févr février",
            "mar march mär märz mrz mars",
            "apr april avr avril",
            "may mai",
            "jun june juni juin",
            "jul july juli juil juillet",
            "aug august août",
            "sep sept september septembre",
            "oct october okt oktober octobre",
            "nov november novembre",
            "dec december dez dezember déc décembre",
        ],
        start=1,
    )
    for name in names.split()
}
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "mez": 1, "cest": 2, "mesz": 2, "kst": 9, "jst": 9}
_MONTH = f"(?P<month_name>{'|'.join(_MONTHS)})"
_DAY = r"(?P<day>99?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>9999|99)"
_TIME = (
    r"(?:(?:t|,? +| at |[-_])(?P<hour>99?)[:.h]?(?P<minute>99)"
    r"(?:[:.]?(?P<second>99)(?:[.,:](?P<fraction>9+))?)?"
    rf" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>{'|'.join(_ZONE_HOURS)})?"
    r" ?(?:(?P<sign>[+-])(?P<zone_hour>99?)(?::?(?P<zone_minute>99))?)?)?"
)
_SPELLINGS = [
    re.compile(r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?" + date + _TIME)
    for date in (
        r"(?P<year>9999)[-/.] ?(?P<month>99?)[-/.] ?(?P<day>99?)\.?",
        r"(?P<year>9999)(?P<month>99)(?P<day>99)",
        rf"(?P<day>99?)(?P<mark>[-/.]) ?(?P<month>99?)(?P=mark) ?{_YEAR}",
        rf"{_DAY}[-/. ]*{_MONTH}[-/., ]*{_YEAR}",
        rf"{_MONTH}[-/. ]+{_DAY}[-/, ]+{_YEAR}",
        rf"(?P<year>9999)[-/ ]{_MONTH}[-/ ]{_DAY}",
    )
] + [re.compile(rf"[a-z]{{3}} {_MONTH} +{_DAY}{_TIME} (?P<year>9999)")]
_TO_SHAPE = str.maketrans("012345678\u00a0\u202f", "999999999  ")
_EXCEL_DAY = re.compile(r"99999(?:[.,]9+)?")
_EXCEL_EPOCH = np.datetime64("1899-12-30", "us")
_OFFSET = re.compile(r"(?<![a-z])(?:utc|gmt) ?(?:([+-])(\d\d?)(?::?(\d\d))?)?(?![a-z])", re.IGNORECASE)
DAY_START = "at the start of the day"
_CHUNK = 50_000
_NO_OFFSET = -9999
_NO_TIME = np.datetime64("NaT", "us")


def shapes_of(cells: list[str]) -> list[str]:
    return "\0".join(cells).translate(_TO_SHAPE).split("\0")


@lru_cache(maxsize=4096)
def date_spelling(shape: str) -> re.Match[str] | None:
    if len(shape) > 60:
        return None
    return next(filter(None, (spelling.fullmatch(shape.lower()) for spelling in _SPELLINGS)), None)


def zone_in(text: str) -> tzinfo | None:
    """The fixed offset in the likes of `Date Time, GMT-04:00`."""
    if not (found := _OFFSET.search(text)):
        return None
    offset = timedelta(hours=int(found[2] or 0), minutes=int(found[3] or 0))
    if offset > timedelta(hours=14):
        raise TableError(f"{quoted(found[0])} is not a time zone.")
    return timezone(-offset if found[1] == "-" else offset)


def zone_named(name: str) -> tzinfo:
    if _OFFSET.fullmatch(name):
        return zone_in(name) or UTC
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise TableError(f"{quoted(name)} is not a time zone such as Europe/Berlin or UTC+01:00.") from None


@dataclass
class Moments:
    utc: pd.DatetimeIndex
    understood: str


class _Fields:
    """The parts of each cell. Where `open_order` is set, day, month and year are merely as they stood."""

    def __init__(self, cells: np.ndarray) -> None:
        self.day, self.month, self.year = np.zeros((3, len(cells)), np.int16)
        self.clock_us = np.zeros(len(cells), np.int64)
        self.offset_min = np.full(len(cells), _NO_OFFSET, np.int16)
        self.open_order = np.zeros(len(cells), bool)
        self.marks: set[str] = set()
        self.has_clock = False
        for shape, at, texts in _by_shape(cells):
            if _EXCEL_DAY.fullmatch(shape):
                self._take_excel_days(at, texts)
            elif spelling := date_spelling(shape):
                self._take(spelling, at, texts)

    def _take(self, spelling: re.Match[str], at: np.ndarray, texts: np.ndarray) -> None:
        digits = texts.astype(f"U{len(spelling.string)}").view(np.int32).reshape(len(at), -1) - ord("0")
        parts = spelling.groupdict()

        def number(name: str) -> np.ndarray:
            start, end = spelling.span(name) if parts.get(name) else (0, 0)
            end = min(end, start + 6)
            return digits[:, start:end] @ 10 ** np.arange(end - start)[::-1]

        self.day[at], self.year[at] = number("day"), number("year")
        self.month[at] = _MONTHS.get(parts.get("month_name", "")) or number("month")
        hour, minute, second = number("hour"), number("minute"), number("second")
        sound = (minute < 60) & (second < 60) & ((hour < 24) | ((hour == 24) & (minute + second == 0)))
        sound &= (number("year") > 1900) | (len(parts["year"]) == 2)
        if parts["half"]:
            sound &= hour <= 12
            hour = hour % 12 + 12 * (parts["half"] == "p")
        fraction_us = number("fraction") * 10 ** max(0, 6 - len(parts["fraction"] or ""))
        self.clock_us[at] = ((hour * 60 + minute) * 60 + second) * 10**6 + fraction_us
        if parts["sign"]:
            minutes = number("zone_hour") * 60 + number("zone_minute")
            sound &= minutes <= 14 * 60
            self.offset_min[at] = -minutes if parts["sign"] == "-" else minutes
        elif parts["zone"]:
            self.offset_min[at] = _ZONE_HOURS[parts["zone"]] * 60
        if mark := parts.get("mark"):
            self.open_order[at] = True
            self.marks.add(mark + parts["year"])
        self.month[at[~sound]] = 0
        self.has_clock |= bool(parts["hour"])

    def _take_excel_days(self, at: np.ndarray, texts: np.ndarray) -> None:
        days = np.array([float(text.replace(",", ".")) for text in texts])
        moments = pd.DatetimeIndex(_EXCEL_EPOCH + np.round(days * 86400).astype("m8[s]"))
        self.day[at], self.year[at] = moments.day, moments.year
        self.month[at] = np.where((days > 20_000) & (days < 80_000), moments.month, 0)
        self.clock_us[at] = (moments - moments.normalize()).to_numpy("m8[us]").astype(np.int64)
        self.has_clock |= bool(self.clock_us[at].any())

    def on_the_wall(self, order: str) -> np.ndarray:
        """The time that the clock showed, or NaT where there is no such date."""
        day, month, year = self.day, self.month, self.year
        if order == "mdy":
            day, month = np.where(self.open_order, month, day), np.where(self.open_order, day, month)
        elif order == "ymd":
            day, year = np.where(self.open_order, year, day), np.where(self.open_order, day, year)
        year = year + np.select([year < 70, year < 100], [2000, 1900], 0)
        months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
        dates = months.astype("M8[D]") + (day - 1).astype("m8[D]")
        sound = (month >= 1) & (month <= 12) & (year > 1900) & (year < 2200)
        sound &= dates.astype("M8[M]") == months
        return np.where(sound, dates + self.clock_us.astype("m8[us]"), _NO_TIME)


def _by_shape(cells: np.ndarray) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for start in range(0, len(cells), _CHUNK):
        texts = cells[start : start + _CHUNK].astype(object)
        codes, shapes = pd.factorize(np.array(shapes_of(texts.tolist()), object))
        groups = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
        for shape, at in zip(shapes, groups, strict=True):
            yield shape, at + start, texts[at]


def read_moments(
    cells: np.ndarray, rows: np.ndarray, header: str, options: Options, clock_us: np.ndarray | None = None
) -> Moments:
    """Empty cells become NaT. A zone in the cell outranks one in the header, and that the lab's."""
    fields = _Fields(cells)
    if clock_us is not None:
        fields.clock_us = clock_us
    order, wall = _settle_order(fields, cells, rows, header, options)
    if len(bad := np.flatnonzero(np.isnat(wall) & (cells != ""))):
        kind = f"a date in {_ORDER_WORDS[order]} order" if fields.marks else "a date"
        problems = (Problem(f"{quoted(cells[i])} is not {kind}.", int(rows[i]), header) for i in bad)
        raise TableError(problems, count=len(bad))
    utc = wall - fields.offset_min.astype("m8[m]")
    local = np.flatnonzero((fields.offset_min == _NO_OFFSET) & ~np.isnat(wall))
    zone = zone_in(header) or zone_named(options.time_zone)
    utc[local] = _to_utc(wall[local], zone, rows[local], header, options)
    understood = [
        _ORDER_WORDS[order] if fields.marks else "",
        "" if fields.has_clock else DAY_START,
        f"in {zone}" if len(local) else "each with its own offset",
    ]
    return Moments(pd.DatetimeIndex(utc, tz=UTC), ", ".join(filter(None, understood)))


_ORDER_WORDS = {"dmy": "day-month-year", "mdy": "month-day-year", "ymd": "year-month-day"}


def _settle_order(
    fields: _Fields, cells: np.ndarray, rows: np.ndarray, header: str, options: Options
) -> tuple[str, np.ndarray]:
    if options.date_order or not fields.marks:
        order = options.date_order or "dmy"
        return order, fields.on_the_wall(order)
    orders = ["dmy", "mdy", "ymd"] if fields.marks <= {"-99", "/99"} else ["dmy", "mdy"]
    if fields.marks == {"/99"}:  # 24/03/04 for 2024 is too rare to hold up every American logger's file.
        orders.pop()
    walls = {order: fields.on_the_wall(order) for order in orders}
    failures = {order: np.isnat(wall).sum() for order, wall in walls.items()}
    best, *rivals = [order for order in orders if failures[order] == min(failures.values())]
    if failures[best] > (cells == "").sum():  # No order fits them all: that is a fault, not a question.
        return best, walls[best]
    if best == "dmy" and fields.marks <= {".99", ".9999"}:  # Nobody writes the month first with dots.
        return best, walls[best]
    for rival in rivals:
        if len(differing := np.flatnonzero((walls[best] != walls[rival]) & ~np.isnat(walls[best]))):
            raise Ambiguous(
                f"Is {quoted(cells[differing[0]])} {_ORDER_WORDS[best]} or {_ORDER_WORDS[rival]}?",
                option="date_order",
                choices=[best, *rivals],
                row=int(rows[differing[0]]),
                column=header,
            )
    return best, walls[best]


def _to_utc(wall: np.ndarray, zone: tzinfo, rows: np.ndarray, header: str, options: Options) -> np.ndarray:
    clock = pd.DatetimeIndex(wall)
    summer, winter = (
        clock.tz_localize(zone, ambiguous=np.full(len(wall), dst), nonexistent="NaT")
        .tz_convert(None)
        .to_numpy()
        for dst in (True, False)
    )
    first, second = np.minimum(summer, winter), np.maximum(summer, winter)
    if len(skipped := np.flatnonzero(np.isnat(first))):
        moment = clock[skipped[0]]
        around = [(moment + timedelta(days=days)).to_pydatetime().replace(tzinfo=zone) for days in (-1, 1)]
        raise Ambiguous(
            f"The clocks in {zone} skipped {moment:%Y-%m-%d %H:%M}. Correct it, or say which fixed offset "
            "the whole file keeps to.",
            option="time_zone",
            choices=[str(timezone(day.utcoffset() or timedelta())) for day in around],
            row=int(rows[skipped[0]]),
            column=header,
        )
    repeated = np.flatnonzero(first != second)
    if not len(repeated) or options.repeated_time == "first":
        return first
    if options.repeated_time == "second":
        return second
    if options.repeated_time == "in-order":
        try:
            return clock.tz_localize(zone, ambiguous="infer").tz_convert(None).to_numpy()
        except ValueError:
            raise TableError(
                "The order of the rows does not show when the clocks went back.",
                row=int(rows[repeated[0]]),
                column=header,
            ) from None
    raise Ambiguous(
        f"{clock[repeated[0]]:%Y-%m-%d %H:%M} came twice in {zone}, as the clocks went back. "
        "Is it the first, the second, or do the rows run through both in order?",
        option="repeated_time",
        choices=CHOICES["repeated_time"],
        row=int(rows[repeated[0]]),
        column=header,
    )
