"""One browser tab's chat: turns the tutor's events into what the page shows."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import Any

from tutor.conversation import Conversation, Tutor
from tutor.errors import TutorError
from tutor.records import Event, Found, Reply, Source, Status, Text
from tutor.ui.messages import learner_html, notice_html, reply_html, unfinished_html

Message = dict[str, Any]
_SHOWN_MESSAGES = 60
_SHOWN_CHARACTERS = 4_000
_QUIET_SECONDS = 0.25
_STOP_GRACE_SECONDS = 2


class Progress:
    """The latest word from a download or another slow step, for any tab to show."""

    def __init__(self) -> None:
        self.text, self.at = "", 0.0

    def __call__(self, status: str) -> None:
        self.text, self.at = status, time.monotonic()


class Chat:
    def __init__(self, tutor: Tutor, progress: Progress) -> None:
        self._tutor, self._progress = tutor, progress
        self.conversation = Conversation()
        # The page redraws what it is sent, so a long chat would otherwise slow every answer.
        self._messages: deque[Message] = deque(maxlen=_SHOWN_MESSAGES)
        self._turn = Lock()

    def stop(self) -> None:
        self.conversation.stop.set()

    def send(self, message: str, answerer: str) -> Iterator[list[Message]]:
        """Yields the whole chat each time that it changes. A new message ends the reply before it."""
        self.stop()
        with self._turn:
            shown = message if len(message) <= _SHOWN_CHARACTERS else message[:_SHOWN_CHARACTERS] + " …"
            if message.strip():
                self._messages.append({"role": "user", "content": learner_html(shown)})
            self._messages.append({})
            try:
                for content in self._contents(message, answerer):
                    self._messages[-1] = {"role": "assistant", **content}
                    yield list(self._messages)
            finally:
                self.stop()

    def _contents(self, message: str, answerer: str) -> Iterator[Message]:
        text, status = "", "Looking in the book"
        found: tuple[Source, ...] = ()
        for event in self._events(message, answerer):
            match event:
                case TutorError():
                    yield {"content": notice_html(str(event), "problem")}
                    return
                case Reply():
                    options = [{"value": suggestion} for suggestion in event.suggestions]
                    yield {
                        "content": reply_html(event, self._tutor.searcher.index.passages),
                        "options": options,
                    }
                    return
                case Found():
                    found = event.sources
                    continue  # a quoted answer follows at once, and a model's announces itself
                case Text():
                    text += event.markdown
                case Status():
                    status = event.text
            yield {"content": unfinished_html(text, found, status)}
        yield {"content": unfinished_html(text, found, "") + notice_html("Stopped.")}

    def _events(self, message: str, answerer: str) -> Iterator[Event | TutorError]:
        """The work runs in a thread of its own, so that progress and Stop get through while it blocks."""
        events: SimpleQueue[Event | TutorError] = SimpleQueue()
        stop = self.conversation.restart()

        def work() -> None:
            try:
                for event in self._tutor.reply(message, self.conversation, answerer):
                    events.put(event)
            except TutorError as error:
                events.put(error)
            except Exception as error:
                logging.getLogger(__name__).exception("A reply failed")
                events.put(TutorError(f"The tutor itself failed ({type(error).__name__}). The terminal has details."))

        Thread(target=work, daemon=True).start()
        heard, grace, silent = time.monotonic(), _STOP_GRACE_SECONDS / _QUIET_SECONDS, True
        while grace > 0:
            try:
                yield events.get(timeout=_QUIET_SECONDS)
            except Empty:
                grace -= stop.is_set()
                if self._progress.at > heard:
                    heard = self._progress.at
                    yield Status(self._progress.text)
                elif silent:
                    yield Status("Working")
            silent = False
