"""The browser."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import processes

PATIENCE_MS = 60_000  # It catches hangs, and times nothing: the workers share the cores.
SIGN_IN = "/admin/login/"

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    """Not for the whole session, since Django refuses queries while Playwright's event loop runs."""
    # The headless shell is the quickest, since it draws no toolbar for each new window.
    chromium = processes.program("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield (launched := playwright.chromium.launch(executable_path=chromium))
        launched.close()


@pytest.fixture
def browse(browser):
    """`browse(lab, "technician")` is a signed-in Playwright page. A script error fails the test."""
    errors = []

    def sign_in(lab, username, at="/admin/", **options):
        context = browser.new_context(base_url=lab.url, **options)
        # Without drawing the sign-in page, which test_connection.py and test_round.py fill in by hand.
        context.request.get(SIGN_IN)
        (csrf,) = context.cookies()
        form = {"username": username, "password": lab.password, "csrfmiddlewaretoken": csrf["value"]}
        assert context.request.post(SIGN_IN, form=form, max_redirects=0).status == 302
        page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", errors.append)
        page.password = lab.password  # For the forms that ask for it again.
        page.goto(at)
        return page

    yield sign_in
    for context in browser.contexts:
        context.close()
    assert not errors
