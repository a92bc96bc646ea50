"""Made-up files in the shapes that labs keep, and others of each kind."""

from pathlib import Path

import numpy as np
import pytest

from specimens.tables import delimited, limits
from specimens.tables.bad_cells import Cause
from specimens.tables.creep import parse_readings, parse_specimens
from specimens.tables.errors import Ambiguous, TableError
from specimens.tables.options import Options
from specimens.tables.reader import read_table

FILES = Path(__file__).with_name("ordinary")
BERLIN = Options(default_time_zone="Europe/Berlin")


def read(text, options=BERLIN):
    return read_table(text.encode(), options)


def headers(table):
    return [column.header for column in table.columns]


def test_a_press_file_goes_on_after_its_extremes():
    table = read_table(FILES / "press-with-extremes.dat")
    assert (len(table), table["Kraft"].numbers("kN").min()) == (60, -577.5)
    assert "Left out, as headings, remarks or totals: rows 56–60, 62–64." in table.notes


def block(start, end):
    return "Time;Load;Travel\ns;kN;mm\n" + "".join(f"{t};{t * 2},5;0,{t}\n" for t in range(start, end))


SUMMARIES = [
    "\nPeak;Travel\nkN;mm\n99,5;0,7\n\n",
    "Max;99,5;0,7\nMin;0,5;0,1\n",
    "\nPeak load;99,5\n\n",
    "\n",
]


@pytest.mark.parametrize("summary", SUMMARIES, ids=["table", "rows", "setting", "none"])
@pytest.mark.parametrize("places", ["before", "between", "after", "before between after"])
def test_summaries_around_blocks_are_no_data(summary, places):
    before, between, after = (summary * (place in places) for place in ("before", "between", "after"))
    table = read(before + block(0, 20) + between + block(20, 40) + between + block(40, 45) + after)
    assert table["time"].numbers("s").tolist() == list(range(45))


def test_two_runs_in_one_file_are_not_joined():
    with pytest.raises(Ambiguous, match="several tables"):
        read(block(0, 20) + SUMMARIES[0] + block(0, 20))


def test_lines_in_quotation_marks():
    table = read_table(FILES / "quoted-lines.csv")
    assert [(column.header, column.unit) for column in table.columns[:2]] == [("Zeit", "s"), ("Eingang", "V")]
    assert table["Ausgang"].numbers()[0] == 0.0015
    assert read('a;b\r\n"1,5;2"\r\n"2,5;3"\r\n')["a"].numbers().tolist() == [1.5, 2.5]
    assert read('"a,b"\n"1.5,""x, y"""\n')["b"].text().tolist() == ["x, y"]


@pytest.mark.parametrize(
    "text", ['note\n"wet; cold"\n"dry; hot"\n', 'Load\n"1,5"\n"2,5"\n', '"a b"\n"1 2"\n']
)
def test_one_quoted_column_stays_one(text):
    assert len(read(text).columns) == 1


def test_a_header_names_its_column_beside_one_that_adds_a_unit():
    table = read_table(FILES / "two-columns-one-name.csv")
    assert (table["SiO2"].numbers()[0], table["SiO2 (mol-%)"].numbers()[0]) == (40, 2)


@pytest.mark.parametrize(
    ("title", "hour"),
    [("Time zone: UTC", 10), ("Logger 7 (GMT-04:00)", 14), ("Zeitzone,Asia/Seoul", 1), ("Room 2", 9)],
)
def test_a_title_gives_the_zone(title, hour):
    text = (FILES / "zone-in-title.csv").read_text().replace("Time zone: UTC", title)
    assert read(text).datetimes("observed_at")[0].hour == hour
    assert read(text, BERLIN.with_answer("time_zone", "UTC+02:00")).datetimes("observed_at")[0].hour == 8


@pytest.mark.parametrize("title", ["All times in CET", "Time zone: Eastern", "Printed 2026-03-09 08:00 UTC"])
def test_a_doubtful_zone_is_asked_for(title):
    table = read(f"{title}\n\nobserved_at,temperature_c\n2026-03-02 10:00,23.1\n")
    with pytest.raises(Ambiguous, match="In which zone") as asked:
        table.datetimes("observed_at")
    assert "Europe/Berlin" in asked.value.choices


