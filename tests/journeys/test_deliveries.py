"""Five deliveries of three cubes, from booking to five approved certificates in the client's mailbox."""

import io
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect
from pypdf import PdfReader

from tests.journeys.test_crushing import enter
from tests.processes import wait_until

SET_UP = """
from specimens.models.instruments import Instrument
from specimens.models.people import User
from specimens.models.presets import Preset
from specimens.models.projects import Lab, Project
from specimens.services import records

admin = User.objects.get(role="administrator")
Lab.objects.update(name="Stone Lab")
site = Project(code="SITE", name="Bridge", client="Builder", contacts="site@client.example", learn_from=False)
records.save(user=admin, record=site)
records.save(user=admin, record=Instrument(code="Z-3000", kind="press"))
Preset.objects.filter(name="150 mm cubes").update(ages="28/28/28")
"""
STRENGTHS_MPA = {"T-101": 40, "T-102": 42, "T-103": 44, "T-104": 46, "T-105": 30}


def book(page):
    cast_at = datetime.now(ZoneInfo("Europe/Berlin")) - timedelta(days=28)
    page.get_by_role("link", name="Book samples").first.click()
    for at, ticket in enumerate(STRENGTHS_MPA):
        row = page.get_by_role("group", name="Sample").nth(at)
        row.get_by_label("Ticket").fill(ticket)
        if at == 0:
            shared = {"Sampled and cast on": f"{cast_at:%F}", "Class": "C30/37", "Sampled by": "The client"}
            for label, value in shared.items():
                row.get_by_label(label).fill(value)
        page.keyboard.press("Enter")
    page.get_by_role("button", name="Book and print labels").click()
    expect(page.locator(".label")).to_have_count(15)
    return page.locator(".label strong").all_inner_texts()


def crush(page, codes):
    """By keyboard alone, from the moment that the page is open."""
    page.goto("/admin/today/")
    expect(page.get_by_label("Scan a label")).to_be_focused()
    strengths_mpa = [mean + scatter for mean in STRENGTHS_MPA.values() for scatter in (-1, 0, 1)]
    for code, mpa in zip(codes, strengths_mpa, strict=True):
        enter(page, code, "8000", "150", "150", "150", f"{22.5 * mpa:g}", "s")
        expect(page.locator("tr[data-row]", has_text=code)).to_contain_text(f"{mpa:.1f} MPa")
    page.keyboard.press("Control+Enter")
    expect(page.locator("body")).to_contain_text("Saved 15 results")


def test_five_deliveries_take_four_forms(new_lab, browse, mail_server):
    new_lab.env["LABSYS_EMAIL_URL"] = mail_server.url
    new_lab.up()
    new_lab.python(SET_UP)
    new_lab.add_cast()
    technician, manager, submissions = browse(new_lab, "technician"), browse(new_lab, "manager"), []
    for page in (technician, manager):
        page.on("request", lambda sent: is_submission(sent) and submissions.append(sent.url))

    crush(technician, book(technician))
    technician.get_by_role("link", name="Draft certificates").first.click()
    technician.get_by_role("button", name="Draft and submit the ticked").click()
    expect(technician.locator("body")).to_contain_text("5 certificates now await")
    manager.get_by_role("link", name="Approve reports").first.click()
    expect(manager.locator(".review")).to_contain_text([f"{mpa:.1f} MPa" for mpa in STRENGTHS_MPA.values()])
    manager.get_by_label("Your password").fill(manager.password)
    manager.get_by_role("button", name="Approve the ticked reports").click()
    expect(manager.locator("body")).to_contain_text("5 reports are approved")
    wait_until(lambda: new_lab.sql("SELECT state FROM labsys_reportmail") == [("sent",)] * 5)

    assert len(submissions) == 4, submissions
    assert mail_server.recipients == ["site@client.example"] * 5
    mailed = sorted(mail_server.messages, key=lambda message: message["Subject"].strip())
    for message, (ticket, mpa) in zip(mailed, STRENGTHS_MPA.items(), strict=True):
        [attachment] = message.iter_attachments()
        [page] = PdfReader(io.BytesIO(attachment.get_content())).pages
        for words in (ticket, f"{mpa:.1f} MPa", "Passes" if mpa > 37 else "Fails", "Z-3000"):
            assert words in page.extract_text()
        assert "DRAFT" not in page.extract_text()


def is_submission(request):
    """All that is posted, except the check of a row that is being typed, which stores nothing."""
    return request.method == "POST" and not request.url.endswith("/check/")
