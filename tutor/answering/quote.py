"""The quote answerer: a short answer made only of the book's own sentences, rows and lines."""

import re
from collections.abc import Generator, Iterable
from dataclasses import replace
from itertools import chain

from tutor.answering.answerer import Draft, Request
from tutor.answering.evidence import Evidence, Piece, pieces_of
from tutor.answering.excerpt import excerpt
from tutor.records import Event, Passage
from tutor.retrieval.search import Search
from tutor.retrieval.terms import terms

BUDGET_WORDS = 75
_MIN_SHARE_OF_BEST = 0.05
_MIN_SHARE_ELSEWHERE = 0.5
_SHORT_LISTING_WORDS = 45
_SOLUTION_LINES = 2
LEANS_ON_PREVIOUS = re.compile(
    r"(It|Its|They|This|That|These|Those|Both|Then|Use it|Use these|Each one|The (drop|cost|mirror|rest|result)"
    r"|Without|Slower|Fast|Several|Fixes|Only A|If you cannot|Write those)\b"
)
_WANTS_LISTING = re.compile(
    r"\b(show|give|copy|see|need|want)\b.*\b(code|listing|snippet|class|module)\b|\bcode\W*$", re.I
)
_LISTING_WORDS = re.compile(r"\b(code|listing|solution|reference|implementation|full|whole|write)\b", re.I)
_COMPARES = re.compile(r"\b(vs|versus|differ\w*|compar\w*|same as|or|both|relat\w+)\b", re.I)


class QuoteAnswerer:
    def answer(self, request: Request) -> Generator[Event, None, Draft]:
        yield from ()
        chosen = choose(request.search, request.evidence)
        return Draft(excerpt(chosen), "quote", chosen)


def choose(search: Search, evidence: list[Evidence]) -> list[Piece]:
    """The likeliest pieces that fit the budget, each with what it needs to be understood."""
    question = search.query.question
    evidence = _without_spoilers(question, evidence)
    best = evidence[0].piece
    # Where search and the closer reading disagree, the learner sees the best of each.
    top_section = search.hits[0].passage.section
    first = next((item.piece for item in evidence if item.piece.passage.section == top_section), best)
    chosen = _with_context(best) + _with_context(first)
    if _COMPARES.search(question):
        chosen += _other_side(search, evidence, chosen)
    if _WANTS_LISTING.search(question):
        chosen += _whole_listing(evidence)
    wanted = [item.piece for item in evidence if item.chance > evidence[0].chance * _min_share(item.piece, best)]
    if _is_broad(question, best.passage):
        wanted += [
            piece for piece in pieces_of(best.passage) if piece.block.kind != "heading" and not piece.is_solution
        ]
    for piece in wanted:
        longer = list(dict.fromkeys(chosen + _with_context(piece)))
        if _words(longer) <= BUDGET_WORDS:
            chosen = longer
    return list(dict.fromkeys(chosen))


def _without_spoilers(question: str, evidence: list[Evidence]) -> list[Evidence]:
    """Lines of a capstone solution stay only if they are the very thing asked about."""
    best = evidence[0].piece
    if not best.is_solution:
        return [item for item in evidence if not item.piece.is_solution]
    if _is_broad(_LISTING_WORDS.sub(" ", question), best.passage):
        return [replace(evidence[0], piece=pieces_of(best.passage)[0])]
    asked = [item for item in evidence if item.piece.is_solution][:_SOLUTION_LINES]
    return [item for item in evidence if item in asked or not item.piece.is_solution]


def _min_share(piece: Piece, best: Piece) -> float:
    """Bringing in a heading or a second section costs the reader more than one more sentence does."""
    is_nearby = piece.passage.headings == best.passage.headings and piece.block.kind != "heading"
    return _MIN_SHARE_OF_BEST if is_nearby else _MIN_SHARE_ELSEWHERE


def _is_broad(question: str, passage: Passage) -> bool:
    """It only names the section's subject: "explain KV cache"."""
    return set(terms(question)) <= set(terms(f"{passage.section} work idea mean basics"))


def _with_context(piece: Piece) -> list[Piece]:
    siblings = [other for other in pieces_of(piece.passage) if other.place[0] == piece.place[0]]
    if piece.block.kind == "code" and not piece.is_solution:
        # Half of a template, a worked example or a short listing would mislead.
        is_program = piece.block.opener == "python" and not all(p.text.startswith("#") for p in siblings)
        limit = _SHORT_LISTING_WORDS if is_program else 2 * BUDGET_WORDS
        return siblings if _words(siblings) <= limit else [piece]
    if piece.block.kind == "heading":
        return list(pieces_of(piece.passage)[:2])
    if piece.text.rstrip("*").endswith(":") or (piece.text.endswith("?") and len(piece.text.split()) < 5):
        following = [other for other in pieces_of(piece.passage) if other.place > piece.place]
        return [piece, *(_with_context(following[0]) if following and not following[0].is_solution else [])]
    if piece.block.kind in ("paragraph", "item") and piece.place[1] and LEANS_ON_PREVIOUS.match(piece.text):
        return [siblings[piece.place[1] - 1], piece]
    return [piece]


def _other_side(search: Search, evidence: list[Evidence], chosen: list[Piece]) -> list[Piece]:
    """For a comparison, the best piece that holds a word of the question that the answer lacks so far."""
    said = set(terms(" ".join(piece.standalone for piece in chosen)))
    missing = set(terms(_COMPARES.sub(" ", search.query.question))) - said
    missing -= set(terms(chosen[0].passage.heading))
    # The other side may be a section of its own, whose opening says what it is.
    openings = [pieces_of(hit.passage)[1:2] for hit in search.hits if missing & set(terms(hit.passage.heading))]
    for piece in [*(item.piece for item in evidence), *chain.from_iterable(openings)]:
        if piece.block.kind != "heading" and missing & set(terms(f"{piece.passage.heading} {piece.standalone}")):
            return _with_context(piece)
    return []


def _whole_listing(evidence: list[Evidence]) -> list[Piece]:
    passage = evidence[0].piece.passage
    listings = [
        item.piece.block for item in evidence if item.piece.passage == passage and item.piece.block.opener == "python"
    ]
    return [piece for piece in pieces_of(passage) if piece.block in listings[:1] and not piece.is_solution]


def _words(pieces: Iterable[Piece]) -> int:
    return sum(len(piece.text.split()) for piece in pieces)
