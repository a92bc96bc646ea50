"""What holds for every resource and export, on the demo. FUZZ_EXAMPLES=100 fuzzes for longer."""

import json
import os
import re

import pytest
import schemathesis
from django.apps import apps
from django.contrib import admin
from django.db import connection, transaction
from django.test import RequestFactory
from django.test.utils import CaptureQueriesContext
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from labsys import urls
from specimens.access import Role, access_to, visible
from specimens.models.people import User
from specimens.models.results import Measurement
from specimens.sharing import is_open_to
from tests.labsys.test_exports import missing_from, table

RESOURCES = [(prefix, viewset.queryset.model, viewset) for prefix, viewset, _ in urls.router.registry]
MODELS = {prefix: model for prefix, model, viewset in RESOURCES if hasattr(viewset, "list")}
SERVED_WITHIN_OTHERS = {"Amendment", "Forecast", "MixComponent", "StoredFile"}
# A token must not be able to make its own successor. A deleted reading is only a line of the audit.
ONLY_ON_PAGES = {"Token", "DeletedReading"}
AWKWARD = [None, True, "", " ", "x" * 600, "NaN", "1e999", 0, -1, 0.5, 1e-320, 1e12, 1e308, 2**63, 10**400]
AWKWARD += [[], {}, [[]], [None], [{}], {"a": {}}, "0001-01-01", "9999-12-31", "2020-01-01T00:00:00Z"]


@pytest.fixture(scope="module")
def schema():
    return json.loads(json.dumps(SchemaGenerator().get_schema(public=True), default=str))


