"""Loggers' files and workbooks with a column for each specimen."""

from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from specimens.models.climate import ClimateReading, Room
from specimens.models.creep import CreepTest
from specimens.models.imports import Import, Mapping
from specimens.models.notes import Note
from specimens.models.readings import GaugeSegment, Reading
from specimens.models.specimens import Specimen
from tests.making import make_test
from tests.specimens.importing.bringing import act, command, counts, imported, previewed, settled, voided

FILES = Path(__file__).parents[1] / "tables" / "ordinary"
LOADED = datetime(2026, 11, 2, 7, tzinfo=UTC)


@pytest.fixture(autouse=True)
def in_berlin(settings):
    settings.TIME_ZONE = "Europe/Berlin"


def uploaded(client, name, content=None, **data):
    file = SimpleUploadedFile(name, content.encode() if content else (FILES / name).read_bytes())
    client.post("/admin/import/", {"file": file, **data})
    return settled(Import.objects.first())


def assign(client, record, **changes):
    """Submit the step as it is shown, with these changes."""
    form = client.get(record.get_absolute_url()).context["forms"]["channels"]
    shown = {field.name: field.value() or "" for field in form}
    return act(
        client, record, "channels", **{f"channels-{key}": one for key, one in (shown | changes).items()}
    )


def last_values():
    return {test.specimen.code: test.last_deformation_mm for test in CreepTest.objects.all()}


def test_a_loggers_channels_are_assigned_once_and_next_week_needs_one_click(web, technician, project):
    client, _ = web(technician), Room.objects.create(name="Cellar")
    for code in "ABC":
        make_test(project, code, loaded_at=LOADED)
    record = uploaded(client, "logger-week-1.txt", kind="readings")
    assert record.preview["question"]["option"] == "channel"

    record = assign(client, record, channel_0="B", channel_1="a", channel_2="C")

    assert [(one["cause"], one["rows"]) for one in record.preview["left_out"]] == [
        ("Read before the specimen was loaded", "rows 5, 6"),
        ("The logger recorded no value", "row 16"),
    ]
    assert record.preview["new"] == {"Creep readings": 83, "Climate of Cellar": 30}
    assert counts(record) == {"new": 113, "wrong": 7}
    act(client, act(client, record, "confirm_rest"), "mapping", name="DL-8")
    assert last_values() == {"B": 0.439, "A": 0.878, "C": 1.317}

    record = uploaded(client, "logger-week-2.txt", mapping=Mapping.objects.get().pk)

    assert (record.state, record.preview["new"]["Creep readings"]) == ("ready", 84)
    assert act(client, record, "confirm").preview["left_out_count"] == 7
    assert (Reading.objects.count(), ClimateReading.objects.count()) == (167, 58)


def test_a_mapping_keeps_the_answer_on_the_repeated_hour(web, administrator, project, tmp_path):
    client, _ = web(administrator), Room.objects.create(name="Cellar")
    make_test(project, loaded_at=datetime(2025, 10, 1, tzinfo=UTC))
    text = "Time,Displacement (mm),T (°C),RH (%)\n2025-10-26 02:30,1,20,50\n2025-10-26 02:30,1.1,21,51\n"
    record = assign(client, uploaded(client, "a.csv", text, kind="readings"), channel_0="A")
    record = act(client, act(client, record, "answer", choice="in-order"), "confirm")
    act(client, record, "mapping", name="Rig")
    (file := tmp_path / "b.csv").write_text(f"{text}2025-10-27 02:30,1.2,22,52\n")
    assert command("import_readings", file, "--mapping", "Rig").startswith("2 new, 4 already")
    stored = ClimateReading.objects.order_by("observed_at").values_list("temperature_c", "humidity_pct")
    assert list(stored) == [(20, 50), (21, 51), (22, 52)]


def test_a_command_assigns_channels_with_its_options(administrator, project):
    Room.objects.create(name="Cellar")
    make_test(project, loaded_at=LOADED)
    told = ["import_readings", FILES / "logger-week-1.txt", "--dry-run", "--bad-cells", "leave-out"]
    with pytest.raises(CommandError, match=r'--temperature-of.*--channel "LVDT 1=…" and one of “A”'):
        command(*told)
    told += ["--channel", "lvdt 1=A", "--leave-out", "LVDT 3", "--temperature-of", "Temp=Cellar"]
    with pytest.raises(CommandError, match="Two columns are assigned to “A”"):
        command(*told, "--channel", "LVDT 2=A")
    assert "Creep readings: 28. Climate of Cellar: 30." in command(*told, "--leave-out", "LVDT 2")


