import io
from datetime import timedelta

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from PIL import Image
from pypdf import PdfReader

from labsys.models.reports import Report
from labsys.reports import certifying, workflow
from labsys.tasks import print_report
from specimens.models.people import User
from specimens.models.projects import Lab, Project
from specimens.models.properties import BreakingMethod, Property, Specification
from specimens.models.results import Result
from specimens.services import casting, records, results
from tests.labsys.certified import approved, awaiting_approval, booked, certify, crushed, no_typesetter, told  # noqa: F401
from tests.labsys.test_report_mishaps import at_once
from tests.labsys.test_reports import AWKWARD, pdf_of, press, text_of
from tests.making import run_due_jobs
from tests.specimens.breaking.cases import crush, save

LAB = {
    "name": "Stone Lab",
    "address": "1 Quarry Road",
    "accreditation": "Accredited, no. 4711",
    "reason": "New",
}


def picture(mode="RGB", kind="PNG", size=(1200, 400)):
    Image.new(mode, size, "navy").save(file := io.BytesIO(), kind)
    return file.getvalue()


def save_lab(client, logo=None, **fields):
    upload = {"new_logo": SimpleUploadedFile("logo.png", logo)} if logo else {}
    return client.post(reverse("admin:specimens_lab_change", args=[Lab.get().pk]), LAB | upload | fields)


def printed(client, report):
    run_due_jobs([print_report])
    pdf = pdf_of(client, report)
    return PdfReader(io.BytesIO(pdf)).pages, text_of(pdf)


def offered(user):
    return {
        one.code: one.is_complete
        for interim in (False, True)
        for one in certifying.ready(user, interim=interim)
    }


def test_a_certificate_is_one_page_that_leads_with_the_strength(
    web, administrator, technician, manager, project
):
    save_lab(web(administrator), picture("CMYK", "JPEG"), report_text=AWKWARD)
    User.objects.filter(pk=manager.pk).update(name="Head of testing's name", title="Technical manager")
    Project.objects.update(client="Builder Ltd", client_address="2 Site Lane")
    BreakingMethod.objects.filter(name="EN 12390-3").update(limits={"edition": "2019"})
    received_on = timezone.localdate() - timedelta(days=27)
    sample = booked(
        technician,
        project,
        reference="T-48210",
        sampled_by="The client",
        received_on=received_on,
        condition="Moist",
    )
    strength = Property.objects.get(key="compressive_strength")
    records.save(user=manager, record=Specification(set=sample.sets.last(), property=strength, min_mean=37))
    crushed(technician, sample, 30, 44, 45)

    certify(web(technician), sample)
    press(web(manager), "approve", report := Report.objects.get())
    [page], text = printed(web(manager), report)

    assert len(page.images) == 1
    assert text.index("44.5 MPa") < text.index("Passes") < text.index("Builder Ltd")
    for words in (
        *("Test certificate", report.number, "Stone Lab", "1 Quarry Road", "Accredited, no. 4711", AWKWARD),
        *(
            "2 Site Lane",
            "T-48210",
            "Sampled by † The client",
            f"Received {date_format(received_on)}",
            "Moist",
        ),
        *("EN 12390-3:2019", "30.0 MPa", "7952", "2360", "Satisfactory", "0.6", "as received", "Page 1 of 1"),
        *("Head of testing's name, Technical manager", "End of certificate"),
    ):
        assert words in text


def test_the_long_report_has_the_letterhead_and_the_strength_on_its_first_page(web, administrator, project):
    save_lab(web(administrator), picture("RGBA"), report_text="Our terms apply.")
    crushed(administrator, sample := booked(administrator, project, [28, 28]), 44, 45)
    report = workflow.draft(
        user=administrator, report=Report(with_opinion=False), sets=list(sample.sets.all())
    )
    (first, *_), _ = printed(web(administrator), report)

    assert len(first.images) == 1
    for words in ("Accredited, no. 4711", "Our terms apply.", "44.5 MPa", "Mean of 2"):
        assert words in first.extract_text()


def test_long_names_shrink_the_type_and_lose_nothing(web, manager, project):
    def long(length):
        return ("Arbeitsgemeinschaft Talbrücke " * 40)[:length].strip()

    Lab.get()
    Lab.objects.update(name=long(120), address=long(150), accreditation=long(200), report_text=long(1000))
    Project.objects.update(name=long(200), client=long(200), client_address="Line\n" * 5)
    sample = booked(
        manager, project, [7, 7, 7, 28, 28, 28], reference="X" * 100, place=long(200), condition=long(200)
    )
    crushed(manager, sample, 30, 31, 32, 44, 45, 46)
    pages, text = printed(web(manager), certifying.draw_up(user=manager, sample=sample))

    assert len(pages) == 1
    assert text.count("X") >= 100
    assert "End of certificate" in text


