import csv
import io
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.management.base import CommandParser

from specimens.management.table_command import TableCommand, explain
from specimens.tables.column import Column
from specimens.tables.errors import Ambiguous, quoted
from specimens.tables.grid import Kind
from specimens.tables.guard import guarded
from specimens.tables.table import Description
from specimens.tables.units import split_header

_CHUNK_ROWS = 20_000


class Command(TableCommand):
    help = "Prints a file's table as it was understood, as plain CSV with one header row."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="CSV, TSV, instrument text, xlsx, xls or ods")

    def handle(self, *args: Any, **options: Any) -> None:
        with self.reading(options["file"]) as table:
            descriptions = table.describe()
            columns = [_values(*pair) for pair in zip(table.columns, descriptions, strict=True)]
        for about in descriptions:
            self.stderr.write(f"{quoted(about.header)}: {about.understood}", style_func=str)
            if about.problem:
                self.stderr.write(f"{explain(about.problem)}\nThat is shown as it was typed.")
        self.stdout.write(_csv([[guarded(_heading(column)) for column in table.columns]]))
        for start in range(0, len(table), _CHUNK_ROWS):
            chunk = [_printed(values[start : start + _CHUNK_ROWS]) for values in columns]
            self.stdout.write(_csv(zip(*chunk, strict=True)))


def _csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _heading(column: Column) -> str:
    """A unit from a row of its own joins the name."""
    unit = column.unit or column.cell_unit
    if column.kind == Kind.NUMBER and unit and split_header(column.header)[1] != unit:
        return f"{column.name} ({unit})"
    return column.header


def _values(column: Column, about: Description) -> np.ndarray:
    if column.kind == Kind.MOMENT and not about.problem:
        return column.moments().tz_convert(None).to_numpy()
    if column.kind != Kind.NUMBER:
        return column.text()
    if isinstance(about.problem, Ambiguous):
        raise about.problem  # Printed as typed, 1.234 would pass for a decimal.
    if not about.problem:
        return column.numbers()
    named = [problem.row or 0 for problem in about.problem.problems]
    wrong = (column.kinds != Kind.NUMBER) | np.isin(column.rows, named)
    wrong |= np.strings.isalpha(np.strings.lstrip(column.cells, "-"))  # A logger's NAN and -INF.
    sound = replace(column, kinds=np.where(wrong, Kind.EMPTY, column.kinds))
    return np.where(wrong, column.text(), np.array(_printed(sound.numbers()), object))


def _printed(values: np.ndarray) -> list[str]:
    if values.dtype.kind == "f":
        return [repr(value).removesuffix(".0") if value == value else "" for value in values.tolist()]
    if values.dtype.kind == "M":
        texts = np.datetime_as_string(values, "us").tolist()
        return ["" if text == "NaT" else f"{text.rstrip('0').rstrip('.')}Z" for text in texts]
    return list(map(guarded, values))
