"""Starts the page on this computer only."""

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
from tutor.ui.chat import Progress

HOST = "127.0.0.1"
_PORTS = range(7860, 7880)
_ASSETS = Path(__file__).parent


def serve(settings: Settings, port: int | None, open_browser: bool, report: Report) -> None:
    """Runs until interrupted."""
    port = _free_port(port)
    progress = Progress()

    def report_to_both(status: str) -> None:
        progress(status)
        report(status)

    tutor = Tutor(settings, report_to_both)
    loading: Future[Any] = Future()
    Thread(target=_warm_up, args=(tutor, loading), daemon=True).start()
    with tempfile.TemporaryDirectory(prefix="tutor-uploads-") as uploads:
        os.environ["GRADIO_TEMP_DIR"] = uploads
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


def _launch(tutor: Tutor, progress: Progress, loading: Future[Any], port: int) -> None:
    switch_off_telemetry()
    import gradio as gr
    from starlette.middleware import Middleware

    from tutor.ui.guard import Guard
    from tutor.ui.page import build_page
    from tutor.ui.render import code_colours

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
        max_threads=80,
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
