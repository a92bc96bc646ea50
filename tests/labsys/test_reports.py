import hashlib
import io
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection
from django.urls import reverse
from pypdf import PdfReader

from labsys.models.reports import Report
from labsys.reports import printing, sections, workflow
from labsys.reports.sections import sections_of
from predictions.models.forecasts import Forecast
from specimens.jobqueue import runner
from specimens.models.files import FilePart
from specimens.models.jobs import Queue
from specimens.models.projects import Lab
from specimens.models.readings import Reading
from specimens.services import readings, records
from tests.making import MADE_UP_CURVE, PASSWORD, log, make_set, make_test, run_jobs, work

AWKWARD = 'Łódź äöü <b>x #set page() =SUM(1+1) *a* "q"'


@pytest.fixture
def test(project, manager):
    project.client = AWKWARD
    records.save(user=manager, record=project)
    return make_test(project, curve=MADE_UP_CURVE)


def drafted(user, test, **fields):
    report = Report(**{"with_opinion": False} | fields)
    return workflow.draft(user=user, report=report, sets=[test.specimen.set])


def submitted(user, test, **fields):
    return workflow.submit(user=user, report=drafted(user, test, **fields))


def pdf_of(client, report):
    return b"".join(client.get(reverse("admin:report_pdf", args=[report.pk])).streaming_content)


def text_of(pdf):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(io.BytesIO(pdf)).pages).split())


def press(client, step, report, **more):
    report.refresh_from_db()
    url = reverse(f"admin:{step}_report", args=[report.pk])
    return client.post(url, {"version": report.version, "password": PASSWORD} | more, follow=True)


def test_a_correction_makes_revision_2_and_revision_1_stays_byte_for_byte(
    web, technician, manager, customer, test
):
    work()
    first = submitted(technician, test, with_opinion=True, deviations="Read by torchlight.")
    press(web(manager), "approve", first)
    work()
    first.refresh_from_db()
    issued = pdf_of(web(customer), first)
    text, pages = text_of(issued), len(PdfReader(io.BytesIO(issued)).pages)
    assert hashlib.sha256(issued).hexdigest() == first.file.sha256
    for words in (AWKWARD, first.number, "Approved by manager", "Read by torchlight.", "Model version 1"):
        assert words in text
    assert f"Page {pages} of {pages}" in text
    assert "An opinion, not a test result" in text
    assert "DRAFT" not in text

    last = Reading.objects.latest("pk")
    readings.correct(
        user=manager, reading=last, entry=readings.ReadingEntry("A", last.observed_at, 0.38), reason="Misread"
    )
    work()
    assert "data have changed" in web(manager).get(first.get_absolute_url()).text
    press(web(technician), "revise", first, reason="A reading was misread.")
    second = Report.objects.get(revision=2)
    assert Report.objects.get(pk=first.pk).state == "approved"
    press(web(technician), "submit", second)
    press(web(manager), "approve", second)
    work()

    assert f"replaces revision 1 of report {first.number}" in text_of(pdf_of(web(customer), second))
    assert Report.objects.get(pk=first.pk).state == "superseded"
    assert pdf_of(web(customer), first) == issued

    FilePart.objects.filter(file=first.file).update(content=b"tampered")
    assert "does not match its hash" in web(customer).get(f"{first.get_absolute_url()}pdf/", follow=True).text


def test_the_author_does_not_approve_except_in_a_one_person_lab(manager, technician, test):
    report = submitted(manager, test)
    for user in (manager, technician):
        with pytest.raises(PermissionDenied):
            workflow.approve(user=user, report=report)

    Lab.objects.update(one_person=True)
    assert workflow.approve(user=manager, report=report).state == "approved"


def test_nobody_approves_what_they_have_not_seen(web, technician, manager, test):
    report = submitted(technician, test)
    seen = Report.objects.get()
    log(test, {125: 0.38})
    assert "Have it drawn up afresh" in press(web(manager), "approve", report).text

    workflow.submit(
        user=technician, report=workflow.redraw(user=technician, report=report, sets=[test.specimen.set])
    )
    with pytest.raises(records.Conflict):
        workflow.approve(user=manager, report=seen)


def test_whoever_edited_a_report_does_not_approve_it(technician, manager, administrator, test):
    report, sets = drafted(technician, test), [test.specimen.set]
    assert workflow.redraw(user=manager, report=report, sets=sets).author == manager
    workflow.submit(user=technician, report=workflow.redraw(user=technician, report=report, sets=sets))

    with pytest.raises(PermissionDenied, match="edited"):
        workflow.approve(user=manager, report=report)
    assert workflow.approve(user=administrator, report=report).state == "approved"


