"""A reading is logged and the forecasts change, with real processes and a real browser."""

import csv
import io
import re
from datetime import UTC, datetime, timedelta

import psutil
import pytest
import requests
from playwright.sync_api import expect

from labsys.demo.foam import FILES
from tests.journeys.forecasts import log_and_watch


def test_a_manager_sees_the_forecasts_change_on_one_computer(demo_lab, browse):
    log_and_watch(demo_lab, browse)


def test_the_standard_passes_the_thickness_of_pe_and_the_band_never_does(demo_lab, browse):
    api = demo_lab.api()
    specimen = api.specimen_id("PE-24-F-250N")
    points = api.fresh_forecast(specimen, model_version=1)["points"]
    assert max(point["ml_upper"] for point in points) <= 31 < points[-1]["iso"]

    page = browse(demo_lab, "technician", f"/admin/specimen/{specimen}/")
    for text in ("passes the specimen's thickness of 31 mm", "derived", "Koo, Choi and Kim", "Demo lab"):
        expect(page.locator("body")).to_contain_text(text)
    page.get_by_label("Linear time").check()
    expect(
        page.locator("#creep-chart [aria-label*='Days under load'][aria-label*='linear']")
    ).to_be_attached()


def test_a_lab_from_files_agrees_with_the_command_and_a_burst_trains_once(new_lab):
    new_lab.env["LABSYS_RETRAIN_QUIET_SECONDS"] = "5"
    first_start = new_lab.run("prepare").stdout
    new_lab.import_foam()
    new_lab.skip_backtests()
    new_lab.up()
    api = new_lab.api()
    assert re.search(r"password: \S{16}", first_start)
    assert "password" not in new_lab.log("web")

    other = api.specimen_id("EVA-59-E-500N")
    points = api.fresh_forecast(other, model_version=1)["points"]
    days = ",".join(str(point["elapsed_days"]) for point in points)
    files = FILES / "specimens.csv", FILES / "readings.csv"
    printed = new_lab.run("forecast", *files, "--days", days, "--only", "EVA-59-E-500N").stdout
    for point, row in zip(points, csv.DictReader(io.StringIO(printed)), strict=True):
        for name in ("iso", "ml", "ml_lower", "ml_upper"):
            assert point[name] == pytest.approx(float(row[name]), rel=1e-5)

    for step in range(300):
        when = datetime(2025, 6, 1, tzinfo=UTC) + timedelta(hours=step)
        reading = {"specimen": "PE-24-F-250N", "observed_at": when.isoformat(), "deformation_mm": 23.8}
        assert api.post("readings/", json=reading).status_code == 201
    assert api.fresh_forecast(other, model_version=2)["model_version"] == 2
    assert (
        new_lab.python("from predictions.staleness.creep import outdated_model; print(outdated_model())")
        == "[]"
    )

    workers = psutil.Process(new_lab.running["web"].pid).children()
    new_lab.running["web"].kill()
    assert not psutil.wait_procs(workers, timeout=60)[1] or all(
        worker.status() == psutil.STATUS_ZOMBIE for worker in workers
    )


def test_the_demo_and_the_real_lab_never_meet(demo_lab, new_lab):
    new_lab.env["LABSYS_DATA_DIR"] = str(new_lab.folder / "both")
    (demo := new_lab.folder / "both" / "demo").mkdir(parents=True)
    demo_lab.sql(f"VACUUM INTO '{demo / 'lab.sqlite3'}'")
    new_lab.run("prepare")

    assert (
        new_lab.python("from specimens.models.specimens import Specimen; print(Specimen.objects.count())")
        == "0"
    )


def test_the_site_listens_on_loopback_only_and_loads_no_heavy_library(demo_lab):
    web = psutil.Process(demo_lab.running["web"].pid)
    assert {one.laddr.ip for one in web.net_connections() if one.status == "LISTEN"} == {"127.0.0.1"}
    assert requests.get(f"{demo_lab.url}/admin/login/", headers={"Host": "lab.example"}).status_code == 400

    loaded = demo_lab.python("import sys, labsys.urls; print(*sys.modules)").split()
    assert not {"sklearn", "scipy", "pandas", "vl_convert", "typst"}.intersection(loaded)