def test_a_workbook_makes_its_specimens_from_the_rows_above_the_readings(web, technician, project):
    client = web(technician)
    record = uploaded(client, "creep-workbook.xlsx", kind="readings")
    record = assign(client, record, project=project.code, ended="yes")
    assert record.preview["new"] == {"Specimens": 4, "Creep readings": 35, "Notes": 1}
    assert not Specimen.objects.exists()

    record = act(client, record, "confirm_rest")

    made = CreepTest.objects.order_by("specimen__code")
    assert [(one.specimen.code, one.specimen.thickness_mm, one.stress_kpa) for one in made] == [
        *(("B-1", 50.1, 30), ("B-2", 49.9, 30), ("B-3", 50, 60), ("B-4", 50.2, 60))
    ]
    assert {(one.specimen.set.material.name, one.loaded_at, one.next_due_at) for one in made} == {
        ("Board 20", datetime(2023, 1, 9, 9, tzinfo=UTC), None)
    }
    note = Note.objects.get()
    assert (Reading.objects.count(), note.specimen.code) == (35, "B-3")
    assert note.text == "B-3, 2023-02-10 10:00:00: gauge stuck"
    again = uploaded(client, "creep-workbook.xlsx", kind="readings")
    assert counts(again) == {"already_there": 40, "wrong": 1}
    voided(technician, record)
    assert not Specimen.objects.exists()


def test_a_sheet_that_describes_no_specimen_asks_once(web, technician, project):
    client = web(technician)
    record = uploaded(client, "a.csv", "days,N-1,N-2\n1,300,600\n2,310,620\n", kind="readings")
    assert assign(client, record).state == "asking"  # The form says what it lacks.
    given = {"project": project.code, "product": "EPS", "thickness_mm": "50,5", "stress_kpa": "30"}
    record = assign(client, record, **given, stress_kpa_1="60", ended="yes", values="deformation-um")
    act(client, record, "confirm")
    made = {(one.specimen.code, one.specimen.thickness_mm, one.stress_kpa) for one in CreepTest.objects.all()}
    assert (made, last_values()) == ({("N-1", 50.5, 30), ("N-2", 50.5, 60)}, {"N-1": 0.31, "N-2": 0.62})


def test_rows_above_the_readings_must_agree_with_a_stored_specimen(technician, project):
    make_test(project, thickness_mm=30)
    make_test(project, "B", thickness_mm=30)
    record = previewed(
        technician, "readings", "Specimen,A,B\nThickness (mm),30,80\nDays,mm,mm\n1,3,3\n2,4,4\n"
    )
    assert (record.state, counts(record)["conflict"]) == ("refused", 1)


def test_a_bad_cell_above_the_readings_costs_only_its_value(technician, project):
    file = (
        "Specimen,A,B\nProduct,XPS,XPS\nThickness (mm),40.2 (chipped),#REF!\n"
        "Days,mm,mm\n1,0.3,0.4\n7,0.4,0.5\n"
    )
    record = imported(technician, "readings", file, project=project.code, ended="yes", bad_cells="leave-out")
    assert [(one["row"], one["column"]) for one in record.preview["left_out"][0]["lines"]] == [(3, "B")]
    assert dict(Specimen.objects.values_list("code", "thickness_mm")) == {"A": 40.2, "B": None}
    assert (Note.objects.get().text, Reading.objects.count()) == ("A, Thickness (mm): chipped", 4)


def test_the_step_proposes_the_climate_and_no_record_number(web, technician):
    client, _ = web(technician), Room.objects.create(name="Cellar")
    text = "TIMESTAMP,RECORD,Weg 1 [µm],T [°C],rF [%]\n2026-11-03 10:00,1,300,22,50\n"
    page = client.get(uploaded(client, "a.dat", text, kind="readings").get_absolute_url())
    shown = [fields[0].value() for _, fields in page.context["forms"]["channels"].rows()]
    assert shown == ["", "channel", "temperature_of:Cellar", "humidity_of:Cellar"]


def test_a_row_of_codes_assigns_a_loggers_channels(technician, project):
    make_test(project)
    make_test(project, "B")
    imported(technician, "readings", "Specimen,B,A\nDays,CH1 (mm),CH2 (mm)\n1,3,5\n2,4,6\n")
    assert last_values() == {"B": 4, "A": 6}


@pytest.mark.parametrize(
    ("title", "value", "mm"), [("Dial gauge readings in mm", 15, 5), ("Deformation in mm x 0.01", 150, 1.5)]
)
def test_a_title_says_what_the_values_are(administrator, project, tmp_path, title, value, mm):
    make_test(project, gauge=GaugeSegment(zero_mm=20, direction=-1))
    (file := tmp_path / "a.csv").write_text(f"{title}\n\ndays,A\n1,{value}\n2,{value}\n")
    command("import_readings", file)
    assert last_values() == {"A": mm}
