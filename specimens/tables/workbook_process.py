"""Turns the workbook on standard input into lines of JSON.

It runs as a process of its own because calamine allocates what a file claims to need, and aborts the
process when it cannot: a small, damaged file would take the worker down with it.

The first line holds the sheets' names and `has_percent_format`. Each further line holds a chunk of rows.
"""

import contextlib
import datetime
import io
import json
import re
import sys
import unicodedata
import zipfile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

CHUNK_CELLS = 20_000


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


def has_percent_format(data: bytes) -> bool:
    """Tells whether any cell may be shown as 1.2% while it holds 0.012. calamine does not tell which."""
    if not data.startswith(b"PK"):
        return True
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "content.xml" in archive.namelist():
        return re.search(rb"""value-type=["']percentage""", archive.read("content.xml")) is not None
    if "xl/styles.xml" not in archive.namelist():
        return True
    styles = archive.read("xl/styles.xml")
    # Formats 9 and 10 are the built-in percentages.
    is_used = re.search(rb"""numFmtId=["'](9|10)["']""", styles.split(b"cellXfs", 1)[-1])
    return bool(is_used or re.search(rb"formatCode=[^<>]*%", styles))


def main(wanted: str, max_memory_bytes: int, max_cells: int, max_sheets: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(ValueError):  # The system's own limit is lower, or it has none.
            resource.setrlimit(resource.RLIMIT_AS, (max_memory_bytes, max_memory_bytes))
    data = sys.stdin.buffer.read()
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    print(json.dumps([[sheet.name for sheet in sheets], has_percent_format(data)]))
    cells = 0
    for about in sheets:
        if not (about.name == wanted if wanted else about.visible == SheetVisibleEnum.Visible):
            continue
        sheet = workbook.get_sheet_by_name(about.name)
        if sheet.end is None:
            continue
        height, width = sheet.end[0] + 1, sheet.end[1] + 1
        cells += height * width
        if cells > max_cells or len(sheets) > max_sheets:
            raise MemoryError
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        step = CHUNK_CELLS // width + 1
        for start in range(0, len(rows), step):
            chunk = [list(map(to_json_value, row)) for row in rows[start : start + step]]
            print(
                json.dumps({"sheet": {"name": about.name, "height": height, "width": width}, "rows": chunk})
            )


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
