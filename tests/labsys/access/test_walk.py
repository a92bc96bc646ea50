"""Every route and method, for every role and for a stranger."""

import csv
import re
from html import unescape
from itertools import product

import pyotp
import pytest
from django.apps import apps
from django.contrib import admin
from django.db import transaction
from django.db.models import F

from labsys.views import panels
from specimens import sharing
from specimens.access import Role, access_to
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
from tests.labsys.access import two_projects
from tests.labsys.access.routes import RANKS, routes, rules
from tests.labsys.access.two_projects import FORMULA, MARKER, TAG, UNRIPE
from tests.labsys.access.visitors import Visitor
from tests.making import run_jobs

pytestmark = pytest.mark.django_db

CLIENTS = ["client", "insider"]
MEMBERS = [*CLIENTS, "technician"]
STAFF_ONLY = re.compile(rf"{UNRIPE}|(?<![\w.])98,?765")
LIST_OR_FORM = re.compile("(_changelist|_add|_change|-list)$")
# Exports read in chunks, the audit asks for each kind of record on its page, and the rest read no records.
NOT_LEVEL = re.compile("export|lab_audit|api_schema|chart_library")
# What lets a request get past its form, and so as far as its check of the role.
QUERIES = {
    "search": {"q": MARKER[:-1]},
    "mixes-batch": {"mass": 10},
    "batch_sheet": {"mass": 10},
}
BODY = {"version": 1, "reason": "Why", "name": "New"}
# The only table that a GET, or a client, changes. A manager who asks for a study leaves a job for a worker.
MAY_WRITE = {
    ("GET", "forecasts-as-of"): "specimens_job",
    ("GET", "forecasts-paper-models"): "specimens_job",
    ("POST", "api_tokens"): "specimens_token",
    ("POST", "revoke_token"): "specimens_token",
    ("POST", "logout"): "axes_accesslog",
}
# The usual names of parameters and fields, and the record that each takes.
FIELDS = {
    "project": "project",
    "specimen": "specimen",
    "set": "set",
    "sets": "set",
    "material": "material",
    "other": "material",
    "mix": "mix",
    "like": "mix",
    "test": "test",
    "also": "test",
    "load_level": "loadlevel",
    "mapping": "mapping",
    "cancelled": "plan",
}


