import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from specimens.standards.allowable_stress import Point, allowable, meets
from specimens.standards.ratios import ratio_of_geometric_means

points = st.lists(st.builds(Point, st.integers(10, 100), st.floats(0.1, 5)), min_size=1, max_size=6)
strains = st.lists(st.integers(50, 400).map(lambda n: n / 100), min_size=2, max_size=6, unique=True)


def test_a_curve_that_falls_stops_at_its_first_crossing_and_says_so():
    found = allowable([Point(30, 1), Point(45, 3), Point(60, 1.5)], 2)
    assert (found.stress_kpa, found.at_least) == (37.5, False)
    assert "does not rise with stress from 45.0 to 60.0 kPa" in found.reasons[0]


def test_a_set_that_is_within_the_limit_as_reported_allows_its_own_stress():
    assert allowable([Point(45, 2.004), Point(60, 3)], 2).stress_kpa == 45


@given(points, st.floats(0.5, 4), st.none() | st.integers(10, 100))
def test_the_figure_is_within_what_was_tested_and_below_every_failure(points, limit_pct, failed_kpa):
    found = allowable(points, limit_pct, failed_kpa)
    assert found == allowable(points[::-1], limit_pct, failed_kpa)
    if found.stress_kpa is None:
        assert found.reasons
        return
    assert min(points).stress_kpa <= found.stress_kpa <= max(points).stress_kpa
    assert found.stress_kpa < (failed_kpa or math.inf)
    assert all(meets(one.strain_pct, limit_pct) for one in points if one.stress_kpa < found.stress_kpa)


@given(strains, strains)
def test_the_interval_is_scipys_for_welchs_test(first, second):
    found = ratio_of_geometric_means(first, second)
    logs = ([math.log(value) for value in values] for values in (first, second))
    interval = stats.ttest_ind(*logs, equal_var=False).confidence_interval(0.9)
    assert [found.lower, found.upper] == pytest.approx([math.exp(end) for end in interval])


def test_replicates_without_scatter_give_no_interval():
    assert ratio_of_geometric_means([1.1] * 3, [2.2] * 3).lower is None
