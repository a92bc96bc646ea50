"""The backup file: a zip archive of a manifest and each table's rows as JSON."""

import json
import os
import secrets
import shutil
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.core.management.base import CommandError

FORMAT = "labsys backup 1"
MANIFEST = "manifest.json"
DRAFT_PREFIX, DRAFT_SUFFIX = ".labsys-backup-", ".part"
ABANDONED_AFTER_SECONDS = 3600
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
    """Write the archive atomically, with permissions that let only its owner read it.

    It is built in a file that the system removes if the process is killed. Not every system can give such a
    file a name, so it is then copied to a draft, which replaces `path` once it reads back the same.
    """
    remove_drafts(path)
    draft = path.with_name(f"{_draft_prefix(path)}{secrets.token_hex(4)}{DRAFT_SUFFIX}")
    # On Windows, tempfile takes a folder's refusal for a name that is in use, and tries others for days.
    draft.touch()
    draft.unlink()
    with TemporaryFile(dir=path.parent) as scratch:
        with ZipFile(scratch, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            yield archive
        _read_back(scratch, path)
        _publish(scratch, draft, path)


def _read_back(file: IO[bytes], path: Path) -> None:
    """Read every row as a restore would."""
    try:
        archive, manifest = _open(file, path)
        for table in manifest.tables:
            for _ in read_rows(archive, table):
                pass
    except CommandError as error:
        raise _unsound(path) from error


def _publish(scratch: IO[bytes], draft: Path, path: Path) -> None:
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            scratch.seek(0)
            shutil.copyfileobj(scratch, file)
            file.flush()
            os.fsync(file.fileno())
        scratch.seek(0)
        with draft.open("rb") as file:
            while part := scratch.read(2**20):
                if file.read(len(part)) != part:
                    raise _unsound(path)
        draft.replace(path)  # Only now that it is closed, as Windows demands.
    finally:
        draft.unlink(missing_ok=True)


def _unsound(path: Path) -> CommandError:
    return CommandError(f"The backup {path} did not read back as it was written, and is not kept.")


def remove_drafts(path: Path) -> None:
    """Remove this file's drafts, and any old one. A recent draft of another file may still be in use."""
    for draft in path.parent.glob(f"{DRAFT_PREFIX}*{DRAFT_SUFFIX}"):
        with suppress(OSError):
            is_old = time.time() - draft.stat().st_mtime > ABANDONED_AFTER_SECONDS
            if is_old or draft.name.startswith(_draft_prefix(path)):
                draft.unlink()


def _draft_prefix(path: Path) -> str:
    return f"{DRAFT_PREFIX}{zlib.crc32(os.fsencode(path.name)):08x}-"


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
        yield _open(file, path)


def _open(file: IO[bytes], path: Path) -> tuple[ZipFile, Manifest]:
    try:
        archive = ZipFile(file)
        found = json.loads(archive.read(MANIFEST))
        if found["format"] != FORMAT:
            raise CommandError(f"{path} is not a backup that this release of labsys can read.")
        migrations = [(app, name) for app, name in found["migrations"]]
        tables = [TableInfo(**table) for table in found["tables"]]
        return archive, Manifest(found["made_at"], found["is_demo"], migrations, tables)
    except DAMAGE as error:
        raise CommandError(f"{path} is not a labsys backup, or it is damaged or cut short.") from error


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
