from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection
from django.urls import reverse
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from specimens.models.readings import Reading
from specimens.models.specimens import Specimen
from specimens.services import readings
from specimens.services.curves import curve_of
from tests.making import log, make_test


@pytest.fixture
def test(project):
    return make_test(project, curve={4: 3.12, 7: 3.19}, days_ago=9)


@pytest.fixture
def enter(web, technician, test):
    def post(value, **more):
        url = reverse("admin:log_reading", args=[test.specimen_id])
        return web(technician).post(url, {"value_mm": value, **more})

    return post


def local(when):
    return f"{timezone.localtime(when):%Y-%m-%dT%H:%M:%S}"


def newest():
    return Reading.objects.latest("pk")


def test_a_reading_typed_later_keeps_both_times(enter, technician):
    yesterday = timezone.now().replace(microsecond=0) - timedelta(days=1)
    enter("3.2", observed_at=local(yesterday))

    assert (newest().observed_at, newest().entered_by) == (yesterday, technician)
    assert newest().entered_at > yesterday + timedelta(hours=23)


@pytest.mark.parametrize(("days", "cause"), [(1, "in the future"), (-10, "before A was loaded")])
def test_an_impossible_time_is_refused(enter, days, cause):
    page = enter("3.2", observed_at=local(timezone.now() + timedelta(days=days)))

    assert cause in page.context["form"].errors["observed_at"][0]
    assert Reading.objects.count() == 2


@pytest.mark.parametrize("value", ["32.1", "1,2,3", "NaN", "1e999", ""])
def test_an_impossible_value_is_refused_beside_its_field(enter, value):
    assert list(enter(value).context["form"].errors) == ["value_mm"]
    assert Reading.objects.count() == 2


@pytest.mark.parametrize(("typed", "stored"), [("3,21", 3.21), (" 3.21 ", 3.21), ("3,215", 3.215)])
def test_a_decimal_comma_is_understood(enter, typed, stored):
    enter(typed)
    assert newest().deformation_mm == stored


def test_an_odd_value_is_questioned_and_can_be_confirmed(enter):
    form = enter("3.81").context["form"]
    assert "unusual rise from the last 3.19" in form.question
    assert enter("3.91", questioned=form["questioned"].value()).context["form"].question
    assert Reading.objects.count() == 2

    enter("3.81", questioned=form["questioned"].value())
    assert newest().deformation_mm == 3.81


def test_zero_and_fine_values_are_kept_and_shown_as_they_are(web, technician, project):
    specimen = make_test(project, curve={1: 0.0, 2: 0.026}).specimen
    page = web(technician).get(specimen.get_absolute_url()).text

    assert ">0.00<" in page
    assert ">0.026<" in page


@time_machine.travel(datetime(2027, 11, 2, tzinfo=UTC))
def test_a_time_that_came_twice_is_asked_about(web, technician, project):
    url = reverse("admin:log_reading", args=[make_test(project).specimen_id])
    typed = {"value_mm": "1", "observed_at": "2027-10-31T02:30"}

    page = web(technician).post(url, typed).text
    assert "Which is meant?" in page
    assert "After the clocks went back" in page

    web(technician).post(url, typed | {"observed_at_offset": "+01:00"})
    assert Reading.objects.get().observed_at == datetime(2027, 10, 31, 1, 30, tzinfo=UTC)


def test_an_auditor_sees_who_changed_a_value_even_after_they_left(web, technician, manager, project):
    test = make_test(project, curve={50: 5.34})
    old = Reading.objects.get()
    change = {"value_mm": "5.43", "observed_at": local(old.observed_at), "reason": "Digits swapped"}
    web(technician).post(reverse("admin:correct_reading", args=[old.pk]), change)
    technician.is_active = False
    technician.save()

    page = " ".join(web(manager).get(test.get_absolute_url()).text.split())
    assert ">5.34<" in page
    assert "to 5.43 by technician on" in page
    assert "Digits swapped" in page
    assert curve_of(test)[1].tolist() == [5.43]


def test_a_void_needs_a_reason_and_hides_the_reading(web, technician, test):
    url = reverse("admin:void_reading", args=[newest().pk])
    assert "reason" in web(technician).post(url, {"reason": " "}).context["form"].errors

    web(technician).post(url, {"reason": "Wrong rig"})

    test.refresh_from_db()
    assert (test.reading_count, test.last_deformation_mm, Reading.objects.count()) == (1, 3.12, 2)


def test_the_second_of_two_corrections_is_a_conflict_and_keeps_what_was_typed(web, technician, manager, test):
    url = reverse("admin:correct_reading", args=[newest().pk])
    change = {"observed_at": local(newest().observed_at), "reason": "Misread"}
    web(manager).post(url, change | {"value_mm": "3.18"})

    page = web(technician).post(url, change | {"value_mm": "3.17"}).text

    assert "manager corrected this reading" in page
    assert 'value="3.17"' in page


def test_a_repeated_batch_does_not_revive_a_corrected_value(manager, test):
    entry = readings.ReadingEntry("A", newest().observed_at, 3.18)
    readings.correct(user=manager, reading=newest(), entry=entry, reason="Misread")

    assert log(test, {7: 3.19}).already_there == 1
    assert test.last_deformation_mm == 3.18


def test_a_voided_reading_comes_back_only_when_it_is_typed(manager, enter, test):
    voided = newest()
    readings.void(user=manager, reading=voided, reason="Wrong rig")
    assert log(test, {7: 3.19}).new_count == 0

    enter("3.19", observed_at=local(voided.observed_at))
    assert curve_of(test)[1].tolist() == [3.12, 3.19]


@pytest.mark.django_db(transaction=True)
def test_writers_at_once_lose_and_double_nothing(test):
    before = Specimen.objects.get().data_version

    def write(writer):
        for step in range(10):
            entries = [readings.ReadingEntry("A", test.moment_at(200 + step + writer // 2 / 10), 3.2)]
            readings.log(user=user, entries=entries)
        connection.close()

    user = newest().entered_by
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))

    test.refresh_from_db()
    assert test.reading_count == Reading.objects.count() == 22
    assert Specimen.objects.get().data_version == before + 20


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(st.dictionaries(st.integers(1, 10**6), st.integers(-29_000, 29_000), min_size=1))
def test_any_batch_reads_back_exactly_and_only_once(project, seconds_to_micrometres):
    curve = {seconds / 86400: value / 1000 for seconds, value in sorted(seconds_to_micrometres.items())}
    test = make_test(project, code="", curve=curve)

    assert log(test, curve).new_count == 0
    assert dict(zip(*curve_of(test), strict=True)) == curve
