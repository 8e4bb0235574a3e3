"""A real `tutor serve` process and a real Chromium."""

import os

import pytest

from tutor.evaluation.speed.served import launch_chromium, serving


class ChatPage:
    def __init__(self, browser, address, context=None, **options):
        """Without a `context`, it is the only tab of a browser that has never been here."""
        self.page = (context or browser.new_context(**options)).new_page()
        self.page.set_default_timeout(120_000)
        self.requests = []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(address)
        self.page.wait_for_selector("#message textarea")

    def send(self, message):
        self.page.fill("#message textarea", message)
        self.page.keyboard.press("Enter")

    def ask(self, message):
        """Sends a message and returns the finished reply's element."""
        replies = self.page.locator("#chat .reply, #chat .problem")
        before = replies.count()
        self.send(message)
        replies.nth(before).wait_for()
        return replies.nth(before)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("Install Chromium, or run `playwright install chromium`, for the browser tests.")
        yield chromium


@pytest.fixture(scope="session")
def server(tmp_path_factory, tutor):
    tutor.load()  # converts the models once, before anything waits on a page
    with serving(TUTOR_HOME=str(tmp_path_factory.mktemp("served"))) as address:
        yield address


@pytest.fixture
def chat(browser, server):
    opened = ChatPage(browser, server)
    yield opened
    opened.page.context.close()
