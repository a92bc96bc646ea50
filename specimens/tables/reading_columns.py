"""Finds the columns that hold the specimen, the time and the values in a table of creep readings.

The table is either long, with a row for each reading, or wide, with a column for each specimen.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pandas as pd

from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.headers import chosen_unit, split_header
from specimens.tables.table import Table
from specimens.tables.units import find_unit

SPECIMEN_NAMES = (
    *("specimen", "specimen code", "specimen id", "specimen name", "specimen no", "code"),
    *("sample", "sample id", "sample name", "probe"),
)
_OBSERVED_NAMES = ("observed_at", "observed", "read at", "measured at", "reading date")
_ELAPSED_NAMES = ("elapsed", "elapsed time", "time under load", "duration", "days", "day", "hours", "tage")
_LOOSE_ELAPSED_NAMES = ("time", "test time", "t", "age", "zeit")
_DEFORMATION_NAMES = ("deformation", "displacement", "deflection", "settlement", "verformung", "stauchung")
_GAUGE_NAMES = ("gauge", "gauge reading", "gauge value", "raw", "raw value", "dial", "dial gauge", "messuhr")
_NOT_A_SPECIMEN = re.compile(
    r"(notes?|comments?|remarks?|operator|technician|initials|(room |air )?(temp(erature)?|humidity|rh)"
    r"|mean|average|avg|mittel(wert)?|moyenne|s(t?d)\.?( ?dev\w*)?|standard deviation|total|index"
    r"|row|no|nr|id|#|weekday|days|hours|minutes|tage|stunden"
    r"|(log(10)?|lg|ln|sqrt) ?\(?(t|time|days|hours)\)?|unnamed: \d+)\.?",
    re.IGNORECASE,
)
_TITLE_SUBJECTS = (*_DEFORMATION_NAMES, *_GAUGE_NAMES, "strain")


@dataclass
class ReadingColumns:
    code: Column | None  # The specimens' codes in a long table.
    date: Column | None
    time: Column | None  # The times of day, if they are not in `date`.
    elapsed: Column | None
    values: list[tuple[str | None, Column]]  # Each with its specimen's code, unless `code` gives it.
    quantity: str  # See `creep.parse_readings`.


def find_reading_columns(
    table: Table, specimen: str | None, channels: Mapping[str, str] | None = None
) -> ReadingColumns:
    """`channels` gives, by header, the specimens of columns that are not named after theirs."""
    code = table.find(*SPECIMEN_NAMES)
    date, time = table.datetime_columns(*_OBSERVED_NAMES) or (None, None)
    elapsed = _elapsed_column(table, date, time)
    if code in (date, elapsed):  # `Specimen, A, B`, with times below, is a column for each specimen.
        code = None
    value, gauge = (None, None) if channels else (_value_column(table), _gauge_column(table))
    if not channels and (code or specimen or value):
        code = code if specimen else table.require(*SPECIMEN_NAMES)
        values = [(specimen, value or _unnamed_length_column(table))]
    else:
        code = None
        values = _specimen_columns(table, list(filter(None, (date, time, elapsed))), channels or {})
    is_gauge = values[0][1] is gauge
    is_named = value is not None and value is table.find(*_DEFORMATION_NAMES)
    values = [(name, _with_title_unit(table, column)) for name, column in values]
    quantity = _quantity([column for _, column in values])
    is_gauge |= table.title.says_gauge_values and not is_named and quantity != "strain_pct"
    return ReadingColumns(code, date, time, elapsed, values, "gauge_mm" if is_gauge else quantity)


def _elapsed_column(table: Table, date: Column | None, time: Column | None) -> Column | None:
    column = table.find("elapsed_days", *_ELAPSED_NAMES, *(() if date else _LOOSE_ELAPSED_NAMES))
    timed = [other for other in table.columns if other.quantity == "time" and other not in (date, time)]
    column = column or (timed[0] if len(timed) == 1 else None)
    if date:  # Beside dates, `Day` may hold weekdays or the dates themselves.
        is_elapsed = column and column.type in (CellType.NUMBER, CellType.TIME) and column not in (date, time)
        return column if is_elapsed else None
    if column:
        return column
    cause = "No column says when the readings were taken: “observed_at” for dates, or “elapsed_days”."
    question, headers = f"{cause} Which holds the elapsed time?", [column.header for column in table.columns]
    raise Ambiguous(question, option="columns", subject="elapsed_days", choices=headers)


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
    """A column `Gauge` counts only if it holds numbers, because it may also name the instrument."""
    column = table.find(*_GAUGE_NAMES)
    return column if column and (column.type == CellType.NUMBER or column.unit) else None


def _unnamed_length_column(table: Table) -> Column:
    """Finds a column headed only by a unit, such as `mm`. One with a name could be any other length."""
    lengths = [column for column in table.columns if column.quantity == "length"]
    bare = [column for column in lengths if column.name == column.header and find_unit(column.name)]
    return bare[0] if len(bare) == 1 else table.require("deformation")


def _with_title_unit(table: Table, column: Column) -> Column:
    """`Deformation in µm` holds for every column that names no unit. A scale beside a unit is asked about."""
    may_be_scaled = table.title.has_scale and not chosen_unit(table.options.units, column.header, column.name)
    if column.unit and not may_be_scaled:
        return column
    units = {column.unit, table.title.unit(("length", "ratio"), *_TITLE_SUBJECTS)}
    return replace(column, unit=" or ".join(sorted(filter(None, units))) or None)


def _quantity(columns: list[Column]) -> str:
    units = {column.unit or column.cell_unit for column in columns if column.filled.any()}
    if not units:
        raise TableError("The file holds no readings.")
    if units == {None}:
        return "unitless"
    known = [find_unit(unit or "") for unit in units]
    return "strain_pct" if all(unit and unit.quantity == "ratio" for unit in known) else "deformation_mm"


def _specimen_columns(
    table: Table, times: list[Column], channels: Mapping[str, str]
) -> list[tuple[str | None, Column]]:
    """Returns the code and the column of each specimen in a wide table."""
    found: dict[str | None, Column] = {}
    has_labels = False
    for column in table.columns:
        if column in times or not column.filled.any():
            continue
        code, column = _code_and_values(column)
        is_measured = column.quantity or (column.cell_types == CellType.NUMBER).any()
        if assigned := channels.get(column.header):
            _add_once(found, assigned, column, table)
        elif _NOT_A_SPECIMEN.fullmatch(column.name) or column.quantity not in (None, "length", "ratio"):
            table.leave_out(column, "it is not a specimen's readings")
        elif not is_measured:
            has_labels |= bool(column.filled.all())
            table.leave_out(column, "it holds no numbers")
        elif re.fullmatch(r"Column \d+", code):
            raise TableError("This column has values, but no specimen's code above them.", column=code)
        else:
            _add_once(found, code, column, table)
    if not found:
        table.require("deformation")
    has_labels &= not channels
    if has_labels and (len(found) == 1 or pd.DataFrame([time.text() for time in times]).T.duplicated().any()):
        table.require(*SPECIMEN_NAMES)  # It is a long table after all, with unknown headers.
    return list(found.items())


def _add_once(found: dict[str | None, Column], code: str, column: Column, table: Table) -> None:
    if found.setdefault(code, column) is not column:
        how = "headed" if code in column.header else "assigned to"
        raise TableError(f"Two columns are {how} {quoted(code)}.", row=table.header_row)


def _code_and_values(column: Column) -> tuple[str, Column]:
    """The end of a code such as `PE-24-F`, `EPS_m` or `EPS (grey)` is no unit."""
    header = re.sub(r" #\d+$", "", column.header) if column.name != column.header else column.header
    header = re.sub(
        rf"(?i)^({'|'.join(_TITLE_SUBJECTS)}) (?=\d+ \()", "", header
    )  # From a header of two rows.
    name, unit = split_header(header)
    is_bracketed = header.endswith((")", "]", "）")) and find_unit(unit or "")
    if is_bracketed or unit in ("mm", "µm", "in", "%"):
        return name, column
    return header, replace(column, unit=None) if unit and column.unit == unit else column
