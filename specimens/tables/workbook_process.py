"""Turns the workbook on standard input into lines of JSON.

It runs as a process of its own because calamine allocates what a file claims to need, and aborts the
process when it cannot: a small, damaged file would take the worker down with it.

The first line holds the sheets' names, the hidden ones, and `has_percent_format`. For each sheet, a line
with its size and the fields of `formatting.Formatting` follows, and then its rows in chunks.
"""

import contextlib
import datetime
import io
import json
import re
import sys
import unicodedata
import zipfile
from collections import defaultdict
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

CHUNK_CELLS = 20_000
# A number format that may change what a number means: a per cent sign, a unit, zeros in front, or thousands.
TELLING_FORMAT = re.compile(r'[%"]|\\[^\W\d]|^00+$|[0#],+(;|$)')
# A workbook with none of these in its XML is plain, and its cells need no second pass.
SIGNS_IN_STYLES = re.compile(
    rb'strike(?! val="(0|false))|numFmtId="(9|10)"|formatCode="([^"]*[%&\\]|00+"|[^"]*,[;"])'
)
SIGNS_IN_SHEET = (b'hidden="1"', b'hidden="true"', b"f>", b"legacyDrawing")
PERCENT_IN_ODS = re.compile(rb"""value-type=["']percentage""")
TRUE = ("1", "true")


