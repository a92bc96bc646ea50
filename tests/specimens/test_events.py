from datetime import timedelta

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from predictions.curves import as_curve
from specimens.models.creep import CreepTest, reading_due
from specimens.models.events import CreepEvent
from specimens.models.instruments import Instrument
from specimens.models.readings import GaugeSegment, Reading
from specimens.reporting.conditions import conditions
from specimens.services import events, gauges, readings, records, sets
from specimens.services.creep_results import result_of
from specimens.services.curves import curve_of
from tests.browser_forms import submit
from tests.making import DEFORMATIONS, MADE_UP_CURVE, log, make_set, make_test


@pytest.fixture
def post(web, technician):
    def send(view, arguments, test, **data):
        page = web(technician).post(reverse(f"admin:{view}", args=arguments), data)
        test.refresh_from_db()
        return page

    return send


@pytest.fixture
def happen(post):
    def record(test, kind, day=None, **data):
        when = test.moment_at(24 * day).isoformat() if day else ""
        return post("record_event", [test.specimen_id, kind], test, happened_at=when, why="Because", **data)

    return record


@pytest.fixture
def read(post):
    def enter(test, day, value, **data):
        when = test.moment_at(24 * day).isoformat()
        return post("log_reading", [test.specimen_id], test, value_mm=value, observed_at=when, **data)

    return enter


@pytest.fixture
def undo(post):
    return lambda test: post("undo_event", [test.events.latest("pk").pk], test, reason="Wrong rig")


def deformations(test):
    return curve_of(test)[1].tolist()


def learned(test):
    return as_curve(test, *curve_of(test)).values.tolist()


def test_a_rezeroed_gauge_carries_on(project, happen, read):
    test = make_test(project, curve={40: 5.4, 50: 5.43})
    happen(test, "rezero", 51, gauge_before_mm="5.43", gauge_after_mm="0")
    assert test.gauge.last_shown_mm == 0

    read(test, 60, "0.04")

    assert deformations(test) == learned(test) == [5.4, 5.43, 5.47]


def test_a_swapped_gauge_may_count_the_other_way(project, manager, happen, read):
    new = records.save(user=manager, record=Instrument(code="G2"))
    test = make_test(project, gauge=GaugeSegment(direction=-1, zero_mm=20))
    read(test, 50, "14.35")
    swap = {"gauge_after_mm": "2.00", "direction": 1, "instrument": new.pk}

    mistaken = happen(test, "swap", 51, gauge_before_mm="5.65", **swap)
    assert "14.35 mm is an unusual rise from the last 5.65" in mistaken.text
    happen(test, "swap", 51, gauge_before_mm="14.35", **swap)
    read(test, 60, "2.13")

    assert deformations(test) == [5.65, 5.78]
    assert [one.segment.instrument for one in Reading.objects.order_by("pk")] == [None, new]


def test_a_late_rezero_moves_later_readings_and_undoing_it_moves_them_back(
    web, technician, project, happen, read, undo
):
    test = make_test(project, curve={50: 5.43})
    read(test, 60, "0.04", questioned="0.04")
    version = test.specimen.data_version

    happen(test, "rezero", 55, gauge_before_mm="5.43", gauge_after_mm="0")
    assert (deformations(test), test.last_deformation_mm) == ([5.43, 5.47], 5.47)
    assert test.specimen.data_version > version

    undo(test)
    assert (deformations(test), test.last_deformation_mm) == ([5.43, 0.04], 0.04)
    assert "Wrong rig" in web(technician).get(test.get_absolute_url()).text
    assert "undone already" in undo(test).text


def test_a_double_tap_records_one_event(project, happen):
    test = make_test(project, curve={120: 5.43})
    form = {"gauge_before_mm": "5.43", "gauge_after_mm": "0", "csrfmiddlewaretoken": "of one page"}
    for _ in range(2):
        assert happen(test, "rezero", **form).status_code == 302
    assert (test.events.count(), test.segments.count()) == (1, 2)


