"""No route gives a client what has not been approved or shared."""

import re
from html import unescape
from itertools import product

import pyotp
import pytest
from django.contrib import admin
from django.db.models import F

from labsys.views import panels
from specimens import sharing
from specimens.access import Role
from specimens.jobqueue import outbox
from specimens.models.creep import CreepTest
from specimens.models.jobs import Queue
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.properties import Specification
from specimens.models.readings import Reading
from specimens.models.results import Measurement, Result
from specimens.models.specimens import Specimen
from specimens.services import mixes, notes, readings, results
from tests.labsys.access.routes import routes
from tests.labsys.access.two_projects import FORMULA, UNRIPE
from tests.labsys.access.visitors import Visitor
from tests.labsys.access.walking import CLIENTS, QUERIES, cases
from tests.making import run_jobs

pytestmark = pytest.mark.usefixtures("provisional_results")


def everything_for(visitor, lab):
    """Each page and resource, also searched, sorted and filtered by figures. Form tokens differ each time."""
    queries = [{}, {"q": "x"}, {"o": "-5"}, {"show": "limit"}, {"result_from": 10}, {"last_from": 0.5}]
    urls = {url for route, _, url in cases(lab) if "GET" in route.methods} - {"/healthz"}
    urls |= {f"/admin/export/list/{model._meta.model_name}.csv" for model in admin.site._registry}
    urls |= {lab.own[name].specimen.get_absolute_url() for name in ("result", "shot")}
    found = {}
    for url, query in product(sorted(urls), queries):
        is_list = url.endswith(".csv") or not re.search(r"/\d+/", url)
        if not query or (is_list and found[url, "{}"][0] == 200):
            seen = visitor.get(url, **query)
            found[url, str(query)] = (seen.status, re.sub(r"\b[A-Za-z0-9]{64}\b", "", seen.text))
    return found


def test_no_figure_changes_anything_that_a_client_gets(lab, monkeypatch):
    """Every figure of their project is changed, and they cannot tell from any route."""
    monkeypatch.setattr(pyotp, "random_base32", lambda: "A" * 32)  # A new second factor's secret.
    client, user, own = Visitor(lab.people["client"]), lab.people["technician"], lab.own
    specimen_url = own["specimen"].get_absolute_url()
    before, for_staff = everything_for(client, lab), Visitor(user).get(specimen_url).text

    Reading.objects.update(value_mm=F("value_mm") * 3)
    CreepTest.objects.update(last_deformation_mm=F("last_deformation_mm") * 3, x0_mm=0.1)
    Specimen.objects.update(
        mass_g=333, thickness_mm=F("thickness_mm") + 1, data_version=F("data_version") + 1
    )
    Specification.objects.update(min_single=400)
    Measurement.objects.update(value=F("value") / 9, flagged=True)
    for result in Result.objects.all():
        result.outcome["values"] = {key: value / 9 for key, value in result.outcome["values"].items()}
        Result.objects.filter(pk=result.pk).update(outcome=result.outcome)
    notes.add(user=user, specimen=own["specimen"], text="Looks weak")
    outbox.changed(Specimen)
    run_jobs(Queue.QUICK)

    after = everything_for(client, lab)
    assert not [request for request in before if before[request] != after[request]]
    assert sum(status == 200 for status, _ in before.values()) > 50
    assert ("1.08" in for_staff, "1.08" in Visitor(user).get(specimen_url).text) == (False, True)