@pytest.mark.parametrize(
    ("logo", "error"),
    [
        (b"<svg/>", "is no PNG"),
        (picture()[:300], "is damaged"),
        (picture("1", size=(6000, 6000)), "25 million pixels"),
    ],
    ids=["no picture", "cut short", "huge"],
)
def test_a_logo_that_cannot_be_printed_is_refused(web, administrator, logo, error):
    page = save_lab(web(administrator), logo)
    assert error in page.text
    assert "Stone Lab" in page.text
    assert Lab.get().logo is None


@pytest.mark.usefixtures("no_typesetter")
class TestDrafting:
    def test_the_final_certificate_supersedes_the_interim_one(self, web, technician, manager, project):
        sample = booked(technician, project, reference="T-1")
        assert "no result to certify" in told(certify(web(technician), sample))
        [early] = crushed(technician, sample, 30)
        assert offered(technician) == {sample.code: False}
        certify(web(technician), sample)
        press(web(manager), "approve", interim := Report.objects.get())
        assert interim.interim
        assert "Due " in str(interim.content["chapters"])
        assert "Nothing has changed" in told(certify(web(technician), sample))

        crushed(technician, sample, 44)
        assert offered(technician) == {}
        crushed(technician, sample, 45)
        results.correct(
            user=technician, result=early, changes={"inputs": {"peak_force_kn": 700}}, reason="Misread"
        )
        assert offered(technician) == {sample.code: True}
        certify(web(technician), sample)
        assert Report.objects.get(state="approved") == interim
        press(web(manager), "approve", final := Report.objects.first())

        assert Report.objects.get(state="approved") == final
        assert (final.number, final.revision, final.interim) == (interim.number, 2, False)
        assert (
            f"Changed since revision 1: the result of {early.specimen}."
            in final.content["closing"][1]["notes"]
        )
        assert offered(technician) == {}
        assert "Draft a revision" in told(certify(web(technician), sample))

    def test_a_void_or_cancelled_cube_keeps_no_certificate_interim(self, technician, project):
        sample = booked(technician, project, [28, 28, 28])
        _, dropped = crushed(technician, sample, 44, 20)
        results.void(user=technician, result=dropped, reason="Dropped")
        assert offered(technician) == {}
        last = sample.sets.get().specimens.last().planned_tests.get()
        casting.cancel(user=technician, planned=last, reason="Lost")

        assert offered(technician) == {sample.code: True}
        report = certifying.draw_up(user=technician, sample=sample)
        assert not report.interim
        assert offered(technician) == {sample.code: True}  # A draft has yet to be submitted.
        assert [one["value"] for one in report.content["headlines"]] == ["44.0 MPa"]
        assert all(words in str(report.content["closing"]) for words in ("Dropped", "Lost"))

    def test_a_set_with_a_long_report_gets_no_certificate_and_holds_up_no_other(
        self, web, technician, manager, project
    ):
        reported, other = (booked(technician, project, [28]) for _ in range(2))
        for sample in (reported, other):
            crushed(technician, sample, 44)
        report = workflow.draft(user=technician, report=Report(), sets=list(reported.sets.all()))
        workflow.approve(user=manager, report=workflow.submit(user=technician, report=report))

        assert list(offered(technician)) == [other.code]
        assert "1 certificate now awaits" in (words := told(certify(web(technician), reported, other)))
        assert f"No certificate for {reported}: The approved report {report}" in words

    def test_one_that_a_correction_has_outdated_is_drawn_up_afresh(self, web, technician, project):
        report = awaiting_approval(technician, project)
        result = report.sets.get().specimens.get().results.get()
        results.correct(
            user=technician, result=result, changes={"inputs": {"peak_force_kn": 900}}, reason="Misread"
        )
        assert "Data changed" in web(technician).get(reverse("admin:draft_certificates")).text

        assert "Data changed" not in certify(web(technician), report.sample).text
        assert Report.objects.get(state="submitted").content["headlines"][0]["value"] == "40.0 MPa"

    def test_an_issued_one_whose_result_changes_is_named(self, web, technician, manager, project):
        def named():
            return list(web(technician).get(reverse("admin:draft_certificates")).context["overtaken"])

        report = approved(technician, manager, project)
        assert named() == []
        results.void(user=technician, result=Result.objects.get(), reason="Another client's cube")
        assert named() == [report]
        assert "Changed since revision 1" in press(web(technician), "revise", report, reason="Withdrawn").text
        assert named() == []

    def test_a_pass_is_not_shown_for_a_class_that_was_corrected_since(
        self, web, technician, manager, customer, project
    ):
        report = workflow.approve(
            user=manager, report=awaiting_approval(technician, project, strength_class="C30/37")
        )
        sample, desk, client = report.sample, web(technician), web(customer)
        assert "has changed since" not in desk.get(sample.get_absolute_url()).text
        assert "As C30/37" not in client.get("/admin/").text
        Result.history.update(history_date=sample.cast_at - timedelta(days=30))
        sample.strength_class = "C45/55"
        save(sample)
        for url in (sample.get_absolute_url(), reverse("admin:draft_certificates")):
            assert "has changed since" in desk.get(url).text
        for url in (sample.get_absolute_url(), "/admin/"):
            assert "As C30/37:" in client.get(url).text

    def test_a_force_is_printed_without_the_noise_of_arithmetic(self, technician, project):
        sample = booked(technician, project, [28])
        crush(technician, sample.sets.get().specimens.get(), 692.9999999999999)
        assert "'693'" in str(certifying.draw_up(user=technician, sample=sample).content)

    def test_a_revision_can_become_a_long_report(self, web, technician, manager, project):
        press(web(technician), "revise", approved(technician, manager, project), reason="With plots")
        press(
            web(technician),
            "edit",
            revision := Report.objects.first(),
            correction="Plots",
            as_test_report="on",
        )
        press(web(technician), "submit", revision)
        press(web(manager), "approve", revision)

        in_force = Report.objects.get(state="approved")
        assert (in_force.kind, in_force.title, in_force.revision) == ("test", "Pump mix", 2)

    def test_the_list_can_be_narrowed_to_a_project(self, web, technician, manager, project, other_project):
        for own in (project, other_project):
            crushed(manager, booked(manager, own, [28]), 44)
        url = reverse("admin:draft_certificates")

        assert "SECRET (1)" in web(manager).get(url).text
        assert "SECRET" not in web(technician).get(url).text
        previews = web(manager).get(url, {"project": "P1"}).context["previews"]
        assert [one.sample.project for one in previews] == [project]

    def test_newer_samples_with_tests_to_come_do_not_bury_a_complete_one(self, web, technician, project):
        crushed(technician, complete := booked(technician, project, [28]), 44)
        crushed(technician, partly := booked(technician, project, [7, 28]), 30)
        desk, url = web(technician), reverse("admin:draft_certificates")

        final, interim = desk.get(url), desk.get(url, {"interim": 1})
        assert [one.sample for one in final.context["previews"]] == [complete]
        assert [one.sample for one in interim.context["previews"]] == [partly]
        assert 'href="?project=P1&amp;interim=1"' in desk.get(url, {"project": "P1"}).text
        assert f'value="{complete.pk}" checked' in final.text
        assert f'value="{partly.pk}">' in interim.text

    def test_an_old_sample_is_certified_from_its_page_or_by_api(self, web, api, technician, project):
        crushed(technician, sample := booked(technician, project, [28]), 44)
        with time_machine.travel(timezone.now() + timedelta(days=31)):
            assert offered(technician) == {}
        url = reverse("admin:draft_certificate", args=[sample.pk])
        assert url in web(technician).get(sample.get_absolute_url()).text
        assert "44.0 MPa" in web(technician).post(url, follow=True).text

        again = api(technician).post("/api/v1/reports/certificate/", {"sample": sample.pk}).data
        assert (again["id"], again["kind"], again["state"]) == (
            Report.objects.get().pk,
            "certificate",
            "draft",
        )

    @pytest.mark.django_db(transaction=True)
    def test_a_double_click_drafts_each_once(self, web, technician, project):
        both = [booked(technician, project, [28]) for _ in range(2)]
        for sample in both:
            crushed(technician, sample, 44)
        pages = at_once(*(lambda client=web(technician): certify(client, *both) for _ in range(2)))  # noqa: B008

        assert [one.state for one in Report.objects.all()] == ["submitted"] * 2
        assert [told(page) for page in pages] == ["2 certificates now await a manager's approval."] * 2

    def test_neither_list_asks_more_as_it_grows(self, web, technician, manager, project):
        def queries():
            awaiting_approval(technician, project)
            crushed(technician, booked(technician, project), 30)
            crushed(technician, booked(technician, project, [28]), 44)
            drafting = reverse("admin:draft_certificates")
            with CaptureQueriesContext(connection) as asked:
                for url in (drafting, f"{drafting}?interim=1", reverse("admin:approve_reports")):
                    assert "MPa" in client.get(url).text
            return len(asked)

        client = web(manager)
        assert [queries() for _ in range(3)][1:] == [queries()] * 2