@time_machine.travel(timezone.now(), tick=False)
def test_a_reading_straight_after_an_event_comes_after_it(project, post, happen):
    test = make_test(project, curve={120: 5.43})
    happen(test, "rezero", gauge_before_mm="5.43", gauge_after_mm="0")
    post("log_reading", [test.specimen_id], test, value_mm="0.01")
    assert deformations(test) == [5.43, 5.44]


def test_a_setting_that_would_pass_the_thickness_is_refused(project, happen, read):
    test = make_test(project)
    read(test, 50, "5.43")
    read(test, 60, "5.45")

    page = happen(test, "rezero", 55, gauge_before_mm="5.43", gauge_after_mm="54.3")

    assert "thickness of 29.8 mm" in page.text
    assert (deformations(test), test.events.count()) == ([5.43, 5.45], 0)


def test_a_wrong_zero_at_loading_can_be_corrected_and_later_settings_follow(
    web, manager, project, happen, read
):
    test = make_test(project)
    read(test, 50, "5.43")
    happen(test, "rezero", 51, gauge_before_mm="5.43", gauge_after_mm="0")
    read(test, 60, "0.04")
    opened = web(manager).get(reverse("admin:correct_first_gauge", args=[test.specimen_id]))
    assert "stored already" in submit(opened, reason="Typo").text

    submit(opened, zero_mm="1", reason="Typo")

    assert deformations(test) == [4.43, 4.47]
    assert "Gauge unloaded (mm) from 0 to 1" in submit(opened, zero_mm="2", reason="Misread").text


@pytest.fixture
def rezeroed(project, happen, read):
    """5.34 was typed for 5.43, and the re-zero repeated it."""
    test = make_test(project)
    read(test, 40, "5.33")
    read(test, 50, "5.34")
    happen(test, "rezero", 51, gauge_before_mm="5.34", gauge_after_mm="0")
    read(test, 60, "0.04")
    return test


@pytest.fixture
def amend(post):
    def send(view, test, day, **data):
        reading = test.readings.live().get(observed_at=test.moment_at(24 * day))
        form = {"observed_at": reading.observed_at.isoformat(), "reason": "Misread"} | data
        return post(view, [reading.pk], test, **form)

    return send


def test_a_rezero_follows_the_correction_of_the_reading_that_it_rested_on(rezeroed, amend):
    assert "carries on from this value" in amend("correct_reading", rezeroed, 50, value_mm="").text
    amend("correct_reading", rezeroed, 50, value_mm="5.43")

    assert (deformations(rezeroed), rezeroed.last_deformation_mm) == ([5.33, 5.43, 5.47], 5.47)
    assert "Misread" in rezeroed.events.get().history.latest().history_change_reason


def test_a_step_that_the_first_release_left_makes_no_figure_valid(
    web, technician, rezeroed, amend, undo, happen, monkeypatch
):
    def is_flagged():
        return "rests on a reading that was corrected" in web(technician).get(set_page).text

    CreepTest.objects.update(x0_mm=5)
    set_page = rezeroed.specimen.set.get_absolute_url()
    assert not is_flagged()
    with monkeypatch.context() as released:
        released.setattr(gauges, "resting_on_readings", lambda test: {})
        amend("correct_reading", rezeroed, 50, value_mm="5.35")
    assert is_flagged()

    undo(rezeroed)
    happen(rezeroed, "rezero", 51, gauge_before_mm="5.34", gauge_after_mm="0")  # Meant, this time.
    assert (rezeroed.segments.count(), is_flagged()) == (2, False)


def test_a_rezero_follows_a_void_and_the_value_that_is_then_typed(rezeroed, amend, read):
    amend("void_reading", rezeroed, 50)
    assert deformations(rezeroed) == [5.33, 5.37]

    assert "more than the next" in read(rezeroed, 50, "5.43").text
    read(rezeroed, 50, "5.43", questioned="5.43")
    assert deformations(rezeroed) == [5.33, 5.43, 5.47]


