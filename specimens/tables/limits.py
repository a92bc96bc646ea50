"""The limits on a file's size, and their checks. Each limit is well above what a lab needs."""

import zipfile
from typing import IO, Any

from specimens.tables.errors import TableError

MAX_BYTES = 200_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 10_000_000
MAX_SHEETS = 500
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_WORKBOOK_MEMORY_BYTES = 2_000_000_000
MAX_WORKBOOK_SECONDS = 300

ZIP_SIGNATURE = b"PK\x03\x04"
DAMAGED = "The workbook cannot be opened: it is damaged, too large, locked by a password, or no spreadsheet."


def too_large_message() -> str:
    return f"The file is larger than {MAX_BYTES // 10**6} MB. Split it into smaller files."


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TableError(too_large_message())


def check_dimensions(rows: int, columns: int) -> None:
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise TableError(f"The table has more than {limit:,} {what}. Split it into smaller files.")


def check_unpacked_size(file: IO[Any]) -> int:
    """Returns the unpacked size that a zipped workbook declares, without unpacking it. Other files give 0."""
    file.seek(0)
    if file.read(len(ZIP_SIGNATURE)) != ZIP_SIGNATURE:
        return 0
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        raise TableError(DAMAGED) from None
    if size > MAX_UNPACKED_BYTES:
        raise TableError(
            f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV."
        )
    return size
