"""What the page asks about a file, and what it says of how the file was read."""

from datetime import UTC, datetime

import pytest
from django.core.management import CommandError
from django.utils import timezone

from specimens.models.climate import ClimateReading, Room
from specimens.models.specimens import Specimen
from tests.making import work
from tests.specimens.breaking.test_lists_and_api import RESULTS, cast
from tests.specimens.importing.bringing import act, command, imported, previewed
from tests.specimens.importing.test_channels import FILES, uploaded


def test_the_page_asks_in_the_labs_words_and_a_command_names_its_option(web, administrator, tmp_path):
    text = "specimen,test,tested_at,Bruchlast (kN)\nC-1,compression,2024-01-01,500\n"
    page = web(administrator).get(previewed(administrator, "results", text).get_absolute_url()).text
    assert "There is no column “peak force”" in page
    assert ("“peak_force_kn”" in page, "--column" in page) == (False, False)
    (file := tmp_path / "results.csv").write_text(text)
    with pytest.raises(CommandError, match='--column "peak_force_kn=…"'):
        command("import_results", file)


def test_a_column_that_is_asked_about_can_be_left_out(web, manager, project):
    client, text = web(manager), "specimen,product,mass,Load (N),Load (kN)\nS,EPS,12,1,2\n"
    record = previewed(manager, "specimens", text, project=project.code)
    for words, choice in (
        ("Leave this column out", "leave_out"),
        ("None of them: leave it out", "leave-out"),
    ):
        assert words in client.get(record.get_absolute_url()).text
        record = act(client, record, "answer", choice=choice)
    act(client, record, "confirm")
    assert (Specimen.objects.get().mass_g, Specimen.objects.get().creep_test.load_level) == (None, None)


def test_the_preview_names_the_encoding_and_takes_another(web, manager, project):
    client, content = web(manager), "specimen,product\nS,Łódź\n".encode("cp1250")
    record = previewed(manager, "specimens", content, project=project.code)
    page = client.get(record.get_absolute_url())
    assert ("Text in cp1252" in page.text, "£ódŸ" in page.text) == (True, True)
    shown = {field.name: field.value() or "" for field in page.context["forms"]["change"]}
    record = act(client, record, "change", **shown | {"encoding": "cp1250"})
    assert "Text in cp1250" in client.get(record.get_absolute_url()).text
    act(client, record, "confirm")
    assert Specimen.objects.get().set.material.name == "Łódź"


def test_a_zone_in_the_title_holds(manager, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    Room.objects.create(name="Cellar")
    imported(manager, "climate", (FILES / "zone-in-title.csv").read_bytes())
    assert ClimateReading.objects.earliest("observed_at").observed_at == datetime(2026, 3, 2, 10, tzinfo=UTC)


def test_quoted_lines_are_shown_as_columns_of_numbers(web, manager):
    record = uploaded(web(manager), "quoted-lines.csv", kind="readings")
    shown = [(one["header"], one["is_number"]) for one in record.preview["columns"]]
    assert shown == [("Zeit", True), ("Eingang", True), ("Ausgang", True)]


def test_a_press_file_with_a_block_of_extremes_gives_its_peak(api, technician, project):
    client, sent = api(technician), {"kind": "compression", "tested_at": timezone.now().isoformat()}
    with (FILES / "press-with-extremes.dat").open("rb") as file:
        sent |= {"specimen": cast(project)[0].code, "file": file}
        url = f"{RESULTS}{client.post(RESULTS, sent, format='multipart').json()['id']}/"
    work()
    assert "577.5" in str(client.get(url).json()["outcome"]), client.get(url).json()