def ids_under(path, count=4):
    """Spread over the table, since the demo's records differ from part to part."""
    model = MODELS.get(path.split("/")[3])
    ids = list(model.objects.order_by("pk").values_list("pk", flat=True)) if model else []
    return ids[:: len(ids) // count or 1] or [1]


def at(path, pk):
    return re.sub(r"{\w+}", str(pk), path)


def test_every_record_that_is_shown_has_a_resource():
    shown = {model.__name__ for model in apps.get_models() if hasattr(model, "access")}
    assert shown - {model.__name__ for model in MODELS.values()} == SERVED_WITHIN_OTHERS | ONLY_ON_PAGES


@pytest.mark.parametrize("role", [Role.CLIENT, Role.TECHNICIAN])
def test_someone_without_projects_gets_only_what_the_pages_show(db, lab, schema, api, role):
    outsider = User.objects.create_user("outsider", role=role)
    client = api(outsider)
    for prefix, model in MODELS.items():
        answer = client.get(f"/api/v1/{prefix}/")
        if outsider.is_at_least(access_to(model).read) and is_open_to(outsider, prefix):
            assert answer.json()["count"] <= visible(outsider, model).count(), prefix
        else:
            assert answer.status_code == 403, prefix
    for path, methods in schema["paths"].items():
        if "{" in path and (model := MODELS.get(path.split("/")[3])):
            hidden = model.objects.exclude(pk__in=visible(outsider, model)).first()
            for method in methods if hidden else ():
                assert client.generic(method.upper(), at(path, hidden.pk)).status_code in (403, 404), path
    sheet = client.get("/api/v1/readings/csv/")
    assert sheet.status_code == 403 if role == Role.CLIENT else len(sheet.getvalue().splitlines()) == 1


def test_no_list_asks_the_database_once_for_each_row(db, lab, api):
    client = api(lab)
    for prefix in MODELS:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/api/v1/{prefix}/?page_size=500").status_code == 200
        shapes = [re.sub(r"\d+", "", query["sql"]) for query in queries]
        assert len(shapes) == len(set(shapes)), (prefix, max(shapes, key=shapes.count))


def test_every_list_refuses_an_unknown_filter_and_names_those_of_the_schema(db, lab, schema, api):
    client = api(lab)
    for prefix in [*MODELS, "readings/csv", "models/jobs"]:
        answer = client.get(f"/api/v1/{prefix}/?colour=red")
        assert answer.status_code == 400, prefix
        offered = {one["name"] for one in schema["paths"][f"/api/v1/{prefix}/"]["get"].get("parameters", ())}
        named = re.findall(r"\w+", answer.json()["colour"][0].partition("Use")[2])
        assert set(named) == offered - {"page", "page_size"}, prefix


def test_every_filter_of_a_list_finds_the_same_records_in_the_api(db, lab, api, web):
    client, browser, narrowed = api(lab), web(lab), set()
    for prefix, model in MODELS.items():
        if not (admin.site.is_registered(model) and admin.site.get_model_admin(model).list_filter):
            continue
        url = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        whole = browser.get(url).context["cl"]
        queries = [{"q": "a"}] if whole.search_fields else []
        for spec in whole.filter_specs:
            if isinstance(spec, admin.SimpleListFilter):
                queries += [{spec.parameter_name: key} for key, _ in spec.lookup_choices[:3]]
            elif hasattr(spec, "filterset_class"):
                queries += [{name: 1} for name in spec.expected_parameters()]
        for query in queries:
            request = RequestFactory().get(url, query)
            request.user = lab
            listed = whole.model_admin.get_changelist_instance(request).result_count
            assert client.get(f"/api/v1/{prefix}/", query | {"page_size": 1}).json()["count"] == listed, query
            narrowed |= query.keys() if 0 < listed < whole.result_count else set()
    assert narrowed >= {"q", "status", "property", "data", "test", "result_from", "iso_to"}


def test_every_list_of_the_demo_exports_whole(db, lab, web):
    browser = web(lab)
    for model in admin.site._registry:
        listed = browser.get(f"/admin/{model._meta.app_label}/{model._meta.model_name}/")
        if listed.status_code == 200:
            rows = table(browser, f"list/{model._meta.model_name}", "xlsx")
            assert len(rows) == listed.context["cl"].result_count, model
            assert not missing_from(rows, listed), model
    for query in ({"show": "limit"}, {"status": "tested"}, {"property": "pull_off_strength"}, {"o": "-7"}):
        listed = browser.get("/admin/specimens/specimen/", query)
        assert listed.context["cl"].result_count, query
        assert not missing_from(table(browser, "list/specimen", "xlsx", **query), listed), query
    pull_offs = Measurement.objects.filter(result__kind="pull_off", specimen__project__code="EPOXY")
    exported = [row["Pull-off strength (MPa)"] for row in table(browser, "results", "xlsx", q="EPOXY")]
    assert sorted(filter(None, exported)) == sorted(pull_offs.values_list("value", flat=True)) != []
    for mix in table(browser, "list/mixdesign", "xlsx"):
        assert sum(share for name, share in mix.items() if "% of the whole" in name) == pytest.approx(100)


def test_a_records_history_is_not_for_clients(db, lab, api):
    [project] = api(lab).get("/api/v1/projects/?page_size=1").json()["results"]
    url = f"/api/v1/projects/{project['id']}/"
    api(lab).patch(url, {"name": "New", "version": project["version"], "reason": "Typo"})
    latest = api(lab).get(f"{url}history/").json()[0]
    assert (latest["who"], latest["why"], latest["values"][0]["new"]) == ("admin", "Typo", "New")
    customer = User.objects.create_user("client", role=Role.CLIENT)
    customer.projects.add(project["id"])
    assert api(customer).get(f"{url}history/").status_code == 403


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ("[" + "0," * 6_000_000 + "0]", 413, "larger than 10 MB"),
        ("[" * 1_000_000, 400, "nested"),
        ("[" * 11 + "]" * 11, 400, "nested"),
        (r'{"name": "\ud800"}', 400, "surrogate"),
        (r'{"\u0000": 1}', 400, "NUL"),
        ('{"a": 1e999}', 400, "too large"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_body_past_the_limits_is_refused(db, lab, api, body, status, cause):
    for prefix in ("readings", "results", "materials"):
        answer = api(lab).post(f"/api/v1/{prefix}/", body, content_type="application/json")
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)


def test_schemathesis_finds_no_server_error(db, lab, schema, api):
    """Generated ids would name nothing, so they are swapped for the demo's; each request is undone."""
    client, faults = api(lab), {}

    def send(operation, case, chance):
        url = at(operation.path, chance.choice(ids_under(operation.path)))
        body = case.body if isinstance(case.body, dict | list) else {}
        if isinstance(body, dict):
            body = {name: _plausible(name, value, chance) for name, value in body.items()}
            if operation.method == "patch":
                body["version"] = client.get(url).json().get("version")
            if body and chance.random() < 0.5:
                body[chance.choice(sorted(body))] = chance.choice(AWKWARD)
        query = {name: str(value) for name, value in (case.query or {}).items()}
        with transaction.atomic():
            try:
                content = json.dumps(body, default=str)
                answer = client.generic(
                    operation.method.upper(), url, content, "application/json", query_params=query
                )
                assert answer.status_code < 500
            except Exception as error:
                faults.setdefault(f"{operation.label}: {error!r:.150}", f"{url} {query} {body}"[:400])
            transaction.set_rollback(True)

    examples = int(os.environ.get("FUZZ_EXAMPLES", 3))
    briefly = settings(
        max_examples=examples, phases=[Phase.generate], suppress_health_check=list(HealthCheck)
    )
    for result in schemathesis.openapi.from_dict(schema).get_all_operations():
        operation = result.ok()

        @briefly
        @given(operation.as_strategy(), st.randoms(use_true_random=True))
        def attempt(case, chance):
            send(case.operation, case, chance)

        attempt()
    assert not faults, json.dumps(faults, indent=1)


def _plausible(name, value, chance):
    if isinstance(value, int) and not isinstance(value, bool):
        return chance.randint(1, 8)
    if name == "specimen":
        return chance.choice(MODELS["specimens"].objects.values_list("code", flat=True))
    return value
