"""The largest file that is read. Each limit is well above what a lab brings."""

import zipfile
from typing import IO, Any

from specimens.tables.errors import TableError

MAX_BYTES = 200_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 50_000_000
MAX_SHEETS = 500
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_WORKBOOK_MEMORY_BYTES = 2_000_000_000
MAX_WORKBOOK_SECONDS = 300

ZIP = b"PK\x03\x04"
DAMAGED = "The workbook cannot be opened: it is damaged, too large, locked by a password, or no spreadsheet."


def too_large() -> str:
    return f"The file is larger than {MAX_BYTES // 10**6} MB. Split it into smaller files."


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TableError(too_large())


def checked_unpacked_size(file: IO[Any]) -> int:
    """From a packed workbook's directory alone; 0 for any other file."""
    file.seek(0)
    if file.read(len(ZIP)) != ZIP:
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
