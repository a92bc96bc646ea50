"""Naming a project or a set in the API, and filters that cannot be followed."""

import pytest

from specimens.models.projects import Project
from specimens.models.specimens import SpecimenSet
from specimens.services import records
from tests.making import make_test
from tests.specimens.breaking.cases import cast, crush


def found(client, resource, field="code", **filters):
    answer = client.get(f"/api/v1/{resource}/", filters)
    assert answer.status_code == 200, answer.text
    return [row[field] for row in answer.json()["results"]]


def test_specimens_are_found_by_their_result(project, manager, api):
    weak, strong, _ = cast(project)
    crush(manager, weak, 60)
    crush(manager, strong, 90)
    assert found(api(manager), "specimens", property="compressive_strength", result_from=40) == [strong.code]
    assert found(api(manager), "specimens", result_to=40) == [weak.code]


def test_a_project_or_set_is_named_by_code_or_id_in_every_filter(project, other_project, manager, api):
    client, test = api(manager), make_test(project, "A", {1: 0.1})
    make_test(other_project, "B", {1: 0.1})
    for name, record in [("project", project), ("set", test.specimen.set)]:
        for value in (record.code.lower(), record.pk):
            assert found(client, "specimens", **{name: value}) == ["A"]
            assert found(client, "readings", "specimen", **{name: value}) == ["A"]
            assert found(client, "creep-tests", "id", **{name: value}) == [test.pk]
            lines = b"".join(client.get("/api/v1/readings/csv/", {name: value}).streaming_content)
            assert [line[:2] for line in lines.splitlines()[1:]] == [b"A,"]
    assert found(client, "creep-tests", "id", specimen__project="P1") == [test.pk]


def test_anothers_project_is_like_one_that_does_not_exist(other_project, technician, api):
    make_test(other_project)
    client = api(technician)
    assert found(client, "specimens", project="SECRET") == found(client, "specimens", project="NONE") == []
    for code in ("SECRET", "NONE"):
        answer = client.post("/api/v1/materials/", {"name": "Foam", "project": code})
        assert answer.json() == {"project": [f"You have no project with the code or id {code}."]}


def test_a_code_of_digits_is_never_mistaken_for_an_id(project, manager, technician, api):
    digits = str(project.pk)
    numbered, of_year = (
        records.save(user=manager, record=Project(code=code, name=code)) for code in (digits, "2027001")
    )
    for code, where in [("A", project), ("B", numbered), ("C", of_year)]:
        make_test(where, code)
    client = api(manager)
    assert found(client, "specimens", project="2027001") == ["C"]
    assert f"code:{digits} or id:{digits}" in client.get("/api/v1/specimens/", {"project": digits}).text
    assert found(client, "specimens", project=f"id:{digits}") == ["A"]
    assert found(client, "specimens", project=f"code:{digits}") == ["B"]
    assert found(api(technician), "specimens", project=digits) == ["A"]  # Who sees only one of the two.

    def post(name, value, **options):
        return client.post("/api/v1/materials/", {"name": name, "project": value}, **options).json()

    assert post("By id", project.pk)["project"] == post("By code", "p1")["project"] == project.pk
    assert post("By digits", digits)["project"] == numbered.pk
    assert "id of another" in post("In a form", digits, format="multipart")["project"][0]


def test_a_body_names_a_set_by_its_code(project, manager, api):
    its_set = SpecimenSet.objects.get(specimens=make_test(project).specimen)
    answer = api(manager).post("/api/v1/specimens/", {"code": "B", "project": "P1", "set": its_set.code})
    assert (answer.status_code, answer.json()["set"]) == (201, its_set.pk)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("specimens/?result_min=40", "result_from, result_to"),
        ("specimens/?property=strength", "compressive_strength"),
        ("specimens/?status=done", "waiting, tested"),
        ("specimens/?result_from=much", "much"),
        ("sets/?simulated=maybe", "true or false"),
        ("readings/?set=A&set=B", "once"),
        ("readings/?observed=2027-01-01", "observed_after"),
    ],
)
def test_a_filter_that_cannot_be_followed_is_refused(manager, api, query, cause):
    answer = api(manager).get(f"/api/v1/{query}")
    assert (answer.status_code, cause in answer.text) == (400, True)
