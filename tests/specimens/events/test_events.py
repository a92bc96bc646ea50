"""Collapse, unloading, a change of load and the end, and what all events share."""

from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from specimens.models.creep import CreepTest, reading_due
from specimens.models.events import CreepEvent
from specimens.reporting.conditions import conditions
from specimens.services import events, readings, sets
from specimens.services.creep_results import result_of
from tests.making import DEFORMATIONS, MADE_UP_CURVE, log, make_set, make_test
from tests.specimens.events.curves import deformations, learned


def test_a_collapse_keeps_the_data_stops_the_reminders_and_outlasts_the_end(project, happen, read):
    test = make_test(project, curve={40: 5.4, 50: 5.43})
    read(test, 60, "25", questioned="25.0")
    happen(test, "collapse", 60.002)

    assert (deformations(test), learned(test)) == ([5.4, 5.43, 25], [5.4, 5.43])
    assert not CreepTest.objects.filter(reading_due()).exists()
    happen(test, "end", 61)
    assert test.state == "collapsed"


def test_recovery_has_its_own_reminders_and_enters_no_fit(web, technician, project, happen, read):
    test = make_test(project, curve={80: 5.8, 100: 5.85})
    happen(test, "unloading", 122, last_gauge_mm="5.90")
    assert (test.state, test.next_due_at) == ("recovering", test.moment_at(122 * 24 + 1 / 60))

    read(test, 122 + 1 / 24, "4.10")
    assert "no likely recovery" in read(test, 123, "4.30").text
    read(test, 123, "3.20")

    assert (deformations(test)[2:], learned(test)) == ([5.9, 4.1, 3.2], [5.8, 5.85, 5.9])
    assert test.next_due_at == test.moment_at(124 * 24)
    page = web(technician).get(test.get_absolute_url()).text
    assert "recovered from 5.90 to 3.20 mm" in page
    assert "Fell under load" not in page


def test_after_a_load_change_readings_go_on_but_enter_no_fit(project, happen, read):
    test = make_test(project, curve={40: 5.4, 50: 5.43})
    assert "above zero" in happen(test, "load_change", 51, load="0", unit="stress_kpa").text
    happen(test, "load_change", 51, load="20", unit="stress_kpa")
    read(test, 53, "9.1")
    assert "far from the last 9.10" in read(test, 65, "19.2").text

    assert (deformations(test), learned(test)) == ([5.4, 5.43, 9.1], [5.4, 5.43])
    assert (test.stress_kpa, test.next_due_at) == (10, test.moment_at(65 * 24))
    assert "A: Load changed to 20 kPa" in conditions(test.specimen.set).deviations[-1]


def test_an_ended_test_takes_no_later_readings_until_that_is_undone(project, happen, read, undo):
    test = make_test(project, curve={50: 5.43})
    happen(test, "end", 60)

    assert (test.state, test.next_due_at) == ("ended", None)
    assert "The test of A ended on" in read(test, 61, "5.45").text
    assert "Nothing can happen after that" in happen(test, "unloading", 62).text
    read(test, 59, "5.44")
    undo(test)
    read(test, 61, "5.45")
    assert (test.state, test.constant_until, learned(test)) == ("running", None, [5.43, 5.44, 5.45])
    assert test.history.latest().history_change_reason == "Undone: test ended. Wrong rig"


@pytest.mark.parametrize(
    ("kind", "day", "cause"),
    [
        ("end", 140, "future"),
        ("end", -1, "before A was loaded"),
        ("end", 5, "cannot have ended"),
        ("unloading", 20, "unloaded already"),
    ],
)
def test_an_event_that_cannot_be_is_refused(project, happen, kind, day, cause):
    test = make_test(project)
    happen(test, "unloading", 10)
    assert cause in happen(test, kind, day).context["form"].errors["happened_at"][0]


def test_events_through_the_api(api, technician, customer, project, other_project):
    test, secret = make_test(project, curve={50: 5.43}), make_test(other_project, "B")
    bench, url = api(technician), "/api/v1/events/"
    event = {
        "test": test.pk,
        "kind": "rezero",
        "happened_at": test.moment_at(1300).isoformat(),
        "why": "Range",
    }
    assert list(bench.post(url, event).json()) == ["gauge_before_mm", "gauge_after_mm"]
    event |= {"gauge_before_mm": 5.43, "gauge_after_mm": 0}

    stored = bench.post(url, event).json()
    assert bench.post(url, event).json() == stored
    assert bench.post(url, event | {"test": secret.pk}).status_code == 400
    assert api(customer).post(url, event).status_code == 403
    assert bench.delete(f"{url}{stored['id']}/").status_code == 405
    assert bench.post(f"{url}{stored['id']}/undo/", {"reason": "Wrong"}).json()["undone"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=8)
@given(st.permutations(range(7)))
def test_the_order_of_entry_makes_no_difference(manager, project, order):
    test = make_test(project, code="")

    def reading(day, mm):
        entry = readings.ReadingEntry(test.specimen.code, test.moment_at(24 * day), mm, True)
        return lambda: readings.log(user=manager, entries=[entry])

    def event(day, kind, before, after, **more):
        at = test.moment_at(24 * day)
        one = CreepEvent(
            test=test,
            kind=kind,
            happened_at=at,
            why="x",
            gauge_before_mm=before,
            gauge_after_mm=after,
            **more,
        )
        return lambda: events.record(user=manager, event=one)

    steps = [
        *(reading(1, 1), event(1, "rezero", 1, 0), reading(3, 0.5), event(4, "swap", 0.6, 5, direction=-1)),
        *(reading(5, 4.8), event(6, "rezero", 4.7, 6), reading(7, 5.9)),
    ]
    for place in order:
        steps[place]()
    assert deformations(test) == [1, 1.5, 1.8, 2.0]


def test_a_collapse_makes_no_jump_in_the_mean_of_its_set(manager, project, happen):
    replicates, loaded_at = make_set(project, "ABC"), timezone.now() - timedelta(days=130)
    for specimen, scale in zip(replicates.specimens.all(), (1, 1, 3), strict=True):
        test = sets.start(user=manager, test=specimen.creep_test, loaded_at=loaded_at)
        log(test, {day: scale * mm for day, mm in MADE_UP_CURVE.items() if scale == 1 or day < 50})

    happen(test, "collapse", 50)

    mean = result_of(replicates).mean
    assert list(mean.used) == ["A", "B"]
    assert list(mean.deformation_mm[-13:]) == pytest.approx(DEFORMATIONS)
