"""The allowable stress and the comparison as parts of a test report."""

import io

import pytest
from django.urls import reverse
from pypdf import PdfReader

from labsys.models.reports import Report
from labsys.reports.sections import set_findings
from predictions.reporting import FORECAST_CAVEAT
from specimens.models.jobs import Queue
from specimens.models.materials import Material
from specimens.services import records
from tests.browser_forms import submit
from tests.creep_sets import creep_set, edit, happen, members
from tests.making import run_jobs


@pytest.fixture
def sets(project):
    edit(project, deformation_limit_pct=2, design_life_years=10)
    return [
        creep_set(project, 45, [1.52, 1.61, 1.57], material="New"),
        creep_set(project, 60, [2.28], material="New"),
        creep_set(project, 45, [1.98, 2.11, 2.02], material="Old"),
    ]


def draft(program, sets, **options):
    return program.post(
        "/api/v1/reports/", {"sets": [one.pk for one in sets], "with_opinion": False} | options
    )


def outcomes(report):
    return [one["outcome"] for one in report.content["verdicts"]]


def test_a_report_prints_both_and_cannot_be_approved_once_a_figure_has_changed(
    web, api, manager, technician, sets
):
    run_jobs(Queue.QUICK)
    opened = web(technician).get(reverse("admin:draft_report", args=[sets[0].pk]))
    chosen = {
        "sets": [one.pk for one in sets],
        "with_allowable_stress": "on",
        "compared_with": sets[2].material_id,
    }
    assert submit(opened, **chosen).status_code == 302
    report = Report.objects.get()
    stated = [
        "54.1 kPa for 2 % at 10 years",
        "No figure for 2 % at 10 years",
        "After 10 years: 0.769 (0.729 to 0.812) at 45.0 kPa",
    ]
    assert outcomes(report)[3:] == stated

    run_jobs(Queue.QUICK)
    url = f"/api/v1/reports/{report.pk}/"
    pages = PdfReader(io.BytesIO(api(manager).get(f"{url}pdf/").getvalue())).pages
    printed = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert all(
        text in printed for text in [*stated, "Allowable stress by machine learning", "not the error of"]
    )
    assert api(manager).get(f"{url}review/").json()["changed"] == []

    version = api(technician).post(f"{url}submit/", {"version": report.version}).json()["version"]
    edit(members(sets[1])[0].specimen, thickness_mm=45)
    digest = api(manager).get(f"{url}review/").json()["changes_digest"]
    refused = api(manager).post(f"{url}approve/", {"version": version, "despite_changes": digest})
    assert (refused.status_code, "the records now give “51.7 kPa" in refused.text) == (409, True)


def test_a_report_rests_on_its_own_sets_and_a_revision_keeps_its_parts(api, manager, technician, sets):
    options = {"with_allowable_stress": True, "compared_with": sets[2].material_id}
    answer = draft(api(technician), sets[::2], **options).json()
    assert "At least 45.0 kPa for 2 % at 10 years" in outcomes(Report.objects.get())
    url = f"/api/v1/reports/{answer['id']}/"
    answer = api(technician).post(f"{url}submit/", {"version": answer["version"]}).json()
    answer = api(manager).post(f"{url}approve/", {"version": answer["version"]}).json()

    happen(members(sets[0])[0], "collapse", 123)
    answer = (
        api(technician).post(f"{url}revise/", {"version": answer["version"], "reason": "Collapse"}).json()
    )
    assert options.items() <= answer.items()
    assert outcomes(Report.objects.get(revision=2))[-1] == "After 10 years: No ratio at 45.0 kPa"


def test_a_part_that_cannot_be_made_is_refused_with_its_cause(
    api, manager, technician, project, other_project, sets
):
    program, old = api(technician), sets[2].material_id
    secret = records.save(user=manager, record=Material(project=other_project, name="Secret foam"))
    assert "Secret" not in draft(program, sets, compared_with=secret.pk).text
    assert "needs creep sets of Old" in draft(program, sets[:2], compared_with=old).json()["compared_with"][0]
    edit(project, design_life_years=None)
    for name, value in [("with_allowable_stress", True), ("compared_with", old)]:
        assert "design life" in draft(program, sets, **{name: value}).json()[name][0]
    assert not Report.objects.exists()


def test_every_opinion_has_its_caveat_and_no_verdict(api, technician, sets):
    run_jobs(Queue.QUICK)
    draft(api(technician), sets[:1], with_allowable_stress=True, with_opinion=True)
    report = Report.objects.get()

    def sections(with_opinion):
        report.with_opinion = with_opinion
        return {one.title: one for part in set_findings(report, sets[:1]).chapters for one in part.sections}

    results = sections(with_opinion=False)
    opinions = [one for title, one in sections(with_opinion=True).items() if title not in results]
    assert not any(one.opinion for one in results.values())
    assert [(one.opinion, one.verdict) for one in opinions] == [(FORECAST_CAVEAT, None)] * 2
