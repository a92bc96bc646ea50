from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.urls import reverse
from django.utils import timezone

from specimens.models.creep import CreepTest
from specimens.models.creep_methods import CreepMethod
from specimens.models.instruments import Instrument
from specimens.models.materials import Material
from specimens.models.readings import GaugeSegment
from specimens.models.specimens import Specimen, SpecimenSet
from specimens.services import records
from specimens.services.curves import curve_of, x0_of
from tests.browser_forms import submit
from tests.making import log, make_set, make_test

REGISTER = "/admin/register/"
SIZE = {"length_mm": "150,2", "width_mm": "149.8", "thickness_mm": "29.8", "mass_g": "8.1"}


@pytest.fixture
def asked(project, manager):
    material = records.save(user=manager, record=Material(project=project, name="EPS"))
    return {
        "project": project.pk,
        "material": material.pk,
        "method": CreepMethod.default().pk,
        "loads": "5, 10, 15,5",
        "unit": "stress_kpa",
        "replicates": 3,
    }


def rows(loads=3, replicates=3, **first):
    codes = {f"{load}-{row}-code": "" for load in range(loads) for row in range(replicates)}
    return codes | {f"0-0-{name}": value for name, value in (SIZE | first).items()}


def test_one_form_registers_three_stresses_of_three_specimens(web, technician, asked):
    page = web(technician).post(REGISTER, asked)
    assert len(page.context["rows"]) == 9
    assert not Specimen.objects.exists()

    web(technician).post(REGISTER, asked | rows())

    assert sorted(test.stress_kpa for test in CreepTest.objects.all()) == [5] * 3 + [10] * 3 + [15.5] * 3
    assert {specimen.thickness_mm for specimen in Specimen.objects.all()} == {29.8}
    assert "12.1" in web(technician).get(SpecimenSet.objects.first().get_absolute_url()).text


def test_weights_and_plate_give_force_and_stress(web, technician, asked):
    asked |= {"loads": "24,3", "unit": "weights_kg", "plate_kg": "1.2", "replicates": 1}
    web(technician).post(REGISTER, asked | rows(1, 1, length_mm="150", width_mm="150"))

    assert "250.1 N, 11.1 kPa" in web(technician).get(Specimen.objects.get().get_absolute_url()).text


def test_a_bad_size_is_named_beside_its_field_and_nothing_is_stored(web, technician, asked):
    page = web(technician).post(REGISTER, asked | rows(thickness_mm="-3"))

    assert page.context["rows"][0][1].errors == {"thickness_mm": ["Enter a number above zero."]}
    assert not SpecimenSet.objects.exists()


def test_a_code_typed_twice_stores_nothing(web, technician, asked):
    page = web(technician).post(REGISTER, asked | rows(code="X") | {"2-2-code": "X"})

    assert "already exists" in page.text
    assert not SpecimenSet.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_people_who_register_at_once_get_different_codes(web, technician, asked):
    def register(client):
        try:
            return client.post(REGISTER, asked | rows()).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(register, [web(technician) for _ in range(3)])) == [302] * 3
    assert Specimen.objects.values("code").distinct().count() == 27


@pytest.mark.django_db(transaction=True)
def test_a_form_that_is_sent_twice_registers_once(web, manager, asked):
    def register(client, token="of one page"):
        try:
            return client.post(REGISTER, asked | rows() | {"csrfmiddlewaretoken": token}).url
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(register, [web(manager) for _ in range(3)]))) == 1
    assert SpecimenSet.objects.count() == 3
    register(web(manager), "of the next page")
    assert SpecimenSet.objects.count() == 6


def test_a_casting_form_that_is_sent_twice_casts_once(web, manager, asked):
    form = asked | {"pull_off-count": 2, "csrfmiddlewaretoken": "of one page"}
    assert web(manager).post("/admin/cast/", form).url == web(manager).post("/admin/cast/", form).url
    assert Specimen.objects.count() == 2


def test_the_list_of_new_sets_gives_their_loads_and_offers_to_start_them(web, technician, customer, asked):
    page = web(technician).post(REGISTER, asked | rows(), follow=True)
    assert "15.5 kPa" in page.text
    assert page.text.count("Start 3 tests") == 3
    assert "Start 3 tests" not in web(customer).get(page.redirect_chain[0][0]).text


