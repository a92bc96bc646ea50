"""On an upright tablet and on a phone, nothing that the bench needs lies beyond the edge."""

import pytest
from playwright.sync_api import expect

PLANNED = """
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.services import records
from tests.making import make_set

manager = User.objects.get(username="manager")
project = records.save(user=manager, record=Project(code="SMALL", name="Small screens", learn_from=False))
project.members.add(User.objects.get(username="technician"))
print(make_set(project, ["SMALL-1", "SMALL-2"]).pk)
"""
BEYOND_THE_EDGE = """() => [...document.querySelectorAll(
    "#content :is(th, td, input, select, .errorlist, .badge, .role-legend-label text)"
)].filter((element) => {
    const [own, frame] = [element, element.closest(".scrolls, .plot") ?? document.body]
        .map((one) => one.getBoundingClientRect());
    return own.width && (own.left < frame.left - 1 || own.right > Math.min(frame.right, innerWidth) + 1);
}).map((element) => element.name || element.textContent)"""


@pytest.fixture(scope="module")
def planned_set(demo_lab):
    return demo_lab.python(PLANNED)


@pytest.fixture(params=[768, 375], ids=["tablet", "phone"])
def page(request, demo_lab, planned_set, browse):
    return browse(demo_lab, "technician", viewport={"width": request.param, "height": 900})


def test_start_shows_every_field_and_error(page, planned_set):
    page.goto(f"/admin/set/{planned_set}/start/")
    page.get_by_label("SMALL-1: Loaded at").fill("2020-01-01T10:00")
    page.get_by_label("SMALL-1: Gauge at 60 s").fill("-5")
    page.get_by_role("button", name="Start").click()

    expect(page.locator(".cards .errorlist")).to_contain_text("counts up or down")
    assert page.evaluate(BEYOND_THE_EDGE) == []


def test_the_round_shows_the_rig_beside_its_verdict(page):
    page.goto("/admin/round/?all=1")
    row = page.locator("tr[data-row]").first
    row.get_by_role("textbox").fill("999")
    page.keyboard.press("Enter")

    expect(row.locator(".errorlist")).to_be_in_viewport(ratio=1)
    expect(row.locator("th")).to_be_in_viewport(ratio=1)
    assert page.evaluate(BEYOND_THE_EDGE) == []


def test_a_specimen_and_its_set_show_their_verdicts_and_whole_legends(page, demo_lab):
    api = demo_lab.api()
    api.fresh_forecast(specimen_id := api.specimen_id("SIM-XPS-100-1"))

    page.goto(f"/admin/specimen/{specimen_id}/")
    expect(page.locator("#creep-chart .role-legend")).to_contain_text("ISO", timeout=30_000)
    assert page.evaluate(BEYOND_THE_EDGE) == []

    page.locator("#summary").get_by_role("link", name="Set ").click()
    expect(page.locator(".role-legend").first).to_be_attached(timeout=30_000)
    assert page.evaluate(BEYOND_THE_EDGE) == []
