from playwright.sync_api import expect


def test_a_manager_draws_a_paper_model_and_looks_back_to_day_90(demo_lab, browse):
    api = demo_lab.api()
    specimen = api.specimen_id("EPS(1)-12-C-500N")
    api.fresh_forecast(specimen)
    page = browse(demo_lab, "manager", f"/admin/specimen/{specimen}/")

    page.get_by_role("checkbox", name="KNN").check()
    expect(page.locator("#creep-chart .role-legend-label")).to_contain_text(["KNN"])

    page.locator("#as_of").get_by_role("button", name="Compare").click()
    expect(page.locator("#as_of .role-legend-label")).to_contain_text(["What happened"])
    expect(page.locator("#as_of tbody").first.locator("tr")).to_have_count(7)
    expect(page.locator("#horizons-then tbody tr")).to_have_count(4)
