"""From a set's page to the approved PDF, for any journey that ends in a report."""

import hashlib

from playwright.sync_api import expect
from pypdf import PdfReader


def draft_and_submit(technician, set_url):
    """Returns the address of the report."""
    technician.goto(set_url)
    technician.get_by_role("link", name="Draft a report").click()
    technician.get_by_role("button", name="Draw up").click()
    technician.get_by_role("button", name="Submit for approval").click()
    expect(technician.locator("#status")).to_contain_text("Awaiting approval")
    return technician.url


def approve(manager, report_url):
    manager.goto(report_url)
    manager.get_by_label("Your password").fill(manager.password)
    manager.get_by_role("button", name="Approve").click()
    expect(manager.locator("#status")).to_contain_text("Approved")


def download(reader, report_url):
    """The text of the PDF, whose hash is the one on the page."""
    reader.goto(report_url)
    with reader.expect_download() as started:
        reader.get_by_role("link", name="Download the PDF").click()
    path = started.value.path()
    assert hashlib.sha256(path.read_bytes()).hexdigest() == reader.locator("#sha256").inner_text()
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def approved_pdf_text(technician, manager, set_url):
    """Takes two signed-in pages."""
    report_url = draft_and_submit(technician, set_url)
    approve(manager, report_url)
    return download(manager, report_url)
