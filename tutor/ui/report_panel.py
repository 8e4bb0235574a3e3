"""The tab that shows the latest quality report."""

from html import escape

import gradio as gr

from tutor.config import Settings
from tutor.evaluation.report import latest_page
from tutor.ui.messages import notice_html
from tutor.ui.shell import QUIET, Shell


def add_panel(shell: Shell) -> None:
    with gr.Tab("Report", id="report") as tab:
        view = gr.HTML(elem_id="report")
    tab.select(lambda: report_html(shell.tutor.settings), None, view, **QUIET)


def report_html(settings: Settings) -> str:
    """Read each time that the tab opens. The sandbox keeps a changed file from running anything."""
    hint = notice_html("Run “tutor eval” in a terminal to measure the tutor on this computer.")
    if not (path := latest_page(settings)):
        return hint
    page = escape(path.read_text(encoding="utf-8", errors="replace"))
    return f'{hint}<iframe title="Quality report" sandbox srcdoc="{page}"></iframe>'
