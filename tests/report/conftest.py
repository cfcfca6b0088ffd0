"""A headless Chromium for the tests of the HTML pages. Playwright drives the one that is on PATH."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "chrome")
TIMEOUT_MS = 120_000  # generous, because a busy machine starts Chromium slowly


class Tab:
    """A browser tab that records the errors and the requests of the page that it opened last."""

    def __init__(self, page):
        self._page, self._errors, self._requests = page, [], []
        page.on("pageerror", lambda error: self._errors.append(error.message))
        page.on("console", lambda message: self._errors.append(message.text))  # also what the page's policy blocks
        page.on("request", lambda request: self._requests.append(request.url))

    def open(self, path, width=1200, media="screen"):
        self._page.set_viewport_size({"width": width, "height": 800})
        self._page.emulate_media(media=media)
        self._errors.clear()
        self._requests.clear()
        self._page.goto(path.as_uri())

    def run(self, script):
        return self._page.evaluate(script)

    def visible(self, selector):
        """Return the text of each matching element that is shown."""
        script = "elements => elements.filter(e => e.checkVisibility()).map(e => e.textContent)"
        return self._page.locator(selector).evaluate_all(script)

    def click(self, selector):
        self._page.locator(selector).click()

    def type(self, selector, text):
        self._page.locator(selector).fill(text)

    def errors(self):
        return self._errors

    def requests(self):
        return [url for url in self._requests if not url.startswith("data:")]


# Playwright keeps an asyncio loop running in this thread. The module scope stops it before other tests start theirs.
@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, PROGRAMS)), None)
    if program is None:
        (pytest.fail if os.environ.get("STYLOMETRY_REQUIRE_BROWSER") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        # No host name resolves, so neither Chromium nor a page can reach the network.
        flags = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
        with playwright.chromium.launch(executable_path=program, args=flags, timeout=TIMEOUT_MS) as chromium:
            page = chromium.new_page()
            page.set_default_timeout(TIMEOUT_MS)
            yield Tab(page)
