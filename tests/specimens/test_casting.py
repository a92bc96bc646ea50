from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from labsys.reports.sections import chapter_of, sections_of
from specimens.models.materials import Material
from specimens.models.planning import PlannedTest
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records, results
from tests.making import make_set
from tests.specimens.mixing import CYLINDER, cast, make_mix


@pytest.fixture
def mix(project):
    return make_mix(project)


def casting_form(mix, ages="7, 7, 28, 28, 28", **fields):
    size = {f"compression-{name}": mm for name, mm in CYLINDER.items()}
    given = {"project": mix.project_id, "mix": mix.pk, "cast_at": "2026-03-22T10:00+01:00", "curing": "Water"}
    return given | size | {"compression-ages": ages} | fields


def measure(site, specimen_set, reason="", **first_row):
    specimens = list(specimen_set.specimens.all())
    data = {"reason": reason}
    data |= {f"{specimens[0].pk}-{name}": value for name, value in first_row.items()}
    return site.post(f"/admin/set/{specimen_set.pk}/measure/", data)


def test_each_test_and_age_forms_a_set(web, technician, mix, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    answer = web(technician).post("/admin/cast/", casting_form(mix, **{"hopkinson-ages": "28"}))
    assert answer.url == mix.get_absolute_url()
    plans = [
        list(one.specimens.values_list("planned_tests__kind", "planned_tests__age_days"))
        for one in mix.sets.all()
    ]
    assert plans == [[("compression", 7)] * 2, [("compression", 28)] * 3, [("hopkinson", 28)]]
    first = PlannedTest.objects.first()
    # The clocks went forward in between, and seven days are still 168 hours.
    assert first.due_at == datetime(2026, 3, 29, 9, tzinfo=UTC)
    assert (first.specimen.size, first.specimen.size_is_nominal) == ("⌀50 × 100", True)
    text = web(technician).get(first.specimen.set.get_absolute_url()).text
    assert "Curing: Water" in text
    assert "Overdue" in text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"ages": "7,28"}, "Put a space between ages"),
        ({"ages": "0"}, "above zero"),
        ({"ages": ""}, "Give an age for each specimen"),
        ({"ages": "7 " * 201}, "Plan 1 to 200"),
        ({"cast_at": ""}, "Say when the mix was cast"),
        ({"cast_at": "2199-01-01T10:00"}, "in the future"),
        ({"compression-width_mm": "50"}, "not both"),
    ],
)
def test_a_casting_that_makes_no_sense_is_refused(web, technician, mix, fields, message):
    assert message in web(technician).post("/admin/cast/", casting_form(mix, **fields)).text
    assert not SpecimenSet.objects.exists()


def test_cores_need_no_mix_and_no_age(web, manager, technician, project):
    slab = records.save(user=manager, record=Material(name="Slab", project=project))
    data = {"project": project.pk, "material": slab.pk}
    assert "An age needs the time" in web(technician).post("/admin/cast/", data | {"pull_off-ages": 7}).text
    page = web(technician).post("/admin/cast/", data | {"pull_off-count": 2}, follow=True)
    assert "Any time" in page.text
    assert list(PlannedTest.objects.values_list("kind", "due_at")) == [("pull_off", None)] * 2


def test_due_and_overdue_follow_the_age_window(mix):
    (made,) = cast(mix, [28])
    tests = PlannedTest.objects

    def state(hours):
        now = made.cast_at + timedelta(days=28, hours=hours)
        return tests.due(now).count(), tests.overdue(now).count()

    assert [state(hours) for hours in (-21, -20, 20, 21)] == [(0, 0), (1, 0), (1, 0), (1, 1)]


def test_what_is_cast_appears_on_the_due_list(web, technician, mix):
    cast(mix, [7, 7, 28, 28, 28], days_ago=7)
    site = web(technician)
    assert [task["code"] for task in site.get("/admin/due/").context["sheet"]] == ["P1-001-1", "P1-001-2"]
    assert "3 still to test" in site.get(mix.get_absolute_url()).text


def test_correcting_the_time_of_casting_moves_its_tests(api, technician, mix):
    (made,) = cast(mix, [7])
    url, lab = f"/api/v1/sets/{made.pk}/", api(technician)
    assert lab.patch(url, {"version": 1, "cast_at": None}, format="json").status_code == 400
    lab.patch(url, {"version": 1, "cast_at": "2026-01-01T00:00:00Z"}, format="json")
    assert PlannedTest.objects.get().due_at == datetime(2026, 1, 8, tzinfo=UTC)


def test_density_comes_from_mass_and_size(web, technician, mix):
    (made,), site = cast(mix), web(technician)
    assert "Give the whole size" in measure(site, made, diameter_mm="50,1").text
    measure(site, made, mass_g="340", diameter_mm="50,1", thickness_mm="100")
    measured, untouched = made.specimens.all()
    assert measured.density_kg_m3 == pytest.approx(1724.7, abs=0.1)
    assert (measured.size_is_nominal, untouched.size_is_nominal) == (False, True)
    again = {"mass_g": "345", "diameter_mm": "50.1", "thickness_mm": "100"}
    assert "Say why" in measure(site, made, **again).text
    assert made.specimens.first().mass_g == 340
    measure(site, made, "Misread", **again)
    assert made.specimens.first().mass_g == 345


