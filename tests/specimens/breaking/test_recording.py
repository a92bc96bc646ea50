from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from specimens.models.planning import PlannedTest
from specimens.models.properties import BreakingMethod, Property
from specimens.models.results import Measurement, Result
from specimens.services import records, results
from tests.specimens.breaking.cases import cast, crush, record, save


def shown():
    return [str(one) for one in Measurement.objects.order_by("specimen__code", "pk")]


def test_a_result_settles_its_planned_test_and_a_void_reopens_it(technician, project):
    specimen = cast(project)[0]
    before = specimen.data_version
    result = crush(technician, specimen, 11.4)
    specimen.refresh_from_db()
    assert (shown(), PlannedTest.objects.waiting().count()) == (["5.8"], 2)
    assert specimen.data_version > before
    results.void(user=technician, result=result, reason="Another specimen's")
    assert (shown(), PlannedTest.objects.waiting().count()) == ([], 3)
    assert Result.objects.get().inputs["peak_force_kn"] == 11.4


def test_a_result_keeps_its_method_and_follows_the_size(technician, project):
    specimen = cast(project, diameter_mm=100, thickness_mm=150)[0]
    method = BreakingMethod.objects.get(name="ASTM C39")
    result = crush(technician, specimen, 200, method=method)
    assert shown() == ["24.4"]
    method.limits["shape_factors"] = []
    save(method)
    specimen.refresh_from_db()
    specimen.thickness_mm = 100
    save(specimen)
    assert shown() == ["22.2"]

    changes = {"inputs": {"peak_force_kn": 210}}
    result = results.correct(user=technician, result=result, changes=changes, reason="Misread")
    assert shown() == ["23.3"]
    results.correct(user=technician, result=result, changes=changes, reason="Wrong table", renew=True)
    assert shown() == ["26.7"]


def test_a_result_follows_the_date_of_casting(technician, project):
    specimen = cast(project)[0]
    crush(technician, specimen, 11.4)
    specimen.set.cast_at -= timedelta(days=1)
    save(specimen.set)
    assert "24.0 h late" in Result.objects.get().outcome["flags"][0]
    assert Measurement.objects.get().age_days == pytest.approx(29, abs=0.01)


def test_a_size_that_is_taken_away_leaves_a_message_and_no_number(technician, project):
    specimen = cast(project)[0]
    crush(technician, specimen, 11.4)
    specimen.diameter_mm = None
    save(specimen)
    assert shown() == []
    assert "has no size" in Result.objects.get().outcome["problem"]


def test_the_second_of_two_corrections_gets_a_conflict(technician, manager, project):
    result = crush(technician, cast(project)[0], 11.4)
    changes = {"inputs": {"peak_force_kn": 11.9}}
    results.correct(user=manager, result=result, changes=changes, reason="Misread")
    with pytest.raises(records.Conflict, match="manager corrected"):
        results.void(user=technician, result=result, reason="Doubtful")
    assert shown() == ["6.0"]


def test_a_batch_is_stored_with_a_fixed_number_of_queries(technician, project):
    def queries(specimens):
        now = timezone.now()
        entries = [
            results.ResultEntry(one, "pull_off", now, {"force_kn": 5}) for one in specimens for _ in range(2)
        ]
        with CaptureQueriesContext(connection) as made:
            assert results.record(user=technician, entries=entries).new_count == len(entries)
        return len(made)

    first, second, *others = cast(project, "pull_off", [None] * 12)
    queries([first])
    assert queries([second]) == queries(others)
    assert Result.history.filter(history_user=technician).count() == 24


@pytest.mark.parametrize(
    ("inputs", "hours", "message"),
    [
        ({}, 0, "Type this or give the load curve"),
        ({"peak_force_kn": "NaN"}, 0, "not a number"),
        ({"peak_force_kn": 0}, 0, "above zero"),
        ({"peak_force_kn": 11, "force": 1}, 0, "There is no 'force' here"),
        ({"peak_force_kn": 11400}, 0, "above the highest plausible"),
        ({"peak_force_kn": 11}, 1, "in the future"),
        ({"peak_force_kn": 11}, -1000, "not cast or made until"),
    ],
)
def test_bad_input_is_refused(technician, project, inputs, hours, message):
    with pytest.raises(ValidationError, match=message):
        record(technician, cast(project)[0], inputs=inputs, tested_at=timezone.now() + timedelta(hours=hours))
    assert not Result.objects.exists()


def test_a_specimen_is_crushed_once(technician, project):
    specimen = cast(project)[0]
    crush(technician, specimen, 11.4)
    with pytest.raises(ValidationError, match="already"):
        crush(technician, specimen, 11.9)


def test_only_staff_of_the_project_record(technician, customer, project, other_project):
    for user, where in [(customer, project), (technician, other_project)]:
        with pytest.raises(PermissionDenied):
            crush(user, cast(where)[0], 11.4)


def test_a_defined_property_never_takes_the_key_of_a_test(manager):
    assert save(Property(name="Compression", unit="%")).key == "compression_2"


def test_a_note_that_the_database_cannot_hold_is_refused(technician, project):
    with pytest.raises(ValidationError, match="500 characters"):
        crush(technician, cast(project)[0], 11.4, note="x" * 501)