def start_row(specimen, **values):
    row = {"direction": 1, "zero_mm": "0"} | values
    return {f"{specimen.creep_test.pk}-{name}": value for name, value in row.items()}


def typed(**ago):
    return f"{timezone.localtime() - timedelta(**ago):%Y-%m-%dT%H:%M}"


def test_starting_records_the_gauge_and_leaves_empty_rows_for_later(web, technician, project):
    made = make_set(project, ["A", "B"])
    a, b = made.specimens.all()
    row = start_row(a, loaded_at=typed(hours=5), direction=-1, zero_mm="20,00", value_mm="16.76", rig="4")

    web(technician).post(reverse("admin:start_tests", args=[made.pk]), row | start_row(b))

    started, waiting = CreepTest.objects.all()
    assert (started.state, started.rig, started.last_deformation_mm) == ("running", "4", 3.24)
    assert waiting.state == "planned"


def test_one_refused_row_starts_none(web, technician, project):
    made = make_set(project, ["A", "B"])
    a, b = made.specimens.all()
    both = start_row(a, loaded_at=typed(hours=5)) | start_row(b, loaded_at=typed(hours=-5))

    page = web(technician).post(reverse("admin:start_tests", args=[made.pk]), both)

    assert page.context["rows"][1][1].errors == {"loaded_at": ["This time is in the future."]}
    assert not CreepTest.objects.filter(state="running").exists()


def test_a_row_with_only_its_thickness_takes_the_sides_of_the_first(web, technician, asked):
    web(technician).post(REGISTER, asked | rows() | {"0-1-thickness_mm": "30.4"})
    assert Specimen.objects.get(thickness_mm=30.4).size == "150.2 × 149.8 × 30.4"


def test_a_gauge_that_counts_the_other_way_is_caught_at_the_first_value(web, technician, project):
    specimen = make_set(project).specimens.get()
    url, row = (
        reverse("admin:start_tests", args=[specimen.set_id]),
        {"loaded_at": typed(hours=5), "zero_mm": "20"},
    )

    assert "counts up or down" in web(technician).post(url, start_row(specimen, **row, value_mm="16.76")).text
    assert CreepTest.objects.get().state == "planned"

    web(technician).post(url, start_row(specimen, **row))
    first = web(technician).post(reverse("admin:log_reading", args=[specimen.pk]), {"value_mm": "16.41"})
    assert "counts up or down" in first.text


def test_a_wrong_time_of_loading_is_corrected_and_x0_stays(web, technician, project):
    specimen = make_set(project).specimens.get()
    row = start_row(specimen, loaded_at=(at_first := typed(hours=30)), value_mm="3.24")
    web(technician).post(reverse("admin:start_tests", args=[specimen.set_id]), row)
    log(test := CreepTest.objects.get(), {1: 4})

    def correct(loaded_at):
        form = {"direction": 1, "zero_mm": 0, "reason": "Wrong hour"}
        url = reverse("admin:correct_first_gauge", args=[specimen.pk])
        return web(technician).post(url, form | {"loaded_at": loaded_at})

    assert "readings from before this time" in correct(typed(hours=1)).text
    for loaded_at in (typed(hours=29), typed(hours=31), at_first):
        correct(loaded_at)
        test.refresh_from_db()
        assert f"{timezone.localtime(test.loaded_at):%Y-%m-%dT%H:%M}" == loaded_at
        assert (x0_of(test, *curve_of(test)), test.reading_count) == (3.24, 2)


def answers(page):
    """What a browser sends back when its questions are confirmed."""
    boxes = [form["questioned"] for _, form in page.context["rows"]]
    return {box.html_name: box.value() or "" for box in boxes}


@pytest.mark.parametrize(
    ("slip", "question"), [({"mass_g": "0.0081"}, "Is the mass in g"), ({"width_mm": ""}, "with no width")]
)
def test_an_odd_mass_or_size_is_questioned_once(web, technician, asked, slip, question):
    form = asked | rows(**slip)

    page = web(technician).post(REGISTER, form)
    assert question in page.text
    assert "Confirm and register" in page.text
    assert not Specimen.objects.exists()

    web(technician).post(REGISTER, form | answers(page))
    assert Specimen.objects.count() == 9


