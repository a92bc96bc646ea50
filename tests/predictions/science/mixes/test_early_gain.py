import numpy as np
import pytest

from predictions.science.mixes.early_strength import MAX_BATCHES, Batch, EarlyStrengthModel, Finished


def batches(count, seed=0):
    """Two concretes: "slow" gains 60 % after day 7, and "fast" 20 %."""
    rng = np.random.default_rng(seed)
    for number in range(count):
        concrete, early = ["slow", "fast"][number % 2], rng.uniform(20, 35)
        later = early * {"slow": 1.6, "fast": 1.2}[concrete] + rng.normal(0, 1.5)
        yield Finished(Batch(concrete, {7: early}), later)


@pytest.fixture(scope="module")
def model():
    return EarlyStrengthModel(list(batches(80)))


def test_each_concrete_gains_as_it_did_before_and_the_band_holds(model):
    pairs = [(model.estimate(one.batch), one.strength) for one in batches(100, seed=1)]
    assert np.mean([abs(found.median - measured) for found, measured in pairs]) < 2
    assert np.mean([found.band[0] < measured < found.band[1] for found, measured in pairs]) >= 0.8


@pytest.mark.parametrize("strengths", [{7: 2}, {7: 120}, {1: 8}, {21: 30}, {1: 0, 3: 12}, {3: 40, 7: 20}])
def test_a_batch_beyond_the_history_stays_near_the_standards_curve(model, strengths):
    batch = Batch("new", strengths)
    found = model.estimate(batch)
    assert 0.8 < found.median / batch.by_en1992 < 1.3
    assert 0 < found.band[0] < found.median < found.band[1]
    assert found.chance(found.band[0], found.band[1]) == pytest.approx(0.9)


def test_a_slipped_decimal_point_is_not_learned(model):
    slips = [Finished(Batch("slow", {7: 25}), 400), Finished(Batch("slow", {7: 250}), 40)]
    batch = Batch("slow", {7: 25})
    found = EarlyStrengthModel([*slips, *batches(80)]).estimate(batch)
    assert found.band == pytest.approx(model.estimate(batch).band, rel=0.02)


def test_a_rare_concrete_keeps_its_place_in_a_long_history():
    rare = Finished(Batch("rare", {7: 25}), 30)
    history = EarlyStrengthModel([*batches(2 * MAX_BATCHES), rare]).history
    assert len(history) == MAX_BATCHES
    assert rare in history


@pytest.mark.parametrize("slag", [0.0, 0.1])
def test_a_recipe_counts_only_if_its_ingredients_are_known(slag):
    history = [
        Finished(Batch(n, {7: 20 + n}, {"cement": 0.1 + n / 100, "slag": 0.0}), 30 + n) for n in range(6)
    ]
    found = EarlyStrengthModel(history).estimate(Batch("new", {7: 22}, {"cement": 0.12, "slag": slag}))
    assert found.uses_recipe == (not slag)
