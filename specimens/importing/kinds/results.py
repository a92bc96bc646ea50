"""Results of any kind of test, with a column for each input that the kind declares."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from django import forms
from django.core.exceptions import ValidationError

from specimens.access import visible
from specimens.breaking import fields
from specimens.breaking.kind import BreakingKind, Values
from specimens.breaking.registry import all_kinds
from specimens.formatting import moment
from specimens.importing import observations
from specimens.importing.importer import RowConflict, RowImporter
from specimens.importing.source import Source
from specimens.models.instruments import Instrument
from specimens.models.properties import BreakingMethod
from specimens.models.results import Result
from specimens.models.specimens import Specimen
from specimens.models.text_keys import matching
from specimens.services import results
from specimens.services.errors import BatchError, field_errors
from specimens.tables.column import Column
from specimens.tables.errors import ProblemCollector, TableError, quoted
from specimens.tables.headers import normalize_header, split_header
from specimens.tables.reading_columns import SPECIMEN_NAMES
from specimens.tables.units import find_unit

CHUNK_ROWS = 15
MAX_OF_A_SPECIMEN = 100
TESTED_NAMES = (
    *("tested_at", "tested", "tested on", "test date", "date of test", "date tested", "prüfdatum"),
    *("timestamp", "date time", "date and time", "date", "datum", "datum uhrzeit", "zeitstempel"),
)


class ResultRow(NamedTuple):
    row: int
    code: str
    kind: BreakingKind
    tested_at: datetime
    inputs: Values
    instrument: str
    method: str
    note: str
    beside: list["ResultRow"]
    """The file's rows of this specimen, test and time, itself among them: the pulls on a test field."""


class ResultImporter(RowImporter):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.take = cache(source.take)  # Two tests may share a column.
        codes = source.take(*SPECIMEN_NAMES) or self.table.require("specimen")
        codes.reject_where(codes.cells == "", "The cell is empty.")
        # By name only. A file's one date is as likely that of the casting or the delivery.
        self.table.require(*TESTED_NAMES)
        times = self.table.datetimes(*TESTED_NAMES, required=True).to_pydatetime()
        texts = (
            source.texts("instrument", "machine"),
            source.texts("method"),
            source.texts("note", "notes", "remarks"),
        )
        kinds = self._kinds()
        inputs = {key: self._inputs(kind) for key, kind in {kind.key: kind for kind in kinds}.items()}
        by_specimen: dict[str, list[ResultRow]] = defaultdict(list)
        groups: dict[Any, list[ResultRow]] = defaultdict(list)
        as_stored = observations.stored_names(codes.codes(), visible(self.user, Specimen), "code")
        for at, (code, kind, when) in enumerate(zip(as_stored, kinds, times, strict=True)):
            given = {name: values[at] for name, values in inputs[kind.key].items() if values[at] is not None}
            beside = groups[code, kind.key, when]
            row, (instrument, method, note) = int(self.table.rows[at]), (one[at] for one in texts)
            beside.append(ResultRow(row, code, kind, when, given, instrument, method, note, beside))
            by_specimen[code].append(beside[-1])
        # A specimen's rows stay together, so that each is checked against the others.
        self.chunks: list[list[ResultRow]] = [[]]
        for code, rows in by_specimen.items():
            if len(rows) > MAX_OF_A_SPECIMEN:
                raise TableError(f"{quoted(code)} has more than {MAX_OF_A_SPECIMEN} results in this file.")
            if len(self.chunks[-1]) >= CHUNK_ROWS:
                self.chunks.append([])
            self.chunks[-1] += rows

    def describe(self, row: ResultRow) -> str:
        return f"{row.code}, {row.kind.label}, {moment(row.tested_at)}: {_as_text(row.kind, row.inputs)}"

    def load(self, row: ResultRow) -> bool:
        entry = self._entry(row)
        stored = Result.objects.filter(specimen=entry.specimen, kind=row.kind.key, state=Result.State.LIVE)
        earlier = [one for one in stored if one.pk not in self.made.ids[Result]]
        equals = [one for one in row.beside if one.row <= row.row and one.inputs == row.inputs]
        try:
            # Two equal pulls are two results, so the service is shown both.
            recorded = results.record(
                user=self.user, entries=[entry] * len(equals), skip_stored=True, skip_amended=True
            )
        except BatchError as refused:
            field, message = field_errors(refused)[0]
            if field == "confirmed":
                message += f" To accept such values, say so {self.source.where_to_give('implausible')}."
            is_conflict = earlier and not row.kind.repeat and field == "__all__"
            raise (RowConflict if is_conflict else ValidationError)({field: message}) from refused
        self.made.specimen_ids.add(entry.specimen.pk)
        if not recorded.new_count:
            self.made.found[Result].append(recorded.results[-1].pk)
            return False
        if unmatched := _unmatched(row, earlier):
            values = _as_text(row.kind, unmatched[0].inputs)
            raise RowConflict(f"{row.code} has another result of this time, which the file lacks: {values}.")
        self.made.ids[Result].append(recorded.results[-1].pk)
        return True

    def _entry(self, row: ResultRow) -> results.ResultEntry:
        specimen = visible(self.user, Specimen).filter(matching("code", row.code)).first()
        if specimen is None:
            raise ValidationError({"specimen": f"There is no specimen {quoted(row.code)} in your projects."})
        instrument = _named("instrument", "code", row.instrument, visible(self.user, Instrument))
        method = _named("method", "name", row.method, BreakingMethod.objects.filter(kind=row.kind.key))
        confirmed = self.source.given("implausible") == "accept"
        return results.ResultEntry(
            specimen, row.kind.key, row.tested_at, row.inputs, instrument, method, None, row.note, confirmed
        )

    def _kinds(self) -> Sequence[BreakingKind]:
        kinds = all_kinds()
        by_name = {normalize_header(name): kind for kind in kinds.values() for name in (kind.key, kind.label)}
        column = self.source.take("test", "kind", "test type", "property")
        names = column.text().tolist() if column else [""] * len(self.table)
        rest = "" if all(names) else self.source.ask("test", "Of which test are these results?", list(kinds))
        is_unknown = np.array([normalize_header(name or rest) not in by_name for name in names])
        if is_unknown.any():
            known = f"is not one of {', '.join(kinds)}."
            if column:
                column.reject_where(is_unknown & column.filled, f"{{}} {known}")
            raise TableError(f"{quoted(names[is_unknown.argmax()] or rest)} {known}")
        return [by_name[normalize_header(name or rest)] for name in names]

    def _inputs(self, kind: BreakingKind) -> dict[str, list[Any]]:
        """Return, for each input's name, a value or None for each row of the table."""
        found, problems = {}, ProblemCollector()
        for name, field in {**kind.inputs, **kind.conditions}.items():
            label, unit = split_header(str(field.label))
            column = self.take(name, label) if name != "value" else self.take(name, "result", kind.label)
            if column is None and (name in kind.file_replaces or (field.required and field.initial is None)):
                self.table.ask_for(name)
            if column:
                with problems.collect():
                    found[name] = _values(column, field, unit, assumed=name == "value")
        problems.raise_if_any()
        return found


