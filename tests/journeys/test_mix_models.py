"""From the demo's study to a proposed mix design, in a browser."""

from playwright.sync_api import expect


def test_from_a_study_to_a_proposed_mix_design(demo_lab, browse):
    page = browse(demo_lab, "manager")
    page.get_by_role("link", name="Mix models").click()
    page.get_by_role("row", name="Compressive strength").get_by_role("link", name="study").click()
    expect(page.locator("#summary")).to_contain_text("typically off by", timeout=120_000)
    expect(page.locator("#summary")).to_contain_text("From simulated data")
    expect(page.locator("figure svg.marks")).to_have_count(9, timeout=20_000)

    page.get_by_role("link", name="Propose a mix").click()
    page.get_by_label("Compressive strength (MPa): At least").fill("8")
    page.get_by_label("Of", exact=True).select_option(label="Transmitted energy (J)")
    page.get_by_role("button", name="Propose").click()
    page.get_by_role("button", name="Make a mix design").first.click()
    expect(page.get_by_role("heading", level=1).last).to_contain_text("Proposal")

    page.get_by_role("link", name="Try it in the what-if").click()
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("#answer").get_by_role("row", name="Compressive strength")).to_contain_text(" to ")
    expect(page.locator("#answer").get_by_role("row", name="Pull-off")).to_contain_text("other ingredients")
