"""One column of a table, read as text, numbers, durations or moments."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from specimens.tables.clocks import duration, time_of_day
from specimens.tables.errors import Ambiguous, Problem, Problems, TableError, quoted
from specimens.tables.grid import WITH_UNIT, Kind
from specimens.tables.moments import Moments, read_moments, zone_in
from specimens.tables.numbers import (
    MARKS,
    decimal_mark_of,
    is_grouped,
    parse_number,
    reads_either_way,
    which_mark,
)
from specimens.tables.options import PERCENT_CHOICES, Options
from specimens.tables.units import Unit, header_key, known_unit, symbols_for, unit_named

# How spreadsheets are told that a cell is text: '=1+1 and ="007".
_GUARDED = re.compile(r"""'('*[-=+@].*)|="([^"]*)\"""", re.DOTALL)
_CODE_HEADER = re.compile(r"(specimen|mix|batch|product|project)(code|id|name|no)?|code")
_DIGIT_CODE = re.compile(r"0\d+|\d{16,}")
# Under such a header, 45355 is a spreadsheet's way to write 4 March 2024, and so is 20240304.
_DATE_HEADER = re.compile(r"date|datum|datetime|timestamp|(observed|loaded|measured|read|cast|tested)(at|on)")
_DAY_NUMBER = re.compile(r"[2-7]\d{4}([.,]\d+)?|(19|20)\d{6}")
_HAS_CLOCK = re.compile(r"(?<![\d:])(?!0?0:00(:00)?$)\d{1,2}:\d\d|^\d{5}[.,]\d*[1-9]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NO_BREAK_SPACES = str.maketrans("\u00a0\u202f", "  ")
_SAMPLE = 2000
_LARGEST_FRACTION = 20  # Nothing in a lab is 2,000 %.


@dataclass(eq=False, repr=False)
class Column:
    """Each way of reading it gives one value for each of the table's rows, or raises TableError."""

    header: str
    name: str  # The header without its unit.
    unit: str | None
    rows: np.ndarray
    cells: np.ndarray
    kinds: np.ndarray
    options: Options
    stored_numbers: np.ndarray | None = None
    file_decimal: str | None = None  # What the rest of the file says the decimal mark is.
    may_be_percent: bool = False  # Its workbook may show a stored 0.012 as 1.2%.

    def __repr__(self) -> str:
        return f"<Column {self.header!r}>"

    @cached_property
    def kind(self) -> Kind:
        """What most of its filled cells hold."""
        counts = np.bincount(self.kinds, minlength=len(Kind))
        counts[Kind.EMPTY] = 0
        kind = Kind(int(counts.argmax()))
        if kind != Kind.NUMBER:
            return kind
        sample = self.cells[np.flatnonzero(self.kinds == Kind.NUMBER)[:_SAMPLE]].tolist()
        is_code = all(map(str.isdigit, sample)) and any(map(_DIGIT_CODE.fullmatch, sample))
        if not self.unit and (is_code or _CODE_HEADER.fullmatch(header_key(self.name))):
            return Kind.TEXT
        if _DATE_HEADER.fullmatch(header_key(self.name)) and all(map(_DAY_NUMBER.fullmatch, sample)):
            return Kind.MOMENT
        return kind

    @property
    def filled(self) -> np.ndarray:
        return self.kinds != Kind.EMPTY

    @property
    def quantity(self) -> str | None:
        """What its unit measures: "length", "time", "force", "stress", "ratio" and so on."""
        unit = unit_named(self.unit or "")
        return unit.quantity if unit else None

    @property
    def cell_unit(self) -> str | None:
        """The unit typed after its first value, as in `5.11 mm`."""
        return _without_unit(self.cells[self.filled.argmax()])[1] if len(self.cells) else None

    @property
    def slug(self) -> str:
        """`Humidity (%)` is `humidity_pct`."""
        unit = "" if unit_named(self.name) else {"d": "days"}.get(self.unit or "", self.unit or "")
        words = f"{self.name} {unit}".replace("%", " pct").translate(str.maketrans("²³µ", "23u"))
        return "_".join(re.findall(r"[^\W_]+", words.lower())) or self.header

    @cached_property
    def keys(self) -> set[str]:
        """The names that it answers to."""
        return {header_key(self.header), header_key(self.name), header_key(self.slug)}

    @property
    def has_times_of_day(self) -> bool:
        return any(map(_HAS_CLOCK.search, self.cells[:_SAMPLE]))

    @property
    def holds_day_fractions(self) -> bool:
        """Times of day as a spreadsheet stores them: 0.75 is 18:00."""
        if self.kind != Kind.NUMBER or self.unit not in (None, "d"):
            return False
        numbers = self.numbers()[self.filled]
        return bool(((numbers >= 0) & (numbers < 1)).all())

    def values(self) -> np.ndarray | pd.DatetimeIndex:
        """As what most of its cells are: numbers in its own unit, moments, or text with None for no value."""
        if self.kind in (Kind.NUMBER, Kind.EMPTY):
            return self.numbers()
        if self.kind == Kind.MOMENT:
            return self.moments()
        texts = self.text()
        texts[self.cells == ""] = None
        return texts

    def text(self, *, required: bool = False) -> np.ndarray:
        """As typed, so that `007` stays `007`, but with plain spaces. An empty cell is ""."""
        if required:
            self.refuse(self.cells == "", "The cell is empty.")
        return self._texts(lambda cell: _unguarded(cell).translate(_NO_BREAK_SPACES))

    def _texts(self, read: Callable[[str], str]) -> np.ndarray:
        known: dict[str, str] = {}  # A million readings share a few hundred codes.
        texts = (known.get(cell) or known.setdefault(cell, read(cell)) for cell in self.cells)
        return np.fromiter(texts, object, len(self.cells))

    def codes(self) -> np.ndarray:
        """Text that names something, and so has to fit on a label."""
        texts = self._texts(_unguarded)
        if odd := [text for text in set(texts) if _CONTROL.search(text)]:
            self.refuse(pd.Index(texts).isin(odd), "{} holds a line break or another control character.")
        return texts

    def numbers(
        self, unit: str | None = None, *, assume: str | None = None, required: bool = False
    ) -> np.ndarray:
        """Floats, NaN for an empty cell, converted to `unit` if one is given.

        A column that names no unit is taken to be in `assume`; without that, the unit is asked for.
        """
        if required:
            self.refuse(~self.filled, "The cell is empty.")
        wanted = known_unit(unit) if unit else None
        own = self._unit_for(wanted, assume) if wanted else unit_named(self.unit or "")
        values = self._plain_numbers()
        if values is None:
            values = self._typed_numbers(own)
        if own and own.symbol == "%" and self._is_percent_formatted(values):
            values = np.where(self.stored_numbers, (values * 100).round(12), values)  # type: ignore[arg-type]
        if own and wanted:
            with np.errstate(over="ignore"):
                values = own.convert(values, wanted)
            self.refuse(np.isinf(values), "{} is too large a number.")
        return values

    def elapsed(self, unit: str = "d", *, assume: str | None = None, required: bool = False) -> np.ndarray:
        """Durations, from numbers in any unit of time or from `h:mm:ss`."""
        if self.kind != Kind.CLOCK:
            return self.numbers(unit, assume=assume, required=required)
        if required:
            self.refuse(~self.filled, "The cell is empty.")
        seconds = self._each(lambda cell: duration(cell, self.header, self.unit))
        return known_unit("s").convert(seconds, known_unit(unit))

    def moments(self, clock: "Column | None" = None, *, required: bool = False) -> pd.DatetimeIndex:
        """Times in UTC, NaT for an empty cell. `clock` is a column that holds these dates' times of day."""
        if required:
            self.refuse(~self.filled, "The cell is empty.")
        if clock is None:
            return self.dates.utc
        clock.refuse(self.filled & ~clock.filled, "The cell is empty.")
        seconds = clock.numbers() * 86400 if clock.holds_day_fractions else clock._each(time_of_day)
        header = f"{self._full_header} and {clock._full_header}"
        clock_us = (np.round(np.nan_to_num(seconds), 3) * 1e6).round().astype(np.int64)
        return read_moments(self._filled_cells(), self.rows, header, self.options, clock_us).utc

    @cached_property
    def dates(self) -> Moments:
        return read_moments(self._filled_cells(), self.rows, self._full_header, self.options)

    @property
    def _full_header(self) -> str:
        """A units row may be where the time zone is given."""
        is_zone = self.unit and zone_in(self.unit) and not zone_in(self.header)
        return f"{self.header} ({self.unit})" if is_zone else self.header

    def _filled_cells(self) -> np.ndarray:
        return self.cells if self.filled.all() else np.where(self.filled, self.cells, "")

    def refuse(self, wrong: np.ndarray, message: str) -> None:
        """Raises TableError for the rows where `wrong` is true. `{}` in the message stands for the cell."""
        if len(at := np.flatnonzero(wrong)):
            problems = (
                Problem(message.replace("{}", quoted(self.cells[i])), int(self.rows[i]), self.header)
                for i in at
            )
            raise TableError(problems, count=len(at))

    @property
    def _typed_sample(self) -> list[str]:
        at = np.flatnonzero(self.kinds == Kind.NUMBER)
        if self.stored_numbers is not None:
            at = at[~self.stored_numbers[at]]
        return [_without_unit(cell)[0] for cell in self.cells[at[:: len(at) // _SAMPLE + 1]]]

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The marks that its own cells prove."""
        return set(filter(None, map(decimal_mark_of, self._typed_sample)))

    @property
    def decimal(self) -> str | None:
        if self.options.decimal or not self.decimal_marks:
            return self.options.decimal or self.file_decimal
        return next(iter(self.decimal_marks)) if len(self.decimal_marks) == 1 else None

    def _unit_for(self, wanted: Unit, assume: str | None) -> Unit:
        name = self.unit or self.cell_unit or assume
        if wanted.quantity == "force":  # Weights are given as what they weigh.
            name = {"lb": "lbf", "kg": "kgf"}.get(name or "", name)
        own = unit_named(name or "")
        if own and own.quantity == wanted.quantity:
            return own
        if not self.filled.any():
            return wanted
        doubt = f"{quoted(name)} is not a unit of {wanted.quantity}. " if name else ""
        choices = symbols_for(wanted.quantity)
        question = f"{doubt}In which unit is it?"
        raise Ambiguous(question, option="units", subject=self.header, choices=choices, column=self.header)

    def _is_percent_formatted(self, values: np.ndarray) -> bool:
        if not self.may_be_percent or self.stored_numbers is None:
            return False
        doubtful = np.flatnonzero(self.stored_numbers & (values != 0) & (np.abs(values) <= _LARGEST_FRACTION))
        if not len(doubtful):
            return False
        if (answer := self.options.percent.get(self.header)) in PERCENT_CHOICES:
            return answer == "formatted"
        value = values[doubtful[0]]
        raise Ambiguous(
            f"Does the workbook show this cell as {100 * value:g}%, or as a plain {value:g}?",
            option="percent",
            subject=self.header,
            choices=PERCENT_CHOICES,
            row=int(self.rows[doubtful[0]]),
            column=self.header,
        )

    def _plain_numbers(self) -> np.ndarray | None:
        """The quick way, for a column of nothing but ordinary numbers."""
        if (self.kinds > Kind.NUMBER).any():
            return None
        cells = self.cells if self.filled.all() else self.cells[self.filled]
        if self.decimal != "point" and (np.strings.find(cells, ".") >= 0).any():
            return None
        if self.decimal == "comma":
            cells = np.strings.replace(cells, ",", ".")
        try:
            with np.errstate(over="ignore"):
                numbers = cells.astype(float)
        except ValueError:
            return None
        values = np.full(len(self.cells), np.nan)
        values[self.filled] = numbers
        return values if np.isfinite(numbers).all() else None

    def _typed_numbers(self, own: Unit | None) -> np.ndarray:
        decimal = self.decimal
        own = own or unit_named(self.cell_unit or "")
        # Among 3,22 and 3,25, is 3.211 in the thousands or a slip of the finger?
        doubt = (
            self.decimal_marks and not self.options.decimal and not any(map(is_grouped, self._typed_sample))
        )

        def read(cell: str) -> float:
            number, symbol = _without_unit(_unguarded(cell).removeprefix("'"))
            if reads_either_way(number) and (not decimal or (doubt and MARKS.get(number[-4]) != decimal)):
                raise which_mark(number)
            value = parse_number(number, decimal)
            if not symbol:
                return value
            if own is None or known_unit(symbol).quantity != own.quantity:
                raise TableError(f"The unit of {quoted(cell)} does not go with the rest of the column.")
            return known_unit(symbol).convert(value, own)

        if self.stored_numbers is None:
            return self._each(read)
        values = self._each(read, self.filled & ~self.stored_numbers)
        values[self.stored_numbers] = self.cells[self.stored_numbers].astype(float)
        return values

    def _each(self, read: Callable[[str], float], where: np.ndarray | None = None) -> np.ndarray:
        """Reads cell by cell, each different text once."""
        values = np.full(len(self.cells), np.nan)
        at = np.flatnonzero(self.filled if where is None else where)
        known: dict[str, float] = {}
        problems = Problems()
        for i, cell in zip(at.tolist(), self.cells[at], strict=True):
            try:
                if cell not in known:
                    known[cell] = read(cell)
                values[i] = known[cell]
            except Ambiguous as asked:
                raise asked.at(int(self.rows[i]), self.header) from None
            except TableError as error:
                problems.add(str(error), int(self.rows[i]), self.header)
        problems.raise_any()
        return values


def _unguarded(text: str) -> str:
    guarded = _GUARDED.fullmatch(text)
    return (guarded[1] or guarded[2]) if guarded else text


def _without_unit(cell: str) -> tuple[str, str | None]:
    measure = None if cell[-1:].isdigit() and "/" not in cell else WITH_UNIT.fullmatch(cell)
    unit = unit_named(measure[2]) if measure else None
    return (measure[1], unit.symbol) if measure and unit else (cell, None)
