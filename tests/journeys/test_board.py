from playwright.sync_api import expect


def test_from_the_board_to_a_filtered_list_to_one_chart(demo_lab, browse):
    lab, api = demo_lab, demo_lab.api()
    codes = ["EVA-59-E-250N", "EVA-59-E-500N"]
    for code in codes:
        api.fresh_forecast(api.specimen_id(code))
    page = browse(lab, "manager", viewport={"width": 820, "height": 1100})

    page.locator(".tile", has_text="Running").click()
    page.get_by_role("combobox", name="Project").select_option(label="FOAM Floor foams")
    expect(page.locator("#result_list tbody tr")).to_have_count(12)
    page.get_by_text("Filter by measured and forecast values").click()
    page.get_by_label("Last reading (mm)", exact=True).fill("7,4")
    page.get_by_label("Last reading (mm) to").fill("9,7")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("#result_list a.code")).to_have_text(["EPS(1)-13-F-500N", *codes])

    page.get_by_label("Tick all on this page").check()
    page.get_by_role("button", name="Chart the ticked specimens").click()
    expect(page.locator(".plot [aria-roledescription=point]")).to_have_count(30, timeout=30_000)
    page.get_by_label("Show", exact=True).select_option("strain")
    expect(page.locator(".plot")).to_contain_text("Strain (% of thickness)", timeout=30_000)
