"""Finding the table by its shape. The exports here are made up, in the manner of real instruments."""

# ruff: noqa: E501
import pytest

from specimens.tables.errors import Ambiguous, TableError
from specimens.tables.options import Options
from specimens.tables.reader import read_table


def read(text, **options):
    return read_table(text.encode(), Options(**options))


# Each holds a column "Load" of 1.5, 2.5 and 3.5 kN.
EXPORTS = {
    "settings in sections": "[Setup]\nRate\t100\nGain\t2\n\n[Data]\nTime [s]\tLoad [kN]\n0\t1.5\n1\t2.5\n2\t3.5\n",
    "more settings than data": "".join(f"Setting {n},{n}.5,mm\n" for n in range(40))
    + "\nTime (s),Load (kN)\n0,1.5\n1,2.5\n2,3.5\n",
    "settings of the data's own shape": "Rate,100\nGain,2\nRange,5\nFilter,7\nspecimen,Load (kN)\nA,1.5\nB,2.5\nC,3.5\n",
    "numbers for each channel above": "Channels\t2\t\nSamples\t3\t3\nY_Unit\tkN\tmm\nX0\t0,0E+0\t0,0E+0\nDelta_X\t0,1\t0,1\n"
    "***End_of_Header***\t\t\nX_Value\tLoad (kN)\tTravel\tComment\n0,0\t1,5\t7,0\n0,1\t2,5\t7,1\n0,2\t3,5\t7,2\n",
    "numbers for each channel below": "Time,Load,Travel\ns,kN,mm\nGain,1,1\nOffset,0,0\n0,1.5,7\n1,2.5,7\n2,3.5,7\n",
    "labels in the first column": "Name,Time,Load\nUnit,s,kN\n,0,1.5\n,1,2.5\n,2,3.5\n",
    "specimen's name above": '"1 _ 1","",""\n"Time","Load","Stroke"\n"sec","kN","mm"\n"0","1.5","0"\n"1","2.5","0"\n"2","3.5","0"\n',
    "groups above the names": "Clock,Frame,\nTime,Load (kN),Travel\n0,1.5,1\n1,2.5,1\n2,3.5,1\n",
    "names in two rows": "Running,Axial,Axial\nTime,Load,Travel\ns,kN,mm\n0,1.5,1\n1,2.5,1\n2,3.5,1\n",
    "start and step beside the units": "X,Load,Start,Increment,\nSequence,kN,-6.0e-03,1.0e-05\n0,1.5,\n1,2.5,\n2,3.5,\n",
    "aligned with spaces": "Creep frame 3\n\n  Time (s)   Load (kN)   Travel (mm)\n     0.000       1.500         0.100\n"
    "     1.000       2.500         0.200\n     2.000       3.500         0.300\n",
    "single spaces": "Time(s) Load(kN)\n0 1.5\n1 2.5\n2 3.5\n",
    "single spaces and decimal commas": "Time Load\n[s] [kN]\n0,0 1,5\n1,0 2,5\n2,0 3,5\n",
    "commented header": "# logger 7\n# Time (s)\tLoad (kN)\n0\t1.5\n# paused\n1\t2.5\n2\t3.5\n",
    "commented header and spaces": "# logger 7\n# Time Load[kN]\n0 1.5\n1 2.5\n2 3.5\n",
    "bars and a rule": "| Time | Load (kN) |\n|------|-----------|\n| 0 | 1.5 |\n| 1 | 2.5 |\n| 2 | 3.5 |\n",
    "header repeated": "Block 1\nTime;Load\ns;kN\n0;1,5\n1;2,5\n\nBlock 2\nTime;Load\ns;kN\n2;3,5\n",
    "statistics below": "No,Load (kN)\n1,1.5\n2,2.5\n3,3.5\n\nMean,2.5\nStd dev,1\nCoV,40\n",
    "end mark": "Time,Load (kN)\n0,1.5\n1,2.5\n2,3.5\nEND\n",
    "signature below": "Time,Load (kN)\n0,1.5\n1,2.5\n2,3.5\n\nOperator,technician\nPrinted on 2024-03-04\n",
    "results above": "Specimen,Peak,Modulus\n,kN,MPa\n1,3.5,210\n\nTime,Load,Travel\ns,kN,mm\n0,1.5,0\n1,2.5,0\n2,3.5,0\n"
    + "3,,0\n" * 30,
    "results below": "Time,Load,Travel\ns,kN,mm\n0,1.5,0\n1,2.5,0\n2,3.5,0\n" + "3,,0\n" * 30 + "\nPeak,Area\nkN,mm2\n3.5,20\n",
    "serial number in the header": "Logger 1,Time,Load(kN),Serial Number\n1,2024-03-04 10:00:00,1.5,0123\n"
    "2,2024-03-04 10:01:00,2.5\n3,2024-03-04 10:02:00,3.5\n",
    "signs and padding": "No.,Date&Time,ms,Load\nNO.,Time,ms,kN\n1,2024/03/04 10:00:00,000,+  1.5\n"
    "2,2024/03/04 10:00:01,000,+  2.5\n3,2024/03/04 10:00:02,000,+  3.5\n",
    "dates between spaces": "Date Time Load[kN]\n2024-03-04 10:00 1.5\n2024-03-04 10:01 2.5\n2024-03-04 10:02 3.5\n",
    "units after a slash": "#FORMAT:5\n##Load/kN;Rate/(mm/s)\n1.5;1\n2.5;1\n3.5;1\n",
    "one column": "Load (kN)\n1.5\n2.5\n3.5\n",
    "one column of decimal commas": "Load (kN)\n1,5\n2,5\n3,5\n",
    "offset from the corner": ",,\n,Report,\n,,\n,Time,Load (kN)\n,0,1.5\n,1,2.5\n,2,3.5\n",
    "an index with no name": ",Load (kN)\n0,1.5\n1,2.5\n2,3.5\n",
    "commas in names": "Time, s;Load, kN\n0;1,5\n1;2,5\n2;3,5\n",
    "semicolons in notes": "Load (kN),note\n1.5,wet; cold\n2.5,dry; cold\n3.5,dry; warm\n",
    "code fence": "```csv\nspecimen,Load (kN)\nA,1.5\nB,2.5\nC,3.5\n```\n",
    "long preamble": "Remark on the set-up\n" * 3000 + "Time;Load (kN)\n0;1.5\n1;2.5\n2;3.5\n",
}  # fmt: skip


