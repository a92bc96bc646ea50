"""Ages of results whose file gives a date and no time of day."""

from importlib import import_module

import pytest
from django.apps import apps

from specimens.jobqueue import scheduling
from specimens.models.planning import PlannedTest
from specimens.models.results import Measurement, Result
from specimens.models.specimens import Specimen
from specimens.services import records
from specimens.tasks import recalculate_results
from tests.making import run_due_jobs
from tests.specimens.importing.bringing import imported, previewed


@pytest.fixture
def cube(manager, project, settings):
    """`cube(cast_at)` imports cube A."""
    settings.TIME_ZONE = "Europe/Berlin"

    def cast(when="2025-03-10 14:00"):
        header = "specimen,product,cast_at,length_mm,width_mm,thickness_mm"
        imported(manager, "specimens", f"{header}\nA,C30,{when},150,150,150\n", project="P1")
        return Specimen.objects.get()

    return cast


def broken(user, when, header="tested on"):
    imported(user, "results", f"specimen,{header},peak force (kN)\nA,{when},700\n", test="compression")
    return Result.objects.get()


def test_the_date_of_casting_is_not_taken_for_that_of_the_test(manager, cube):
    cube()
    record = previewed(manager, "results", "specimen,Cast on,peak force (kN)\nA,2025-03-10,700\n")
    assert (record.state, record.preview["question"]["subject"]) == ("asking", "tested_at")
    assert broken(manager, "2025-03-10,2025-04-07", "Cast on,Date").age_days == 28


@pytest.mark.parametrize(
    ("cast", "tested", "days"),
    [
        ("2025-03-10 14:00", "2025-04-07", 28),
        ("2025-03-10", "2025-04-07 16:00", 28),
        ("2025-03-10 14:00", "2025-03-10", 0),
        ("2025-03-10 14:00", "2025-03-11 02:00", 0.5),
    ],
)
def test_a_date_alone_gives_whole_days(web, manager, cube, cast, tested, days):
    cube(cast)
    result = broken(manager, tested)
    assert (result.age_days, Measurement.objects.get().nominal_age_days) == (days, days)
    assert "00:00</dd>" not in web(manager).get(result.get_absolute_url()).text


@pytest.mark.parametrize(
    ("tested", "flags"),
    [
        ("2025-04-06", []),  # At 20:00, it would have been in its window.
        ("2025-04-07", []),
        ("2025-04-09", ["Broken at least 33.0 h late, outside the window of 28 d ± 20 h."]),
    ],
)
def test_the_age_window_is_missed_only_if_no_time_of_that_day_fits(manager, cube, tested, flags):
    records.save(user=manager, record=PlannedTest(specimen=cube(), kind="compression", age_days=28))
    assert broken(manager, tested).outcome["flags"] == flags


def test_an_upgrade_works_such_ages_out_again(manager, cube):
    cube()
    result = broken(manager, "2025-04-07")
    for model in (Result, Measurement):
        model.objects.update(age_days=27.375, nominal_age_days=27)
    import_module("specimens.migrations.0003_fill_stored_labs").mark_owed(apps, None)
    scheduling.enqueue_owed(recalculate_results)
    run_due_jobs([recalculate_results])
    result.refresh_from_db()
    assert (result.age_days, result.outcome_owed, Measurement.objects.get().nominal_age_days) == (
        28,
        False,
        28,
    )
