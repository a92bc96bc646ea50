import pytest
from hypothesis import given
from hypothesis import strategies as st

from specimens.tables.errors import Ambiguous, TableError
from specimens.tables.numbers import parse_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3,21", 3.21), (" 3.21 ", 3.21), ("0.00", 0), ("0,026", 0.026), ("1.234", 1.234), (",5", 0.5),
        ("−1,5", -1.5), ("6.89e-005", 6.89e-5), ("1,234.5", 1234.5), ("1.234,5", 1234.5),
        ("1\u00a0234,5", 1234.5), ("1'234", 1234), ("1.234.567", 1234567), ("１２．５", 12.5),
    ],
)  # fmt: skip
def test_a_number_as_people_type_it(text, value):
    assert parse_number(text) == value


@pytest.mark.parametrize(
    "text", ["1,2,3", "NaN", "inf", "1e999", "", "1_0", "5²", "1 2", "0x10", "1.2.3", "-"]
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(TableError, match="number"):
        parse_number(text)


def test_a_comma_before_three_digits_needs_the_decimal_mark():
    with pytest.raises(Ambiguous, match=r"1\.234.*1234"):
        parse_number("1,234")
    assert parse_number("1,234", "comma") == parse_number("1.234", "point") == 1.234
    assert parse_number("1,234", "point") == parse_number("1.234", "comma") == 1234


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_any_number_comes_back_with_either_mark(value):
    assert parse_number(repr(value)) == parse_number(repr(value).replace(".", ","), "comma") == value
