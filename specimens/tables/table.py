"""A table: its columns, found by what they mean, and an account of how it was understood."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from specimens.tables.column import Column
from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.grid import Kind
from specimens.tables.options import Options
from specimens.tables.units import header_key

_DATE_NAMES = ("timestamp", "date time", "date and time", "date", "datum", "datum uhrzeit", "zeitstempel")
_CLOCK_NAMES = ("time", "time of day", "clock", "uhrzeit", "tageszeit", "zeit", "heure", "hour")


@dataclass(frozen=True)
class Description:
    header: str
    name: str
    unit: str | None
    understood: str
    problem: TableError | None = None


@dataclass(eq=False)
class Table:
    columns: list[Column]
    rows: np.ndarray  # The file's own number for each row.
    options: Options
    cut_short: np.ndarray  # Rows with fewer cells than most.
    header_row: int | None
    sheet: str | None
    caption: list[str]  # The lines just above the header.
    notes: list[str]  # What was left out, for the person to see.
    meanings: dict[str, str | None] = field(
        default_factory=dict
    )  # What was looked for, and the header found.

    def __len__(self) -> int:
        return len(self.rows)

    def find(self, meaning: str, *synonyms: str) -> Column | None:
        """The column called by the first of these names that any is, whatever its case, spacing or unit.

        A person's choice for `meaning`, in `Options.columns`, comes first, and no other meaning gets it.
        """
        chosen = self.options.columns.get(meaning)
        free = [one for one in self.columns if chosen or one.header not in self.options.columns.values()]
        self.meanings.setdefault(meaning, None)
        for name in [chosen] if chosen else [meaning, *synonyms]:
            key = header_key(name)
            matches = (
                [column for column in self.columns if chosen and column.header == name]
                or [column for column in free if key and key in column.keys]
                or [column for column in free if column.header == name]
            )
            if len(matches) == 1:
                self.meanings[meaning] = matches[0].header
                return matches[0]
            if matches:
                raise self._which(f"Several columns could hold {quoted(meaning)}.", meaning, matches)
        if chosen:
            raise self._which(f"There is no column {quoted(chosen)}.", meaning, self.columns)
        return None

    def require(self, meaning: str, *synonyms: str) -> Column:
        if column := self.find(meaning, *synonyms):
            return column
        raise self._which(f"There is no column {quoted(meaning)}.", meaning, self.columns)

    def __getitem__(self, name: str) -> Column:
        return self.require(name)

    def number_columns(self) -> list[Column]:
        """Those with a number in most rows: a trace's channels, without the settings beside them."""
        return [
            column
            for column in self.columns
            if column.kind == Kind.NUMBER and column.filled.sum() * 2 > len(self)
        ]

    def moment_columns(self, meaning: str, *synonyms: str) -> tuple[Column, Column | None] | None:
        """The column of dates, by name or as the only one, and that of their times of day if it is apart."""
        dated = [column for column in self.columns if column.kind == Kind.MOMENT]
        date = self.find(meaning, *synonyms, *_DATE_NAMES)
        if date is None and len(dated) > 1:
            raise self._which(f"Several columns could hold {quoted(meaning)}.", meaning, dated)
        if date is None and not dated:
            return None
        date = date or dated[0]
        self.meanings[meaning] = date.header
        return date, None if date.has_times_of_day else self._clock_beside(date)

    def _clock_beside(self, date: Column) -> Column | None:
        clock = self.find("time of day", *_CLOCK_NAMES)
        if clock is None or clock is date or not clock.filled.any():
            return None
        is_elapsed = clock.kind == Kind.NUMBER and clock.quantity == "time" and not clock.holds_day_fractions
        return None if is_elapsed else clock

    def moments(self, meaning: str, *synonyms: str, required: bool = False) -> pd.DatetimeIndex:
        """The times, in UTC, of `moment_columns`."""
        date, clock = self.moment_columns(meaning, *synonyms) or (self.require(meaning), None)
        return date.moments(clock, required=required)

    def leave_out(self, column: Column, reason: str) -> None:
        if (note := f"Left out column {quoted(column.header)}: {reason}.") not in self.notes:
            self.notes.append(note)

    def frame(self) -> pd.DataFrame:
        """Every column under its header, as what most of its cells are, indexed by the file's row numbers."""
        return pd.DataFrame(
            {column.header: column.values() for column in self.columns}, index=pd.Index(self.rows, name="row")
        )

    def describe(self) -> list[Description]:
        return [describe(column) for column in self.columns]

    @staticmethod
    def _which(question: str, meaning: str, columns: list[Column]) -> Ambiguous:
        headers = [column.header for column in columns]
        return Ambiguous(f"{question} Which is meant?", option="columns", subject=meaning, choices=headers)


def describe(column: Column) -> Description:
    understood = {Kind.EMPTY: "empty", Kind.NUMBER: "numbers", Kind.MOMENT: "dates", Kind.CLOCK: "times"}.get(
        column.kind, "text"
    )
    try:
        column.values()
    except TableError as problem:
        return Description(column.header, column.name, column.unit, understood, problem)
    if column.kind == Kind.MOMENT:
        understood += f", {column.dates.understood}"
    elif column.kind == Kind.NUMBER:
        understood += f" in {column.unit}" if column.unit else ""
        understood += ", with a decimal comma" if column.decimal == "comma" else ""
    return Description(column.header, column.name, column.unit, understood)
