import pytest
from hypothesis import given
from hypothesis import strategies as st

from specimens.collation import fold, in_order, sort_key


@pytest.mark.parametrize(
    "ordered",
    [
        ["S-1", "s-2", "S-02a", "S-10", "S-10-1", "S-10-2", "S-10-10", "S-100"],
        ["A", "A1", "A 1", "A-1", "AA"],
        ["Aachen", "Ägypten", "Lodz", "Łódź", "Lublin", "Ørsted", "Oslo", "Zürich"],
        ["w/c 0.4", "w/c 0.45", "w/c 0.5", "w/c 1"],
    ],
)
def test_text_is_ordered_as_people_count_and_spell(ordered):
    assert in_order(reversed(ordered)) == ordered


def test_only_capitals_spacing_and_encoding_make_no_difference():
    assert sort_key("ŁÓDŹ  1") == sort_key("łódź\xa01") == sort_key("Ło\u0301dz\u0301 1")
    assert len(set(map(sort_key, ["Łódź 1", "Lodz 1", "Łódź 01", "Łódź1", "Łódź ¹"]))) == 5


@given(st.text(), st.text())
def test_a_key_can_be_stored_and_tells_texts_apart_as_folding_does(one, other):
    assert "\0" not in sort_key(one)
    assert (sort_key(one) == sort_key(other)) == (fold(one) == fold(other))


@given(st.integers(0, 10**20), st.integers(0, 10**20))
def test_numbers_within_a_code_are_ordered_by_value(one, other):
    assert (sort_key(f"P-{one}-a") < sort_key(f"p-{other}-A")) == (one < other)
