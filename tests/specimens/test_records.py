import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.urls import reverse

from specimens.access import visible
from specimens.models.materials import Material
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.models.readings import Reading
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records
from tests.browser_forms import submit
from tests.making import log, make_test


def edit(client, specimen, **values):
    url = reverse("admin:specimens_specimen_change", args=[specimen.pk])
    return submit(client.get(url), reason="Remeasured", **values)


def test_the_second_editor_gets_a_conflict_and_keeps_what_they_typed(web, manager, technician, project):
    specimen = make_test(project).specimen
    opened = web(technician).get(reverse("admin:specimens_specimen_change", args=[specimen.pk]))
    edit(web(manager), specimen, thickness_mm="30.1", mass_g="20")

    page = submit(opened, thickness_mm="30,4", reason="Remeasured")

    assert "manager changed this specimen" in page.text
    assert "from 29.8 to 30.1 (yours, 30.4, would replace that)" in page.text
    assert 'value="30,4"' in page.text
    assert Specimen.objects.get().thickness_mm == 30.1

    submit(page)
    history = web(manager).get(reverse("admin:specimen_audit", args=[specimen.pk])).text
    assert "<del>30.1</del> → <ins>30.4</ins>" in history
    assert "Remeasured" in history
    assert Specimen.objects.get().mass_g == 20


def test_an_edit_does_not_undo_what_readings_did_meanwhile(manager, project):
    test = make_test(project)
    opened = type(test).objects.get()
    log(test, {1: 0.5})

    records.save(user=manager, record=opened)

    test.refresh_from_db()
    assert test.reading_count == 1


def test_emptied_descriptors_are_no_descriptors(web, manager, project):
    assert edit(web(manager), make_test(project).specimen, descriptors="").status_code == 302
    assert Specimen.objects.get().descriptors == {}


def test_each_role_sees_its_own_projects(manager, technician, customer, project, other_project):
    make_test(project, "mine", {1: 1})
    make_test(other_project, "theirs", {1: 1}, material="Secret foam")
    records.save(user=manager, record=Material(name="Sand"))

    for model in (Project, SpecimenSet, Specimen, Reading):
        assert [visible(user, model).count() for user in (manager, technician, customer)] == [2, 1, 1]
    assert [str(one) for one in visible(technician, Material)] == ["EPS 12", "Sand"]
    assert [str(one) for one in visible(customer, Material)] == ["EPS 12"]


def test_nobody_writes_beyond_their_role_or_projects(technician, customer, project, other_project):
    theirs = make_test(other_project)
    with pytest.raises(PermissionDenied):
        records.save(user=technician, record=theirs)
    with pytest.raises(PermissionDenied):
        records.save(user=technician, record=project)
    with pytest.raises(PermissionDenied):
        records.save(user=customer, record=Material(name="New", project=project))
    borrowed = SpecimenSet(code="S", project=project, material=theirs.specimen.set.material)
    with pytest.raises(ValidationError, match="no such material"):
        records.save(user=technician, record=borrowed)


def test_drop_downs_and_filters_name_no_other_project(web, technician, other_project):
    make_test(other_project, material="Secret foam")
    for url in ("register/", "specimens/specimen/", "specimens/material/", "mix/new/", "cast/"):
        page = web(technician).get(f"/admin/{url}")
        assert page.status_code == 200
        assert "secret" not in page.text.lower()


def test_a_technician_adds_a_material_to_their_project(web, technician, project):
    form = {"name": "XPS", "kind": "product", "density_kg_m3": "33,5", "descriptors": "{}"}
    assert "required" in web(technician).post("/admin/specimens/material/add/", form).text

    web(technician).post("/admin/specimens/material/add/", form | {"project": project.pk})
    assert Material.objects.get().density_kg_m3 == 33.5


def test_an_administrator_adds_people_and_a_manager_cannot(web, administrator, manager):
    form = {"username": "new", "role": "client"}
    assert web(manager).post("/admin/specimens/user/add/", form).status_code == 403

    page = web(administrator).post("/admin/specimens/user/add/", form, follow=True)

    assert page.status_code == 200
    assert not User.objects.get(username="new").has_usable_password()


def test_only_what_nothing_rests_on_can_be_deleted(web, manager, project):
    test = make_test(project, curve={1: 1})
    spare = records.save(user=manager, record=Material(name="Spare"))

    for record in (test, test.specimen, project, spare):
        url = reverse(f"admin:specimens_{record._meta.model_name}_delete", args=[record.pk])
        web(manager).post(url, {"post": "yes"})
        assert type(record).objects.filter(pk=record.pk).exists() is (record is not spare)


def test_a_deformation_limit_beyond_the_thickness_is_refused(web, api, manager, project):
    opened = web(manager).get(reverse("admin:specimens_project_change", args=[project.pk]))
    assert "more than 100 %" in submit(opened, deformation_limit_pct="250", reason="Asked for").text

    change = {"version": project.version, "deformation_limit_pct": 250}
    assert list(api(manager).patch(f"/api/v1/projects/{project.pk}/", change).json()) == [
        "deformation_limit_pct"
    ]
    assert submit(opened, deformation_limit_pct="2,5", reason="Asked for").status_code == 302
