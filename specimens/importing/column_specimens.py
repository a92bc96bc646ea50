"""The specimens of a table with a column for each, from the rows above the readings and from answers."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

import numpy as np
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction

from specimens.form_fields import NumberField
from specimens.importing.importer import Created, in_chunks
from specimens.importing.kinds.specimens import CHUNK_ROWS, SpecimenImporter, SpecimenSetRow
from specimens.importing.source import Source
from specimens.tables.bad_cells import BadCell, CellReport, Remark
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import TableError
from specimens.tables.reading_columns import SPECIMEN_NAMES
from specimens.tables.table import Table


class _DetailsSource(Source):
    def project_for_the_rest(self) -> str:
        return self.given("project")  # Only a new specimen needs one, so `Channels` asks for it.


class _DetailsReport(CellReport):
    """Passes the cells of the turned table on to the file's report, under their specimens' headers."""

    def __init__(self, whole: CellReport, headers: list[str]) -> None:
        super().__init__()
        self.whole, self.headers = whole, headers

    def add_bad_cell(self, position: int, cell: BadCell) -> None:
        if not cell.text:  # There is nothing to leave out.
            raise TableError(cell.message, row=cell.row, column=self.headers[position])
        # The positions are negative, since these rows lie above the column's first.
        self.whole.add_bad_cell(-cell.row, cell._replace(column=self.headers[position]))

    def add_remark(self, position: int, remark: Remark) -> None:
        self.whole.add_remark(-remark.row, remark._replace(column=self.headers[position]))


class ColumnSpecimenImporter(SpecimenImporter):
    """Makes the specimens that are not there, and compares the others with the rows above their readings."""

    def __init__(self, source: Source, codes: Mapping[str, str], projects: Mapping[str, str]) -> None:
        """`codes` has each column's specimen by header, and `projects` each stored specimen's project."""
        super().__init__(_DetailsSource.within(source, _details(source.table, codes)))
        headers, rows = {code: header for header, code in codes.items()}, []
        for row in (one for chunk in self.chunks for one in chunk):
            if row.code not in projects:
                rows.append(self._with_answers(row, headers[row.code]))
            elif row != SpecimenSetRow(row.row, row.code, descriptors=row.descriptors):
                # Descriptors are not compared: they may be a logger's own, as a gauge's serial number is.
                project = row.project or self.project or projects[row.code]
                rows.append(replace(row, project=project, descriptors={}))
        self.new = {row.code: row for row in rows if row.code not in projects}
        self.chunks = in_chunks(rows, CHUNK_ROWS)

    @property
    def loading_times(self) -> dict[str, datetime | None]:
        return {code: row.loaded_at or self.source.loaded_at for code, row in self.new.items()}

    def make_for_check(self, codes: Collection[str]) -> None:
        """Make these specimens in a dry run, so that their readings can be checked."""
        self.made = Created()
        for code in codes:
            with suppress(ValidationError, PermissionDenied), transaction.atomic():  # `check` lists these.
                self.load(self.new[code])

    def _with_answers(self, row: SpecimenSetRow, header: str) -> SpecimenSetRow:
        def given(option: str) -> str:
            return self.source.given(option, header) or self.source.given(option)

        size = NumberField(required=False)
        return replace(
            row,
            product=row.product or ("" if row.family or row.mix else given("product")),
            thickness_mm=row.thickness_mm or size.clean(given("thickness_mm")),
            stress_kpa=row.stress_kpa or (None if row.load_n else size.clean(given("stress_kpa"))),
        )


def codes_above(table: Table) -> dict[str, str]:
    """Return by header the codes that a row such as `Specimen, A-1, A-2` gives to a logger's channels."""
    if not (table.column_details and (codes := _code_row(table.column_details))):
        return {}
    pairs = zip(table.column_details.columns[0].cells.tolist(), codes.text().tolist(), strict=True)
    return {header: code for header, code in pairs if code}


def _code_row(details: Table) -> Column | None:
    return next((one for one in details.columns[1:] if one.name.lower() in SPECIMEN_NAMES), None)


def _details(table: Table, codes: Mapping[str, str]) -> Table:
    """Return a table of specimens, with a row for each of these columns."""
    columns = []
    details = table.column_details
    places = {header: at for at, header in enumerate(details.columns[0].cells.tolist())} if details else {}
    if details and places.keys() >= codes.keys():
        kept, code_row = np.array([places[header] for header in codes]), _code_row(details)
        described = (one for one in details.columns[1:] if one is not code_row)
        report = table.report and _DetailsReport(table.report, list(codes))
        columns = [replace(one.take(kept), report=report) for one in described]
    rows, texts = np.full(len(codes), table.header_row or 0), np.full(len(codes), CellType.TEXT)
    cells = np.array(list(codes.values()), table.columns[0].cells.dtype)
    first = Column("Specimen", "Specimen", None, rows, cells, texts, table.options)
    is_short = np.zeros(len(codes), bool)
    return replace(
        table, columns=[first, *columns], rows=rows, is_short_row=is_short, meanings={}, report=None
    )
