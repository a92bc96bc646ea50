import numpy as np
import pandas as pd
import pytest

from predictions.science.mixes.likeness import STRAY, Difference, Likeness
from predictions.science.mixes.recipes import add_up_to_a_recipe

CONCRETE = {"cement": 330, "water": 180, "sand": 800, "gravel": 1000}
MORTAR = {"cement": 450, "water": 225, "sand": 1350}
RESIN = {"resin": 100, "hardener": 45}
PARTS = [*CONCRETE, *RESIN, "recycled"]


def table(*recipes):
    return pd.DataFrame(recipes).reindex(columns=PARTS).fillna(0)


def fitted(inputs):
    return Likeness().fit(inputs, np.arange(len(inputs)), {name: name for name in PARTS})


def test_mortars_are_a_kind_in_the_concretes_pool_and_resins_are_apart():
    likeness = fitted(table(*[CONCRETE, MORTAR, RESIN] * 3))
    concrete, mortar, resin = likeness.groups_[:3]
    assert len({concrete, mortar, resin}) == 3
    assert likeness.group_pools_[concrete] == likeness.group_pools_[mortar] != likeness.group_pools_[resin]


def test_a_gradual_replacement_is_one_kind():
    series = [CONCRETE | {"gravel": 1000 - kg, "recycled": kg} for kg in range(0, 1001, 250)]
    assert fitted(table(*series)).groups_.tolist() == [0] * 5


def test_only_a_large_series_with_its_own_conditions_is_a_group():
    inputs = table(*[CONCRETE] * 55).assign(temperature=[20] * 20 + [None] * 35, slump=[None] * 50 + [80] * 5)
    assert fitted(inputs).groups_.tolist() == [1] * 20 + [0] * 35


def test_without_three_like_mixes_all_are_learned_and_others_still_refused():
    likeness = fitted(table(CONCRETE, CONCRETE, MORTAR))
    assert likeness.groups_.tolist() == [0, 0, 0]
    assert likeness.match(table(RESIN))[1][0].holds == ["hardener", "resin"]


def test_an_empty_cell_does_not_make_a_mix_unlike():
    rows = table(CONCRETE, MORTAR).assign(gravel=[None, 0])
    assert fitted(table(*[CONCRETE] * 3)).match(rows)[1] == [None, Difference([], ["gravel"])]


@pytest.mark.parametrize("seed", range(10))
def test_a_mix_that_was_learned_from_is_matched_with_its_own_group(seed):
    random = np.random.default_rng(seed)
    inputs = pd.DataFrame(random.uniform(1, 9, (30, 7)) ** 2 * (random.random((30, 7)) < 0.4), columns=PARTS)
    likeness = fitted(inputs)
    learned = likeness.groups_ != STRAY
    groups, differences = likeness.match(inputs[learned])
    assert groups.tolist() == likeness.groups_[learned].tolist()
    assert not any(differences)
    assert np.bincount(groups).min() >= 3


def test_doses_alone_are_no_recipe():
    assert add_up_to_a_recipe(table(CONCRETE, CONCRETE, MORTAR))
    assert not add_up_to_a_recipe(pd.DataFrame({"filler": [0, 10, 20, 30]}))
