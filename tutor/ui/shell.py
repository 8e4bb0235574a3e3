"""What the page hands to each of its panels: every browser tab's chat, and the parts that they share."""

from contextlib import suppress
from dataclasses import dataclass
from threading import BoundedSemaphore, Lock
from typing import Any

import gradio as gr

from tutor.conversation import Tutor
from tutor.errors import TutorError
from tutor.storage import fingerprint
from tutor.study.history import History
from tutor.ui.chat import Chat
from tutor.ui.working import Progress

REPLIES_AT_ONCE = 30
"""Further messages are turned away. In Gradio's own queue they would wait in silence, and so would Stop."""
REMEMBERED_TABS = 64
QUIET: dict[str, Any] = {"show_progress": "hidden"}
"""For a listener: Gradio draws no spinner over its outputs."""
_COOKIE = "tutor_browser"
NAME_THE_BROWSER = f"""() => {{
  const id = document.cookie.match(/\\b{_COOKIE}=([\\w-]+)/)?.[1] ?? localStorage.browser ?? crypto.randomUUID();
  localStorage.browser = id;
  document.cookie = `{_COOKIE}=${{id}}; max-age=34560000; samesite=strict; path=/`;
}}"""
"""A cookie comes with every event, even after a restart. Some browsers expire it early, so a copy is kept."""


class Chats:
    """Each open tab has a chat of its own. Its messages are stored under the random name of its browser."""

    def __init__(self, tutor: Tutor, progress: Progress) -> None:
        self._tutor, self._progress = tutor, progress
        self._open: dict[str, Chat] = {}
        self._opening, self._places = Lock(), BoundedSemaphore(REPLIES_AT_ONCE)

    def of(self, request: gr.Request) -> Chat:
        """Tabs do not say goodbye, so the longest idle are dropped. One that returns is read back from disk."""
        with self._opening:
            chat = self._open.pop(request.session_hash, None)
            chat = chat or Chat(self._tutor, self._progress, self.history(request), self._places)
            self._open[request.session_hash] = chat
            for tab, old in list(self._open.items())[:-REMEMBERED_TABS]:
                if not old.is_replying:
                    del self._open[tab]
            return chat

    def history(self, request: gr.Request) -> History:
        browser = dict(request.cookies).get(_COOKIE) or f"tab {request.session_hash}"
        return History(self._tutor.settings.home, fingerprint(browser))

    def begin(self, request: gr.Request) -> None:
        """Gives the tab a new conversation."""
        with suppress(TutorError):  # then nothing was restored either
            self.history(request).begin()
        self.close(request)

    def close_all(self) -> None:
        with self._opening:
            while self._open:
                self._open.popitem()[1].stop()

    def stop(self, request: gr.Request) -> None:
        self.of(request).stop()

    def close(self, request: gr.Request) -> None:
        with self._opening:
            if chat := self._open.pop(request.session_hash, None):
                chat.stop()


@dataclass(frozen=True)
class Shell:
    tutor: Tutor
    chats: Chats
    tabs: gr.Tabs
    """The chat's own tab has the id "chat"."""
    chatbot: gr.Chatbot
