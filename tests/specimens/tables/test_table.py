import json
from dataclasses import asdict

import numpy as np
import pytest

from specimens.tables.errors import Ambiguous, TableError
from specimens.tables.options import Options
from specimens.tables.reader import read_table
from specimens.tables.table import describe


def read(text, **options):
    return read_table(text.encode(), Options(**options))


@pytest.mark.parametrize(
    ("header", "typed"),
    [
        ("deformation_mm", "25.4"), ("DEFORMATION MM", "25.4"), ("deformationMm", "25.4"),
        ("deformation-mm", "25.4"), ("Deformation [µm]", "25400"), ("Deformation (in)", "1"),
        ("Deformation in cm", "2.54"), ("Deformation / mm", "25.4"), ("Deformation（mm）", "25.4"),
        ("Deformation, mm (gauge 7)", "25.4"), ("deformation", "2.54 cm"), ("deformation_mm", "1 in"),
    ],
)  # fmt: skip
def test_a_column_is_found_and_converted_however_its_unit_is_written(header, typed):
    assert read(f"code;{header}\nA;{typed}\n")["deformation"].numbers("mm") == pytest.approx([25.4])


@pytest.mark.parametrize(
    ("header", "typed", "unit", "value"),
    [
        ("x_kg_m3", 12, "g/cm³", 0.012), ("x (N/mm²)", 2, "kPa", 2000), ("x (°F)", 212, "°C", 100),
        ("x (deg C)", 20, "K", 293.15), ("x (lbs)", 1, "N", 4.448222), ("x (mN)", 1, "N", 0.001),
        ("x (MN)", 1, "N", 1e6), ("x_hours", 36, "d", 1.5), ("x (µm/m)", 500, "%", 0.05),
    ],
)  # fmt: skip
def test_units(header, typed, unit, value):
    assert read(f"code,{header}\nA,{typed}\n")["x"].numbers(unit) == pytest.approx([value])


@pytest.mark.parametrize("header", ["load", "load (stone)", "load (mm)"])
def test_a_missing_or_strange_unit_is_asked_for_and_the_answer_can_be_saved(header):
    data = f"code,{header}\nA,2\n".encode()
    with pytest.raises(Ambiguous) as asked:
        read_table(data)["load"].numbers("N")
    assert "kN" in asked.value.choices
    answered = Options().with_answer(asked.value.option, "kN", asked.value.subject)
    saved = Options(**json.loads(json.dumps(asdict(answered))))
    assert read_table(data, saved)["load"].numbers("N") == [2000]


def test_options_keep_the_names_under_which_labs_store_them():
    assert set(asdict(Options())) >= {
        *("encoding", "code_page", "sheet", "header_row", "decimal", "date_order", "time_zone"),
        *("repeated_time", "columns", "units", "percent"),
    }


def test_a_column_that_is_missing_or_there_twice_is_asked_for():
    text = "code,Load (N),Load (kN),F\nA,1,2,3\n"
    for name, choices in (("load", 2), ("stress", 4)):
        with pytest.raises(Ambiguous) as asked:
            read(text)[name]
        assert (asked.value.option, asked.value.subject, len(asked.value.choices)) == (
            "columns",
            name,
            choices,
        )
    assert read(text, columns={"load": "F"})["load"].numbers() == [3]
    with pytest.raises(Ambiguous):
        read("code,load_n,load_n\nA,1,2\n")["load_n"]


def test_text_stays_as_typed():
    table = read("code,n\n007,1\n1E3,2\nNA,3\n'=SUM(1+1),4\n1.10,5\n")
    assert table["code"].text().tolist() == ["007", "1E3", "NA", "=SUM(1+1)", "1.10"]
    assert read("code,n\n007,1\n012,2\n")["code"].values().tolist() == ["007", "012"]
    assert read("mix,n\n1.1,1\n1.10,2\n")["mix"].values().tolist() == ["1.1", "1.10"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("a;b\n1.250;3,5", 1250), ("a;b\n1.250;3.5", 1.25), ("a;b\n1,250;3,5", 1.25), ("a,b\n1.250,3", 1.25),
        ('a,b\n"1,250",3.5', 1250), ('a,b\n"1,250","3,5"', 1.25), ("a;b\n1.250;1\n1.250.000;2", 1250),
    ],
)  # fmt: skip
def test_the_rest_of_the_file_settles_the_decimal_mark(text, value):
    assert read(text)["a"].numbers()[0] == value


@pytest.mark.parametrize(
    "text", ["a;b\n1.250;3", "a\tb\n1,250\t3", 'a,b\n"1,250",3', "a;b\n1,250;1\n1,5;2\n1.5;3"]
)
def test_an_open_decimal_mark_is_asked_about(text):
    with pytest.raises(Ambiguous, match="Row 2, column “a”") as asked:
        read(text)["a"].numbers()
    assert asked.value.option == "decimal"
    assert {read(text, decimal=mark)["a"].numbers()[0] for mark in asked.value.choices} == {1.25, 1250}


def test_a_slip_of_the_mark_is_not_taken_for_thousands():
    with pytest.raises(Ambiguous, match="Row 3"):
        read("a;b\n3,22;1\n3.211;2\n")["a"].numbers()
    assert read("a;b\n3,22;1\n3.21;2\n")["a"].numbers().tolist() == [3.22, 3.21]


def test_a_unit_in_one_cell_is_not_dropped():
    with pytest.raises(TableError, match="Row 3"):
        read("a,b\n5.1,1\n5200 µm,2\n")["a"].numbers()


def test_every_bad_cell_is_counted_and_the_first_are_named():
    with pytest.raises(TableError, match="and 490 more") as error:
        read("a,b\n" + "1,2\n" * 600 + "1,NaN\n" * 500)["b"].numbers()
    assert (error.value.count, error.value.problems[0].row) == (500, 602)


def test_an_empty_cell_is_no_value_unless_one_is_required():
    column = read("a,b\n1,\n2,n/a\n3,0\n")["b"]
    np.testing.assert_array_equal(column.numbers(), [np.nan, np.nan, 0])
    with pytest.raises(TableError, match=r"Row 2.*empty"):
        column.datetimes(required=True)


def test_elapsed_time_on_a_clock():
    assert read("t,b\n36:00:00,1\n0:00:01.5,2\n")["t"].durations("s").tolist() == [129600, 1.5]
    assert read("t (h),b\n36:30,1\n")["t"].durations("h") == [36.5]
    with pytest.raises(Ambiguous, match="hours or with minutes"):
        read("t,b\n36:30,1\n")["t"].durations()


def test_the_description_says_how_each_column_was_understood():
    table = read("When;Load;Note\n;kN;\n21.06.2024 10:00;1,5;ok\n", time_zone="Europe/Berlin")
    assert [describe(column).understood for column in table.columns] == [
        "dates, day-month-year, in Europe/Berlin",
        "numbers in kN, with a decimal comma",
        "text",
    ]