def test_a_rezero_stays_when_its_reading_only_gets_another_time(rezeroed, amend):
    amend("correct_reading", rezeroed, 50, value_mm="5.34", observed_at=rezeroed.moment_at(900).isoformat())
    assert deformations(rezeroed) == [5.34, 5.33, 5.38]


def test_a_rezero_that_was_read_for_itself_stays(project, happen, read, amend):
    test = make_test(project)
    read(test, 50, "5.34")
    happen(test, "rezero", 51, gauge_before_mm="5.44", gauge_after_mm="0")
    read(test, 60, "0.04")

    amend("correct_reading", test, 50, value_mm="5.43")

    assert deformations(test) == [5.43, 5.48]


@pytest.mark.parametrize("day", [7, 9, 11])
def test_a_correction_is_questioned_like_any_value(project, amend, day):
    test = make_test(project, curve={7: 1.32, 9: 1.32, 11: 1.32})

    form = amend("correct_reading", test, day, value_mm="13.2").context["form"]
    assert "13.20 mm" in form.question
    assert (deformations(test), test.readings.count()) == ([1.32] * 3, 3)

    amend("correct_reading", test, day, value_mm="13.2", questioned=form["questioned"].value())
    assert 13.2 in deformations(test)


@pytest.mark.parametrize("first", ["3.24", "0.01"])
def test_the_start_takes_no_direction_that_makes_the_values_negative(project, post, read, first):
    test = make_test(project)
    read(test, 1, first)
    read(test, 50, "3.3", questioned="3.3")

    form = {"direction": -1, "zero_mm": "0", "reason": "Slip"}
    page = post("correct_first_gauge", [test.specimen_id], test, **form)

    assert "counts up or down" in page.text
    assert deformations(test) == [float(first), 3.3]


def test_a_late_swap_that_would_make_the_next_reading_fall_is_questioned(project, happen, read):
    test = make_test(project, curve={50: 5.43})
    read(test, 60, "2.2", questioned="2.2")

    page = happen(test, "swap", 55, gauge_before_mm="5.43", gauge_after_mm="2", direction=-1)

    assert "more than the next reading's 5.23" in page.context["form"].question
    assert not test.events.exists()


def test_a_gauge_that_is_in_use_is_questioned_at_a_swap_and_at_the_start(project, manager, happen, post):
    gauge = records.save(user=manager, record=Instrument(code="G2"))
    holder = make_test(project, "B", gauge=GaugeSegment(instrument=gauge))
    test = make_test(project, curve={50: 5.43})
    swap = {"gauge_before_mm": "5.43", "gauge_after_mm": "0", "direction": 1}
    start = {"direction": 1, "zero_mm": "0", "reason": "Slip", "instrument": gauge.pk}

    assert "G2 is in use by B" in happen(test, "swap", 51, instrument=gauge.pk, **swap).text
    assert "G2 is in use by B" in post("correct_first_gauge", [test.specimen_id], test, **start).text

    happen(holder, "swap", 51, **swap)
    assert happen(test, "swap", 51, instrument=gauge.pk, **swap).status_code == 302


def test_a_reading_typed_with_an_event_that_is_there_already_is_not_dropped_unsaid(project, happen):
    test = make_test(project, curve={50: 5.43})
    happen(test, "end", 60)
    assert "Undo that first" in happen(test, "end", 60, last_gauge_mm="5.44").text


@pytest.mark.parametrize("view", ["correct_reading", "void_reading", "undo_event", "correct_first_gauge"])
def test_a_double_click_leads_back_to_the_specimen(rezeroed, post, view):
    reading, event = rezeroed.readings.latest("pk"), rezeroed.events.get()
    pk = {"undo_event": event.pk, "correct_first_gauge": rezeroed.specimen_id}.get(view, reading.pk)
    form = {"value_mm": "0.05", "observed_at": reading.observed_at.isoformat(), "reason": "Slip"}
    form |= {"direction": 1, "zero_mm": "0.1", "csrfmiddlewaretoken": "of one page"}

    for _ in range(2):
        assert post(view, [pk], rezeroed, **form).url == rezeroed.get_absolute_url()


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
