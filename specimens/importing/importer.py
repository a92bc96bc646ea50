"""The base classes of importers. A constructor parses the table, and raises TableError if it cannot."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied, ValidationError
from django.db import transaction
from django.db.models import Model

from specimens.collation import fold
from specimens.importing.findings import CONFLICT, INVALID, NEW, STORED, RowFindings
from specimens.importing.source import Source
from specimens.importing.throttling import dry_run
from specimens.models.base import Record
from specimens.services import records
from specimens.services.errors import field_errors
from specimens.tables.errors import Problem
from specimens.tables.headers import normalize_header

R = TypeVar("R", bound=Record)


@dataclass
class Created:
    """What a chunk stored. Whatever goes through `records.save` is linked to the import without this."""

    count: int = 0
    ids: dict[type[Model], list[int]] = field(default_factory=lambda: defaultdict(list))
    """The rows that were inserted in bulk."""
    specimen_ids: set[int] = field(default_factory=set)
    found: dict[type[Model], list[int]] = field(default_factory=lambda: defaultdict(list))
    """The rows that were there already. They stay if the import that made them is voided."""


class Importer:
    chunks: Sequence[Any]
    """The parts of the file. Each is stored in one short transaction."""

    def __init__(self, source: Source) -> None:
        self.source, self.user, self.table = source, source.user, source.table

    def check(self, chunk: Any, findings: RowFindings) -> None:
        raise NotImplementedError

    def store(self, chunk: Any) -> Created:
        """Store the whole chunk, or raise ValidationError."""
        raise NotImplementedError


class RowConflict(ValidationError):
    """The record is there already, with other values."""


class RowImporter(Importer):
    """Imports records that are saved one by one. It checks them by saving them and rolling back."""

    made: Created

    def load(self, row: Any) -> bool:
        """Store the row, which has a `row` number, and say whether it was new."""
        raise NotImplementedError

    def describe(self, row: Any) -> str:
        raise NotImplementedError

    def save(self, record: R) -> R:
        if record.pk is None:
            records.save(user=self.user, record=record)
        return record

    def store(self, chunk: Any) -> Created:
        self.made = Created()
        self.made.count = sum(map(self.load, chunk))
        return self.made

    def check(self, chunk: Any, findings: RowFindings) -> None:
        self.made = Created()
        with dry_run():
            for row in chunk:
                try:
                    with transaction.atomic():
                        findings.add(
                            NEW if self.load(row) else STORED, [Problem(self.describe(row), row.row)]
                        )
                except PermissionDenied as error:
                    findings.add(INVALID, [Problem(str(error), row.row)])
                except ValidationError as error:
                    errors = field_errors(error)
                    message = " ".join(message for _, message in errors)
                    line = Problem(message, row.row, header_of(self.source, errors[0][0]))
                    findings.add(CONFLICT if isinstance(error, RowConflict) else INVALID, [line])


def renamed(model: type[Record], name_field: str) -> dict[str, list[int]]:
    """Return the ids of the edited records by their first name, folded. A file still calls them by that."""
    edited, found = model._base_manager.filter(version__gt=1).values("pk"), defaultdict(list)
    for pk, name in model.history.filter(history_type="+", id__in=edited).values_list("id", name_field):
        found[fold(name)].append(pk)
    return found


def header_of(source: Source, field_name: str) -> str | None:
    """Return the header of the column behind a field. `thickness_mm` comes from the "thickness" column."""
    meanings = sorted(source.table.meanings.items(), key=lambda pair: -len(pair[0]))
    key = normalize_header({"code": "specimen"}.get(field_name, field_name))
    return next(
        (header for meaning, header in meanings if header and key.startswith(normalize_header(meaning))), None
    )


def in_chunks(rows: Sequence[Any], size: int) -> list[Sequence[Any]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
