"""Booking deliveries in the grid and by API, and correcting or removing a booking."""

from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.planning import PlannedTest
from specimens.models.presets import Preset
from specimens.models.projects import Project
from specimens.models.samples import Sample
from specimens.models.specimens import Specimen, SpecimenSet
from tests.browser_forms import submit
from tests.labsys.test_exports import table
from tests.specimens.breaking.cases import crush, save, text_of

URL = "/admin/book/"
CUBES = {
    "kind": "compression",
    "ages_days": [7, 28, 28],
    "length_mm": 150,
    "width_mm": 150,
    "thickness_mm": 150,
}


def day(days_ago):
    return (timezone.localdate() - timedelta(days=days_ago)).isoformat()


def grid(project, *rows):
    usual = {
        "typed": "yes",
        "cast_on": day(1),
        "preset": Preset.objects.first().pk,
        "strength_class": "c30 / 37",
    }
    sent = {"project": project.pk, "csrfmiddlewaretoken": "one page"}
    for number, row in enumerate(rows, start=1):
        sent |= {f"{number}-{name}": value for name, value in (usual | row).items()}
    return sent


@pytest.fixture
def desk(web, technician):
    return web(technician)


@pytest.fixture
def booked(desk, project):
    desk.post(URL, grid(project, {"reference": "T-1", "place": "Slab", "cast_on": day(8)}))
    return Sample.objects.get()


def test_one_submission_books_a_delivery_and_opens_its_labels(desk, project):
    first = {"reference": "T-1", "place": "Slab", "cast_time": "09:30", "slump_mm": "120", "air_pct": "1,8"}
    first |= {"temperature_c": "18", "sampled_by": "Client", "received_on": day(0), "condition": "Moist"}
    sent = grid(project, first, {"reference": "<T-2>"})
    sent |= {"3-cast_on": day(1), "3-preset": sent["1-preset"]}  # A copy that nobody typed in.
    labels = desk.post(URL, sent, follow=True)
    assert labels.text.count('class="label"') == 6
    assert "P1-002-3 Concrete, C30/37 P1, ticket <T-2>" in text_of(labels)
    one, two = Sample.objects.all()
    assert (one.slump_mm, one.air_pct, one.temperature_c, two.slump_mm) == (120, 1.8, 18, None)
    assert f"{timezone.localtime(one.cast_at):%F %R}" == f"{day(1)} 09:30"
    assert one.material == two.material == Material.objects.get()
    assert [(its.code, its.specimens.count()) for its in one.sets.all()] == [
        ("P1-001-7d", 1),
        ("P1-001-28d", 2),
    ]
    page = text_of(desk.get(one.get_absolute_url()))
    for shown in ("T-1", "Slab", "Moist", "120 mm", "Compression at 7 d", "Compression at 28 d", "P1-001-3"):
        assert shown in page


def test_a_double_click_books_once(desk, project):
    sent = grid(project, {"place": "Slab"})
    assert desk.post(URL, sent).url == desk.post(URL, sent).url
    assert Sample.objects.count() == 1


@pytest.mark.parametrize(
    ("typed", "error"),
    [
        ({"strength_class": "C30"}, "Class: Write a class such as"),
        ({"cast_on": ""}, "cast on: This field is required"),
        ({"cast_on": "2199-01-01"}, "in the future"),
        ({"cast_on": "0026-01-01"}, "greater than or equal to 1900"),
        ({"received_on": "2001-01-01"}, "not received before"),
        ({"slump_mm": "1200"}, "less than or equal to 300"),
        ({"preset": "0"}, "Specimens: Select a valid choice"),
    ],
)
def test_a_bad_row_books_nothing_and_loses_nothing(desk, project, typed, error):
    page = desk.post(URL, grid(project, {"reference": "T-1", "slump_mm": "90"}, {"reference": "T-2"} | typed))
    assert error in text_of(page)
    assert Sample.objects.count() == Material.objects.count() == 0
    good = grid(project, {}, {"received_on": "", "slump_mm": ""})
    submit(page, **{f"2-{name}": good[f"2-{name}"] for name in typed})
    assert list(Sample.objects.values_list("code", "reference", "slump_mm")) == [
        ("P1-001", "T-1", 90),
        ("P1-002", "T-2", None),
    ]


