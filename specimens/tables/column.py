"""One column of a table, which parses and validates its cells as text, numbers, durations or datetimes."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from functools import cache, cached_property
from itertools import repeat

import numpy as np
import pandas as pd

from specimens.tables.bad_cells import BadCell, Cause, CellReport, Remark, cause_of, split_remark
from specimens.tables.cell_types import NUMBER_WITH_UNIT, CellType
from specimens.tables.datetimes import ParsedDatetimes, parse_datetimes
from specimens.tables.durations import parse_duration, parse_time_of_day
from specimens.tables.errors import Ambiguous, Problem, ProblemCollector, TableError, quoted
from specimens.tables.escaping import unescape_formula
from specimens.tables.headers import normalize_header
from specimens.tables.numbers import has_thousands_separators, infer_decimal_mark, parse_number
from specimens.tables.options import PERCENT_CHOICES, Options
from specimens.tables.timezones import find_utc_offset
from specimens.tables.title import Title
from specimens.tables.units import Unit, find_unit, parse_unit, unit_symbols

# Digits are a code, not a number, under such a header, with a leading zero, or if a float would round them.
_CODE_HEADER = re.compile(r"(specimen|mix|batch|product|project)(code|id|name|no)?|code")
_DIGIT_CODE = re.compile(r"0\d+|\d{16,}")
# Under such a header, 45355 is a spreadsheet's way to write 4 March 2024, and so is 20240304.
_DATE_HEADER = re.compile(r"date|datum|datetime|timestamp|(observed|loaded|measured|read|cast|tested)(at|on)")
_DATE_AS_NUMBER = re.compile(r"[2-7]\d{4}([.,]\d+)?|(19|20)\d{6}")
_TIME_AFTER_MIDNIGHT = re.compile(r"(?<![\d:])(?!0?0:00(:00)?$)\d{1,2}:\d\d|^\d{5}[.,]\d*[1-9]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NO_BREAK_SPACES = str.maketrans("\u00a0\u202f", "  ")
_SAMPLE_CELLS = 2000
_LARGEST_FRACTION = 20  # Nothing in a lab is 2,000 %.


@dataclass(eq=False, repr=False)
class Column:
    """Each method that parses the cells returns one value for each row of the table, or raises TableError.

    With a `report`, a bad cell is listed there instead, and its value is NaN or NaT. A question is raised.
    """

    header: str
    name: str  # The header without its unit.
    unit: str | None
    rows: np.ndarray  # The file's own number for each row.
    cells: np.ndarray
    cell_types: np.ndarray
    options: Options
    stored_numbers: np.ndarray | None = None  # See Grid.
    file_decimal: str | None = None  # What the rest of the file says the decimal mark is.
    may_be_percent: bool = False  # Its workbook may show a stored 0.012 as 1.2%.
    title: Title = field(default_factory=Title)
    comments: dict[int, str] = field(default_factory=dict)  # A workbook's, by row number.
    report: CellReport | None = None

    @cached_property
    def type(self) -> CellType:
        """The type of most filled cells, unless they are numbers that stand for codes or dates."""
        counts = np.bincount(self.cell_types, minlength=len(CellType))
        counts[CellType.EMPTY] = 0
        if (commonest := CellType(int(counts.argmax()))) != CellType.NUMBER:
            return commonest
        sample = self.cells[np.flatnonzero(self.cell_types == CellType.NUMBER)[:_SAMPLE_CELLS]].tolist()
        name = normalize_header(self.name)
        is_code = all(map(str.isdigit, sample)) and any(map(_DIGIT_CODE.fullmatch, sample))
        if not self.unit and (is_code or _CODE_HEADER.fullmatch(name)):
            return CellType.TEXT
        is_date = _DATE_HEADER.fullmatch(name) and all(map(_DATE_AS_NUMBER.fullmatch, sample))
        return CellType.DATETIME if is_date else CellType.NUMBER

    @property
    def filled(self) -> np.ndarray:
        return self.cell_types != CellType.EMPTY

    @property
    def examples(self) -> list[str]:
        return [cell[:40] for cell in self.cells[self.filled.nonzero()[0][:3]].tolist()]

    @property
    def quantity(self) -> str | None:
        """What its unit measures: "length", "time", "force", "stress", "ratio" and so on."""
        unit = find_unit(self.unit or "")
        return unit.quantity if unit else None

    @property
    def cell_unit(self) -> str | None:
        """The unit typed after its first value, as in `5.11 mm`."""
        return _split_unit(self.cells[self.filled.argmax()])[1] if len(self.cells) else None

    @property
    def slug(self) -> str:
        """`Humidity (%)` is `humidity_pct`."""
        unit = "" if find_unit(self.name) else {"d": "days"}.get(self.unit or "", self.unit or "")
        words = f"{self.name} {unit}".replace("%", " pct").translate(str.maketrans("²³µ", "23u"))
        return "_".join(re.findall(r"[^\W_]+", words.lower())) or self.header

    @cached_property
    def lookup_names(self) -> set[str]:
        """The normalised names by which `Table.find` finds this column."""
        return {normalize_header(self.header), normalize_header(self.name), normalize_header(self.slug)}

    @property
    def time_zone(self) -> tzinfo:
        """The zone of times that name none. An offset in the header overrides all else."""
        return find_utc_offset(self._header_with_zone) or self.title.time_zone(self.options)

    @property
    def has_times_of_day(self) -> bool:
        return any(map(_TIME_AFTER_MIDNIGHT.search, self.cells[:_SAMPLE_CELLS]))

    @property
    def holds_day_fractions(self) -> bool:
        """A spreadsheet stores a time of day as a fraction: 0.75 is 18:00."""
        if self.type != CellType.NUMBER or self.unit not in (None, "d"):
            return False
        numbers = self.numbers()[self.filled]
        return bool(((numbers >= 0) & (numbers < 1)).all())

    def take(self, at: slice | np.ndarray) -> "Column":
        stored = None if self.stored_numbers is None else self.stored_numbers[at]
        return replace(
            self,
            rows=self.rows[at],
            cells=self.cells[at],
            cell_types=self.cell_types[at],
            stored_numbers=stored,
        )

    def emptied(self, where: np.ndarray) -> "Column":
        if not where.any():
            return self
        cells, types = self.cells.copy(), self.cell_types.copy()
        cells[where], types[where] = "", CellType.EMPTY
        stored = None if self.stored_numbers is None else self.stored_numbers & ~where
        return replace(self, cells=cells, cell_types=types, stored_numbers=stored)

    def values(self) -> np.ndarray | pd.DatetimeIndex:
        """Parses by the column's type: numbers in its own unit, datetimes, or text with None for no value."""
        if self.type in (CellType.NUMBER, CellType.EMPTY):
            return self.numbers()
        if self.type == CellType.DATETIME:
            return self.datetimes()
        return np.where(self.cells == "", np.array(None), self.text())

    def text(self) -> np.ndarray:
        """Returns the cells as typed, so that `007` stays `007`, but with plain spaces."""
        return self._map_distinct(lambda cell: unescape_formula(cell).translate(_NO_BREAK_SPACES))

    def _map_distinct(self, function: Callable[[str], str]) -> np.ndarray:
        """A million readings share a few hundred codes, so each distinct cell is converted once."""
        return np.fromiter(map(cache(function), self.cells), object, len(self.cells))

    def codes(self) -> np.ndarray:
        """Returns text that names something. It has to fit on a label, so control characters are invalid."""
        texts = self._map_distinct(unescape_formula)
        if invalid := list(filter(_CONTROL.search, set(texts))):
            message = "{} holds a line break or another control character."
            self.reject_where(pd.Index(texts).isin(invalid), message)
        return texts

    def numbers(self, unit: str | None = None, *, assume: str | None = None) -> np.ndarray:
        """Returns floats, with NaN for an empty cell, converted to `unit` if one is given.

        A column that names no unit is taken to be in `assume`; without that, the unit is asked for.
        """
        wanted = parse_unit(unit) if unit else None
        own = self._source_unit(wanted, assume) if wanted else find_unit(self.unit or "")
        values = self._parse_plain_numbers()
        if (rest := self.filled & ~np.isfinite(values)).any():
            values[rest] = self._parse_formatted_numbers(own, rest)[rest]
        if own and own.symbol == "%" and self._is_percent_formatted(values):
            values = np.where(np.asarray(self.stored_numbers), (values * 100).round(12), values)
        if own and wanted:
            with np.errstate(over="ignore"):
                values = own.convert(values, wanted)
            self.reject_where(np.isinf(values), "{} is too large a number.")
            values[np.isinf(values)] = np.nan
        return values

    def durations(self, unit: str = "d", *, assume: str | None = None) -> np.ndarray:
        """Returns durations in `unit`, from numbers in any unit of time or from `h:mm:ss`."""
        if self.type != CellType.TIME:
            if not self.unit and self.cell_unit:  # Below `1 min` and `5 h`, a bare 7 may well be days.
                own = np.array([_split_unit(cell)[1] or "" for cell in self.cells.tolist()])
                if len({*own.tolist(), assume or ""} - {""}) > 1:
                    is_bare = (own == "") & (self.cell_types == CellType.NUMBER)
                    self.reject_where(is_bare, "{} needs a unit, since the column has several.")
            return self.numbers(unit, assume=assume)
        seconds = self._parse_each(lambda cell: parse_duration(cell, self.header, self.unit))
        return parse_unit("s").convert(seconds, parse_unit(unit))

    def datetimes(self, time: "Column | None" = None, *, required: bool = False) -> pd.DatetimeIndex:
        """Returns times in UTC, with NaT for an empty cell. `time` holds these dates' times of day."""
        self.reject_where(required & ~self.filled, "The cell is empty.")
        if time is None:
            return self.parsed_datetimes.utc
        time.reject_where(self.filled & ~time.filled, "The cell is empty.")
        seconds = time.numbers() * 86400 if time.holds_day_fractions else time._parse_each(parse_time_of_day)
        times = np.round(seconds * 1000).astype("m8[ms]")
        header = f"{self._header_with_zone} and {time._header_with_zone}"
        return parse_datetimes(replace(self, header=header), times).utc

    @cached_property
    def parsed_datetimes(self) -> ParsedDatetimes:
        return parse_datetimes(replace(self, header=self._header_with_zone))

    @property
    def _header_with_zone(self) -> str:
        """The time zone may be given in the row of units."""
        is_zone = self.unit and find_utc_offset(self.unit) and not find_utc_offset(self.header)
        return f"{self.header} ({self.unit})" if is_zone else self.header

    def reject_where(self, wrong: np.ndarray, message: str, cause: Cause = Cause.INVALID) -> None:
        """Raises TableError for, or reports, the rows where `wrong` is true. `{}` stands for the cell."""
        at = np.flatnonzero(wrong)
        if self.report is not None:
            for i in at.tolist():
                self._report(self.report, i, message.replace("{}", quoted(self.cells[i])), cause)
        elif len(at):
            messages = (message.replace("{}", quoted(self.cells[i])) for i in at)
            problems = map(Problem, messages, self.rows[at].tolist(), repeat(self.header))
            raise TableError(problems, count=len(at))

    def _report(self, report: CellReport, i: int, message: str, cause: Cause | None = None) -> None:
        cell = self.cells[i]
        cause = cause_of(cell if self.cell_types[i] else "", cause)
        report.add_bad_cell(i, BadCell(int(self.rows[i]), self.header, cell, cause, message))

    @property
    def _typed_sample(self) -> set[str]:
        """The patterns, such as `1,101`, in a sample of the numbers that are written as text."""
        at = np.flatnonzero(self.cell_types == CellType.NUMBER)
        at = at if self.stored_numbers is None else at[~self.stored_numbers[at]]
        numbers = [_split_unit(cell)[0] for cell in self.cells[at[:: len(at) // _SAMPLE_CELLS + 1]]]
        return set("\0".join(numbers).translate(str.maketrans("23456789", "11111111")).split("\0"))

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the column's own cells prove."""
        return set(filter(None, map(infer_decimal_mark, self._typed_sample)))

    @property
    def decimal(self) -> str | None:
        """The decimal mark to parse with, or None if it is unknown or the cells disagree."""
        if self.options.decimal or not self.decimal_marks:
            return self.options.decimal or self.file_decimal
        return next(iter(self.decimal_marks)) if len(self.decimal_marks) == 1 else None

    def _source_unit(self, wanted: Unit, assume: str | None) -> Unit:
        name = self.unit or self.cell_unit or self.title.unit((wanted.quantity,), self.name) or assume
        if wanted.quantity == "force":  # Weights are given as what they weigh.
            name = {"lb": "lbf", "kg": "kgf"}.get(name or "", name)
        own = find_unit(name or "")
        if own and own.quantity == wanted.quantity:
            return own
        if not self.filled.any():
            return wanted
        doubt = f"{quoted(name)} is not a unit of {wanted.quantity}. " if name else ""
        choices = unit_symbols(wanted.quantity)
        question = f"{doubt}In which unit is it?"
        raise Ambiguous(question, option="units", subject=self.header, choices=choices).at(None, self.header)

    def _is_percent_formatted(self, values: np.ndarray) -> bool:
        if not self.may_be_percent or self.stored_numbers is None:
            return False
        doubtful = np.flatnonzero(self.stored_numbers & (values != 0) & (np.abs(values) <= _LARGEST_FRACTION))
        if not len(doubtful):
            return False
        if (answer := self.options.percent.get(self.header)) in PERCENT_CHOICES:
            return answer == "formatted"
        value = values[doubtful[0]]
        question = f"Does the workbook show this cell as {100 * value:g}%, or as a plain {value:g}?"
        asked = Ambiguous(question, option="percent", subject=self.header, choices=PERCENT_CHOICES)
        raise asked.at(self.rows[doubtful[0]], self.header)

    def _parse_plain_numbers(self) -> np.ndarray:
        """This is the fast path. It gives NaN for text, and for all cells if numpy fails on a number."""
        values, is_number = np.full(len(self.cells), np.nan), self.cell_types == CellType.NUMBER
        cells = self.cells if is_number.all() else self.cells[is_number]
        if self.decimal != "point" and (np.strings.find(cells, ".") >= 0).any():
            return values
        if self.decimal == "comma":
            cells = np.strings.replace(cells, ",", ".")
        with suppress(ValueError), np.errstate(over="ignore"):
            values[is_number] = cells.astype(float)
        return values

    def _parse_formatted_numbers(self, own: Unit | None, where: np.ndarray) -> np.ndarray:
        decimal = self.decimal
        own = own or find_unit(self.cell_unit or "")
        ask_about = {"point": ",", "comma": ".", None: ".,"}[decimal]
        # Among 3,22 and 3,25, the number 3.211 may be a typing error rather than thousands, so ask.
        is_inferred = self.decimal_marks and not self.options.decimal
        if decimal and (not is_inferred or any(map(has_thousands_separators, self._typed_sample))):
            ask_about = ""

        def parse(cell: str, decimal: str | None = decimal, ask_about: str = ask_about) -> float:
            number, symbol = _split_unit(unescape_formula(cell).removeprefix("'"))
            value = parse_number(number, decimal, ask_about)
            if not symbol:
                return value
            if own is None or parse_unit(symbol).quantity != own.quantity:
                raise TableError(f"The unit of {quoted(cell)} does not go with the rest of the column.")
            return parse_unit(symbol).convert(value, own)

        if self.stored_numbers is None:
            return self._parse_each(parse, where)
        values = self._parse_each(parse, where & ~self.stored_numbers)
        has_unit = self.stored_numbers & (np.strings.find(self.cells, " ") >= 0)  # From its number format.
        values[has_unit] = self._parse_each(lambda cell: parse(cell, "point", ""), has_unit)[has_unit]
        values[self.stored_numbers & ~has_unit] = self.cells[self.stored_numbers & ~has_unit].astype(float)
        return values

    def _parse_each(self, parse: Callable[[str], float], where: np.ndarray | None = None) -> np.ndarray:
        """Parses cell by cell, each distinct text once, and reports all invalid cells together."""
        values = np.full(len(self.cells), np.nan)
        at = np.flatnonzero(self.filled if where is None else where)
        parse, problems = cache(parse), ProblemCollector()
        for i, cell in zip(at.tolist(), self.cells[at], strict=True):
            try:
                values[i] = parse(cell) if self.report is None else self._tolerate(self.report, parse, i)
            except Ambiguous as asked:
                raise asked.at(self.rows[i], self.header) from None
            except TableError as error:
                problems.add(str(error), int(self.rows[i]), self.header)
        problems.raise_if_any()
        return values

    def _tolerate(self, report: CellReport, parse: Callable[[str], float], i: int) -> float:
        """Parses a cell as it is, or else without its remark, or else reports it."""
        cell, messages = self.cells[i], []
        for text, remark in filter(
            None, [(cell, ""), self.cell_types[i] == CellType.TEXT and split_remark(cell)]
        ):
            try:
                value = parse(text)
            except Ambiguous:
                raise
            except TableError as error:
                messages.append(str(error))
                continue
            if remark:
                report.add_remark(i, Remark(int(self.rows[i]), self.header, remark))
            return value
        self._report(report, i, messages[0])
        return np.nan


def _split_unit(cell: str) -> tuple[str, str | None]:
    measure = None if cell[-1:].isdigit() and "/" not in cell else NUMBER_WITH_UNIT.fullmatch(cell)
    unit = find_unit(measure[2]) if measure else None
    return (measure[1], unit.symbol) if measure and unit else (cell, None)
