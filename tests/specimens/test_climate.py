import re
from datetime import timedelta
from itertools import count

import pytest
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from specimens.models.climate import ClimateReading, Room
from specimens.models.creep import CreepTest
from specimens.models.creep_methods import CreepMethod
from specimens.models.events import CreepEvent
from specimens.reporting.conditions import conditions
from specimens.reporting.sections import NotReady
from specimens.services import climate, events, records
from specimens.services.climate_results import climate_of, excursions_of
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

    (spell,) = excursions_of(CreepTest.objects.get(pk=test.pk))
    assert spell[:4] == (test.moment_at(26), test.moment_at(35), "Too warm", 27.5)
    assert "Too warm for 9 h" in web(customer).get(test.get_absolute_url()).text
    part = conditions(test.specimen.set)
    assert part.deviations[0] == f"Climate: {spell} (A)."
    assert dict(part.facts)["Climate in Cellar"].startswith("23 to 27.5 °C, mean 26.5; 50 to 50 % RH")
    assert excursions_of(later) == []
    assert api(technician).get("/api/v1/excursions/").json()["results"][0]["peak"] == 27.5


def test_a_spell_that_goes_on_is_shown_on_the_round(api, web, technician, test):
    api(technician).post(URL, hourly(test, [23, 19, 18]))

    assert "not yet back within limits" in str(excursions_of(CreepTest.objects.get(pk=test.pk))[0])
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
        browser.post(room.get_absolute_url(), {"temperature_c": "32,1", "csrfmiddlewaretoken": "one form"})
    assert "Too warm" in browser.get(room.get_absolute_url()).text
    chart = browser.get(reverse("admin:climate_chart", args=[room.pk, "temperature_c"])).json()
    assert [[row["value"] for row in layer["data"]["values"]] for layer in chart["layer"]] == [
        [32.1],
        [21, 25],
    ]

    browser.post(reverse("admin:void_climate", args=[ClimateReading.objects.get().pk]), {"reason": "Typo"})

    assert excursions_of(CreepTest.objects.get(pk=test.pk)) == []
    assert "Typo" in browser.get(room.get_absolute_url()).text


