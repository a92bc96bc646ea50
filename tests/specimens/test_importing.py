from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from labsys.demo.foam import FILES
from specimens.models.creep import CreepTest
from specimens.models.readings import Reading
from tests.making import make_test


def run(*arguments):
    out = StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


def test_the_foam_files_load_once(administrator):
    specimens = ("import_specimens", FILES / "specimens.csv", "--project", "Foam study")
    assert run(*specimens, "--loaded-at", "2024-01-01T10:00").startswith("12 new")
    assert run("import_readings", FILES / "readings.csv").startswith("120 new")

    assert run(*specimens).startswith("0 new")
    assert run("import_readings", FILES / "readings.csv").startswith("0 new")
    assert CreepTest.objects.get(specimen__code="PE-24-F-500N").last_deformation_mm == 27.23


def test_a_date_is_never_invented(administrator):
    run("import_specimens", FILES / "specimens.csv", "--project", "Foam")
    with pytest.raises(CommandError, match="not been started"):
        run("import_readings", FILES / "readings.csv")


def test_one_bad_row_is_named_and_nothing_is_stored(web, technician, project):
    make_test(project)
    file = SimpleUploadedFile("r.csv", b"specimen;elapsed_days;deformation_mm\nA;1;3,1\nA;2;32,1\n")

    page = web(technician).post("/admin/import/", {"kind": "readings", "file": file})

    assert "Row 3" in page.text
    assert not Reading.objects.exists()
