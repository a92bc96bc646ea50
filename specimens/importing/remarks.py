"""Remarks in a file's cells, which become notes on the specimens that they speak of."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from specimens.access import visible
from specimens.collation import fold
from specimens.importing.findings import NEW, STORED, RowFindings
from specimens.importing.importer import Created, Importer, in_chunks
from specimens.importing.source import Source
from specimens.models.notes import Note
from specimens.models.specimens import Specimen
from specimens.models.text_keys import matching
from specimens.services import notes
from specimens.tables.bad_cells import Remark
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.errors import Problem

CHUNK_ROWS = 20
MAX_REPEATS = 10  # Words that come more often are a logger's status, and are noted once.
MAX_CHARACTERS = 4000
TIME_MEANINGS = ("observed_at", "tested_at", "time of day", "elapsed_days")


class PlacedRemark(NamedTuple):
    row: int
    column: str
    text: str
    specimen: str
    """Its code, or nothing if the cell is not about a specimen."""
    place: str
    """Which of the specimen's values it stood with. This holds in a longer file too, unlike the row."""

    @property
    def note(self) -> str:
        return f"{self.place}: {self.text}"[:MAX_CHARACTERS]


def placed(source: Source, remarks: Iterable[Remark]) -> list[PlacedRemark]:
    by_header = {column.header: column for column in source.columns}
    by_meaning = {meaning: by_header.get(header or "") for meaning, header in source.table.meanings.items()}
    codes, times = by_meaning.get("specimen"), list(filter(None, map(by_meaning.get, TIME_MEANINGS)))
    above = source.table.column_details
    details = {int(one.rows[0]): one.header for one in above.columns} if above else {}
    found = []
    for remark in remarks:
        at = np.searchsorted(source.table.rows, remark.row)
        code = codes.cells[at] if codes else source.specimen_of_column.get(remark.column, "")
        when = [details[remark.row]] if remark.row in details else [_time_in_words(one, at) for one in times]
        place = ", ".join([remark.column, *when])
        found.append(PlacedRemark(*remark, code, place))
    return found


def _time_in_words(column: Column, at: np.intp) -> str:
    """A date speaks for itself, but a number of days needs its header."""
    return f"{column.header} {column.cells[at]}" if column.type == CellType.NUMBER else column.cells[at]


class NoteImporter(Importer):
    def __init__(self, source: Source, remarks: Iterable[PlacedRemark]) -> None:
        super().__init__(source)
        repeats = defaultdict(list)
        for remark in (one for one in remarks if one.specimen):
            repeats[remark.specimen, remark.text].append(remark)
        kept = (one for same in repeats.values() for one in (same[:1] if len(same) > MAX_REPEATS else same))
        self.chunks = in_chunks(list({(one.specimen, one.note): one for one in kept}.values()), CHUNK_ROWS)

    def check(self, chunk: Sequence[PlacedRemark], findings: RowFindings) -> None:
        for remark in chunk:
            specimen = self._specimen(remark)
            if specimen or fold(remark.specimen) in self.source.listed_specimens:
                line = Problem(f"Note on {remark.specimen}: {remark.text}", remark.row, remark.column)
                findings.add(STORED if specimen and _stored(specimen, remark) else NEW, [line])

    def store(self, chunk: Sequence[PlacedRemark]) -> Created:
        made = Created()
        for remark in chunk:
            if not (specimen := self._specimen(remark)):
                continue
            if note := _stored(specimen, remark):
                made.found[Note].append(note.pk)
            else:
                notes.add(user=self.user, specimen=specimen, text=remark.note)
                made.count += 1
            made.specimen_ids.add(specimen.pk)
        return made

    def _specimen(self, remark: PlacedRemark) -> Specimen | None:
        return visible(self.user, Specimen).filter(matching("code", remark.specimen)).first()


def _stored(specimen: Specimen, remark: PlacedRemark) -> Note | None:
    """A note that someone withdrew counts too, so that it does not come back with the file."""
    return specimen.notes.filter(text=remark.note.strip()).first()
