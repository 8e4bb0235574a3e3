"""The layout of the page, and its wiring.

It uses neither `gr.State` nor `unload`. Either makes Gradio hold a connection open for each tab, and a browser allows
six to one address, so a sixth tab would freeze them all.
"""

import time
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import gradio as gr

from tutor.answering.overview import EXAMPLES
from tutor.config import MAX_MESSAGE_CHARACTERS
from tutor.conversation import Tutor
from tutor.ui import material_panel, report_panel, study_panel
from tutor.ui.messages import notice_html
from tutor.ui.shell import NAME_THE_BROWSER, QUIET, Chats, Shell
from tutor.ui.working import Progress

_WELCOME = (
    "<h2>Ask about your book</h2>"
    "<p>I answer from its supplement and capstone, show the passage, and say so where the book stops.</p>"
)
# A second listener would wait for the reply's end, and then wipe what the learner had typed meanwhile.
_EMPTY_THE_BOX = f"""(message, answerer) => {{
  const box = document.querySelector("#message textarea");
  if ([...message].length <= {MAX_MESSAGE_CHARACTERS}) box.value = "";
  box.dispatchEvent(new Event("input", {{ bubbles: true }}));
  return [message, answerer];
}}"""
_SWITCH_THEME = "() => { localStorage.dark = document.body.classList.toggle('dark'); }"


def build_page(tutor: Tutor, progress: Progress, loading: Future[Any]) -> gr.Blocks:
    chats = Chats(tutor, progress)

    def show_start() -> Iterator[str]:
        while not loading.done():
            yield notice_html(f"You can ask now. {progress.text or 'Starting'}", "status")
            time.sleep(0.3)
        yield notice_html(str(loading.exception() or ""), "problem")

    def send(message: str, answerer: str, request: gr.Request) -> Iterator[Any]:
        yield from chats.of(request).send(message or "", answerer)

    def send_choice(answerer: str, choice: gr.SelectData, request: gr.Request) -> Iterator[Any]:
        yield from send(choice.value["text"] if isinstance(choice.value, dict) else choice.value, answerer, request)

    def send_file(path: str, answerer: str, request: gr.Request) -> Iterator[Any]:
        yield from chats.of(request).send(f"check {Path(path).name}", answerer, (Path(path),))

    def restore(request: gr.Request) -> Any:
        return chats.of(request).messages or gr.skip()

    def start_again(request: gr.Request) -> list[Any]:
        chats.begin(request)
        return []

    with gr.Blocks(title="ML Book Tutor", analytics_enabled=False) as page:
        with gr.Row(elem_id="top"):
            gr.HTML("<h1>ML Book Tutor</h1>")
            new_chat = gr.Button("New chat", size="sm", scale=0, min_width=0)
            theme = gr.Button("Light / dark", size="sm", scale=0, min_width=0)
        start = gr.HTML(elem_id="start")
        with gr.Tabs(elem_id="tabs") as tabs:
            with gr.Tab("Chat", id="chat"):
                # Messages arrive as HTML that `render` has already made safe.
                chat = gr.Chatbot(
                    elem_id="chat",
                    label="Conversation",
                    show_label=False,
                    height="calc(100dvh - 215px)",
                    autoscroll=False,  # page.js scrolls, to a reply's start and not to its end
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
                with gr.Row(elem_id="extras"):
                    answerer = gr.Radio(
                        [("Book's words", "quote"), ("Model", "model")],
                        value=tutor.settings.answerer,
                        elem_id="answerer",
                        label="Answers in",
                        show_label=False,
                        container=False,
                    )
                    attach = gr.UploadButton("Check a file", file_types=[".py", ".ipynb", ".zip"], size="sm", scale=0)

            shell = Shell(tutor, chats, tabs, chat)
            for panel in (study_panel, material_panel, report_panel):
                panel.add_panel(shell)

        replying = QUIET | {"trigger_mode": "multiple", "concurrency_id": "chat"}
        gr.on([box.submit, submit.click], send, [box, answerer], chat, js=_EMPTY_THE_BOX, **replying)
        gr.on([chat.example_select, chat.option_select], send_choice, answerer, chat, **replying)
        attach.upload(send_file, [attach, answerer], chat, **replying)
        stop.click(chats.stop, concurrency_limit=None)
        gr.on([new_chat.click, chat.clear], start_again, None, chat, **QUIET)
        theme.click(None, js=_SWITCH_THEME)
        page.load(restore, None, chat, js=NAME_THE_BROWSER, **QUIET)
        page.load(show_start, None, start, **QUIET)
    return page.queue(api_open=False, default_concurrency_limit=None)  # `Chats` sets the limit
