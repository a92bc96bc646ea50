import io
import random
import subprocess
import sys
import zipfile
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from unicodedata import normalize

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import example, given
from hypothesis import strategies as st

from specimens.tables import limits
from specimens.tables.creep import parse_readings, parse_specimens
from specimens.tables.errors import Ambiguous, TableError
from specimens.tables.options import Options
from specimens.tables.reader import read_table
from specimens.tables.table import describe

ROWS = [["specimen", "days", "mm"], ["A", 1, 1.234], ["A", 2, 2.5]]


def values_by_header(table):
    return {column.header: column.values().tolist() for column in table.columns}


def xlsx(far_cell=None, **sheets):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"default_date_format": "dd/mm/yyyy hh:mm"}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
            if far_cell:
                sheet.write(far_cell, 1)
    return file.getvalue()


def ods(rows, repeat=1):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        repeated = f'table:number-columns-repeated="{repeat}"'
        return f'<table:table-cell {repeated} office:value-type="float" office:value="{value}"/>'

    start = f'<table:table-row table:number-rows-repeated="{repeat}">'
    body = "".join(f"{start}{''.join(map(cell, row))}</table:table-row>" for row in rows)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml", f'<office:body><table:table table:name="Data">{body}</table:table></office:body>'
        )
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("code", ["Größe", "é", "20 °C mm² µ"])
def test_text_as_it_is_saved(encoding, code):
    assert read_table(f"#;code\n1;{code}\n".encode(encoding))["code"].text() == [code]
    assert read_table(f"code;n\r\n{code};1\r\n".encode(encoding))["code"].text() == [code]


@given(st.text(st.characters(min_codepoint=0xA1, categories=["Lu", "Ll", "So", "Sm"]), min_size=1))
@example("⌀50 × 100")
def test_utf_8_is_never_taken_for_the_code_page(code):
    assert read_table(f"code,n\n{code},1\n".encode())["code"].text() == [normalize("NFC", code)]


def test_another_code_page_is_set_or_named():
    data = "code,n\nŁódź,1\n".encode("cp1250")
    for options in (Options(code_page="cp1250"), Options(encoding="windows-1250")):
        assert read_table(data, options)["code"].text() == ["Łódź"]
    with pytest.raises(TableError, match="not the name of an encoding"):
        read_table(data, Options(encoding="polish"))


def test_accents_are_the_same_however_they_were_composed():
    assert read_table("code,n\nKo\u0308ln,1\n".encode())["code"].text() == ["Köln"]


@pytest.mark.parametrize("data", [xlsx(Data=ROWS), ods(ROWS)], ids=["xlsx", "ods"])
def test_a_workbook_gives_what_the_csv_gives(data):
    clean = read_table(b"specimen,days,mm\nA,1,1.234\nA,2,2.5\n")
    assert values_by_header(read_table(data)) == values_by_header(clean)


def test_a_long_sheet_is_read_whole_and_apart_from_the_next():
    rows = [["day", "mm"], *([day, day / 8] for day in range(1, 8001))]
    table = read_table(xlsx(Data=rows, Cover=[["Year", 2024]]))
    assert table["mm"].numbers().tolist() == [mm for _, mm in rows[1:]]


def test_an_old_excel_file():
    first = parse_readings(read_table(Path(__file__).with_name("readings.xls"))).iloc[0]
    assert (first["row"], first["specimen"], first["value"]) == (4, "Köln", 1.234)
    assert first["observed_at"] == pd.Timestamp("2024-03-04 10:30Z")


def test_a_workbooks_cells_keep_their_meaning():
    rows = [
        ["code", "at", "Date", "Time", "mm"],
        ["007", datetime(2024, 4, 3, 10, 30), date(2024, 4, 3), time(10, 30), 1.234],  # noqa: DTZ001
        [12, datetime(2024, 4, 4), date(2024, 4, 4), time(0, 0), "3,21"],  # noqa: DTZ001
    ]
    table = read_table(xlsx(Data=rows))
    assert table.rows.tolist() == [3, 4]
    assert table["code"].text().tolist() == ["007", "12"]
    assert table["mm"].numbers().tolist() == [1.234, 3.21]
    expected = [pd.Timestamp("2024-04-03 10:30Z"), pd.Timestamp("2024-04-04 00:00Z")]
    assert table["at"].datetimes().tolist() == table.datetimes("date").tolist() == expected


