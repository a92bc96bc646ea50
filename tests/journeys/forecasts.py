"""The main job, which is the same on one computer and on a server."""

from playwright.sync_api import expect


def log_and_watch(lab, browse):
    api = lab.api()
    specimen = api.specimen_id("EPS(1)-12-C-250N")
    api.fresh_forecast(specimen, model_version=1)
    manager, technician = (
        browse(lab, name, f"/admin/specimen/{specimen}/") for name in ("manager", "technician")
    )
    readings_drawn = manager.locator("#creep-chart [aria-label*='Readings'][aria-roledescription=point]")
    expect(readings_drawn).to_have_count(10)
    figures = [manager.locator(f"#horizons [data-{name}]").nth(1) for name in ("iso", "ml")]
    before = [figure.inner_text() for figure in figures]
    manager.evaluate("window.notReloaded = true")

    technician.get_by_label("Gauge value").fill("6,95")
    technician.get_by_role("button", name="Log reading").click()

    for figure, old in zip(figures, before, strict=True):
        expect(figure).not_to_have_text(old)
    expect(readings_drawn).to_have_count(11)
    assert manager.evaluate("window.notReloaded")
