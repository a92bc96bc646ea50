from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from labsys.demo.foam import FILES
from specimens.importing import observations
from specimens.models.creep import CreepTest
from specimens.models.imports import Import
from specimens.models.readings import GaugeSegment, Reading
from tests.making import make_set, make_test
from tests.specimens.importing.bringing import command, counts, imported, places, previewed
from tests.specimens.tables.test_reader import xlsx

LOADED = datetime(2024, 1, 10, 10, tzinfo=UTC)


@pytest.fixture(autouse=True)
def in_utc(settings):
    settings.TIME_ZONE = "UTC"


@pytest.fixture
def tests(project):
    return [make_test(project, code, loaded_at=LOADED) for code in "AB"]


def stored():
    return [
        (one.test.specimen.code, one.observed_at, one.deformation_mm)
        for one in Reading.objects.order_by("pk")
    ]


def test_an_old_workbook_with_a_column_for_each_specimen(technician, tests):
    def workbook(last):
        return xlsx(Data=[["Days", "A (mm)", "B (mm)"], [1, 3.1, None], [2, 3.2, last]])

    assert imported(technician, "readings", workbook(4.2)).stored_count == 3
    assert counts(previewed(technician, "readings", workbook(4.2))) == {"already_there": 3}

    changed = previewed(technician, "readings", workbook(4.3))
    assert (changed.state, counts(changed)) == ("refused", {"already_there": 2, "conflict": 1})
    assert places(changed, "conflict") == [(4, "B (mm)")]
    assert "4.20 mm" in changed.preview["lines"]["conflict"][0]["message"]
    day = timedelta(days=1)
    assert stored() == [("A", LOADED + day, 3.1), ("A", LOADED + 2 * day, 3.2), ("B", LOADED + 2 * day, 4.2)]
    assert not CreepTest.objects.exclude(x0_mm=None).exists()


def test_a_date_that_reads_both_ways_is_asked_about(technician, tests):
    file = "Date,A (mm)\n03/04/2024,3.1\n"
    assert previewed(technician, "readings", file).preview["question"]["option"] == "date_order"
    imported(technician, "readings", file, date_order="mdy")
    assert stored() == [("A", datetime(2024, 3, 4, tzinfo=UTC), 3.1)]


@pytest.mark.parametrize(("choice", "seconds"), [("60s", [60]), ("0s", [0]), ("leave-out", [])])
def test_a_date_alone_on_the_day_of_loading_is_asked_about(technician, tests, choice, seconds):
    file = "Date,A (mm)\n2024-01-10,3\n2024-01-11,3.1\n"
    assert previewed(technician, "readings", file).preview["question"]["option"] == "loading_day"
    imported(technician, "readings", file, loading_day=choice)
    assert [(when - LOADED).total_seconds() for _, when, _ in stored()] == [*seconds, 14 * 3600]


@pytest.mark.parametrize(
    ("choice", "mm"), [("deformation-mm", 15), ("gauge-mm", 5), ("deformation-um", 0.015)]
)
def test_values_without_a_unit_are_asked_about(technician, project, choice, mm):
    make_test(project, gauge=GaugeSegment(zero_mm=20, direction=-1))
    file = "days,A\n1,15\n"
    assert previewed(technician, "readings", file).preview["question"]["option"] == "values"
    imported(technician, "readings", file, values=choice)
    assert Reading.objects.get().deformation_mm == mm


def test_every_fault_is_placed_and_nothing_is_stored(technician, tests, other_project):
    make_test(other_project, "S")
    record = previewed(
        technician, "readings", "specimen;days;deformation_mm\nA;1;3,1\nA;2;32,1\nS;1;1\nX;1;1\nB;9e9;1\n"
    )

    assert places(record, "wrong") == [
        (3, "deformation_mm"),
        (4, "specimen"),
        (5, "specimen"),
        (6, "deformation_mm"),
    ]
    secret, unknown = (line["message"] for line in record.preview["lines"]["wrong"][1:3])
    assert secret.replace("“S”", "“X”") == unknown
    assert not Reading.objects.exists()


def test_a_file_that_contradicts_itself_is_refused_whatever_the_chunks(technician, tests, monkeypatch):
    monkeypatch.setattr(observations, "CHUNK_ROWS", 1)
    record = previewed(
        technician, "readings", "specimen,days,deformation_mm\nA,1,3\nA,2,4\nB,1,3\nA,1,3.5\nB,1,3\n"
    )
    assert counts(record) == {"new": 3, "already_there": 1, "conflict": 1}


def test_a_loading_time_starts_only_the_files_tests_and_only_once_confirmed(technician, project):
    make_set(project, "AB")
    file, given = "days,A (mm)\n1,3\n", {"loaded_at": LOADED.isoformat()}
    assert previewed(technician, "readings", file, **given).state == "ready"
    assert not CreepTest.objects.exclude(loaded_at=None).exists()

    imported(technician, "readings", file, **given)
    assert list(CreepTest.objects.values_list("loaded_at", flat=True)) == [LOADED, None]


def test_the_foam_files_load_once_with_no_worker(administrator):
    specimens = ("import_specimens", FILES / "specimens.csv", "--project", "Foam study")
    assert command(*specimens, "--loaded-at", "2024-01-01T10:00").startswith("12 new")
    assert command("import_readings", FILES / "readings.csv", "--project", "Foam study").startswith("120 new")

    assert command(*specimens).startswith("0 new, 12")
    assert command("import_readings", FILES / "readings.csv").startswith("0 new, 120")
    assert CreepTest.objects.get(specimen__code="PE-24-F-500N").last_deformation_mm == 27.23
    assert [(one.state, one.stored_count) for one in Import.objects.all()] == [("done", 120), ("done", 12)]
    assert Import.objects.first().file.read() == (FILES / "readings.csv").read_bytes()


def test_a_loading_time_is_never_invented(administrator):
    command("import_specimens", FILES / "specimens.csv", "--project", "Foam")
    with pytest.raises(CommandError, match=r"not been started.*--loaded-at"):
        command("import_readings", FILES / "readings.csv")


def test_a_command_names_the_option_that_settles_it(administrator, tests, tmp_path):
    (file := tmp_path / "logger.txt").write_text(f"Time,LVDT 2\n{timezone.now():%Y-%m-%d} 00:00,1.5\n")
    with pytest.raises(CommandError, match='--column "deformation=…"'):
        command("import_readings", file, "--specimen", "A")
    told = ("import_readings", file, "--specimen", "A", "--column", "deformation=LVDT 2")
    with pytest.raises(CommandError, match="--values"):
        command(*told)
    assert "deformation 1.50 mm" in command(*told, "--values", "deformation-mm", "--dry-run")
    assert not Import.objects.exists()
