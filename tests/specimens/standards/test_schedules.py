import pytest
from hypothesis import given
from hypothesis import strategies as st

from specimens.standards.schedules import KOO, STANDARD, next_due_hours, parse, times


@pytest.mark.parametrize(
    ("last_hours", "due"),
    [
        (None, "1 min"),
        (55 / 3600, "6 min"),
        (167, "9 d"),
        (6 * 24, "7 d"),
        (20 * 24, "24 d"),
        (90 * 24, "122 d"),
    ],
)
def test_an_early_reading_counts_and_a_late_one_moves_nothing(last_hours, due):
    assert (next_due_hours(STANDARD, last_hours),) == parse(due)


def test_the_standard_schedule_reads_on_the_days_that_allow_a_declaration():
    assert {122 * 24, 304 * 24, 608 * 24} <= set(STANDARD)


def test_schedules_continue_after_their_end():
    assert [hours / 24 for hours in times(KOO, 60 * 24)[-5:]] == [27, 30, 40, 50, 60]
    assert times(parse("1 min, 1 h, 2 d ..."), 150) == [1 / 60, 1, 48, 96, 144]


def test_a_schedule_takes_the_time_units_of_files():
    assert parse("2 Tage, 1 w, 3 months, 1 y, 2 yr") == (48, 168, 2190, 8760, 17520)
    with pytest.raises(ValueError, match="not a time"):
        parse("1 m")


def test_a_schedule_is_read_as_people_type_it():
    assert parse("30s; 0.5 H\n1, 2, 7 days,2weeks,") == (1 / 120, 0.5, 24, 48, 168, 336)
    assert parse(", ".join(f"{60 * hours:.0f} min" for hours in STANDARD)) == pytest.approx(STANDARD)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "Give 1 to"),
        ("1,5 h", "one time or two"),
        ("7", "not a time"),
        ("3 m", "not a time"),
        ("0 h", "after"),
    ],
)
def test_an_unclear_schedule_is_refused(text, words):
    with pytest.raises(ValueError, match=words):
        parse(text)


@given(st.sampled_from([STANDARD, KOO, (0.01,)]), st.floats(0, 2e5))
def test_the_next_reading_is_ahead_and_on_the_schedule(schedule, last_hours):
    due = next_due_hours(schedule, last_hours)
    assert due > last_hours
    assert times(schedule, due)[-1] == due
