from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from specimens.tables.errors import Ambiguous, TableError
from specimens.tables.options import Options
from specimens.tables.reader import read_table


def moments(*cells, header="when", **options):
    text = f"{header};n\n" + "".join(f"{cell};1\n" for cell in cells)
    table = read_table(text.encode(), Options(**{"time_zone": "Europe/Berlin", **options}))
    return [f"{moment:%Y-%m-%d %H:%M}" for moment in table.columns[0].moments()]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-21 15:10", "2024-03-21T14:10:00Z", "2024-03-21T10:10:00.000-04:00", "2024/3/21 15:10:00",
        "21.03.2024 15:10", "21.3.24, 15:10", "21/03/2024 15:10", "3/21/24 3:10:00 PM", "21-Mar-2024 15:10",
        "21. März 2024 15:10", "Thursday, March 21st, 2024 3:10 p.m.",
        "2024-03-21 15:10 CET", "20240321T151000",
        "2024-03-21-15:10", "45372.631944444", "Thu Mar 21 15:10:00 2024",
    ],
)  # fmt: skip
def test_spellings(cell):
    assert moments(cell) == ["2024-03-21 14:10"]


@pytest.mark.parametrize(
    "cell", ["2024-02-30", "2024-03-21 25:00", "31/31/2024", "12", "soon", "10:00", "0024-03-21"]
)
def test_what_is_no_date_is_refused(cell):
    with pytest.raises(TableError, match=r"Row 3, column “when”.*not a date"):
        moments("2024-03-21", cell)


def test_day_and_month_are_settled_by_the_column_or_asked_about():
    assert moments("03/04/2024 12:00", "13/04/2024 12:00")[0] == "2024-04-03 10:00"
    assert moments("03/04/2024 12:00", "04/13/2024 12:00")[0] == "2024-03-04 11:00"
    assert moments("03.04.2024 12:00") == ["2024-04-03 10:00"]
    with pytest.raises(Ambiguous, match="03/04/2024") as asked:
        moments("03/04/2024")
    assert (asked.value.option, asked.value.choices) == ("date_order", ("dmy", "mdy"))
    assert moments("03/04/2024 12:00", date_order="mdy") == ["2024-03-04 11:00"]
    with pytest.raises(TableError, match="not a date"):
        moments("13/04/2024", "04/13/2024")


def test_a_zone_in_the_header_outranks_the_labs():
    assert moments("2024-03-21 10:00", header="Date Time, GMT-04:00") == ["2024-03-21 14:00"]


def test_the_hour_that_comes_twice_is_asked_about():
    with pytest.raises(Ambiguous, match="came twice"):
        moments("2027-10-31 02:30")
    assert moments("2027-10-31 02:30", repeated_time="first") == ["2027-10-31 00:30"]
    assert moments("2027-10-31 02:30", repeated_time="second") == ["2027-10-31 01:30"]
    logged = [f"2027-10-31 {clock}" for clock in ("01:30", "02:30", "02:30", "03:30")]
    assert [time[-5:] for time in moments(*logged, repeated_time="in-order")] == [
        "23:30",
        "00:30",
        "01:30",
        "02:30",
    ]


def test_the_hour_that_never_came_is_asked_about():
    with pytest.raises(Ambiguous, match="skipped") as asked:
        moments("2027-03-28 02:30")
    assert asked.value.choices == ("UTC+01:00", "UTC+02:00")
    assert moments("2027-03-28 02:30", time_zone="UTC+01:00") == ["2027-03-28 01:30"]


@pytest.mark.parametrize("header", ["Date,Time", "Tag,Uhrzeit", "Date,Time (hh:mm)", "Date,Hour"])
def test_date_and_time_of_day_in_columns_of_their_own(header):
    table = read_table(f"{header},n\n21.03.2024,15:10,1\n".encode())
    assert table.moments("observed_at")[0] == pd.Timestamp("2024-03-21 15:10Z")


def test_date_and_time_of_day_as_spreadsheet_numbers():
    table = read_table(b"Date,Time,n\n45372,0.75,1\n")
    assert table.moments("observed_at")[0] == pd.Timestamp("2024-03-21 18:00Z")


@given(st.lists(st.datetimes(datetime(1950, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)), min_size=1))  # noqa: DTZ001
def test_iso_times_come_back_to_the_microsecond(times):
    text = "when,n\n" + "".join(f"{time.isoformat()},1\n" for time in times)
    assert read_table(text.encode())["when"].moments().tolist() == times
