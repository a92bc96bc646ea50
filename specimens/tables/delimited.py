"""Text files and pasted cells to a grid."""

import codecs
import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from charset_normalizer import from_bytes

from specimens.tables.errors import TableError, quoted
from specimens.tables.grid import Grid, Kind, check_extent, grid_of, kind_of
from specimens.tables.moments import shapes_of
from specimens.tables.options import Options
from specimens.tables.units import split_header

_SEPARATORS = "\t;|,"
_SAMPLE_CHARACTERS = 20_000
_ONE_DECIMAL = re.compile(r" *[+-]?\d+(,\d+)? *")
# A quoted text, a date with its time, or a word with the bracketed unit that follows it.
_SPACED_CELL = re.compile(
    r'"([^"]*)"|((?i:date time|datum (?:uhr)?zeit)\b|'
    r"[\d./-]{8,10} \d\d?:\S+(?: [AP]M)?|[^\s(\[]\S*(?: [(\[][^\s()\[\]]*[)\]])?|\S+)"
)


def text_grid(data: bytes, options: Options) -> Grid:
    text = _decode(data, options).removeprefix("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        raise TableError(
            "There is a zero byte here. The file is damaged, is no table, or needs its encoding to be given.",
            row=text.count("\n", 0, text.index("\0")) + 1,
        )
    line_count = text.count("\n") + text.count("\r") - text.count("\r\n") + (not text.endswith(("\n", "\r")))
    check_extent(line_count, 1)
    separator = _separator(_sample(text))
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    del text
    grid = grid_of(_split(lines, separator))
    grid.separator = separator
    if len(grid.cells) < line_count:
        _refuse_swallowed_rows(grid)
    return grid


def _decode(data: bytes, options: Options) -> str:
    encodings = [options.encoding] if options.encoding else ["utf_8", "utf_16", options.code_page]
    try:
        names = [codecs.lookup(name).name.removesuffix("-sig") for name in encodings]
    except (LookupError, ValueError):
        raise TableError(f"{quoted(encodings[-1])} is not the name of an encoding.") from None
    # A one-byte sample leaves only the question whether all of it decodes. Judged by how much it looks like
    # prose, `⌀50 × 100` in UTF-8 lost to its garbled cp1252 reading.
    match = from_bytes(
        data, steps=1, chunk_size=1, threshold=100, cp_isolation=names, preemptive_behaviour=False
    ).best()
    if match is None:
        raise TableError(
            f"This is not a workbook, nor text in {' or '.join(names)}. If it is text, give its encoding."
        )
    return unicodedata.normalize("NFC", str(match))


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        yield from map(_split_at_spaces, lines)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error:
        raise TableError(
            "A cell is too long to be one. Is a quotation mark above it left open?", row=reader.line_num
        ) from None


def _split_at_spaces(line: str) -> list[str]:
    if line.startswith("# ") and (cells := _split_at_spaces(line.lstrip("# "))):
        return [f"# {cells[0]}", *cells[1:]]
    aligned = re.split(r"\s{2,}", line.strip())
    if len(aligned) > 1 and not any(re.search(r"\d [-+.\d]", cell) for cell in aligned):
        return [cell.strip('"') for cell in aligned]
    return [in_quotes or bare for in_quotes, bare in _SPACED_CELL.findall(line)]


def _sample(text: str) -> list[str]:
    """Lines from the start, the middle and the end: a title block or a footer may be long."""
    if len(text) <= 3 * _SAMPLE_CHARACTERS:
        lines = text.splitlines()
    else:
        starts = (0, len(text) // 2, len(text) - _SAMPLE_CHARACTERS)
        lines = [line for start in starts for line in text[start : start + _SAMPLE_CHARACTERS].splitlines()]
    lines = [line for line in lines if line.strip()]
    return lines[: -20 : len(lines) // 200 + 1] + lines[-20:]


def _separator(sample: list[str]) -> str:
    """The one that leaves most of the text in whole numbers and dates, and the most rows equally long."""
    is_one_header = len(sample) > 1 and "," not in sample[0] and split_header(sample[0].strip())[1]
    if is_one_header and all(map(_ONE_DECIMAL.fullmatch, sample[1:])):
        return "\t"  # One column, with decimal commas.
    splits = {
        separator: [row for line in sample if len(row := next(_split([line], separator))) > 1]
        for separator in _SEPARATORS + " "
    }

    def score(rows: list[list[str]]) -> int:
        return sum(map(_value_length, rows)) + max(Counter(map(len, rows)).values(), default=0)

    best = max(_SEPARATORS, key=lambda separator: score(splits[separator]))
    spaced = [row for row in splits[" "] if _value_length(row)]
    if len(splits[best]) * 2 >= len(spaced):
        # Names hold spaces too, so against a real separator only rows of nothing but values count.
        spaced = [row for row in spaced if _value_length(row) == sum(map(len, row))]
    return " " if score(spaced) > score(splits[best]) else best


def _value_length(row: list[str]) -> int:
    shapes = shapes_of([cell.strip() for cell in row])
    return sum(len(shape) for shape in shapes if Kind.EMPTY < kind_of(shape) < Kind.TEXT)


def _refuse_swallowed_rows(grid: Grid) -> None:
    """A quotation mark that is never closed turns the rows below it into one cell."""
    broken = (np.strings.find(grid.cells, "\n") >= 0) | (np.strings.find(grid.cells, "\r") >= 0)
    separators = max(1, int(np.median(grid.widths)) - 1) if broken.any() else 0
    for row, column in np.argwhere(broken):
        lines = grid.cells[row, column].splitlines()[1:]
        if any(line.count(grid.separator) >= separators and re.search(r"\d", line) for line in lines):
            raise TableError("A quotation mark is left open, and swallows the rows below.", row=int(row) + 1)
