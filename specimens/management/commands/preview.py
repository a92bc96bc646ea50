import csv
import io
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from django.core.management.base import CommandParser

from specimens.management.table_command import TableCommand, explain
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import Ambiguous, quoted
from specimens.tables.escaping import escape_formula
from specimens.tables.headers import split_header
from specimens.tables.table import ColumnDescription, describe

_CHUNK_ROWS = 20_000


class Command(TableCommand):
    help = "Prints a file's table as it was understood, as plain CSV with one header row."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="CSV, TSV, instrument text, xlsx, xls or ods")

    def handle(self, *args: Any, **options: Any) -> None:
        with self.reading(options["file"]) as table:
            descriptions = list(map(describe, table.columns))
            columns = [_values(*pair) for pair in zip(table.columns, descriptions, strict=True)]
        if table.encoding:
            self.stderr.write(f"Encoding: {table.encoding}", style_func=str)
        for column, about in zip(table.columns, descriptions, strict=True):
            self.stderr.write(f"{quoted(column.header)}: {about.understood}", style_func=str)
            if about.problem:
                self.stderr.write(f"{explain(about.problem)}\nThat is shown as it was typed.")
        self.stdout.write(_csv([[escape_formula(_heading(column)) for column in table.columns]]))
        for start in range(0, len(table), _CHUNK_ROWS):
            chunk = [_printed(values[start : start + _CHUNK_ROWS]) for values in columns]
            self.stdout.write(_csv(zip(*chunk, strict=True)))


def _csv(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _heading(column: Column) -> str:
    """Return the header, with the unit added if the file gave that in a separate row."""
    unit = column.unit or column.cell_unit
    if column.type == CellType.NUMBER and unit and split_header(column.header)[1] != unit:
        return f"{column.name} ({unit})"
    return column.header


def _values(column: Column, about: ColumnDescription) -> np.ndarray:
    if column.type == CellType.DATETIME and not about.problem:
        return column.datetimes().tz_convert(None).to_numpy()
    if column.type != CellType.NUMBER:
        return column.text()
    if isinstance(about.problem, Ambiguous):
        raise about.problem  # Printed as typed, 1.234 would pass for a decimal.
    if not about.problem:
        return column.numbers()
    named = [problem.row or 0 for problem in about.problem.problems]
    wrong = (column.cell_types != CellType.NUMBER) | np.isin(column.rows, named)
    wrong |= np.strings.isalpha(np.strings.lstrip(column.cells, "-"))  # A logger's NAN and -INF.
    valid = replace(column, cell_types=np.where(wrong, CellType.EMPTY, column.cell_types))
    return np.where(wrong, column.text(), np.array(_printed(valid.numbers()), object))


def _printed(values: np.ndarray) -> list[str]:
    if values.dtype.kind == "f":
        return [repr(value).removesuffix(".0") if value == value else "" for value in values.tolist()]
    if values.dtype.kind == "M":
        texts = np.datetime_as_string(values, "us").tolist()
        return ["" if text == "NaT" else f"{text.rstrip('0').rstrip('.')}Z" for text in texts]
    return list(map(escape_formula, values))
