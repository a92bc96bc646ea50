"""Limits that are given once, by a class or for a project, and what a class says of one sample."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from labsys.concerns import OUT_OF_LIMIT
from labsys.reports import certifying
from specimens.breaking.sample_summaries import summaries_of
from specimens.breaking.set_verdicts import verdicts_of
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.models.project_limits import ProjectSpecification
from specimens.models.properties import Property, Specification
from specimens.models.results import Result
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import casting, results, samples
from tests.browser_forms import submit
from tests.labsys.test_exports import table
from tests.specimens.breaking.cases import crush, save, text_of

CUBE = {"length_mm": 100, "width_mm": 100, "thickness_mm": 100}
CYLINDER = {"diameter_mm": 100, "thickness_mm": 200}


def book(project, strengths, strength_class="C30/37", size=CUBE, days_late=0, **made_of):
    """`strengths` has the MPa of one specimen for each age, or None to leave it untested."""
    user = User.objects.get(username="manager")
    made_of = made_of or {"material": Material.objects.first() or Material(project=project, name="Concrete")}
    cast_at = timezone.now().replace(hour=10, microsecond=0) - timedelta(days=100)
    sample = Sample(project=project, cast_at=cast_at, strength_class=strength_class, **made_of)
    samples.book(user=user, sample=sample, plans=[casting.Plan("compression", list(strengths), size)])
    for plan in PlannedTest.objects.filter(specimen__set__sample=sample):
        if mpa := strengths[plan.age_days]:
            when = plan.due_at + timedelta(days=days_late)
            crush(user, plan.specimen, mpa * plan.specimen.area_mm2 / 1000, tested_at=when)
    return sample


def limit(model=ProjectSpecification, **values):
    return save(model(property=Property.objects.get(key="compressive_strength"), **values))


def verdicts(sample):
    sets = list(sample.sets.order_by("pk").values_list("pk", flat=True))
    return list(map(verdicts_of(sets).get, sets))


@pytest.mark.parametrize(
    ("strength_class", "size", "mpa", "days_late", "outcome"),
    [
        ("C30/37", CUBE, 37.0, 0, "Passes"),
        ("C30/37", CUBE, 36.9, 0, "No verdict"),
        ("C30/37", CUBE, 33.0, 0, "No verdict"),
        ("C30/37", CUBE, 32.9, 0, "Fails"),
        ("C30/37", CYLINDER, 30.0, 0, "Passes"),
        ("C30/37", CYLINDER, 25.9, 0, "Fails"),
        ("f'c 30", CYLINDER, 26.4, 0, "Fails"),
        ("f'c 50", CYLINDER, 45.0, 0, "No verdict"),
        ("f'c 30", CUBE, 60, 0, "No verdict"),
        ("C30/37", CYLINDER | {"thickness_mm": 100}, 60, 0, "No verdict"),
        ("C30/37", CUBE, 33.3, 2, "No verdict"),
        ("C30/37", CUBE, 32.9, 2, "Fails"),
        ("C30/37", CUBE, 32.9, -2, "No verdict"),
        ("C30/37", CUBE, 30, -5, "Fails"),
    ],
)
def test_what_a_class_says_of_one_sample(project, strength_class, size, mpa, days_late, outcome):
    sample = book(project, {28: mpa}, strength_class, size, days_late)
    [verdict] = verdicts(sample)
    assert verdict.outcome == summaries_of([sample.pk])[sample.pk].verdict.outcome == outcome
    assert bool(verdict.reasons) == (outcome != "Passes")


@pytest.mark.parametrize(
    ("mpa", "days_late", "outcome"),
    [(37.0, 0.8, "Passes"), (37.3, 1, "Passes"), (37.1, 1, "No verdict"), (37.0, -1, "Passes")],
)
def test_a_class_and_stated_limits_allow_alike_for_a_missed_age(project, mpa, days_late, outcome):
    by_class, stated = (book(project, {28: mpa}, text, days_late=days_late) for text in ("C30/37", ""))
    limit(Specification, set=stated.sets.get(), age_days=28, min_mean=37)
    for [verdict] in map(verdicts, (by_class, stated)):
        assert verdict.outcome == outcome
        assert ("allowing for the strength gained" in verdict.statements[0]) is (abs(days_late) == 1)
        assert ("37.1 (36.9 to 37.1 at the specified age)" in verdict.statements[0]) is (mpa == 37.1)


def test_a_class_judges_only_its_own_age(project):
    sample = book(project, {7: 10, 28: 20, 56: 38}, "C30/37 at 56 d")
    assert [one and one.outcome for one in verdicts(sample)] == [None, None, "Passes"]


def test_a_failed_class_shows_everywhere_and_follows_a_correction(web, api, technician, project):
    sample, desk, lab = book(project, {7: 20, 28: 30}), web(technician), api(technician)
    late = sample.sets.last()
    for url in (sample.get_absolute_url(), late.get_absolute_url()):
        assert "at least 37 MPa, from class C30/37 on cubes" in text_of(desk.get(url))
    for name in ("sample", "specimenset"):
        assert "Fails" in desk.get(f"/admin/specimens/{name}/").text
        assert "Fails" in [row["Verdict"] for row in table(desk, f"list/{name}", "csv")]
    assert "7 d: 20.0 MPa 28 d: 30.0 MPa" in text_of(desk.get("/admin/specimens/sample/"))
    assert table(desk, "list/sample", "xlsx")[0]["Compressive strength (MPa) at 28 d"] == 30
    assert lab.get(f"/api/v1/sets/{late.pk}/verdict/").json()["passed"] is False
    assert list(OUT_OF_LIMIT.specimens(technician)) == list(late.specimens.all())
    before = late.specimens.get().data_version
    lab.patch(f"/api/v1/samples/{sample.pk}/", {"version": 1, "strength_class": "C20/25"}, format="json")
    assert lab.get(f"/api/v1/sets/{late.pk}/verdict/").json()["passed"] is True
    assert late.specimens.get().data_version > before


def test_the_nearest_limits_hold(project):
    mix = save(MixDesign(project=project, name="M"))
    sample = book(project, {28: 40}, "", mix=mix)

    def rule():
        return verdicts(sample)[0].statements[0]

    limit(project=project, min_mean=10)
    assert "10 MPa, from project P1" in rule()
    limit(project=project, age_days=28, min_mean=11)
    assert "11 MPa, from project P1" in rule()
    limit(project=project, mix=mix, min_mean=12)
    assert "12 MPa, from mix M" in rule()
    sample.strength_class = "C30/37"
    save(sample)
    assert "37 MPa, from class" in rule()
    limit(project=project, mix=mix, age_days=28, min_mean=45)
    assert "45 MPa, from mix M. The mean is 40 and must" in rule()
    limit(Specification, set=sample.sets.get(), min_mean=13)
    assert rule().endswith("13 MPa.")


def test_limits_reach_later_revisions_and_nothing_else(project, other_project):
    first = save(MixDesign(project=project, name="M"))
    second, third = (save(MixDesign(project=project, name="M", original=first, revision=n)) for n in (2, 3))
    limit(project=project, mix=second, min_mean=10)
    limit(project=project, material=save(Material(project=project, name="Other")), min_mean=10)
    limit(project=other_project, min_mean=10)
    judged = [verdicts(book(project, {28: None}, "", mix=mix))[0] for mix in (first, second, third)]
    assert list(map(bool, judged)) == [False, True, True]


def test_a_projects_limit_is_given_once_and_asks_nothing_of_other_ages(web, technician, project):
    sample, desk = book(project, {7: 20, 28: 30}, ""), web(technician)
    strength, pull_off = (Property.objects.get(key=f"{key}_strength") for key in ("compressive", "pull_off"))
    add, sent = reverse("admin:specimens_projectspecification_add"), {"project": project.pk, "min_mean": 35}
    assert submit(desk.get(add), **sent, property=pull_off.pk).status_code == 302
    assert submit(desk.get(add), **sent, property=strength.pk, age_days=28).status_code == 302
    assert "such limits already" in submit(desk.get(add), **sent, property=strength.pk, age_days=28).text
    assert [one and one.outcome for one in verdicts(sample)] == [None, "Fails"]
    assert "from project P1" in text_of(desk.get(sample.get_absolute_url()))


def test_a_sample_does_not_pass_on_its_early_cubes_alone(manager, project):
    limit(project=project, age_days=7, min_mean=20)
    sample = book(project, {7: 30, 28: 40})

    def outcome():
        return summaries_of([sample.pk])[sample.pk].verdict.outcome

    assert outcome() == "Passes"
    results.void(user=manager, result=Result.objects.get(nominal_age_days=28), reason="Cracked")
    assert [one.outcome for one in verdicts(sample)] == ["Passes", "No verdict"]
    casting.cancel(user=manager, planned=PlannedTest.objects.get(age_days=28), reason="Cracked")
    assert (verdicts(sample)[1], outcome()) == (None, "No verdict")
    [printed] = certifying.draw_up(user=manager, sample=sample).content["verdicts"]
    assert printed["outcome"] == certifying.previews([sample.pk])[0].verdict.outcome == "No verdict"
    assert "No specimen is crushed at 28 d" in printed["rule"]


@pytest.mark.parametrize("given", ["class", "project"])
def test_new_limits_bring_an_old_failure_to_the_board(technician, project, given):
    sample = book(project, {28: 20}, "")
    for model in (Result, PlannedTest, Specimen, SpecimenSet, Sample):
        model.history.update(history_date=sample.cast_at)
    assert not OUT_OF_LIMIT.specimens(technician)
    if given == "class":
        sample.strength_class = "C30/37"
        save(sample)
    else:
        limit(project=project, min_mean=30)
    assert OUT_OF_LIMIT.specimens(technician).count() == 1
