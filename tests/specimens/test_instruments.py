from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from labsys.reports.sections import sections_of
from specimens.models.climate import Room
from specimens.models.instruments import Calibration, Instrument, calibration_due, calibration_expired
from specimens.models.readings import GaugeSegment
from specimens.reporting.conditions import conditions
from specimens.services import climate, records
from tests.making import make_set, make_test
from tests.specimens.breaking.cases import cast, crush


def day(offset):
    return timezone.localdate() + timedelta(days=offset)


@pytest.fixture
def gauge(manager):
    return records.save(user=manager, record=Instrument(code="G1"))


@pytest.fixture
def calibrate(web, technician, gauge):
    def record(on, until=None):
        outcome = {"outcome": "failed"} if until is None else {"outcome": "passed", "valid_until": day(until)}
        form = {"instrument": gauge.pk, "calibrated_on": day(on), **outcome}
        return web(technician).post(reverse("admin:specimens_calibration_add"), form)

    return record


@pytest.mark.parametrize(
    ("calibrations", "due", "expired", "fault"),
    [
        ([], 1, 1, "no calibration on record"),
        ([(-100, 200)], 0, 0, ""),
        ([(-100, 0)], 1, 0, ""),
        ([(-100, -1)], 1, 1, "ran out"),
        ([(-1, None), (-100, 200)], 1, 1, "failed"),
        ([(-1, None), (-1, 200)], 0, 0, ""),
    ],
)
def test_the_latest_calibration_decides(web, technician, gauge, calibrate, calibrations, due, expired, fault):
    for calibration in calibrations:
        assert calibrate(*calibration).url == gauge.get_absolute_url()

    assert [
        Instrument.objects.filter(chosen()).count() for chosen in (calibration_due, calibration_expired)
    ] == [due, expired]
    assert fault in gauge.calibration_fault()
    assert bool(fault) == bool(gauge.calibration_fault())
    listed = web(technician).get(reverse("admin:specimens_instrument_changelist"), {"calibration": "due"})
    assert listed.context["cl"].result_count == due


def test_a_calibration_must_make_sense_and_is_never_deleted(api, manager, calibrate):
    assert "in the future" in calibrate(1, 100).text
    assert "last day on which it is valid" in calibrate(-1, -5).text
    calibrate(-1, 100)

    assert api(manager).delete(f"/api/v1/calibrations/{Calibration.objects.get().pk}/").status_code == 405
    assert api(manager).get("/api/v1/instruments/").json()["results"][0]["valid_until"] == str(day(100))


def test_an_expired_gauge_is_flagged_wherever_it_is_read(web, api, technician, project, gauge, calibrate):
    calibrate(-200, -100)
    test = make_test(project, curve={7: 3}, gauge=GaugeSegment(instrument=gauge))
    browser = web(technician)
    assert "Not calibrated" in browser.get("/admin/round/").text
    page = browser.get(test.get_absolute_url()).text
    assert "The calibration of G1 ran out" in page
    assert "Gauge not calibrated" not in page
    assert not any("G1" in one for one in conditions(test.specimen.set).deviations)

    entry = {"specimen": "A", "observed_at": timezone.now().isoformat(), "gauge_mm": 3.1}
    assert "ran out" in api(technician).post("/api/v1/readings/", entry).json()["warnings"][0]

    assert browser.get(test.get_absolute_url()).text.count("Gauge not calibrated") == 1
    assert "ran out" in conditions(test.specimen.set).deviations[-1]


def test_a_failed_calibration_lists_the_use_since_the_last_good_one(
    web, manager, technician, project, other_project, gauge, calibrate
):
    calibrate(-300, 60)
    calibrate(-100, 260)
    calibrate(-10)
    test = make_test(
        project, "MINE", {7: 3.01, 50: 3.02, 80: 3.03, 128: 3.04}, gauge=GaugeSegment(instrument=gauge)
    )
    make_test(other_project, "THEIRS", {60: 2}, gauge=GaugeSegment(instrument=gauge))
    make_test(project, "BEFORE", {7: 1}, gauge=GaugeSegment(instrument=gauge))
    make_test(project, "ELSEWHERE", {50: 1})

    def listed(user, **query):
        page = web(user).get(gauge.get_absolute_url(), query).text
        return [
            word
            for word in ("MINE", "THEIRS", "BEFORE", "ELSEWHERE", "3.01", "3.02", "3.04")
            if f">{word}<" in page
        ]

    assert listed(manager) == ["MINE", "THEIRS", "3.02", "3.04"]
    assert listed(technician) == ["MINE", "3.02", "3.04"]
    part = conditions(test.specimen.set)
    assert part.instrument_ids == [gauge.pk]
    assert "in doubt" in part.deviations[-1]

    calibrate(-5, 360)
    assert listed(technician) == ["MINE", "3.04"]
    assert listed(technician, calibration=Calibration.objects.get(outcome="failed").pk) == ["MINE", "3.02"]


