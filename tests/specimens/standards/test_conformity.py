import random
import statistics

import pytest

from specimens.standards.conformity import RULES, Run, Sampled, assess, chart_sigma, running_mean
from specimens.standards.verdicts import Outcome

CUBES = (44.0, 43.5, 42.0, 39.5, 41.0, 34.0)
HISTORY = [41.0, 47.0] * 18  # σ = 3.04, so the mean of C30/37 must reach 41.5.


def samples(values):
    return [Sampled(f"S{n}", mpa, "" if mpa else "Not tested.") for n, mpa in enumerate(values, 1)]


def judged(rule, values, fck=37, **more):
    return assess(rule, Run(fck, samples(values), **more))


def test_initial_production_fails_from_the_fifth():
    assert [running_mean(samples(CUBES), n) for n in range(6)] == [None, None, 43.2, 41.7, 40.8, 38.2]
    outcomes = [judged("en206-initial", CUBES[:n]).outcome.passed for n in range(7)]
    assert outcomes == [None, None, None, True, True, False, False]
    assert (
        judged("en206-initial", CUBES).reasons[0]
        == "The mean of S3 to S5 is 40.8 and must be at least 41 MPa."
    )


@pytest.mark.parametrize(
    ("rule", "fck", "values", "passed"),
    [
        ("en206-identity", 37, CUBES, True),
        ("en206-identity", 37, [50], None),
        ("en206-identity", 37, [32.9], False),
        ("en206-identity", 37, [38] * 4, True),
        ("en206-identity", 37, [38] * 5, False),
        ("en206-identity", 37, [38] * 6 + [60] * 6, False),
        ("en206-identity", 37, [45] * 6 + [33], True),
        ("en206-identity", 37, [45] * 6 + [33, 42], False),
        ("en206-initial", 37, [33, 45, 45], True),
        ("en206-initial", 37, [40.9, 41, 41], True),  # 40.97 is reported as 41.0.
        ("en206-initial", 37, [40.8, 41, 41], False),
        ("en206-initial", 37, [45, 45, 45, None, 45], None),
        ("en206-initial", 37, [39, 39, None, 39, 50], None),
        ("en206-initial", 37, [39, 39, 39, None], False),
        ("en206-continuous", 37, [32], False),
        ("aci318", 35, [31.5, 37, 37], True),
        ("aci318", 35, [31.4, 40, 40], False),
        ("aci318", 50, [45, 53, 53], True),
        ("aci318", 50, [44.9, 60, 60], False),
        ("aci318", 30, [29.5, 30, 30], False),
    ],
)
def test_the_edges_of_each_rule(rule, fck, values, passed):
    assert judged(rule, values, fck).outcome.passed is passed


@pytest.mark.parametrize(
    ("earlier", "values", "passed", "words"),
    [
        (HISTORY, [38.5, 44.5, 41.5] * 5, True, ""),
        (HISTORY, [38.4, 44.4, 41.4] * 5, False, "is 41.4 and must be at least 41.5"),
        (HISTORY, [41, 47] * 7, None, "14 of the 15"),
        (HISTORY[:34], [41, 47] * 8, None, "34 of the 35"),
        (HISTORY, [44, 45, 46] * 5, None, "σ no longer stands"),
        (HISTORY, [40, 46, 52] * 5, None, "σ no longer stands"),
    ],
)
def test_continuous_production_takes_sigma_from_before_the_period(earlier, values, passed, words):
    found = judged("en206-continuous", values, earlier_mpa=earlier, is_period=True)
    assert found.outcome.passed is passed
    assert words in " ".join(found.reasons)


def test_without_a_period_the_latest_fifteen_are_assessed():
    found = judged("en206-continuous", [*HISTORY, *[38.4, 44.4, 41.4] * 5])
    assert found.reasons == ["The mean of S37 to S51 is 41.4 and must be at least 41.5 MPa."]
    assert found.sigma_mpa == 3.04


@pytest.mark.parametrize("rule", RULES)
def test_a_verdict_on_late_cubes_holds_whatever_they_gained(rule):
    chance, seen = random.Random(rule), set()
    for _ in range(60):
        level = chance.uniform(37, 46)
        true = [round(chance.gauss(level, 3), 1) for _ in range(16)]
        spans = [(round(mpa - chance.choice([0, 0.5]), 1), mpa) for mpa in true]
        run = [Sampled("S", high, "", (low, high)) for low, high in spans]
        seen.add(outcome := assess(rule, Run(37, run, HISTORY, is_period=True)).outcome)
        if outcome is not Outcome.NONE:
            for ends in zip(*spans, strict=True):
                assert judged(rule, ends, earlier_mpa=HISTORY, is_period=True).outcome in (
                    outcome,
                    Outcome.NONE,
                )
    assert seen >= {Outcome.PASSES, Outcome.FAILS}


def test_the_chart_takes_sigma_from_the_ranges_of_neighbours():
    assert chart_sigma(CUBES) == pytest.approx(0.886 * 13 / 5)
    chance = random.Random(1)
    drifting = [chance.gauss(45 + n / 100, 3) for n in range(3000)]
    assert chart_sigma(drifting) == pytest.approx(3, rel=0.05)
    assert statistics.stdev(drifting) > 8


@pytest.mark.parametrize("rule", RULES)
def test_losing_a_result_never_gives_a_pass(rule):
    chance, seen = random.Random(rule), set()
    for _ in range(150):
        level = chance.uniform(38, 47)
        run = samples([round(chance.gauss(level, 3), 1) for _ in range(chance.choice([3, 7, 55]))])
        before = assess(rule, Run(37, run)).outcome
        place = chance.randrange(len(run))
        run[place] = Sampled("X", None, "Lost.")
        after = assess(rule, Run(37, run)).outcome
        seen.add(before)
        assert after is not Outcome.PASSES
    assert seen >= {Outcome.PASSES, Outcome.FAILS}
