"""Today's tests, by scanner and keyboard, in a real browser."""

import json

from playwright.sync_api import expect

CUBES = """
import json
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.services import records
from tests.specimens.breaking.cases import cast

manager = User.objects.get(username="manager")
project = records.save(user=manager, record=Project(code="PRESS", name="Cubes", learn_from=False))
crusher = User.objects.create(username="crusher", password=manager.password)
project.members.add(crusher)
size = dict(length_mm=150, width_mm=150, thickness_mm=150, size_is_nominal=True)
cubes = cast(project, **size) + cast(project, ages=[28], days_ago=20, **size)
print(json.dumps([(cube.pk, cube.code) for cube in cubes]))
"""


def enter(page, *values):
    for value in values:
        page.keyboard.type(value)
        page.keyboard.press("Enter")


def test_a_morning_at_the_press_needs_no_mouse_and_loses_nothing(demo_lab, browse):
    ids, codes = zip(*json.loads(demo_lab.python(CUBES)), strict=True)
    labels = [f"{demo_lab.url}/admin/s/{pk}/" for pk in ids]
    page = browse(demo_lab, "crusher", "/admin/today/")
    rows = [page.locator(f'tr[data-row="{pk}"]') for pk in ids]
    scan_box = page.get_by_label("Scan a label")
    scan_box.press("Shift+Enter")
    enter(page, "P-3000", "", "0.6")
    expect(scan_box).to_be_focused()

    # The scanner fires twice, the second time into the box for the mass.
    enter(page, labels[1], labels[1], "8100", "150", "150", "150", "900", "s")
    expect(rows[1]).to_contain_text("40.0 MPa")
    enter(page, labels[1])
    expect(page.locator("#scan-notice")).to_contain_text("is typed already, at 900 kN")

    # With no connection, and with the next label scanned into the list of failures.
    page.context.set_offline(True)
    enter(page, codes[0].lower(), "8090", "150", "150", "150", "922,5")
    expect(page.get_by_role("status")).to_contain_text("No connection")
    enter(page, labels[2], "", "", "", "", "911.25", "3")
    page.context.set_offline(False)

    # One that is not due gets a row, and a question that takes the focus.
    enter(page, labels[3])
    expect(page.get_by_label(f"Mass of {codes[3]}")).to_be_focused()
    enter(page, "", "", "", "", "810", "")
    expect(rows[3]).to_contain_text("early, outside the window of 28 d")
    expect(rows[3].get_by_label("The value is right")).to_be_focused()

    page.context.clear_cookies(name="sessionid")
    page.reload()
    page.get_by_label("Username").fill("crusher")
    page.get_by_label("Password").fill(demo_lab.password)
    page.keyboard.press("Enter")
    expect(rows[3].get_by_label("The value is right")).to_be_focused()
    page.keyboard.press("Space")
    page.keyboard.press("Control+Enter")

    expect(page.locator("body")).to_contain_text("Saved 4 results")
    expect(page.locator("tr[data-row]")).to_have_count(0)
    stored = demo_lab.sql(
        "SELECT mass_g, inputs, specimens_instrument.code FROM specimens_result"
        " JOIN specimens_specimen ON specimens_specimen.id = specimen_id"
        " JOIN specimens_instrument ON specimens_instrument.id = instrument_id"
        f" WHERE specimen_id IN {ids} ORDER BY specimen_id"
    )
    typed = [(8090, 922.5, ""), (8100, 900, "satisfactory"), (None, 911.25, "columnar"), (None, 810, "")]
    assert [(mass_g, json.loads(inputs), press) for mass_g, inputs, press in stored] == [
        (mass_g, {"peak_force_kn": kn, "failure": failure, "rate_mpa_s": 0.6}, "P-3000")
        for mass_g, kn, failure in typed
    ]
