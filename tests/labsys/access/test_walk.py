"""Every route and method, for every role and for a stranger."""

from itertools import product

import pytest
from django.apps import apps
from django.contrib import admin

from specimens.access import access_to
from tests.labsys.access.routes import RANKS, routes, rules
from tests.labsys.access.two_projects import FORMULA, MARKER
from tests.labsys.access.visitors import Visitor
from tests.labsys.access.walking import CLIENTS, MEMBERS, QUERIES, STAFF_ONLY, cases, faults_in

pytestmark = pytest.mark.usefixtures("provisional_results")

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
