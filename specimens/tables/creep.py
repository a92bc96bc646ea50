"""Creep specimens and their readings, from a table."""

import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from specimens.tables.column import Column
from specimens.tables.errors import Ambiguous, Problems, TableError, quoted
from specimens.tables.grid import Kind
from specimens.tables.table import Table
from specimens.tables.units import unit_named

SPECIMEN_NAMES = (
    *("specimen", "specimen code", "specimen id", "specimen name", "specimen no", "code"),
    *("sample", "sample id", "sample name", "probe"),
)
_TEXTS = {
    "product": ("product", "product name", "produkt"),
    "family": ("family", "material", "material family"),
    "surface": ("surface", "bottom surface"),
    "project": ("project", "projekt"),
    "set": ("set", "specimen set", "series"),
    "rig": ("rig", "frame"),
}
# Field: its unit, whether a column that names no unit is safely taken to be in it, and its names.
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
_OBSERVED_NAMES = ("observed_at", "observed", "read at", "measured at", "reading date")
_ELAPSED_NAMES = ("elapsed", "elapsed time", "time under load", "duration", "days", "day", "hours", "tage")
_LOOSE_ELAPSED_NAMES = ("time", "test time", "t", "age", "zeit")
_DEFORMATION_NAMES = ("deformation", "displacement", "deflection", "settlement", "verformung", "stauchung")
_GAUGE_NAMES = ("gauge", "gauge reading", "gauge value", "raw", "raw value", "dial", "dial gauge", "messuhr")
_NOT_A_SPECIMEN = re.compile(
    r"(notes?|comments?|remarks?|operator|technician|initials|temp(erature)?|humidity|rh|mean|average|index"
    r"|row|no|nr|id|#|column \d+|unnamed: \d+)\.?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SpecimenRow:
    """What the file does not give is "" or None: nothing is derived or invented here."""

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


def specimens_from(table: Table) -> list[SpecimenRow]:
    code = table.require(*SPECIMEN_NAMES)
    _require_rows(table)
    problems = Problems()
    fields: dict[str, list[Any]] = {"row": table.rows.tolist()}
    taken: list[Column | None] = [code]
    with problems.gathering():
        fields["code"] = code.text(required=True).tolist()
        code.refuse(pd.Index(fields["code"]).duplicated(), "{} is listed twice.")
    for name, names in _TEXTS.items():
        if column := table.find(*names):
            taken.append(column)
            fields[name] = column.text().tolist()
    for name, (unit, assumed, names) in _NUMBERS.items():
        if column := table.find(*names, name):
            taken.append(column)
            with problems.gathering():
                fields[name] = _sizes(column, unit, assumed, may_be_zero=name in _MAY_BE_ZERO)
    if table.find("loaded_at", *_LOADED_NAMES):
        taken += table.moment_columns("loaded_at", *_LOADED_NAMES) or ()
        with problems.gathering():
            moments = table.moments("loaded_at", *_LOADED_NAMES)
            fields["loaded_at"] = np.where(moments.isna(), None, moments.to_pydatetime()).tolist()
    problems.raise_any()
    fields["descriptors"] = _descriptors(
        [column for column in table.columns if column not in taken], len(table)
    )
    return [SpecimenRow(**dict(zip(fields, row, strict=True))) for row in zip(*fields.values(), strict=True)]


def _sizes(column: Column, unit: str, assumed: bool, *, may_be_zero: bool) -> list[float | None]:
    values = column.numbers(unit, assume=unit if assumed else None)
    if may_be_zero:
        column.refuse(values < 0, "{} is below zero.")
    else:
        column.refuse(values <= 0, "{} is not above zero.")
    return [None if np.isnan(value) else value for value in values.tolist()]


def _descriptors(columns: list[Column], count: int) -> list[dict[str, float | str]]:
    rows: list[dict[str, float | str]] = [{} for _ in range(count)]
    slugs: set[str] = set()
    for column in columns:
        slug = column.header if column.slug in slugs else column.slug
        slugs.add(slug)
        # Batches 1, 2 and 2b are names; a measurement, which has a unit, must be a number throughout.
        is_number = column.kind == Kind.NUMBER and (column.unit or not (column.kinds > Kind.NUMBER).any())
        values = (column.numbers() if is_number else column.text()).tolist()
        for at in np.flatnonzero(column.filled):
            rows[at][slug] = values[at]
    return rows


def readings_from(table: Table, specimen: str | None = None) -> pd.DataFrame:
    """One line for each reading, in the file's order. An empty cell is no reading.

    Columns: `row`, `column` (the value's header), `specimen`, whichever of `observed_at` (UTC) and
    `elapsed_days` the file has, `value`, and `quantity`, which says what the values are: "deformation_mm",
    "gauge_mm" (as the gauge showed it), "strain_pct", or "unitless" (as given, under a header with no unit).
    `specimen` names the one specimen of a file that does not.
    """
    code = table.find(*SPECIMEN_NAMES)
    dates = table.moment_columns(*_OBSERVED_NAMES)
    elapsed = _elapsed_column(table, dates)
    _require_rows(table)
    if code or specimen or _value_column(table):
        code = code if specimen else table.require(*SPECIMEN_NAMES)
        sources = [(specimen, _value_column(table) or table.require("deformation"))]
    else:
        sources = _specimen_columns(table, [*(dates or ()), elapsed])

    problems = Problems()
    read = np.logical_or.reduce([column.filled for _, column in sources])
    when: dict[str, Any] = {}
    with problems.gathering():
        when = _times(dates, elapsed, read)
    if code:
        with problems.gathering():
            code.refuse(read & (code.cells == ""), "The cell is empty.")
    quantities = {_quantity(table, column) for _, column in sources if column.filled.any()}
    if not quantities:
        raise TableError("The file holds no readings.")
    if len(quantities - {"unitless"}) > 1:
        raise TableError(
            "Some specimens' columns are lengths and others strains. Bring them in separate files."
        )
    quantity = min(quantities)
    unit = {"strain_pct": "%", "unitless": None}.get(quantity, "mm")
    values = np.empty((len(table), len(sources)))
    for place, (_, column) in enumerate(sources):
        with problems.gathering():
            values[:, place] = column.numbers(unit)
    problems.raise_any()

    at, place = np.nonzero(~np.isnan(values))
    return pd.DataFrame(
        {
            "row": table.rows[at],
            "column": pd.Categorical.from_codes(place, [column.header for _, column in sources]),
            "specimen": code.text()[at] if code else np.array([name for name, _ in sources], object)[place],
            **{name: times[at] for name, times in when.items()},
            "value": values[at, place],
            "quantity": pd.Categorical.from_codes(np.zeros(len(at), np.int8), [quantity]),
        }
    )


def _require_rows(table: Table) -> None:
    if not len(table):
        raise TableError("There are no rows below the header.")


def _elapsed_column(table: Table, dates: tuple[Column, Column | None] | None) -> Column | None:
    column = table.find("elapsed_days", *_ELAPSED_NAMES, *(() if dates else _LOOSE_ELAPSED_NAMES))
    if dates:
        # Beside dates, `Day` may hold weekdays or the dates themselves.
        return column if column and column.kind in (Kind.NUMBER, Kind.CLOCK) and column not in dates else None
    timed = [column for column in table.columns if column.quantity == "time"]
    if column or len(timed) == 1:
        return column or timed[0]
    raise Ambiguous(
        "No column says when the readings were taken: “observed_at” for dates, or “elapsed_days”. "
        "Which holds the elapsed time?",
        option="columns",
        subject="elapsed_days",
        choices=[column.header for column in table.columns],
    )


def _times(
    dates: tuple[Column, Column | None] | None, elapsed: Column | None, read: np.ndarray
) -> dict[str, Any]:
    when: dict[str, Any] = {}
    columns = [column for column in (dates[0] if dates else None, elapsed) if column]
    columns[0].refuse(
        read & ~np.logical_or.reduce([column.filled for column in columns]), "The cell is empty."
    )
    if dates and dates[0].filled.any():
        when["observed_at"] = dates[0].moments(dates[1])
    if elapsed:
        when["elapsed_days"] = elapsed.elapsed("d")
        elapsed.refuse(when["elapsed_days"] < 0, "{} is before loading.")
    return when


def _value_column(table: Table) -> Column | None:
    if "gauge" in table.options.columns:
        return table.find("gauge")
    return (
        table.find(*_DEFORMATION_NAMES)
        or _gauge_column(table)
        or table.find("strain", "creep strain", "dehnung")
        or table.find("value", "reading", "messwert")
    )


def _gauge_column(table: Table) -> Column | None:
    """`Gauge` may as well say which gauge it was."""
    column = table.find(*_GAUGE_NAMES)
    return column if column and (column.kind == Kind.NUMBER or column.unit) else None


def _quantity(table: Table, column: Column) -> str:
    if column.quantity == "ratio" or (column.unit is None and column.cell_unit == "%"):
        return "strain_pct"
    if column.unit is None and column.cell_unit is None:
        return "gauge_mm" if column is _gauge_column(table) else "unitless"
    return "gauge_mm" if column is _gauge_column(table) else "deformation_mm"


def _specimen_columns(table: Table, times: list[Column | None]) -> list[tuple[str | None, Column]]:
    """One column for each specimen, under its code."""
    sources: list[tuple[str | None, Column]] = []
    codes = set()
    for column in table.columns:
        if column in times or not column.filled.any():
            continue
        if _NOT_A_SPECIMEN.fullmatch(column.name) or not (column.kinds == Kind.NUMBER).any():
            table.leave_out(column, "it is not a specimen's readings")
            continue
        code = column.name
        if column.name != column.header and column.unit and not _is_stated_unit(column):
            # The end of a code such as `PE 24 F` or `EPS_m` is no unit.
            code, column = re.sub(r" #\d+$", "", column.header), replace(column, unit=None)
        if code in codes:
            raise TableError(f"Two columns are headed {quoted(code)}.", row=table.header_row)
        codes.add(code)
        sources.append((code, column))
    return sources or [(None, table.require("deformation"))]


def _is_stated_unit(column: Column) -> bool:
    bracketed = column.header.endswith((")", "]")) and unit_named(column.unit or "")
    return bool(bracketed) or column.unit in ("mm", "µm", "in", "%")