@pytest.mark.parametrize(
    ("rows", "question"),
    [
        ([{"reference": "t-1"}], "Ticket t-1 was booked before, as P1-001."),
        ([{"reference": "T-9"}, {"reference": "t-9"}], "Ticket t-9 is also in a row above."),
        ([{"temperature_c": "68"}], "outside the usual 2 to 40 °C"),
        ([{"cast_on": "2001-01-01"}], "all its tests are overdue"),
        ([{"strength_class": "C30/37 at 56 d"}], "No specimen is crushed at 56 d"),
        ([{"strength_class": "4000 psi"}], "cannot be checked on 150 mm cubes"),
        ([{"product": "Concrte"}], "whose last C30/37 was “Concrete”"),
    ],
)
def test_a_doubtful_row_is_questioned_once(desk, project, booked, rows, question):
    page = desk.post(URL, grid(project, *rows))
    assert question in text_of(page)
    assert Sample.objects.count() == 1
    assert submit(page).status_code == 302
    assert Sample.objects.count() == 1 + len(rows)


@pytest.mark.parametrize(
    ("name", "family", "is_asked"),
    [("Board", "EPS", True), ("XPS 300", "", True), ("Pump", "Concrete", False)],
)
def test_a_slump_of_foam_is_questioned(desk, project, name, family, is_asked):
    save(Material(project=project, name=name, family=family))
    page = desk.post(URL, grid(project, {"product": name, "strength_class": "", "slump_mm": "90"}))
    assert (f"Is {name} one?" in page.text) is is_asked is not Sample.objects.exists()


def test_a_name_finds_the_projects_mix_and_never_another_projects(desk, project, other_project):
    own = save(MixDesign(project=project, name="Pump"))
    save(MixDesign(project=other_project, name="Theirs"))
    assert 'value="Pump"' in (page := desk.get(URL).text)
    assert "Theirs" not in page
    desk.post(URL, grid(project, {"product": "pump"}, {"product": "Theirs"}))
    first, second = Sample.objects.all()
    assert (first.mix, second.mix, second.material.project) == (own, None, project)
    assert "Select a valid choice" in desk.post(URL, grid(other_project, {})).text


def test_a_manager_adds_a_preset(web, manager, desk, project):
    add = reverse("admin:specimens_preset_add")
    preset = {"name": "Cylinders", "kind": "compression", "diameter_mm": 100, "thickness_mm": 200}
    assert desk.post(add, preset | {"ages": "28"}).status_code == 403
    assert "such as 7/28/28" in web(manager).post(add, preset | {"ages": "7,28"}).context["errors"].as_text()
    web(manager).post(add, preset | {"ages": "3 / 28", "curing": "Moist room"})
    desk.post(URL, grid(project, {"preset": Preset.objects.last().pk}))
    made = PlannedTest.objects.values_list("age_days", "specimen__diameter_mm", "specimen__set__curing")
    assert list(made) == [(3, 100, "Moist room"), (28, 100, "Moist room")]


def test_search_and_the_list_find_a_ticket(desk, web, manager, booked, other_project):
    web(manager).post(URL, grid(other_project, {"reference": "T-1"}, {"reference": "T-77"}))
    assert desk.get("/admin/search/", {"q": "t-1"}).url == booked.get_absolute_url()
    assert "SECRET" not in desk.get("/admin/search/", {"q": "T-77"}).text
    assert "SECRET-001" in web(manager).get("/admin/search/", {"q": "T-1"}).text
    [row] = table(desk, "list/sample", "xlsx", q="slab", progress="open")
    assert (row["Ticket or reference"], row["Tested"], row["Verdict"]) == ("T-1", 0, "No verdict")


