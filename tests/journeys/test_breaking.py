"""Each breaking test goes from its form to an approved PDF, in a real browser."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from labsys.demo import impact
from tests.journeys.reporting import approved_pdf_text


@pytest.fixture
def bench(demo_lab, browse):
    return Bench(demo_lab.api(), browse(demo_lab, "technician"), browse(demo_lab, "manager"))


class Bench:
    def __init__(self, api, technician, manager):
        self.api, self.page, self.manager = api, technician, manager

    def add(self, resource, **fields):
        answer = self.api.post(f"{resource}/", json=fields)
        assert answer.ok, answer.text
        return answer.json()["id"]

    def open_test(self, code, test, count, **size):
        projects = self.api.get("projects/").json()["results"]
        project = next(one["id"] for one in projects if one["code"] == "IMPACT")
        material = self.add("materials", project=project, name=code)
        cast_at = (datetime.now(UTC) - timedelta(days=28)).isoformat()
        made = self.add("sets", code=code, project=project, material=material, cast_at=cast_at)
        for number in range(1, count + 1):
            self.add("specimens", code=f"{code}-{number}", project=project, set=made, **size)
        self.set_url = f"/admin/set/{made}/"
        self.page.goto(self.set_url)
        self.page.locator("#set_results").get_by_role("link", name=test).click()
        return self.page

    def pdf(self):
        return approved_pdf_text(self.page, self.manager, self.set_url)


def test_compression(bench):
    bench.add("instruments", code="PRESS-J", kind="press")
    page = bench.open_test("CRUSH", "Compression", 3, diameter_mm=50.1, thickness_mm=100)
    page.get_by_label("Instrument").select_option(label="PRESS-J")
    page.get_by_label("CRUSH-1: Peak force").fill("11,4")
    page.get_by_label("CRUSH-2: Peak force").fill("11.9")
    curve = {"name": "curve.csv", "mimeType": "text/csv", "buffer": b"Time (s),Load (kN)\n0,0\n9,9.1\n10,2\n"}
    page.get_by_label("CRUSH-3: Or the load curve").set_input_files(curve)
    page.get_by_role("button", name="Save the results").click()
    expect(page.locator("#set_results")).to_contain_text("The range is 26 %")
    text = bench.pdf()
    for expected in ("5.8", "6.0", "4.6", "The range is 26 % of the mean", "EN 12390-3", "PRESS-J"):
        assert expected in text


def test_hopkinson_bar(bench):
    page = bench.open_test("SHOT", "Hopkinson bar", 1, diameter_mm=49.5, thickness_mm=25)
    page.get_by_label("Instrument").select_option(label="BAR-50")
    trace = {"name": "shot.csv", "mimeType": "text/csv", "buffer": impact.trace(0.5)}
    page.get_by_label("SHOT-1: Or the trace").set_input_files(trace)
    page.get_by_role("button", name="Save the results").click()
    page.get_by_role("link", name="Set the pulse windows").click()

    # The first gauge's line spans the whole record, from −200 to 1,000 µs.
    line = page.locator("#pulse-windows .mark-line path").first.bounding_box()
    start, end = (line["x"] + line["width"] * (us + 200) / 1200 for us in (-30, 290))
    page.mouse.move(start, line["y"] + 100)
    page.mouse.down()
    page.mouse.move(end, line["y"] + 100)
    page.mouse.up()
    assert float(page.get_by_label("Incident to").input_value()) == pytest.approx(290, abs=8)
    page.get_by_label("Reason").fill("Wider windows")
    page.get_by_role("button", name="Set the pulse windows").click()

    rate = page.locator("dt:text('Energy transmission rate') + dd").inner_text()
    assert float(rate) == pytest.approx(25, rel=0.01)
    text = bench.pdf()
    for expected in (rate, "Set by hand", "stress against strain of SHOT-1", "BAR-50"):
        assert expected in text


def test_pull_off(bench):
    bench.add("instruments", code="PULL-J", kind="pull_off_tester")
    page = bench.open_test("FLOOR", "Pull-off", 1)
    page.get_by_label("Instrument").select_option(label="PULL-J")
    for number, kn in enumerate(["4.91", "5.30", "2.75", "5.10", "4.71", "2.10"], 1):
        page.get_by_label(f"pull {number}: Force").fill(kn)
        mode = {3: "Interface", 6: "Glue"}.get(number, "Substrate")
        page.get_by_label(f"pull {number}: {mode} failure").fill("100")
    page.get_by_role("button", name="Save the results").click()
    page.get_by_role("link", name="Set limits").click()
    page.get_by_label("Mean at least").fill("2")
    page.get_by_label("Each result at least").fill("1,5")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.locator("#set_results")).to_contain_text("Fails")
    text = bench.pdf()
    for expected in (
        "Fails",
        "≥ 2.3",
        "The lowest result is 1.4 and must be at least 1.5 MPa",
        "The glue failed",
    ):
        assert expected in text
