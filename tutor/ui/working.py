"""Makes a reply in a thread of its own, so that progress, Stop and a closed tab are noticed while the work blocks."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue

from tutor.errors import TutorError
from tutor.records import Event, Status

_QUIET_SECONDS = 0.25
_STOP_GRACE_SECONDS = 2
# Gradio finds that a tab has closed only when it has something to send there.
_SIGN_OF_LIFE_SECONDS = 1


class Progress:
    """The latest word from a download or another slow step, for any tab to show."""

    def __init__(self) -> None:
        self.text, self.at = "", 0.0

    def __call__(self, status: str) -> None:
        self.text, self.at = status, time.monotonic()


class Work(threading.Thread):
    def __init__(self, events: Iterator[Event], stop: threading.Event) -> None:
        super().__init__(daemon=True)
        self.stop, self._events = stop, events
        self._made: SimpleQueue[Event | TutorError] = SimpleQueue()

    def run(self) -> None:
        try:
            for event in self._events:
                self._made.put(event)
        except TutorError as error:
            self._made.put(error)
        except Exception as error:
            logging.getLogger(__name__).exception("A reply failed")
            self._made.put(TutorError(f"The tutor itself failed ({type(error).__name__}). The terminal has details."))

    def events(self, progress: Progress) -> Iterator[Event | TutorError]:
        """Starts the work. In a silence, the status is said again. It ends only if stopped work does not answer."""
        heard = time.monotonic()
        self.start()
        status, due, grace = Status("Working"), heard, float(_STOP_GRACE_SECONDS)
        while grace > 0:
            try:
                event = self._made.get(timeout=_QUIET_SECONDS)
            except Empty:
                if self.stop.is_set():
                    grace -= _QUIET_SECONDS
                if progress.at > heard:
                    heard, event = progress.at, Status(progress.text)
                elif time.monotonic() >= due:
                    event = status
                else:
                    continue
            if isinstance(event, Status):
                status = event
            due = time.monotonic() + _SIGN_OF_LIFE_SECONDS
            yield event


def load_meanwhile(load: Callable[[], object]) -> None:
    """While the learner reads and types. A failure is left for the reply that needs the model to meet and explain."""

    def quietly() -> None:
        with suppress(TutorError, OSError):
            load()

    threading.Thread(target=quietly, daemon=True).start()


def stop_every_reply() -> None:
    """Gives each a moment to end its run and remove its files."""
    working = [thread for thread in threading.enumerate() if isinstance(thread, Work) and thread.is_alive()]
    deadline = time.monotonic() + _STOP_GRACE_SECONDS
    for work in working:
        work.stop.set()
    for work in working:
        work.join(deadline - time.monotonic())
