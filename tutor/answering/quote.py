"""The quote answerer: a short answer made only of the book's own sentences, rows and lines."""

import re
from collections.abc import Generator
from dataclasses import replace
from itertools import chain

from tutor.answering.answerer import Draft, Request
from tutor.answering.context import completed, siblings, with_context, word_count
from tutor.answering.evidence import Evidence, Piece, asks_for_code, pieces_of
from tutor.answering.excerpt import excerpt
from tutor.records import Event
from tutor.retrieval.search import Search
from tutor.retrieval.terms import terms

BUDGET_WORDS = 72
_TERSE_WORDS = 30
_MIN_SHARE_OF_BEST = 0.06
_MIN_SHARE_OF_CODE = 0.2
_MIN_SHARE_ELSEWHERE = 0.5
_SOLUTION_LINES = 2
_WANTS_LISTING = re.compile(
    r"\b(show|give|copy|see|need|want)\b.*\b(code|listing|snippet|class|module)\b|\bcode\W*$", re.I
)
_LISTING_WORDS = re.compile(r"\b(code|listing|solution|reference|implementation|full|whole|write)\b", re.I)
_COMPARES = re.compile(r"\b(vs|versus|differ\w*|compar\w*|same as|or|both|relat\w+)\b", re.I)
_LEANS_ON_HEADING = re.compile(r"(All|Both|These|They|This|It)\b")
ASSERTS = re.compile(r"^(since|because|given|so )|\b(right|correct|isn.?t it)\?|, so ", re.I)
_ASSUMES = re.compile(rf"^why (should|must|does|do|is|are)|{ASSERTS.pattern}", re.I)


class QuoteAnswerer:
    def answer(self, request: Request) -> Generator[Event, None, Draft]:
        yield from ()
        chosen = choose(request.search, request.evidence)
        return Draft(set_out(chosen, request), "quote", chosen)


def set_out(pieces: list[Piece], request: Request) -> str:
    """Names the topic for a learner who did not, and stresses the line that settles an assumption."""
    question, best = request.search.query.question, request.evidence[0].piece
    subject, assumes = set(terms(question)) & set(terms(best.passage.heading)), bool(_ASSUMES.search(question))
    titled = assumes or not subject
    titled |= any(piece.place == (1, 0) and _LEANS_ON_HEADING.match(piece.text) for piece in pieces)
    # A line about the subject's rival can echo the assumption, and in bold it would look like agreement.
    settles_it = assumes and len(pieces) > 1 and subject <= set(terms(best.standalone))
    return excerpt(pieces, titled, stressed=best if settles_it else None)


def choose(search: Search, evidence: list[Evidence]) -> list[Piece]:
    """The likeliest pieces that fit the budget, each with what it needs to be understood."""
    question = search.query.question
    evidence = _without_spoilers(question, evidence)
    best = evidence[0].piece
    # Where search and the closer reading disagree, the learner sees the best of each.
    top_section = search.hits[0].passage.section
    first = next((item.piece for item in evidence if item.piece.passage.section == top_section), best)
    chosen = with_context(best) + ([] if _heads_solution(first) else with_context(first))
    # Neither a solution's heading nor a bare line of it answers a question in words.
    if _heads_solution(best) or (best.is_solution and not asks_for_code(question)):
        chosen += _remark_on(best, search, evidence)
    if _COMPARES.search(question):
        chosen += _other_side(search, evidence, chosen)
    if _WANTS_LISTING.search(question):
        chosen += _whole_listing(evidence)
    likely = [item.piece for item in evidence if item.chance > evidence[0].chance * _min_share(item.piece, best)]
    if _is_broad(question, best.passage.section):
        chosen = _fill(_widen(chosen, best, BUDGET_WORDS), likely, BUDGET_WORDS)
    elif word_count(chosen := _fill(chosen, likely, BUDGET_WORDS)) < _TERSE_WORDS:
        chosen = _widen(chosen, best, 2 * _TERSE_WORDS)
    return completed(chosen)


