from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from specimens.models.creep import CreepTest, reading_due, reading_overdue
from specimens.models.creep_methods import CreepMethod
from specimens.models.planning import PlannedTest
from specimens.models.readings import GaugeSegment, Reading
from specimens.services import records, sets
from specimens.services.curves import curve_of, x0_of
from tests.making import log, make_set, make_test

ROUND, DUE, CHECK = "/admin/round/", "/admin/due/", "/admin/round/check/"


def on_rig(project, rig, days_ago=9):
    test = make_test(project, f"S{rig}", {4: 3.12, 7: 3.19}, days_ago=days_ago)
    CreepTest.objects.filter(pk=test.pk).update(rig=rig)
    return test


def typed(values, **more):
    return {f"{test.pk}-value_mm": value for test, value in values.items()} | more


def rigs(page):
    return [test.rig for test, _ in page.context["rows"]]


def count(condition):
    return CreepTest.objects.filter(condition()).count()


def test_a_gauge_that_counts_down_gives_x0_and_creep(web, technician, project):
    test = make_set(project).specimens.get().creep_test
    loaded_at, gauge = timezone.now() - timedelta(minutes=6), GaugeSegment(direction=-1, zero_mm=20)
    sets.start(user=technician, test=test, loaded_at=loaded_at, gauge=gauge, gauge_at_60_s_mm=16.76)
    assert ">16.76<" in web(technician).get(ROUND).text

    web(technician).post(ROUND, typed({test: "16.41"}))

    days, deformation_mm = curve_of(test)
    assert x0_of(test, days, deformation_mm) == 3.24
    assert deformation_mm[-1] - 3.24 == pytest.approx(0.35)


def test_the_round_is_in_rig_order_and_can_show_what_is_not_due(web, technician, project, other_project):
    for rig in ("10", "B1", "2", "", "a10", "A9"):
        on_rig(project, rig)
    on_rig(project, "1", days_ago=8)
    on_rig(other_project, "3")

    assert rigs(web(technician).get(ROUND)) == ["2", "10", "A9", "a10", "B1", ""]
    assert rigs(web(technician).get(ROUND, {"all": 1}))[:3] == ["1", "2", "10"]


def test_the_round_takes_as_many_queries_for_many_rigs_as_for_one(web, technician, project):
    browser, counts = web(technician), []
    for added in (["1"], ["2", "3", "4"]):
        for rig in added:
            on_rig(project, rig)
        browser.get(ROUND)
        with CaptureQueriesContext(connection) as queries:
            browser.get(ROUND)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_bad_rows_lose_no_good_ones_and_keep_what_was_typed(web, technician, project):
    good, refused, garbled, odd, skipped = (on_rig(project, str(rig)) for rig in range(5))
    values = {good: "3,21", refused: "32.1", garbled: "1,2,3", odd: "3.81", skipped: " "}

    page = web(technician).post(ROUND, typed(values))

    assert [reading.value_mm for reading in Reading.objects.filter(from_gauge=True)] == [3.21]
    assert rigs(page) == ["1", "2", "3", "4"]
    for text in ('value="32.1"', "thickness of 29.8", 'value="1,2,3"', "unusual rise", "3 values need"):
        assert text in page.text

    web(technician).post(ROUND, typed({odd: "3.81"}, **{f"{odd.pk}-questioned": "3.81"}))
    assert curve_of(odd)[1][-1] == 3.81


def test_a_value_is_checked_before_it_is_saved(web, technician, project, other_project):
    test, secret = on_rig(project, "1"), on_rig(other_project, "2")
    browser = web(technician)

    assert "unusual rise from the last 3.19" in browser.get(CHECK, typed({test: "3.81"})).text
    assert "3.21 mm" in browser.get(CHECK, typed({test: "3,21"})).text
    assert browser.get(CHECK, typed({secret: "3.2"})).status_code == 404
    assert "Not stored: 1 value" in browser.post(ROUND, typed({secret: "3.2"}), follow=True).text
    assert Reading.objects.count() == 4


def test_a_double_tap_stores_nothing_twice(web, technician, project):
    first, second = on_rig(project, "1"), on_rig(project, "2")
    single = reverse("admin:log_reading", args=[second.specimen_id])
    row = typed({first: "3.2"}, **{f"{first.pk}-observed_at": timezone.now().isoformat()})

    def tap(seconds, page):
        with time_machine.travel(timezone.now() + timedelta(seconds=seconds)):
            assert web(technician).post(ROUND, row).status_code == 302
            form = {"value_mm": "3.2", "csrfmiddlewaretoken": page}
            assert web(technician).post(single, form).status_code == 302
        return Reading.objects.count()

    assert [tap(0, "one page"), tap(2, "one page"), tap(4, "the next page")] == [6, 6, 7]


def test_a_row_left_from_paper_keeps_its_time_and_lends_it_to_no_other(web, technician, project):
    old, new = on_rig(project, "1"), on_rig(project, "2")
    then, today = old.moment_at(190), old.moment_at(214)
    times = {f"{old.pk}-paper_time": then.isoformat(), "observed_at": today.isoformat()}

    web(technician).post(ROUND, typed({old: "3.2", new: "3.2"}, **times))

    stored = Reading.objects.filter(from_gauge=True).values_list("test", "observed_at")
    assert dict(stored) == {old.pk: then, new.pk: today}