@pytest.mark.parametrize("mass_g", ["3400", "0.34"])
def test_an_impossible_density_is_questioned(web, technician, mix, mass_g):
    (made,), site = cast(mix), web(technician)
    text = measure(site, made, mass_g=mass_g).text
    assert "554 to 2660 is expected" in text
    assert "Yes, this is right" in text
    assert made.specimens.first().mass_g is None
    assert "Hard to believe" in site.get(measure(site, made, mass_g=mass_g, confirmed="on").url).text
    assert made.specimens.first().size_is_nominal


def test_a_measured_length_with_no_width_is_questioned(web, technician, project):
    page = measure(web(technician), make_set(project), "Measured again", length_mm=150, thickness_mm=29.8)
    assert "with no width" in page.text
    assert Specimen.objects.get().width_mm == 150


def test_changing_the_plan(web, technician, mix):
    (made,), site = cast(mix, [82, 82, 82]), web(technician)
    url, lost = f"/admin/set/{made.pk}/plan/", PlannedTest.objects.first()
    site.post(url, {"age_days": 28, "cancelled": [lost.pk], "reason": "Slip"})
    assert [one.due_at - made.cast_at for one in PlannedTest.objects.all()] == [timedelta(days=28)] * 2
    assert made.specimens.count() == 3
    entry = results.ResultEntry(made.specimens.last(), "compression", timezone.now(), {"peak_force_kn": 11.4})
    results.record(user=technician, entries=[entry])
    assert "its planned age stays" in site.post(url, {"age_days": 1, "reason": "Fits better"}).text


def test_casting_through_the_api(api, technician, customer, mix, other_project):
    lab = api(technician)
    test = {"kind": "compression", "ages_days": [7, 7, 28], **CYLINDER}
    asked = {"project": mix.project_id, "mix": mix.pk, "cast_at": "2026-03-22T10:00:00Z", "tests": [test]}
    assert api(customer).post("/api/v1/sets/cast/", asked, format="json").status_code == 403
    faults = [{"kind": "tasting"}, {"ages_days": [-1]}, {"diameter_mm": 0}]
    for wrong in [{"project": other_project.pk}, {"mix": None}, *({"tests": [test | one]} for one in faults)]:
        assert lab.post("/api/v1/sets/cast/", asked | wrong, format="json").status_code == 400
    early, _ = lab.post("/api/v1/sets/cast/", asked, format="json").json()
    lab.post(f"/api/v1/sets/{early['id']}/planned-age/", {"age_days": 3, "reason": "Asked for"})
    due = lab.get("/api/v1/planned-tests/?due_at__lte=2026-03-26T00:00:00Z").json()["results"]
    assert [one["age_days"] for one in due] == [3, 3]
    assert lab.delete(f"/api/v1/planned-tests/{due[0]['id']}/").status_code == 204

    url = f"/api/v1/specimens/{due[1]['specimen']}/measure/"
    assert "is expected" in lab.post(url, {"version": 1, "mass_g": 3400}).json()["mass_g"][0]
    read = lab.post(url, {"version": 1, "mass_g": 340, **CYLINDER}).json()
    assert (round(read["density_kg_m3"]), read["density_doubt"], read["size_is_nominal"]) == (
        1732,
        "",
        False,
    )


def test_editing_a_size_makes_it_measured(api, technician, mix):
    cast(mix, [7])
    url = f"/api/v1/specimens/{Specimen.objects.get().pk}/"
    assert api(technician).patch(url, {"version": 1, "mass_g": 340}, format="json").json()["size_is_nominal"]
    read = api(technician).patch(url, {"version": 2, "diameter_mm": 5}, format="json").json()
    assert not read["size_is_nominal"]
    assert read["density_doubt"]


def test_a_recipe_is_not_cast_into_another_project(web, manager, mix, other_project):
    answer = web(manager).post("/admin/cast/", casting_form(mix, project=other_project.pk))
    assert "belongs to another project" in answer.text


def test_a_specimen_stays_among_its_replicates(api, technician, mix):
    early, late = cast(mix, [7, 28])
    url = f"/api/v1/specimens/{early.specimens.get().pk}/"
    assert api(technician).patch(url, {"version": 1, "set": late.pk}, format="json").status_code == 400


def test_a_report_gives_the_recipe_and_what_was_broken(technician, mix):
    (made,) = cast(mix)
    assert "Mix" not in [one.title for one in sections_of(made)]
    entry = results.ResultEntry(
        made.specimens.first(), "compression", timezone.now(), {"peak_force_kn": 11.4}
    )
    results.record(user=technician, entries=[entry])
    (sizes,), (recipe,) = (one.tables for one in chapter_of(made, with_opinion=False).sections[:2])
    assert recipe.rows[1] == ["Rubber 2", "30 % of the rest", "18.00"]
    assert sizes.rows == [[f"P1-001-{number}", "⌀50 × 100 (nominal)", "–", "–"] for number in (1, 2)]
