from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from specimens.models.people import User
from specimens.models.projects import Lab
from specimens.models.specimens import Specimen
from specimens.services import audit, people, readings, records
from specimens.services.history import FieldChange
from tests.making import make_set, make_test

LAB = "/admin/audit/"


@pytest.fixture(autouse=True)
def _lab(db):
    Lab.get()


def audit_url(specimen):
    return reverse("admin:specimen_audit", args=[specimen.pk])


def edit(user, record, reason, **values):
    record.refresh_from_db()
    for name, value in values.items():
        setattr(record, name, value)
    records.save(user=user, record=record, reason=reason)


def test_a_correction_shows_who_why_old_and_new_after_its_author_has_left(web, manager, technician, project):
    test = make_test(project, curve={7: 5.34})
    reading = test.readings.get()
    entry = readings.ReadingEntry("A", reading.observed_at, 5.43)
    readings.correct(user=technician, reading=reading, entry=entry, reason="Digits <b>swapped")
    User.objects.filter(pk=technician.pk).update(is_active=False)

    for url in (LAB, audit_url(test.specimen)):
        page = web(manager).get(url)
        newest = page.context["changes"][0]
        assert (newest.who, newest.what, newest.why) == (technician, "Corrected", "Digits <b>swapped")
        assert newest.fields == [FieldChange("deformation (mm)", "5.34", "5.43")]
        assert "Digits &lt;b&gt;swapped" in page.text
        assert "has left" in page.text


def test_a_specimens_audit_holds_all_that_leads_to_it_and_nothing_of_its_siblings(web, technician, project):
    test, other = make_test(project, curve={7: 1.0}), make_test(project, "B")
    sibling = make_set(project, ["C", "D"]).specimens.last()
    edit(technician, test.specimen, "specimen", mass_g=8.1)
    edit(technician, test.specimen.set, "set", source="Elsewhere")
    edit(technician, test, "test", rig="R1")
    edit(technician, test.segments.get(), "gauge", zero_mm=0.1)
    edit(technician, test.load_level, "load", stress_kpa=11)
    edit(technician, other, "another test", rig="R2")
    edit(technician, sibling.creep_test, "sibling", rig="R3")
    readings.void(user=technician, reading=test.readings.get(), reason="void")

    def reasons(specimen):
        changes = web(technician).get(audit_url(specimen)).context["changes"]
        return [change.why for change in changes if change.who == technician]

    assert reasons(test.specimen) == ["void", "load", "gauge", "test", "set", "specimen"]
    assert reasons(sibling.set.specimens.first()) == ["load"]


def test_deleted_records_stay_in_the_labs_audit(web, manager, project):
    specimen = make_set(project).specimens.get()
    records.delete(user=manager, record=specimen.creep_test)
    specimen = Specimen.objects.get()
    assert web(manager).get(audit_url(specimen)).context["changes"][0].what == "Deleted"
    records.delete(user=manager, record=specimen, reason="Twice")

    changes = web(manager).get(LAB).context["changes"]
    assert [(one.what, one.subject) for one in changes[:2]] == [
        ("Deleted", "specimen A"),
        ("Deleted", "creep test"),
    ]


def test_roles_and_membership_are_on_the_record(web, administrator, technician, customer, project):
    client = web(administrator)
    person = {"username": "technician", "role": "manager", "is_active": "on", "reason": "Promoted"}
    client.post(reverse("admin:specimens_user_change", args=[technician.pk]), person)
    members = {"code": "P1", "name": "Floors", "members": [technician.pk], "opened_version": 1}
    client.post(reverse("admin:specimens_project_change", args=[project.pk]), members | {"reason": "Ended"})

    changes = client.get(LAB, {"kind": "accesschange"}).context["changes"]
    assert [(one.who, one.subject, one.why) for one in changes] == [
        (administrator, "Access of client", "Ended"),
        (administrator, "Access of technician", "Promoted"),
    ]
    assert changes[0].fields == [FieldChange("member of P1", "yes", "no")]
    assert [value.split()[0] for value in changes[1].fields[0]] == ["role", "Technician", "Manager"]
    assert list(project.members.all()) == [technician]


def test_a_new_person_is_recorded_without_their_password(web, administrator):
    form = {"username": "second", "role": "client"}
    web(administrator).post(reverse("admin:specimens_user_add"), form)

    changes = web(administrator).get(LAB, {"kind": "accesschange"}).context["changes"]
    assert {one.fields[0].label for one in changes} == {"username", "role", "may sign in"}


def test_filters_and_pages(web, manager, technician, project):
    specimen = make_set(project).specimens.get()
    for grams in range(1, 56):
        edit(technician, specimen, f"Weighing {grams}", mass_g=grams)
    people.set_members(user=manager, project=project, members=[])
    client, today = web(manager), timezone.localdate()

    def shown(**asked):
        return client.get(LAB, asked).context["changes"]

    both = shown(person=technician.pk) + shown(person=technician.pk, page=2)
    assert [one.why for one in both] == [f"Weighing {grams}" for grams in range(55, 0, -1)]
    assert both[49].fields == [FieldChange("mass (g)", "5.0", "6.0")]
    assert [one.subject for one in shown(kind="project", since=today, until=today)] == ["project P1 Floors"]
    assert not shown(until=today - timedelta(days=1))
    assert not shown(since=today + timedelta(days=1))


@pytest.mark.parametrize("asked", [{"since": "soon"}, {"until": "9999-12-31"}, {"page": "-1"}, {"kind": "x"}])
def test_a_bad_filter_is_named(web, manager, asked):
    page = web(manager).get(LAB, asked)
    assert list(page.context["form"].errors) == list(asked)


def test_queries_do_not_grow_with_the_rows_shown(manager, project):
    def queries():
        with CaptureQueriesContext(connection) as made:
            audit.changes(manager, audit.of_lab(), 0, 200)
        return len(made)

    make_test(project)
    few = queries()
    for code in "BCDEF":
        make_test(project, code)
    assert queries() == few


def test_who_may_read_an_audit(web, technician, customer, project, other_project):
    own, secret = (make_set(one, [one.code]).specimens.get() for one in (project, other_project))
    assert web(technician).get(LAB).status_code == 403
    assert web(technician).get(audit_url(secret)).status_code == 404
    assert web(customer).get(audit_url(own)).status_code == 403
    assert web(customer).get(reverse("admin:specimens_project_history", args=[project.pk])).status_code == 403
