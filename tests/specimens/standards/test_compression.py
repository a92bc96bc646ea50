import pytest

from specimens.standards import compression, verdicts
from specimens.standards.compression import ASTM_C39_FACTORS
from specimens.standards.loads import circle_area_mm2
from specimens.standards.reporting import reported


def test_three_cylinders_with_a_wide_range():
    area = circle_area_mm2(50.1)
    results = [
        compression.strength(force, area, 100 / 50.1, ASTM_C39_FACTORS) for force in (11400, 11900, 9100)
    ]
    assert [reported(result.mpa, 0.1) for result in results] == ["5.8", "6.0", "4.6"]
    summary = verdicts.summarise([result.mpa for result in results])
    assert summary.flags == ("The range is 26 % of the mean, above 15 %.",)


@pytest.mark.parametrize(("ratio", "factor"), [(2, 1), (1.76, 1), (1.75, 0.98), (1.1, 0.894), (0.998, 0.87)])
def test_shape_factors(ratio, factor):
    assert compression.shape_factor(ratio) == pytest.approx(factor)


def test_only_a_method_with_factors_corrects_and_says_where_they_hold():
    assert compression.strength(50_000, 1000, 1.0).mpa == 50
    corrected = compression.strength(50_000, 1000, 1.0, ASTM_C39_FACTORS)
    assert corrected.mpa == 43.5
    assert "14 to 41 MPa" in corrected.flags[0]
    with pytest.raises(ValueError, match="at least 1"):
        compression.shape_factor(0.8)


def test_age_windows():
    assert compression.age_flag(28 * 24 + 20, 28) is None
    assert compression.age_flag(29 * 24, 28) == "Broken 24.0 h late, outside the window of 28 d ± 20 h."
    assert "early" in compression.age_flag(13 * 24, 14)


def test_the_peak_of_a_load_curve_has_either_sign():
    assert compression.peak_force([0.1, -5, -11.4, float("nan"), -3]) == 11.4
    with pytest.raises(ValueError, match="no rise"):
        compression.peak_force([2, 2, 2])
