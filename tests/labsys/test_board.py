import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from labsys import concerns
from labsys.models.reports import Report
from labsys.reports import workflow
from labsys.tasks import daily_mail
from predictions.models.forecasts import Forecast
from specimens.breaking.registry import all_kinds
from specimens.jobqueue import health
from specimens.models.instruments import Instrument
from specimens.models.jobs import Heartbeat, Job, Queue
from specimens.models.planning import PlannedTest
from specimens.models.properties import Property, Specification
from specimens.services import records
from tests.making import MADE_UP_CURVE, log, make_set, make_test, work
from tests.specimens import mixing
from tests.specimens.breaking.cases import cast, crush, save


def plan(user, project, code, cast_days_ago):
    specimen = make_set(project, [code]).specimens.get()
    specimen.set.cast_at = timezone.now() - timedelta(days=cast_days_ago)
    records.save(user=user, record=specimen.set)
    records.save(user=user, record=PlannedTest(specimen=specimen, kind="compression", age_days=28))


def add_report(user, project, number, state):
    now = timezone.now()
    approval = {"approved_by": user, "approved_at": now} if state == "approved" else {}
    submission = {"submitted_by": user, "submitted_at": now} if state != "draft" else {}
    return Report.objects.create(
        project=project,
        number=number,
        state=state,
        author=user,
        drawn_up_at=now,
        content={"verdicts": []},
        **submission,
        **approval,
    )


def listed(client, url):
    context = client.get(url).context
    return sorted(map(str, context["cl"].result_list if "cl" in context else context["sheet"]))


def test_each_number_opens_a_list_of_exactly_those(web, manager, project, other_project):
    project.deformation_limit_pct = 10
    records.save(user=manager, record=project)
    make_test(project, "calm", MADE_UP_CURVE, days_ago=123)
    make_test(project, "late", {7: 0.3}, days_ago=12)
    make_test(project, "due", {7: 0.3}, days_ago=9)
    make_test(project, "beyond", {7: 2.99}, days_ago=7.5)
    make_test(project, "at the limit", {7: 2.98}, days_ago=7.5)
    make_test(other_project, "fell", {7: 5, 9: 4}, days_ago=9.5)
    for code, age_days in {"young": 20, "ripe": 28, "missed": 30}.items():
        plan(manager, project, code, age_days)
    records.save(user=manager, record=Instrument(code="G1"))
    records.save(user=manager, record=Instrument(code="retired", in_service=False))
    work()
    add_report(manager, project, "R1", "submitted")
    add_report(manager, project, "R2", "draft")

    client = web(manager)
    tiles = client.get("/admin/").context["tiles"]
    found = {tile.label: listed(client, tile.url) for tile in tiles}
    assert [tile.total for tile in tiles] == [len(rows) for rows in found.values()]
    warned = found.pop("Forecast warnings")
    assert "fell" in warned
    assert warned == sorted(one.specimen.code for one in Forecast.objects.all() if one.warnings)
    assert found == {
        "Likely to miss": [],
        "Overdue": ["late", "missed"],
        "Out of limit": ["beyond"],
        "Awaiting approval": ["R1"],
        "Calibrations due": ["G1"],
        "Due": ["due", "late", "missed", "ripe"],
        "Running": ["at the limit", "beyond", "calm", "due", "fell", "late"],
    }


def test_a_specimens_page_says_when_it_is_out_of_limit(web, manager, project):
    project.deformation_limit_pct = 10
    records.save(user=manager, record=project)
    test = make_test(project, curve={7: 2.98})
    assert "Out of limit" not in web(manager).get(test.get_absolute_url()).text
    log(test, {9: 3.0})
    assert "3.00 mm, against a limit of 2.98 mm" in web(manager).get(test.get_absolute_url()).text


def test_a_set_that_fails_its_specification_is_out_of_limit_until_it_is_reported(
    web, manager, technician, project, settings, mailoutbox
):
    def out_of_limit():
        return next(
            one for one in web(manager).get("/admin/").context["tiles"] if one.label == "Out of limit"
        )

    strength = Property.objects.get(key=all_kinds()["compression"].yields[0].key)
    weak, strong = cast(project), cast(project)
    for specimens, kn in ((weak, 9.1), (strong, 11.9)):
        save(Specification(set=specimens[0].set, property=strength, min_mean=5))
        for specimen in specimens:
            crush(manager, specimen, kn)

    assert listed(web(manager), out_of_limit().url) == [one.code for one in weak]
    assert "The mean is 4.6 and must be at least 5 MPa" in out_of_limit().first[0][1]
    settings.MAIL_IS_SET_UP, manager.email = True, "manager@example.org"
    manager.save()
    daily_mail.enqueue()
    work()
    assert mailoutbox[0].subject == "labsys: 3 out of limit"

    report = workflow.draft(user=technician, report=Report(), sets=[weak[0].set])
    work()
    report.refresh_from_db()
    workflow.approve(user=manager, report=workflow.submit(user=technician, report=report))
    assert out_of_limit().total == 0

    save(project)
    save(weak[0].set.mix)
    assert out_of_limit().total == 0

    save(Specification(set=weak[0].set, property=strength, age_days=28, min_single=6))
    assert out_of_limit().total == 3


