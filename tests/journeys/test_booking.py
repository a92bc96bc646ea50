"""A delivery is booked from the keyboard."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect


def test_rows_copy_the_one_above_but_no_ticket_or_measured_value(demo_lab, browse):
    page = browse(demo_lab, "manager")
    page.get_by_role("link", name="Book samples").click()
    page.get_by_label("Project").select_option(label="SITE Office block (simulated)")
    expect(page.locator("#products option")).to_have_attribute("value", "Pump mix 16 mm")
    rows = page.locator("#rows .sample-row")
    first = {
        "Ticket": "B-1",
        "Place": "Roof",
        "Class": "C30/37",
        "Concrete": "Pump mix 16 mm",
        "Slump": "110",
    }
    for label, typed in (first | {"cast on": str(timezone.localdate() - timedelta(days=3))}).items():
        rows.first.get_by_label(label).fill(typed)
    page.keyboard.press("Enter")
    expect(rows.last.get_by_label("Place")).to_have_value("Roof")
    expect(rows.last.get_by_label("Slump")).to_have_value("")
    page.keyboard.type("T-48210\n")  # The demo has this ticket. The Enter leaves a third row, untouched.
    expect(rows).to_have_count(3)
    page.keyboard.press("Control+Enter")

    expect(page.get_by_text("was booked before, as SITE-001")).to_be_visible()
    expect(rows).to_have_count(2)
    rows.last.get_by_label("Ticket").fill("B-2")
    page.get_by_role("button", name="Book and print labels").dblclick()
    expect(page.locator(".label")).to_have_count(6)
    page.goto("/admin/search/?q=b-2")
    expect(page.locator("#sample_particulars")).to_contain_text("Roof")
