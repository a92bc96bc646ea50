"""The preview of an import: the file is read and every row is checked, but nothing is stored."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from django.core.exceptions import PermissionDenied, ValidationError

from specimens.importing.combined import CombinedImporter
from specimens.importing.exported.detection import importer_of_export
from specimens.importing.findings import INVALID, NEW, RowFindings
from specimens.importing.importer import Importer
from specimens.importing.left_out import LeftOut
from specimens.importing.remarks import NoteImporter, PlacedRemark, placed
from specimens.importing.source import Source
from specimens.models.imports import Contents, Import
from specimens.models.people import User
from specimens.progress import Progress
from specimens.services.file_questions import Answer, question_of
from specimens.services.import_options import reader_options
from specimens.tables.bad_cells import BadCell
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.datetimes import DAY_START
from specimens.tables.errors import MAX_PROBLEMS, Ambiguous, Problem, TableError
from specimens.tables.options import NO_COLUMN
from specimens.tables.reader import read_table
from specimens.tables.table import Table, describe

COLUMNS_SHOWN = 100


class Preview:
    """Reads and checks a file. Its errors go to `findings` or `question`, and are never raised.

    Bad cells and invalid rows are taken out of the table, which is then parsed again, so that no importer
    has to skip them. They count as errors all the same, until the user agrees to go on without them.
    """

    def __init__(
        self,
        user: User,
        kind: str,
        file: Path | bytes,
        answers: Sequence[Answer],
        name: str = "",
        in_command: bool = False,
    ) -> None:
        self.findings, self.left_out = RowFindings(), LeftOut()
        self.remarks: dict[tuple[int, str, str], PlacedRemark] = {}
        self.question: Ambiguous | None = None
        self.source: Source | None = None
        self.importer: Importer | None = None
        self._kind = Contents(kind)
        self._source_of = partial(Source, user=user, answers=answers, name=name, in_command=in_command)
        with self._catching():
            self._table = read_table(file, reader_options(answers))
            if not len(self._table):
                self.source = self._source_of(self._table)
                raise TableError("There are no rows below the header.")
            self._parse()

    @property
    def chunks(self) -> Sequence[Any]:
        return self.importer.chunks if self.importer else []

    @property
    def state(self) -> Import.State:
        if self.question:
            return Import.State.ASKING
        return Import.State.REFUSED if self.findings.error_count else Import.State.READY

    @property
    def offers_the_rest(self) -> bool:
        """Whether only what can be left out stands in the way of something new."""
        return (
            self._counts_left_out
            and self.findings.error_count == self.left_out.count
            and self.findings.counts[NEW] > 0
        )

    def check(self, progress: Progress) -> None:
        while self.importer:
            self.findings = RowFindings()
            with self._catching():
                for number, chunk in enumerate(self.chunks):
                    progress(number / len(self.chunks), "Checking")
                    self.importer.check(chunk, self.findings)
            if not self._can_leave_out(rejected := self.findings.rejected):
                break
            for problem in rejected:
                self.left_out.add(problem, is_whole_row=self._costs_its_row(problem.column))
            self.findings = RowFindings()
            with self._catching():
                self._take_out(rejected)
                self._parse()
        if self._counts_left_out:
            self.findings.add(INVALID, self.left_out.first_problems(), self.left_out.count)

    def refuse(self, error: ValidationError | PermissionDenied) -> None:
        self.findings.add(INVALID, [Problem(" ".join(getattr(error, "messages", error.args)))])

    def as_json(self) -> dict[str, Any]:
        preview = self.findings.as_json() | {"question": self.question and question_of(self.question)}
        if self.source is None:
            return preview
        table, columns = self.source.table, self.source.columns
        meanings = {header: meaning for meaning, header in table.meanings.items() if header}
        described = [
            _describe_column(one, meanings.get(one.header, ""), self.source.roles.get(one.header, ""))
            for one in columns[:COLUMNS_SHOWN]
        ]
        for column in described if "time of day" in meanings.values() else ():
            column["understood"] = column["understood"].replace(f", {DAY_START}", "")
        return preview | {
            "rows": len(table),
            "header_row": table.header_row,
            "sheet": table.sheet,
            "encoding": table.encoding,
            "notes": table.notes[:COLUMNS_SHOWN],
            "meanings": list(table.meanings),
            "column_count": len(columns),
            "columns": described,
            "channels": self.source.channels,
            "left_out": [group.as_json() for group in self.left_out.groups.values() if not self.question],
            "left_out_count": self.left_out.count,
            "offers_the_rest": self.offers_the_rest,
            "remarks": [one._asdict() for one in islice(self.remarks.values(), MAX_PROBLEMS)],
        }

    @property
    def _counts_left_out(self) -> bool:
        """Whether what is left out counts as errors. It always does if nothing else remains."""
        if self.question or not (self.source and self.left_out.count):
            return False
        return not (self.importer and self.source.given("bad_cells"))

    @contextmanager
    def _catching(self) -> Iterator[None]:
        try:
            yield
        except Ambiguous as question:
            question.choices += (NO_COLUMN,) * question.may_lack
            self.question = question
        except TableError as error:
            self.findings.add(INVALID, error.problems, error.count)
        except (ValidationError, PermissionDenied) as error:
            self.refuse(error)

    def _parse(self) -> None:
        """Build the importer, on a table from which all bad cells have been taken out."""
        self.importer = None
        of_kind = import_module(f"specimens.importing.kinds.{self._kind}").IMPORTER
        while len(self._table):
            table = self._table.copy()
            table.tolerate_bad_cells()
            self.source = source = self._source_of(table)
            try:
                importer = (importer_of_export(self._kind, table) or of_kind)(source)
            except TableError as error:
                # The bad cells may be its cause, and say more than "The file holds no readings" does.
                if isinstance(error, Ambiguous) or not self._take_out_bad_cells(source, table):
                    raise
                continue
            if not self._take_out_bad_cells(source, table):
                noted = () if source.given("remarks") else self.remarks.values()
                parts = [(self._kind.label, importer), ("Notes", NoteImporter(source, noted))]
                self.importer = CombinedImporter(source, parts)
                return

    def _take_out_bad_cells(self, source: Source, table: Table) -> bool:
        """Keep the remarks and bad cells of the columns that were used, and say if any cell was bad."""
        assert table.report
        self._has_own_rows = source.table is table  # A table that was turned has other rows.
        used = {*table.meanings.values(), *source.roles} if self._has_own_rows else set()
        unused = {column.header for column in self._table.columns} - used
        remarks = placed(source, (one for one in table.report.remarks if one.column not in unused))
        self.remarks |= {one[:3]: one for one in remarks}
        bad = [cell for cell in table.report.bad_cells if cell.column not in unused]
        for cell in bad:
            self.left_out.add_cell(cell, is_whole_row=self._costs_its_row(cell.column))
        if bad:
            self._take_out(bad)
        return bool(bad)

    def _can_leave_out(self, rejected: list[Problem]) -> bool:
        is_complete = 0 < len(rejected) == self.findings.counts[INVALID]
        rows = [problem.row or 0 for problem in rejected]
        return is_complete and self._has_own_rows and bool(np.isin(rows, self._table.rows).all())

    def _costs_its_row(self, header: str | None) -> bool:
        assert self.source
        return header not in self.source.value_columns

    def _take_out(self, places: Iterable[Problem | BadCell]) -> None:
        """Empty a value's cell, or else drop its row, so that each round leaves less to find fault with."""
        filled = {
            one.header: one.filled for one in self._table.columns if not self._costs_its_row(one.header)
        }
        rows: set[int] = set()
        cells: dict[str, set[int]] = defaultdict(set)
        for row, header in ((place.row or 0, place.column or "") for place in places):
            is_detail = row < self._table.rows[0]  # Such as a thickness above its specimen's readings.
            is_value = header in filled and (is_detail or filled[header][self._table.rows.searchsorted(row)])
            (cells[header] if is_value else rows).add(row)
        self._table = self._table.without(rows, cells)


def _describe_column(column: Column, meaning: str, role: str) -> dict[str, Any]:
    return {
        "header": column.header,
        "examples": column.examples,
        "understood": describe(column).understood,
        "is_number": column.type == CellType.NUMBER,
        "unit": column.unit,
        "meaning": meaning,
        "role": "" if meaning else role,
    }
