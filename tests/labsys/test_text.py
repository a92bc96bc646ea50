"""Codes and names are ordered, found and told apart as people do it, on either database."""

import re
from contextlib import suppress
from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.admin.utils import get_fields_from_path
from django.core.exceptions import FieldDoesNotExist, ValidationError
from django.core.management import CommandError, call_command
from django.db import IntegrityError, connection, models
from django.urls import reverse
from django.utils import timezone

from labsys.models.reports import Report
from labsys.reports import workflow
from specimens.models.climate import Room
from specimens.models.instruments import Instrument
from specimens.models.jobs import Job
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.models.readings import Reading
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.models.text_keys import TextKey
from specimens.services import records, sets
from tests.making import log, make_set, make_test
from tests.specimens.importing.bringing import counts, imported, previewed

IN_ORDER = ["Ż-1", "ż-2", "Ż-10"]
SHUFFLED = ["Ż-10", "Ż-1", "ż-2"]


def codes_in(response):
    text = b"".join(response.streaming_content).decode() if response.streaming else response.text
    return list(dict.fromkeys(re.findall(r"[Żż]-\d+", text)))


def list_url(model):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")


def test_specimens_are_in_order_wherever_they_are_listed(web, api, manager, project):
    its_set, loaded_at = make_set(project, SHUFFLED), timezone.now() - timedelta(days=30)
    browser = web(manager)
    assert codes_in(browser.get(reverse("admin:start_tests", args=[its_set.pk]))) == IN_ORDER
    for specimen in its_set.specimens.order_by("pk"):
        log(sets.start(user=manager, test=specimen.creep_test, loaded_at=loaded_at), {7: 0.3})
    report = workflow.draft(user=manager, report=Report(with_opinion=False), sets=[its_set])

    for url in (
        list_url(Specimen),
        its_set.get_absolute_url(),
        f"{its_set.get_absolute_url()}labels/",
        reverse("admin:reading_round"),
        "/admin/due/",
        "/admin/search/?q=ż",
        "/api/v1/specimens/",
        "/api/v1/readings/csv/",
    ):
        assert codes_in(browser.get(url)) == IN_ORDER, url
    assert codes_in(browser.get(list_url(Specimen), {"o": "-1"})) == IN_ORDER[::-1]
    for section in report.content["chapters"][0]["sections"]:
        for table in section["tables"]:
            assert list(dict.fromkeys(re.findall(r"[Żż]-\d+", str(table)))) in (IN_ORDER, [])


@pytest.mark.parametrize(
    ("model", "field", "resource"),
    [
        (Project, "code", "projects"),
        (Instrument, "code", "instruments"),
        (Material, "name", "materials"),
        (Room, "name", "rooms"),
        (User, "username", "people"),
    ],
)
def test_other_lists_are_ordered_searched_and_filtered_alike(web, administrator, model, field, resource):
    browser = web(administrator)
    for text in SHUFFLED:
        model.objects.create(**{field: text})

    assert codes_in(browser.get(list_url(model))) == IN_ORDER
    assert codes_in(browser.get(f"/api/v1/{resource}/")) == IN_ORDER
    assert codes_in(browser.get(f"/api/v1/{resource}/", {field: "Ż-2"})) == ["ż-2"]
    if admin.site.get_model_admin(model).search_fields:
        assert [
            str(one).strip() for one in browser.get(list_url(model), {"q": "ż-1"}).context["cl"].result_list
        ] == [
            "Ż-1",
            "Ż-10",
        ]


def test_drop_downs_are_in_order(web, manager, project):
    for name in SHUFFLED:
        records.save(user=manager, record=Material(name=name, project=project))
    assert codes_in(web(manager).get(reverse("admin:register_sets"))) == IN_ORDER


def test_no_list_is_sorted_or_searched_by_a_text_that_lacks_a_key(web, administrator):
    plain = {(Report, "number"), (Property, "unit")}
    browser, without_key = web(administrator), set()
    admin.autodiscover()
    for model, model_admin in admin.site._registry.items():
        page = browser.get(list_url(model))
        if page.status_code != 200:
            continue
        listed = page.context["cl"]
        paths = [listed.get_ordering_field(name) for name in listed.sortable_by]
        paths += [
            path.removesuffix("__contains") for path in model_admin.get_search_fields(page.wsgi_request)
        ]
        for path in filter(lambda one: isinstance(one, str), paths):
            with suppress(FieldDoesNotExist):
                field = get_fields_from_path(model, path)[-1]
                is_text = isinstance(field, models.CharField | models.TextField) and not field.choices
                if is_text and not isinstance(field, TextKey) and field.name != "kind":
                    without_key.add((field.model, field.name))
    assert without_key - plain == {(Job, "error")}