@pytest.mark.parametrize("export", EXPORTS)
def test_the_table_is_found(export):
    load = read(EXPORTS[export])["load"]
    assert load.numbers("N")[load.filled].tolist() == [1500, 2500, 3500]


def test_rows_keep_the_files_own_numbers_and_what_is_left_out_is_said():
    table = read("Creep\n\nspecimen,days\nA,1\n\nB,2\nTotal,3\n")
    assert (table.header_row, table.rows.tolist()) == (3, [4, 6])
    assert table.notes == [
        "Left out, above the table: row 1.",
        "Left out, as headings, remarks or totals: row 7.",
    ]


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize(
    "bad", ["B,x,y", "B,2,broken", "B,soon,2", "B,2,see log", "B,two days,1 or 2", ",x,2"]
)
def test_a_bad_row_is_reported_wherever_it_stands(place, bad):
    rows = ["A,1,1.5"] * 3
    rows.insert(place, bad)
    table = read("specimen,days,mm\n" + "\n".join(rows))
    with pytest.raises(TableError, match=f"Row {place + 2}, column"):
        [column.values() for column in table.columns]


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("sparse", ["B,EPS,,", "B,,,", "#4,EPS,,", "Max,EPS,1,2"])
def test_a_row_with_few_values_is_still_a_row(place, sparse):
    rows = ["A,EPS,1,2"] * 2
    rows.insert(place, sparse)
    assert len(read("specimen,product,length,width\n" + "\n".join(rows))) == 3


def test_a_table_of_text_and_a_header_of_numbers():
    assert read("Specimens\nspecimen,product\nA,EPS\nB,XPS\n")["product"].text().tolist() == ["EPS", "XPS"]
    assert read("day,101,102\n1,2.5,3.5\n2,2.6,3.6\n")["102"].numbers().tolist() == [3.5, 3.6]
    assert read("specimen,7,28\nA,2.5,3.5\nB,2.6,3.6\n")["28"].numbers().tolist() == [3.5, 3.6]


def test_numbered_channels_above_their_units():
    assert read("x-axis,1,2\nsecond,Volt,Volt\n0,1,2\n1,3,4\n")["2"].numbers("mV").tolist() == [2000, 4000]


def test_units_that_cannot_be_lined_up_are_asked_for():
    with pytest.raises(Ambiguous, match="unit"):
        read("No  Travel  Gap\n    mm      in\n1   2.5     3.5\n")["travel"].numbers("mm")


def test_a_setting_is_no_header():
    table = read("Size\t10\tmg\nSig1\tTime\nStart\n0\t1.5\t2\n1\t2.5\t2\n")
    assert (table.header_row, table.rows.tolist()) == (None, [4, 5])


def test_without_a_header_columns_go_by_their_place():
    table = read("Length,3,,0.0,5\nSource,CH1,,0.1,6\n,,,0.2,7\n,,,0.3,8\n,,,0.4,9\n")
    assert [column.header for column in table.number_columns()] == ["Column 4", "Column 5"]
    assert table["Column 5"].numbers().tolist() == [5, 6, 7, 8, 9]


def test_two_tables_are_asked_about():
    text = "day,A,B\n1,2,3\n2,3,4\n\nday,C,D\n1,5,6\n2,7,8\n"
    with pytest.raises(Ambiguous) as asked:
        read(text)
    assert (asked.value.option, asked.value.choices) == ("header_row", ("1", "5"))
    assert read(text, header_row=1)["B"].numbers().tolist() == [3, 4]
    assert read(text, header_row=5)["D"].numbers().tolist() == [6, 8]


def test_a_header_repeated_with_other_units_is_another_table():
    with pytest.raises(Ambiguous, match="several tables"):
        read("Time,Load\ns,kN\n0,1\n1,2\nTime,Load\ns,N\n2,3000\n3,4000\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("specimen,days,mm\nA,1,5.1\nA,2,5,2\n", "Row 3: There are 4 cells"),
        ("specimen,days,mm\nA,1,5,1\nA,2,5,2\n", "Row 2: There are 4 cells"),
        ("specimen,days,mm,\nA,1,5.1,\nA,2,5,2,\n", "Row 3: There are 5 cells"),
        ("specimen,days,mm,note\nA,1,5.1,\nA,2,5,2,\n", "Row 3: There are 5 cells"),
        ("t  a  b\n1  2  3\n2     4\n3  4  5\n", "Row 3: There are 2 cells"),
        ('specimen,days,mm\nA,1,5.1\n"A,2,5.2\nA,3,5.3\n', "Row 3: A quotation mark is left open"),
        ("", "empty"),
        (" \n,,\n", "empty"),
    ],
)
def test_rows_that_would_be_misread_are_refused(text, message):
    with pytest.raises(TableError, match=message):
        read(text)


def test_a_note_may_run_over_several_lines():
    assert read('specimen,note\nA,"wet\nand cold"\n')["note"].text().tolist() == ["wet\nand cold"]