def test_approving_despite_changes_covers_only_those_that_were_shown(web, api, technician, manager, test):
    report, browser = submitted(technician, test), web(manager)
    log(test, {125: 0.38})
    shown = api(manager).get(f"/api/v1/reports/{report.pk}/review/").data["changes_digest"]
    assert shown in browser.get(report.get_absolute_url()).text
    log(test, {126: 0.36})

    page = press(browser, "approve", report, despite_changes=shown)
    assert "changed again since you opened it" in page.text
    press(browser, "approve", report, despite_changes=page.context["changed"].digest)
    assert Report.objects.get().state == "approved"


@pytest.mark.django_db(transaction=True)
def test_no_step_holds_up_the_bench_while_it_reads_the_records(web, technician, manager, test, monkeypatch):
    in_transaction = []

    def watched(*arguments):
        in_transaction.append(connection.in_atomic_block)
        return sections_of(*arguments)

    monkeypatch.setattr(sections, "sections_of", watched)
    form = {"sets": [test.specimen.set_id], "opened_version": 1}
    web(technician).post(reverse("admin:draft_report", args=form["sets"]), form)
    report = Report.objects.get()
    press(web(technician), "edit", report, **form)
    press(web(technician), "submit", report)
    press(web(manager), "approve", report)
    press(web(technician), "revise", report, reason="Misread")

    assert Report.objects.count() == 2
    assert set(in_transaction) == {False}


def test_a_character_that_no_font_has_is_named_and_never_printed_as_a_box(web, technician, test):
    report = drafted(technician, test, title="Foam \U0010fffd")
    run_jobs(Queue.QUICK)

    assert Report.objects.get().file is None
    assert "install a font" in web(technician).get(report.get_absolute_url()).text


def test_a_forecast_goes_ahead_while_a_pdf_is_typeset(technician, test, monkeypatch):
    work()
    drafted(technician, test)
    forecast_made = Event()

    def run_urgent(kind):
        log(test, {125: 0.38})
        runner.run_urgent(kind)
        if not Forecast.objects.get().stale:
            forecast_made.set()

    monkeypatch.setattr(printing, "run_urgent", run_urgent)
    monkeypatch.setattr(printing, "_typeset", lambda _: b"after" if forecast_made.wait(30) else b"before")
    run_jobs(Queue.QUICK)

    assert Report.objects.get().file.read() == b"after"


def test_a_rejection_has_a_reason_and_the_client_never_sees_it(web, api, technician, manager, customer, test):
    report = submitted(technician, test)
    assert "required" in press(web(manager), "reject", report, reason="").text

    assert "Wrong client" in press(web(manager), "reject", report, reason="Wrong client").text
    assert web(customer).get(report.get_absolute_url()).status_code == 404
    assert api(customer).get("/api/v1/reports/").data["count"] == 0


def test_only_a_draft_that_was_never_submitted_can_be_discarded(api, technician, test):
    draft, sent = drafted(technician, test), submitted(technician, test)

    assert api(technician).delete(f"/api/v1/reports/{sent.pk}/").status_code == 409
    assert api(technician).delete(f"/api/v1/reports/{draft.pk}/").status_code == 204
    assert drafted(technician, test).number.endswith("-0003")


def test_the_api_takes_a_report_from_draft_to_approval(api, technician, manager, test):
    report = (
        api(technician).post("/api/v1/reports/", {"sets": [test.specimen.set_id], "with_opinion": False}).data
    )
    for user, step in [(technician, "submit"), (manager, "approve")]:
        report = (
            api(user).post(f"/api/v1/reports/{report['id']}/{step}/", {"version": report["version"]}).data
        )

    assert (report["state"], report["approved_by"]) == ("approved", "manager")
    assert api(manager).get(f"/api/v1/reports/{report['id']}/pdf/").status_code == 409
    assert (
        api(manager).patch(f"/api/v1/reports/{report['id']}/", {"version": 3, "title": "x"}).status_code
        == 409
    )


def test_a_report_needs_results_of_one_project(manager, project, other_project, test):
    sets = [test.specimen.set, make_test(other_project, "B").specimen.set]
    with pytest.raises(ValidationError, match="one project"):
        workflow.draft(user=manager, report=Report(), sets=sets)
    with pytest.raises(ValidationError, match="no results"):
        workflow.draft(user=manager, report=Report(), sets=[make_set(project, ["C"])])


@pytest.mark.django_db(transaction=True)
def test_people_who_draft_at_once_get_different_numbers(technician, test):
    def draft(_):
        try:
            return drafted(technician, test).number
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(draft, range(3)))) == 3
