"""Sending rows as CSV or xlsx: text stays text, and numbers keep every digit."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, tzinfo
from itertools import chain, compress, islice
from tempfile import TemporaryFile
from typing import Any, NamedTuple

from django.http import FileResponse, Http404, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from xlsxwriter import Workbook

from specimens import sharing
from specimens.tables.escaping import escape_formula

CHUNK_ROWS = 250
MAX_XLSX_ROWS = 2**20 - 1


class Sheet(NamedTuple):
    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Any]]
    row_count: int


class TooLong(Exception):
    pass


def exact_time(when: datetime, zone: tzinfo | None = None) -> str:
    """Return a time as text. A spreadsheet's date has no offset, and so repeats when the clocks go back."""
    return when.astimezone(zone or timezone.get_current_timezone()).isoformat()


def mark_provisional(request: Any, sheet: Sheet) -> Sheet:
    """Mark each row of a client's sheet as provisional, and leave out the staff's notes."""
    if not sharing.is_provisional(request):
        return sheet
    kept = [heading not in sharing.STAFF_COLUMNS for heading in sheet.headings]
    headings = [*compress(sheet.headings, kept), "provisional"]
    rows = ([*compress(row, kept), True] for row in sheet.rows)
    return Sheet(f"{sheet.name} provisional", headings, rows, sheet.row_count)


def send(sheet: Sheet, ending: str) -> StreamingHttpResponse:
    name = f"{slugify(sheet.name, allow_unicode=True)}-{timezone.localdate()}.{ending}"
    if ending == "csv":
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return StreamingHttpResponse(_csv(sheet), "text/csv; charset=utf-8", headers=headers)
    if ending != "xlsx":
        raise Http404
    if sheet.row_count > MAX_XLSX_ROWS:
        raise TooLong(f"These {sheet.row_count:,} rows are more than a worksheet holds. Export them as CSV.")
    return FileResponse(
        _workbook(sheet),
        as_attachment=True,
        filename=name,
        content_type="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    )


def _csv(sheet: Sheet) -> Iterator[str]:
    yield "\N{BYTE ORDER MARK}"  # Without it, Excel reads UTF-8 as the local code page.
    rows = chain([sheet.headings], sheet.rows)
    while chunk := list(islice(rows, CHUNK_ROWS)):
        text = io.StringIO()
        csv.writer(text).writerows(map(_csv_cell, row) for row in chunk)
        yield text.getvalue()


def _csv_cell(value: Any) -> Any:
    if value is None or type(value) in (float, int):
        return value
    if isinstance(value, datetime):
        return exact_time(value)
    return escape_formula(_words(value))


def _words(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


class _ExactFloat(float):
    """A float that is written with all its digits. XlsxWriter prints 16, and some numbers need 17."""

    def __format__(self, specification: str) -> str:
        return repr(self)


def _workbook(sheet: Sheet) -> Any:
    """Write the workbook row by row to a temporary file, which is deleted when the response closes it."""
    file = TemporaryFile()  # noqa: SIM115
    with Workbook(
        file, {"constant_memory": True, "remove_timezone": True, "nan_inf_to_errors": True}
    ) as book:
        cells = book.add_worksheet()
        as_moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        as_day = book.add_format({"num_format": "yyyy-mm-dd"})
        cells.set_row(0, None, book.add_format({"bold": True, "text_wrap": True}))
        cells.set_column(0, len(sheet.headings) - 1, 24)
        cells.freeze_panes(1, 0)
        for row, values in enumerate(chain([sheet.headings], sheet.rows)):
            for column, value in enumerate(values):
                if type(value) in (float, int):
                    cells.write_number(row, column, _ExactFloat(value))
                elif isinstance(value, datetime):
                    local = timezone.localtime(value).replace(microsecond=0)  # Never rounded up.
                    if local.utcoffset() == local.replace(fold=1 - local.fold).utcoffset():
                        cells.write_datetime(row, column, local, as_moment)
                    else:
                        cells.write_string(row, column, exact_time(value))
                elif isinstance(value, date):
                    cells.write_datetime(row, column, value, as_day)
                elif value not in (None, ""):
                    _write_text(cells, row, column, _words(value))
    file.seek(0)
    return file


def _write_text(cells: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>"):  # XlsxWriter would take it for its own markup, and write it unescaped.
        cells.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        cells.write_string(row, column, text)