def test_search_finds_any_alphabet_in_any_case(web, manager, project):
    project.client = "Łódź Beton"
    records.save(user=manager, record=project)
    specimen = make_test(project, "Łódź-1", material="Пенопласт").specimen
    browser = web(manager)

    def found(words):
        groups = browser.get("/admin/search/", {"q": words}).context["groups"]
        return {str(group["label"]) for group in groups}

    assert found("łódź") == found("ŁÓDŹ") == found("lodz") == {"specimens", "projects"}
    assert found("ПЕНО") == {"specimens", "sets", "materials"}
    assert found("%") == found("_") == set()
    assert browser.get("/admin/search/", {"q": "łÓdŹ-1"}).url == specimen.get_absolute_url()


def test_a_client_finds_specimens_in_order_and_in_any_capitals(web, customer, project):
    specimen = make_set(project, SHUFFLED).specimens.get(code="ż-2")
    browser = web(customer)

    assert codes_in(browser.get("/admin/search/", {"q": "ż"}, follow=True)) == IN_ORDER
    found = browser.get("/admin/search/", {"q": "Ż-2"}, follow=True)
    assert specimen.get_absolute_url() in dict(found.redirect_chain)


@pytest.mark.parametrize(
    ("resource", "field", "rest"),
    [
        ("projects", "code", {"name": "Any"}),
        ("instruments", "code", {}),
        ("materials", "name", {}),
        ("rooms", "name", {}),
        ("creep-methods", "name", {}),
        ("properties", "name", {}),
    ],
)
def test_a_name_is_taken_in_any_capitals(api, manager, resource, field, rest):
    client, url = api(manager), f"/api/v1/{resource}/"
    first = client.post(url, {field: "ŁÓDŹ"} | rest).data

    assert "Capitals make no difference" in client.post(url, {field: "łódź"} | rest).data[field][0]
    assert client.patch(f"{url}{first['id']}/", {field: "Łódź", "version": 1}).data[field] == "Łódź"
    assert not [name for name in first if name.endswith("_key")]


def test_a_form_says_so_beside_the_field(web, administrator, project):
    page = web(administrator).post(reverse("admin:specimens_project_add"), {"code": "p1", "name": "Twin"})
    assert list(page.context["adminform"].form.errors) == ["code"]
    with pytest.raises(CommandError, match="already exists"):
        call_command("createsuperuser", "--no-input", username="ADMIN", email="a@lab.example")


def test_sets_specimens_and_mixes_are_unique_and_automatic_codes_avoid_them(manager, project, other_project):
    taken = make_set(project, ["p1-002-1"])
    with pytest.raises(ValidationError, match="Capitals"):
        make_set(project, ["P1-002-1"])
    with pytest.raises(ValidationError, match="Capitals"):
        records.save(
            user=manager, record=SpecimenSet(code="p1-001", project=project, material=taken.material)
        )
    assert make_set(project, [""]).code == "P1-003"

    for owner in (project, other_project, None):
        records.save(user=manager, record=MixDesign(name="C30", project=owner))
        with pytest.raises(ValidationError, match="Capitals"):
            records.save(user=manager, record=MixDesign(name="c30", project=owner))


def test_the_database_refuses_a_twin_that_validation_came_too_early_to_see(db):
    Material.objects.create(name="ACME")
    with pytest.raises(IntegrityError):
        Material.objects.create(name="acme")


def test_the_api_takes_codes_in_any_capitals(api, manager, project):
    test, client = make_test(project, "Łódź-1"), api(manager)
    records.save(user=manager, record=Room(name="Keller Ä"))
    at = {"observed_at": test.moment_at(24).isoformat()}

    clash = [
        at | {"specimen": "ŁÓDŹ-1", "deformation_mm": 0.3},
        at | {"specimen": "łódź-1", "deformation_mm": 0.4},
    ]
    assert client.post("/api/v1/readings/", clash).status_code in (400, 409)
    assert client.post("/api/v1/readings/", clash[0]).status_code == 201
    assert client.get("/api/v1/readings/", {"specimen": "łódź-1", "project": "p1"}).data["count"] == 1
    assert client.post("/api/v1/climate/", at | {"room": "keller ä", "temperature_c": 23}).status_code == 201


