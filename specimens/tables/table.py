"""The parsed table, whose columns are looked up by what they mean."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from specimens.tables.bad_cells import CellReport, Remark
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.headers import chosen_unit, make_unique, name_and_unit, normalize_header
from specimens.tables.options import NO_COLUMN, Options
from specimens.tables.title import Title

_DATE_NAMES = ("timestamp", "date time", "date and time", "date", "datum", "datum uhrzeit", "zeitstempel")
_TIME_NAMES = ("time", "time of day", "clock", "uhrzeit", "tageszeit", "zeit", "heure", "hour")
_TYPE_WORDS = dict(zip(CellType, ("empty", "numbers", "dates", "times", "text"), strict=True))


@dataclass(frozen=True)
class ColumnDescription:
    """How a column was understood, in words for the user, and why it cannot be parsed if it cannot."""

    understood: str
    problem: TableError | None = None


@dataclass(eq=False)
class Table:
    columns: list[Column]
    rows: np.ndarray  # The file's own number for each row.
    options: Options
    is_short_row: np.ndarray  # True for a row with fewer cells than most.
    header_row: int | None
    sheet: str | None
    title: Title
    notes: list[str]  # What was left out, for the person to see.
    encoding: str | None = None  # Of a text file.
    column_details: "Table | None" = None  # The labelled rows around the header, with a row for each column.
    report: CellReport | None = None
    # Each meaning that `find` was asked for, with the header that it found.
    meanings: dict[str, str | None] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.rows)

    def tolerate_bad_cells(self) -> CellReport:
        """From now on, the columns list their bad cells and remarks in this report, and only ask."""
        self.report = report = self.report or CellReport()
        for column in self.columns:
            column.report = report
            for i in np.flatnonzero(np.isin(column.rows, list(column.comments))).tolist():
                row = int(column.rows[i])
                report.add_remark(i, Remark(row, column.header, column.comments[row]))
        return report

    def copy(self) -> "Table":
        """Returns a table in which nothing has been looked up yet. It shares the cells with this one."""
        columns = [replace(column, report=None) for column in self.columns]
        return replace(self, columns=columns, notes=list(self.notes), meanings={}, report=None)

    def without(self, rows: Collection[int], cells: Mapping[str, Collection[int]]) -> "Table":
        """Leaves out these rows, and empties the cells that `cells` gives as row numbers by header."""
        kept: slice | np.ndarray = ~np.isin(self.rows, list(rows)) if rows else slice(None)
        columns = [
            one.emptied(np.isin(one.rows, list(cells.get(one.header, ())))).take(kept) for one in self.columns
        ]
        details = self.column_details and self.column_details._without_details(cells)
        return replace(
            self,
            columns=columns,
            rows=self.rows[kept],
            is_short_row=self.is_short_row[kept],
            column_details=details,
        )

    def _without_details(self, cells: Mapping[str, Collection[int]]) -> "Table":
        """In this turned table, a header of the file is a row, and a row of the file is a column."""
        headers, *details = self.columns
        emptied = [
            one.emptied(np.array([one.rows[0] in cells.get(header, ()) for header in headers.cells]))
            for one in details
        ]
        return replace(self, columns=[headers, *emptied])

    def transposed(self, labels: Column, columns: list[Column]) -> "Table":
        """Turns a table that is laid out by rows: each label heads a column, and each column becomes a row.

        The first column holds the former headers. A unit that `columns` share holds where a label has none.
        The rows are numbered from 1, while a cell is still reported with its row in the file.
        """
        units = {column.unit for column in columns}
        shared_unit = units.pop() if len(units) == 1 else None
        typed = [
            label.rstrip(": ") or f"Row {row}" for label, row in zip(labels.text(), self.rows, strict=True)
        ]
        first, *headers = make_unique([labels.header, *typed])

        def across(name: str) -> np.ndarray:
            return np.stack([getattr(column, name) for column in columns], axis=1)

        cells, types = across("cells"), across("cell_types")
        stored = None if labels.stored_numbers is None else across("stored_numbers")
        names = np.array([column.header for column in columns], cells.dtype)
        rows, texts = np.full(len(columns), self.header_row or 0), np.full(len(columns), CellType.TEXT)
        turned = [Column(first, first, None, rows, names, texts, self.options)]
        for i, header in enumerate(headers):
            name, unit = name_and_unit(typed[i], "")
            column = replace(
                labels,
                header=header,
                name=name,
                unit=chosen_unit(self.options.units, header, name) or unit or shared_unit,
                rows=np.full(len(columns), self.rows[i]),
                cells=cells[i],
                cell_types=types[i],
                stored_numbers=None if stored is None else stored[i],
                comments={},
                report=None,
            )
            turned.append(column)
        rows, is_short = np.arange(len(columns)) + 1, np.zeros(len(columns), bool)
        return Table(
            turned, rows, self.options, is_short, self.header_row, self.sheet, self.title, self.notes
        )

    def find(self, meaning: str, *synonyms: str) -> Column | None:
        """Returns the column with the first of these names, whatever its case, spacing or unit.

        A column that the user chose in `Options.columns` has that meaning, and no other.
        """
        chosen = self.options.columns.get(meaning)
        if chosen == NO_COLUMN:
            self.meanings[meaning] = None
            return None
        free = [one for one in self.columns if chosen or one.header not in self.options.columns.values()]
        self.meanings.setdefault(meaning, None)
        for name in [chosen] if chosen else [meaning, *synonyms]:
            key = normalize_header(name)
            matches = (
                [column for column in self.columns if chosen and column.header == name]
                or [column for column in free if key and key in column.lookup_names]
                or [column for column in free if column.header == name]
            )
            if len(matches) == 1:
                self.meanings[meaning] = matches[0].header
                return matches[0]
            if matches:
                raise _which_column(meaning, matches, may_lack=True)
        if chosen:
            raise _which_column(meaning, self.columns, missing=chosen)
        return None

    def require(self, meaning: str, *synonyms: str) -> Column:
        if column := self.find(meaning, *synonyms):
            return column
        raise _which_column(meaning, self.columns, missing=meaning)

    def ask_for(self, meaning: str) -> None:
        """Asks which column has a meaning that was not found, unless the user has said that none has."""
        if self.options.columns.get(meaning) != NO_COLUMN:
            raise _which_column(meaning, self.columns, missing=meaning, may_lack=True)

    def __getitem__(self, name: str) -> Column:
        """`SiO2` is the column with just that header, even beside `SiO2 (mol-%)`."""
        return self.with_header(name) or self.require(name)

    def with_header(self, header: str) -> Column | None:
        """Returns None also if the file has this header twice, or the user chose another column for it."""
        if header in self.options.columns or any(one.header == f"{header} #2" for one in self.columns):
            return None
        return next((column for column in self.columns if column.header == header), None)

    def number_columns(self) -> list[Column]:
        """Returns the columns with a number in most rows: a trace's channels, but no settings beside them."""
        numeric = [column for column in self.columns if column.type == CellType.NUMBER]
        return [column for column in numeric if column.filled.sum() * 2 > len(self)]

    def datetime_columns(self, meaning: str, *synonyms: str) -> tuple[Column, Column | None] | None:
        """Finds the column of dates, by name or as the only one, and any separate column of their times."""
        dated = [column for column in self.columns if column.type == CellType.DATETIME]
        date = self.find(meaning, *synonyms, *_DATE_NAMES)
        if date is None and len(dated) > 1:
            raise _which_column(meaning, dated)
        if date is None and not dated:
            return None
        date = date or dated[0]
        self.meanings[meaning] = date.header
        return date, None if date.has_times_of_day else self._time_column(date)

    def _time_column(self, date: Column) -> Column | None:
        time = self.find("time of day", *_TIME_NAMES)
        if time is None or time is date or not time.filled.any():
            return None
        is_elapsed = time.type == CellType.NUMBER and time.quantity == "time" and not time.holds_day_fractions
        return None if is_elapsed else time

    def datetimes(self, meaning: str, *synonyms: str, required: bool = False) -> pd.DatetimeIndex:
        """Parses the columns that `datetime_columns` finds into times in UTC."""
        date, time = self.datetime_columns(meaning, *synonyms) or (self.require(meaning), None)
        return date.datetimes(time, required=required)

    def leave_out(self, column: Column, reason: str) -> None:
        if (note := f"Left out column {quoted(column.header)}: {reason}.") not in self.notes:
            self.notes.append(note)


def _which_column(
    meaning: str, choices: list[Column], missing: str | None = None, *, may_lack: bool = False
) -> Ambiguous:
    """Asks for the column of a meaning, because several fit or because the one called `missing` is absent."""
    cause = "There is no column" if missing else "Several columns could hold"
    question = f"{cause} {quoted(missing or meaning)}. Which is meant?"
    asked = Ambiguous(question, option="columns", subject=meaning, choices=[one.header for one in choices])
    asked.may_lack = may_lack
    return asked


def describe(column: Column) -> ColumnDescription:
    understood = _TYPE_WORDS[column.type]
    try:
        column.values()
    except TableError as problem:
        return ColumnDescription(understood, problem)
    if column.type == CellType.DATETIME:
        understood += f", {column.parsed_datetimes.description}"
    elif column.type == CellType.NUMBER:
        understood += f" in {column.unit}" if column.unit else ""
        understood += ", with a decimal comma" if column.decimal == "comma" else ""
    return ColumnDescription(understood)
