"""What every answerer takes and gives."""

from collections.abc import Generator
from dataclasses import dataclass
from threading import Event as Flag
from typing import Protocol

from tutor.answering.evidence import Evidence, Piece
from tutor.records import Event
from tutor.retrieval.search import Search


@dataclass(frozen=True)
class Request:
    search: Search
    evidence: list[Evidence]
    stop: Flag


@dataclass(frozen=True)
class Draft:
    text: str
    answerer: str
    support: list[Piece]
    notice: str = ""
    written: tuple[tuple[str, bool], ...] = ()


class Answerer(Protocol):
    def answer(self, request: Request) -> Generator[Event, None, Draft]:
        """Yields what the learner may see meanwhile, and returns the answer."""