def _fill(chosen: list[Piece], wanted: list[Piece], budget: int) -> list[Piece]:
    for piece in wanted:
        chosen = _add_if_it_fits(chosen, with_context(piece), budget)
    return list(dict.fromkeys(chosen))


def _add_if_it_fits(chosen: list[Piece], more: list[Piece], budget: int) -> list[Piece]:
    longer = list(dict.fromkeys(chosen + more))
    return longer if word_count(longer) <= budget else chosen


def _widen(chosen: list[Piece], best: Piece, budget: int) -> list[Piece]:
    """Adds the rest of the best piece's paragraph.

    What leads up to it comes whole or not at all: without the opening, it would seem to be about the question.
    """
    paragraph = siblings(best) if best.block.kind in ("paragraph", "item") else []
    lead, rest = paragraph[: best.place[1]], paragraph[best.place[1] + 1 :]
    chosen = _fill(chosen, rest[:1], budget)
    chosen = _add_if_it_fits(chosen, lead, budget)
    return _fill(chosen, rest, budget)


def _without_spoilers(question: str, evidence: list[Evidence]) -> list[Evidence]:
    """Lines of a capstone solution stay only if they are the very thing asked about."""
    best = evidence[0]
    prose = [item for item in evidence if not item.piece.is_solution]
    if not best.piece.is_solution:
        return prose
    if _is_broad(_LISTING_WORDS.sub(" ", question), best.piece.passage.heading):
        return [replace(best, piece=pieces_of(best.piece.passage)[0])]
    lines = [item for item in evidence if item.piece.is_solution][:_SOLUTION_LINES]
    asked = [item for item in lines if item.chance > _MIN_SHARE_ELSEWHERE * best.chance]
    return [item for item in evidence if item in asked or item in prose]


def _heads_solution(piece: Piece) -> bool:
    return piece.passage.holds_solution and piece.block.kind == "heading"


def _remark_on(line: Piece, search: Search, evidence: list[Evidence]) -> list[Piece]:
    """The likeliest of the notes under its listing: "Expect" or "If it fails"."""
    pieces = [*(item.piece for item in evidence), *(piece for hit in search.hits for piece in pieces_of(hit.passage))]
    return [piece for piece in pieces if piece.block.label and piece.passage.headings == line.passage.headings][:1]


def _min_share(piece: Piece, best: Piece) -> float:
    """Bringing in code, a heading or a second section costs the reader more than one more sentence does."""
    is_nearby = piece.passage.headings == best.passage.headings and piece.block.kind != "heading"
    if is_nearby and piece.block.opener == "python" and best.block.kind != "code":
        return _MIN_SHARE_OF_CODE
    return _MIN_SHARE_OF_BEST if is_nearby else _MIN_SHARE_ELSEWHERE


def _is_broad(question: str, title: str) -> bool:
    """It only names the section's subject: "explain KV cache"."""
    return set(terms(question)) <= set(terms(f"{title} work idea basics"))


def _other_side(search: Search, evidence: list[Evidence], chosen: list[Piece]) -> list[Piece]:
    """For a comparison, the best piece that holds a word of the question that the answer lacks so far."""
    said = set(terms(" ".join([chosen[0].passage.heading, *(piece.standalone for piece in chosen)])))
    missing = set(terms(_COMPARES.sub(" ", search.query.question))) - said
    # The other side may be a section of its own, whose opening says what it is.
    openings = [pieces_of(hit.passage)[1:2] for hit in search.hits if missing & set(terms(hit.passage.heading))]
    for piece in [*(item.piece for item in evidence), *chain.from_iterable(openings)]:
        if piece.block.kind != "heading" and missing & set(terms(f"{piece.passage.heading} {piece.standalone}")):
            return with_context(piece)
    return []


def _whole_listing(evidence: list[Evidence]) -> list[Piece]:
    passage = evidence[0].piece.passage
    lines = [piece for piece in [*(item.piece for item in evidence), *pieces_of(passage)] if piece.passage == passage]
    listed = next((line for line in lines if line.block.kind == "code" and line.block.opener != "output"), None)
    return siblings(listed) if listed and not listed.is_solution else []
