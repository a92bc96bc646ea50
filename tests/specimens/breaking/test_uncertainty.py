"""A method's uncertainty and decision rule, from its form to every place that gives a verdict."""

import random

import pytest
from django.urls import reverse
from django.utils import timezone

from labsys.models.reports import Report
from labsys.reports import certifying, workflow
from specimens.breaking.sample_summaries import summaries_of
from specimens.models.project_limits import ProjectSpecification
from specimens.models.properties import BreakingMethod, Property, Specification
from specimens.services import results
from specimens.standards.uncertainty import Uncertainty
from specimens.standards.verdicts import Outcome, judge
from tests import browser_forms
from tests.specimens.breaking.cases import cast, crush, save, text_of
from tests.specimens.breaking.deliveries import deliver

CUBE = {"length_mm": 100, "width_mm": 100, "thickness_mm": 100}
GUARD = Uncertainty(1.5, None, 2)


def state(**limits):
    method = BreakingMethod.objects.get(name="EN 12390-3")
    method.limits |= limits
    return save(method)


def crushed(user, project, *strengths_mpa):
    cubes = cast(project, ages=[28] * len(strengths_mpa), **CUBE)
    strength = Property.objects.get(key="compressive_strength")
    save(Specification(set=cubes[0].set, property=strength, age_days=28, min_mean=37))
    return cubes[0], [crush(user, cube, 10 * mpa) for cube, mpa in zip(cubes, strengths_mpa, strict=True)]


@pytest.mark.parametrize(
    ("mpa", "outcome", "passed"),
    [
        (38.6, "Passes", True),
        (37.4, "Conditional pass", None),
        (36.0, "Conditional fail", None),
        (35.0, "Fails", False),
    ],
)
def test_guarded_acceptance_is_the_same_everywhere(web, api, manager, project, mpa, outcome, passed):
    state(uncertainty=1.5, decision_rule="guarded")
    cube, _ = crushed(manager, project, mpa)
    client = web(manager)

    page = text_of(client.get(cube.set.get_absolute_url()))
    assert f"{mpa} ± 1.5 MPa (k = 2)" in page
    assert outcome in page
    assert "Guarded acceptance" in page
    lists = [reverse(f"admin:specimens_{name}_changelist") for name in ("specimen", "specimenset")]
    for url in [cube.get_absolute_url(), *lists]:
        assert outcome in text_of(client.get(url))
    exports = [
        reverse("admin:export_list", args=[key, "csv"]) for key in ("specimen", "specimenset", "result")
    ]
    for url in exports:
        assert outcome in client.get(url).getvalue().decode()
    assert (outcome.lower() in text_of(client.get(reverse("admin:index")))) is ("ail" in outcome)

    verdict = api(manager).get(f"/api/v1/sets/{cube.set_id}/verdict/").json()
    assert (verdict["outcome"], verdict["passed"]) == (outcome.lower(), passed)
    [figures] = api(manager).get(f"/api/v1/sets/{cube.set_id}/figures/").json()
    assert (figures["uncertainty"], figures["coverage_factor"], figures["decision_rule"]) == (
        1.5,
        2,
        "guarded",
    )
    assert figures["verdict"]["outcome"] == outcome.lower()

    report = workflow.draft(user=manager, report=Report(), sets=[cube.set])
    printed = text_of(client.get(report.get_absolute_url()))
    assert outcome in printed
    assert "Guarded acceptance (ILAC-G8)" in printed
    assert "± 1.5 MPa (k = 2)" in printed


def test_a_certificate_and_its_client_get_a_conditional_pass_by_class(
    web, technician, manager, customer, project
):
    state(uncertainty=1.5, decision_rule="guarded")
    certificate = certifying.draw_up(user=technician, sample=deliver(project, 40, 37.4))
    workflow.approve(user=manager, report=workflow.submit(user=technician, report=certificate))
    printed = text_of(web(customer).get(certificate.get_absolute_url()))
    assert "Guarded acceptance (ILAC-G8)" in printed
    assert "± 1.5 MPa (k = 2)" in printed
    pages = [
        (customer, "/admin/"),
        (manager, project.get_absolute_url()),
        (manager, reverse("admin:specimens_sample_changelist")),
    ]
    for user, url in pages:
        assert "! Conditional pass" in text_of(web(user).get(url))


def test_a_class_is_guarded_at_both_its_limits_and_gives_way_to_a_contract(manager, project):
    def outcomes():
        found = summaries_of([one.pk for one in made])
        return [found[one.pk].verdict.outcome for one in made]

    state(uncertainty=1.5, decision_rule="guarded")
    made = [deliver(project, 40, mpa) for mpa in (38.6, 37.4, 36.0, 35.0, 32.0, 31.0)]
    assert outcomes() == ["Passes", "Conditional pass", *["No verdict"] * 2, "Conditional fail", "Fails"]
    save(
        ProjectSpecification(
            project=project, property=Property.objects.get(key="compressive_strength"), min_mean=37
        )
    )
    assert outcomes() == ["Passes", "Conditional pass", "Conditional fail", *["Fails"] * 3]


def test_simple_acceptance_prints_the_uncertainty_and_does_not_use_it(web, technician, project):
    state(uncertainty_pct=4, coverage_factor=1.96)
    cube, _ = crushed(technician, project, 37.4)
    report = workflow.draft(user=technician, report=Report(), sets=[cube.set])
    printed = text_of(web(technician).get(report.get_absolute_url()))
    assert "Passes" in printed
    assert "Simple acceptance" in printed
    assert "± 1.5 MPa (k = 1.96)" in printed


