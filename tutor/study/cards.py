"""The cards that a quiz can ask: the book's, and the tutor's own keys to Step 5's prompts."""

import re
from dataclasses import dataclass
from functools import cache

from tutor.answering.evidence import Piece, pieces_of, quotes
from tutor.config import CORPUS
from tutor.ingest.book import DOCUMENTS, load_book
from tutor.records import Card, Passage
from tutor.storage import read_json_lines
from tutor.study.notation import plain
from tutor.study.words import forms

_YES_OR_NO = re.compile(r"(is|are|was|were|do|does|did|can|could|should|would|will|must|has|have)\b", re.I)


@dataclass(frozen=True)
class Point:
    """Something that a right answer must say."""

    text: str
    wordings: tuple[str, ...] = ()
    """Other ways to say it, shortest first."""

    @property
    def all_wordings(self) -> tuple[str, ...]:
        return (self.text, *self.wordings)


@dataclass(frozen=True)
class QuizCard:
    id: str
    question: str
    key: str
    points: tuple[Point, ...]
    support: tuple[Piece, ...]
    mistake: str = ""
    from_book: bool = True
    """False where the book asks the question and gives no answer."""
    is_blank: bool = False

    @property
    def passage(self) -> Passage:
        return self.support[0].passage

    @property
    def wordings(self) -> list[str]:
        return [text for point in self.points for text in point.all_wordings]

    def has_wording(self, answer: str) -> bool:
        """Whether the answer is one of the wordings, or each point in turn, apart from spaces and stops."""
        texts = [*self.wordings, " ".join(point.text for point in self.points)]
        said, *known = (re.sub(r"[\s,.]", "", plain(text).lower()) for text in (answer, *texts))
        return said in known

    @property
    def reveals_solution(self) -> bool:
        return any(piece.is_solution for piece in self.support)


@cache
def book_cards() -> dict[str, QuizCard]:
    """By id, in the order of the book's sections, fit to ask or not."""
    wordings = {row["card"]: row["points"] for _, row in read_json_lines(CORPUS / "wordings.jsonl")}
    cards = [*_memory_cards(), *(_quiz_card(card, wordings.get(card.id, [])) for card in load_book().cards)]
    sections = list(dict.fromkeys(map(section_of, load_book().passages)))
    cited = sorted((card for card in cards if card.support), key=lambda card: sections.index(section_of(card.passage)))
    return {card.id: card for card in cited}


def section_of(passage: Passage) -> str:
    """What progress is kept by: a top heading of the book, or an added document."""
    return passage.headings[0] if passage.document in DOCUMENTS else passage.document


def label_of(section: str) -> str:
    """Such as "S5" or "Step 7", or empty if it has no number. The rest of a heading can give an answer away."""
    return match[0] if (match := re.match(r"S\d+(?=\. )|Step \d+(?= —)", section)) else ""


def is_fair(card: QuizCard) -> bool:
    """Not a yes-or-no question, and not one that holds its own key."""
    wanted = {form for point in card.points for form in forms(point.text)}
    return not _YES_OR_NO.match(card.question) and (card.is_blank or bool(wanted - set(forms(card.question))))


@cache
def quoted(heading: str, quotations: tuple[str, ...]) -> tuple[Piece, ...]:
    """The pieces of a section of the book that these quotations stand for."""
    pieces = [piece for passage in load_book().passages if passage.heading == heading for piece in pieces_of(passage)]
    found = (piece for quotation in quotations for piece in pieces if quotes(quotation, piece))
    return tuple(dict.fromkeys(found))


def _quiz_card(card: Card, wordings: list[list[str]]) -> QuizCard:
    if len(wordings) == len(card.points):  # a point with no wordings is more than the question asks for
        points = [Point(text, tuple(own)) for text, own in zip(card.points, wordings, strict=True) if own]
    else:
        points = [Point(text) for text in card.points]
    support = quoted(card.section, tuple(card.support))
    return QuizCard(card.id, card.question, card.answer, tuple(points), support, card.mistake)


def _memory_cards() -> list[QuizCard]:
    heading = next(passage.heading for passage in load_book().passages if passage.heading.startswith("Step 5 "))
    return [
        QuizCard(
            row["id"],
            row["question"],
            row["answer"],
            tuple(Point(text, tuple(own)) for text, own in zip(row["points"], row["wordings"], strict=True)),
            quoted(heading, (row["prompt"],)),
            row["mistake"],
            from_book=False,
        )
        for _, row in read_json_lines(CORPUS / "step5.jsonl")
    ]
