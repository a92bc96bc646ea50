"""A project's page, its conformity report, and what its client sees of both."""

import csv
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from labsys.models.reports import Report
from labsys.reports import certifying, workflow
from specimens.breaking import conformity
from specimens.models.instruments import Instrument
from specimens.models.projects import Project
from specimens.services import results
from tests import browser_forms
from tests.specimens.breaking.cases import crush, save, text_of
from tests.specimens.breaking.deliveries import deliver, deliver_run, specimens_of

CUBES = [44.0, 43.5, 42.0, 39.5, 41.0, 34.0]


def approved(report, technician, manager):
    return workflow.approve(user=manager, report=workflow.submit(user=technician, report=report))


def drafted(client, project, **typed):
    page = client.get(reverse("admin:draft_conformity_report", args=[project.pk]))
    return browser_forms.submit(page, **typed)


def test_the_page_judges_by_the_chosen_rule_and_charts_the_results(web, technician, project):
    deliver_run(project, CUBES)
    deliver(project, 10, 27.7, None, ages=[7, 28], reference="T-481")
    client = web(technician)
    assert project.get_absolute_url() in client.get(reverse("admin:specimens_project_changelist")).text

    page = client.get(project.get_absolute_url())
    text = text_of(page)
    assert "Slab mix C30/37, cubes 6 1 40.7 34.0 ✕ Fails" in text
    assert "is 40.8 and must be at least 41 MPa" in text
    assert re.search("T-481 .* Compression 7 d: Tested .* 28 d: Planned .* 7 d 27.7 MPa", text)
    drawn = [[row["mpa"] for row in one["data"]["values"]] for one in page.context["chart"]["layer"]]
    assert CUBES in drawn
    assert [None, None, 43.2, 41.7, 40.8, 38.2] in drawn
    sigma = 0.886 * 13 / 5
    lines = [33, 41, 40.7, *(40.7 + factor * sigma for factor in (-2, 2, -3, 3))]
    assert [values[0] for values in drawn if len(values) == 2] == pytest.approx(lines, abs=0.01)

    assert "34.0 ✓ Passes" in text_of(client.get(project.get_absolute_url(), {"rule": "en206-identity"}))
    backwards = client.get(project.get_absolute_url(), {"since": "2026-02-01", "until": "2026-01-01"})
    assert "The period ends before it begins" in text_of(backwards)


def test_a_long_project_opens_on_its_latest_samples_at_the_same_cost(web, technician, project, monkeypatch):
    def opened(**query):
        with CaptureQueriesContext(connection) as queries:
            page = client.get(project.get_absolute_url(), query)
        return page.context["chosen"].count, len(queries)

    client = web(technician)
    deliver_run(project, [45] * 2)
    opened()
    _, few = opened()
    deliver_run(project, [45] * 4, first_days_ago=60)
    monkeypatch.setattr(conformity, "USUAL_SAMPLES", 3)
    assert [opened(), opened(since="")] == [(3, few), (6, few)]


def test_a_report_is_approved_beside_the_certificates_and_notices_a_late_entry(
    web, technician, manager, customer, project
):
    made = deliver_run(project, CUBES[:4])
    young = deliver(project, 10, None)
    approved(certifying.draw_up(user=technician, sample=made[0]), technician, manager)
    client = web(technician)
    assert "No sample with a class" in text_of(drafted(client, project, until="2001-01-01"))
    assert "This field is required" in text_of(drafted(client, project, until=""))

    printed = text_of(client.get(drafted(client, project).url))
    report = Report.objects.get(kind="conformity")
    assert report.subject["until"] == str(timezone.localdate(young.cast_at) - timedelta(1))
    assert "Passes Rule: Mean of any 3 in a row at least 41 MPa" in printed
    assert "39.5 41.7" in printed
    assert "Conformity" not in text_of(web(customer).get("/admin/"))
    approved(report, technician, manager)
    assert "Slab mix, C30/37, cubes: ✓ Passes" in text_of(web(customer).get("/admin/"))
    assert report.get_absolute_url() in client.get(project.get_absolute_url()).text

    deliver(project, 50, 34)
    assert "the records now give “Fails”" in text_of(client.get(report.get_absolute_url()))
    assert "Fails" not in text_of(web(customer).get("/admin/"))


def test_a_client_sees_progress_and_only_the_verdicts_that_were_approved(
    web, technician, manager, customer, project, other_project
):
    Project.objects.update(provisional_results=False)
    sound = deliver(project, 40, 47.3, reference="T-1", place="Ground slab")
    weak = deliver(project, 39, 21.9, reference="T-2")
    deliver(project, 10, 27.7, None, ages=[7, 28], reference="T-3")
    deliver(other_project, 40, 45, reference="T-4")
    certificate = approved(certifying.draw_up(user=technician, sample=sound), technician, manager)
    workflow.submit(user=technician, report=certifying.draw_up(user=technician, sample=weak))
    results.void(user=manager, result=specimens_of(sound)[0].results.get(), reason="Mixed up")
    client = web(customer)

    home = client.get("/admin/")
    text = text_of(home)
    assert re.search(
        r"T-3 .* Compression 7 d: Tested .* 28 d: Planned .* T-2 .* Not yet .* T-1 .* ✓ Passes", text
    )
    assert certificate.get_absolute_url() in home.text
    assert not re.search(r"47\.3|21\.9|27\.7|Fails|Overdue|Mixed up|T-4", text)
    assert [row.sample for row in client.get("/admin/", {"q": "ground t-1"}).context["rows"]] == [sound]
    assert "Tested" in text_of(client.get(weak.get_absolute_url()))
    assert client.get(project.get_absolute_url()).status_code == 403
    assert "Home Your tests Reports Specimens API tokens" in text
    header, *rows = csv.reader(client.get("/admin/export/list/specimen.csv").getvalue().decode().splitlines())
    assert dict(zip(header, rows[-1], strict=True))["Reports"] == str(certificate)


def test_a_report_names_its_press_and_says_if_that_was_not_calibrated(web, technician, manager, project):
    [cube] = specimens_of(deliver(project, 40, None))
    press = save(Instrument(code="PRESS-1", kind="press"))
    crush(manager, cube, 450, tested_at=cube.set.cast_at + timedelta(28), instrument=press)
    client = web(technician)
    printed = text_of(client.get(drafted(client, project).url))
    assert "Method EN 12390-3" in printed
    assert "Results: 1 of the 3 that a verdict needs" in printed
    assert re.search("Instruments used .* PRESS-1 .* Deviations and remarks .*PRESS-1", printed)
