from playwright.sync_api import expect

SPECIMENS = "specimen;product;thickness_mm;loaded_at\nOLD-1;Old foam;30,5;03/04/2024 10:00\n"


def test_upload_question_preview_confirm(demo_lab, browse, tmp_path):
    (file := tmp_path / "old.csv").write_text(SPECIMENS)
    with (huge := tmp_path / "huge.csv").open("wb") as sparse:
        sparse.truncate(200_000_001)
    page = browse(demo_lab, "technician")
    page.get_by_role("link", name="Import a file").first.click()
    page.get_by_label("It holds").select_option("Specimens")
    chooser = page.get_by_label("File", exact=True)
    chooser.set_input_files(huge)
    assert "larger than 200 MB" in chooser.evaluate("input => input.validationMessage")
    chooser.set_input_files(file)
    page.get_by_role("button", name="Preview").click()

    page.get_by_label("03/04/2024").select_option("Day, month, year")
    with page.expect_navigation():
        page.get_by_role("button", name="Answer").click()
    page.get_by_label("Which is it?").select_option(index=1)
    page.get_by_role("button", name="Answer").click()

    confirm = page.get_by_role("button", name="Confirm: import 1 new")
    confirm.wait_for()
    expect(page.locator("body")).to_contain_text("numbers in mm, with a decimal comma")
    stored = "SELECT thickness_mm FROM specimens_specimen WHERE code = 'OLD-1'"
    assert demo_lab.sql(stored) == []
    confirm.click()
    page.get_by_text("1 stored.").wait_for()
    assert demo_lab.sql(stored) == [(30.5,)]

    page.get_by_role("link", name="Void").click()
    expect(page.locator("#content")).to_contain_text("OLD-1")
    page.get_by_label("Reason").fill("Only a trial")
    page.get_by_role("button", name="Void the import").click()
    page.get_by_text("Voided on").wait_for()
    assert demo_lab.sql(stored) == []