def test_excursions_follow_the_limits_of_the_method(api, manager, test):
    api(manager).post(URL, hourly(test, [23, 24.5, 23]))
    assert excursions_of(CreepTest.objects.get(pk=test.pk)) == []

    method = CreepMethod.default()
    method.temperature_tolerance_c = 1
    records.save(user=manager, record=method)
    with pytest.raises(NotReady):
        conditions(test.specimen.set)
    work()

    assert "reaching 24.5 °C" in conditions(test.specimen.set).deviations[0]
    assert [spell.peak for spell in excursions_of(CreepTest.objects.get(pk=test.pk))] == [24.5]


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
    start = timezone.now() - timedelta(days=30)
    entries = [
        climate.ClimateEntry(room.name, start + timedelta(days=2 * step), row[0])
        for step, row in enumerate(rows)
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
    spans = room.logged_spans.order_by("first_at").values_list("first_at", "last_at")
    kept_up += spans.all()

    room.update_summaries(CreepMethod.default())

    assert kept_up == [*found.all(), *spans.all()]


def daily(manager, test, days, temperature_c=23, humidity_pct=50):
    entries = [
        climate.ClimateEntry("Cellar", test.moment_at(24 * day), temperature_c, humidity_pct) for day in days
    ]
    climate.log(user=manager, entries=entries)


def end(manager, test, day):
    event = CreepEvent(test=test, kind="end", happened_at=test.moment_at(24 * day), why="Done")
    events.record(user=manager, event=event)


def said(web, manager, test):
    """The specimen's page, and the deviations of its report."""
    return web(manager).get(test.get_absolute_url()).text, conditions(test.specimen.set).deviations


def test_a_test_is_within_limits_only_if_the_log_covers_its_life(web, manager, test):
    end(manager, test, 8)
    daily(manager, test, [-1, 9])
    page, deviations = said(web, manager, test)
    assert "Within limits" not in page
    assert deviations == ["Climate: No temperature or humidity was logged during the test (A)."]

    daily(manager, test, [1, 2, 7])
    page, (gap,) = said(web, manager, test)
    assert "Within limits" not in page
    assert "temperature for 37 % and humidity for 37 % of the test" in page
    assert gap.startswith("Climate: No temperature or humidity was logged for 5 d from")

    daily(manager, test, [5])
    page, deviations = said(web, manager, test)
    assert ("Within limits" in page, deviations) == (True, [])
    logged = dict(conditions(test.specimen.set).facts)["Logged in Cellar"]
    assert logged == "Temperature for 100 % and humidity for 100 % of the test (A)"


def test_humidity_that_was_never_logged_is_not_within_limits(web, manager, test):
    daily(manager, test, range(10), humidity_pct=None)

    page, deviations = said(web, manager, test)
    assert "Within limits" not in page
    assert "temperature for 100 % and humidity for 0 %" in page
    assert deviations == ["Climate: No humidity was logged during the test (A)."]


def test_a_logger_that_has_stopped_ends_the_green_mark(web, manager, test):
    daily(manager, test, range(6))

    page, deviations = said(web, manager, test)
    assert ("Within limits" in page, "was logged for 5 d" in page) == (False, True)
    assert deviations == []  # The report's last reading is that of day 7, whenever it is drawn up.


def test_a_method_may_allow_a_weekly_log(api, web, manager, test):
    daily(manager, test, [0, 7])
    method = CreepMethod.default()
    changed = {"climate_interval_hours": 170, "version": method.version}
    assert api(manager).patch(f"/api/v1/creep-methods/{method.pk}/", changed).status_code == 200
    assert "Within limits" not in web(manager).get(test.get_absolute_url()).text
    work()

    assert "Within limits" in web(manager).get(test.get_absolute_url()).text


@pytest.mark.parametrize("tolerance_c", [0.5, 20])
def test_an_ended_test_keeps_the_climate_limits_that_it_ran_under(web, manager, test, tolerance_c):
    for day, temperature_c in {-1: 35, 1: 26, 2: 24, 5: 24, 7: 20, 9: 12, 9.5: 23}.items():
        daily(manager, test, [day], temperature_c)
    end(manager, test, 8)
    _, reported = said(web, manager, test)

    method = CreepMethod.default()
    method.temperature_tolerance_c = tolerance_c
    records.save(user=manager, record=method)
    work()

    page, deviations = said(web, manager, test)
    assert (len(deviations), deviations, "The room left 23 ± 2 °C" in page) == (2, reported, True)


def test_an_open_specimen_follows_its_climate(web, manager, test):
    browser, poll = web(manager), reverse("admin:specimen_changes", args=[test.specimen_id])

    def after(change):
        stamp = {"stamp": browser.get(test.get_absolute_url()).context["stamp"]}
        change()
        return browser.get(poll, stamp).text

    assert "Within limits" in after(lambda: daily(manager, test, range(11)))
    assert "Too warm" in after(lambda: daily(manager, test, [4.5], 30))
    warm = ClimateReading.objects.get(temperature_c=30)
    assert "Within limits" in after(lambda: climate.void(user=manager, reading=warm, reason="Misread"))


def test_a_peak_is_taken_from_the_tests_own_life(web, manager, test):
    end(manager, test, 8)
    for day, temperature_c in {-1: 35, 1: 26, 2: 23, 5: 23, 7: 20, 9: 12}.items():
        daily(manager, test, [day], temperature_c)

    page, deviations = said(web, manager, test)
    assert re.findall(r"reaching (\d+)", page) == ["20", "26"]
    assert re.findall(r"reaching (\d+)", " ".join(deviations)) == ["26", "20"]


def test_a_voided_reading_can_be_typed_again_and_a_repeat_is_told(web, technician, room, test):
    browser, typed = web(technician), {"temperature_c": "23", "observed_at": test.moment_at(5).isoformat()}
    browser.post(room.get_absolute_url(), typed)
    browser.post(
        reverse("admin:void_climate", args=[room.climate.get().pk]), {"reason": "Wrong row"}, follow=True
    )

    assert "The climate is logged" in browser.post(room.get_absolute_url(), typed, follow=True).text
    assert "there already" in browser.post(room.get_absolute_url(), typed, follow=True).text
    assert room.climate.count() == 1


def test_an_unlikely_value_is_questioned_and_stored_once_confirmed(web, technician, room):
    browser, url = web(technician), room.get_absolute_url()
    asked = browser.post(url, {"temperature_c": "230"})
    assert "230 °C is far from the 23 °C" in asked.text
    assert not room.climate.exists()

    answer = {"questioned": asked.context["form"]["questioned"].value()}
    assert "far from" in browser.post(url, answer | {"temperature_c": "2.3"}).text
    browser.post(url, answer | {"temperature_c": "230"})
    assert room.climate.get().temperature_c == 230


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from([23, 23, 23, 28]), st.sampled_from([50, 50, 50, None])),
        min_size=5,
        max_size=5,
    ),
    st.lists(st.integers(0, 4), unique=True, max_size=3),
)
@example([(23, 50), (28, 50), (23, 50), (23, 50), (23, 50)], [1])
@example([(23, 50), (23, 50), (23, 50), (23, 50), (28, 50)], [4])
def test_lost_climate_never_makes_a_pass_without_a_printed_reason(manager, room, test, values, voided):
    def result():
        return climate_of(CreepTest.objects.get(), until=timezone.now())

    with transaction.atomic():
        for day, pair in zip([1, 2, 4, 7, 9], values, strict=True):
            daily(manager, test, [day], *pair)
        readings = list(room.climate)
        for place in voided:
            before = result()
            climate.void(user=manager, reading=readings[place], reason=f"Fault {place}")
            if result().within_limits and not before.within_limits:
                assert before.gaps == before.unlogged == []
                assert any(
                    f"Reason: Fault {place}." in one for one in conditions(test.specimen.set).deviations
                )
        CreepTest.objects.update(room=None)
        assert result().within_limits is None
        transaction.set_rollback(True)
