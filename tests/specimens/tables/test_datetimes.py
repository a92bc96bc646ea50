from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from specimens.tables import datetimes
from specimens.tables.errors import Ambiguous, TableError
from specimens.tables.options import Options
from specimens.tables.reader import read_table


def utc_times(*cells, header="when", **options):
    text = f"{header};n\n" + "".join(f"{cell};1\n" for cell in cells)
    table = read_table(text.encode(), Options(**{"time_zone": "Europe/Berlin", **options}))
    return [f"{time:%Y-%m-%d %H:%M}" for time in table.columns[0].datetimes()]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-03-21 15:10", "2024-03-21T14:10:00Z", "2024-03-21T10:10:00.000-04:00", "2024/3/21 15:10:00",
        "21.03.2024 15:10", "21.3.24, 15:10", "21/03/2024 15:10", "3/21/24 3:10:00 PM", "21-Mar-2024 15:10",
        "21. März 2024 15:10", "Thursday, March 21st, 2024 3:10 p.m.",
        "2024-03-21 15:10 CET", "20240321T151000",
        "2024-03-21-15:10", "45372.631944444", "Thu Mar 21 15:10:00 2024",
        "21.03.2024 15:10:00,5", "21 mars 2024 15h10", "2024-03-21 540 -830", "21.03.2024 16:10 GMT+2",
    ],
)  # fmt: skip
def test_spellings(cell):
    assert utc_times(cell) == ["2024-03-21 14:10"]


@pytest.mark.parametrize(
    "cell",
    [
        "2024-02-30",
        "2024-03-21 25:00",
        "31/31/2024",
        "12",
        "soon",
        "10:00",
        "0024-03-21",
        "2024-03-21 10:00:60",
        "21.03.2024 10:00:61",
        "2024-03-21 13:00 pm",
        "2024-03-21 24:01",
        "2024-03-21 10:00 +15:00",
        "12345",
    ],
)
def test_what_is_no_date_is_refused(cell):
    with pytest.raises(TableError, match=r"Row 3, column “when”.*not a date"):
        utc_times("2024-03-21", cell)


def test_day_and_month_are_settled_by_the_column_or_asked_about():
    assert utc_times("03/04/2024 12:00", "13/04/2024 12:00")[0] == "2024-04-03 10:00"
    assert utc_times("03/04/2024 12:00", "04/13/2024 12:00")[0] == "2024-03-04 11:00"
    assert utc_times("03.04.2024 12:00") == ["2024-04-03 10:00"]
    with pytest.raises(Ambiguous, match="03/04/2024") as asked:
        utc_times("03/04/2024")
    assert (asked.value.option, asked.value.choices) == ("date_order", ("dmy", "mdy"))
    assert utc_times("03/04/2024 12:00", date_order="mdy") == ["2024-03-04 11:00"]
    with pytest.raises(TableError, match="not a date"):
        utc_times("13/04/2024", "04/13/2024")


def test_midnight_and_noon():
    cells = ["2024-03-21 23:00", "2024-03-21 24:00", "3/21/24 12:05 AM", "3/21/24 12:05 PM"]
    expected = ["2024-03-21 23:00", "2024-03-22 00:00", "2024-03-21 00:05", "2024-03-21 12:05"]
    assert utc_times(*cells, time_zone="UTC") == expected


def test_a_two_digit_year_may_come_first_only_with_hyphens():
    with pytest.raises(Ambiguous) as asked:
        utc_times("24-03-21")
    assert asked.value.choices == ("dmy", "ymd")
    assert utc_times("24-03-21 12:00", date_order="ymd") == ["2024-03-21 11:00"]
    assert utc_times("24/03/21 12:00") == ["2021-03-24 11:00"]


def test_a_late_cell_settles_the_order_of_a_long_column(monkeypatch):
    monkeypatch.setattr(datetimes, "_CHUNK_ROWS", 2)
    assert utc_times(*["03/04/2024 12:00"] * 4, "03/13/2024 12:00")[0] == "2024-03-04 11:00"


