"""Starts the page on this computer only."""

import logging
import os
import socket
import tempfile
import webbrowser
from concurrent.futures import Future
from pathlib import Path
from threading import Event, Thread
from typing import Any

from tutor.config import Settings, switch_off_telemetry
from tutor.conversation import Tutor
from tutor.errors import TutorError
from tutor.records import Report
from tutor.ui.working import Progress, stop_every_reply

HOST = "127.0.0.1"
_PORTS = range(7860, 7880)
_ASSETS = Path(__file__).parent
_INTERRUPTED = 130
# Gradio would keep a record of the last 10,000 events, and summarise them all with pandas after each one.
_NO_EVENT_RECORDS = {"GRADIO_ANALYTICS_MAX_EVENTS": "1", "GRADIO_ANALYTICS_CACHE_FREQUENCY": str(10**12)}


def serve(settings: Settings, port: int | None, open_browser: bool, report: Report) -> None:
    """Runs until interrupted, and then ends the process."""
    try:
        _serve(settings, _free_port(port), open_browser, report)
    except KeyboardInterrupt:
        try:
            stop_every_reply()
        finally:
            os._exit(_INTERRUPTED)  # an orderly exit would pull Python from under the threads that are inside a model


def _serve(settings: Settings, port: int, open_browser: bool, report: Report) -> None:
    progress = Progress()

    def report_to_both(status: str) -> None:
        progress(status)
        report(status)

    tutor = Tutor(settings, report_to_both)
    loading: Future[Any] = Future()
    Thread(target=_warm_up, args=(tutor, loading), daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="tutor-uploads-") as uploads:
        os.environ.update(_NO_EVENT_RECORDS, GRADIO_TEMP_DIR=uploads)
        _launch(tutor, progress, loading, port)
        address = f"http://{HOST}:{port}"
        print(f"The tutor is at {address} (Ctrl-C ends it)", flush=True)
        if open_browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while not Event().wait(1):  # an endless wait cannot be interrupted on Windows
            pass


def _warm_up(tutor: Tutor, loading: Future[Any]) -> None:
    try:
        tutor.ask("what is this book about, in a nutshel?", answerer="quote")  # the typo loads the dictionary
        if tutor.settings.answerer == "model":
            tutor.models.writer()
        loading.set_result(None)
    except (TutorError, OSError) as error:
        tutor.models.report(str(error))
        loading.set_exception(error)
    except Exception as error:  # or the page would say "Starting" for ever
        logging.getLogger(__name__).exception("The start failed")
        loading.set_exception(error)


def _launch(tutor: Tutor, progress: Progress, loading: Future[Any], port: int) -> None:
    switch_off_telemetry()
    import gradio as gr
    from starlette.middleware import Middleware

    from tutor.ui.guard import Guard
    from tutor.ui.page import build_page
    from tutor.ui.render import code_colours
    from tutor.ui.shell import REMEMBERED_TABS, REPLIES_AT_ONCE

    build_page(tutor, progress, loading).launch(
        server_name=HOST,
        server_port=port,
        share=False,
        quiet=True,
        prevent_thread_lock=True,
        ssr_mode=False,
        mcp_server=False,
        run_history=False,
        enable_monitoring=False,
        footer_links=[],
        max_file_size="200mb",
        max_threads=4 * REPLIES_AT_ONCE,  # so that Stop and the other tabs never wait for a thread
        state_session_capacity=REMEMBERED_TABS,  # Gradio keeps a copy of each tab's chat, even once it is closed
        app_kwargs={"middleware": [Middleware(Guard)]},
        theme=gr.themes.Default(primary_hue="indigo", neutral_hue="slate", font=["system-ui", "sans-serif"]),
        css="".join(path.read_text(encoding="utf-8") for path in sorted(_ASSETS.glob("*.css"))) + code_colours(),
        js=(_ASSETS / "page.js").read_text(encoding="utf-8"),
    )


def _free_port(wanted: int | None) -> int:
    for port in [wanted] if wanted else _PORTS:
        try:
            with socket.create_server((HOST, port)):
                return port
        except OSError as error:
            cause = os.strerror(error.errno or 0).lower()
    raise TutorError(f"Cannot listen on port {port}: {cause}. Choose another with --port.")