def test_the_sheet_with_the_table_is_found_and_a_rival_is_asked_about():
    assert read_table(xlsx(Cover=[["Creep tests"], ["Year", 2024]], Empty=[], Data=ROWS)).sheet == "Data"
    data = xlsx(March=ROWS + ROWS[1:] * 50, April=ROWS)
    with pytest.raises(Ambiguous) as asked:
        read_table(data)
    assert (asked.value.option, asked.value.choices) == ("sheet", ("March", "April"))
    assert len(read_table(data, Options(sheet="April"))) == 2
    with pytest.raises(Ambiguous, match="no sheet"):
        read_table(data, Options(sheet="May"))


def test_a_formulas_error_is_reported_and_not_taken_for_an_empty_cell():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([*ROWS, ["A", 3]]):
            sheet.write_row(number, 0, row)
        sheet.write_formula("C4", "=1/0", None, "#DIV/0!")
    with pytest.raises(TableError, match=r"Row 4.*#DIV/0!"):
        read_table(file.getvalue())["mm"].numbers()


@pytest.mark.parametrize(
    "data", [xlsx("XFD1048576", Data=ROWS), ods([[1]], repeat=1_000_000)], ids=["xlsx", "ods"]
)
def test_a_small_workbook_that_claims_a_vast_sheet_is_refused(data):
    with pytest.raises(TableError, match="too large"):
        read_table(data)


@pytest.mark.parametrize(
    ("limit", "data", "message"),
    [
        ("MAX_BYTES", b"a,b\n1,2\n", "larger than"),
        ("MAX_ROWS", b"a\n1\n2\n", "more than 2 rows"),
        ("MAX_COLUMNS", b"a,b,c\n1,2,3\n", "more than 2 columns"),
        ("MAX_COLUMNS", xlsx(Data=ROWS), "more than 2 columns"),
        ("MAX_CELLS", b"a,b\n1,2\n", "more than 2 cells"),
        ("MAX_UNPACKED_BYTES", xlsx(Data=ROWS), "unpacks to more"),
        ("MAX_SHEETS", xlsx(A=ROWS, B=ROWS, C=ROWS), "2 sheets"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(monkeypatch, tmp_path, limit, data, message):
    monkeypatch.setattr(limits, limit, 2)
    (tmp_path / "file").write_bytes(data)
    with pytest.raises(TableError, match=message):
        read_table(tmp_path / "file")


def test_a_damaged_or_missing_file_is_named_as_such(tmp_path):
    for data in (xlsx(Data=ROWS)[:900], b"\xd0\xcf\x11\xe0" + bytes(600)):
        with pytest.raises(TableError, match="damaged"):
            read_table(data)
    with pytest.raises(TableError, match="cannot be read"):
        read_table(tmp_path / "missing.csv")


SEEDS = [
    b"specimen,elapsed_days,deformation_mm\nA,1,5.11\nA,2,5.2\nB,1,3\n",
    b"Title\n\nDate;Time;A;B\n;;mm;mm\n03.04.2024;10:00;1,5;2\n31.10.2027;02:30;1.234,5;\nTotal;;3;2\n",
    b'specimen\tloaded at\tload (kN)\tnote\n007\t3/21/24 3:10 PM\t1\t"a\nb"\n8\t45372.5\t2 N\t\n',
    b"t (h)  A  B\n0:30  1  2\n1:30  2  3\n",
]
SPLINTERS = [
    *(bytes([byte]) for byte in b',;\t\n\r" :.-+/(#09eT\0\xff\xb5'),
    *(b"1e999", b"1e308", b"nan", b"9" * 30, b"mm", b"days", b"specimen", b"GMT+99", b"\n\n", b"2024-03-04"),
    *("İ".encode(), "٣".encode(), "²".encode(), b"\xef\xbb\xbf"),
]


def mutated(chance):
    data = bytearray(chance.choice(SEEDS))
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(data) + 1)
        data[at : at + chance.choice([0, 0, 1, 3, 25])] = chance.choice([*SPLINTERS, b"", bytes(data[:at])])
    return bytes(data)


def use_every_way(data, header_row):
    with suppress(TableError):
        table = read_table(data, Options(time_zone="Europe/Berlin", header_row=header_row))
        assert all(len(column.cells) == len(table) for column in table.columns)
        list(map(describe, table.columns))
        uses = [lambda: parse_specimens(table), lambda: parse_readings(table)]
        for use in uses + [way for column in table.columns for way in (column.datetimes, column.durations)]:
            with suppress(TableError):
                use()


@pytest.mark.filterwarnings("error")
def test_only_a_table_error_ever_escapes():
    chance = random.Random(0)
    for _ in range(400):
        use_every_way(mutated(chance), chance.choice([None, None, None, 1, 3]))


def test_what_forms_use_loads_without_pandas():
    modules = "errors, escaping, headers, limits, numbers, options, units"
    code = f"import sys; from specimens.tables import {modules}; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