def test_a_new_price_or_member_does_not_make_an_old_failure_news(
    web, manager, technician, project, monkeypatch
):
    (made,) = mixing.cast(mixing.make_mix(project), [7])
    save(Specification(set=made, property=Property.objects.get(key="compressive_strength"), min_mean=50))
    crush(manager, made.specimens.get(), 9.1)
    assert len(listed(web(manager), concerns.OUT_OF_LIMIT.url)) == 1

    later = timezone.now() + timedelta(days=31)
    monkeypatch.setattr(timezone, "now", lambda: later)
    cement = mixing.ingredient("Cement")
    cement.cost_per_kg = 0.2
    save(cement)
    project.members.remove(technician)
    save(project)
    assert listed(web(manager), concerns.OUT_OF_LIMIT.url) == []


def test_the_boards_queries_do_not_grow_with_the_lab(web, manager, project):
    client = web(manager)

    def queries():
        with CaptureQueriesContext(connection) as made:
            client.get("/admin/")
        return len(made)

    make_test(project)
    queries()
    few = queries()
    for code in "BCD":
        make_test(project, code)
    assert queries() == few <= 25


def test_stalled_and_slow_workers_show(web, manager, project):
    make_test(project)
    work()
    for queue in Queue:
        health.send_heartbeat(queue)
    assert web(manager).get("/admin/").text.count("Keeping up") == 2

    long_ago = timezone.now() - timedelta(hours=2)
    Heartbeat.objects.filter(queue="quick").update(seen_at=long_ago)
    Job.objects.create(kind="tidy", run_after=long_ago)
    page = web(manager).get("/admin/").text
    assert "quick jobs have stopped" in page
    assert "Behind" in page


@pytest.mark.parametrize(("button", "outcome"), [({}, "done"), ({"dismiss": ""}, "cancelled")])
def test_a_manager_settles_a_failed_job(web, manager, technician, button, outcome):
    job = Job.objects.create(kind="tidy", state="failed", attempts=6)
    client, url = web(manager), reverse("admin:settle_job", args=[job.pk])
    assert "1 background job failed" in client.get("/admin/").text
    assert url in client.get("/admin/specimens/job/?state__exact=failed").text
    assert web(technician).post(url).status_code == 403
    assert client.get(url).status_code == 405

    client.post(url, button)
    work()
    job.refresh_from_db()
    assert job.state == outcome
    assert "job failed" not in client.get("/admin/").text


def test_a_retry_leaves_the_work_to_a_newer_job(web, manager):
    job = Job.objects.create(kind="tidy", subject=0, state="failed")
    Job.objects.create(kind="tidy", subject=0)
    web(manager).post(reverse("admin:settle_job", args=[job.pk]))
    assert list(Job.objects.order_by("pk").values_list("state", flat=True)) == ["cancelled", "waiting"]


def test_an_empty_lab_says_what_to_do_first(web, administrator, manager, project):
    for user, count in ((administrator, 7), (manager, 5)):
        client = web(user)
        steps = client.get("/admin/").context["steps"]
        urls = [reverse(f"admin:{step.url_name}") for step in steps]
        assert [client.get(url, follow=True).status_code for url in urls] == [200] * count
    assert [step.label for step in steps if step.done] == ["Add a project"]


def test_an_empty_lab_leads_to_moving_in(web, manager):
    site = web(manager)
    links = re.findall(r'href="(/admin/import/\?kind=(\w+))"', site.get("/admin/").text)
    assert [kind for _, kind in links] == ["history", "specimens", "readings"]
    for url, kind in links:
        assert re.search(rf'value="{kind}"[^>]* (checked|selected)', site.get(url).text)


def test_a_technician_starts_at_the_round(web, technician):
    assert web(technician).get("/admin/").url == reverse("admin:reading_round")


def test_a_client_sees_their_projects_samples_and_approved_reports(
    web, manager, customer, project, other_project
):
    mine = make_test(project, "mine").specimen.set.sample
    make_test(other_project, "SECRET-1")
    add_report(manager, project, "R-issued", "approved")
    add_report(manager, project, "SECRET-draft", "submitted")
    add_report(manager, other_project, "SECRET-theirs", "approved")

    page = web(customer).get("/admin/")
    assert all(words in page.text for words in ("P1 Floors", mine.code, "Running", "R-issued"))
    assert "SECRET" not in page.text
    assert [row.sample for row in page.context["rows"]] == [mine]
