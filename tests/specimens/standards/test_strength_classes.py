from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from specimens.standards.strength_classes import parse


@pytest.mark.parametrize(
    ("typed", "written", "cylinder_mpa", "cube_mpa", "age_days"),
    [
        ("c 30 / 37", "C30/37", 30, 37, 28),
        ("LC25/28 at 28 days", "LC25/28", 25, 28, 28),
        ("C100/115@56", "C100/115 at 56 d", 100, 115, 56),
        ("fc' = 27.5", "f′c 27.5 MPa", 27.5, None, 28),
        ("4000 psi", "f′c 4000 psi", 27.6, None, 28),
    ],
)
def test_a_class_is_read_as_people_write_it(typed, written, cylinder_mpa, cube_mpa, age_days):
    read = parse(typed)
    assert (str(read), read.cylinder_mpa, read.cube_mpa) == (written, cylinder_mpa, cube_mpa)
    assert read.age_days == age_days


@pytest.mark.parametrize(
    "typed", ["30", "C30", "C37/30", "C30/73", "f'c 4000", "30 psi", "C0/0", "C30/37 at 0"]
)
def test_what_could_be_misread_is_refused(typed):
    with pytest.raises(ValueError, match=r"class|ordered"):
        parse(typed)


@given(
    st.from_regex(
        r"(L?C[1-3]0/[1-3][1-7]|fc[1-9]\d(\.\d\d?)?|[1-9]\d{3,4}(\.\d\d)?psi)(@\d\d?)?", fullmatch=True
    )
)
def test_a_stored_class_reads_back_the_same(typed):
    read = None
    with suppress(ValueError):
        read = parse(typed)
    assert read is None or parse(str(read)) == read
