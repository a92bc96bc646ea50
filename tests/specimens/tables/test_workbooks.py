"""Cells shown as percentages, and damaged workbooks."""

import io
import random
import re
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
import xlsxwriter

from specimens.tables.errors import Ambiguous
from specimens.tables.options import Options
from specimens.tables.reader import read_table
from tests.specimens.tables.test_reader import ROWS, ods, use_every_way, xlsx

SPLINTERS = [
    b"",
    b"-1",
    b"0",
    b"1e999",
    b"NaN",
    b"9" * 20,
    b"XFD1048576",
    b"&#0;",
    b"&#xD800;",
    b"<",
    b"e",
    b"s",
]


def strains(number_format, values=(0.012, 1, "1.5%")):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Days", "Strain (%)"])
        sheet.write_column(1, 0, range(1, len(values) + 1))
        sheet.write_column(1, 1, values, workbook.add_format({"num_format": number_format}))
    return file.getvalue()


def repacked(data, change):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return file.getvalue()


@pytest.mark.parametrize("number_format", [10, "0.0 %"])
def test_each_cell_is_read_with_its_own_percent_format(number_format):
    assert read_table(strains(number_format))["strain"].numbers("%").tolist() == [1.2, 100, 1.5]


def test_ods_percentages_are_asked_about():
    plain = ods([["Days", "Strain (%)"], [1, 0.012]])
    assert read_table(plain)["strain"].numbers("%").tolist() == [0.012]
    data = repacked(plain, lambda _, xml: xml.replace(b'"float"', b'"percentage"'))
    with pytest.raises(Ambiguous, match=r"as 1\.2%, or as a plain 0\.012") as asked:
        read_table(data)["strain"].numbers("%")

    for choice, expected in (("formatted", [1.2]), ("plain", [0.012])):
        options = Options().with_answer(asked.value.option, choice, asked.value.subject)
        assert read_table(data, options)["strain"].numbers().tolist() == expected


def test_nothing_is_asked_of_a_workbook_without_percentages():
    assert read_table(strains("0.000"))["strain"].numbers("%").tolist() == [0.012, 1, 1.5]


def damaged(chance):
    dated = [[*row, cell] for row, cell in zip(ROWS, ["date", datetime(2024, 3, 4), 0.5], strict=True)]  # noqa: DTZ001
    data = chance.choice(
        [xlsx(Data=dated), ods(ROWS), strains(10), Path(__file__).with_name("readings.xls").read_bytes()]
    )
    if not data.startswith(b"PK") or chance.random() < 0.2:
        data = bytearray(data)
        for _ in range(chance.randint(1, 8)):
            data[chance.randrange(4, len(data))] = chance.choice([0, 255, chance.randrange(256)])
        return bytes(data)

    def change(name, xml):
        """Values and attributes, so that it stays XML and gets past the parser."""
        share = 0.06 if re.search(r"sheet1|content|sharedStrings|workbook.xml$", name) else 0
        spots = rb'(?<=>)[^<]+|(?<==")[^":]{0,12}(?=")'
        return re.sub(
            spots, lambda spot: chance.choice(SPLINTERS) if chance.random() < share else spot[0], xml
        )

    return repacked(data, change)


@pytest.mark.filterwarnings("error")
def test_only_a_table_error_escapes_from_a_damaged_workbook():
    chance = random.Random(0)
    for _ in range(40):
        use_every_way(damaged(chance), None)
