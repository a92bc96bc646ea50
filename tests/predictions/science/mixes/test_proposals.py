import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from predictions.science.mixes.mix_space import MixSpace, Ratio
from predictions.science.mixes.predictor import MixPredictor
from predictions.science.mixes.proposals import Objective, Target, propose, rank
from tests.predictions.science.mixes.simulated_mixes import simulated

BOUNDS = {"cement": (30, 50), "rubber": (0, 30), "sand": (25, 60)}
STRONG = [Target("strength", at_least=10)]


def at_28_days(mixes):
    return mixes.assign(age_days=28, curing="dry", dye=0.5)


@pytest.fixture(scope="module")
def models():
    inputs, strength, mixes = simulated(40)
    energy = 40 - inputs.rubber + np.random.default_rng(0).normal(0, 0.5, len(inputs))
    return {
        "strength": MixPredictor(trees=10).fit(inputs, strength, mixes),
        "energy": MixPredictor(trees=10).fit(inputs, energy, mixes),
    }


@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), min_size=1, max_size=6), st.floats(0, 1))
def test_drawn_mixes_keep_their_bounds_and_their_total(ranges, share):
    low, room = np.array(ranges).T
    total = round(low.sum() + share * room.sum(), 1)
    space = MixSpace(dict(enumerate(zip(low, low + room, strict=True))), total, 0.1)
    mixes = space.amounts(space.sample(20)).to_numpy()
    assert ((low <= mixes) & (mixes <= low + room)).all()
    assert mixes.sum(axis=1) == pytest.approx(total)


def test_drawn_mixes_are_spread_evenly():
    space = MixSpace(dict.fromkeys("abc", (0, 100)), 100, 0.1)
    # A quarter of a triangle lies more than halfway to any one corner.
    assert (space.amounts(space.sample(2000)) > 50).mean().tolist() == pytest.approx([0.25] * 3, abs=0.03)


@pytest.mark.parametrize(("low", "high", "rounding"), [(0.3, 0.3, 0.004), (0.1, 0.12, 1e-9)])
def test_a_ratio_is_held(models, low, high, rounding):
    ratios = [Ratio("rubber", ["cement"], low, high)]
    found = propose(models, BOUNDS, STRONG, Objective("energy"), ratios=ratios, to_inputs=at_28_days)
    mixes = pd.DataFrame([one["mix"] for one in found])
    assert len(mixes) > 1
    assert (mixes.rubber / mixes.cement).between(low - rounding, high + rounding).all()
    assert mixes.sum(axis=1).to_numpy() == pytest.approx(100)


def test_ratios_that_no_mix_holds_are_refused():
    with pytest.raises(ValueError, match="No mix within these bounds holds the ratios"):
        MixSpace(BOUNDS, 100, 0.1, [Ratio("sand", ["cement", "rubber"], 2, 3)])


def test_least_of_a_predicted_property(models):
    found = propose(models, BOUNDS, STRONG, Objective("energy", incumbent=30), to_inputs=at_28_days)
    mixes = pd.DataFrame([one["mix"] for one in json.loads(json.dumps(found))])
    assert len(mixes.drop_duplicates()) == 5
    assert mixes.sum(axis=1).to_numpy() == pytest.approx(100)
    # The law allows 18% of rubber at most, and only with all the cement.
    assert mixes.cement[0] > 47
    assert 14 < mixes.rubber[0] < 19
    assert found[0]["chance"] == found[0]["properties"]["strength"]["chance"] > 0.5
    assert found[0]["objective"] == pytest.approx(found[0]["properties"]["energy"]["prediction"])


@pytest.mark.parametrize("incumbent", [None, 1], ids=["first", "unbeatable"])
def test_lowest_cost_without_a_total(models, incumbent):
    prices = Objective({"cement": 3, "rubber": 1}, incumbent=incumbent)
    bounds = {"cement": (30, 50), "rubber": (10, 30)}
    best = propose(models, bounds, STRONG, prices, total=None, to_inputs=at_28_days)[0]
    assert best["objective"] == pytest.approx(3 * best["mix"]["cement"] + best["mix"]["rubber"])
    assert best["mix"]["cement"] < 43
    assert best["chance"] > 0.7


def test_given_mixes_are_ranked_on_several_targets(models):
    candidates = at_28_days(pd.DataFrame({"cement": [48, 48, 48], "rubber": [2, 12, 28]}))
    found = rank(models, candidates, [*STRONG, Target("energy", at_most=32)])
    assert found[0]["row"] == 1
    assert found[0]["chance"] > 0.9 > 0.1 > found[1]["chance"]
    assert rank(models, candidates, [], Objective("energy", most=True))[0]["row"] == 0


@pytest.mark.parametrize(
    ("bounds", "targets", "message"),
    [
        ({"cement": (10, 20), "rubber": (0, 30)}, STRONG, "between 10 and 50, never to 100"),
        ({"cement": (50, 20)}, STRONG, "bounds of “cement”"),
        (BOUNDS, [Target("colour", 1)], "no model of “colour”"),
        (BOUNDS, [], "Give a target"),
    ],
)
def test_an_impossible_request_says_why(models, bounds, targets, message):
    with pytest.raises(ValueError, match=message):
        propose(models, bounds, targets)
