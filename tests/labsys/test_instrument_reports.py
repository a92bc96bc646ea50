from datetime import timedelta

import time_machine
from django.utils import timezone

from labsys.models.reports import Report
from labsys.reports import workflow
from specimens.models.instruments import Calibration, Instrument
from specimens.models.readings import GaugeSegment
from specimens.services import records
from tests.making import MADE_UP_CURVE, make_test


def test_a_failed_gauge_lists_the_reports_since_its_last_good_calibration(
    web, manager, technician, project, other_project
):
    gauge, today = records.save(user=manager, record=Instrument(code="G1")), timezone.localdate()

    def report(of_project, code, instrument):
        test = make_test(of_project, code, MADE_UP_CURVE, gauge=GaugeSegment(instrument=instrument))
        return workflow.draft(user=manager, report=Report(with_opinion=False), sets=[test.specimen.set])

    with time_machine.travel(timezone.now() - timedelta(days=300)):
        before = report(project, "A", gauge)
    made = [
        before,
        report(project, "B", gauge),
        report(other_project, "C", gauge),
        report(project, "D", None),
    ]
    passed = Calibration(calibrated_on=today - timedelta(days=200), outcome="passed", valid_until=today)
    for calibration in (passed, Calibration(calibrated_on=today, outcome="failed")):
        calibration.instrument = gauge
        records.save(user=manager, record=calibration)

    for user, expected in [(manager, made[1:3]), (technician, made[1:2])]:
        page = web(user).get(gauge.get_absolute_url()).text
        assert [one for one in made if one.get_absolute_url() in page] == expected