@pytest.fixture(scope="module")
def lab(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        yield two_projects.build()
        transaction.set_rollback(True)


@pytest.fixture(autouse=True)
def provisional_results(request, lab, db):
    """For the insider, in both projects."""
    if "role" in request.fixturenames and request.getfixturevalue("role") == "insider":
        Project.objects.update(provisional_results=True)


def cases(lab, with_suffixes=False):
    """Each route with each of its rules, and its address in the own project. A suffix adds no view."""
    at_home, table = lab.shared | lab.own, rules()
    for route in routes():
        if with_suffixes or "format" not in route.pattern:
            for rule in (one for one in table if one.name == route.name):
                yield route, rule, route.url(at_home[rule.record].pk if rule.record != "-" else 0)


def faults_in(seen, role):
    kind, text = seen.response.get("Content-Type", ""), seen.text
    found = {
        "fails": seen.status >= 500,
        "shows the other project": role in ("stranger", *MEMBERS) and MARKER in text.lower(),
        "shows a cost, a draft or a staff's note": role in ("stranger", *CLIENTS) and STAFF_ONLY.search(text),
        "has a name as markup": "html" in kind and TAG in text,
        "has a name as a formula": ("sheet" in kind and "<f>" in text)
        or ("csv" in kind and any(cell[:1] == "=" for row in csv.reader(text.splitlines()) for cell in row)),
    }
    return [f"{seen.request} {fault}" for fault, is_so in found.items() if is_so]


def is_marked(seen):
    """A file that was uploaded is sent as it is."""
    return "provisional" in seen.text.lower() or "octet-stream" in seen.response["Content-Type"]


def rows_of(project):
    scoped = [model for model in apps.get_models() if hasattr(model, "access") and access_to(model).project]
    return [list(model.objects.filter(**{access_to(model).project: project.pk}).values()) for model in scoped]


def test_the_table_knows_every_route():
    names = {route.name for route in routes()}
    assert not names - {rule.name for rule in rules()}, "Add these to the table in routes.py."
    implied = ("-list", "-detail", "-history")
    assert not {rule.name for rule in rules() if not rule.name.endswith(implied)} - names


@pytest.mark.parametrize("role", RANKS[:-1])
def test_each_role_gets_what_the_table_says(lab, role):
    visitor, faults, pages = Visitor(lab.people.get(role)), [], []
    body = BODY | {"project": lab.own["project"].pk}
    queries = QUERIES | {"products-comparison": {"other": lab.own["material"].pk}}
    for route, rule, url in cases(lab, with_suffixes=role == "stranger"):
        for method in route.methods:
            reads = method in ("GET", "OPTIONS")
            seen = visitor.send(method, url, queries.get(route.name) if reads else body)
            faults += faults_in(seen, role)
            pages.append(seen.text)
            if RANKS.index(role) < RANKS.index(rule.read if reads else rule.write):
                is_right = seen.status == (401 if role == "stranger" else 403) and not seen.written
                # OPTIONS describes the route, and runs none of it.
                is_right |= method == "OPTIONS" and role != "stranger"
            elif method == "GET" and route.takes_id and rule.record != "-":
                is_right = seen.status < 300 or seen.status == 405
            else:
                is_right = seen.status not in (401, 403) or route.name == "logout"
            if method == "GET" and seen.status == 200 and role == rule.read == "insider":
                faults += [] if is_marked(seen) else [f"{seen.request} is not marked as provisional"]
            if not is_right:
                faults.append(f"{seen.request} ({route.name}) answers {seen.status}")
            allowed = {MAY_WRITE.get((method, route.name))}
            if (reads or role in CLIENTS) and seen.written - allowed:
                faults.append(f"{seen.request} changes {seen.written}")
    assert not faults, "\n".join(faults)
    # The walk has eyes for what it looks for.
    everything = "".join(pages)
    assert (MARKER in everything) == (role in ("manager", "administrator"))
    assert bool(STAFF_ONLY.search(everything)) == (role not in ("stranger", *CLIENTS))
    assert ("&lt;b&gt;x" in everything and FORMULA in everything) == (role != "stranger")


@pytest.mark.parametrize("role", MEMBERS)
def test_the_other_projects_ids_name_nothing(lab, role):
    visitor, faults = Visitor(lab.people[role]), []
    for route, rule, _ in cases(lab):
        for method in route.methods if route.takes_id and rule.record in lab.other else ():
            seen = visitor.send(
                method, route.url(lab.other[rule.record].pk), None if method == "GET" else BODY
            )
            faults += faults_in(seen, role)
            may = RANKS.index(role) >= RANKS.index(rule.read if method == "GET" else rule.write)
            is_right = seen.status in ((404, 405) if may else (403, 404)) or method == "OPTIONS"
            if seen.written or not is_right:
                faults.append(f"{seen.request} answers {seen.status}, and changes {seen.written}")
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("role", MEMBERS)
def test_no_parameter_or_field_reaches_the_other_project(lab, role):
    visitor, project, faults = Visitor(lab.people[role]), lab.other["project"], []
    ids = {name: lab.other[record].pk for name, record in FIELDS.items()}
    ids[f"{lab.other['test'].pk}-value_mm"] = 0.4
    before = rows_of(project)
    for (route, _, url), name in product(cases(lab), ["project", "set"]):
        if route.name.endswith("-list") and "GET" in route.methods:  # These refuse the unknown names below.
            faults += faults_in(visitor.get(url, **{name: ids[name]}), role)
    for route, rule, url in cases(lab):
        for method in {*route.methods} - {"OPTIONS", "DELETE"}:
            if RANKS.index(role) >= RANKS.index(rule.read if method == "GET" else rule.write):
                seen = visitor.send(
                    method, url, ids if method == "GET" else BODY | ids, lambda: rows_of(project)
                )
                faults += faults_in(seen, role)
                assert seen.after in (None, before), seen.request
    assert not faults, "\n".join(faults)


def test_no_record_can_be_made_in_or_pointed_at_the_other_project(lab):
    technician, manager = Visitor(lab.people["technician"]), Visitor(lab.people["manager"])
    refused = 0
    for route, rule, url in cases(lab):
        if route.name.endswith("-detail") and rule.record in lab.other and rule.write == "technician":
            own, theirs = manager.get(url), manager.get(route.url(lab.other[rule.record].pk))
            own, theirs = own.response.json(), theirs.response.json()
            seen = technician.send(
                "POST", url.rsplit("/", 2)[0] + "/", theirs | {"code": "New", "name": "New"}
            )
            assert (seen.status in (400, 405), seen.written) == (True, set()), seen.request
            for name in FIELDS.keys() & own.keys() if "PATCH" in route.methods else ():
                if own[name] != theirs[name]:
                    seen = technician.send("PATCH", url, {name: theirs[name], "version": own["version"]})
                    assert seen.status in (400, 409) or seen.response.json()[name] == own[name], (url, name)
                    refused += seen.status == 400
    assert refused >= 10


@pytest.mark.parametrize("role", MEMBERS)
def test_lists_count_search_and_export_only_the_own_project(lab, role):
    visitor, table, faults = Visitor(lab.people[role]), {rule.name: rule for rule in rules()}, []
    theirs = {(type(record), record.pk) for record in lab.other.values()}
    for model, model_admin in admin.site._registry.items():
        name = model._meta.model_name
        exports = [visitor.get(f"/admin/export/list/{name}.{ending}") for ending in ("csv", "xlsx")]
        faults += [fault for seen in exports for fault in faults_in(seen, role)]
        may_read = RANKS.index(role) >= RANKS.index(table[f"{name}_changelist"].read)
        assert {seen.status for seen in exports} == {200 if may_read else 403}, name
        if may_read and (role, name) not in product(CLIENTS, ["specimen"]):  # Theirs is no admin list.
            url = f"/admin/{model._meta.app_label}/{name}/"
            listed = visitor.get(url, o="-1.2").response.context["cl"]
            assert listed.full_result_count == len(listed.result_list), name
            assert not theirs & {(model, row.pk) for row in listed.result_list}, name
            if model_admin.search_fields:
                assert visitor.get(url, q=MARKER).response.context["cl"].result_count == 0, name
    for route, rule, url in cases(lab):
        if (
            route.name.endswith("-list")
            and rule.record in lab.other
            and (seen := visitor.get(url)).status == 200
        ):
            answer = seen.response.json()
            assert answer["count"] == len(answer["results"]) > 0, url
            assert lab.other[rule.record].pk not in [row.get("id") for row in answer["results"]], url
    assert not faults, "\n".join(faults)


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


@pytest.mark.parametrize(
    ("url", "record", "kind"),
    [
        ("/admin/note/{}/photo/", "note", "image/png"),
        ("/api/v1/notes/{}/photo/", "note", "image/png"),
        ("/admin/result/{}/file/", "shot", "application/octet-stream"),
        ("/api/v1/results/{}/file/", "shot", "application/octet-stream"),
        ("/admin/import/{}/file/", "import", "application/octet-stream"),
        ("/api/v1/imports/{}/file/", "import", "application/octet-stream"),
        ("/admin/report/{}/pdf/", "report", "application/pdf"),
        ("/api/v1/reports/{}/pdf/", "report", "application/pdf"),
    ],
)
def test_a_file_goes_only_to_its_project_and_never_as_html(lab, url, record, kind):
    """The photo holds a script, and the other uploads are named .html."""
    technician = Visitor(lab.people["technician"])
    headers = technician.get(url.format(lab.own[record].pk)).response.headers
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == (kind, "nosniff")
    assert headers["Content-Disposition"].startswith("attachment") or kind == "image/png"
    assert technician.get(url.format(lab.other[record].pk)).status == 404
    lab.own["project"].members.remove(lab.people["technician"])
    assert technician.get(url.format(lab.own[record].pk)).status == 404


def test_someone_deactivated_is_a_stranger_at_once(lab):
    visitor, users = Visitor(lab.people["manager"]), type(lab.people["manager"]).objects
    assert [visitor.get(url).status for url in ("/admin/", "/api/v1/sets/")] == [200, 200]
    users.filter(username="manager").update(is_active=False)
    assert [visitor.get(url).status for url in ("/admin/", "/api/v1/sets/")] == [401, 401]
    visitor.client.cookies.load(visitor.session)
    assert visitor.client.get("/api/v1/sets/").status_code == 401


def test_no_list_or_form_makes_more_queries_or_offers_more_sets_as_the_lab_grows(lab):
    """The lab gains a project with a record of every kind, of which the client is a member too."""
    visitors = {role: Visitor(lab.people[role]) for role in ("administrator", "client")}
    asked = [
        (role, url)
        for route, rule, url in cases(lab)
        if (rule.record == "-" or LIST_OR_FORM.search(route.name)) and not NOT_LEVEL.search(route.name)
        for role in visitors
        if "GET" in route.methods and RANKS.index(rule.read) <= RANKS.index(role)
    ]
    two_projects.add_certificates(lab.own["project"], lab.people["manager"])
    before = [visitors[role].get(url).queries for role, url in asked]
    two_projects.grow(lab)
    faults = []
    for (role, url), queries in zip(asked, before, strict=True):
        if (seen := visitors[role].get(url)).queries > queries:
            faults.append(f"{url} goes from {queries} to {seen.queries} queries for the {role}")
        if re.search(r"<option[^>]*>MORE-\d", seen.text):
            faults.append(f"{url} offers the lab's samples, sets or specimens")
    assert len(asked) > 150
    assert not faults, "\n".join(faults)
