import pytest
from django.urls import reverse

from specimens.models.properties import BreakingMethod, Property, Specification
from specimens.models.results import Result
from specimens.reporting.results import results_in_report
from tests.specimens.breaking.cases import amend, cast, record, save, submit, text_of


@pytest.fixture
def field(project):
    return cast(project, "pull_off", [None], length_mm=500, width_mm=500)[0]


@pytest.fixture
def strength(db):
    return Property.objects.get(key="pull_off_strength")


def test_a_glue_failure_is_void_and_one_low_pull_fails_the_field(web, technician, field, strength):
    client = web(technician)
    limits = {"set": field.set_id, "property": strength.pk, "min_mean": "2.0", "min_single": "1,5"}
    client.post(reverse("admin:specimens_specification_add"), limits)
    pulls = [{"force_kn": kn, "substrate_pct": 100} for kn in (4.91, 5.30, 5.10, 4.71)]
    pulls.append({"force_kn": 2.75, "interface_pct": 100})
    pulls.append({"force_kn": "2,10", "glue_pct": 100})
    rows = {(field, place): pull for place, pull in enumerate(pulls, 1)}
    page = text_of(submit(client, field.set, "pull_off", rows, substrate="C30/37", rate_mpa_s="0,05"))
    assert "5 ≥ 2.3 0.53 1.4 ≥ 2.7" in page
    assert "Fails" in page
    assert "The lowest result is 1.4 and must be at least 1.5 MPa." in page
    [section] = results_in_report(field.set)
    assert section.verdict.outcome == "Fails"
    assert ("Substrate", "C30/37") in section.facts
    assert section.tables[0].rows[5][0] == f"{field}, pull 6 (void)"
    assert f"{field}, pull 6: Void: The glue failed." in section.deviations


def test_a_voided_pull_stays_listed_and_two_pulls_give_no_verdict(web, technician, field, strength):
    save(Specification(set=field.set, property=strength, min_mean=2))
    pulls = [record(technician, field, "pull_off", {"force_kn": 5, "coating_pct": 100}) for _ in range(3)]
    assert results_in_report(field.set)[0].verdict.outcome == "Passes"
    amend(web(technician), "void", pulls[0], reason="Tester tilted")
    [section] = results_in_report(field.set)
    assert section.verdict.outcome == "No verdict"
    assert f"{field}, pull 1: Void: Tester tilted" in section.deviations
    assert "has 2 of the 5 valid results" in " ".join(section.deviations)


def test_a_lower_bound_cannot_meet_an_upper_limit(technician, field, strength):
    save(Specification(set=field.set, property=strength, max_single=3))
    for _ in range(3):
        record(technician, field, "pull_off", {"force_kn": 5, "substrate_pct": 100})
    assert results_in_report(field.set)[0].verdict.outcome == "No verdict"


def test_failure_modes_must_share_the_whole_area(web, technician, field):
    page = submit(web(technician), field.set, "pull_off", {(field, 1): {"force_kn": 5, "coating_pct": 80}})
    assert "add up to 80 %" in text_of(page)
    assert not Result.objects.exists()


def test_the_form_has_a_row_for_each_pull_that_a_method_asks_for_and_one_to_spare(web, technician, field):
    method = BreakingMethod.objects.get(name="EN 1542")
    method.limits["planned_results"] = 9
    save(method)

    assert len(submit(web(technician), field.set, "pull_off", {}).context["rows"]) == 10


def test_a_lab_that_has_deleted_the_methods_can_still_enter_a_pull(web, technician, field):
    BreakingMethod.objects.all().delete()

    submit(web(technician), field.set, "pull_off", {(field, 1): {"force_kn": 5}})

    assert Result.objects.get().method is None
