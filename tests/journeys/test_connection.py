"""Pages that stay open while the sign-in expires, the network fails, or a colleague works."""

import pytest
from playwright.sync_api import expect

PLANNED = """
from specimens.models.people import User
from specimens.models.projects import Project
from specimens.services import records
from tests.making import make_set

manager = User.objects.get(username="manager")
project = records.save(user=manager, record=Project(code="OPEN", name="Open pages", learn_from=False))
project.members.add(User.objects.get(username="technician"))
make_set(project, ["OPEN-1", "OPEN-2", "OPEN-3"])
"""


@pytest.fixture(scope="module")
def api(demo_lab):
    demo_lab.python(PLANNED)
    return demo_lab.api()


def start(api, code):
    (test,) = api.get("creep-tests/", params={"specimen__code": code}).json()["results"]
    api.post(f"creep-tests/{test['id']}/start/", json={"loaded_at": "2020-01-01T10:00Z"}).raise_for_status()
    return test


def readings(api, code):
    found = api.get("readings/", params={"specimen": code}).json()["results"]
    return [(reading["value_mm"], reading["entered_by"]) for reading in found]


def sign_in_again(lab, page, notice, username):
    with page.context.expect_page() as opened:
        page.locator(notice).get_by_role("link", name="sign in again").click()
    tab = opened.value
    tab.get_by_label("Username").fill(username)
    tab.get_by_label("Password").fill(lab.password)
    tab.get_by_role("button", name="Log in").click()
    expect(tab.locator("body")).to_contain_text("Close this tab")
    tab.close()


def test_a_board_that_has_lost_touch_shows_no_count_and_nothing_green(demo_lab, browse):
    page = browse(demo_lab, "manager")
    count, notice = page.locator(".tile b").first, page.locator("#stale")

    page.wait_for_load_state()
    page.context.set_offline(True)
    page.evaluate("window.dispatchEvent(new Event('offline'))")  # Playwright's own may precede the cut.
    expect(notice.get_by_text("no connection")).to_be_visible()
    expect(count).to_be_hidden()
    expect(page.locator(".badge.good:visible")).to_have_count(0)
    page.context.set_offline(False)
    expect(count).to_be_visible()

    page.context.clear_cookies(name="sessionid")
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(notice.get_by_text("signed out")).to_be_visible()
    expect(count).to_be_hidden()


def test_a_form_outlasts_a_lost_connection_and_an_expired_sign_in(demo_lab, api, browse):
    page = browse(demo_lab, "technician", f"/admin/specimen/{start(api, 'OPEN-1')['specimen']}/")
    page.get_by_label("Gauge value (mm)").fill("3.21")
    button, notice = page.get_by_role("button", name="Log reading"), page.locator("#unsent")

    page.context.set_offline(True)
    button.click()
    expect(notice.get_by_text("no connection")).to_be_visible()
    page.context.set_offline(False)
    page.context.clear_cookies(name="sessionid")
    button.click()
    sign_in_again(demo_lab, page, "#unsent", "technician")
    button.dblclick()

    expect(page.locator(".messagelist")).to_contain_text("Logged 3.21 mm")
    assert readings(api, "OPEN-1") == [(3.21, "technician")]


def test_a_form_is_not_sent_under_another_name_unannounced(demo_lab, api, browse):
    page = browse(demo_lab, "technician", f"/admin/specimen/{start(api, 'OPEN-2')['specimen']}/")
    page.get_by_label("Gauge value (mm)").fill("3.21")
    page.context.clear_cookies(name="sessionid")
    sign_in_again(demo_lab, page, "#stale", "manager")

    page.get_by_role("button", name="Log reading").click()
    expect(page.locator("#unsent").get_by_text("manager has signed in")).to_be_visible()
    assert readings(api, "OPEN-2") == []

    page.get_by_role("button", name="Log reading").click()
    expect(page.locator(".messagelist")).to_contain_text("Logged 3.21 mm")


def test_an_open_specimen_follows_its_test_and_keeps_what_is_being_typed(demo_lab, api, browse):
    page = browse(demo_lab, "technician", f"/admin/specimen/{api.specimen_id('OPEN-3')}/")
    box, summary = page.get_by_label("Gauge value (mm)"), page.locator("#summary")
    expect(box).to_be_hidden()

    test = start(api, "OPEN-3")
    expect(summary).to_contain_text("Running")
    box.fill("3.2")
    api.post("readings/", json={"specimen": "OPEN-3", "observed_at": "2020-01-02T10:00Z", "gauge_mm": 3.19})
    expect(page.locator("#gauge_status")).to_contain_text("last showed 3.19")
    expect(page.locator("#latest_readings")).to_contain_text("3.19")
    expect(box).to_have_value("3.2")
    expect(box).to_be_focused()

    end = {"test": test["id"], "kind": "end", "happened_at": "2020-01-03T10:00Z", "why": "Done"}
    api.post("events/", json=end)
    expect(summary).to_contain_text("Ended")
    expect(box).to_be_hidden()
