from datetime import UTC, datetime

import pytest

from specimens.tables.creep import parse_readings, parse_specimens
from specimens.tables.errors import Ambiguous, TableError
from specimens.tables.options import Options
from specimens.tables.reader import read_table
from tests.shared_data import DATA, needs_shared_data


def read(text, **options):
    return read_table(text.encode(), Options(**options))


def readings(text, *columns, **options):
    return parse_readings(read(text, **options))[list(columns)].to_numpy().tolist()


def test_a_specimen_arrives_in_the_labs_units_and_nothing_is_invented():
    (specimen,) = parse_specimens(
        read(
            "Specimen;Material;Thickness (in);Load [kN];X0;Loaded at;Humidity (%);Batch\n"
            "007;EPS;1;0,25;;22.03.2027 10:00;50;b2\n",
            time_zone="Europe/Berlin",
        )
    )
    assert (specimen.row, specimen.code, specimen.family) == (2, "007", "EPS")
    assert (specimen.thickness_mm, specimen.load_n) == (25.4, 250)
    assert specimen.x0_mm is specimen.stress_kpa is None
    assert specimen.loaded_at == datetime(2027, 3, 22, 9, tzinfo=UTC)
    assert specimen.descriptors == {"humidity_pct": 50, "batch": "b2"}


def test_all_that_is_wrong_with_the_specimens_is_said_at_once():
    with pytest.raises(TableError) as error:
        parse_specimens(read("specimen,width_mm,load_n\nA,0,1\nA,1,1\nB,1,heavy\n"))
    assert [(problem.row, problem.column) for problem in error.value.problems] == [
        (2, "width_mm"),
        (3, "specimen"),
        (4, "load_n"),
    ]


def test_a_code_with_a_line_break_is_refused():
    with pytest.raises(TableError, match="line break"):
        parse_specimens(read('specimen,load_n\n"A\nB",1\n'))


@pytest.mark.parametrize(
    ("header", "value", "quantity"),
    [
        ("deformation_mm", 2, "deformation_mm"),
        ("Displacement (µm)", 0.002, "deformation_mm"),
        ("Gauge reading (in)", 50.8, "gauge_mm"),
        ("strain_pct", 2, "strain_pct"),
        ("Strain (mm/mm)", 200, "strain_pct"),
        ("deformation", 2, "unitless"),
        ("mm", 2, "deformation_mm"),
    ],
)
def test_a_row_for_each_reading(header, value, quantity):
    text = f"specimen,Time (h),{header}\n007,36,2\n007,48,\n"
    assert readings(text, "row", "specimen", "elapsed_days", "value", "quantity") == [
        [2, "007", 1.5, pytest.approx(value), quantity]
    ]


def test_a_column_for_each_specimen():
    table = read(
        "Day,PE 24 F,EPS(1),007 (µm),Room (°C),Notes\n1,1.5,,2000,23,ok\n2,0,2.5,,23,\n",
        units={"PE 24 F": "mm", "EPS(1)": "mm"},
    )
    assert parse_readings(table)[["specimen", "elapsed_days", "value"]].to_numpy().tolist() == [
        ["PE 24 F", 1, 1.5],
        ["007", 1, 2],
        ["PE 24 F", 2, 0],
        ["EPS(1)", 2, 2.5],
    ]
    assert ["Room" in table.notes[-2], "Notes" in table.notes[-1]] == [True, True]


@pytest.mark.parametrize(
    "text",
    [
        "Day,PE-24-F,EPS_m\n1,2,3\n",
        "Day,PE-24-F,EPS_m\nd,mm,mm\n1,2,3\n",
        "Day,PE-24-F (mm),EPS_m (mm)\n1,2,3\n",
        ",Deformation (µm),\nDay,PE-24-F,EPS_m\n1,2000,3000\n",
    ],
)
def test_the_end_of_a_code_is_not_taken_for_a_unit(text):
    assert readings(text, "specimen", "value") == [["PE-24-F", 2], ["EPS_m", 3]]


def test_an_old_workbook_with_facts_between_the_codes_and_the_dates():
    text = "Specimen,A,B\nLoad,250,500\nThickness,30,30\n" + "".join(
        f"2024-03-0{day},1,2\n" for day in (1, 2, 3)
    )
    assert readings(text, "specimen", "value") == [["A", 1], ["B", 2]] * 3


def test_a_specimens_column_of_words_is_reported():
    with pytest.raises(TableError, match=r"column “B \(mm\)”"):
        parse_readings(read("Day,A (mm),B (mm)\n1,2,about 3\n"))


@pytest.mark.parametrize(
    ("text", "option"),
    [
        ("Date,A,B\n03/04/2024,1,2\n", "date_order"),
        ("specimen,time,deformation_mm\nA,1,2\n", "units"),
        ("specimen,deformation_mm\nA,2\n", "columns"),
        ("piece,elapsed_days,deformation_mm\nA,1,2\n", "columns"),
        ("piece,elapsed_days,sag\nA,1,2\nB,1,3\n", "columns"),
    ],
)
def test_what_is_open_is_asked(text, option):
    with pytest.raises(Ambiguous) as asked:
        parse_readings(read(text))
    assert asked.value.option == option


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,,2", "empty"),
        (",1,2", "empty"),
        ("A,-1,2", "before loading"),
        ("A,1,NaN", "number"),
        ("A,5.2", "ends before"),
    ],
)
def test_a_reading_needs_its_specimen_time_and_value(row, message):
    with pytest.raises(TableError, match=f"Row 3.*{message}"):
        parse_readings(read(f"specimen,elapsed_days,deformation_mm\nA,1,2\n{row}\nA,3,4\n"))


def test_one_specimens_logger_file():
    table = read("Duration (hrs),LVDT (in)\n12,1\n", columns={"gauge": "LVDT"})
    assert parse_readings(table, "A")[["specimen", "value", "quantity"]].to_numpy().tolist() == [
        ["A", 25.4, "gauge_mm"]
    ]


@needs_shared_data
@pytest.mark.parametrize(("name", "curves"), [("foam", 12), ("spruce", 204), ("thermoplastics", 1990)])
def test_the_published_sets(name, curves):
    folder = DATA / "creep" / name
    codes = {specimen.code for specimen in parse_specimens(read_table(folder / "specimens.csv"))}
    found = parse_readings(read_table(folder / "readings.csv"))
    assert len(codes) == curves
    assert set(found["specimen"]) == codes
    assert len(found) == len((folder / "readings.csv").read_text().splitlines()) - 1
