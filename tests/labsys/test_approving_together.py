import pytest
from django.urls import reverse
from rest_framework.test import APIClient

from labsys.models.mail import ReportMail
from labsys.models.reports import Report
from labsys.reports import certifying
from specimens.models.people import Token
from specimens.models.projects import Project
from specimens.models.results import Result
from specimens.services import results
from tests.labsys.certified import awaiting_approval, no_typesetter, told  # noqa: F401
from tests.labsys.test_report_mishaps import at_once
from tests.labsys.test_reports import press
from tests.making import PASSWORD

pytestmark = pytest.mark.usefixtures("no_typesetter")


def review(client):
    return client.get(reverse("admin:approve_reports"))


def approve(page, password=PASSWORD):
    """Send the form with every report that the page has listed."""
    form = {"reports": [row["key"] for row in page.context["rows"]], "password": password}
    return page.client.post(reverse("admin:approve_reports"), form, follow=True)


def states():
    return [one.state for one in Report.objects.order_by("pk")]


def correct(user, report):
    result = Result.objects.get(specimen__set__sample=report.sample)
    results.correct(user=user, result=result, changes={"inputs": {"peak_force_kn": 900}}, reason="Misread")


def test_the_list_shows_what_is_approved_and_who_will_get_it(web, technician, manager, project):
    Project.objects.update(contacts="site@client.example")
    for ticket in ("T-1", "T-2"):
        awaiting_approval(technician, project, reference=ticket)
    page = review(web(manager))
    for words in ("T-1", "T-2", "44.0 MPa", "990", "No instrument is named", "Goes to site@client.example"):
        assert words in page.text

    assert "2 reports are approved" in told(approve(page))
    assert states() == ["approved"] * 2


def test_what_cannot_be_approved_is_named_and_holds_up_no_other(web, technician, manager, project):
    corrected, redrawn, good = (awaiting_approval(technician, project) for _ in range(3))
    own = awaiting_approval(manager, project)
    page = review(web(manager))
    assert page.text.count('type="checkbox" name="reports"') == 3
    for report in (corrected, redrawn):
        correct(technician, report)
    certifying.draw_up_and_submit(user=technician, sample=redrawn.sample)

    after = approve(page)
    assert states() == ["submitted", "submitted", "approved", "submitted"]
    for words in (
        f"1 report is approved: {good}",
        f"{corrected}: This report's data have changed",
        f"{redrawn}: technician changed this report",
        f"{own}: You drafted",
    ):
        assert words in told(after)
    assert [bool(row["changes"]) for row in after.context["rows"]] == [True, False, False]


def test_approval_needs_the_approvers_password(web, technician, manager, project):
    report, client = awaiting_approval(technician, project), web(manager)
    assert "Enter your password" in told(press(client, "approve", report, password=""))
    assert "not your password" in told(press(client, "approve", report, password="wrong"))
    page = approve(review(client), "wrong")
    assert "not your password" in page.text
    assert page.context["rows"][0]["is_ticked"]

    for _ in range(3):
        approve(review(client), "wrong")
    assert approve(review(client)).status_code == 429  # As on the sign-in page.
    assert states() == ["submitted"]


def test_a_browser_left_signed_in_approves_neither_by_api_nor_with_a_new_token(
    web, technician, manager, project
):
    report, session = awaiting_approval(technician, project), APIClient()
    session.force_login(manager, backend="django.contrib.auth.backends.ModelBackend")
    url, step = f"/api/v1/reports/{report.pk}/approve/", {"version": report.version}
    assert session.post(url, step).status_code == 403
    web(manager).post(reverse("admin:api_tokens"), {"name": "Script"})
    assert not Token.objects.exists()

    key = (
        web(manager)
        .post(reverse("admin:api_tokens"), {"name": "Script", "password": PASSWORD})
        .context["key"]
    )
    assert APIClient().post(url, step, headers={"Authorization": f"Token {key}"}).data["state"] == "approved"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("same_person", [True, False])
def test_two_clicks_or_two_managers_approve_each_once(
    web, technician, manager, administrator, project, same_person
):
    Project.objects.update(contacts="site@client.example")
    for _ in range(2):
        awaiting_approval(technician, project)
    pages = [review(web(one)) for one in (manager, manager if same_person else administrator)]
    answers = at_once(*(lambda page=page: approve(page) for page in pages))

    assert states() == ["approved"] * 2
    assert ReportMail.objects.count() == Report.history.filter(state="approved").count() == 2
    assert " ".join(map(told, answers)).count("Not approved") == (0 if same_person else 2)
