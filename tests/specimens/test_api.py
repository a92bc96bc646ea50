import pytest

from specimens.models.readings import Reading
from tests.making import make_test

READINGS = "/api/v1/readings/"


def reading(test, day=1, **more):
    when = test.moment_at(24 * day).isoformat()
    return {"specimen": test.specimen.code, "observed_at": when, "deformation_mm": 1.5} | more


def test_a_stranger_and_a_wrong_token_are_turned_away(client, db):
    assert client.get(READINGS).status_code == 401
    assert client.get(READINGS, headers={"Authorization": "Token wrong"}).status_code == 401


def test_a_test_is_set_up_and_read_through_the_api_alone(api, technician, project):
    def post(resource, **values):
        answer = api(technician).post(f"/api/v1/{resource}/", values)
        assert answer.status_code in (200, 201), answer.data
        return answer.data.get("id")

    material = post("materials", name="EPS", project=project.pk)
    made = post("sets", code="S", project=project.pk, material=material)
    specimen = post("specimens", code="S-1", project=project.pk, set=made, thickness_mm=30)
    load = post("load-levels", project=project.pk, stress_kpa=10)
    test = post("creep-tests", specimen=specimen, load_level=load)
    post(f"creep-tests/{test}/start", loaded_at="2026-01-01T10:00:00+01:00", direction=-1, zero_mm=20)
    post("readings", specimen="S-1", observed_at="2026-01-02T09:00:00Z", gauge_mm=16.76)

    (found,) = api(technician).get(READINGS, {"specimen": "S-1"}).data["results"]
    assert (found["elapsed_days"], found["deformation_mm"]) == (1, 3.24)


def test_a_batch_is_stored_once_and_listed_in_pages(api, technician, project):
    test = make_test(project)
    batch = [reading(test, day) for day in range(1, 121)]

    assert api(technician).post(READINGS, batch).data == {"stored": 120, "already_there": 0, "warnings": []}
    assert api(technician).post(READINGS, batch).data == {"stored": 0, "already_there": 120, "warnings": []}
    assert len(api(technician).get(READINGS, {"page": 2}).data["results"]) == 20
    assert api(technician).get(READINGS, {"observed_after": batch[-3]["observed_at"]}).data["count"] == 3


@pytest.mark.parametrize(
    "bad",
    [
        {"deformation_mm": 32.1},
        {"deformation_mm": "NaN"},
        {"deformation_mm": None},
        {"deformation_mm": True},
        {"observed_at": "2026-12-01T10:00:00"},
        {"observed_at": "2199-01-01T10:00:00Z"},
        {"specimen": "unknown"},
    ],
)
def test_a_bad_value_is_named_and_nothing_is_stored(api, technician, project, bad):
    test = make_test(project)

    alone = api(technician).post(READINGS, reading(test, **bad))
    in_a_batch = api(technician).post(READINGS, [reading(test, 2), reading(test, **bad)])

    assert (alone.status_code, list(alone.data)) == (400, list(bad))
    assert (in_a_batch.status_code, list(in_a_batch.json()["1"])) == (400, list(bad))
    assert not Reading.objects.exists()


def test_another_value_for_the_same_time_is_refused(api, technician, project):
    answer = api(technician).post(READINGS, reading(make_test(project, curve={1: 1.4})))
    assert "already has 1.40 mm" in answer.data["observed_at"][0]


def test_readings_are_corrected_and_voided_but_never_overwritten(api, technician, project):
    make_test(project, curve={1: 5.34})
    client, old = api(technician), Reading.objects.get().pk
    assert client.patch(f"{READINGS}{old}/", {"deformation_mm": 1}).status_code == 405
    assert client.delete(f"{READINGS}{old}/").status_code == 405

    new = client.post(f"{READINGS}{old}/correct/", {"deformation_mm": 5.43, "reason": "Swapped"}).data
    assert (new["corrects"], new["deformation_mm"]) == (old, 5.43)
    assert client.post(f"{READINGS}{new['id']}/void/", {"reason": "Wrong rig"}).data["state"] == "void"
    assert client.get(READINGS).data["count"] == 0


def test_a_stale_update_is_refused(api, manager, project):
    url, change = f"/api/v1/projects/{project.pk}/", {"name": "New", "version": project.version}

    assert list(api(manager).patch(url, {"name": "New"}).data) == ["version"]
    assert api(manager).patch(url, change).status_code == 200
    assert api(manager).patch(url, change).status_code == 409


def test_projects_and_roles_bind_the_api(api, technician, customer, project, other_project):
    mine, theirs = make_test(project), make_test(other_project, "B", {1: 1})

    assert api(customer).post(READINGS, reading(mine)).status_code == 403
    assert api(technician).post(READINGS, reading(theirs, 2)).status_code == 400
    assert api(customer).get(READINGS).data["count"] == 0
    assert api(customer).get(f"/api/v1/specimens/{theirs.specimen_id}/forecast/").status_code == 404