@pytest.mark.parametrize(
    ("title", "heading", "value", "quantity"),
    [
        ("Dial gauge readings in mm", "A-1", 512, "gauge_mm"),
        ("Dial gauge readings in mm x 0.01", "A-1", 5.12, "gauge_mm"),
        ("Deformation from dial gauge readings in µm", "A-1", 0.512, "deformation_mm"),
        ("Deformation in 1/100 mm", "A-1", 5.12, "deformation_mm"),
        ("Deformation (0,001 mm)", "A-1", 0.512, "deformation_mm"),
        ("Readings in mm × 10^-3 at 23 °C", "A-1", 0.512, "deformation_mm"),
        ("Boards 100 x 100 x 50, gauge length 50 mm", "A-1 (mm)", 512, "deformation_mm"),
        ("Boards", "A-1 (mm x 0.002)", 1.024, "deformation_mm"),
    ],
)
def test_a_title_gives_the_unit_the_scale_and_what_was_read(title, heading, value, quantity):
    readings = parse_readings(read(f"{title}\n\nDays;{heading}\n1;512\n2;514\n"))
    assert (readings.value[0], readings.quantity[0]) == (pytest.approx(value), quantity)


@pytest.mark.parametrize(
    ("title", "heading"),
    [("Readings in mm x 100", "A-1"), ("Readings x 0.01", "A-1 (mm)"), ("Values in 0.01 mm", "A-1 (mm)")],
)
def test_a_doubtful_scale_is_asked_for(title, heading):
    text = f"{title}\n\nDays;{heading}\n1;512\n2;514\n"
    with pytest.raises(Ambiguous, match="In which unit"):
        parse_readings(read(text))
    assert parse_readings(read(text, Options(units={heading: "0.01 mm"}))).value[0] == 5.12


@pytest.mark.parametrize(("title", "thickness_mm"), [("All dimensions in cm", 50), ("Deformation in µm", 5)])
def test_a_title_s_unit_holds_only_for_its_subject(title, thickness_mm):
    assert parse_specimens(read(f"{title}\n\nspecimen,thickness\nA,5\n"))[0].thickness_mm == thickness_mm


def test_the_encoding_is_named():
    data = "code,n\nŁódź,1\n".encode("cp1250")
    assert read_table(data).notes == ["Read as cp1252 text. If letters look wrong, choose another encoding."]
    assert read_table(data, Options(encoding="windows-1250")).encoding == "cp1250"


def test_too_many_cells_are_refused_before_they_are_split(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 100)
    monkeypatch.delattr(delimited, "build_grid")
    with pytest.raises(TableError, match="more than 100 cells"):
        read("a,b,c\n" + "1,2,3\n" * 40)


def test_bad_cells_are_reported_by_cause_beside_the_good_values():
    cells = [
        "3.2",
        "3.21 (gauge knocked)",
        "NAN",
        "gauge stuck",
        "#DIV/0!",
        "3.2.1",
        "3.3 - after a bump",
        "3 kg",
    ]
    table = read(
        "day;gauge (mm)\n" + "".join(f"{day};{cell}\n" for day, cell in enumerate(cells + ["4"] * 9))
    )
    with pytest.raises(TableError):
        table["gauge"].numbers("mm")

    report = table.tolerate_bad_cells()
    values = table["gauge"].numbers("µm")

    np.testing.assert_allclose(values[:8], [3200, 3210, *[np.nan] * 4, 3300, np.nan])
    assert {
        cause: [(cell.row, cell.text) for cell in found] for cause, found in report.by_cause().items()
    } == {
        Cause.NOT_MEASURED: [(4, "NAN")],
        Cause.TEXT: [(5, "gauge stuck")],
        Cause.ERROR_VALUE: [(6, "#DIV/0!")],
        Cause.INVALID: [(7, "3.2.1"), (9, "3 kg")],
    }
    assert [remark.text for remark in report.remarks] == ["gauge knocked", "gauge stuck", "after a bump"]


def test_a_reading_without_a_valid_time_or_code_is_left_out():
    rows = ["A,2024-03-04,1", "A,2024-02-31,2", ",2024-03-05,3", "A,,4", "A,2024-03-06,5"]
    table = read("\n".join(["specimen,date,deformation_mm", *rows]))
    report = table.tolerate_bad_cells()
    assert parse_readings(table).value.tolist() == [1, 5]
    assert [cell.cause for cell in report.bad_cells] == [Cause.NOT_A_DATE, Cause.EMPTY, Cause.EMPTY]


