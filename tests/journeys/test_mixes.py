"""From a recipe to weighed specimens, in a browser."""

from playwright.sync_api import expect


def test_from_a_series_to_weighed_specimens(demo_lab, browse):
    page = browse(demo_lab, "manager")
    page.get_by_role("link", name="Mix designs").click()
    page.get_by_role("link", name="Epoxy 01").click()
    page.get_by_role("link", name="Vary in a series").click()
    page.get_by_label("Name").fill("Primer")
    page.get_by_label("2: Amount").fill("0 30")
    page.get_by_label("3: Amount").fill("0 0,5")
    page.get_by_role("button", name="Show the mixes").click()
    page.get_by_role("button", name="Make 4 mixes").click()

    page.get_by_role("link", name="Primer 3").click()
    page.get_by_label("Batch sheet for").fill("188,5")
    page.get_by_label("Unit").select_option("g")
    page.get_by_role("button", name="Work out").click()
    expect(page.get_by_role("row", name="Granite powder")).to_contain_text("43.5")

    page.get_by_role("link", name="Cast specimens").click()
    page.get_by_label("Compression: Ages").fill("7, 7")
    page.get_by_label("Compression: Diameter").fill("50")
    page.get_by_label("Compression: Thickness").fill("100")
    page.get_by_role("button", name="Register").click()

    page.get_by_role("link", name="Weigh and measure").click()
    page.get_by_label("-1: Mass").fill("2400")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Is the mass in g")).to_be_visible()
    page.get_by_label("-1: Mass").fill("240")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#cast_specimens")).to_contain_text("1222.3")