def test_a_managers_own_property_takes_a_method(web, api, manager, project):
    slump, client = save(Property(name="Slump", unit="mm", step=5)), web(manager)
    added = browser_forms.submit(
        client.get(reverse("admin:specimens_breakingmethod_add")), kind="slump", name="EN 12350-2"
    )
    stated = {"edition": "2019", "uncertainty": 12, "decision_rule": "guarded", "reason": "Audit"}
    assert browser_forms.submit(client.get(added.url), **stated).status_code == 302
    assert slump.is_kept()
    [cube] = cast(project, ages=[28], **CUBE)
    save(Specification(set=cube.set, property=slump, min_mean=100))
    sent = {"specimen": cube.code, "kind": "slump", "tested_at": timezone.now(), "inputs": {"value": 104}}
    assert api(manager).post("/api/v1/results/", sent, format="json").status_code == 201
    report = workflow.draft(user=manager, report=Report(), sets=[cube.set])
    printed = text_of(client.get(report.get_absolute_url()))
    for words in ("EN 12350-2:2019", "105 mm", "± 12 mm (k = 2)", "Conditional pass", "Guarded acceptance"):
        assert words in printed
    assert "Slump" in client.get(reverse("admin:specimens_breakingmethod_changelist")).text


def test_a_result_keeps_the_rule_that_it_was_recorded_with(api, technician, project):
    def outcome():
        return api(technician).get(f"/api/v1/sets/{cube.set_id}/verdict/").json()["outcome"]

    cube, [first, _] = crushed(technician, project, 37.4, 37.4)
    state(uncertainty=1.5, decision_rule="guarded")
    first = results.correct(user=technician, result=first, changes={"note": "Damp"}, reason="A note")
    assert outcome() == "passes"
    results.correct(user=technician, result=first, changes={}, reason="New rule", renew=True)
    assert outcome() == "conditional pass"  # The stricter of the two results' rules.


def test_a_result_is_printed_no_finer_than_its_uncertainty(web, technician, project):
    state(uncertainty=12.4)
    cube, _ = crushed(technician, project, 38.64)
    page = text_of(web(technician).get(cube.set.get_absolute_url()))
    assert "39 ± 12 MPa" in page
    assert "38.6" not in page
    assert str(cube.measurements.get()) == "39"


def test_guarded_acceptance_needs_an_uncertainty(web, api, manager):
    method, client = BreakingMethod.objects.get(name="EN 12390-3"), web(manager)
    url = reverse("admin:specimens_breakingmethod_change", args=[method.pk])
    refused = browser_forms.submit(client.get(url), decision_rule="guarded", reason="Audit")
    assert "Guarded acceptance needs an uncertainty" in text_of(refused)
    change = {"version": method.version, "reason": "Audit", "limits": {"decision_rule": "guarded"}}
    assert api(manager).patch(f"/api/v1/test-methods/{method.pk}/", change, format="json").status_code == 400
    browser_forms.submit(client.get(url), decision_rule="guarded", uncertainty="1,5", reason="Audit")
    method.refresh_from_db()
    assert (method.limits["decision_rule"], method.limits["uncertainty"]) == ("guarded", 1.5)


@pytest.mark.parametrize(
    ("absolute", "percent", "value", "text", "step"),
    [
        (1.46, None, 40, "1.5 MPa", 0.1),
        (2, None, 40, "2.0 MPa", 0.1),
        (9.96, None, 40, "10 MPa", 1),
        (0.034, None, 2, "0.034 MPa", 0.1),
        (1, 5, 10, "1.0 MPa", 0.1),
        (1, 5, -2500, "130 MPa", 10),
    ],
)
def test_u_has_two_significant_digits(absolute, percent, value, text, step):
    stated = Uncertainty(absolute, percent, 2)
    assert (stated.text(value, "MPa"), stated.coarsened(0.1, value)) == (text, step)


@pytest.mark.parametrize(
    ("values", "lower_bounds", "limits", "outcome"),
    [
        ([38.5], [], {"min_mean": 37}, Outcome.PASSES),
        ([37.0], [], {"min_mean": 37}, Outcome.CONDITIONAL_PASS),
        ([35.5], [], {"min_mean": 37}, Outcome.FAILS),
        ([37.4], [], {"max_single": 37}, Outcome.CONDITIONAL_FAIL),
        ([45, 33.5], [], {"min_mean": 37, "min_single": 33}, Outcome.CONDITIONAL_PASS),
        ([], [37.4], {"min_mean": 37}, Outcome.CONDITIONAL_PASS),
        ([], [36.0], {"min_mean": 37}, Outcome.NONE),
        ([], [37.4], {"max_mean": 37}, Outcome.CONDITIONAL_FAIL),
    ],
)
def test_edges_upper_limits_and_lower_bounds(values, lower_bounds, limits, outcome):
    assert judge(values, lower_bounds=lower_bounds, guard=GUARD, **limits).outcome is outcome


def test_a_guard_only_ever_makes_a_verdict_conditional():
    chance = random.Random(8)
    softer = {Outcome.PASSES: Outcome.CONDITIONAL_PASS, Outcome.FAILS: Outcome.CONDITIONAL_FAIL}
    for _ in range(300):
        values = [chance.uniform(30, 45) for _ in range(chance.randint(1, 4))]
        limits = {"min_mean": 37, "min_single": 33, "max_single": 44}
        simple = judge(values, **limits).outcome
        guard = Uncertainty(None, chance.uniform(0.1, 10), 2)
        assert judge(values, guard=guard, **limits).outcome in (simple, softer[simple])
