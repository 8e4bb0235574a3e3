"""The layout of the page, and its wiring."""

import time
from collections.abc import Iterator
from concurrent.futures import Future
from typing import Any

import gradio as gr

from tutor.answering.contents import EXAMPLES
from tutor.conversation import Tutor
from tutor.ui.chat import Chat, Progress
from tutor.ui.messages import notice_html

_AT_ONCE = 32
_WAITING = 64
_WELCOME = (
    "<h2>Ask about your book</h2>"
    "<p>I answer from its supplement and capstone, show the passage, and say so where the book stops.</p>"
)
_SWITCH_THEME = "() => { localStorage.dark = document.body.classList.toggle('dark'); }"


class Tabs:
    """Each open tab has a chat of its own, which ends when the tab closes."""

    def __init__(self, tutor: Tutor, progress: Progress) -> None:
        self._tutor, self._progress = tutor, progress
        self._chats: dict[str, Chat] = {}

    def chat(self, request: gr.Request) -> Chat:
        return self._chats.setdefault(request.session_hash, Chat(self._tutor, self._progress))

    def stop(self, request: gr.Request) -> None:
        self.chat(request).stop()

    def close(self, request: gr.Request) -> None:
        if chat := self._chats.pop(request.session_hash, None):
            chat.stop()


def build_page(tutor: Tutor, progress: Progress, loading: Future[Any]) -> gr.Blocks:
    tabs = Tabs(tutor, progress)

    def show_start() -> Iterator[str]:
        while not loading.done():
            yield notice_html(progress.text or "Starting", "status")
            time.sleep(0.3)
        yield notice_html(str(loading.exception() or ""), "problem")

    def send(message: str, answerer: str, request: gr.Request) -> Iterator[Any]:
        yield from tabs.chat(request).send(message or "", answerer)

    def send_choice(answerer: str, choice: gr.SelectData, request: gr.Request) -> Iterator[Any]:
        yield from send(choice.value["text"] if isinstance(choice.value, dict) else choice.value, answerer, request)

    def start_again(request: gr.Request) -> list[Any]:
        tabs.close(request)
        return []

    with gr.Blocks(title="ML Book Tutor", fill_height=True, analytics_enabled=False) as page:
        with gr.Row(elem_id="top"):
            gr.HTML("<h1>ML Book Tutor</h1>")
            new_chat = gr.Button("New chat", size="sm", scale=0, min_width=0)
            theme = gr.Button("Light / dark", size="sm", scale=0, min_width=0)
        start = gr.HTML(elem_id="start")
        # Messages arrive as HTML that `render` has already made safe.
        chat = gr.Chatbot(
            elem_id="chat",
            label="Conversation",
            show_label=False,
            scale=1,
            render_markdown=False,
            sanitize_html=False,
            latex_delimiters=[],
            allow_tags=False,
            buttons=[],
            feedback_options=None,
            group_consecutive_messages=False,
            placeholder=_WELCOME,
            examples=[{"text": example} for example in EXAMPLES],
        )
        with gr.Row(elem_id="compose"):
            box = gr.Textbox(
                elem_id="message",
                label="Your message",
                show_label=False,
                container=False,
                placeholder="Ask about the book…",
                max_lines=8,
                autofocus=True,
            )
            submit = gr.Button("Send", variant="primary", scale=0, min_width=0)
            stop = gr.Button("Stop", scale=0, min_width=0)
        answerer = gr.Radio(
            [("The book's own words", "quote"), ("Model, verified", "model")],
            value=tutor.settings.answerer,
            elem_id="answerer",
            label="Answers in",
            show_label=False,
            container=False,
        )

        quiet: dict[str, Any] = {
            "show_progress": "hidden",
            "trigger_mode": "multiple",
            "concurrency_id": "chat",
        }
        gr.on([box.submit, submit.click], send, [box, answerer], chat, **quiet)
        gr.on([box.submit, submit.click], None, None, box, js="() => new Promise(r => setTimeout(() => r('')))")
        gr.on([chat.example_select, chat.option_select], send_choice, answerer, chat, **quiet)
        stop.click(tabs.stop, concurrency_limit=None)
        gr.on([new_chat.click, chat.clear], start_again, None, chat, show_progress="hidden")
        theme.click(None, js=_SWITCH_THEME)
        page.load(show_start, None, start, show_progress="hidden")
        page.unload(tabs.close)
    return page.queue(api_open=False, max_size=_WAITING, default_concurrency_limit=_AT_ONCE)
