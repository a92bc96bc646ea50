"""Two people have one form open. The second is told what changed, and undoes none of it."""

import pytest
from django.urls import reverse

from labsys.models.reports import Report
from labsys.reports import workflow
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.people import User
from specimens.models.planning import PlannedTest
from specimens.services import records
from tests.browser_forms import submit
from tests.making import MADE_UP_CURVE, make_test, work
from tests.specimens.mixing import cast, make_mix


def change_url(record):
    return reverse(f"admin:specimens_{record._meta.model_name}_change", args=[record.pk])


def test_a_leaver_stays_out_when_an_older_form_is_saved(web, api, administrator, technician):
    site, leaver, token = web(administrator), web(technician), api(technician)
    opened = site.get(change_url(technician))
    assert technician.password not in opened.text
    submit(site.get(change_url(technician)), is_active=[], reason="Has left")

    told = submit(opened, email="bench@example.org", reason="New address")

    assert "admin changed this person" in told.text
    assert "May sign in from yes to no" in told.text
    assert submit(told).status_code == 302
    technician.refresh_from_db()
    assert (technician.email, technician.is_active) == ("bench@example.org", False)
    assert (leaver.get("/admin/").status_code, token.get("/api/v1/sets/").status_code) == (302, 401)


@pytest.mark.parametrize("left_before_the_upgrade", [False, True])
def test_a_leaver_who_comes_back_does_so_without_their_tokens(
    web, api, administrator, technician, left_before_the_upgrade
):
    site, token = web(administrator), api(technician)
    submit(site.get(change_url(technician)), email="bench@example.org", reason="New address")
    assert token.get("/api/v1/sets/").status_code == 200
    if left_before_the_upgrade:
        User.objects.filter(pk=technician.pk).update(is_active=False)
    else:
        submit(site.get(change_url(technician)), is_active=[], reason="Has left")

    submit(site.get(change_url(technician)), is_active="on", reason="Is back")

    assert [one.get("/api/v1/sets/").status_code for one in (token, api(technician))] == [401, 200]


def test_a_removed_member_stays_out_and_an_added_one_comes_in(web, manager, technician, customer, project):
    site, new = web(manager), User.objects.create_user("new")
    opened = site.get(change_url(project))
    submit(site.get(change_url(project)), members=[technician.pk], learn_from=[], reason="Contract ended")

    told = submit(opened, members=[technician.pk, customer.pk, new.pk], name="Walls", reason="Renamed")

    assert "Members: client, client removed" in told.text
    assert set(project.members.all()) == {technician}
    submit(told)
    project.refresh_from_db()
    assert (project.name, project.learn_from, set(project.members.all())) == (
        "Walls",
        False,
        {technician, new},
    )


def test_a_third_change_makes_a_new_conflict(web, manager, project):
    site = web(manager)
    opened = site.get(change_url(project))
    submit(site.get(change_url(project)), client="First", reason="Why")
    told = submit(opened, name="Walls", reason="Why")
    submit(site.get(change_url(project)), client="Second", reason="Why")

    told = submit(told)
    assert "Client from First to Second" in told.text
    submit(told)
    project.refresh_from_db()
    assert (project.name, project.client) == ("Walls", "Second")


def test_members_are_listed_with_their_roles_and_without_those_who_left(web, manager, technician, project):
    User.objects.create_user("gone", is_active=False)
    User.objects.filter(pk=technician.pk).update(name="Bench One", is_active=False)
    page = web(manager).get(change_url(project)).text
    assert "Bench One (technician), technician, has left" in page
    assert "gone" not in page


@pytest.mark.parametrize("is_cast", [False, True])
def test_changes_to_two_ingredients_are_both_kept(web, manager, technician, project, is_cast):
    mix = make_mix(project)
    if is_cast:
        cast(mix)
    url = f"/admin/mix/{mix.pk}/edit/"
    opened = web(technician).get(url)
    submit(web(manager).get(url), **{"0-amount": 45}, instructions="Slowly", reason="Why")

    told = submit(opened, **{"1-amount": 35, "2-amount": 65}, reason="Why")

    assert "manager changed this mix design" in told.text
    assert "45 % of the whole" in told.text
    submit(told)
    saved = MixDesign.objects.newest().get()
    assert ([one.amount for one in saved.components.all()], saved.instructions) == ([45, 35, 65], "Slowly")


def test_a_mass_that_was_weighed_meanwhile_is_not_emptied(web, manager, technician, project):
    (made,) = cast(make_mix(project))
    url, (first, second) = f"/admin/set/{made.pk}/measure/", made.specimens.all()
    opened = web(technician).get(url)
    submit(web(manager).get(url), **{f"{first.pk}-mass_g": 340})

    told = submit(opened, **{f"{second.pk}-mass_g": 345})

    assert "Mass (g) from – to 340" in told.text
    submit(told)
    assert [one.mass_g for one in made.specimens.all()] == [340, 345]


def test_taking_a_specimen_off_the_plan_does_not_restore_the_old_age(web, manager, technician, project):
    (made,) = cast(make_mix(project), [28, 28])
    url = f"/admin/set/{made.pk}/plan/"
    opened = web(technician).get(url)
    submit(web(manager).get(url), age_days=56, reason="Asked for")

    told = submit(opened, cancelled=[PlannedTest.objects.first().pk], reason="Dropped")

    assert "from 28 to 56" in told.text
    assert submit(told).status_code == 302
    assert {one.age_days for one in PlannedTest.objects.waiting()} == {56}


def test_a_plan_that_was_emptied_meanwhile_is_a_conflict(web, manager, technician, project):
    (made,) = cast(make_mix(project), [28])
    opened, other = (web(user).get(f"/admin/set/{made.pk}/plan/") for user in (technician, manager))
    submit(other, cancelled=[PlannedTest.objects.get().pk], reason="Dropped")

    assert "Someone changed this" in submit(opened, age_days=56, reason="Asked for").text


def test_a_set_that_was_taken_out_of_a_draft_stays_out(web, manager, technician, project):
    kept, dropped = (make_test(project, code, MADE_UP_CURVE).specimen.set for code in "AB")
    work()
    report = workflow.draft(user=technician, report=Report(with_opinion=False), sets=[kept, dropped])
    url = reverse("admin:edit_report", args=[report.pk])
    opened = web(technician).get(url)
    submit(web(manager).get(url), sets=[kept.pk])

    told = submit(opened, title="Creep")

    assert f"{dropped} (EPS 12) removed" in told.text
    submit(told)
    assert (Report.objects.get().title, list(report.sets.all())) == ("Creep", [kept])


def test_the_api_names_the_fields_that_changed(api, manager, project):
    url = f"/api/v1/projects/{project.pk}/"
    api(manager).patch(url, {"version": 1, "client": "Acme"})
    api(manager).patch(url, {"version": 2, "name": "Walls"})
    answer = api(manager).patch(url, {"version": 1, "code": "P2"})
    assert (answer.status_code, "Changed: name, client." in answer.json()["detail"]) == (409, True)


def test_delete_is_offered_only_where_it_goes_through(web, manager, project):
    test, site = make_test(project, curve={1: 1}), web(manager)
    spare = records.save(user=manager, record=Material(name="Spare"))
    for record in (project, test, test.specimen, test.specimen.set, test.specimen.set.material, spare):
        assert ("/delete/" in site.get(change_url(record)).text) is (record is spare), record
