"""Decodes a delimited text file, or cells pasted from a spreadsheet, and splits it into a grid."""

import codecs
import csv
import io
import re
import unicodedata

import numpy as np
from charset_normalizer import from_bytes

from specimens.tables import limits
from specimens.tables.dialect import detect_delimiter, estimate_width, split_at_spaces, unwrap_lines
from specimens.tables.errors import TableError, quoted
from specimens.tables.grid import Grid, build_grid
from specimens.tables.options import Options


def read_text(data: bytes, options: Options) -> Grid:
    text, encoding = _decode(data, options)
    text, is_ascii = text.removeprefix("\ufeff").rstrip("\0\x1a"), data.isascii()
    if "\0" in text:
        raise TableError(
            "There is a zero byte here. The file is damaged, is no table, or needs its encoding to be given.",
            row=text.count("\n", 0, text.index("\0")) + 1,
        )
    limits.check_dimensions(line_count := text.count("\n") or text.count("\r"), 1)
    text = unwrap_lines(text)
    delimiter = detect_delimiter(text)
    limits.check_dimensions(line_count, estimate_width(text, delimiter))
    # A StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    del text
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        grid = build_grid(map(split_at_spaces, lines) if delimiter == " " else reader)
    except csv.Error:
        message = "A cell is too long to be one. Is a quotation mark above it left open?"
        raise TableError(message, row=reader.line_num) from None
    grid.delimiter, grid.encoding = delimiter, encoding
    if not is_ascii:
        grid.notes.append(f"Read as {encoding} text. If letters look wrong, choose another encoding.")
    if len(grid.cells) < reader.line_num:
        _check_unclosed_quotes(grid)
    return grid


def _decode(data: bytes, options: Options) -> tuple[str, str]:
    """Returns the text, and the name of the encoding that was used."""
    encodings = [options.encoding] if options.encoding else ["utf_8", "utf_16", options.code_page]
    try:
        names = [codecs.lookup(name).name.removesuffix("-sig") for name in encodings]
    except (LookupError, ValueError):
        raise TableError(f"{quoted(encodings[-1])} is not the name of an encoding.") from None
    # With a sample of one byte, the first encoding that decodes the whole file wins. The library's usual
    # test, how much the text looks like prose, takes `⌀50 × 100` in UTF-8 for cp1252.
    matches = from_bytes(data, 1, 1, threshold=100, cp_isolation=names, preemptive_behaviour=False)
    if (match := matches.best()) is None:
        tried = " or ".join(names)
        raise TableError(f"This is not a workbook, nor text in {tried}. If it is text, give its encoding.")
    return unicodedata.normalize("NFC", str(match)), codecs.lookup(match.encoding).name


def _check_unclosed_quotes(grid: Grid) -> None:
    """A quotation mark that is never closed turns the rows below it into one cell."""
    is_multiline = (np.strings.find(grid.cells, "\n") >= 0) | (np.strings.find(grid.cells, "\r") >= 0)
    delimiters = max(1, int(np.median(grid.widths)) - 1) if is_multiline.any() else 0
    for row, column in np.argwhere(is_multiline):
        lines = grid.cells[row, column].splitlines()[1:]
        if any(line.count(grid.delimiter) >= delimiters and re.search(r"\d", line) for line in lines):
            raise TableError("A quotation mark is left open, and swallows the rows below.", row=int(row) + 1)