def test_imports_take_codes_and_names_in_any_capitals(manager, project):
    make_test(project, "Łódź-1", material="Żużel")
    specimens = "specimen,project,product,set\nŁÓDŹ-1,p1,ŻUŻEL,p1-001\nłódź-2,p1,żużel,p1-001\n"
    assert counts(imported(manager, "specimens", specimens)) == {"new": 1, "already_there": 1}
    assert [model.objects.count() for model in (Project, Material, SpecimenSet, Specimen)] == [1, 1, 1, 2]

    imported(manager, "readings", "specimen,elapsed (d),deformation (mm)\nŁÓDŹ-1,1,0.3\nłódź-1,2,0.31\n")
    assert Reading.objects.filter(test__specimen__code="Łódź-1").count() == 2

    imported(manager, "mixes", "mix,project,ŻUŻEL (kg/m³),Water (kg/m³)\nMörtel,p1,300,150\n")
    again = previewed(manager, "mixes", "mix,project,żużel (kg/m³),WATER (kg/m³)\nMÖRTEL,P1,300,150\n")
    assert counts(again) == {"already_there": 1}


def test_a_file_that_lists_a_new_specimen_in_two_spellings_is_refused(manager, project):
    codes = ["ACME", *(f"S-{number}" for number in range(12)), "acme"]
    record = previewed(
        manager, "specimens", "specimen,project,product\n" + "".join(f"{one},P1,EPS\n" for one in codes)
    )
    assert record.state != "ready"
    assert "listed twice" in str(record.preview)


@pytest.fixture
def twins(manager, project):
    """As the upgrade leaves a lab that held both spellings."""
    tests = [make_test(project, code, material=name) for code, name in (("ACME", "Foam"), ("other", "Else"))]
    imported(
        manager, "mixes", "mix,project,Cement (kg/m³),Water (kg/m³)\nMortar,P1,300,150\nElse,P1,320,150\n"
    )
    Specimen.objects.filter(code="other").update(code="acme")
    Material.objects.filter(name="Else").update(name="FOAM")
    MixDesign.objects.filter(name="Else").update(name="MORTAR")
    migration = import_module("specimens.migrations.0003_fill_stored_labs")
    migration.fill_keys(apps, connection.schema_editor())
    return tests


def test_stored_twins_are_each_found_by_their_spelling_and_stay_editable(web, api, manager, twins):
    upper, lower = twins
    client = api(manager)
    for test, code in ((upper, "ACME"), (lower, "acme")):
        url = f"/api/v1/specimens/{test.specimen_id}/"
        assert web(manager).get("/admin/search/", {"q": code}).url == test.specimen.get_absolute_url()
        assert client.patch(url, {"mass_g": 8, "version": client.get(url).data["version"]}).status_code == 200
        reading = {"specimen": code, "observed_at": test.moment_at(24).isoformat(), "deformation_mm": 0.3}
        assert client.post("/api/v1/readings/", reading).status_code == 201
        assert test.readings.count() == 1
    for material in Material.objects.filter(kind="product"):
        records.save(user=manager, record=material)

    assert client.post("/api/v1/readings/", reading | {"specimen": "Acme"}).status_code == 400
    assert len(web(manager).get(list_url(Specimen), {"q": "Acme"}).context["cl"].result_list) == 2
    assert counts(previewed(manager, "specimens", "specimen,project\nACME,P1\nacme,P1\n")) == {
        "already_there": 2
    }
    with pytest.raises(ValidationError, match="Capitals"):
        make_set(upper.specimen.project, ["Acme"])
    version = client.get(url).data["version"]
    assert client.patch(url, {"code": "ACME", "version": version}).status_code == 400
    assert client.patch(url, {"code": "acme-2", "version": version}).status_code == 200


def test_twin_mixes_can_each_be_revised(api, manager, project, twins):
    for mix in MixDesign.objects.all():
        sets.register(user=manager, specimen_set=SpecimenSet(project=project, mix=mix), specimens=[])
        changed = {"instructions": "Stir", "version": mix.version}
        assert api(manager).patch(f"/api/v1/mixes/{mix.pk}/", changed).data["revision"] == 2
        found = api(manager).get("/api/v1/mixes/", {"name": mix.name}).data["results"]
        assert [(one["name"], one["revision"]) for one in found] == [(mix.name, 1), (mix.name, 2)]
