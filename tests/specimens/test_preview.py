import csv
import io

import pytest
from django.core.management import CommandError, call_command

from tests.shared_data import DATA, needs_shared_data

EXPORTS = DATA / "instrument-files"
EXPECTED = list(csv.DictReader((EXPORTS / "expected.csv").read_text().splitlines())) if DATA.is_dir() else []


def run(path, *arguments):
    out, err = io.StringIO(), io.StringIO()
    call_command("preview", str(path), *arguments, stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


@pytest.fixture
def preview(tmp_path):
    def preview(text, *arguments, encoding="utf-8"):
        (tmp_path / "file.csv").write_bytes(text.encode(encoding))
        return run(tmp_path / "file.csv", *arguments)

    return preview


@needs_shared_data
@pytest.mark.parametrize("expected", EXPECTED, ids=lambda expected: expected["file"])
def test_real_instrument_exports(expected):
    header, *rows = csv.reader(io.StringIO(run(EXPORTS / expected["file"])[0]))
    name = {"(fifth column)": "Column 5"}.get(expected["column"], expected["column"])
    (place,) = [place for place, title in enumerate(header) if title.startswith(name)]
    values = [float(row[place]) for row in rows if row[place]]
    assert [len(values), values[0], values[-1]] == [float(expected[key]) for key in ("rows", "first", "last")]


def test_the_table_goes_to_stdout_and_the_account_of_it_to_stderr(preview, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    out, err = preview("Report\ncode;Date;Load\n;;kN\n007;21.03.2024 15:10;1.234,5\n")
    assert out == "code,Date,Load (kN)\n007,2024-03-21T14:10:00Z,1234.5\n"
    assert "above the table: row 1" in err
    assert "in Europe/Berlin" in err


def test_what_is_printed_reads_back_the_same(preview, settings):
    settings.TIME_ZONE = "UTC"
    out, _ = preview(
        "code\tat\tLoad\n=SUM(1+1)\t2024-03-21 15:10:00.25\t-1,5 kN\n@x\t\t\n-A\t2024-03-22\t2 kN\n"
    )
    assert out.splitlines()[:2] == ["code,at,Load (kN)", "'=SUM(1+1),2024-03-21T15:10:00.25Z,-1.5"]
    assert preview(out)[0] == out


def test_a_bad_cell_or_an_open_date_is_shown_as_typed(preview):
    out, err = preview("at;mm\n03/04/2024;1,5\n04/04/2024;broken\n05/04/2024;2,5\n")
    assert out == "at,mm\n03/04/2024,1.5\n04/04/2024,broken\n05/04/2024,2.5\n"
    assert "Row 3, column “mm”" in err
    assert "--date-order" in err


def test_a_logger_with_many_gaps_is_still_shown(preview):
    out, _ = preview("n,T\n" + "1,20.5\n2,NAN\n" * 300)
    assert out.count("NAN") == out.count("20.5") == 300


def test_a_question_names_the_file_and_the_option_that_settles_it(preview):
    with pytest.raises(CommandError, match=r"file.csv: Row 2.*--decimal.*point.*comma"):
        preview("code;N\nA;1.250\n")
    assert preview("code;N\nA;1.250\n", "--decimal", "comma")[0] == "code,N\nA,1250\n"


def test_encoding_and_unit_options(preview):
    out, _ = preview("code,F\nŁódź,1\n", "--encoding", "cp1250", "--unit", "F=kN", encoding="cp1250")
    assert out == "code,F (kN)\nŁódź,1\n"
