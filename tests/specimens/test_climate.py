from datetime import timedelta
from itertools import count

import pytest
from django.urls import reverse
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from specimens.models.climate import ClimateReading, Room
from specimens.models.creep import CreepMethod, CreepTest
from specimens.pages.conditions import conditions
from specimens.sections import NotReady
from specimens.services import climate, records
from tests.making import make_test, work

URL = "/api/v1/climate/"
NUMBERS = count()


@pytest.fixture
def room(manager):
    return records.save(user=manager, record=Room(name="Cellar"))


@pytest.fixture
def test(project, room):
    return make_test(project, curve={7: 3}, days_ago=10)


def hourly(test, temperatures, start=24):
    return [
        {
            "room": "Cellar",
            "observed_at": test.moment_at(hour).isoformat(),
            "temperature_c": value,
            "humidity_pct": 50,
        }
        for hour, value in enumerate(temperatures, start)
    ]


def test_a_warm_spell_shows_on_the_tests_that_it_touched_and_in_their_reports(
    api, web, technician, customer, project, test
):
    later = make_test(project, "B", days_ago=2)
    api(technician).post(URL, hourly(test, [23, 25, *[27.5] * 9, 23]))

    (spell,) = climate.excursions_of(test)
    assert spell[:4] == (test.moment_at(26), test.moment_at(35), "Too warm", 27.5)
    assert "Too warm for 9 h" in web(customer).get(test.get_absolute_url()).text
    part = conditions(test.specimen.set)
    assert part.deviations == [f"Climate: {spell} (A)."]
    assert dict(part.facts)["Climate in Cellar"].startswith("23 to 27.5 °C, mean 26.5; 50 to 50 % RH")
    assert climate.excursions_of(later) == conditions(later.specimen.set).deviations == []
    assert api(technician).get("/api/v1/excursions/").json()["results"][0]["peak"] == 27.5


def test_a_spell_that_goes_on_is_shown_on_the_round(api, web, technician, test):
    api(technician).post(URL, hourly(test, [23, 19, 18]))

    assert "not yet back within limits" in str(climate.excursions_of(test)[0])
    assert "Too cold" in web(technician).get("/admin/round/").text


def test_a_logger_may_retry_and_a_bad_batch_stores_nothing(api, technician, customer, test):
    logger, batch = api(technician), hourly(test, [23, 24])
    assert logger.post(URL, batch).json() == {"stored": 2, "already_there": 0}
    assert logger.post(URL, batch).json() == {"stored": 0, "already_there": 2}

    bad = hourly(test, [24, 23, 23, 23, 23], start=25)
    bad[0]["temperature_c"], bad[1]["room"], bad[2]["humidity_pct"] = 22, "Attic", 101
    bad[3]["observed_at"] = (timezone.now() + timedelta(hours=1)).isoformat()
    faults = logger.post(URL, bad).json()

    assert [next(iter(fault)) for fault in faults.values()] == [
        "observed_at",
        "room",
        "humidity_pct",
        "observed_at",
    ]
    assert logger.get(URL, {"room": "Cellar"}).json()["count"] == 2
    assert api(customer).get(URL).status_code == 403


def test_a_typed_mistake_is_stored_once_and_can_be_voided(web, technician, room, test):
    browser = web(technician)
    for _ in range(2):
        browser.post(room.get_absolute_url(), {"temperature_c": "32,1"})
    assert "Too warm" in browser.get(room.get_absolute_url()).text
    chart = browser.get(reverse("admin:climate_chart", args=[room.pk, "temperature_c"])).json()
    assert [[row["value"] for row in layer["data"]["values"]] for layer in chart["layer"]] == [
        [32.1],
        [21, 25],
    ]

    browser.post(reverse("admin:void_climate", args=[ClimateReading.objects.get().pk]), {"reason": "Typo"})

    assert climate.excursions_of(test) == []
    assert "Typo" in browser.get(room.get_absolute_url()).text


def test_excursions_follow_the_limits_of_the_method(api, manager, test):
    api(manager).post(URL, hourly(test, [23, 24.5, 23]))
    assert climate.excursions_of(test) == []

    method = CreepMethod.default()
    method.temperature_tolerance_c = 1
    records.save(user=manager, record=method)
    with pytest.raises(NotReady):
        conditions(test.specimen.set)
    work()

    assert "reaching 24.5 °C" in conditions(test.specimen.set).deviations[0]
    assert [spell.peak for spell in climate.excursions_of(test)] == [24.5]


def test_tests_that_were_started_before_the_room_was_added_can_be_placed_in_it(
    web, technician, manager, project, other_project
):
    mine, _ = make_test(project), make_test(other_project, "B")
    room = records.save(user=manager, record=Room(name="Cellar"))
    assert "1 running test has no room" in web(technician).get(room.get_absolute_url()).text

    web(technician).post(reverse("admin:place_tests", args=[room.pk]))

    assert list(CreepTest.objects.filter(room=room)) == [mine]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from([18, 20, 23, 26, 28]), st.integers(0, 3), st.booleans()), max_size=10)
)
def test_batches_and_voids_in_any_order_give_the_excursions_of_a_fresh_look(manager, rows):
    room = records.save(user=manager, record=Room(name=f"Room {next(NUMBERS)}"))
    start = timezone.now() - timedelta(days=1)
    entries = [
        climate.Entry(room.name, start + timedelta(hours=hour), row[0]) for hour, row in enumerate(rows)
    ]
    for batch in range(4):
        climate.log(
            user=manager, entries=[one for one, row in zip(entries, rows, strict=True) if row[1] == batch]
        )
    for reading, row in zip(list(room.climate), rows, strict=True):
        if row[2] and row[1] % 2:
            climate.void(user=manager, reading=reading, reason="Wrong")
    found = room.excursions.order_by("starts_at").values_list("starts_at", "ends_at", "peak", "too_high")
    kept_up = list(found.all())

    room.trace_excursions(CreepMethod.default())

    assert kept_up == list(found.all())
