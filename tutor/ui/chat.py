"""One browser tab's chat: turns the tutor's events into what the page shows."""

import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from tutor.config import MAX_MESSAGE_CHARACTERS
from tutor.conversation import Tutor
from tutor.errors import TutorError
from tutor.records import Event, Found, Reply, Source, Status, Text
from tutor.study.history import History, Said
from tutor.study.state import StudyReply, restored, snapshot
from tutor.ui.messages import learner_html, notice_html, reply_html, unfinished_html
from tutor.ui.render import to_html

Message = dict[str, Any]
_SHOWN_MESSAGES = 60
_SHOWN_CHARACTERS = 4_000
_BUTTON_CHARACTERS = 200
_QUIET_SECONDS = 0.25
_STOP_GRACE_SECONDS = 2


class Progress:
    """The latest word from a download or another slow step, for any tab to show."""

    def __init__(self) -> None:
        self.text, self.at = "", 0.0

    def __call__(self, status: str) -> None:
        self.text, self.at = status, time.monotonic()


class _Work(threading.Thread):
    """Makes one reply."""

    def __init__(self, work: Callable[[], None], stop: threading.Event) -> None:
        super().__init__(target=work, daemon=True)
        self.stop = stop


def stop_every_reply() -> None:
    """Gives each a moment to end its run and remove its files."""
    working = [thread for thread in threading.enumerate() if isinstance(thread, _Work) and thread.is_alive()]
    deadline = time.monotonic() + _STOP_GRACE_SECONDS
    for work in working:
        work.stop.set()
    for work in working:
        work.join(deadline - time.monotonic())


class Chat:
    """Carries on the conversation that its browser had open last."""

    def __init__(self, tutor: Tutor, progress: Progress, history: History, places: threading.Semaphore) -> None:
        self._tutor, self._progress, self._history, self._places = tutor, progress, history, places
        try:
            self.id, state, said = history.latest(_SHOWN_MESSAGES)
        except TutorError:  # each reply will say that it cannot be kept, and why
            self.id, state, said = uuid.uuid4().hex, {}, []
        self.conversation = restored(state)
        # The page redraws what it is sent, so a long chat would otherwise slow every answer.
        self._said = deque(said, maxlen=_SHOWN_MESSAGES)
        self._turn = threading.Lock()

    @property
    def messages(self) -> list[Message]:
        return [
            {"role": said.role, "content": said.html, "options": [_button(option) for option in said.options]}
            for said in list(self._said)
        ]

    @property
    def is_replying(self) -> bool:
        return self._turn.locked()

    def stop(self) -> None:
        self.conversation.stop.set()

    def send(self, message: str, answerer: str, attachments: tuple[Path, ...] = ()) -> Iterator[list[Message]]:
        """Yields the whole chat each time that it changes. A new message ends the reply before it."""
        self.stop()
        with self._turn:
            message = message.encode(errors="replace").decode()
            asked = Said("user", message[:MAX_MESSAGE_CHARACTERS], learner_html(_start_of(message, _SHOWN_CHARACTERS)))
            self._said.extend([asked] * bool(message.strip()) + [Said("assistant", "", "")])
            is_kept, has_place = not message.strip(), self._places.acquire(blocking=False)
            events = self._events(message, answerer, attachments)
            replies = self._contents(events) if has_place else [(_turned_away(message, attachments), True)]
            try:
                for reply, is_last in replies:
                    self._said[-1] = reply
                    if is_last and not is_kept:  # before the learner sees it, so that nothing seen can be lost
                        is_kept = True
                        self._keep(asked)
                    yield self.messages
            finally:
                self.stop()
                if has_place:
                    self._places.release()
                if not is_kept:
                    self._said[-1] = Said("assistant", "Stopped.", notice_html("Stopped."))
                    self._keep(asked)

    def _keep(self, asked: Said) -> None:
        reply = self._said[-1]
        try:
            self._history.append(self.id, [asked, reply], snapshot(self.conversation))
        except TutorError as error:
            self._said[-1] = replace(reply, html=reply.html + notice_html(f"This reply was not saved. {error}"))

    def _contents(self, events: Iterator[Event | TutorError]) -> Iterator[tuple[Said, bool]]:
        """The reply as it grows, and whether it is finished."""
        text, status = "", "Looking in the book"
        found: tuple[Source, ...] = ()
        for event in events:
            match event:
                case TutorError():
                    yield Said("assistant", str(event), notice_html(str(event), "problem")), True
                    return
                case Reply():
                    html = reply_html(event, self._tutor.searcher.index.passages)
                    if isinstance(event, StudyReply) and event.question:
                        html += f'<div class="question">{to_html(event.question)}</div>'
                    yield Said("assistant", event.markdown, html, event.suggestions), True
                    return
                case Found():
                    found = event.sources
                    continue  # a quoted answer follows at once, and a model's announces itself
                case Text():
                    text += event.markdown
                case Status():
                    status = event.text
            yield Said("assistant", text, unfinished_html(text, found, status)), False
        yield Said("assistant", text, unfinished_html(text, found, "") + notice_html("Stopped.")), True

    def _events(self, message: str, answerer: str, attachments: tuple[Path, ...]) -> Iterator[Event | TutorError]:
        """The work runs in a thread of its own, so that progress and Stop get through while it blocks."""
        events: SimpleQueue[Event | TutorError] = SimpleQueue()
        stop = self.conversation.restart()

        def work() -> None:
            try:
                for event in self._tutor.reply(message, self.conversation, answerer, attachments):
                    events.put(event)
            except TutorError as error:
                events.put(error)
            except Exception as error:
                logging.getLogger(__name__).exception("A reply failed")
                events.put(TutorError(f"The tutor itself failed ({type(error).__name__}). The terminal has details."))

        _Work(work, stop).start()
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


def _start_of(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[:characters] + " …"


def _button(message: str) -> dict[str, str]:
    return {"value": message, "label": _start_of(message, _BUTTON_CHARACTERS)}


def _turned_away(message: str, attachments: tuple[Path, ...]) -> Said:
    again = "attach your file again" if attachments else "click your message below to send it again"
    text = f"The queue is full: I am working on other messages. In a moment, {again}."
    return Said("assistant", text, notice_html(text, "problem"), () if attachments else (message,))