class XlsxFormatting:
    """Reads what calamine does not give. openpyxl reads the styles and comments, but not the cells.

    Its read-only mode hides which rows are hidden, and its other mode keeps an object for every cell.
    """

    def __init__(self, data: bytes) -> None:
        self.data, self.archive = data, zipfile.ZipFile(io.BytesIO(data))
        parts = [name for name in self.archive.namelist() if name.startswith("xl/worksheets/")]
        self.is_plain, self.value_count = not SIGNS_IN_STYLES.search(self.archive.read("xl/styles.xml")), 0
        for xml in map(self.archive.read, parts):
            self.is_plain &= not any(sign in xml for sign in SIGNS_IN_SHEET)
            self.value_count = max(self.value_count, xml.count(b"</v>"))

    @cached_property
    def _reader(self) -> Any:
        from openpyxl.reader.excel import ExcelReader  # It takes longer to load than a small file to read.

        reader = ExcelReader(io.BytesIO(self.data), read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        return reader

    @cached_property
    def _styles(self) -> tuple[dict[str, str], set[str]]:
        """The telling number format of each style that has one, and the styles that strike through."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS
        from openpyxl.styles.stylesheet import Stylesheet

        sheet = Stylesheet.from_tree(ElementTree.fromstring(self.archive.read("xl/styles.xml")))
        codes = BUILTIN_FORMATS | sheet.custom_formats
        styles = {str(number): style for number, style in enumerate(sheet.cellXfs.xf)}
        formats = {number: codes.get(style.numFmtId, "") for number, style in styles.items()}
        telling = {number: code for number, code in formats.items() if TELLING_FORMAT.search(code)}
        return telling, {number for number, style in styles.items() if sheet.fonts[style.fontId].strike}

    def of_sheet(self, name: str) -> dict[str, list]:
        if self.is_plain:
            return {}
        path = next(link.target for sheet, link in self._reader.parser.find_sheets() if sheet.name == name)
        found: dict[str, list] = defaultdict(list, comments=self._comments(path))
        row = -1
        for _, element in ElementTree.iterparse(self.archive.open(path)):
            if element.tag.endswith("}row"):
                row = int(element.get("r", row + 2)) - 1
                if element.get("hidden") in TRUE:
                    found["hidden_rows"].append(row)
                self._add_cells(element, row, found)
                element.clear()
            elif element.tag.endswith("}col") and element.get("hidden") in TRUE:
                found["hidden_columns"] += range(int(element.attrib["min"]) - 1, int(element.attrib["max"]))
        return found

    def _add_cells(self, cells: ElementTree.Element, row: int, found: dict[str, list]) -> None:
        (formats, striking), namespace = self._styles, cells.tag.removesuffix("row")
        for column, cell in enumerate(cells):
            style, formula = cell.get("s", "0"), cell.find(f"{namespace}f")
            if formula is None and style not in formats and style not in striking:
                continue
            place = _place(cell.attrib["r"]) if "r" in cell.attrib else (row, column)
            value = cell.findtext(f"{namespace}v")
            # Programs that write formulas save no result, or a 0 along with an order to calculate anew.
            is_unsaved = not value or (value == "0" and self._is_stale)
            if style in striking:
                found["struck"].append(place)
            elif formula is not None and is_unsaved and (value or cell.get("t") != "str"):
                found["unsaved"].append((*place, formula.text or ""))
            elif value and style in formats:
                found["number_formats"].append((*place, formats[style]))

    @cached_property
    def _is_stale(self) -> bool:
        return bool(re.search(rb'fullCalcOnLoad="(1|true)"', self.archive.read("xl/workbook.xml")))

    def _comments(self, path: str) -> list[tuple[int, int, str]]:
        from openpyxl.comments.comment_sheet import CommentSheet
        from openpyxl.packaging.relationship import get_dependents, get_rels_path
        from openpyxl.xml.constants import COMMENTS_NS

        if get_rels_path(path) not in self.archive.namelist():
            return []
        links = get_dependents(self.archive, get_rels_path(path)).find(COMMENTS_NS)
        parts = [CommentSheet.from_tree(ElementTree.fromstring(self.archive.read(to.target))) for to in links]
        return [(*_place(cell), comment.text) for part in parts for cell, comment in part.comments]


def _place(reference: str) -> tuple[int, int]:
    from openpyxl.utils import coordinate_to_tuple

    row, column = coordinate_to_tuple(reference)
    return row - 1, column - 1


def to_json_value(cell: object) -> object:
    if isinstance(cell, float):
        # A whole number may be a code, which must not gain a ".0".
        return int(cell) if cell.is_integer() and abs(cell) < 1e15 else cell
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell.replace("\0", ""))
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return cell.value if isinstance(cell, CellError) else str(cell)


def ods_content(data: bytes) -> bytes | None:
    if data.startswith(b"PK") and "content.xml" in (archive := zipfile.ZipFile(io.BytesIO(data))).namelist():
        return archive.read("content.xml")
    return None


def read_formatting(data: bytes, names: list[str], max_cells: int) -> dict[str, dict] | None:
    """Returns None for xls and ods, and for formatting that is damaged: the values may still be read."""
    try:
        xlsx = XlsxFormatting(data)
        if xlsx.value_count > max_cells:  # calamine would find that out only after it has read them all.
            raise MemoryError
        return {name: xlsx.of_sheet(name) for name in names}
    except MemoryError:
        raise
    except Exception:
        return None


def main(wanted: str, max_memory_bytes: int, max_cells: int, max_sheets: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # The system's own limit is lower, or it has none.
            resource.setrlimit(resource.RLIMIT_AS, (max_memory_bytes, max_memory_bytes))
    # openpyxl would load numpy, with its threads, and has no need of it here.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    data = sys.stdin.buffer.read()
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if len(sheets) > max_sheets:
        raise MemoryError
    names = [sheet.name for sheet in sheets]
    hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
    chosen = [name for name in names if (name == wanted if wanted else name not in hidden)]
    formatting = read_formatting(data, chosen, max_cells)
    content = ods_content(data)
    is_ods = content is not None
    # Where the formatting is unknown, some cell may be shown as 1.2% while it holds 0.012.
    has_percent_format = bool(PERCENT_IN_ODS.search(content)) if content else formatting is None
    print(json.dumps([names, hidden, has_percent_format]))
    del content
    cells = 0
    for name in chosen:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
        if sheet.end is None:
            continue
        found: dict = formatting[name] if formatting else {"is_known": False}
        ends = [sheet.end, *found.get("unsaved", ())]  # To calamine, a formula without a result is no cell.
        height, width = (max(end[axis] for end in ends) + 1 for axis in (0, 1))
        cells += height * width
        if cells > max_cells:
            raise MemoryError
        found["merged"] = [] if is_ods else sheet.merged_cell_ranges or []
        print(json.dumps({"name": name, "height": height, "width": width, "formatting": found}))
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        rows += [[]] * (height - len(rows))
        step = CHUNK_CELLS // width + 1
        for start in range(0, height, step):
            chunk = rows[start : start + step]
            print(json.dumps([[*map(to_json_value, row), *[""] * (width - len(row))] for row in chunk]))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
