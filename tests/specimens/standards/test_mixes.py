import pytest
from hypothesis import given
from hypothesis import strategies as st

from specimens.standards.mixes import Basis, Component, MixError, mass_fractions


def whole(name, pct):
    return Component(name, pct, Basis.PCT_WHOLE)


def rest(name, pct):
    return Component(name, pct, Basis.PCT_REST)


def of(name, pct, *others):
    return Component(name, pct, Basis.PCT_OF, others)


def batch_sheet(mix, mass):
    return {name: mass * share for name, share in mass_fractions(mix).items()}


def test_shares_of_the_whole_and_of_the_rest():
    sheet = batch_sheet([whole("cement", 40), rest("rubber", 30), rest("sand", 70)], 10)
    assert sheet == pytest.approx({"cement": 4.0, "rubber": 1.8, "sand": 4.2})


def test_a_filler_as_a_share_of_the_resin():
    mix = [Component("A", 100), Component("B", 45), of("granite", 30, "A", "B")]
    assert batch_sheet(mix, 188.5) == pytest.approx({"A": 100, "B": 45, "granite": 43.5})
    assert mass_fractions(mix)["granite"] == pytest.approx(0.231, abs=5e-4)


def test_a_share_of_the_whole_beside_weighed_amounts():
    mix = [Component("cement", 300, Basis.KG_M3), of("water", 50, "cement"), whole("fibre", 10)]
    assert batch_sheet(mix, 500) == pytest.approx({"cement": 300, "water": 150, "fibre": 50})


def test_rounded_thirds_are_the_whole():
    assert batch_sheet([whole(name, 33.3) for name in "abc"], 3) == pytest.approx(dict.fromkeys("abc", 1))


@pytest.mark.parametrize(
    ("mix", "words"),
    [
        ([], "at least one"),
        ([Component("a", 0)], "zero"),
        ([Component("a", float("nan"))], "must be a number"),
        ([Component("a", 1), Component("a", 2)], "more than once"),
        ([whole("a", 40), whole("b", 50)], "90 % of the whole"),
        ([whole("a", 40), rest("b", 30)], "rest add up to 30 %"),
        ([whole("a", 120), rest("b", 100)], "leave nothing"),
        ([whole("a", 100), Component("b", 5)], "leave nothing"),
        ([Component("a", 1), Component("b", 1, Basis.KG_M3)], "cannot be compared"),
        ([Component("a", 1), rest("b", 100)], "no rest"),
        ([Component("a", 1), of("b", 5)], "which components"),
        ([Component("a", 1), of("b", 5, "c")], "c, which is not in this mix"),
        ([Component("a", 1), of("b", 5, "c"), of("c", 5, "b")], "circle"),
    ],
)
def test_a_recipe_that_cannot_hold_says_why(mix, words):
    with pytest.raises(MixError, match=words):
        mass_fractions(mix)


@given(st.floats(1, 50), st.floats(0, 90), st.floats(0, 100), st.floats(0, 10))
def test_every_stated_percentage_holds_in_the_result(cement, water, rubber, admixture):
    mix = [whole("cement", cement), of("water", water, "cement"), of("admixture", admixture, "sand")]
    pct = batch_sheet([*mix, rest("rubber", rubber), rest("sand", 100 - rubber)], 100)
    assert sum(pct.values()) == pytest.approx(100)
    assert pct["cement"] == pytest.approx(cement)
    assert 100 * pct["water"] == pytest.approx(water * pct["cement"], abs=1e-6)
    assert 100 * pct["admixture"] == pytest.approx(admixture * pct["sand"], abs=1e-6)
    assert 100 * pct["rubber"] == pytest.approx(rubber * (pct["rubber"] + pct["sand"]), abs=1e-6)
