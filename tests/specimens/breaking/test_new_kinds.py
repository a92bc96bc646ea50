"""A manager adds a property without code, and a developer a calculated test with one module."""

import re
import sys
from pathlib import Path

import pytest
from django.urls import reverse

from specimens.breaking import kinds, registry
from specimens.models.properties import Property, Specification
from specimens.models.results import Measurement, Result
from specimens.reporting.results import results_in_report
from tests.specimens.breaking.cases import amend, cast, save, submit, text_of

MANUAL = Path(__file__).parents[3] / "docs" / "extending.md"


@pytest.fixture
def splitting(db, tmp_path, monkeypatch):
    """The manual's example, as one more module among the kinds."""
    (tmp_path / "splitting.py").write_text(
        re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.S)[0], "utf-8"
    )
    monkeypatch.setattr(kinds, "__path__", [*kinds.__path__, str(tmp_path)])
    registry.calculated_kinds.cache_clear()
    registry.install(registry.calculated_kinds()["splitting"])
    yield
    del sys.modules[f"{kinds.__name__}.splitting"]
    registry.calculated_kinds.cache_clear()


@pytest.mark.usefixtures("splitting")
def test_one_module_adds_a_calculated_test(web, api, technician, project):
    client, (first, second) = (
        web(technician),
        cast(project, "splitting", (28, 28), diameter_mm=150, thickness_mm=300),
    )
    save(Specification(set=first.set, property=Property.objects.get(key="splitting_strength"), min_mean=3))
    assert "Enter results: Splitting" in client.get(first.set.get_absolute_url()).text
    submit(client, first.set, "splitting", {(first, 1): {"force_kn": "21,2"}})
    amend(client, "correct", Result.objects.get(), force_kn="212", reason="Slipped comma")
    sent = {"specimen": second.code, "kind": "splitting", "inputs": {"force_kn": 226}}
    sent["tested_at"] = Result.objects.first().tested_at.isoformat()
    assert api(technician).post("/api/v1/results/", sent, format="json").status_code == 201
    [section] = results_in_report(first.set)
    assert section.tables[1].rows[0][:3] == ["Splitting strength (MPa) at 28 d", "2", "3.10"]
    assert section.verdict.outcome == "Passes"


def test_a_manager_defines_a_property(web, api, manager, technician, project):
    add, slump = (
        reverse("admin:specimens_property_add"),
        {"name": "Slump", "unit": "mm", "lowest": 0, "highest": 300},
    )
    assert web(technician).post(add, slump).status_code == 403
    web(manager).post(add, slump)
    assert "this Name already exists" in web(manager).post(add, slump | {"name": "slump"}).text
    client, specimen = web(technician), cast(project)[0]
    assert (
        "above the highest plausible"
        in submit(client, specimen.set, "slump", {(specimen, 1): {"value": 850}}).text
    )
    assert "Slump (mm) at 28 d 1 85.5" in text_of(
        submit(client, specimen.set, "slump", {(specimen, 1): {"value": "85,5"}})
    )
    url = f"/api/v1/properties/{Measurement.objects.get().property_id}/"
    assert api(manager).patch(url, {"unit": "cm", "version": 1}, format="json").status_code == 400
    amend(client, "void", Result.objects.get(), reason="Cone slipped")
    assert api(manager).delete(url).status_code == 400
