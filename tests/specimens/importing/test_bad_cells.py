import pytest
from django.core.management import CommandError
from django.utils import timezone

from specimens.importing import findings
from specimens.models.climate import ClimateReading, Room
from specimens.models.imports import Import
from specimens.models.mixes import MixDesign
from specimens.models.notes import Note
from specimens.models.readings import Reading
from specimens.models.specimens import Specimen
from specimens.services import imports, notes
from tests.making import make_test
from tests.specimens.breaking.test_lists_and_api import cast
from tests.specimens.importing.bringing import act, command, counts, imported, previewed, settled, voided

READINGS = (
    "specimen,days,deformation_mm\nA,1,3\nA,2,NAN\nA,3,3.2 (gauge knocked)\nA,4,gauge stuck\n"
    "A,5,9999\nA,6,8888\nX,1,1\n"
)


def left_out(record):
    return {one["cause"]: [line["row"] for line in one["lines"]] for one in record.preview["left_out"]}


@pytest.fixture
def test(project):
    return make_test(project)


def test_the_page_groups_bad_cells_by_cause_and_imports_the_rest(web, technician, test):
    client, record = web(technician), previewed(technician, "readings", READINGS)
    causes = {
        "The logger recorded no value": [3],
        "Text stands in place of a value": [5],
        "A deformation of … mm is more than the specimen's thickness of … mm": [6, 7],
        "A creep test of … is not in your projects": [8],
    }
    assert (record.state, left_out(record)) == ("refused", causes)
    assert "Import the rest: 4 new" in client.get(record.get_absolute_url()).text
    assert act(client, record, "confirm").state == "refused"

    record = act(client, record, "confirm_rest")

    assert (record.state, left_out(record)) == ("done", causes)
    assert "4 stored, and 5 left out" in client.get(record.get_absolute_url()).text
    assert [one.value_mm for one in Reading.objects.order_by("observed_at")] == [3, 3.2]
    assert {one.text for one in test.specimen.notes.all()} == {
        "deformation_mm, days 3: gauge knocked",
        "deformation_mm, days 4: gauge stuck",
    }
    voided(technician, record)
    assert not Note.objects.filter(withdrawn=False).exists()


def test_the_api_imports_the_rest_only_if_told_to(api, technician, test):
    record = previewed(technician, "readings", READINGS)
    url, seen = f"/api/v1/imports/{record.pk}/", {"version": record.version}
    assert api(technician).get(url).json()["preview"]["offers_the_rest"]
    assert api(technician).post(f"{url}confirm/", seen).status_code == 409
    assert api(technician).post(f"{url}confirm/", seen | {"leave_out_bad_cells": True}).status_code == 202
    assert (settled(record).state, Reading.objects.count()) == ("done", 2)


def test_a_command_names_its_option_and_a_second_run_adds_nothing(administrator, test, tmp_path):
    (file := tmp_path / "readings.csv").write_text(READINGS)
    with pytest.raises(CommandError, match=r"(?s)Row 3.*--bad-cells leave-out"):
        command("import_readings", file)
    told = ("import_readings", file, "--bad-cells", "leave-out")
    assert command(*told, "--remarks", "leave-out", "--dry-run").count("Note on") == 0
    assert command(*told) == "4 new, 0 already there.\nCreep readings: 2. Notes: 2.\n"
    assert Import.objects.get().preview["left_out_count"] == 5
    notes.withdraw(user=administrator, note=Note.objects.first(), reason="It was not")
    assert command(*told).startswith("0 new")


def test_a_bad_cell_costs_a_mix_or_a_specimen_its_whole_row(manager, project):
    given = {"project": project.code, "bad_cells": "leave-out"}
    mixes = "mix,Cement (kg/m3),Water (kg/m3)\nM1,350,175\nM2,#REF!,180\nM3,300,-1\nM4,320,160\n"
    assert imported(manager, "mixes", mixes, **given).preview["left_out_count"] == 2
    assert {one.name for one in MixDesign.objects.all()} == {"M1", "M4"}
    specimens = (
        "specimen,product,thickness_mm,loaded_at\nS1,EPS,50,\nS2,EPS,5O,\nS3,EPS,50,2024-02-30\nS4,,50,\n"
    )
    assert imported(manager, "specimens", specimens, **given).preview["left_out_count"] == 3
    assert Specimen.objects.get().code == "S1"


def test_a_remark_becomes_a_note_on_a_specimen_of_the_same_file(technician, project):
    file = "specimen,product,thickness_mm\nS,EPS,50.5 (chipped edge)\n"
    record = imported(technician, "specimens", file, project=project.code)
    assert "thickness 50.5 mm" in record.preview["lines"]["new"][0]["message"]
    assert (counts(record), Specimen.objects.get().notes.get().text) == (
        {"new": 2},
        "thickness_mm: chipped edge",
    )


def test_results_go_on_without_an_unknown_test_or_specimen(technician, project):
    first, second, *_ = cast(project)
    rows = [(first.code, "compression"), (second.code, "squashing"), ("X", "compression")]
    now = timezone.now().isoformat()
    file = "specimen,test,tested_at,Peak force (kN)\n" + "".join(f"{a},{b},{now},11\n" for a, b in rows)
    record = imported(technician, "results", file, bad_cells="leave-out")
    assert (record.stored_count, list(left_out(record).values())) == (1, [[3], [4]])


def test_climate_goes_on_without_a_bad_date_or_an_impossible_value(manager):
    Room.objects.create(name="Cellar")
    file = (
        "Date;Time;Temp (°C)\n01.02.2024;10:00;21\n31.02.2024;10:00;21\n"
        "02.02.2024;25:70;21\n03.02.2024;10:00;850\n"
    )
    imported(manager, "climate", file, bad_cells="leave-out")
    assert ClimateReading.objects.get().observed_at.day == 1


@pytest.mark.parametrize("rows", ["A,1,3.5\nA,2,NAN\nA,3,4", "A,2,NAN\nA,3,NAN", "X,1,1"])
def test_neither_a_conflict_nor_a_file_with_nothing_good_is_imported(technician, project, rows):
    make_test(project, curve={1: 3})
    record = previewed(
        technician, "readings", f"specimen,days,deformation_mm\n{rows}\n", bad_cells="leave-out"
    )
    assert (record.state, record.preview["offers_the_rest"]) == ("refused", False)


def test_more_than_a_few_invalid_rows_are_refused(technician, test, monkeypatch):
    monkeypatch.setattr(findings, "MAX_REJECTED", 2)
    assert previewed(technician, "readings", READINGS, bad_cells="leave-out").state == "refused"


def test_a_row_that_went_bad_since_the_preview_is_shown_before_it_is_left_out(technician, test):
    record = previewed(technician, "readings", "days,A (mm)\n1,3\n2,20\n", bad_cells="leave-out")
    Specimen.objects.update(thickness_mm=10)
    record = settled(imports.confirm(user=technician, record=record))
    assert (record.state, counts(record), Reading.objects.count()) == ("ready", {"new": 1}, 0)
