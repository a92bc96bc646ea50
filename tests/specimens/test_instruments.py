from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from specimens.models.climate import Room
from specimens.models.instruments import Calibration, Instrument, calibration_due, calibration_expired
from specimens.models.readings import GaugeSegment
from specimens.pages.conditions import conditions
from specimens.services import records
from tests.making import make_set, make_test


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
    assert conditions(test.specimen.set).deviations == []

    entry = {"specimen": "A", "observed_at": timezone.now().isoformat(), "gauge_mm": 3.1}
    assert "ran out" in api(technician).post("/api/v1/readings/", entry).json()["warnings"][0]

    assert browser.get(test.get_absolute_url()).text.count("Gauge not calibrated") == 1
    assert "ran out" in conditions(test.specimen.set).deviations[0]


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
    assert "in doubt" in part.deviations[0]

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