def test_a_corrected_casting_time_reaches_every_age_either_way_round(desk, api, technician, booked):
    def due_days():
        booked.refresh_from_db()
        assert {one.cast_at for one in booked.sets.all()} == {booked.cast_at}
        return [(plan.due_at - booked.cast_at).days for plan in PlannedTest.objects.all()]

    form = desk.get(reverse("admin:specimens_sample_change", args=[booked.pk]))
    assert submit(form, cast_at="2025-06-02T10:00", reason="Misread").status_code == 302
    assert (due_days(), booked.cast_at.year) == ([7, 28, 28], 2025)
    first, lab = booked.sets.first(), api(technician)
    change = {"version": first.version, "cast_at": "2024-06-02T10:00:00Z"}
    assert lab.patch(f"/api/v1/sets/{first.pk}/", change, format="json").status_code == 200
    assert (due_days(), booked.cast_at.year) == ([7, 28, 28], 2024)
    form = desk.get(reverse("admin:specimens_specimenset_change", args=[first.pk]))
    saved = submit(form, cast_at="2024-06-03T10:00", reason="Misread")
    assert "also made to P1-001-28d" in text_of(desk.get(saved.url))
    emptied = lab.patch(f"/api/v1/samples/{booked.pk}/", {"version": 4, "cast_at": None}, format="json")
    assert (emptied.status_code, due_days()) == (400, [7, 28, 28])


def test_a_wrong_booking_is_removed_and_its_code_is_not_used_again(desk, project, booked):
    submit(desk.get(reverse("admin:remove_sample", args=[booked.pk])), reason="Wrong project")
    assert not any(model.objects.exists() for model in (Sample, SpecimenSet, Specimen, PlannedTest))
    assert Sample.history.latest().history_change_reason == "Wrong project"
    desk.post(URL, grid(project, {"reference": "T-1"}))
    assert Sample.objects.get().code == "P1-002"


def test_a_tested_sample_is_kept(desk, api, technician, booked):
    form = desk.get(reverse("admin:remove_sample", args=[booked.pk]))
    crush(technician, Specimen.objects.last(), 700)
    assert "has begun, so it is kept" in submit(form, reason="Slip").text
    assert api(technician).delete(f"/api/v1/samples/{booked.pk}/").status_code == 409
    assert PlannedTest.objects.count() == 3


def test_the_api_books_a_sample(api, technician, project):
    lab, concrete = api(technician), save(Material(project=project, name="Ready mix"))
    sent = {"project": project.pk, "material": concrete.pk, "reference": "4711", "strength_class": "C30/37"}
    sent |= {"cast_at": "2026-03-22T10:00:00+01:00", "tests": [CUBES]}
    for wrong in ({"strength_class": "C37/30"}, {"tests": []}, {"material": None}, {"cast_at": None}):
        assert lab.post("/api/v1/samples/", sent | wrong, format="json").status_code == 400
    answer = lab.post("/api/v1/samples/", sent, format="json")
    assert (answer.status_code, answer.json()["specimens"]) == (201, ["P1-001-1", "P1-001-2", "P1-001-3"])
    assert lab.get("/api/v1/samples/?reference=4711").json()["results"] == [answer.json()]


def test_sets_that_are_cast_together_share_a_sample_which_goes_with_the_last(api, technician, project):
    lab, concrete = api(technician), save(Material(project=project, name="Ready mix"))
    of = {"project": project.pk, "material": concrete.pk}
    lone = lab.post("/api/v1/sets/", of | {"code": "A"}, format="json").json()
    assert lab.delete(f"/api/v1/sets/{lone['id']}/").status_code == 204
    assert not Sample.objects.exists()
    sent = of | {"cast_at": "2026-03-22T10:00:00Z", "tests": [CUBES]}
    made = lab.post("/api/v1/sets/cast/", sent, format="json").json()
    assert [(one["code"], one["sample"]) for one in made] == [
        (code, Sample.objects.get().pk) for code in ("P1-001", "P1-002")
    ]


def test_a_client_sees_the_ticket_but_no_measured_value(web, api, customer, project, booked):
    Project.objects.update(provisional_results=False)
    Sample.objects.update(slump_mm=123.4, condition="Honeycombed")
    page = web(customer).get(booked.get_absolute_url()).text
    for shown in (page, api(customer).get("/api/v1/samples/").text):
        assert "T-1" in shown
        assert "slump" not in shown.lower()
        assert "Honeycombed" not in shown
