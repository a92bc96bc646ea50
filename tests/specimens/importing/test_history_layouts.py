"""Tables of past results in the shapes that labs keep them."""

import pytest

from specimens.models.mixes import MixDesign
from specimens.models.results import Measurement
from specimens.tables.creep import parse_readings
from specimens.tables.options import Options
from specimens.tables.reader import read_table
from tests.specimens.importing.bringing import counts, imported, previewed

GIVEN = {"project": "P1", "property": "compressive_strength"}
RECIPE = "Mix,Cement (kg/m3),Water (kg/m3)"
BY_AGE = f"{RECIPE},Age,Strength (MPa)\n"

pytestmark = pytest.mark.usefixtures("project")


def measured(*fields):
    return list(Measurement.objects.order_by("pk").values_list(*fields, "nominal_age_days", "value"))


def test_a_recipe_may_stand_only_in_the_first_row_of_its_mix(manager):
    imported(manager, "history", BY_AGE + "A,300,180,7,20\n,,,28,30\nB,350,180,7,25\nB,,,28,35\n", **GIVEN)

    assert measured("result__specimen__set__mix__name") == [
        *(("A", 7, 20), ("A", 28, 30), ("B", 7, 25), ("B", 28, 35))
    ]
    assert MixDesign.objects.count() == 2


def test_a_row_does_not_continue_a_mix_across_a_bad_row(manager):
    table = BY_AGE + "A,300,180,7,20\nB,#REF!,180,7,25\n,,,28,35\nC,400,180,7,30\n"
    assert counts(previewed(manager, "history", table, **GIVEN))["new"] == 2


def test_a_bare_age_below_one_in_hours_is_not_taken_for_hours(manager):
    preview = previewed(manager, "history", BY_AGE + "A,300,180,16 h,8\nA,300,180,28,30\n", **GIVEN).preview
    assert "needs a unit" in str(preview)


def test_a_specified_strength_and_a_unit_weight_are_not_strengths_or_ingredients(manager):
    header = f"{RECIPE},Unit Wt (kg/m3),f'c (MPa),28 Day (kg/cm2),1 yr (kg/cm2),Rt 28j (MPa)\n"
    imported(manager, "history", header + "A,300,180,2300,25,300,400,3\n", **GIVEN)

    assert measured("property__key") == [
        ("density", None, 2300),
        ("compressive_strength", 28, pytest.approx(29.41995)),
        ("compressive_strength", 365, pytest.approx(39.2266)),
        ("tensile_strength", 28, 3),
    ]


@pytest.mark.parametrize(("header", "cell"), [("w/c", "0.6"), ("Cast on", "2020-01-01")])
def test_a_sheet_that_gains_a_column_does_not_bring_its_values_again(manager, header, cell):
    imported(manager, "history", BY_AGE + "A,300,180,28,30\n", **GIVEN)
    wider = f"{RECIPE},{header},Age,Strength (MPa)\nA,300,180,{cell},28,30\n"
    assert counts(previewed(manager, "history", wider, **GIVEN)) == {"conflict": 1}


@pytest.mark.parametrize(
    ("numbers", "ages"),
    [((2, 7, 28), [2, 7, 28]), ((1, 2, 3, 4, 5, 6, 7), [None] * 7)],
    ids=["ages", "cubes"],
)
def test_bare_numbers_in_headers_are_all_ages_or_all_replicates(manager, numbers, ages):
    header = "".join(f",Strength {number} (MPa)" for number in numbers)
    imported(manager, "history", f"{RECIPE}{header}\nA,300,180{',30' * len(numbers)}\n", **GIVEN)
    assert [age for age, _ in measured()] == ages


@pytest.mark.parametrize(("header", "cells"), [("Test", ("compression", "flexure")), ("Age unit", "hd")])
def test_a_column_that_changes_the_meaning_of_each_row_is_no_condition(manager, header, cells):
    rows = "".join(f"{mix},300,180,{cell},24,8\n" for mix in "AB" for cell in cells)
    record = previewed(manager, "history", f"{RECIPE},{header},Age,Strength (MPa)\n{rows}", **GIVEN)
    assert "different properties or units" in str(record.preview)


def test_a_workbooks_helper_columns_make_no_specimens():
    table = read_table(
        b"Days,Hours,log t,X1,X2,Std dev\n1,24,0,0.4,0.5,0.1\n10,240,1,0.5,0.6,0.1\n", Options()
    )
    assert set(parse_readings(table)["specimen"]) == {"X1", "X2"}
