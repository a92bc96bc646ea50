from dataclasses import replace

import numpy as np
import pytest

from specimens.standards import declaration, findley, schedules
from specimens.standards.replicates import Replicate, mean_curve


def annex_b(hours, scale=1.0):
    return 0.22 + scale * 0.03381 * np.asarray(hours) ** 0.18591


def until(days):
    return np.array(schedules.times(schedules.STANDARD, 24 * days))


def three(*hours):
    return [
        Replicate(name, t, annex_b(t, scale), 0.22, 50)
        for name, t, scale in zip("ABC", hours, (0.9, 1, 1.1), strict=True)
    ]


def test_replicates_read_together_are_averaged_at_their_true_times():
    hours = until(122)
    hours[hours == 18 * 24] = 20 * 24
    mean = mean_curve(three(hours, hours * 1.0001, np.append(hours, 3000)))
    assert not mean.interpolated
    assert mean.hours == pytest.approx(hours, rel=1e-3)
    assert (mean.fit.m, mean.fit.b) == pytest.approx((0.03381, 0.18591), rel=1e-4)
    assert mean.notes == ("The mean ends on day 122, with the last reading of A.",)


@pytest.mark.parametrize(
    "hours", [[np.arange(1, 122 * 24.0)] * 3, [until(122), until(122)[2:] + 5, np.arange(20, 3100, 70.0)]]
)
def test_loggers_and_different_times_are_interpolated_to_the_schedule(hours):
    mean = mean_curve(three(*hours))
    assert mean.interpolated
    assert mean.fit.points == 13
    assert (mean.fit.m, mean.fit.b) == pytest.approx((0.03381, 0.18591), rel=2e-3)
    assert mean.fit.reasons(10) == []


def test_interpolation_does_not_make_two_readings_a_valid_test():
    mean = mean_curve(three(until(122), until(122), np.array([168, 2928])))
    assert mean.fit.reasons(10) == ["C has only 2 readings to fit; it needs 5."]


def test_a_collapsed_specimen_leaves_the_whole_mean_visibly():
    a, b, c = three(until(122), until(122), until(32))
    mean = mean_curve([a, b, replace(c, collapsed=True)])
    assert mean.deformation_mm == pytest.approx(annex_b(until(122), 0.95))
    assert (mean.used, mean.left_out) == (("A", "B"), ("C",))
    assert mean.notes[0] == "C is left out of the whole mean: it collapsed."
    assert "2 of the 3" in mean.notes[1]


def test_a_set_with_nothing_to_average_has_no_fit():
    mean = mean_curve([Replicate("A", [], [], 0.2), Replicate("B", [200], [1], None)])
    assert mean.left_out == ("A", "B")
    assert mean.fit.b is None
    assert mean_curve(three(np.array([1.0]), np.array([2.0]), np.array([300.0]))).fit.b is None


def fit_at(day, thickness_mm=50):
    hours = np.append(until(day - 1), 24 * day)
    return findley.fit(hours, annex_b(hours), 0.22, thickness_mm=thickness_mm)


def test_at_day_130_ten_years_is_offered_with_the_day_for_25():
    assert declaration.declare(fit_at(130), 100).years == 10
    assert declaration.declare(fit_at(130), 100, years=25) is None
    assert declaration.next_horizon(fit_at(130)) == (25, 304)
    assert declaration.next_horizon(fit_at(608)) is None


def test_at_day_304_the_levels_are_rounded_up():
    declared = declaration.declare(fit_at(304), 100)
    assert (declared.total_pct, declared.creep_pct) == pytest.approx((1.11, 0.67), abs=0.005)
    assert declared.code == "CC(1,5/1/25)100"
    assert declaration.Declaration(0.1 * 15, 0.51, 10, 11.114).code == "CC(1,5/1/10)11,1"


def test_nothing_is_declared_too_early_or_without_a_thickness():
    assert declaration.declare(fit_at(100), 100) is None
    assert declaration.declare(fit_at(304, thickness_mm=None), 100) is None
