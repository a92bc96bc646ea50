"""A lab switches off the tests that it does not do."""

import re

import pytest
from django.urls import reverse

from specimens.models.instruments import Instrument
from specimens.models.materials import Material
from specimens.models.projects import Lab
from specimens.models.properties import Property
from tests.browser_forms import submit
from tests.making import make_set, make_test
from tests.specimens.breaking.cases import cast, crush, save, text_of


@pytest.fixture
def office(web, administrator):
    return web(administrator)


def page(client, name, *arguments):
    return client.get(reverse(f"admin:{name}", args=arguments), follow=True)


def switch_off(*keys):
    Lab.objects.filter(pk=Lab.get().pk).update(tests_off=list(keys))


def offers(client, specimen_set):
    return set(re.findall(r"/test/(\w+)/", client.get(specimen_set.get_absolute_url()).text))


def test_switching_off_asks_about_open_work_and_can_be_undone(office, api, administrator, project):
    cast(project)
    asked = submit(page(office, "specimens_lab_changelist"), tests_off=["compression", "hopkinson"])
    assert "Compression: 3 still to be finished" in asked.text
    assert Lab.get().tests_off == []
    submit(asked)
    assert Lab.get().tests_off == ["compression", "hopkinson"]

    submit(page(office, "specimens_lab_changelist"), tests_off=[], reason="A new press")
    assert Lab.get().tests_off == []

    client, version = api(administrator), Lab.get().version
    refused = client.patch("/api/v1/lab/1/", {"tests_off": ["creeping"], "version": version}, format="json")
    assert "Each must be one of creep, compression" in refused.text
    client.patch("/api/v1/lab/1/", {"tests_off": ["creep"], "version": version}, format="json")
    assert not Lab.get().does_creep


@pytest.mark.parametrize(
    ("name", "field"),
    [
        ("specimens_material_add", 'name="limit_pct"'),
        ("specimens_project_add", 'name="deformation_limit_pct"'),
        ("specimens_instrument_add", 'value="gauge"'),
        ("specimens_instrument_add", 'value="hopkinson_bar"'),
        ("import_file", 'value="readings"'),
        ("cast", 'name="hopkinson-ages"'),
        ("due_list", "Start the round"),
        ("specimens_specification_add", "Absorbed energy"),
        ("specimens_authorisation_add", 'name="creep_method"'),
        ("specimens_specimen_changelist", "ML, 10 years (mm)</label>"),
        ("index", "Register specimens"),
    ],
)
def test_their_fields_go(office, name, field):
    assert field in page(office, name).text
    switch_off("creep", "hopkinson")
    assert field not in page(office, name).text


@pytest.mark.parametrize(
    ("off", "gone", "kept"),
    [
        (["creep"], {"Reading round", "Register for creep", "Creep model", "Load levels"}, {"Today's tests"}),
        (["compression"], {"Today's tests"}, {"Book samples", "Reading round"}),
        (["compression", "hopkinson", "pull_off"], {"Book samples", "What-if"}, {"Reading round"}),
    ],
)
def test_their_menus_go(office, off, gone, kept):
    def menu():
        return {label for _, items in page(office, "due_list").context["menu"] for label, _ in items}

    assert gone <= menu()
    switch_off(*off)
    assert not gone & menu()
    assert {*kept, "Specimens", "Test results", "Reports"} <= menu()


def test_what_is_stored_or_planned_stays(office, manager, project):
    test, (crushed, waiting) = make_test(project, curve={7: 0.31}), cast(project, ages=[28, 28])
    crush(manager, crushed, 60)
    foam = save(Material(project=project, name="XPS", limit_pct=80))
    gauge = save(Instrument(code="G-1", kind="gauge"))
    switch_off("creep", "compression", "hopkinson")

    assert "0.31" in text_of(office.get(test.get_absolute_url()))
    assert "30.4" in text_of(office.get(crushed.get_absolute_url()))
    assert waiting.code in text_of(page(office, "due_list"))
    assert offers(office, waiting.set) == {"compression", "pull_off"}
    for record in (foam, gauge):
        form = page(office, f"specimens_{record._meta.model_name}_change", record.pk)
        assert submit(form, reason="Checked").status_code == 302
        record.refresh_from_db()
    assert (foam.limit_pct, gauge.kind) == (80, "gauge")


def test_slump_is_not_offered_on_foam(office, project):
    for name in ("Slump", "Heat flow"):
        save(Property(name=name))
    of_mix, of_foam = cast(project, ages=[28])[0].set, make_set(project)
    of_concrete = make_set(project, ["B"], material="Foamed concrete")
    assert {"slump", "heat_flow"} <= offers(office, of_mix) == offers(office, of_concrete)
    assert offers(office, of_mix) - offers(office, of_foam) == {"slump"}
    forms = [page(office, "specimens_sample_change", one.sample_id).text for one in (of_mix, of_foam)]
    assert ['name="slump_mm"' in form for form in forms] == [True, False]


def test_a_technician_starts_where_their_work_is(web, technician, project):
    def home():
        return web(technician).get("/admin/").url

    cast(project, ages=[28])
    assert home() == "/admin/today/"
    make_test(project, days_ago=1)
    assert home() == "/admin/round/"
    switch_off("creep")
    assert home() == "/admin/today/"
    switch_off("creep", "compression")
    assert home() == "/admin/due/"
