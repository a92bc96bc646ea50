"""From an empty lab to a report that the client reads, by the links that each person sees."""

import re
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.journeys import reporting
from tests.making import MADE_UP_CURVE

LOADED_ON = datetime.now(UTC).date() - timedelta(days=155)


def follow(page, *links):
    for name in links:
        page.get_by_role("link", name=name, exact=True).first.click()


def fill(page, fields, then):
    for label, value in fields.items():
        box = page.get_by_label(re.compile(f"^{re.escape(label)}", re.IGNORECASE)).first
        if box.evaluate("box => box.tagName") == "SELECT":
            box.select_option(value)
        else:
            box.fill(value)
    with page.expect_navigation():
        page.get_by_role("button", name=then, exact=True).click()
    expect(page.locator(".errorlist")).to_have_text([])  # It outlasts the reload at the end of a job.


def set_up(admin, password):
    follow(admin, "Name the lab")
    fill(admin, {"Name": "Foam lab"}, "Save")
    for role in ("manager", "technician", "client"):
        follow(admin, "Home", "Add the people")
        fill(admin, {"Username": role, "Role": role}, "Save")
        fill(admin, {}, "Show a link to hand over")
        invited = admin.context.browser.new_page()
        invited.goto(admin.locator("#link").evaluate("link => link.href"))
        fill(invited, {"New password": password, "New password confirmation": password}, "Set the password")
        invited.close()


def add_project(manager):
    follow(manager, "Add a project")
    for member in ("technician", "client"):
        manager.get_by_role("checkbox", name=re.compile(f"^{member}")).check()
    fill(manager, {"Code": "P", "Name": "Floors", "Client:": "Łódź äöü"}, "Save")
    follow(manager, "Home", "Add a material")
    fill(manager, {"Name": "XPS 35"}, "Save")


def register_and_start(technician):
    follow(technician, "Register specimens")
    sets = {"Project": "P Floors", "Material": "XPS 35", "Loads": "50 75 100"}
    fill(technician, sets, "Next: measure the specimens")
    size = {"length": "100", "width": "100", "thickness": "50,0"}
    fill(technician, {f"50 kPa: {name}": mm for name, mm in size.items()}, "Register")
    follow(technician, "Start 3 tests")
    row = {"Loaded at": f"{LOADED_ON}T10:00", "Gauge at 60 s": "0,22"}
    rows = {f"P-001-{rig}: {label}": value for rig in "123" for label, value in row.items()}
    fill(technician, rows, "Start")


def import_old_readings(technician, file):
    lines = [f"P-001-{rig},{day},{mm}" for rig in "123" for day, mm in MADE_UP_CURVE.items() if day >= 1]
    file.write_text("\n".join(["specimen,elapsed_days,deformation_mm", *lines]))
    follow(technician, "Import a file")
    technician.get_by_label("File", exact=True).set_input_files(file)
    fill(technician, {"It holds": "Creep readings"}, "Preview")
    technician.get_by_role("button", name="Confirm: import 39 new").click()
    technician.get_by_text("39 stored.").wait_for()


def read_the_gauges(technician):
    follow(technician, "Reading round")
    fill(technician, {f"Gauge value of P-001-{rig}": "0,39" for rig in "123"}, "Save the round")
    follow(technician, "Specimens", "P-001-1", "Correct")
    fill(technician, {"Gauge value": "0.38", "Reason": "Misread"}, "Correct")
    follow(technician, "Re-zero")
    fill(technician, {"Gauge showed before": "0.38", "Reason": "End of its travel"}, "Record")
    fill(technician, {"Gauge value": "0.01"}, "Log reading")
    expect(technician.locator("#latest_readings tbody tr").first).to_contain_text("0.39")
    expect(technician.locator("#forecast")).not_to_contain_text("Updating")
    technician.wait_for_selector(".plot svg")


def test_an_empty_lab_issues_its_first_report(new_lab, browse, tmp_path):
    new_lab.up()
    new_lab.password = re.search(r"with the password: (\S+)", new_lab.log("web"))[1]
    set_up(browse(new_lab, "admin"), new_lab.password)
    add_project(manager := browse(new_lab, "manager"))
    technician, warnings = browse(new_lab, "technician"), []
    technician.on("console", lambda said: said.type == "warning" and warnings.append(said.text))
    register_and_start(technician)
    set_url = technician.url
    import_old_readings(technician, tmp_path / "old.csv")
    read_the_gauges(technician)

    report_url = reporting.draft_and_submit(technician, set_url)
    technician.wait_for_selector(".plot svg")
    assert warnings == []
    reporting.approve(manager, report_url)

    text = reporting.download(browse(new_lab, "client"), report_url)
    for words in ("Foam lab", "Łódź äöü", "Up to 10 years may be reported", "An opinion, not a test result"):
        assert words in text