def test_a_client_is_refused_each_filter_that_rests_on_figures(lab):
    """Also in a project that keeps its figures back, when another project of theirs shares them."""
    Project.objects.filter(pk=lab.other["project"].pk).update(provisional_results=True)
    lab.other["project"].members.add(lab.people["client"])
    client, staff, own = Visitor(lab.people["client"]), Visitor(lab.people["manager"]), lab.own["project"]
    probes = {
        "result_from": 0,
        "last_to": 99,
        "iso_from": 0,
        "ml_to": 99,
        "show": "limit",
        "status": "tested",
    }
    for name, value in (probes | {"property": "compressive_strength", "q": "x"}).items():
        assert staff.get("/api/v1/specimens/", **{name: value}).status == 200
        assert client.get("/api/v1/specimens/", **{name: value}).status == 403
        assert client.get(f"/api/v1/specimens/{lab.own['specimen'].pk}/", **{name: value}).status == 403
    for resource in ("results", "measurements", "readings"):
        assert staff.get(f"/api/v1/{resource}/", project=own.code).response.json()["count"]
        assert not client.get(f"/api/v1/{resource}/", project=own.code).response.json()["count"]


@pytest.mark.parametrize("role", ["insider"])
def test_no_reason_that_staff_gave_reaches_a_client(lab, role):
    user, own = lab.people["technician"], lab.own
    readings.void(user=user, reading=Reading.objects.filter(test=own["test"]).live().last(), reason=UNRIPE)
    results.void(user=user, result=Result.objects.get(pk=own["result"].pk), reason=UNRIPE)
    mix = MixDesign.objects.get(pk=own["mix"].pk)
    mix.instructions = "Slowly"
    mixes.save(user=user, mix=mix, components=list(mix.components.all()), reason=UNRIPE)
    run_jobs(Queue.QUICK)

    found = everything_for(Visitor(lab.people[role]), lab)
    faults = [request for request, (status, text) in found.items() if UNRIPE in text or status >= 500]
    assert not faults, str(faults)


@pytest.mark.parametrize("role", CLIENTS)
def test_no_link_leads_a_client_to_a_refusal(lab, role):
    visitor = Visitor(lab.people[role])
    pages = [
        visitor.get(url).text for _, rule, url in cases(lab) if rule.read in CLIENTS and "/admin/" in url
    ]
    links = {unescape(link) for page in pages for link in re.findall(r'href="(/admin/[^"#]*)', page)}
    assert len(links) > 10
    assert not {link for link in links if visitor.get(link).status in (403, 404)}


def test_provisional_results_of_one_project_open_no_other(lab):
    Project.objects.filter(pk=lab.other["project"].pk).update(provisional_results=True)
    lab.other["project"].members.add(lab.people["client"])
    client, faults = Visitor(lab.people["client"]), []
    for route, rule, url in cases(lab):
        if rule.read == "insider" and "GET" in route.methods:
            seen = client.get(url, **QUERIES.get(route.name, {}))
            is_closed = route.takes_id and rule.record in lab.own
            if (is_closed and seen.status != 404) or FORMULA in seen.text or "&lt;b&gt;x" in seen.text:
                faults.append(seen.request)
    assert not faults
    pages = [client.get(one["specimen"].get_absolute_url()).text for one in (lab.own, lab.other)]
    assert [("0.37" in page, "Provisional" in page) for page in pages] == [(False, False), (True, True)]


def test_the_allowlist_names_only_what_exists():
    names = {re.sub("-(list|detail)$", "", one.name) for one in routes()}
    listed = {*sharing.PROGRESS_PAGES, *sharing.PROVISIONAL_PAGES}
    listed |= {*sharing.PROGRESS_RESOURCES, *sharing.PROVISIONAL_RESOURCES}
    assert not {re.sub("^(labsys|specimens)_", "", name) for name in listed} - names
    lists = [value for name, value in vars(panels).items() if name.endswith("_PANELS")]
    panel_names = {panel.get_context.__name__ for of_page in lists for panel in of_page}
    assert not (sharing.PROGRESS_PANELS | sharing.PROVISIONAL_PANELS) - panel_names


def test_a_client_has_no_way_to_a_draft(lab):
    client = Visitor(lab.people[Role.CLIENT])
    for route, rule, _ in cases(lab):
        if route.takes_id and rule.record == "report" and "GET" in route.methods:
            seen = client.get(route.url(lab.own["draft"].pk))
            assert seen.status in (403, 404), seen.request
