"""Many learners at once, closed tabs, interruptions and other pages, all on loopback."""

import os
import signal
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import psutil
import pytest
from browser_fixtures import ChatPage
from model_hub import model_hub
from playwright.sync_api import expect

from tutor.evaluation.speed.served import ChatClient, server_process
from tutor.ui.shell import REMEMBERED_TABS, REPLIES_AT_ONCE

pytestmark = pytest.mark.skipif(os.name != "posix", reason="These tests send signals to process groups.")
TOPICS = ["KV cache", "LoRA", "ElasticNet", "the Feynman test"]
ENDLESS_RUN = "run B with 100000000 epochs"
CALL_AND_UPLOAD = """async ([tutor, call]) => {
  const form = new FormData(), body = JSON.stringify(call), method = "POST", mode = "no-cors";
  form.append("files", new Blob(["hello"]), "planted.txt");
  const json = {"Content-Type": "application/json"}, join = `${tutor}/gradio_api/queue/join`;
  const tries = await Promise.allSettled([
    fetch(`${tutor}/config`),
    fetch(join, {method, body, headers: json}),
    fetch(join, {method, mode, body: new Blob([body])}),
    fetch(`${tutor}/gradio_api/upload`, {method, mode, body: form}),
  ]);
  return tries.map(tried => Boolean(tried.value?.ok));
}"""


class Served:
    def __init__(self, process, address, folder):
        self.process, self.address, self.folder = process, address, folder

    def children(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def end(self, number):
        """Ctrl-C reaches the whole group, and SIGTERM only the tutor. Returns what it printed."""
        children = self.children()
        assert children
        (os.killpg if number == signal.SIGINT else os.kill)(self.process.pid, number)
        assert self.process.wait(30) == 130
        until(lambda: not any(map(is_running, children)), seconds=5)
        printed = self.process.stderr.read()
        assert "Traceback" not in printed
        assert "Could not" not in printed
        assert not list(self.folder.glob("tutor-*"))
        return printed


@contextmanager
def served(folder, **variables):
    variables |= {"TUTOR_HOME": str(folder / "home"), "TMPDIR": str(folder)}
    hears_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits deafness to it
    options = {"stderr": subprocess.PIPE, "start_new_session": True, "preexec_fn": hears_ctrl_c}
    with server_process(variables, **options) as (process, address):
        yield Served(process, address, folder)


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def start_a_run(browser, address):
    chat = ChatPage(browser, address)
    chat.send(ENDLESS_RUN)
    chat.page.get_by_text("0 0.9906").wait_for()
    return chat


@pytest.fixture(scope="module")
def busy(tmp_path_factory, tutor):
    tutor.load()
    with served(tmp_path_factory.mktemp("busy")) as running:
        yield running


def test_twenty_learners_get_their_own_answers_during_a_run_and_closing_its_tab_ends_it(busy, browser):
    runner = start_a_run(browser, busy.address)
    questions = [f"explain {TOPICS[number % len(TOPICS)]}" + "?" * number for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        chats = list(pool.map(ChatClient.ask, [ChatClient(busy.address) for _ in questions], questions))
    for question, (asked, answered) in zip(questions, chats, strict=True):
        assert f">{question}<" in asked
        assert f"Searched for: {question}<" in answered
    expect(runner.page.locator(".learner")).to_have_text([ENDLESS_RUN])
    assert busy.children()
    runner.page.context.close()
    until(lambda: not busy.children(), seconds=30)


def test_seven_tabs_of_one_browser_all_work_and_closing_one_ends_its_silent_run(busy, browser):
    first = ChatPage(browser, busy.address)
    for _ in range(6):
        last = ChatPage(browser, busy.address, context=first.page.context)
    last.send("run this:\nimport time\ntime.sleep(1000)")
    until(busy.children)
    expect(first.ask("show me Step 9")).to_contain_text("Feynman")
    assert busy.children()
    last.page.close()
    until(lambda: not busy.children(), seconds=20)
    first.page.context.close()


def test_tabs_that_never_say_goodbye_do_not_grow_memory(busy):
    client, process = ChatClient(busy.address), psutil.Process(busy.process.pid)

    def memory_after(tabs):
        for _ in range(tabs):
            client.tab = uuid.uuid4().hex
            client.ask("show me Step 8")
        return process.memory_info().rss

    full = memory_after(REMEMBERED_TABS)
    assert memory_after(150) - full < 8e6


def test_a_page_on_another_port_can_neither_call_nor_upload(busy, browser, tmp_path):
    client = ChatClient(busy.address)
    arguments = [busy.address, client.call("show me Step 1")]
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        Thread(target=other.serve_forever, args=(0.05,), daemon=True).start()
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{other.server_port}")
        other.shutdown()
    assert page.evaluate(CALL_AND_UPLOAD, arguments) == [False] * 4
    assert not list(busy.folder.rglob("planted.txt"))
    assert len(client.ask("show me Step 2")) == 2  # nothing came before it in that chat

    page.goto(f"{busy.address}/config")  # the same script works from the tutor's own address
    assert page.evaluate(CALL_AND_UPLOAD, arguments)[:2] == [True, True]
    assert list(busy.folder.rglob("planted.txt"))
    page.close()


def test_ctrl_c_during_a_run_leaves_nothing(tmp_path, tutor):
    tutor.load()
    with served(tmp_path) as running:
        ChatClient(running.address).send(ENDLESS_RUN)
        until(lambda: list(tmp_path.glob("tutor-run-*/.*")) and len(running.children()) > 1)
        running.end(signal.SIGINT)


def test_sigterm_during_the_first_conversion_leaves_nothing(tmp_path, tutor):
    tutor.load()
    with served(tmp_path, TUTOR_CACHE=str(tmp_path / "cache")) as running:
        until(running.children)
        assert "Preparing" in running.end(signal.SIGTERM)


def test_while_the_first_download_shows_its_progress_a_full_queue_says_so_and_ctrl_c_ends_all(tmp_path, browser):
    with model_hub(tmp_path) as hub, served(tmp_path, **hub.variables) as running:
        chat = ChatPage(browser, running.address)
        expect(chat.page.locator("#start")).to_contain_text("10 of 24 MB", timeout=60_000)

        crowd = ChatClient(running.address)
        for number in range(REPLIES_AT_ONCE):  # each waits for the download
            crowd.tab = f"tab{number}"
            crowd.send("explain LoRA")
        message = "explain KV cache " * 20 + "please"
        expect(chat.ask(message)).to_contain_text("The queue is full")
        chat.page.get_by_role("button", name="explain KV cache").click()
        expect(chat.page.locator(".learner")).to_have_text([message] * 2, timeout=60_000)
        assert "10 of 24 MB" in running.end(signal.SIGINT)
        chat.page.context.close()
