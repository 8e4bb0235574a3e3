"""The plain records that the stages hand to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Report = Callable[[str], None]
"""Told what a slow step is doing."""

STAGES = {
    "bm25": "BM25",
    "vectors": "Vectors",
    "cards": "Cards",
    "rrf": "RRF",
    "cross_encoder": "Cross-encoder",
    "final": "Final",
}
"""The stages of a search, in order, with the names that learners see."""


def silent(status: str) -> None:
    """The `Report` for callers that show no progress."""


@dataclass(frozen=True)
class Passage:
    document: str
    headings: tuple[str, ...]
    text: str
    page: int | None = None
    holds_solution: bool = False
    """Its listing solves the capstone, so it stays folded until the learner asks."""

    @property
    def section(self) -> str:
        return " > ".join(self.headings)

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else self.document

    @property
    def searchable(self) -> str:
        return f"{self.section}\n{self.text}"

    @property
    def citation(self) -> str:
        page = f", p. {self.page}" if self.page else ""
        return " › ".join([self.document, *self.headings]) + page


@dataclass(frozen=True)
class Card:
    """A study card: a question, other ways to ask it, and the book's sentences that answer it."""

    id: str
    kind: str
    section: str
    question: str
    asks: list[str]
    answer: str
    points: list[str]
    mistake: str
    support: list[str]


@dataclass(frozen=True)
class Gap:
    """A topic where the book stops, with questions that it cannot answer."""

    topic: str
    kind: str
    section: str
    names: list[str]
    mention: str
    asks: list[str]
    where: str = ""


@dataclass(frozen=True)
class Erratum:
    section: str
    quote: str
    note: str


@dataclass(frozen=True)
class Placing:
    rank: int
    score: float


@dataclass(frozen=True)
class Source:
    passage: Passage
    stages: dict[str, Placing] = field(default_factory=dict)
    """Where each stage of the search put it."""
    support: tuple[str, ...] = ()
    """Its sentences, rows and lines that the answer rests on. Empty if the answer does not cite it."""
    errata: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return {
            "document": self.passage.document,
            "section": self.passage.section or self.passage.document,
            "page": self.passage.page,
            "text": self.passage.text,
            "support": list(self.support),
            "errata": list(self.errata),
            "stages": {name: vars(placing) for name, placing in self.stages.items()},
        }


@dataclass(frozen=True)
class Status:
    """Event: what the tutor is busy with."""

    text: str


@dataclass(frozen=True)
class Found:
    """Event: the passages, before a model writes anything."""

    sources: tuple[Source, ...]


@dataclass(frozen=True)
class Text:
    """Event: more Markdown to show while the reply is being made. The `Reply` replaces it."""

    markdown: str


@dataclass(frozen=True)
class Reply:
    """Event: the whole reply. It is always the last one."""

    text: str
    declined: bool = False
    answerer: str = "quote"
    sources: tuple[Source, ...] = ()
    errata: tuple[str, ...] = ()
    notice: str = ""
    """A remark by the tutor about this reply, such as why the model was not used."""
    searched_for: str = ""
    rankings: dict[str, list[Passage]] = field(default_factory=dict, repr=False)
    """Each stage's own order, if there was a search."""
    draft: tuple[tuple[str, bool], ...] = ()
    """Each sentence that a model wrote, and whether it passed verification."""
    suggestions: tuple[str, ...] = ()
    """Messages that the learner can send with one click."""
    files: tuple[Path, ...] = ()
    """Pictures to show and files to download."""
    seconds: dict[str, float] = field(default_factory=dict)

    @property
    def cited(self) -> list[Source]:
        return [source for source in self.sources if source.support]

    @property
    def other_errata(self) -> list[str]:
        """Known faults of the cited passages, outside the parts that the answer draws on."""
        return [note for source in self.cited for note in source.errata if note not in self.errata]

    @property
    def markdown(self) -> str:
        """The text with its errata and citations."""
        citations = "; ".join(dict.fromkeys(source.passage.citation for source in self.cited))
        parts = [self.text, *(f"> **Erratum:** {note}" for note in self.errata)]
        return "\n\n".join([*parts, f"Source: {citations}"] if citations else parts)

    def __str__(self) -> str:
        return self.markdown

    def as_json(self) -> dict[str, Any]:
        return {
            "answer": self.markdown,
            "declined": self.declined,
            "answerer": self.answerer,
            "sources": [source.as_json() for source in self.sources],
            "errata": [*self.errata, *self.other_errata],
            "notice": self.notice,
            "seconds": self.seconds,
        }


Event = Status | Found | Text | Reply