def test_each_value_keeps_its_time_unless_one_is_given_for_all(web, technician, project):
    tests = [on_rig(project, "1"), on_rig(project, "2")]
    times = [test.moment_at(214 + place) for place, test in enumerate(tests)]
    stamps = {f"{test.pk}-observed_at": when.isoformat() for test, when in zip(tests, times, strict=True)}
    values = typed(dict.fromkeys(tests, "3.2"), **stamps)

    page = web(technician).post(ROUND, values | {"observed_at": "yesterday"})
    assert page.text.count('value="3.2"') == 2
    web(technician).post(ROUND, values)
    web(technician).post(ROUND, values | {"observed_at": tests[0].moment_at(200).isoformat()})

    stored = Reading.objects.filter(from_gauge=True).order_by("pk").values_list("observed_at", flat=True)
    assert list(stored) == [*times, *[tests[0].moment_at(200)] * 2]


@time_machine.travel(datetime(2027, 3, 29, 8, tzinfo=UTC), tick=False)
def test_the_week_of_the_clock_change_has_167_hours_and_its_reading_is_that_of_day_7(
    web, technician, project
):
    test = make_test(project, curve={4: 3.12}, loaded_at=datetime(2027, 3, 22, 9, tzinfo=UTC))
    assert count(reading_due) == 1

    web(technician).post(ROUND, typed({test: "3.19"}, observed_at="2027-03-29T10:00"))

    test.refresh_from_db()
    assert (test.hours_at(test.last_read_at), test.hours_at(test.next_due_at)) == (167, 9 * 24)


def test_a_late_reading_counts_at_its_own_time_and_moves_no_other(web, technician, project):
    test = make_test(project, curve={11: 3.15, 14: 3.19}, days_ago=20)
    assert "Overdue" in web(technician).get(DUE, {"only": "overdue"}).text

    web(technician).post(ROUND, typed({test: "3.22"}))

    test.refresh_from_db()
    assert test.hours_at(test.last_read_at) == pytest.approx(480, abs=0.01)
    assert test.hours_at(test.next_due_at) == 24 * 24
    assert "Nothing is overdue" in web(technician).get(DUE, {"only": "overdue"}).text
    assert "Nothing is due. Next is" in web(technician).get(ROUND).text


@pytest.mark.parametrize(
    ("last_day", "hours", "due", "overdue"),
    [
        (14, 419, 0, 0),
        (14, 421, 1, 0),
        (14, 455, 1, 0),
        (14, 457, 1, 1),
        (1 / 1440, 0.02, 0, 0),
        (1 / 1440, 0.2, 1, 1),
    ],
)
def test_a_reading_is_due_a_little_before_its_time_and_overdue_well_after(
    project, last_day, hours, due, overdue
):
    make_test(project, curve={last_day: 3}, days_ago=hours / 24)
    assert (count(reading_due), count(reading_overdue)) == (due, overdue)


@pytest.mark.parametrize(("schedule", "next_day"), [("standard", 9), ("koo", 9), ("own", 30)])
def test_the_next_reading_follows_the_schedule_of_the_method(manager, project, schedule, next_day):
    test, method = make_test(project, curve={7: 3}), CreepMethod.default()
    method.schedule, method.own_schedule = schedule, "1, 7, 30 d"
    records.save(user=manager, record=method)

    assert test.hours_at(log(test, {}) and test.next_due_at) == 24 * next_day


def test_the_due_list_has_readings_and_breaking_tests_with_the_overdue_first(
    web, technician, manager, project, other_project
):
    make_test(project, "DUE", {14: 3}, days_ago=18.5)
    make_test(project, "LATE", {1 / 1440: 3}, days_ago=0.1)
    make_test(project, "SOON", {14: 3}, days_ago=15)
    make_test(other_project, "SECRET")
    cast = make_set(project, ["CUBE"])
    cast.cast_at = timezone.now() - timedelta(days=28)
    records.save(user=manager, record=cast)
    cube = cast.specimens.get()
    records.save(user=manager, record=PlannedTest(specimen=cube, kind="compression", age_days=28))

    def codes(only):
        return [task["code"] for task in web(technician).get(DUE, {"only": only}).context["sheet"]]

    assert (codes(""), codes("overdue"), codes("week")[3:]) == (["LATE", "DUE", "CUBE"], ["LATE"], ["SOON"])
    assert cube.get_absolute_url() in web(technician).get(DUE).text


def test_an_empty_round_says_what_to_do_and_clients_have_none(web, technician, customer):
    assert "Register specimens" in web(technician).get(ROUND).text
    assert [web(customer).get(url).status_code for url in (ROUND, DUE, CHECK)] == [403] * 3


def test_an_empty_round_that_stays_open_is_loaded_afresh_once_a_rig_falls_due(web, technician, project):
    on_rig(project, "1", days_ago=8)
    browser, polling = web(technician), {"HX-Request": "true"}
    assert f'hx-get="{ROUND}"' in browser.get(ROUND).text
    assert browser.get(ROUND, headers=polling).status_code == 204

    with time_machine.travel(timezone.now() + timedelta(days=1)):
        assert browser.get(ROUND, headers=polling)["HX-Refresh"] == "true"


def test_an_open_specimen_says_when_its_reading_falls_due(web, technician, project):
    test, browser = on_rig(project, "1", days_ago=8.499), web(technician)
    poll = reverse("admin:specimen_changes", args=[test.specimen_id])
    stamp = {"stamp": browser.get(test.get_absolute_url()).context["stamp"]}
    assert browser.get(poll, stamp).status_code == 204

    with time_machine.travel(timezone.now() + timedelta(minutes=2)):
        assert "Planned for" in browser.get(poll, stamp).text
