"""Which results count for a project's conformity, asked as a program would."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from specimens.breaking.figures import figures_of
from specimens.breaking.sample_strengths import strengths_of
from specimens.models.mixes import MixDesign
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records, results, sets
from tests.specimens.breaking.cases import crush, save
from tests.specimens.breaking.deliveries import CYLINDER, deliver, deliver_run, specimens_of


@pytest.fixture
def ask(api, technician, project):
    def ask(rule="en206-initial", **period):
        answer = api(technician).get(f"/api/v1/projects/{project.pk}/conformity/", {"rule": rule, **period})
        return answer.json()["results"]

    return ask


@pytest.fixture
def sound(project):
    return deliver_run(project, [45, 45, 45])


def brief(found):
    return [(one["count"], one["mean"], one["verdict"]) for one in found]


def day(sample):
    return timezone.localdate(sample.cast_at)


def void(user, specimen):
    results.void(user=user, result=specimen.results.live().get(), reason="Dropped")


def test_six_cubes_under_each_rule(ask, project):
    made = deliver_run(project, [44.0, 43.5, 42.0, 39.5, 41.0, 34.0])
    assert brief(ask()) == [(6, 40.7, "fails")]
    assert (
        ask()[0]["reasons"][0] == f"The mean of {made[2]} to {made[4]} is 40.8 and must be at least 41 MPa."
    )
    assert brief(ask(until=day(made[3]))) == [(4, 42.3, "passes")]
    assert brief(ask(since=day(made[4]))) == [(2, 37.5, None)]
    assert brief(ask("en206-identity")) == brief(ask("aci318")) == [(6, 40.7, "passes")]
    assert brief(ask("en206-continuous")) == [(6, 40.7, None)]
    assert ask(since=day(made[5]) + timedelta(1)) == []


def test_a_result_is_the_mean_of_a_sample_at_the_age_of_its_class(ask, project):
    deliver(project, 90, 20, 40, 47, ages=[7, 28, 28])
    deliver(project, 89, 30, 50, ages=[28, 56], strength_class="C30/37 at 56 d")
    deliver(project, 88, 10, strength_class="")
    early = deliver(project, 87, 10, ages=[7])
    found = ask()
    assert sorted(brief(found)) == [(1, 43.5, None), (1, 50, None)]
    notes = " ".join(note for one in found for note in one["notes"])
    assert f"{early} is left out" in notes
    assert "The range is 16 %" in notes


def test_the_newest_samples_are_awaited_only_in_a_period_with_an_end(ask, project, sound):
    young = deliver(project, 10, 25, None, ages=[7, 28])
    assert (brief(ask()), ask()[0]["to_come"]) == ([(3, 45, "passes")], 1)
    [closed] = ask(until=day(young))
    assert (closed["verdict"], closed["reasons"]) == (None, [f"{young}: Results still to come: 1."])


@pytest.mark.parametrize(("days_ago", "strengths"), [(40, [None]), (95, [None]), (40, [50, None])])
def test_a_sample_without_its_result_withholds_a_pass(ask, project, sound, days_ago, strengths):
    deliver(project, days_ago, *strengths)
    [found] = ask()
    assert (found["count"], found["verdict"]) == (3, None)
    assert "still to come: 1" in found["reasons"][0]


def test_a_stubby_core_is_no_evidence(ask, project, sound):
    deliver(project, 40, 50, size={"diameter_mm": 100, "thickness_mm": 100})
    [found] = ask()
    assert found["verdict"] is None
    assert "neither a cube nor a cylinder" in found["reasons"][0]


@pytest.mark.parametrize(
    ("mpa", "tested_days", "verdict", "at_28_days"),
    [
        (45, 30, "passes", "44.4 to 45.0"),
        (33.5, 30, "passes", "33.1 to 33.5"),
        (33.3, 30, None, "32.9 to 33.3"),
        (32.9, 30, "fails", "32.5 to 32.9"),
        (33, 26, "passes", "33.0 to 33.5"),
        (32.9, 26, None, "32.9 to 33.4"),
        (20, 21, "fails", "20.0 to 21.2"),
    ],
)
def test_a_cube_that_missed_its_age_counts_within_bounds(
    ask, project, sound, mpa, tested_days, verdict, at_28_days
):
    deliver(project, 40, 47)
    deliver(project, 39, mpa, tested_days=tested_days)
    [found] = ask()
    assert (found["count"], found["verdict"]) == (5, verdict)
    assert f"count as {at_28_days} at 28 d." in " ".join(found["notes"])


def test_a_void_excuses_a_cube_but_not_a_whole_sample(ask, project, manager, sound):
    weak, strong = specimens_of(deliver(project, 40, 10, 45))
    assert ask()[0]["verdict"] == "fails"
    void(manager, weak)
    assert (brief(ask()), ask()[0]["notes"][0]) == ([(4, 45, "passes")], f"{weak} is void: Dropped")
    void(manager, strong)
    assert brief(ask()) == [(3, 45, None)]
    for one in (weak, strong):
        records.delete(user=manager, record=one.planned_tests.get(), reason="Lost")
    assert ask()[0]["verdict"] == "passes"
    assert "is left out" in " ".join(ask()[0]["notes"])


def test_a_late_entry_takes_its_place_in_the_order_of_sampling(ask, project):
    for days_ago, mpa in [(90, 50), (88, 39), (86, 39), (84, 50), (82, 50)]:
        deliver(project, days_ago, mpa)
    late = deliver(project, 81, 39)
    assert ask()[0]["verdict"] == "passes"
    late.sampled_at = late.cast_at - timedelta(6)
    save(late)
    assert ask()[0]["verdict"] == "fails"


def test_cubes_and_cylinders_are_judged_apart_each_against_its_own_strength(ask, project):
    deliver_run(project, [36, 36, 36])
    deliver_run(project, [36, 36, 36], size=CYLINDER)
    deliver(project, 50, 60, strength_class="f'c 30 MPa")
    found = [(one["strength_class"], one["shape"], one["fck"], one["verdict"]) for one in ask()]
    assert found == [
        ("C30/37", "cubes", 37, "fails"),
        ("C30/37", "cylinders", 30, "passes"),
        ("f′c 30 MPa", "cubes", None, None),
    ]


def test_revisions_are_one_concrete_and_other_mixes_and_simulations_are_not(ask, project, other_project):
    [first, _] = deliver_run(project, [39, 39])
    revised = save(MixDesign(project=project, name=first.mix.name, revision=2, original=first.mix))
    deliver(project, 80, 39, mix=revised)
    deliver(project, 89, 60, mix=first.mix, simulated=True)
    deliver(project, 89, 70, mix=save(MixDesign(project=project, name="Wall mix")))
    deliver(other_project, 89, 80)
    assert brief(ask()) == [(3, 39, "fails"), (1, 60, None), (1, 70, None)]
    assert ask()[0]["notes"][0] == "Revisions 1, 2 of the mix count as one concrete."


def test_sigma_comes_from_before_the_period_and_past_results_feed_only_that(ask, project, manager):
    made = deliver_run(project, [38.5, 44.5, 41.5] * 5)
    period = {"since": day(made[0]), "until": day(made[-1])}
    assert "0 of the 35" in ask("en206-continuous", **period)[0]["reasons"][0]
    deliver(project, 100, 41)
    entries = []
    for mpa in [47, 41] * 17:
        past = Specimen()
        sets.register(
            user=manager, specimen_set=SpecimenSet(project=project, mix=made[0].mix), specimens=[past]
        )
        as_reported = {"reported_property": "compressive_strength", "source": "Old book"}
        entries.append(
            results.ResultEntry(past, "compression", None, {"value": mpa, "age_days": 28}, **as_reported)
        )
    results.record(user=manager, entries=entries)
    [found] = ask("en206-continuous", **period)
    assert (found["count"], found["sigma"], found["verdict"]) == (15, 3.04, "passes")
    assert "Past results among those that give σ: 34." in found["notes"]


def test_a_sample_has_a_result_exactly_when_its_set_has_one_and_the_same(project, manager):
    chance = random.Random(5)
    for n in range(12):
        strengths = [chance.choice([None, *[chance.uniform(30, 50)] * 4]) for _ in range(2)]
        for cube in specimens_of(deliver(project, 90 - n, *strengths)):
            if cube.results.exists() and chance.random() < 0.3:
                void(manager, cube)
                if chance.random() < 0.5:
                    crush(manager, cube, 400, tested_at=cube.set.cast_at + timedelta(28))
    found = strengths_of(project.samples.all(), 28)
    for figures in figures_of(list(project.sets.all())):
        expected = float(figures.cells[1]) if figures.values and not figures.missing else None
        assert found[figures.set.sample_id]["cubes"].mpa == expected
    assert {by_shape["cubes"].mpa is None for by_shape in found.values()} == {True, False}


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ({"rule": "en206"}, "rule"),
        ({"since": "soon"}, "since"),
        ({"until": "9999-12-31"}, "until"),
        ({"since": "2026-02-01", "until": "2026-01-01"}, "until"),
        ({"from": "2026-02-01"}, "from"),
    ],
)
def test_a_bad_question_is_refused_by_name(api, technician, project, query, named):
    answer = api(technician).get(f"/api/v1/projects/{project.pk}/conformity/", query)
    assert answer.status_code == 400
    assert named in answer.text
