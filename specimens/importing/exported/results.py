"""The exported list of results. Each is worked out again from what was entered."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd
from django.core.exceptions import ValidationError
from rest_framework.fields import DictField

from specimens.access import visible
from specimens.breaking.fields import only_given
from specimens.breaking.kind import BreakingKind, Values
from specimens.breaking.registry import all_kinds
from specimens.formatting import moment
from specimens.importing.exported.columns import (
    is_same_time,
    leave_out_computed,
    refuse_where,
    take_as_entered,
    take_flags,
)
from specimens.importing.importer import RowConflict, RowImporter, in_chunks
from specimens.importing.source import Source
from specimens.models.instruments import Instrument
from specimens.models.properties import BreakingMethod
from specimens.models.results import Result
from specimens.models.specimens import Specimen
from specimens.models.text_keys import matching, named_by
from specimens.services import results
from specimens.services.errors import BatchError, field_errors
from specimens.tables.errors import quoted

CHUNK_ROWS = 15


class ExportedResultRow(NamedTuple):
    row: int
    code: str
    kind: BreakingKind
    number: float
    tested_at: datetime | None
    inputs: Values
    instrument: str
    method: str
    note: str
    reported_property: str
    source: str


class ExportedResultImporter(RowImporter):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        codes = (source.take("specimen") or self.table.require("specimen")).codes()
        numbers = (source.take("number") or self.table.require("number")).numbers()
        kinds, times = self._kinds(), self._times()
        inputs = take_as_entered(source, DictField().run_validation)
        texts = map(source.texts, ("instrument", "method", "note", "reported property", "source"))
        columns = self.table.rows.tolist(), codes, kinds, numbers, times, inputs, *texts
        rows = self._without_voided_and_files(list(map(ExportedResultRow, *columns)))
        leave_out_computed(source)
        self.instruments = {one.code_key: one for one in visible(self.user, Instrument)}
        named = {row.instrument for row in rows if row.instrument}
        if lacking := sorted(code for code in named if not named_by(code, self.instruments)):
            self.table.notes.append(
                f"Instruments left out, as the lab has none so coded: {', '.join(lacking)}."
            )
        # Two pulls may be equal, so the second is there already only if two such are stored.
        seen: Counter[str] = Counter()
        self.ordinals = {}
        rows.sort(key=lambda row: (row.code, row.kind.key, row.number))
        for row in rows:
            seen[key := repr((row.code, row.kind.key, row.tested_at, row.inputs))] += 1
            self.ordinals[row.row] = seen[key]
        self.chunks = in_chunks(rows, CHUNK_ROWS)

    def describe(self, row: ExportedResultRow) -> str:
        given = ", ".join(f"{name} {value}" for name, value in row.inputs.items() if value not in (None, ""))
        when = moment(row.tested_at) if row.tested_at else "no date"
        return f"{row.code}, {row.kind.label}, {when}: {given.replace('_', ' ')}"

    def load(self, row: ExportedResultRow) -> bool:
        specimen = visible(self.user, Specimen).filter(matching("code", row.code)).first()
        if specimen is None:
            message = f"There is no specimen {quoted(row.code)} in your projects. Import the specimens first."
            raise ValidationError({"specimen": message})
        self.made.specimen_ids.add(specimen.pk)
        # Voided and corrected ones count too, so that an older export does not bring them back.
        stored = list(specimen.results.filter(kind=row.kind.key).order_by("state", "pk"))
        equal = [
            one.pk
            for one in stored
            if only_given(one.inputs) == only_given(row.inputs) and is_same_time(one.tested_at, row.tested_at)
        ]
        if len(equal) >= self.ordinals[row.row]:
            self.made.found[Result].append(equal[self.ordinals[row.row] - 1])
            return False
        if any(one.is_live and one.number == row.number for one in stored):
            raise RowConflict(f"{row.code} has this result with other values, or at another time.")
        try:
            [result] = results.record(user=self.user, entries=[self._entry(row, specimen)]).results
        except BatchError as refused:
            raise ValidationError(dict(field_errors(refused))) from refused
        self.made.ids[Result].append(result.pk)
        return True

    def _entry(self, row: ExportedResultRow, specimen: Specimen) -> results.ResultEntry:
        methods = BreakingMethod.objects.filter(matching("name", row.method), kind=row.kind.key)
        if not (method := methods.first()) and row.method:
            raise ValidationError(
                {"method": f"The lab has no test method {quoted(row.method)}. Add it first."}
            )
        if row.reported_property not in ("", *(one.key for one in row.kind.yields)):
            raise ValidationError(f"{row.kind.label} gives no {quoted(row.reported_property)}.")
        return results.ResultEntry(
            specimen,
            row.kind.key,
            row.tested_at,
            row.inputs,
            named_by(row.instrument, self.instruments),
            method,
            note=row.note,
            confirmed=True,  # An implausible value was confirmed when it was first entered.
            reported_property=row.reported_property,
            source=row.source,
        )

    def _kinds(self) -> list[BreakingKind]:
        column = self.source.take("test") or self.table.require("test")
        by_label, labels = {kind.label: kind for kind in all_kinds().values()}, column.text().tolist()
        is_unknown = np.array([label not in by_label for label in labels])
        refuse_where(column, is_unknown, "The lab has no test {}. Add it under Properties first.")
        return [by_label[label] for label in labels]

    def _times(self) -> list[datetime | None]:
        column = self.source.take("tested_at") or self.table.require("tested_at")
        return [None if pd.isna(time) else time for time in column.datetimes().to_pydatetime()]

    def _without_voided_and_files(self, rows: list[ExportedResultRow]) -> list[ExportedResultRow]:
        has_flags = self.table.find("voided") is not None  # The first release exported only the status.
        are_void = [status == "Void" for status in self.source.texts("status")]
        reasons = {
            "they were voided": take_flags(self.source, "voided") if has_flags else are_void,
            "they were read from an instrument's file": list(map(bool, self.source.texts("file"))),
        }
        for reason, applies in reasons.items():
            if any(applies):
                self.table.notes.append(f"Results left out, as {reason}: {sum(applies):,}.")
        return [row for row, *applies in zip(rows, *reasons.values(), strict=True) if not any(applies)]
