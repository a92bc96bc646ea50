"""What a client sees, with and without provisional results. test_client_walk.py covers all routes."""

import csv
import io

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from specimens.models.events import CreepEvent
from specimens.models.people import User
from specimens.models.properties import Property, Specification
from specimens.services import events, records
from tests.browser_forms import submit
from tests.making import MADE_UP_CURVE, make_set, make_test
from tests.specimens.breaking.cases import crush
from tests.specimens.mixing import cast, make_mix

LIST = "/admin/specimens/specimen/"


@pytest.fixture
def plain_client(project):
    user = User.objects.create_user("client", role="client")
    project.members.add(user)
    return user


@pytest.fixture
def weak(manager, project):
    """44.8 kN on a cylinder of 50 mm is 22.8 MPa, where 30 are asked for."""
    made, _ = cast(make_mix(project), [28, 56], days_ago=28)
    strength = Property.objects.get(key="compressive_strength")
    records.save(user=manager, record=Specification(set=made, property=strength, min_single=30))
    return crush(manager, made.specimens.first(), 44.8, note="Press stuttered")


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_result_shows_as_progress_until_provisional_results_are_on(web, api, manager, plain_client, weak):
    site, program, made = web(plain_client), api(plain_client), weak.specimen.set
    pages = ["/admin/", LIST, made.get_absolute_url(), weak.specimen.get_absolute_url()]
    assert "Fails" in web(manager).get(made.get_absolute_url()).text
    for url in pages:
        text = site.get(url).text
        assert "Tested" in text
        assert not any(words in text for words in ("22.8", "Fails", "stuttered", "Provisional"))
    for url in ("results/", "measurements/", f"sets/{made.pk}/figures/"):
        assert program.get(f"/api/v1/{url}").status_code == 403
    assert [one["done"] for one in program.get("/api/v1/planned-tests/").json()["results"]] == [True, False]
    listed = rows_of(site.get("/admin/export/list/specimen.csv"))
    assert [(row["Test"], row["Status"]) for row in listed] == [
        ("Compression at 56 d", "Planned"),
        ("Compression at 28 d", "Tested"),
    ]

    form = web(manager).get(reverse("admin:specimens_project_change", args=[made.project_id]))
    submit(form, provisional_results="on", reason="The client asked")

    for url in (*pages[2:], weak.get_absolute_url()):
        text = site.get(url).text
        assert ("22.8" in text, "Provisional" in text, "stuttered" in text) == (True, True, False)
    (result,) = program.get("/api/v1/results/").json()["results"]
    assert (result["provisional"], "note" in result) == (True, False)
    assert [one["provisional"] for one in program.get(f"/api/v1/sets/{made.pk}/figures/").json()] == [True]
    (row,) = rows_of(site.get("/admin/export/results.csv"))
    assert (row["provisional"], "Note" in row) == ("yes", False)
    assert "provisional" not in api(manager).get("/api/v1/results/").text


def test_a_collapse_is_not_given_away(web, api, manager, plain_client, project):
    test = make_test(project, curve=MADE_UP_CURVE)
    assert "Running" in web(plain_client).get(LIST).text
    events.record(
        user=manager, event=CreepEvent(test=test, kind="collapse", happened_at=timezone.now(), why="Tore")
    )

    page, program = web(plain_client).get(test.get_absolute_url()).text, api(plain_client)
    assert "Ended" in page
    assert "collapse" not in (page + program.get("/api/v1/creep-tests/").text).lower()
    for url in ("creep-tests/?state=collapsed", "specimens/?creep_test__state=collapsed"):
        assert "cannot filter by" in program.get(f"/api/v1/{url}").json()["detail"]


def test_the_list_is_searched_and_filtered_in_as_many_queries_for_any_length(
    web, plain_client, project, weak
):
    site = web(plain_client)

    def found(**asked):
        with CaptureQueriesContext(connection) as queries:
            return [row.specimen.code for row in site.get(LIST, asked).context["rows"]], len(queries)

    make_set(project, ["F1"])
    found()
    _, few = found()
    make_set(project, [f"G{number}" for number in range(20)], material="Cork")
    assert found()[1] == few
    assert found(q="eps")[0] == ["F1"]
    assert found(status="done")[0] == [weak.specimen.code]
    assert found(q="\0")[0] == []
    assert site.get("/admin/search/", {"q": "F1"}, follow=True).context["title"] == "F1"


def test_a_stale_sign_in_tab_leads_on(manager):
    manager.set_password("long-and-odd")
    manager.save()
    browser, typed = Client(enforce_csrf_checks=True), {"username": "manager", "password": "long-and-odd"}
    first, second, third = (browser.get("/admin/login/") for _ in range(3))
    submit(first, **typed)

    page = browser.get(submit(second, **typed).url, follow=True)
    assert "signed in already, as manager" in page.text

    del browser.cookies["sessionid"]
    page = browser.get(submit(third, **typed).url)
    assert "Please sign in again" in page.text
    assert submit(page, **typed).url == "/admin/"
    refused = browser.post("/admin/tokens/", {"name": "Logger"})
    assert (refused.status_code, "Nothing was saved" in refused.text) == (403, True)
