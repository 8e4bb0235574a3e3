"""The tab where learners add and remove their own books and notes, and choose one source to ask."""

from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from tutor.errors import TutorError
from tutor.ingest.readers.formats import KINDS
from tutor.library.adding import Outcome, add, summary
from tutor.library.documents import Document, built_in_documents
from tutor.library.finding import Candidate, find_files
from tutor.library.store import Library
from tutor.records import Status
from tutor.ui.messages import notice_html
from tutor.ui.render import folded
from tutor.ui.shell import QUIET, Shell

_ALL = "All sources"
_FEW = 8


def add_panel(shell: Shell) -> None:
    library = Library(shell.tutor.settings.home)

    def show(request: gr.Request) -> tuple[Any, ...]:
        try:
            added = library.documents()
        except TutorError as error:
            return notice_html(str(error), "problem"), gr.skip(), gr.skip()
        documents, conversation = [*built_in_documents(), *added], shell.chats.of(request).conversation
        names = [document.name for document in documents]
        if conversation.source not in names:
            conversation.source = ""
        return (
            _table(documents),
            gr.update(choices=[_ALL, *names], value=conversation.source or _ALL),
            gr.update(choices=[document.name for document in added], value=None),
        )

    def adding(find: Callable[[], list[Candidate]]) -> Iterator[str]:
        outcomes: list[Outcome] = []
        try:
            for event in add(library, find(), shell.tutor.models.embedder):
                if isinstance(event, Status):
                    yield notice_html(event.text, "status")
                else:
                    outcomes.append(event)
            yield _report(outcomes)
        except (TutorError, OSError) as error:
            yield _report(outcomes) + notice_html(str(error), "problem")

    def add_uploads(paths: list[str] | None) -> Iterator[str]:
        yield from adding(lambda: [Candidate(Path(path), is_upload=True) for path in paths or []])

    def add_path(typed: str | None) -> Iterator[str]:
        yield from adding(lambda: find_files([(typed or "").strip().strip("\"'")]))  # “Copy as path” adds quotes

    def remove_one(name: str | None) -> str:
        try:
            return "".join(f"<p>Removed {escape(document.name)}</p>" for document in library.remove([name or ""]))
        except TutorError as error:
            return notice_html(str(error) if name else "Choose the file to remove.", "problem")

    def choose(name: str | None, request: gr.Request) -> None:
        shell.chats.of(request).conversation.source = "" if name == _ALL else name or ""

    with gr.Tab("Sources", id="sources", elem_id="material") as tab:
        gr.HTML(f"<p>Add your own books and notes: {KINDS}. They are stored on this computer.</p>")
        with gr.Row(equal_height=True):
            path = gr.Textbox(
                elem_id="material-path",
                label="Path of a file or folder",
                show_label=False,
                container=False,
                placeholder="Path of a file or folder…",
                max_lines=1,
            )
            add_button = gr.Button("Add path", scale=0, min_width=110)
            upload = gr.UploadButton("Upload files", file_count="multiple", variant="primary", scale=0, min_width=130)
        result = gr.HTML(elem_id="material-result")
        with gr.Row():
            only = gr.Dropdown([_ALL], value=_ALL, label="Answer from", elem_id="material-only", interactive=True)
            with gr.Column(min_width=260):
                unwanted = gr.Dropdown([], label="File to remove", elem_id="material-remove", interactive=True)
                remove = gr.Button("Remove", size="sm")
        listed = gr.HTML(elem_id="material-list")

    views = [listed, only, unwanted]
    # PDFium must not be used by two threads at once.
    one_at_a_time = QUIET | {"concurrency_id": "adding", "concurrency_limit": 1}
    upload.upload(add_uploads, upload, result, trigger_mode="multiple", **one_at_a_time).then(
        show, None, views, **QUIET
    )
    gr.on([path.submit, add_button.click], add_path, path, result, **one_at_a_time).then(show, None, views, **QUIET)
    remove.click(remove_one, unwanted, result, **QUIET).then(show, None, views, **QUIET)
    only.input(choose, only, trigger_mode="always_last", **QUIET)
    tab.select(show, None, views, **QUIET)


def _report(outcomes: list[Outcome]) -> str:
    """Failures are always in view. The rest is folded if it is long."""
    failed = "".join(notice_html(str(outcome), "problem") for outcome in outcomes if outcome.status == "failed")
    others = [f"<p>{escape(str(outcome))}</p>" for outcome in outcomes if outcome.status != "failed"]
    return failed + (folded(summary(outcomes), "".join(others), "files") if len(others) > _FEW else "".join(others))


def _table(documents: list[Document]) -> str:
    rows = (f"<td>{escape(one.name)}</td><td>{one.size}</td><td>{escape(one.origin)}</td>" for one in documents)
    return f"<table><tr><th>Source</th><th>Size</th><th>From</th></tr><tr>{'</tr><tr>'.join(rows)}</tr></table>"
