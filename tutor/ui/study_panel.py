"""The Study tab: progress, the looked-up log, past conversations, export and erase."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import gradio as gr

from tutor.errors import TutorError
from tutor.ingest.blocks import fenced
from tutor.study import lookups
from tutor.study.database import erase
from tutor.study.deck import live_standings
from tutor.study.history import export
from tutor.study.progress import Overview, overview
from tutor.ui.messages import download_html, notice_html
from tutor.ui.render import to_html
from tutor.ui.shell import QUIET, Shell


def add_panel(shell: Shell) -> None:
    with gr.Tab("Study", id="study", elem_id="study") as tab:
        _progress(shell, tab)
        _log(shell, tab)
        _conversations(shell, tab)
        _export_and_erase(shell)


def _progress(shell: Shell, tab: gr.Tab) -> None:
    home = shell.tutor.settings.home

    def show() -> str:
        try:
            return _progress_html(overview(live_standings(home, shell.tutor.load)))
        except TutorError as error:
            return notice_html(str(error), "problem")

    def quiz(request: gr.Request) -> Iterator[Any]:
        with _told():
            message = overview(live_standings(home, shell.tutor.load)).request
        for messages in shell.chats.of(request).send(message, "quote"):
            yield gr.Tabs(selected="chat"), messages

    gr.Button("Quiz me on what is next", variant="primary").click(quiz, None, [shell.tabs, shell.chatbot], **QUIET)
    view = gr.HTML(elem_id="progress")
    tab.select(show, None, view, **QUIET)
    tab.select(lambda: gr.Tabs(selected="study"), None, shell.tabs, **QUIET)  # or only the first jump back would work


def _log(shell: Shell, tab: gr.Tab) -> None:
    home = shell.tutor.settings.home

    def show() -> tuple[str, str, str]:
        with _told():
            entries = "\n".join(lookups.entries(home))
            sections = lookups.readme_sections(home, live_standings(home, shell.tutor.load))
        for_readme = to_html(fenced(sections, "markdown")) + download_html("for-readme.md", sections.encode())
        return entries, entries, for_readme

    def save(typed: str | None, loaded: str | None) -> tuple[str, str, str]:
        """Only what the learner changed is applied, so an entry added elsewhere meanwhile survives."""
        lines, before = (typed or "").splitlines(), (loaded or "").splitlines()
        with _told():
            lookups.edit(home, add=[line for line in lines if line not in before], remove=set(before) - set(lines))
        return show()

    with gr.Accordion("Looked-up log and weak spots", open=False):
        box = gr.Textbox(label="Looked-up log", info="One entry a line.", lines=4, elem_id="log", interactive=True)
        loaded = gr.Textbox(visible=False)
        button, readme = gr.Button("Save the log", size="sm"), gr.HTML(elem_id="readme")
    button.click(save, [box, loaded], [box, loaded, readme], **QUIET)
    tab.select(show, None, [box, loaded, readme], **QUIET)


def _conversations(shell: Shell, tab: gr.Tab) -> None:
    chats = shell.chats

    def show(request: gr.Request) -> Any:
        with _told():
            return gr.update(choices=chats.history(request).titles(), value=None)

    def reopen(chat: str | None, request: gr.Request) -> tuple[Any, Any]:
        with _told():
            chats.history(request).reopen(_chosen(chat))
        chats.close(request)
        return gr.Tabs(selected="chat"), chats.of(request).messages

    def delete(chat: str | None, request: gr.Request) -> tuple[Any, Any]:
        with _told():
            chats.history(request).delete(_chosen(chat))
        if chats.of(request).id == chat:
            chats.begin(request)
        return show(request), chats.of(request).messages

    with gr.Accordion("Past conversations", open=False):
        past = gr.Dropdown([], label="From this browser", elem_id="past", interactive=True)
        with gr.Row():
            gr.Button("Open", size="sm").click(reopen, past, [shell.tabs, shell.chatbot], **QUIET)
            gr.Button("Delete", size="sm").click(delete, past, [past, shell.chatbot], **QUIET)
    tab.select(show, None, past, **QUIET)


def _export_and_erase(shell: Shell) -> None:
    home = shell.tutor.settings.home

    def download(request: gr.Request) -> str:
        with _told():
            return download_html("study.json", export(home, shell.chats.history(request).browser).encode())

    def erase_all(is_sure: bool) -> None:
        if not is_sure:
            raise gr.Error("Tick the box first. Nothing was erased.", print_exception=False)
        shell.chats.close_all()
        with _told():
            erase(home)

    with gr.Accordion("Export or erase", open=False):
        button, link = gr.Button("Export progress, log and this browser's conversations", size="sm"), gr.HTML()
        sure = gr.Checkbox(label="I want to erase my progress, my log and every browser's conversations for good")
        erasing = gr.Button("Erase everything", variant="stop", size="sm").click(erase_all, sure, **QUIET)
    button.click(download, None, link, **QUIET)
    erasing.success(None, js="() => location.reload()")


def _progress_html(seen: Overview) -> str:
    chips = "".join(
        f'<li class="{row.status}"><span>{escape(row.section)}</span><b>{row.status}</b>'
        f"<small>{escape(row.counts)}</small></li>"
        for row in seen.sections
    )
    return f"<p><b>Next:</b> {escape(seen.advice)}</p><ul>{chips}</ul>"


def _chosen(chat: str | None) -> str:
    if not chat:
        raise TutorError("Choose a conversation first.")
    return chat


@contextmanager
def _told() -> Iterator[None]:
    """Shows the learner what went wrong."""
    try:
        yield
    except TutorError as error:
        raise gr.Error(escape(str(error)), print_exception=False) from error
