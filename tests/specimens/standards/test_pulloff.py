import pytest

from specimens.standards.pulloff import Pull, evaluate


def test_a_glue_failure_is_void_and_one_low_pull_fails_the_field():
    pulls = [Pull(force, substrate_pct=100) for force in (4910, 5300, 2750, 5100, 4710)]
    result = evaluate([*pulls, Pull(2100, glue_pct=100)], 2.0, 1.5)
    assert result.valid == (True,) * 5 + (False,)
    assert (result.summary.mean, result.summary.lowest) == pytest.approx((2.3, 1.4), abs=0.05)
    assert result.verdict.passed is False
    assert result.verdict.reasons == ("The lowest result is 1.4 and must be at least 1.5 MPa.",)
    assert result.lower_bound
    assert "Pull 6 is void: the glue failed." in result.flags


def test_two_valid_pulls_give_no_verdict():
    result = evaluate([Pull(5000), Pull(5000), Pull(5000, voided=True)], 2.0)
    assert result.verdict.passed is None
    assert not result.lower_bound


def test_a_slow_pull_is_flagged():
    flags = evaluate([Pull(5000, rate_mpa_s=0.02), *[Pull(5000, rate_mpa_s=0.06)] * 4]).flags
    assert flags == (
        "Pull 1 was loaded at 0.02 MPa/s, outside 0.05 ± 0.01.",
        "Pull 1 took 127 s, more than 100 s.",
    )


def test_failure_modes_share_the_whole_area():
    assert Pull(5000, substrate_pct=30, coating_pct=70).mode == "coating"
    with pytest.raises(ValueError, match="add up to 80 %"):
        Pull(5000, substrate_pct=80)
