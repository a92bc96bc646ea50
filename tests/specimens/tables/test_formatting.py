"""A workbook is read as its author sees it, and the notes say what that took."""

import io

import openpyxl
import pytest
import xlsxwriter

from specimens.tables.bad_cells import Cause
from specimens.tables.reader import read_table
from tests.specimens.tables.test_ordinary_files import FILES, headers


def workbook(write):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        write(book, book.add_worksheet("Data"))
    return read_table(file.getvalue())


def test_a_merged_cell_holds_for_each_of_its_rows():
    table = read_table(FILES / "mixes-merged-cells.xlsx")
    assert table["cement"].numbers("kg/m³").tolist() == [350] * 3
    assert table.notes == ["Merged cells, whose value holds for each cell that they cover: B2:B4."]


def test_merged_headers():
    def write(book, sheet):
        merged = {
            "A1:F1": "Trial mixes",
            "A2:A3": "Mix",
            "B2:C2": "Binder (kg/m³)",
            "E2:F2": "Strength (MPa)",
        }
        for cells, text in merged.items():
            sheet.merge_range(cells, text)
        sheet.write_row("B3", ["Cement", "Fly ash", "w/c", 7, 28])
        sheet.write_row("A4", ["A", 300, 50, 0.5, 30, 41])
        sheet.write_row("A5", ["B", 320, 40, 0.45, 33, 44])

    table = workbook(write)
    assert headers(table) == [
        *("Mix", "Cement (kg/m³)", "Fly ash (kg/m³)", "w/c", "Strength 7 (MPa)", "Strength 28 (MPa)")
    ]
    assert table.rows.tolist() == [4, 5]


def test_what_is_hidden_or_struck_through_is_left_out_and_named():
    def write(book, sheet):
        for row, cells in enumerate([["day", "old", "load"], *([day, 0, day * 10] for day in range(1, 6))]):
            sheet.write_row(row, 0, cells)
        sheet.set_column("B:B", options={"hidden": True})
        sheet.set_row(2, options={"hidden": True})
        sheet.write("C4", 30, book.add_format({"font_strikeout": True}))
        sheet.write_comment("C5", "gauge\nknocked")
        book.add_worksheet("Draft").hide()

    table = workbook(write)
    assert (headers(table), table["load"].text().tolist()) == (["day", "load"], ["10", "", "40", "50"])
    assert table.notes == [
        "Left out, as struck through: C4.",
        "Left out hidden rows: 3.",
        "Left out hidden columns: B.",
        "Comments: C5 “gauge knocked”.",
        "Left out hidden sheets: “Draft”.",
    ]
    assert table.tolerate_bad_cells().remarks == [(5, "load", "gauge knocked")]


@pytest.mark.parametrize(
    ("header", "code", "stored", "shown"),
    [
        ("Strain (%)", "0.0%", 0.01234, 1.234),
        ("Strain (%)", '0.0"%"', 1.2, 1.2),
        ("Strain (mm/m)", "0%", 0.012, 12),
        ("Load (kN)", '0 "N"', 1500, 1.5),
        ("Load (kN)", "#,##0.0,", 1500, 1.5),
        ("Load (kN)", '[Red]0.0;"minus"0', 1.25, 1.25),
    ],
)
def test_each_cell_s_number_format_counts(header, code, stored, shown):
    def write(book, sheet):
        sheet.write_column("A1", ["day", 1, 2, 3])
        sheet.write_column("B1", [header, 0.5, None, "2,5"])
        sheet.write("B3", stored, book.add_format({"num_format": code}))

    assert workbook(write)[header].numbers().tolist() == pytest.approx([0.5, shown, 2.5])


def test_a_code_keeps_the_zeros_that_it_is_shown_with():
    def write(book, sheet):
        sheet.write_row("A1", ["specimen", "load"])
        sheet.write_row("A2", [7, 7], book.add_format({"num_format": "000"}))

    assert workbook(write)["specimen"].codes().tolist() == ["007"]


def test_formulas_without_a_result_and_errors_are_bad_cells():
    def write(book, sheet):
        sheet.write_column("A1", ["day", *range(7)])
        sheet.write_column("B1", ["load", 1, 2, 3])
        for row, result in enumerate([0, "#DIV/0!", 8], start=4):
            sheet.write_formula(row, 1, "=B2*8", None, result)

    table = workbook(write)
    report = table.tolerate_bad_cells()
    assert table["load"].numbers()[5] == 8
    assert [(cell.row, cell.cause) for cell in report.bad_cells] == [
        (5, Cause.UNSAVED_FORMULA),
        (6, Cause.ERROR_VALUE),
    ]
    assert [note[-3:] for note in table.notes] == ["B5.", "B6."]


def test_a_last_column_of_formulas_without_results_is_not_lost():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in (["day", "load"], [1, 2, "=B2*2"], [2, 3, "=B3*2"]):
        book.active.append(row)
    book.save(file)
    assert read_table(file.getvalue()).columns[2].cells.tolist() == ["=B2*2", "=B3*2"]
