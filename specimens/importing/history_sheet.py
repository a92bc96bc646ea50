"""Reads a table of past results into mixes, their batches, and the values that were reported for each."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from math import isnan
from typing import Any, NamedTuple

import pandas as pd
from django.utils import timezone

from specimens.collation import fold
from specimens.importing.kinds.specimens import simulated_rows
from specimens.importing.mix_sheet import MIX_NAMES, MixSheet, Recipe, turn_if_by_rows
from specimens.importing.result_columns import ResultColumn, result_columns
from specimens.importing.source import Source
from specimens.models.planning import MAX_AGE_DAYS
from specimens.models.properties import Property
from specimens.tables.column import Column
from specimens.tables.column_roles import ColumnRole
from specimens.tables.errors import TableError, quoted

MAX_OF_A_CASTING = 1000  # Each is compared with all the others.
CAST_NAMES = (
    *("cast_at", "cast", "cast on", "cast date", "casting date", "date cast", "date of casting", "mixed on"),
    *("made on", "herstelldatum", "betoniert am", "date de coulage", "fecha de fabricación"),
)
TESTED_NAMES = ("tested_at", "tested", "tested on", "test date", "date tested", "date of test", "prüfdatum")
NOTE_NAMES = (
    "note",
    "notes",
    "remark",
    "remarks",
    "comment",
    "comments",
    "bemerkung",
    "bemerkungen",
    "remarques",
)


class ResultKey(NamedTuple):
    """What tells a past result from the others of its casting. Replicates may share it."""

    property_name: str
    age_days: float | None
    value: float


@dataclass(eq=False)
class PastResult:
    row: int
    header: str
    measured: Property
    key: ResultKey
    occurrence: int
    """It is the first, second or a later result with this key in its casting."""
    tested_at: datetime | None
    note: str
    source: str


@dataclass(eq=False)
class Casting:
    """The rows of a mix that share a recipe and a date. They become a set."""

    row: int
    mix: "PastMix"
    recipe: Recipe
    cast_at: datetime | None
    simulated: bool
    results: list[PastResult] = field(default_factory=list)
    counts: Counter[ResultKey] = field(default_factory=Counter)


@dataclass(eq=False)
class PastMix:
    name: str
    project: str
    castings: dict[Any, Casting] = field(default_factory=dict)


def read_history(source: Source) -> list[PastMix]:
    turn_if_by_rows(source)
    table = source.table
    names, projects = source.take(*MIX_NAMES), source.texts("project", "projekt")
    cast, tested = source.take(*CAST_NAMES), source.take(*TESTED_NAMES)
    notes, sources = source.texts(*NOTE_NAMES), source.texts("source", "reference", "quelle")
    simulated = simulated_rows(source)
    rest = "" if all(projects) else source.project_for_the_rest()
    sheet = MixSheet(source, with_results=True)
    columns, recipes = result_columns(sheet), sheet.recipes()
    cast_times, test_times = _times(cast, len(table)), _times(tested, len(table))
    for at in _continuing_rows(sheet, names, recipes, test_times):
        above = recipes[at - 1]
        recipes[at] = Recipe(above.doses, above.conditions | recipes[at].conditions)
        projects[at], sources[at] = projects[at] or projects[at - 1], sources[at] or sources[at - 1]
        cast_times[at] = cast_times[at] or cast_times[at - 1]
        simulated[at] |= simulated[at - 1]
        if names:
            names.cells[at] = names.cells[at - 1]
    ages = _ages(sheet, cast_times, test_times)
    labels = _mix_names(source, names, recipes)
    mixes: dict[tuple[str, str], PastMix] = {}
    for at, row in enumerate(table.rows.tolist()):
        project, recipe, cast_at = projects[at] or rest, recipes[at], cast_times[at]
        mix = mixes.setdefault((fold(labels[at]), fold(project)), PastMix(labels[at], project))
        new = Casting(row, mix, recipe, cast_at, simulated[at])
        casting = mix.castings.setdefault((recipe.key, cast_at, simulated[at]), new)
        origin = sources[at] or source.file_name or "An imported table"
        for column in (one for one in columns if not isnan(one.values[at])):
            key = _key(column, at, ages[at])
            # A table with a row for each age repeats the slump.
            if column.is_fresh and key in casting.counts:
                continue
            casting.counts[key] += 1
            tested_at = None if column.is_fresh or column.age_days else test_times[at]
            own = column.header, column.measured, key, casting.counts[key], tested_at, notes[at], origin
            casting.results.append(PastResult(row, *own))
        if len(casting.results) > MAX_OF_A_CASTING:
            message = (
                f"{quoted(mix.name)} has over {MAX_OF_A_CASTING:,} results of one recipe and casting date."
            )
            raise TableError(f"{message} Add a column of casting dates.")
    batch_count = sum(len({key for key, *_ in mix.castings}) for mix in mixes.values())
    if batch_count > len(mixes):
        table.notes.append(
            f"The {len(mixes):,} mixes have {batch_count:,} batches, as rows of one mix differ in their "
            "amounts or conditions."
        )
    return list(mixes.values())


def _continuing_rows(
    sheet: MixSheet, names: Column | None, recipes: list[Recipe], tested: list[datetime | None]
) -> list[int]:
    """Find the rows that leave their recipe empty, because it stands in the row directly above.

    Such a row repeats the mix's name or has an age of its own. With neither, it may well hold an average.
    """
    rows, ages = sheet.table.rows.tolist(), sheet.columns(ColumnRole.AGE)[:1]
    found: list[int] = []
    start = None
    for at, name in enumerate(names.cells.tolist() if names else [""] * len(rows)):
        has_age = bool(tested[at]) or any(one.filled[at] for one in ages)
        if recipes[at].doses:
            start = name
        elif start is not None and rows[at] == rows[at - 1] + 1 and (name == start if name else has_age):
            found.append(at)
        else:
            start = None
    if found:
        sheet.table.notes.append(f"Rows without amounts continue the mix above them: {len(found):,}.")
    return found


def _key(column: ResultColumn, at: int, row_age_days: float | None) -> ResultKey:
    age_days = column.age_days or (None if column.is_fresh else row_age_days)
    return ResultKey(column.measured.name, age_days, float(f"{column.values[at]:.12g}"))


def _times(column: Column | None, count: int) -> list[datetime | None]:
    if column is None:
        return [None] * count
    times = column.datetimes()
    column.reject_where(times > timezone.now(), "{} is in the future.")
    return [None if pd.isna(one) else one.to_pydatetime() for one in times]


def _ages(sheet: MixSheet, cast: list[datetime | None], tested: list[datetime | None]) -> list[float | None]:
    """Return each row's stated age, or else the calendar days from its casting to its test."""
    ages: list[float | None] = [
        (timezone.localdate(end) - timezone.localdate(start)).days if start and end else None
        for start, end in zip(cast, tested, strict=True)
    ]
    for column in sheet.columns(ColumnRole.AGE)[:1]:
        sheet.source.roles[column.header] = "age"
        days = column.durations("d", assume="d")
        column.reject_where((days < 0) | (days > MAX_AGE_DAYS), "{} is not a possible age.")
        ages = [other if isnan(own) else own for own, other in zip(days.tolist(), ages, strict=True)]
    return [age or None for age in ages]


def _mix_names(source: Source, names: Column | None, recipes: list[Recipe]) -> list[str]:
    if names:
        names.reject_where(names.cells == "", "The cell is empty.")
        names.codes()  # Refuses what would not fit on a label.
        return names.text().tolist()
    source.table.notes.append("No column names the mixes, so rows with the same amounts count as one mix.")
    numbers: dict[Any, int] = {}
    return [f"Mix {numbers.setdefault(one.amounts or one.key, len(numbers) + 1)}" for one in recipes]
