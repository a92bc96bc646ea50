import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from specimens.standards import findley
from specimens.standards.findley import HOURS_PER_YEAR, Fit, Rules, fit

HOURS = 24.0 * np.array([7, 9, 11, 14, 18, 24, 32, 42, 53, 65, 80, 100, 122])
MM = [0.31, 0.31, 0.32, 0.32, 0.32, 0.33, 0.34, 0.34, 0.35, 0.35, 0.36, 0.36, 0.37]


def test_the_sums_of_annex_b_give_its_law():
    m, b, r2 = findley.law_from_sums(3.23872, -0.86883, 7.77076, 0.27714, 1.44465)
    assert (m, b, r2) == pytest.approx((0.03381, 0.18591, 0.96908), abs=2e-5)
    assert Fit(x0_mm=0.22, m=m, b=b).at(10 * HOURS_PER_YEAR) == pytest.approx(0.50, abs=0.005)


def test_a_worked_curve_is_valid_for_ten_years_only():
    result = fit(HOURS, MM, 0.22)
    assert (result.b, result.m, result.r2) == pytest.approx((0.180444, 0.035096, 0.977896), abs=1e-6)
    assert result.at(10 * HOURS_PER_YEAR) == pytest.approx(0.4936, abs=5e-5)
    assert result.reasons(10) == []
    assert result.reasons(25) == ["A 25-year figure needs 304 days of readings; there are 122."]


def test_early_readings_and_the_order_of_readings_change_nothing():
    assert fit([*HOURS[::-1], 1, 96, 160], [*MM[::-1], 0.25, 0.9, 0.3], 0.22) == fit(HOURS, MM, 0.22)


@pytest.mark.parametrize(("first_hours", "points"), [(167, 13), (144, 12)])
def test_the_day_7_reading_may_be_a_little_early(first_hours, points):
    assert fit([first_hours, *HOURS[1:]], MM, 0.22).points == points


def test_days_needed():
    assert [findley.days_needed(years) for years in findley.HORIZON_YEARS] == [90, 122, 304, 608]
    assert fit([*HOURS[:-1], 122 * 24 - 1], MM, 0.22).reasons(10) == []
    assert fit([*HOURS[:-1], 121 * 24], MM, 0.22).reasons(10) != []


def test_a_stored_fit_keeps_the_rules_that_it_was_made_with():
    stored = json.dumps(asdict(fit(HOURS, MM, 0.22, Rules(max_extrapolation=100))))
    assert Fit(**json.loads(stored)).reasons(25) == []


@pytest.mark.parametrize(
    ("hours", "mm", "x0", "words"),
    [
        (HOURS, MM, None, "without X0"),
        ([], [], 0.2, "no fit yet"),
        (HOURS[:3], [1.00, 1.01, 1.00], 1.0, "no measurable creep"),
        (HOURS[:4], MM[:4], 0.22, "only 4 points"),
        (HOURS, MM[::-1], 0.22, "does not grow"),
        (HOURS, [0.5] * 13, 0.22, "does not grow"),
        (HOURS, 1e-4 * HOURS**1.2, 0, "never slows"),
        (HOURS, [0.3, 0.4] * 6 + [0.4], 0.22, "below 0.9"),
        ([200, 200.001], [1, 9], 0, "no fit yet"),
    ],
)
def test_poor_data_is_flagged_and_not_valid(hours, mm, x0, words):
    result = fit(hours, mm, x0)
    assert words in " ".join(result.flags)
    assert words in " ".join(result.reasons(1))


def test_a_curve_past_the_thickness_is_shown_and_not_valid():
    result = fit(HOURS, 1 + 0.1 * HOURS**0.5, 1, thickness_mm=21)
    assert result.passes_thickness_hours == pytest.approx(40_000)
    assert result.at(10 * HOURS_PER_YEAR) > 30
    assert result.reasons(1) == []
    assert result.reasons(10) == ["The curve passes the specimen's thickness of 21 mm after 4.6 years."]


def test_the_table_repeats_the_fit_and_shows_what_was_left_out():
    hours, mm = [1, 170, *HOURS], [0.25, 0.22, *MM]
    result = fit(hours, mm, 0.22)
    rows = findley.table(hours, mm, result)
    assert [row.note for row in rows if not row.used] == ["before day 7", "no creep"]
    assert result.left_out == 1
    b, log_m = np.polyfit(*zip(*[(row.log_hours, row.log_creep) for row in rows if row.used], strict=True), 1)
    assert (result.b, result.m) == pytest.approx((b, 10**log_m))


def test_x0_is_the_reading_at_a_minute_and_is_never_invented():
    assert findley.x0_from([0, 35 / 3600, 62 / 3600, 0.1], [0, 3.2, 3.24, 3.59]) == 3.24
    assert findley.x0_from([0, 0.1, 1], [0, 3.59, 3.7]) is None


@given(
    st.lists(st.tuples(st.floats(0, 1e5), st.floats(-100, 100) | st.just(np.nan)), max_size=12),
    st.none() | st.floats(-10, 10),
)
def test_any_readings_give_a_fit_that_json_can_hold(pairs, x0):
    result = fit([t for t, _ in pairs], [x for _, x in pairs], x0, thickness_mm=30)
    assert Fit(**json.loads(json.dumps(asdict(result), allow_nan=False))) == result
    assert np.isfinite(result.at([0, 50 * HOURS_PER_YEAR])).all() == (result.b is not None)
    assert result.b is not None or result.reasons(1)
