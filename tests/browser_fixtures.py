"""A real `tutor serve` process and a real Chromium."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(**environment):
    """Yields the address of a running tutor."""
    port = free_port()
    command = [sys.executable, "-m", "tutor", "serve", "--no-browser", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            assert f"127.0.0.1:{port}" in process.stdout.readline()
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


class ChatPage:
    def __init__(self, browser, address, **options):
        self.page = browser.new_context(**options).new_page()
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
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    with sync_playwright() as playwright:
        if not path and not os.path.exists(playwright.chromium.executable_path) and not os.environ.get("CI"):  # noqa: PTH110
            pytest.skip("Install Chromium, or run `playwright install chromium`, for the browser tests.")
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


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
