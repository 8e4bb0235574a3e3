"""Follow-ups on an answer: "simpler", "an example" and "show the code". Each gives something not shown yet."""

import re
from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz

from tutor.answering.answerer import Draft
from tutor.answering.citing import SHOW_REFERENCE, cite
from tutor.answering.evidence import Piece, pieces_of
from tutor.answering.excerpt import excerpt
from tutor.ingest.book import bare
from tutor.records import Card, Passage, Reply
from tutor.retrieval.index import Index
from tutor.retrieval.terms import terms
from tutor.study.cards import quoted
from tutor.study.words import overlap

SIMPLER, EXAMPLE, CODE = "simpler", "an example", "show the code"
# It says that it gives a case, or has two numbers.
_ILLUSTRATES = re.compile(r"\b(?:for example|for instance|e\.g\.|such as|suppose|imagine)|\(say |(?<![\w.])\d.*\s\W?\d")
_POINTS_ELSEWHERE = re.compile(r"\b(?:Day|Step|Project|Part|pp?\.) ?[\dIV]")
_SAME_TEXT = 92
_NEAR_PASSAGES = 3


@dataclass
class Subject:
    """What the last answer was about. Plain values only, so that it can be stored with its conversation."""

    document: str
    headings: list[str]
    question: str
    support: list[str]
    shown: list[str] = field(default_factory=list)
    """The texts that the learner has read since."""
    was_simplified: bool = False

    def passages(self, index: Index) -> list[Passage]:
        """Its section, or in a long one the part around the answer. Empty if the document has been removed."""
        rows = index.section_rows(Passage(self.document, tuple(self.headings), ""))
        section = [index.passages[row] for row in rows]
        centre = next((n for n, passage in enumerate(section) if self.support[0] in passage.text), 0)
        return section[max(0, centre - _NEAR_PASSAGES) : centre + _NEAR_PASSAGES + 1]

    def has_read(self, text: str) -> bool:
        return any(bare(text) in bare(shown) for shown in self.shown)


def offers(subject: Subject, index: Index) -> list[str]:
    """The follow-ups that have something new."""
    found = {SIMPLER: _plain_cards(subject, index), EXAMPLE: _example(subject, index), CODE: _code(subject, index)}
    return [name for name, material in found.items() if material]


def go_deeper(request: str, subject: Subject, index: Index) -> Reply:
    if request == SIMPLER:
        return _simpler(subject, index)
    find, name = (_example, "example") if request == EXAMPLE else (_code, "code")
    if pieces := find(subject, index):
        return cite(Draft(excerpt(pieces), "quote", pieces), (), index.book)
    if pieces := find(replace(subject, shown=[]), index):
        text = f"This section has no other {name} than:\n\n{excerpt(pieces)}"
        return cite(Draft(text, "quote", pieces), (), index.book)
    if any(passage.holds_solution for passage in subject.passages(index)):
        text = f"The code here solves the capstone. Write your own first (Step 2), then say “{SHOW_REFERENCE}”."
        return Reply(text, suggestions=(SHOW_REFERENCE,))
    return Reply(f"This section has no {name}, and I do not make any up.", declined=True)


def _simpler(subject: Subject, index: Index) -> Reply:
    if not (cards := _plain_cards(subject, index)):
        text = "I have no simpler wording for this. Ask me about the word or step that is unclear, or read around it."
        return Reply(text, declined=True, suggestions=("tell me more",))
    subject.was_simplified = True
    support = [piece for card in cards for piece in quoted(card.section, tuple(card.support))]
    label = "*This is the tutor's wording of the passage below, not the book's.*"
    return cite(Draft("\n\n".join([*(card.answer for card in cards), label]), "quote", support), (), index.book)


def _plain_cards(subject: Subject, index: Index) -> list[Card]:
    """The card on the answer's sentences. If it only says the same again, the section's overview leads up to it."""
    numbers = dict.fromkeys(n for passage in subject.passages(index) for n in index.cards_of.get(passage, []))
    cards = [card for card in map(index.book.cards.__getitem__, numbers) if not _shows_solution(card)]
    answer, asked = bare(" ".join(subject.support)), set(terms(subject.question))

    def fit(card: Card) -> float:
        shared = sum(bare(quote) in answer for quote in card.support) / len(card.support)
        if not shared:
            return 0
        return shared + 2 * overlap(asked, set(terms(card.question))) + (0.25 if card.kind == "overview" else 0)

    def is_new(card: Card) -> bool:
        return all(fuzz.partial_ratio(bare(card.answer), bare(text)) < _SAME_TEXT for text in subject.shown)

    if subject.was_simplified or not (best := max(filter(fit, cards), key=fit, default=None)):
        return []
    if is_new(best):
        return [best]
    overview = next((card for card in cards if card.kind == "overview" and is_new(card)), None)
    return [overview, best] if overview else []


def _shows_solution(card: Card) -> bool:
    return card.section.startswith("Option ") and any(p.is_solution for p in quoted(card.section, tuple(card.support)))


def _example(subject: Subject, index: Index) -> list[Piece]:
    """A worked block, with the code that printed it, or else a sentence that gives a case."""
    pieces = [piece for piece in _pieces(subject, index) if not piece.passage.holds_solution]
    worked = [p for p in pieces if p.block.kind == "code" and p.block.opener in ("output", "text")]
    if block := _unread_block([p for p in worked if re.search(r"\d", p.block.body)], subject):
        before = [p for p in pieces if p.passage == block[0].passage and p.place[0] == block[0].place[0] - 1]
        return [p for p in before if p.block.opener == "python" and block[0].block.opener == "output"] + block
    prose = (p for p in pieces if p.block.kind in ("paragraph", "item") and not subject.has_read(p.text))
    return [p for p in prose if _ILLUSTRATES.search(p.text) and not _POINTS_ELSEWHERE.search(p.text)][:1]


def _code(subject: Subject, index: Index) -> list[Piece]:
    """The section's listings, or else its sentences that hold a call."""
    pieces = _pieces(subject, index)
    code = [p for p in pieces if p.block.kind == "code" and p.block.opener not in ("output", "text", "markdown")]
    unread = {piece.block for piece in code if not subject.has_read(piece.text)}
    calls = [p for p in pieces if re.search(r"`\w+\.\w+[.(][^`]*`", p.text) and not subject.has_read(p.text)]
    return [piece for piece in code if piece.block in unread] if code else calls[:2]


def _pieces(subject: Subject, index: Index) -> list[Piece]:
    return [piece for passage in subject.passages(index) for piece in pieces_of(passage) if not piece.is_solution]


def _unread_block(pieces: list[Piece], subject: Subject) -> list[Piece]:
    block = next((piece.block for piece in pieces if not subject.has_read(piece.text)), None)
    return [piece for piece in pieces if piece.block == block]