def test_starting_a_test_takes_its_room_and_flags_its_gauge(web, technician, manager, project, gauge):
    rooms = [records.save(user=manager, record=Room(name=name)) for name in "AB"]
    planned = make_set(project)
    test = planned.specimens.get().creep_test
    row = {
        "loaded_at": timezone.now().isoformat(),
        "room": rooms[1].pk,
        "instrument": gauge.pk,
        "direction": 1,
        "zero_mm": 0,
    }

    data = {f"{test.pk}-{name}": value for name, value in row.items()}
    page = web(technician).post(reverse("admin:start_tests", args=[planned.pk]), data, follow=True)

    assert "G1 has no calibration on record" in page.text
    assert rooms[1].tests.get() == test


def pages_of(web, user, specimen):
    return [web(user).get(record.get_absolute_url()).text for record in (specimen, specimen.set)]


@pytest.mark.parametrize(
    ("calibrations", "fault"),
    [
        ([(-400, -125), (-100, 200)], "The calibration of G1 ran out"),
        ([(-400, 200), (-110, None), (-100, 200)], "G1 failed its calibration"),
    ],
)
def test_a_fault_stays_on_the_specimen_and_its_set_however_many_readings_follow(
    web, technician, project, gauge, calibrate, calibrations, fault
):
    for calibration in calibrations:
        calibrate(*calibration)
    curve = dict.fromkeys([1, 7, *range(50, 70)], 3)
    test = make_test(project, curve=curve, gauge=GaugeSegment(instrument=gauge))
    later = make_test(project, "B", {1: 3}, days_ago=50, gauge=GaugeSegment(instrument=gauge))

    assert all(fault in page for page in pages_of(web, technician, test.specimen))
    assert any(fault in one for one in conditions(test.specimen.set).deviations)
    assert not any(fault in page for page in pages_of(web, technician, later.specimen))


def test_a_press_that_fails_afterwards_puts_its_results_in_doubt(
    web, api, manager, project, gauge, calibrate
):
    Instrument.objects.update(kind="press")
    gauge.refresh_from_db()
    calibrate(-100, 200)
    (specimen,) = cast(project, ages=[20])
    result = crush(manager, specimen, 50, instrument=gauge, tested_at=timezone.now() - timedelta(days=8))
    assert not any("in doubt" in page for page in pages_of(web, manager, specimen))

    calibrate(-2)
    calibrate(-1, 300)

    assert all("G1 failed its calibration" in page for page in pages_of(web, manager, specimen))
    assert "in doubt" in api(manager).get(f"/api/v1/results/{result.pk}/").json()["instrument_fault"]
    assert any("in doubt" in one for part in sections_of(specimen.set, False) for one in part.deviations)


def test_a_room_is_not_within_limits_by_a_sensor_that_failed(web, manager, project, gauge, calibrate):
    Instrument.objects.update(kind="climate_sensor")
    calibrate(-100, 200)
    room = records.save(user=manager, record=Room(name="Cellar", sensor=gauge))
    test = make_test(project, days_ago=2)
    climate.log(user=manager, entries=[climate.ClimateEntry("Cellar", test.moment_at(1), 23, 50)])
    assert "Within limits" in pages_of(web, manager, test.specimen)[0]

    calibrate(0)
    room.sensor = None  # Taking it out of the room mends nothing that it read.
    records.save(user=manager, record=room)

    for page in pages_of(web, manager, test.specimen):
        assert ("G1 failed its calibration" in page, "Within limits" in page) == (True, False)


def test_a_sensor_lists_the_tests_that_relied_on_it(
    web, manager, technician, project, other_project, gauge, calibrate
):
    Instrument.objects.update(kind="climate_sensor")
    calibrate(-100, 200)
    room = records.save(user=manager, record=Room(name="Cellar", sensor=gauge))
    during, later = make_test(project, days_ago=9), make_test(project, "B", days_ago=2)
    hidden = make_test(other_project, "C", days_ago=9)
    climate.log(user=manager, entries=[climate.ClimateEntry("Cellar", during.moment_at(24), 23, 50)])
    calibrate(0)
    room.sensor = None
    records.save(user=manager, record=room)

    page = web(technician).get(gauge.get_absolute_url()).text
    listed = [f'href="{test.get_absolute_url()}"' in page for test in (during, later, hidden)]
    assert listed == [True, False, False]
