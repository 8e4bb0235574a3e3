"""A real `tutor serve` process, and two ways to talk to it: as its page does, and through a browser."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpx

from tutor.errors import TutorError

_WATCH_FOR_REPLY = """() => {
  const count = () => document.querySelectorAll("#chat .reply").length, before = count();
  window.waited = new Promise(done => addEventListener("keydown", ({timeStamp: pressed}) => {
    const look = () => count() > before ? done(performance.now() - pressed) : requestAnimationFrame(look);
    look();
  }, {once: true, capture: true}));
}"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def server_process(environment: dict[str, str], **options: Any) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """Yields a running tutor and its address. The options are those of `Popen`."""
    port = free_port()
    command = [sys.executable, "-m", "tutor", "serve", "--no-browser", "--port", str(port)]
    variables = os.environ | environment
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=variables, **options) as process:
        try:
            if not process.stdout or str(port) not in process.stdout.readline():
                raise TutorError("The chat did not start.")
            yield process, f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@contextmanager
def serving(**environment: str) -> Iterator[str]:
    """Yields the address of a running tutor."""
    with server_process(environment) as (_, address):
        yield address


class ChatClient:
    """One learner, making the requests that the page makes."""

    def __init__(self, address: str) -> None:
        self._http = httpx.Client(base_url=address, timeout=300, trust_env=False)
        events = self._http.get("/config").json()["dependencies"]
        self._event_ids = {event["api_name"]: event["id"] for event in events}
        self.tab = uuid.uuid4().hex

    def ask(self, message: str) -> list[str]:
        """The HTML of each message in the chat, once the reply is whole."""
        self.send(message)
        [chat] = self._outputs()
        return [shown["content"][0]["text"] for shown in chat]

    def send(self, message: str) -> None:
        """Does not wait for the reply."""
        self._join_queue(self.call(message))

    def call(self, message: str) -> dict[str, Any]:
        return self._request("send", message, "quote")

    def trigger(self, event: str, *inputs: object) -> list[Any]:
        """Runs any handler of the page, by its name, and returns its last outputs."""
        self._join_queue(self._request(event, *inputs))
        return self._outputs()

    def _request(self, event: str, *inputs: object) -> dict[str, Any]:
        return {"data": list(inputs), "fn_index": self._event_ids[event], "session_hash": self.tab}

    def _join_queue(self, request: dict[str, Any]) -> None:
        self._http.post("/gradio_api/queue/join", json=request).raise_for_status()

    def _outputs(self) -> list[Any]:
        lines = self._http.get("/gradio_api/queue/data", params={"session_hash": self.tab}).text.split("\n")
        events = [json.loads(line.removeprefix("data:")) for line in lines if line.startswith("data:")]
        last = [event for event in events if event["msg"] != "close_stream"][-1]
        if not last.get("success"):
            raise TutorError(f"The chat gave no reply: {last.get('output') or last}")
        return last["output"]["data"]


def launch_chromium(playwright: Any) -> Any:
    """This computer's own browser if it has one, and otherwise Playwright's."""
    installed = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    path = next(filter(None, installed), None)
    return playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


def seconds_on_the_page(address: str, questions: list[str]) -> list[float]:
    """From pressing Enter to the reply being in the page, by the browser's clock. Empty without a browser."""
    try:
        from playwright.sync_api import Error, sync_playwright
    except ImportError:
        return []
    with sync_playwright() as playwright:
        try:
            page = launch_chromium(playwright).new_page()
        except Error:
            return []
        page.goto(address)
        seconds = []
        for question in questions:
            page.fill("#message textarea", question)
            time.sleep(0.5)  # a learner reads before asking again
            page.evaluate(_WATCH_FOR_REPLY)
            page.keyboard.press("Enter")
            seconds.append(page.evaluate("window.waited") / 1000)
        return seconds
