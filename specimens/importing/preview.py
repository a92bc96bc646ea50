"""The preview of an import: the file is read and every row is checked, but nothing is stored."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError

from specimens.importing.findings import INVALID, RowFindings
from specimens.importing.importer import Importer
from specimens.importing.source import Source
from specimens.models.imports import Import
from specimens.models.people import User
from specimens.progress import Progress
from specimens.services.file_questions import Answer, question_of
from specimens.services.import_options import reader_options
from specimens.tables.cell_types import CellType
from specimens.tables.column import Column
from specimens.tables.datetimes import DAY_START
from specimens.tables.errors import Ambiguous, Problem, TableError
from specimens.tables.reader import read_table
from specimens.tables.table import describe

COLUMNS_SHOWN = 100
EXAMPLES = 3


class Preview:
    """Reads and checks a file. Its errors go to `findings` or `question`, and are never raised."""

    def __init__(
        self, user: User, kind: str, file: Path | bytes, answers: Sequence[Answer], name: str = ""
    ) -> None:
        self.findings = RowFindings()
        self.question: Ambiguous | None = None
        self.source: Source | None = None
        self.importer: Importer | None = None
        try:
            self.source = Source(read_table(file, reader_options(answers)), user, answers, name)
            if not len(self.source.table):
                raise TableError("There are no rows below the header.")
            self.importer = import_module(f"specimens.importing.kinds.{kind}").IMPORTER(self.source)
        except Ambiguous as question:
            self.question = question
        except TableError as error:
            self.findings.add(INVALID, error.problems, error.count)
        except ValidationError as error:
            self.refuse(error)

    @property
    def chunks(self) -> Sequence[Any]:
        return self.importer.chunks if self.importer else []

    @property
    def state(self) -> Import.State:
        if self.question:
            return Import.State.ASKING
        return Import.State.REFUSED if self.findings.error_count else Import.State.READY

    def check(self, progress: Progress) -> None:
        try:
            for number, chunk in enumerate(self.chunks):
                assert self.importer
                progress(number / len(self.chunks), "Checking")
                self.importer.check(chunk, self.findings)
        except (ValidationError, PermissionDenied) as error:
            self.refuse(error)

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
            "notes": table.notes[:COLUMNS_SHOWN],
            "meanings": list(table.meanings),
            "column_count": len(columns),
            "columns": described,
        }


def _describe_column(column: Column, meaning: str, role: str) -> dict[str, Any]:
    return {
        "header": column.header,
        "examples": [cell[:40] for cell in column.cells[column.filled.nonzero()[0][:EXAMPLES]].tolist()],
        "understood": describe(column).understood,
        "is_number": column.type == CellType.NUMBER,
        "unit": column.unit,
        "meaning": meaning,
        "role": "" if meaning else role,
    }
