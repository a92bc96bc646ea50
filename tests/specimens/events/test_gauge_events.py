"""Re-zeroing and swapping a gauge, and correcting what those rest on."""

import pytest
import time_machine
from django.urls import reverse
from django.utils import timezone

from specimens.models.creep import CreepTest
from specimens.models.instruments import Instrument
from specimens.models.readings import GaugeSegment, Reading
from specimens.services import gauges, records
from tests.browser_forms import submit
from tests.making import make_test
from tests.specimens.events.curves import deformations, learned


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
