"""Workbooks (xlsx, xls, ods) to a grid for each sheet."""

import io
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from specimens.tables import limits
from specimens.tables.errors import Ambiguous, TableError, quoted
from specimens.tables.grid import Grid, check_extent, grid_of
from specimens.tables.options import Options

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGED = "The workbook cannot be opened: it is damaged, too large, locked by a password, or no spreadsheet."


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def sheet_grids(data: bytes, options: Options) -> list[Grid]:
    """The chosen sheet, or else all that are visible."""
    if data.startswith(_ZIP):
        _check_unpacked_size(data)
    lines = io.BytesIO(_unpack(data, options.sheet or ""))
    names = json.loads(next(lines))
    grids = [_grid(json.loads(heading), lines) for heading in lines]
    if options.sheet and not grids:
        raise Ambiguous(f"There is no sheet {quoted(options.sheet)}.", option="sheet", choices=names)
    return grids


def _check_unpacked_size(data: bytes) -> None:
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise TableError(_DAMAGED) from None
    if size > limits.MAX_UNPACKED_BYTES:
        raise TableError(
            f"The workbook unpacks to more than {limits.MAX_UNPACKED_BYTES // 10**6:,} MB. Save it as CSV."
        )


def _unpack(data: bytes, sheet: str) -> bytes:
    script = Path(__file__).with_name("workbook_process.py")
    settings = json.dumps([sheet, limits.MAX_WORKBOOK_MEMORY_BYTES, limits.MAX_CELLS, limits.MAX_SHEETS])
    try:
        # -P keeps this folder off the path, where numbers.py would hide Python's own.
        done = subprocess.run(
            [sys.executable, "-P", script, settings],
            input=data,
            capture_output=True,
            timeout=limits.MAX_WORKBOOK_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise TableError("The workbook takes too long to open. Save it as CSV.") from None
    if done.returncode and re.search(rb"(?i)memory ?(error|alloc)|limit exceeded", done.stderr):
        raise TableError(
            f"The workbook is too large: it claims more than {limits.MAX_CELLS:,} cells or "
            f"{limits.MAX_SHEETS} sheets. Delete any stray cells far from the table, or save it as CSV."
        )
    if done.returncode:
        raise TableError(_DAMAGED)
    return done.stdout


def _grid(heading: list, lines: Iterator[bytes]) -> Grid:
    name, height, width, chunks = heading
    check_extent(height, width)
    stored_numbers: list[bool] = []

    def rows() -> Iterator[list[str]]:
        for _ in range(chunks):
            for row in json.loads(next(lines)):
                stored_numbers.extend([type(cell) is float for cell in row])
                yield list(map(str, row))

    grid = grid_of(rows())
    grid.sheet = name
    grid.stored_numbers = np.array(stored_numbers, bool).reshape(grid.cells.shape)
    return grid
