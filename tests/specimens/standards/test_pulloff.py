import pytest

from specimens.standards.pulloff import Pull, Rules


def test_a_substrate_failure_is_a_lower_bound_and_a_glue_failure_is_void():
    pull = Pull(4910, substrate_pct=100)
    assert pull.mpa == pytest.approx(2.5, abs=0.001)
    assert pull.is_lower_bound
    assert not pull.glue_failed(Rules())
    assert Pull(2100, glue_pct=30, coating_pct=70).glue_failed(Rules())


def test_a_slow_pull_is_flagged():
    assert Pull(5000, coating_pct=100, rate_mpa_s=0.06).flags(Rules()) == []
    assert Pull(5000, coating_pct=100, rate_mpa_s=0.02).flags(Rules()) == [
        "Loaded at 0.02 MPa/s, outside 0.05 ± 0.01.",
        "The pull took 127 s, more than 100 s.",
    ]


def test_failure_modes_share_the_whole_area():
    assert Pull(5000, substrate_pct=30, coating_pct=70).mode == "coating"
    with pytest.raises(ValueError, match="add up to 80 %"):
        Pull(5000, substrate_pct=80)
