"""A verdict says only what the results support."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse

from labsys.models.reports import Report
from labsys.reports import workflow
from specimens.breaking.figures import figures_of
from specimens.models.planning import PlannedTest
from specimens.models.properties import BreakingMethod, Property, Specification
from specimens.reporting.results import results_in_report
from specimens.services import results
from tests import browser_forms
from tests.making import work
from tests.specimens.breaking.cases import cast, crush, record, save, submit, text_of, upload

CUBE = {"length_mm": 150, "width_mm": 150, "thickness_mm": 150}


def limit(specimen, key, **limits):
    return save(Specification(set=specimen.set, property=Property.objects.get(key=key), **limits))


def at_age(specimen, days):
    return specimen.set.cast_at + timedelta(days=days)


def pull(user, field, kn, days=7, mode="interface"):
    return record(user, field, "pull_off", {"force_kn": kn, f"{mode}_pct": 100}, at_age(field, days))


@pytest.fixture
def page(web, technician):
    return lambda specimen: text_of(web(technician).get(specimen.set.get_absolute_url()))


@pytest.fixture
def verdict(api, technician):
    def of(specimen):
        found = api(technician).get(f"/api/v1/sets/{specimen.set_id}/verdict/").json()
        return found["passed"], " ".join(found["statements"])

    return of


@pytest.fixture
def field(project):
    return cast(project, "pull_off", [None], days_ago=40)[0]


@pytest.fixture
def cubes(project):
    cubes = cast(project, **CUBE)
    limit(cubes[0], "compressive_strength", age_days=28, min_mean=30)
    return cubes


@pytest.fixture
def slump(project):
    save(Property(name="Slump", unit="mm"))
    return cast(project, "slump", [None], days_ago=1)[0]


@pytest.mark.parametrize("limit_days", [None, 7])
@pytest.mark.parametrize("days", [(7, 8), (7.49, 7.51), (7, 14)])
def test_the_pulls_on_a_field_count_together(web, technician, field, days, limit_days):
    limit(field, "pull_off_strength", age_days=limit_days, min_mean=2, min_single=1.5)
    for age, forces in zip(days, [(4.32, 3.85, 4.71, 3.55), (2.0,)], strict=True):
        rows = {(field, at): {"force_kn": kn, "interface_pct": 100} for at, kn in enumerate(forces, 1)}
        answer = submit(
            web(technician), field.set, "pull_off", rows, tested_at=at_age(field, age).isoformat()
        )
    assert "at 7 d 5 1.9 " in text_of(answer)
    [printed] = workflow.draft(user=technician, report=Report(), sets=[field.set]).content["verdicts"]
    assert printed["outcome"] == "Fails"
    assert "The mean is 1.9" in printed["rule"]


def test_pulls_at_two_ages_that_limits_name_are_judged_apart(technician, field):
    for days, kn, least in [(7, 2.5, 1), (28, 5, 2)]:
        limit(field, "pull_off_strength", age_days=days, min_mean=least)
        for late in (0, 0, 1):
            pull(technician, field, kn, days + late)
    found = figures_of([field.set])
    assert [(one.age_days, len(one.values), one.verdict.passed) for one in found] == [
        (7, 3, True),
        (28, 3, True),
    ]
    assert "These results are of ages from 7 to 8 d, and count together." in found[0].flags


def test_cubes_with_no_planned_age_keep_their_usual_ages_apart(technician, project):
    days = [1, 2, 3, 7, 8, 14, 21, 28, 29, 56, 90]
    cubes = cast(project, ages=[None] * len(days), days_ago=100, **CUBE)
    for cube, age in zip(cubes, days, strict=True):
        crush(technician, cube, 700, tested_at=at_age(cube, age))
    assert [one.age_days for one in figures_of([cubes[0].set])] == [1, 2, 3, 7, 14, 21, 28, 56, 90]


def test_slumps_taken_minutes_apart_count_together_and_can_be_given_limits(web, technician, slump, page):
    for minutes, mm in [(55, 120), (75, 130), (95, 135)]:
        record(technician, slump, "slump", {"value": mm}, at_age(slump, minutes / 1440))
    assert "Slump (mm) at 0 d 3 128.3 7.6 120 135" in page(slump)

    client = web(technician)
    assert "128.3 mm Slump, mean of 3" in text_of(client.get("/admin/specimens/specimen/"))
    link = client.get(slump.set.get_absolute_url()).text.partition('">Set limits')[0].rpartition('"')[2]
    browser_forms.submit(client.get(link.replace("&amp;", "&")), min_single="125")
    assert "Fails" in page(slump)


def test_curves_with_no_result_leave_no_verdict_until_they_are_void(technician, cubes, verdict):
    crush(technician, cubes[0], 800)
    flat = [record(technician, cube, file=upload("Load (kN)\n2\n2\n2\n")) for cube in cubes[1:]]
    work()
    passed, why = verdict(cubes[0])
    assert passed is None
    assert f"{cubes[2]} has no value. The load curve shows no rise" in why
    for result in flat:
        results.void(user=technician, result=result, reason="The press logged nothing")
    assert verdict(cubes[0])[0] is True
    assert f"{cubes[2]}: Void: The press logged nothing" in results_in_report(cubes[0].set)[0].deviations


def test_emptying_a_weak_cubes_size_does_not_pass_its_set(api, technician, cubes, verdict):
    for cube, kn in zip(cubes, (700, 700, 400), strict=True):
        crush(technician, cube, kn)
    assert verdict(cubes[0])[0] is False
    emptied = {"version": 1, "length_mm": None, "width_mm": None}
    assert api(technician).patch(f"/api/v1/specimens/{cubes[2].pk}/", emptied).status_code == 200
    passed, why = verdict(cubes[0])
    assert (passed, f"{cubes[2]} has no size yet" in why) == (None, True)


def test_a_field_with_only_a_glue_failure_is_still_to_be_tested(technician, project, verdict, page):
    sound, glued = cast(project, "pull_off", [None, None])
    limit(sound, "pull_off_strength", min_mean=2)
    for _ in range(5):
        pull(technician, sound, 5)
    pull(technician, glued, 2, mode="glue")
    assert (verdict(sound)[0], glued.planned_tests.get().done) == (None, False)
    assert f"{glued} has no valid result." in page(sound)
    pull(technician, glued, 5)
    assert (verdict(sound)[0], glued.planned_tests.get().done) == (True, True)


def test_an_upgrade_reopens_a_field_with_only_a_glue_failure(technician, project):
    fields = cast(project, "pull_off", [None, None])
    for field, mode in zip(fields, ("interface", "glue"), strict=True):
        pull(technician, field, 5, mode=mode)
    PlannedTest.objects.update(done=True)
    import_module("specimens.migrations.0003_fill_stored_labs").reopen(apps, None)
    assert [field.planned_tests.get().done for field in fields] == [True, False]


@pytest.mark.parametrize(
    ("substrate_kn", "interface_kn", "passed"),
    [([3.34] * 5, [], None), ([4.5] * 5, [], True), ([2.5], [5] * 4, None), ([3.34] * 4, [2.5], False)],
)
def test_a_lower_bound_under_the_limit_decides_nothing(
    technician, field, verdict, substrate_kn, interface_kn, passed
):
    limit(field, "pull_off_strength", min_mean=2, min_single=1.5)
    for mode, forces in [("substrate", substrate_kn), ("interface", interface_kn)]:
        for kn in forces:
            pull(technician, field, kn, mode=mode)
    assert verdict(field)[0] is passed
    assert ("or more, which does not show" in verdict(field)[1]) == (passed is None)


def test_the_order_of_entry_does_not_choose_the_method_that_judges(technician, cubes, verdict):
    strict = save(BreakingMethod(kind="compression", name="Own", limits={"min_results": 4}))
    for cube, method in zip(cubes, (strict, None, None), strict=True):
        crush(technician, cube, 800, method=method)
    assert "3 of the 4" in verdict(cubes[0])[1]


def test_limits_for_any_age_wait_for_the_later_cubes(technician, project, verdict):
    early, _ = cast(project, ages=(7, 56), **CUBE)
    limit(early, "compressive_strength", min_mean=20)
    crush(technician, early, 800, tested_at=at_age(early, 7))
    assert verdict(early)[0] is None


def test_a_report_names_each_cube_that_was_planned_and_not_tested(web, api, technician, project):
    tested, dropped, by_api, deleted, waiting = cast(project, ages=[28] * 5, **CUBE)
    crush(technician, tested, 800)
    form = web(technician).get(reverse("admin:change_plan", args=[tested.set_id]))
    browser_forms.submit(form, cancelled=[dropped.planned_tests.get().pk], reason="Fell off the trolley")
    api(technician).delete(f"/api/v1/planned-tests/{by_api.planned_tests.get().pk}/?reason=Honeycombed")
    api(technician).delete(f"/api/v1/specimens/{deleted.pk}/")

    report = workflow.draft(user=technician, report=Report(), sets=[tested.set])
    assert report.content["closing"][-1]["notes"][:4] == [
        f"{dropped}: Taken off the plan: Fell off the trolley",
        f"{by_api}: Taken off the plan: Honeycombed",
        f"{deleted}: Taken off the plan: No reason was given.",
        f"{waiting}: Not tested yet.",
    ]


def test_limits_move_with_their_set_to_another_age(web, technician, cubes):
    client, url = web(technician), reverse("admin:change_plan", args=[cubes[0].set_id])
    browser_forms.submit(client.get(url), age_days="56", reason="Slow cement")
    moved = Specification.objects.get()
    assert (moved.age_days, moved.history.latest().history_change_reason) == (56, "Slow cement")

    limit(cubes[0], "compressive_strength", age_days=90, min_mean=40)
    assert "two specifications" in browser_forms.submit(client.get(url), age_days="90", reason="Later").text
    assert {cube.planned_tests.get().age_days for cube in cubes} == {56}


def test_taking_a_cube_off_the_plan_moves_no_other(web, technician, project):
    _, late, lost = cast(project, ages=(7, 28, 28))
    form = web(technician).get(reverse("admin:change_plan", args=[late.set_id]))
    browser_forms.submit(form, cancelled=[lost.planned_tests.get().pk], reason="Lost")
    assert late.planned_tests.get().age_days == 28


def test_an_open_specimen_page_follows_the_verdict_of_its_set(web, technician, cubes):
    for cube in cubes[:2]:
        crush(technician, cube, 400)
    client, url = web(technician), reverse("admin:specimen_changes", args=[cubes[0].pk])
    opened = {"stamp": client.get(cubes[0].get_absolute_url()).context["stamp"]}
    assert client.get(url, opened).status_code == 204
    crush(technician, cubes[2], 400)
    assert "Fails" in client.get(url, opened).text
