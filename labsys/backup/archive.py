"""The backup file: a zip archive of a manifest and each table's rows as JSON."""

import json
import os
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.management.base import CommandError

FORMAT = "labsys backup 1"
MANIFEST = "manifest.json"
# What zipfile and json raise on bytes that are not the ones that were written.
DAMAGE = (BadZipFile, zlib.error, EOFError, OSError, KeyError, TypeError, ValueError, RuntimeError)

Batch = Sequence[Sequence[Any]]


@dataclass(frozen=True)
class TableInfo:
    name: str
    columns: list[str]
    row_count: int
    last_id: int | None
    """The sequence's last value.

    If a deleted record's id were reused, the new record would inherit its history.
    """


@dataclass(frozen=True)
class Manifest:
    made_at: str
    is_demo: bool
    migrations: list[tuple[str, str]]
    tables: list[TableInfo]


@contextmanager
def creating(path: Path) -> Iterator[ZipFile]:
    """Write the archive atomically, with permissions that let only its owner read it."""
    with TemporaryDirectory(prefix=".labsys-backup-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        with draft.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
                yield archive
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def write_rows(archive: ZipFile, table: str, batches: Iterable[Batch]) -> int:
    encode, row_count = json.JSONEncoder(separators=(",", ":"), default=_from_bytes).encode, 0
    with archive.open(f"{table}.jsonl", "w", force_zip64=True) as member:
        for batch in batches:
            member.write(f"{encode(batch)}\n".encode())
            row_count += len(batch)
    return row_count


def write_manifest(archive: ZipFile, manifest: Manifest) -> None:
    archive.writestr(MANIFEST, json.dumps({"format": FORMAT, **asdict(manifest)}, indent=1))


def is_backup(path: Path) -> bool:
    """Look for the manifest, since a workbook is a zip archive too."""
    try:
        with ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except DAMAGE:
        return False


@contextmanager
def opening(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.") from error
    with file:
        try:
            archive = ZipFile(file)
            found = json.loads(archive.read(MANIFEST))
            if found["format"] != FORMAT:
                raise CommandError(f"{path} is not a backup that this release of labsys can read.")
            migrations = [(app, name) for app, name in found["migrations"]]
            tables = [TableInfo(**table) for table in found["tables"]]
            manifest = Manifest(found["made_at"], found["is_demo"], migrations, tables)
        except DAMAGE as error:
            raise CommandError(f"{path} is not a labsys backup, or it is damaged or cut short.") from error
        yield archive, manifest


def read_rows(archive: ZipFile, table: TableInfo) -> Iterator[Batch]:
    damaged = CommandError(f"The backup is damaged in its table {table.name}. Nothing was changed.")
    row_count = 0
    try:
        with archive.open(f"{table.name}.jsonl") as member:
            for line in member:
                batch = json.loads(line, object_hook=_to_bytes)
                if set(map(len, batch)) != {len(table.columns)}:
                    raise damaged
                row_count += len(batch)
                yield batch
    except DAMAGE as error:
        raise damaged from error
    if row_count != table.row_count:
        raise damaged


def verify(archive: ZipFile) -> None:
    """Check every checksum first, so that a damaged file is not reported as an invalid row."""
    try:
        intact = archive.testzip() is None
    except DAMAGE:
        intact = False
    if not intact:
        raise CommandError("The backup is damaged: a checksum does not match. Nothing was changed.")


def _from_bytes(value: bytes) -> dict[str, str]:
    return {"base64": b64encode(value).decode()}


def _to_bytes(value: dict[str, str]) -> bytes:
    return b64decode(value["base64"])
