import pytest

from specimens.tables.dialect import detect_delimiter

TITLES = ["", "Lab 3, room 2, March\n", "Rate 5 mm\nGain 2\nRange 10 kN\n", "Setting 1: 5 mm\n" * 30]


@pytest.mark.parametrize("title", TITLES, ids=["none", "commas", "spaces", "long"])
@pytest.mark.parametrize(
    ("header", "row", "delimiter"),
    [
        ("a,b", "1,5", ","),
        ("a, b", "1, 5", ","),
        ("product,n", "Mix 1 of 2 trials,5", ","),
        ("a,b,note", "1.5,2,wet; cold", ","),
        ("a;b", "1,5;2,5", ";"),
        ("a;b", "1.234,5 mm;-2,5", ";"),
        ("a;note", "1,5;wet, cold", ";"),
        ("a\tb", '"1,5"\t"2,5"', "\t"),
        ("a|b", "1,5|2", "|"),
        ("a b", "1,5 2,5", " "),
        ("code,n", "EPS 100,5", ","),
        ("code;note", "A;cubes 1, 2", ";"),
        ("n|tags", "5|a;b", "|"),
        ("tags,n", "a;b,47.29", ","),
        ("a    b", "1.5  2.5", " "),
    ],
)
def test_the_delimiter_is_told_from_decimal_commas_and_punctuation(title, header, row, delimiter):
    assert detect_delimiter(f"{title}{header}\n" + f"{row}\n" * 3) == delimiter


@pytest.mark.parametrize("title", [TITLES[0], *TITLES[2:]], ids=["none", "spaces", "long"])
def test_spaces_beside_codes_and_decimal_commas(title):
    assert detect_delimiter(f"{title}code load n\nA-5 40,28 45\n") == " "


@pytest.mark.parametrize("text", ["Peak load\n1.5\n", "Load (kN)\n1,5\n2,5\n", "at\n2024-03-04 10:00\n"])
def test_one_column_is_not_split(text):
    assert detect_delimiter(text) == "\t"


def test_an_unclosed_quote_above_wide_rows_does_not_stop_detection():
    assert detect_delimiter('"a;b,c\n' + ("1;x," * 740 + "\n") * 20) in ";,"
