"""Detects the CSV dialect of a text. Only the delimiter varies: quoting is always with `"`.

csv.Sniffer knows neither title blocks, decimal commas nor columns that are aligned with spaces. So counts of
lines first rule out the delimiters that only those explain, and the Sniffer chooses among the rest.
"""

import csv
import re
from contextlib import suppress
from statistics import median_low

from specimens.tables.cell_types import CellType, infer_type, masks_of
from specimens.tables.headers import split_header

_DELIMITERS = "\t;|,"  # The earlier one wins a tie.
_SAMPLE_CHARACTERS = 20_000
_SAMPLE_LINES = 40  # From all over the text, and half as many again from its end.
_DATA_WEIGHT = 3  # A line with numbers counts this many times, so that data outweigh a title.
# As shares of the lines that hold the commonest delimiter: a rarer one is punctuation in a title or a note,
# and one that less often stands beside a number is punctuation in a cell, as in `wet, cold`.
_MIN_SHARE, _MIN_BESIDE = 0.25, 0.5
_DECIMAL_COMMA = re.compile(r'(?<![^\t;|])([ "+-]*[\d.]+),(?=\d[^\t;|,]*(?:[\t;|]|$))')
_NUMERIC_CELL = re.compile(r'(^|[\t;|,])[ "+-]*\d')
_NUMBER_BESIDE = r'(?m)(^|[{0}])["+-]*\d[\d.]*"?(?=[{0}]|$)'
_WRAPPED_LINE = re.compile(r'^"((?:[^"\r\n]|"")*+)"(?=\r?$)', re.MULTILINE)
_ONE_DECIMAL = re.compile(r" *[+-]?\d+(,\d+)? *")
# A quoted text, a date with its time, or a word with the bracketed unit that follows it.
_SPACED_CELL = re.compile(
    r'"([^"]*)"|((?i:date time|datum (?:uhr)?zeit)\b|'
    r"[\d./-]{8,10} \d\d?:\S+(?: [AP]M)?|[^\s(\[]\S*(?: [(\[][^\s()\[\]]*[)\]])?|\S+)"
)


def unwrap_lines(text: str) -> str:
    """A spreadsheet that took each line for one cell has saved it in quotation marks, which are removed."""
    if '"' not in text[-_SAMPLE_CHARACTERS:]:
        return text
    sample = _sample_lines(text)
    lines = [_WRAPPED_LINE.sub(_unwrapped, line) for line in sample]
    if sum(map(str.__ne__, lines, sample)) * 2 <= len(sample):
        return text
    # One column of quoted decimals or notes has no header with the delimiter in it, or no numbers beside it.
    delimiter = detect_delimiter("\n".join(lines))
    heads = [line for line in [*text[:_SAMPLE_CHARACTERS].splitlines(), *lines] if delimiter in line]
    has_numbers = {bool(_NUMERIC_CELL.search(line)) for line in heads}
    is_table = has_numbers == {True, False} or (has_numbers == {True} and delimiter != ",")
    return _WRAPPED_LINE.sub(_unwrapped, text) if is_table and delimiter != " " else text


def _unwrapped(line: re.Match[str]) -> str:
    return line[1].replace('""', '"')


def estimate_width(text: str, delimiter: str) -> int:
    """Returns the count of cells in a typical line, without reading them all."""
    lines = [re.sub(r'"[^"]*"', "x", line) for line in _sample_lines(text)] or [""]
    return median_low(
        len(split_at_spaces(line) if delimiter == " " else line.split(delimiter)) for line in lines
    )


def detect_delimiter(text: str) -> str:
    """Returns a tab, semicolon, bar, comma or space. A text of one column gets the tab."""
    lines = _sample_lines(text)
    has_one_header = len(lines) > 1 and "," not in lines[0] and split_header(lines[0].strip())[1]
    if has_one_header and all(map(_ONE_DECIMAL.fullmatch, lines[1:])):
        return "\t"
    lines += (_DATA_WEIGHT - 1) * [line for line in lines if _NUMERIC_CELL.search(line)]
    commas_are_decimal = not re.search(r",(\D|(?<=\D,))", text[:_SAMPLE_CHARACTERS])  # No header has one.
    spaced = [_space_evidence(line.replace(",", ".") if commas_are_decimal else line) for line in lines]
    lines = [_with_decimal_points(line) for line, evidence in zip(lines, spaced, strict=True) if not evidence]
    counts = {delimiter: sum(delimiter in line for line in lines) for delimiter in _DELIMITERS}
    if sum(spaced) > (most := max(counts.values())):
        return " "
    candidates = [delimiter for delimiter in counts if counts[delimiter] > _MIN_SHARE * most] or ["\t"]
    sample = "\n".join(filter(_NUMERIC_CELL.search, lines))
    beside = [d for d in candidates if len(re.findall(_NUMBER_BESIDE.format(d), sample)) > _MIN_BESIDE * most]
    return _most_consistent(sample, sorted(beside or candidates, key=lambda one: -counts[one]))


def _most_consistent(sample: str, delimiters: list[str]) -> str:
    """Returns the delimiter that each row holds equally often, or else the first."""
    sniffer = csv.Sniffer()
    sniffer.preferred = delimiters
    with suppress(csv.Error):
        if len(delimiters) > 1:  # Its search for a quotation mark takes quadratic time, so it is shown none.
            return sniffer.sniff(re.sub(r'"[^"\n]*"|["\']', "", sample), "".join(delimiters)).delimiter
    return delimiters[0]


def _sample_lines(text: str) -> list[str]:
    """Takes lines from the start, the middle and the end, because a title block or a footer may be long."""
    if len(text) > 3 * _SAMPLE_CHARACTERS:
        starts = (0, len(text) // 2, len(text) - _SAMPLE_CHARACTERS)
        text = "\n".join(text[start : start + _SAMPLE_CHARACTERS] for start in starts)
    lines = [line for line in text.splitlines() if line.strip()]
    tail = _SAMPLE_LINES // 2
    return lines[: -tail : len(lines) // _SAMPLE_LINES + 1] + lines[-tail:]


def _with_decimal_points(line: str) -> str:
    """Beside another delimiter, a cell such as `1,5` is one number, and no evidence for the comma."""
    return _DECIMAL_COMMA.sub(r"\1.", line) if re.search(r"[\t;|]", line) else line


def _space_evidence(line: str) -> float:
    """Values with only spaces between them count fully. Amid words they count half, as in `Rate 5 mm`."""
    if " " not in line or re.search(r"[\t;|]|[,:] ", line.strip()):
        return 0
    is_value = [CellType.EMPTY < infer_type(mask) < CellType.TEXT for mask in masks_of(split_at_spaces(line))]
    if len(is_value) < 2 or not any(is_value):
        return 0
    return 1 if all(is_value) else 0 if "," in line else 0.5


def split_at_spaces(line: str) -> list[str]:
    """Splits at runs of spaces if the line is aligned with them, and otherwise at single spaces."""
    if line.startswith("# ") and (cells := split_at_spaces(line.lstrip("# "))):
        return [f"# {cells[0]}", *cells[1:]]
    aligned = re.split(r"\s{2,}", line.strip())
    if len(aligned) > 1 and not any(re.search(r"\d [-+.\d]", cell) for cell in aligned):
        return [cell.strip('"') for cell in aligned]
    return [in_quotes or bare for in_quotes, bare in _SPACED_CELL.findall(line)]