def test_a_zone_in_the_header_outranks_the_labs():
    assert utc_times("2024-03-21 10:00", header="Date Time, GMT-04:00") == ["2024-03-21 14:00"]


def test_the_hour_that_comes_twice_is_asked_about():
    with pytest.raises(Ambiguous, match="came twice"):
        utc_times("2027-10-31 02:30")
    assert utc_times("2027-10-31 02:30", repeated_time="first") == ["2027-10-31 00:30"]
    assert utc_times("2027-10-31 02:30", repeated_time="second") == ["2027-10-31 01:30"]
    logged = [f"2027-10-31 {clock}" for clock in ("01:30", "02:30", "02:30", "03:30")]
    assert [time[-5:] for time in utc_times(*logged, repeated_time="in-order")] == [
        "23:30",
        "00:30",
        "01:30",
        "02:30",
    ]


def test_the_hour_that_never_came_is_asked_about():
    with pytest.raises(Ambiguous, match="skipped") as asked:
        utc_times("2027-03-28 02:30")
    assert asked.value.choices == ("UTC+01:00", "UTC+02:00")
    assert utc_times("2027-03-28 02:30", time_zone="UTC+01:00") == ["2027-03-28 01:30"]


@pytest.mark.parametrize("header", ["Date,Time", "Tag,Uhrzeit", "Date,Time (hh:mm)", "Date,Hour"])
def test_date_and_time_of_day_in_columns_of_their_own(header):
    table = read_table(f"{header},n\n21.03.2024,15:10,1\n".encode())
    assert table.datetimes("observed_at")[0] == pd.Timestamp("2024-03-21 15:10Z")


@pytest.mark.parametrize(
    ("time", "expected"),
    [("3:10 p.m.", "15:10"), ("3:10\u202fPM", "15:10"), ("12:10\xa0a.m.", "00:10")],
)
@pytest.mark.parametrize("text", ["Date,Time,n\n21.03.2024,{},1\n", "Date,n\n21.03.2024 {},1\n"])
def test_a_time_of_day_reads_the_same_in_its_own_column_as_beside_the_date(text, time, expected):
    table = read_table(text.format(time).encode())
    assert table.datetimes("observed_at")[0] == pd.Timestamp(f"2024-03-21 {expected}Z")


def test_an_elapsed_day_beside_a_date_is_not_taken_for_the_next_midnight():
    with pytest.raises(TableError, match="is not a time of day"):
        read_table(b"Date,Time (h),n\n22.03.2024,24:00,1\n").datetimes("observed_at")


def test_date_and_time_of_day_as_spreadsheet_numbers():
    table = read_table(b"Date,Time,n\n45372,0.75,1\n")
    assert table.datetimes("observed_at")[0] == pd.Timestamp("2024-03-21 18:00Z")


@given(st.lists(st.datetimes(datetime(1950, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)), min_size=1))  # noqa: DTZ001
def test_iso_times_come_back_to_the_microsecond(times):
    text = "when,n\n" + "".join(f"{time.isoformat()},1\n" for time in times)
    assert read_table(text.encode())["when"].datetimes().tolist() == times


@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2068, 1, 1), timezones=st.just(UTC)), min_size=1),  # noqa: DTZ001
    st.sampled_from([("dmy", "%d.%m.%Y"), ("mdy", "%m/%d/%y"), ("ymd", "%y-%m-%d"), (None, "%a %d %b %Y")]),
    st.sampled_from(["%H:%M:%S.%f", "%I:%M:%S.%f %p", "%H%M%S,%f %z"]),
)
def test_other_formats_come_back_to_the_microsecond(times, order_and_date, time_format):
    order, date_format = order_and_date
    text = "when;n\n" + "".join(f"{time:{date_format} {time_format}};1\n" for time in times)
    assert read_table(text.encode(), Options(date_order=order))["when"].datetimes().tolist() == times
