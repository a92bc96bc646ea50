"""Ways round the scope that no walk along the routes would find."""

import os
import subprocess
import sys

import pytest
from django.contrib.contenttypes.models import ContentType
from django.core.exceptions import ValidationError

from specimens.models.jobs import Job
from specimens.models.materials import Material
from specimens.services import records
from tests.making import make_set, make_test
from tests.specimens.mixing import ingredient, make_mix


@pytest.mark.parametrize(
    "probe",
    [
        "material/?cost_per_kg__gt=1",
        "material/?sets__isnull=False",
        "specimen/?set__material__cost_per_kg__gt=1",
        "specimenset/?reports__isnull=False",
        "mixdesign/?sets__id__gt=1",
        "project/?members=1",
        "result/?entered_by=1",
        "creepmethod/?tests__gt=0",
    ],
)
def test_a_list_takes_no_lookup_but_its_own_filters(web, technician, probe):
    assert web(technician).get(f"/admin/specimens/{probe}").status_code == 400
    assert web(technician).get(f"/admin/export/list/{probe.replace('/', '.csv')}").status_code == 400


def test_a_manager_learns_nothing_of_a_password(web, manager, administrator):
    administrator.set_password("secret")
    administrator.save()
    site, people = web(manager), "/admin/specimens/user/"
    assert site.get(people, {"password__startswith": "md5"}).status_code == 400
    page = site.get(f"{people}{administrator.pk}/change/")
    assert (page.status_code, "md5" in page.text) == (200, False)
    assert site.get(people, {"role__exact": "administrator"}).context["cl"].result_count == 1


def test_not_even_a_manager_ties_two_projects_together(manager, project, other_project):
    own, theirs = make_test(project, "own"), make_test(other_project, "theirs")
    made, load = own.specimen.set, theirs.load_level
    material = made.material
    made.material, own.load_level = theirs.specimen.set.material, load
    make_mix(project)
    material.project = (sand := ingredient("Sand")).project = other_project
    for record, field in [(made, "material"), (own, "load_level"), (material, "project"), (sand, "project")]:
        with pytest.raises(ValidationError) as refusal:
            records.save(user=manager, record=record)
        assert field in refusal.value.message_dict
    load.project = project
    with pytest.raises(ValidationError, match="stays in its project"):
        records.save(user=manager, record=load)


def test_no_history_tells_whose_a_material_was(web, manager, technician, project, other_project):
    material = records.save(user=manager, record=Material(project=other_project, name="Foam"))
    material.project = project
    records.save(user=manager, record=material)
    specimen = make_set(project, material="Foam").specimens.get()
    for url in (
        f"/admin/specimens/material/{material.pk}/history/",
        f"/api/v1/materials/{material.pk}/history/",
        f"/admin/specimen/{specimen.pk}/audit/",
        f"/admin/export/specimen/{specimen.pk}/audit.csv",
    ):
        shown = web(technician).get(url).getvalue()
        assert (b"another project" in shown, b"SECRET" in shown) == (True, False)
        assert b"SECRET" in web(manager).get(url).getvalue()


def test_djangos_own_ways_to_a_record_are_closed(web, customer, other_project):
    made, site = make_set(other_project), web(customer)
    assert site.get(f"/admin/r/{ContentType.objects.get_for_model(made).pk}/{made.pk}/").status_code == 404
    assert site.get("/admin/autocomplete/").status_code == 404


def test_a_taken_code_tells_nothing_more(api, technician, project, other_project):
    theirs, own = make_test(other_project, "T").specimen, make_set(project)
    client, reading = api(technician), {"observed_at": "2020-01-01T00:00:00Z", "deformation_mm": 1}
    taken = client.post("/api/v1/specimens/", {"code": theirs.code, "project": project.pk, "set": own.pk})
    assert (taken.status_code, "secret" in taken.text.lower()) == (400, False)
    hidden, unknown = (client.post("/api/v1/readings/", reading | {"specimen": code}) for code in "TQ")
    assert hidden.text == unknown.text.replace("Q", "T")


def test_the_error_of_a_batch_is_for_managers(web, manager, technician, project):
    specimen = make_test(project, curve={1: 0.3}).specimen
    Job.objects.create(kind="forecast", subject=specimen.pk, state="failed", error="SECRET-1 has no reading")
    page = web(technician).get(specimen.get_absolute_url()).text
    assert ("The forecast failed" in page, "SECRET-1" in page) == (True, False)
    assert "SECRET-1" in web(manager).get(specimen.get_absolute_url()).text


def test_the_server_set_up_passes_djangos_deployment_check(tmp_path):
    server = {"LABSYS_URL": "https://lab.example.org", "LABSYS_DATA_DIR": str(tmp_path)}
    checked = subprocess.run(
        [sys.executable, "-m", "labsys", "check", "--deploy"],
        env=os.environ | server | {"DJANGO_SETTINGS_MODULE": "labsys.settings"},
        capture_output=True,
        text=True,
    )
    assert "no issues (0 silenced)" in checked.stdout, checked.stderr
