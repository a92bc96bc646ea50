"""Reads a workbook (xlsx, xls or ods) into a grid for each sheet, through `workbook_process`."""

import io
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from specimens.tables import limits
from specimens.tables.errors import Ambiguous, TableError, listed, quoted
from specimens.tables.formatting import Formatting, apply_formatting
from specimens.tables.grid import Grid, build_grid
from specimens.tables.options import Options

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((limits.ZIP_SIGNATURE, _XLS_SIGNATURE))


def read_workbook(data: bytes, options: Options) -> list[Grid]:
    """Returns the chosen sheet, or else all that are visible."""
    limits.check_unpacked_size(io.BytesIO(data))
    lines = io.BytesIO(_run_subprocess(data, options.sheet or ""))
    names, hidden, has_percent_format = json.loads(next(lines))
    messages = map(json.loads, lines)
    grids = [_read_sheet(sheet, messages, has_percent_format) for sheet in messages]
    if unread := [quoted(name) for name in hidden if name != options.sheet]:
        for grid in grids:
            grid.notes.append(f"Left out hidden sheets: {listed(unread)}.")
    if options.sheet and not grids:
        raise Ambiguous(f"There is no sheet {quoted(options.sheet)}.", option="sheet", choices=names)
    return grids


def _run_subprocess(data: bytes, sheet: str) -> bytes:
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
        raise TableError(limits.DAMAGED)
    return done.stdout


def _read_sheet(sheet: dict, chunks: Iterator[list], has_percent_format: bool) -> Grid:
    limits.check_dimensions(sheet["height"], sheet["width"])
    is_number = bytearray()

    def as_text(row: list) -> list[str]:
        is_number.extend([type(cell) is not str for cell in row])
        return list(map(str, row))

    grid = build_grid(map(as_text, islice(chain.from_iterable(chunks), sheet["height"])))
    grid.sheet, grid.has_percent_format = sheet["name"], has_percent_format
    grid.stored_numbers = np.frombuffer(is_number, bool).reshape(grid.cells.shape)
    apply_formatting(grid, Formatting(**sheet["formatting"]))
    return grid
