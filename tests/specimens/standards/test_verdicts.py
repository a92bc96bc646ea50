import pytest

from specimens.standards.rounding import half_up
from specimens.standards.verdicts import judge, summarise


def test_halves_round_up():
    assert [half_up(value) for value in (0.25, 2.35, 1.15, 2.349)] == [0.3, 2.4, 1.2, 2.3]
    assert half_up(37.25, 0.5) == 37.5


def test_a_summary():
    summary = summarise([18.5, 20, 21.5])
    assert (summary.mean, summary.deviation, summary.range_pct) == pytest.approx((20, 1.5, 15))
    assert summary.flags == ()
    assert summarise([0]).deviation is None
    assert summarise([]) is None


@pytest.mark.parametrize(
    ("values", "limits", "passed"),
    [
        ([1.95, 1.95], {"min_mean": 2}, True),
        ([1.94, 1.94], {"min_mean": 2}, False),
        ([1.95, 1.95], {"min_mean": 2, "step": None}, False),
        ([3, 1.4], {"min_mean": 2, "min_single": 1.5}, False),
        ([3, 1], {"max_mean": 2}, True),
        ([3, 1], {"max_single": 2}, False),
        ([3], {}, None),
        ([], {"min_mean": 2}, None),
    ],
)
def test_a_verdict_is_on_the_figures_as_reported(values, limits, passed):
    assert judge(values, **limits).passed is passed
