"""The browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import processes

PATIENCE_MS = 60_000  # It catches hangs, and times nothing: the workers share the cores.

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session, since Django refuses queries while Playwright's event loop runs."""
    # The headless shell is the quickest, since it draws no toolbar for each new window.
    chromium = processes.program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=chromium))
        launched.close()


@pytest.fixture(scope="package")
def cookies():
    """By lab and person, who sign in again only once their session has ended. A password is slow to check."""
    return {}


@pytest.fixture
def browse(browser, cookies):
    """`browse(lab, "technician")` is a signed-in Playwright page. A script error fails the test."""
    errors = []

    def sign_in(lab, username, at="/", **options):
        page = browser.new_context(base_url=lab.url, **options).new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", errors.append)
        page.password = lab.password  # For the forms that ask for it again.
        page.context.add_cookies(cookies.get((lab, username), []))
        page.goto(at)
        if "/login/" in page.url:
            page.get_by_label("Username").fill(username)
            page.get_by_label("Password").fill(lab.password)
            page.get_by_role("button", name="Log in").click()
            page.wait_for_url(lambda url: "/login/" not in url)
            cookies[lab, username] = page.context.cookies()
        return page

    yield sign_in
    for context in browser.contexts:
        context.close()
    assert not errors
