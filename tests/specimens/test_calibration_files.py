"""A calibration's certificate, as a file."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from specimens.models.files import StoredFile
from specimens.models.instruments import Calibration, Instrument
from specimens.services import files
from tests.browser_forms import submit
from tests.specimens.breaking.cases import save, text_of

PDF = b"%PDF-1.7\n%%EOF"


@pytest.fixture
def passed(manager):
    press = save(Instrument(code="P-1", kind="press"))
    return {
        "instrument": press.pk,
        "calibrated_on": "2024-03-01",
        "outcome": "passed",
        "valid_until": "2025-03-01",
    }


def test_it_is_kept_through_a_correction_and_a_replacement_is_in_the_history(web, technician, passed):
    browser = web(technician)
    form = browser.get(reverse("admin:specimens_calibration_add"))
    refused = submit(form, **passed | {"valid_until": ""}, upload=SimpleUploadedFile("a.pdf", PDF))
    assert "Choose the file again" in refused.text
    submit(form, **passed, upload=SimpleUploadedFile("<b>a.pdf", PDF))
    calibration = Calibration.objects.get()
    change, file = (
        reverse(f"admin:{name}", args=[calibration.pk])
        for name in ("specimens_calibration_change", "calibration_file")
    )
    assert f'<a href="{file}">&lt;b&gt;a.pdf</a>' in browser.get(calibration.get_absolute_url()).text

    assert submit(browser.get(change), remarks="0.4 %", reason="Added").status_code == 302
    assert browser.get(file).getvalue() == PDF

    submit(browser.get(change), upload=SimpleUploadedFile("b.PDF", PDF + b"\n"), reason="Reissued")
    assert browser.get(file).getvalue() == PDF + b"\n"
    history = text_of(browser.get(reverse("admin:specimens_calibration_history", args=[calibration.pk])))
    assert all(said in history for said in ("<b>a.pdf", "b.PDF", "Reissued"))


def test_the_api_takes_and_gives_it_and_keeps_none_that_it_refuses(api, technician, passed, monkeypatch):
    client = api(technician)

    def post(name, content, **changes):
        return client.post(
            "/api/v1/calibrations/",
            passed | changes | {"file": SimpleUploadedFile(name, content)},
            format="multipart",
        )

    assert "is no PDF" in post("a.pdf", b"<html>").text
    assert "is no PDF" in post("a.html", PDF).text
    assert post("a.pdf", PDF, outcome="failed").status_code == 400
    with monkeypatch.context() as patched:
        patched.setattr(files, "MAX_DOCUMENT_MB", 0)
        assert "may have up to" in post("a.pdf", PDF).text
    assert not StoredFile.objects.exists()

    made = post("a.pdf", PDF).json()
    assert made["file_name"] == "a.pdf"
    assert client.get(f"/api/v1/calibrations/{made['id']}/file/").getvalue() == PDF