def _as_text(kind: BreakingKind, inputs: Values) -> str:
    return ", ".join(f"{label} {value}" for label, value in fields.labelled(kind.fields, inputs).items())


def _values(column: Column, field: Any, unit: str | None, assumed: bool) -> list[Any]:
    if not isinstance(field, forms.FloatField | forms.IntegerField):
        choices = {
            normalize_header(name): key
            for key, label in getattr(field, "choices", ())
            for name in (key, label)
        }
        return [choices.get(normalize_header(text), text) or None for text in column.text()]
    if find_unit(unit or ""):
        numbers = column.numbers(unit, assume=unit if assumed or unit in ("mm", "%") else None)
    elif column.unit and normalize_header(column.unit) != normalize_header(unit or ""):
        raise TableError(f"The values must be in {unit or 'no unit'}.", column=column.header)
    else:
        numbers = column.numbers()
    return [None if pd.isna(number) else number for number in numbers.tolist()]


def _named(field: str, by: str, name: str, among: Any) -> Any:
    if not name:
        return None
    if len(found := among.filter(matching(by, name))) != 1:
        raise ValidationError({field: f"{quoted(name)} does not name one {field} of the lab's."})
    return found[0]


def _unmatched(row: ResultRow, earlier: list[Result]) -> list[Result]:
    """Return the stored results of this time that the file lacks.

    If there are any, a new row is a changed value and not a further result.
    """
    defaults = {name: field.initial for name, field in row.kind.fields.items() if field.initial is not None}
    in_file = [defaults | one.inputs for one in row.beside]
    unmatched = []
    for one in earlier:
        given = fields.only_given(one.inputs)
        if one.tested_at == row.tested_at and given in in_file:
            in_file.remove(given)
        elif one.corrects_id:
            continue  # The file holds the value from before the correction.
        elif one.tested_at == row.tested_at:
            unmatched.append(one)
    return unmatched


IMPORTER = ResultImporter
