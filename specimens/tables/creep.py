"""Parses and validates a table of creep specimens, or of their readings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import ProblemCollector, TableError
from specimens.tables.reading_columns import SPECIMEN_NAMES, ReadingColumns, find_reading_columns
from specimens.tables.table import Table

# For each field of SpecimenRow, the names of its column.
_TEXTS = {
    "product": ("product", "product name", "produkt"),
    "family": ("family", "material", "material family"),
    "surface": ("surface", "bottom surface"),
    "project": ("project", "projekt"),
    "set": ("set", "specimen set", "series"),
    "rig": ("rig", "frame"),
}
# For each field: its unit, whether that is assumed for a column without one, and the names of its column.
_NUMBERS = {
    "length_mm": ("mm", True, ("length", "länge")),
    "width_mm": ("mm", True, ("width", "breite")),
    "diameter_mm": ("mm", True, ("diameter", "durchmesser")),
    "thickness_mm": ("mm", True, ("thickness", "height", "dicke")),
    "mass_g": ("g", False, ("mass", "masse")),
    "density_kg_m3": ("kg/m³", True, ("density", "dichte", "rohdichte")),
    "elastic_modulus_mpa": ("MPa", False, ("elastic modulus", "modulus", "youngs modulus", "e modul")),
    "load_n": ("N", False, ("load", "force", "last", "kraft")),
    "stress_kpa": ("kPa", False, ("stress", "spannung")),
    "x0_mm": ("mm", True, ("x0", "initial deformation")),
    "limit_mm": ("mm", True, ("limit",)),
}
_MAY_BE_ZERO = ("x0_mm", "load_n", "stress_kpa")
_LOADED_NAMES = ("loaded at", "loaded", "loaded on", "loading date", "start date")


@dataclass(frozen=True)
class SpecimenRow:
    """One specimen as the file gives it. What is missing is "" or None: nothing is derived here."""

    row: int
    code: str
    product: str = ""
    family: str = ""
    surface: str = ""
    project: str = ""
    set: str = ""
    rig: str = ""
    length_mm: float | None = None
    width_mm: float | None = None
    diameter_mm: float | None = None
    thickness_mm: float | None = None
    mass_g: float | None = None
    density_kg_m3: float | None = None
    elastic_modulus_mpa: float | None = None
    load_n: float | None = None
    stress_kpa: float | None = None
    x0_mm: float | None = None
    limit_mm: float | None = None
    loaded_at: datetime | None = None
    descriptors: dict[str, float | str] = field(default_factory=dict)


def parse_specimens(table: Table) -> list[SpecimenRow]:
    code = table.require(*SPECIMEN_NAMES)
    _require_rows(table)
    problems = ProblemCollector()
    fields: dict[str, list[Any]] = {"row": table.rows.tolist()}
    known: list[Column | None] = [code]
    with problems.collect():
        code.reject_where(code.cells == "", "The cell is empty.")
        fields["code"] = code.codes().tolist()
        code.reject_where(pd.Index(fields["code"]).duplicated(), "{} is listed twice.")
    for name, names in _TEXTS.items():
        if column := table.find(*names):
            known.append(column)
            fields[name] = column.text().tolist()
    for name, (unit, assumed, names) in _NUMBERS.items():
        if column := table.find(*names, name):
            known.append(column)
            with problems.collect():
                fields[name] = _parse_sizes(column, unit, assumed, may_be_zero=name in _MAY_BE_ZERO)
    if table.find("loaded_at", *_LOADED_NAMES):
        known += table.datetime_columns("loaded_at", *_LOADED_NAMES) or ()
        with problems.collect():
            times = table.datetimes("loaded_at", *_LOADED_NAMES)
            fields["loaded_at"] = [None if pd.isna(time) else time for time in times.to_pydatetime()]
    problems.raise_if_any()
    others = [column for column in table.columns if column not in known]
    fields["descriptors"] = _parse_descriptors(others, len(table))
    return [SpecimenRow(**dict(zip(fields, row, strict=True))) for row in zip(*fields.values(), strict=True)]


def _parse_sizes(column: Column, unit: str, assumed: bool, *, may_be_zero: bool) -> list[float | None]:
    values = column.numbers(unit, assume=unit if assumed else None)
    if may_be_zero:
        column.reject_where(values < 0, "{} is below zero.")
    else:
        column.reject_where(values <= 0, "{} is not above zero.")
    return [None if np.isnan(value) else value for value in values.tolist()]


def _parse_descriptors(columns: list[Column], count: int) -> list[dict[str, float | str]]:
    rows: list[dict[str, float | str]] = [{} for _ in range(count)]
    slugs: set[str] = set()
    for column in columns:
        slug = column.header if column.slug in slugs else column.slug
        slugs.add(slug)
        # Batches 1, 2 and 2b are names; a measurement, which has a unit, must be a number throughout.
        must_be_numbers = column.unit or not (column.cell_types > CellType.NUMBER).any()
        is_number = column.type == CellType.NUMBER and must_be_numbers
        values = (column.numbers() if is_number else column.text()).tolist()
        for at in np.flatnonzero(column.filled):
            rows[at][slug] = values[at]
    return rows


def parse_readings(
    table: Table, specimen: str | None = None, channels: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Returns one row for each reading, in the file's order. An empty cell is no reading.

    Columns: `row`, `column` (the value's header), `specimen`, whichever of `observed_at` (UTC) and
    `elapsed_days` the file has, `value`, and `quantity`, which says what the values are: "deformation_mm",
    "gauge_mm" (as the gauge showed it), "strain_pct", or "unitless" (as given, under a header with no unit).
    `specimen` names the one specimen of a file that does not. After `Table.tolerate_bad_cells`, a reading
    with a bad cell is left out.
    """
    _require_rows(table)
    found = find_reading_columns(table, specimen, channels)
    code, sources = found.code, found.values
    problems = ProblemCollector()
    has_reading = np.logical_or.reduce([column.filled for _, column in sources])
    when: dict[str, Any] = {}
    with problems.collect():
        when = _parse_times(found, has_reading)
    if code:
        with problems.collect():
            code.reject_where(has_reading & (code.cells == ""), "The cell is empty.")
        with problems.collect():
            is_cut_off = ~has_reading & table.is_short_row
            sources[0][1].reject_where(is_cut_off, "The row ends before this cell. Is one missing?")
    unit = {"strain_pct": "%", "unitless": None}.get(found.quantity, "mm")
    values = np.empty((len(table), len(sources)))
    for number, (_, column) in enumerate(sources):
        with problems.collect():
            values[:, number] = column.numbers(unit)
    problems.raise_if_any()

    if table.report:  # A reading is worth nothing without its time and its specimen.
        for column in filter(None, (code, found.date, found.time, found.elapsed)):
            values[table.report.positions(column.header)] = np.nan
    at, place = np.nonzero(~np.isnan(values))
    if not len(at):
        raise TableError("The file holds no readings.")
    return pd.DataFrame(
        {
            "row": table.rows[at],
            "column": pd.Categorical.from_codes(place, [column.header for _, column in sources]),
            "specimen": code.codes()[at] if code else np.array([name for name, _ in sources], object)[place],
            **{name: times[at] for name, times in when.items()},
            "value": values[at, place],
            "quantity": pd.Categorical.from_codes(np.zeros(len(at), np.int8), [found.quantity]),
        },
        copy=False,
    )


def _require_rows(table: Table) -> None:
    if not len(table):
        raise TableError("There are no rows below the header.")


def _parse_times(found: ReadingColumns, has_reading: np.ndarray) -> dict[str, Any]:
    when: dict[str, Any] = {}
    columns = [column for column in (found.date, found.elapsed) if column]
    timed = np.logical_or.reduce([column.filled for column in columns])
    columns[0].reject_where(has_reading & ~timed, "The cell is empty.")
    if found.date and found.date.filled.any():
        when["observed_at"] = found.date.datetimes(found.time)
    if found.elapsed:
        when["elapsed_days"] = found.elapsed.durations("d")
        found.elapsed.reject_where(when["elapsed_days"] < 0, "{} is before loading.")
    return when