def test_a_slip_in_the_loads_loses_no_measurement(web, technician, asked):
    page = web(technician).post(REGISTER, asked | rows() | {"loads": "5 1o 15"})
    assert 'value="149.8"' in page.text
    assert not Specimen.objects.exists()


def test_a_row_that_a_colleague_has_just_started_is_kept_and_named(web, technician, manager, project):
    made = make_set(project, ["A", "B"])
    a, b = made.specimens.all()
    url = reverse("admin:start_tests", args=[made.pk])
    web(manager).post(url, start_row(a, loaded_at=typed(hours=6)) | start_row(b))
    mine = start_row(a, loaded_at=typed(hours=5), value_mm="3.24") | start_row(b, loaded_at=typed(hours=5))

    page = web(technician).post(url, mine)
    assert "manager has started this test meanwhile" in page.text
    assert 'value="3.24"' in page.text

    page = web(technician).post(url, mine | {f"{a.creep_test.pk}-loaded_at": ""}, follow=True)
    assert "Started 1 of 1" in page.text


def test_an_empty_start_is_no_success(web, technician, project):
    specimen = make_set(project).specimens.get()
    page = web(technician).post(reverse("admin:start_tests", args=[specimen.set_id]), start_row(specimen))
    assert "Nothing is started" in page.text


def test_a_rig_or_gauge_in_use_is_questioned_once(web, technician, manager, project, other_project):
    gauge = records.save(user=manager, record=Instrument(code="G1"))
    make_test(other_project, "HIDDEN", gauge=GaugeSegment(instrument=gauge))
    made = make_set(project, ["A", "B"])
    a, b = made.specimens.all()
    url, when = reverse("admin:start_tests", args=[made.pk]), typed(hours=5)
    form = start_row(a, loaded_at=when, rig="r4", instrument=gauge.pk) | start_row(
        b, loaded_at=when, rig="R4"
    )

    page = web(technician).post(url, form)
    assert [row.question for _, row in page.context["rows"]] == [
        "Gauge G1 is in use by a test of another project.",
        "Rig R4 is in use by A.",
    ]
    assert CreepTest.objects.filter(state="planned").count() == 2

    web(technician).post(url, form | answers(page))
    assert not CreepTest.objects.filter(state="planned").exists()


def test_moving_a_running_test_to_a_rig_in_use_is_questioned_once(web, technician, project):
    holder, test = make_test(project, "A"), make_test(project, "B")
    holder.rig = "4"
    holder.save()
    opened = web(technician).get(reverse("admin:specimens_creeptest_change", args=[test.pk]))

    page = submit(opened, rig="4", reason="Moved")
    assert "Rig 4 is in use by A" in page.text

    assert submit(page).status_code == 302
    assert CreepTest.objects.filter(rig="4").count() == 2


@pytest.mark.parametrize(
    ("model", "slip", "question"),
    [
        ("specimen", {"mass_g": "0.0081"}, "Is the mass in g"),
        ("specimen", {"width_mm": ""}, "with no width"),
        ("specimen", {"thickness_mm": "2.98"}, "3.19 mm, is more than this thickness"),
        ("creeptest", {"limit_mm": "250"}, "more than the thickness of 29.8"),
    ],
)
def test_an_odd_edit_is_questioned_once(web, technician, project, model, slip, question):
    test = make_test(project, curve={7: 3.19})
    record = test.specimen if model == "specimen" else test
    opened = web(technician).get(reverse(f"admin:specimens_{model}_change", args=[record.pk]))

    page = submit(opened, reason="Measured again", **slip)

    assert question in page.text
    assert submit(page).status_code == 302


def test_a_method_takes_no_impossible_humidity(web, manager):
    url = reverse("admin:specimens_creepmethod_change", args=[CreepMethod.default().pk])
    assert "100 % at most" in submit(web(manager).get(url), humidity_pct="500", reason="Slip").text
