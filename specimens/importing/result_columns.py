"""The reported values in a table of past results: of which property each column is, and at which age."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from specimens.importing.mix_sheet import MixSheet
from specimens.importing.source import Source
from specimens.models.properties import Property
from specimens.services.file_questions import NEW_PROPERTY
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.column_roles import (
    KNOWN_PROPERTIES,
    ColumnRole,
    age_among,
    age_in_header,
    known_property,
    name_without_age,
    words_of,
)
from specimens.tables.errors import Ambiguous, ProblemCollector, TableError, listed, quoted
from specimens.tables.headers import normalize_header
from specimens.tables.units import find_unit


class ResultColumn(NamedTuple):
    header: str
    measured: Property
    """It is not saved yet if the lab lacks it."""
    values: list[float]
    age_days: float | None
    """The age that the header gives."""
    is_fresh: bool


def result_columns(sheet: MixSheet) -> list[ResultColumn]:
    source, columns = sheet.source, sheet.columns(ColumnRole.RESULT)
    if not columns:
        raise TableError("No column holds results, as “28-day strength (MPa)” would. Say which one does.")
    _refuse_meanings_by_row(sheet)
    properties = _Properties(source, columns)
    found, problems = [], ProblemCollector()
    for column in columns:
        measured, age_days, known = properties.of(column), age_among(column, columns), known_property(column)
        if not (measured.pk or source.user.is_manager):
            sheet.leave_out(column, f"only a manager can add the property {quoted(measured.name)}")
            continue
        at_age, is_new = f" at {age_days:g} d" if age_days else "", "" if measured.pk else ", a new property"
        source.roles[column.header] = f"result: {measured}{at_age}{is_new}"
        source.value_columns.add(column.header)
        with problems.collect():
            values = _values(column, measured).tolist()
            found.append(
                ResultColumn(column.header, measured, values, age_days, bool(known and known.is_fresh))
            )
    problems.raise_if_any()
    return found


def _refuse_meanings_by_row(sheet: MixSheet) -> None:
    """Taken as a condition, a column of tests or units would turn flexure into compression, or h into d."""
    for column in sheet.columns(ColumnRole.CONDITION):
        if column.type != CellType.TEXT or sheet.source.given("role", column.header):
            continue
        cells = set(column.cells[column.filled].tolist())
        named = {
            next((one.name for one in KNOWN_PROPERTIES if re.search(one.pattern, words_of(cell))), None)
            for cell in cells
        }
        units = {find_unit(cell) for cell in cells} if "unit" in words_of(column.name) else set()
        if len(named - {None}) > 1 or len(units - {None}) > 1:
            raise TableError(
                "This gives the rows different properties or units. Give each property a column of its own, "
                "and write a unit in its header or after each value.",
                column=column.header,
            )


class _Properties:
    """Finds the property of a column: by the user's answer, by its name, or by asking."""

    def __init__(self, source: Source, columns: list[Column]) -> None:
        self.source, self.columns = source, columns
        self.by_key = {one.key: one for one in Property.objects.all()}
        self.by_name = {normalize_header(one.name): one for one in self.by_key.values()}

    def of(self, column: Column) -> Property:
        alike = [one for one in self.columns if name_without_age(one) == name_without_age(column)]
        choice = next(
            filter(None, (self.source.given("property", one.header) for one in [column, *alike])), ""
        )
        if not choice and self._is_named(column):
            return self._named(column)
        # One answer covers the columns that name no property, unless they differ in more than their ages.
        is_alone = all(one in alike or self._is_named(one) for one in self.columns)
        choice = choice or (self.source.given("property") if is_alone else "")
        if not choice:
            raise self._question(alike, None if is_alone else column.header)
        if choice == NEW_PROPERTY:
            return self._named(column)
        if choice not in self.by_key:
            raise TableError(f"{quoted(choice)} is not one of {listed([*self.by_key, NEW_PROPERTY])}.")
        return self.by_key[choice]

    def _is_named(self, column: Column) -> bool:
        return bool(known_property(column)) or normalize_header(name_without_age(column)) in self.by_name

    def _named(self, column: Column) -> Property:
        """Return the lab's property of the column's name, or else one new property for all such columns."""
        own, known = name_without_age(column).capitalize() or "Result", known_property(column)
        name = known.name if known and normalize_header(own) not in self.by_name else own
        return self.by_name.setdefault(normalize_header(name), Property(name=name, unit=_unit(column) or ""))

    def _question(self, columns: list[Column], subject: str | None) -> Ambiguous:
        own = find_unit(_unit(columns[0]) or "")
        choices = [
            key
            for key, one in self.by_key.items()
            if not own or getattr(find_unit(one.unit), "quantity", None) == own.quantity
        ]
        choices += [NEW_PROPERTY] * self.source.user.is_manager
        question = f"Which property is in {listed([quoted(one.header) for one in columns], 10)}?"
        return Ambiguous(question, option="property", subject=subject, choices=choices)


def _unit(column: Column) -> str | None:
    """In `Strength 28 d`, the `d` is the age's unit and not the values'."""
    is_of_age = column.quantity == "time" and age_in_header(column)
    return (None if is_of_age else column.unit) or column.cell_unit


def _values(column: Column, measured: Property) -> np.ndarray:
    column = replace(column, unit=_unit(column))
    if find_unit(measured.unit):
        return column.numbers(measured.unit, assume=measured.unit)
    if column.unit and normalize_header(column.unit) != normalize_header(measured.unit):
        raise TableError(f"{measured.name} must be in {measured.unit or 'no unit'}.", column=column.header)
    return column.numbers()
