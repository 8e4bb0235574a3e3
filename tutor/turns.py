"""One message on its way through the tutor, and the skills that may take it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event as Flag
from typing import Any

from tutor.config import Settings
from tutor.models.loader import Models
from tutor.records import Event, Reply
from tutor.retrieval.query import Topic
from tutor.retrieval.search import Searcher


@dataclass
class Conversation:
    """What one learner's chat remembers. It does not grow with the number of messages."""

    topic: Topic | None = None
    last_reply: Reply | None = None
    source: str = ""
    """If set, questions are answered from this document alone."""
    interactive: bool = False
    """A learner is chatting. Otherwise, as in a batch or an evaluation, nothing is run or recorded."""
    memory: dict[str, Any] = field(default_factory=dict)
    """Each skill's own state, under a name of its choice."""
    stop: Flag = field(default_factory=Flag)
    """Set it, from any thread, to end the reply being made."""

    def restart(self) -> Flag:
        """Call before the next message once `stop` has been set. Work that is winding down keeps the old flag."""
        self.stop = Flag()
        return self.stop


@dataclass(frozen=True)
class Turn:
    message: str
    attachments: tuple[Path, ...]
    conversation: Conversation
    stop: Flag
    settings: Settings
    models: Models
    searcher: Callable[[], Searcher]


class Skill:
    """Something the tutor does besides answering questions."""

    abilities: tuple[str, ...] = ()
    """Lines for the reply to "help"."""

    def respond(self, turn: Turn) -> Iterator[Event] | None:
        """Events ending with a `Reply`, or None if the message is not for this skill."""
        return None

    def amend(self, turn: Turn, reply: Reply) -> Reply:
        """Sees every reply before the learner does, and may add to it."""
        return reply
