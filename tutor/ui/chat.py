"""One browser tab's chat: turns the tutor's events into what the page shows."""

import threading
import uuid
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from tutor.config import MAX_MESSAGE_CHARACTERS
from tutor.conversation import Tutor
from tutor.errors import TutorError
from tutor.records import Event, Found, Reply, Source, Status, Text
from tutor.study.history import History, Said
from tutor.study.state import StudyReply, restored, snapshot
from tutor.ui.messages import learner_html, notice_html, reply_html, unfinished_html
from tutor.ui.working import Progress, Work, load_meanwhile

Message = dict[str, Any]
_SHOWN_MESSAGES = 60
_SHOWN_CHARACTERS = 4_000
_BUTTON_CHARACTERS = 200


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
            needs_keeping = bool(message.strip())
            if needs_keeping:
                self._said.append(asked)
            self._said.append(Said("assistant", "", ""))
            try:
                for reply, is_finished in self._replies(message, answerer, attachments):
                    self._said[-1] = reply
                    if is_finished and needs_keeping:  # before the learner sees it, so that nothing seen can be lost
                        needs_keeping = False
                        self._keep(asked)
                    yield self.messages
            finally:  # also when the tab closes
                self.stop()
                if needs_keeping:
                    self._said[-1] = Said("assistant", "Stopped.", notice_html("Stopped."))
                    self._keep(asked)

    def _replies(self, message: str, answerer: str, attachments: tuple[Path, ...]) -> Iterator[tuple[Said, bool]]:
        if not self._places.acquire(blocking=False):
            yield _turned_away(message, attachments), True
            return
        try:
            stop = self.conversation.restart()
            work = Work(self._tutor.reply(message, self.conversation, answerer, attachments), stop)
            yield from self._growing(work.events(self._progress))
        finally:
            self._places.release()

    def _keep(self, asked: Said) -> None:
        reply = self._said[-1]
        try:
            self._history.append(self.id, [asked, reply], snapshot(self.conversation))
        except TutorError as error:
            self._said[-1] = replace(reply, html=reply.html + notice_html(f"This reply was not saved. {error}"))

    def _growing(self, events: Iterator[Event | TutorError]) -> Iterator[tuple[Said, bool]]:
        """The reply as it grows, and whether it is finished."""
        text, status = "", "Looking in the book"
        found: tuple[Source, ...] = ()
        for event in events:
            match event:
                case TutorError():
                    yield Said("assistant", str(event), notice_html(str(event), "problem")), True
                    return
                case Reply():
                    if isinstance(event, StudyReply) and event.question:
                        load_meanwhile(self._tutor.models.entailer)  # to grade the answer
                    html = reply_html(event, self._tutor.searcher.index.passages)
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


def _start_of(text: str, characters: int) -> str:
    return text if len(text) <= characters else text[:characters] + " …"


def _button(message: str) -> dict[str, str]:
    return {"value": message, "label": _start_of(message, _BUTTON_CHARACTERS)}


def _turned_away(message: str, attachments: tuple[Path, ...]) -> Said:
    again = "attach your file again" if attachments else "click your message below to send it again"
    text = f"The queue is full: I am working on other messages. In a moment, {again}."
    return Said("assistant", text, notice_html(text, "problem"), () if attachments else (message,))