def test_a_bad_date_does_not_silence_the_question_of_order():
    table = read("date,n\n03/04/2024,1\n99/99/2024,2\n05/04/2024,3\n")
    table.tolerate_bad_cells()
    with pytest.raises(Ambiguous):
        table.datetimes("date")


@pytest.mark.parametrize(("week", "count"), [(1, 89), (2, 173)])
def test_a_logger_s_channels(week, count):
    table = read_table(FILES / f"logger-week-{week}.txt", BERLIN)
    report = table.tolerate_bad_cells()
    assert [column.unit for column in table.number_columns()] == ["mm", "mm", "mm", "°C", "V"]
    readings = parse_readings(table)
    assert (len(readings), set(readings.specimen)) == (count, {"LVDT 1", "LVDT 2", "LVDT 3"})
    assert [(cell.column, cell.cause) for cell in report.bad_cells] == [("LVDT 2", Cause.NOT_MEASURED)]


def test_a_workbook_with_a_column_for_each_specimen():
    table = read_table(FILES / "creep-workbook.xlsx")
    report = table.tolerate_bad_cells()
    readings, last = parse_readings(table), parse_specimens(table.column_details)[-1]
    assert (len(readings), readings.value[0], readings.quantity[0]) == (35, 0.3, "deformation_mm")
    assert report.remarks == [(13, "B-3", "gauge stuck")]
    assert (last.code, last.product, last.thickness_mm, last.stress_kpa) == ("B-4", "Board 20", 50.2, 60)
    assert last.loaded_at.isoformat() == "2023-01-09T10:00:00+00:00"


@pytest.mark.parametrize(
    "head",
    [
        "Specimen;A;B\nProduct;EPS;XPS\nThickness (mm);50,5;49\nDays;mm;mm",
        "Product;EPS;XPS\nSpecimen;A;B\nThickness (mm);50,5;49\n\nElapsed (d);;",
        "Product;EPS;XPS\nThickness (mm);50,5;49\nDays;A;B",
        "Days;A;B\nProduct;EPS;XPS\nThickness (mm);50,5;49",
    ],
)
def test_labelled_rows_in_any_order(head):
    table = read(f"Deformation in mm\n\n{head}\n1;0,3;0,4\n2;0,5;0,6\n3;0,7;0,8\n4;0,9;1,0\n")
    specimens = [(one.code, one.product, one.thickness_mm) for one in parse_specimens(table.column_details)]
    assert specimens == [("A", "EPS", 50.5), ("B", "XPS", 49)]
    readings = parse_readings(table)
    assert (len(readings), *readings.loc[1, ["specimen", "elapsed_days", "value"]]) == (8, "B", 1, 0.4)


def test_a_recipe_by_rows_is_turned():
    table = read_table(FILES / "recipe-by-rows.xlsx")
    _, *ingredients = table.transposed(table["Ingredient"], [table["Amount"]]).columns
    assert [column.name for column in ingredients[:3]] == ["Cement", "Water", "Sand 0/2"]
    assert sum(column.numbers("kg/m³")[0] for column in ingredients) == pytest.approx(2337.6)


def test_past_mixes():
    table = read_table(FILES / "past-mixes.xlsx")
    assert (len(table), table["7-day strength"].filled.sum(), table["28-day strength"].unit) == (
        12,
        11,
        "MPa",
    )


@pytest.mark.parametrize("first", [("Mix", ""), ("", "Mix")])
def test_a_header_of_two_rows(first):
    head = "Trial mixes\n{},Water (kg/m3),,Strength (MPa),\n{},free,absorbed,7 d,28 d\n".format(*first)
    table = read(f"{head}A,160,9,30.1,41.5\nB,170,9,28.0,39.5\n")
    assert headers(table)[:2] == ["Mix", "free (kg/m³)"]
    assert headers(table)[3:] == ["Strength 7 d (MPa)", "Strength 28 d (MPa)"]
    assert table.rows.tolist() == [4, 5]


@pytest.mark.parametrize("heading", ["specimen", "id"])
def test_codes_above_numbered_ones_are_data(heading):
    assert len(read(f"{heading},day,mm\nA,1,2\nPE-24-F,1,2\n" + "101,1,2\n" * 5)) == 7


def test_a_logger_s_rows_of_units_and_of_processing_are_no_header():
    head = "TIMESTAMP,RECORD,Ux,Uy\nTS,RN,m/s,m/s\n,,Smp,Smp\n"
    assert read(head + "2024-03-04 10:00,1,2.5,3.5\n" * 3)["Ux"].unit == "m/s"
